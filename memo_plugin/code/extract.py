"""From a file to its facts, as the captures of its language's query direct."""

import gc
import re
import threading
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from memo_plugin.code.facts import (
    ANONYMOUS,
    CONTAINERS,
    FUNCTIONS,
    Binding,
    Conformance,
    Definition,
    Facts,
    Import,
    Scope,
    Span,
)
from memo_plugin.model import Language
from memo_plugin.text.unicode import from_utf8


@contextmanager
def collector_paused() -> Iterator[None]:
    """A file's captures and facts are thousands of objects, none of them in a cycle.

    Each few hundred would start the collector, which then took as long as the work itself.
    """
    if not gc.isenabled():  # Whoever switched it off, perhaps another thread, switches it on.
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


#: The name under which a function's scope keeps what it returns.
RETURNED = "<return>"
#: A binding's ``member`` that says it is a parameter, whose caller may pass anything.
PARAMETER = "<parameter>"

Captures = dict[str, list[Any]]
_queries: dict[tuple[str, int], Any] = {}
_compiling = threading.Lock()


def _query(language: Language) -> Any:
    from tree_sitter import Query

    with _compiling:
        key = (language.name, language.version)
        if key not in _queries:
            text = "\n".join(path.read_text(encoding="utf-8") for path in language.queries)
            grammar = language.grammar()
            _queries[key] = grammar, Query(grammar, text)
        return _queries[key]


@collector_paused()
def extract(language: Language, source: bytes) -> Facts:
    from tree_sitter import Parser, QueryCursor

    grammar, query = _query(language)
    root = Parser(grammar).parse(source).root_node
    extraction = _Extraction(language, source)
    extraction.sort(QueryCursor(query).matches(root))
    facts = extraction.finish()
    if root.has_error:
        facts.errors = _flat(_errors(root))
    return facts


def _errors(root: Any) -> list[Span]:
    found, waiting = [], [root]
    while waiting:
        node = waiting.pop()
        if node.is_error or node.is_missing:
            found.append(node.byte_range)
        else:
            waiting += [child for child in node.children if child.has_error]
    return found or [(0, 0)]


def _flat(spans: list[Span]) -> list[int]:
    """The spans' starts and ends in turn, in order, with those that overlap joined."""
    edges: list[int] = []
    for start, end in sorted(spans):
        if edges and start < edges[-1]:
            edges[-1] = max(edges[-1], end)
        else:
            edges += (start, end)
    return edges


def inside(edges: list[int], at: int) -> bool:
    """Whether a place lies in one of the spans whose starts and ends are given in turn."""
    return bisect_right(edges, at) % 2 == 1


def innermost(scopes: list[Scope], starts: list[int], at: int) -> int:
    """The number of the innermost scope that holds a place."""
    number = max(0, bisect_right(starts, at) - 1)
    while number and scopes[number].end <= at:
        number = scopes[number].parent
    return number


def _dotted(path: str) -> str:
    return ".".join(re.findall(r"\w+", path))


def _span(captures: Captures, name: str) -> Span | None:
    nodes = captures.get(name)
    return nodes[0].byte_range if nodes else None


class _Extraction:
    def __init__(self, language: Language, source: bytes) -> None:
        self._language, self._source = language, source
        self._facts = Facts()
        self._spans: defaultdict[str, list[Span]] = defaultdict(list)
        #: By where the name stands. Several patterns may each say something of one name.
        self._named: dict[int, Captures] = {}
        self._others: list[Captures] = []
        self._starts: list[int] = []

    def sort(self, matches: list[tuple[int, Captures]]) -> None:
        spans, named = self._spans, []
        for pattern, captures in matches:
            if len(captures) == 1:
                ((name, nodes),) = captures.items()
                if name in _PLAIN:
                    spans[name].append(nodes[0].byte_range)
                    continue
            if "name" in captures:
                named.append((pattern, captures))
            else:
                self._others.append(captures)
        # Of two patterns that give a name a kind, the earlier in the query file wins.
        for _, captures in sorted(named, key=lambda match: match[0]):
            known = self._named.setdefault(captures["name"][0].start_byte, captures)
            for name, nodes in captures.items():
                if name == "bases" and known is not captures:
                    known[name] = [*known.get(name, ()), *nodes]
                known.setdefault(name, nodes)

    def finish(self) -> Facts:
        facts, spans = self._facts, self._spans
        facts.members = {end: start for start, end in spans["access"]}
        # Ruby's `attr_reader :total` defines a name by what is elsewhere a string.
        facts.strings = _flat([span for span in spans["string"] if span[0] not in self._named])
        facts.comments = _flat(spans["comment"])
        facts.packages = [(span[0], _dotted(self._text(span))) for span in sorted(spans["package"])]
        facts.prose = _flat(spans["prose"])
        facts.labels = sorted(start for start, _ in spans["label"])
        facts.keys = sorted(start for start, _ in spans["key"])
        definitions = []
        for _, captures in sorted(self._named.items()):
            if kind := next((name for name in captures if name.startswith("definition.")), None):
                node, kind = captures[kind][0], kind.partition(".")[2]
                whole = node.byte_range if kind in FUNCTIONS | CONTAINERS else None
                definitions.append((captures, kind, node, _span(captures, "body") or whole))
        bodies = self._nest([body for *_, body in definitions if body])
        for _, kind, _, body in definitions:
            if body and kind in ("class", "interface"):
                facts.scopes[bodies[body]].members = True
        self._branches = sorted(start for start, _ in spans["branch"])
        for captures, kind, node, body in definitions:
            self._define(captures, kind, node, bodies[body] if body else -1)
        for captures in self._others:
            self._bind(captures)
        for start, end in spans["outer"]:
            if scope := self._scope_at(start):
                facts.scopes[scope].names.pop(self._text((start, end)), None)
        return facts

    def _nest(self, bodies: list[Span]) -> dict[Span, int]:
        scopes, numbers = self._facts.scopes, {}
        scopes.append(Scope(0, len(self._source) + 1, -1))
        objects = set(self._spans["scope.members"])
        opened = set(self._spans["scope.open"])
        spans = {*bodies, *objects, *opened, *self._spans["scope"]}
        for span in sorted(spans, key=lambda s: (s[0], -s[1])):
            parent = len(scopes) - 1
            while scopes[parent].end < span[1] or scopes[parent].end <= span[0]:
                parent = scopes[parent].parent
            numbers[span] = len(scopes)
            scopes.append(Scope(*span, parent, members=span in objects, open=span in opened))
        self._starts = [scope.start for scope in scopes]
        return numbers

    def _scope_at(self, at: int) -> int:
        return innermost(self._facts.scopes, self._starts, at)

    def _text(self, span: Span) -> str:
        return from_utf8(self._source[span[0] : span[1]])

    def _enclosing(self, number: int) -> Definition | None:
        scopes = self._facts.scopes
        while number > 0 and scopes[number].definition < 0:
            number = scopes[number].parent
        return self._facts.definitions[scopes[number].definition] if number > 0 else None

    def _define(self, captures: Captures, kind: str, node: Any, body: int) -> None:
        facts, scopes, name_node = self._facts, self._facts.scopes, captures["name"][0]
        at, anonymous = name_node.start_byte, "mark.anonymous" in captures
        at += self._source[at : at + 1] in (b":", b"@")  # Ruby's `:total` and `@total`
        name = ANONYMOUS if anonymous else self._text((at, name_node.end_byte))
        owner = self._text(captures["owner"][0].byte_range) if "owner" in captures else None
        prefix = _dotted(self._text(_span(captures, "prefix") or (0, 0)))
        number = self._scope_at(at)
        if number == body:  # a name is bound outside the scope that it opens
            number = scopes[body].parent
        while kind == "field" and number > 0 and not scopes[number].members:
            number = scopes[number].parent
        scope, outer = scopes[number], self._enclosing(number)
        declared, value = _span(captures, "type"), _span(captures, "value")
        if kind == "field" and not scope.members:
            return
        in_namespace = outer is not None and outer.kind == "namespace" and outer.body == number
        if kind == "variable" and number and not (scope.members or in_namespace or owner):
            scope.names.setdefault(name, []).append(Binding(at, type=declared, value=value))
            return
        if scope.members or owner:
            kind = {"function": "method", "variable": "field"}.get(kind, kind)
        extent = captures.get("extent", [node])[0]
        start = at if anonymous else self._documented(extent.start_byte)
        line = name_node.start_point[0] + 1
        around = outer.qualified.removesuffix(ANONYMOUS).rstrip(".") if outer else None
        branches = bisect_left(self._branches, node.end_byte) - bisect_left(self._branches, start)
        definition = Definition(
            name=name,
            qualified=".".join(
                filter(None, (around, prefix, None if scope.members else owner, name))
            ),
            kind=kind,
            at=at,
            line=line,
            start=start,
            end=extent.end_byte,
            first_line=line - self._source.count(b"\n", start, at),
            last_line=line + self._source.count(b"\n", at, extent.end_byte - 1),
            complexity=1 + branches,
            body=body,
            scope=number,
            type=declared,
            value=value,
            bases=[base.byte_range for base in captures.get("bases", ())],
            owner=owner,
            modifiers=[one.removeprefix("mark.") for one in captures if one.startswith("mark.")],
        )
        binding = Binding(at, len(facts.definitions))
        facts.definitions.append(definition)
        if body >= 0:
            scopes[body].definition = binding.definition
        if owner is None and not prefix and not anonymous:
            scope.names.setdefault(name, []).append(binding)
        if "default" in definition.modifiers:
            facts.exports.setdefault("default", []).append(binding)

    def _documented(self, start: int) -> int:
        """Go back to the line's start, and over the comments and attributes right above."""
        source, comments = self._source, self._facts.comments
        line = source.rfind(b"\n", 0, start) + 1
        if start - line > 80 or any(sign in source[line:start] for sign in b";{},("):
            return start
        while line:
            above = source.rfind(b"\n", 0, line - 1) + 1
            text = source[above:line]
            first = above + len(text) - len(text.lstrip())
            if text.strip() and inside(comments, first):
                opening = comments[bisect_right(comments, first) - 1]
                above = source.rfind(b"\n", 0, opening) + 1
                if source[above:opening].strip():
                    break
            elif not text.lstrip().startswith((b"#[", b"@")):
                break
            line = above
        return line

    def _bind(self, captures: Captures) -> None:
        facts = self._facts
        if "member" in captures and "receiver" in captures:
            facts.members[captures["member"][0].end_byte] = captures["receiver"][0].start_byte
        elif nodes := captures.get("local") or captures.get("parameter"):
            span = nodes[0].byte_range
            declared, value, element = (_span(captures, part) for part in _BOUND)
            binding = Binding(span[0], type=declared, value=value, element=element)
            if "parameter" in captures:
                binding.member = PARAMETER
            elif "destructured" in captures:
                binding.member = self._text(span)
            elif "unpacked" in captures:
                binding.position = captures["unpacked"][0].named_children.index(nodes[0])
            number, name = self._scope_at((_span(captures, "within") or span)[0]), self._text(span)
            if "assigned" in captures:
                number = self._assigned_in(number, name)
            facts.scopes[number].names.setdefault(name, []).append(binding)
        elif base := _span(captures, "conforms"):
            facts.conformances.append(Conformance(base, _span(captures, "subject")))
        elif returned := _span(captures, "return"):
            if function := self._enclosing(self._scope_at(returned[0])):
                names = facts.scopes[function.body].names
                names.setdefault(RETURNED, []).append(Binding(returned[0], value=returned))
        elif nodes := captures.get("import") or captures.get("reexport"):
            self._import(nodes[0], exported="reexport" in captures)
        elif exported := _span(captures, "export"):
            name = self._text(_span(captures, "as") or (0, 0)) or "default"
            facts.exports.setdefault(name, []).append(Binding(exported[0], value=exported))

    def _assigned_in(self, number: int, name: str) -> int:
        """An assignment in one of Ruby's blocks is to the variable outside it, if there is one."""
        scopes, outer = self._facts.scopes, number
        while scopes[outer].open and name not in scopes[outer].names:
            outer = scopes[outer].parent
        return outer if name in scopes[outer].names and not scopes[outer].members else number

    def _import(self, node: Any, *, exported: bool) -> None:
        facts = self._facts
        for module, name, alias in self._language.imports(node):
            binding = Binding(node.start_byte, imported=len(facts.imports))
            facts.imports.append(Import(module, name, alias, binding.at, node.end_byte, exported))
            names = facts.exports if exported else facts.scopes[self._scope_at(binding.at)].names
            if alias:
                names.setdefault(alias, []).append(binding)


_PLAIN = frozenset(
    {"string", "prose", "comment", "package", "scope.open"}
    | {"access", "label", "key", "branch", "scope", "scope.members", "outer"}
)
_BOUND = ("type", "value", "element")
