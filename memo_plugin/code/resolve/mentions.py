"""One symbol's mentions, each judged.

It starts from every place where the symbol's name is written, as a word search would, and sets one
aside only when it surely means something else. So what cannot be resolved is never lost.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from memo_plugin.code.parse.extract import inside
from memo_plugin.code.parse.facts import CONTAINERS, FUNCTIONS
from memo_plugin.code.resolve.meanings import File, Meanings, Symbol, Vague
from memo_plugin.code.resolve.names import Names
from memo_plugin.code.resolve.project import Project

_WORD_BYTES = frozenset(byte for byte in range(128) if chr(byte).isalnum()) | {ord("_")}
CALLED = re.compile(rb"\s*(?:<[^()]*>)?\s*[({]")
_SENTENCE_WORD = re.compile(rb'[\s"][A-Za-z][a-z]*(?:[\s,;]|[.:][\s"])')
_STRUCTURAL = re.compile(rb"Protocol|ABC|abstract")


class Use(NamedTuple):
    """A use is a line that refers to a symbol, or may do so."""

    path: str
    line: int
    #: The enclosing definition; ``None`` at the top of a file.
    owner: Symbol | None
    #: Why it is only a possible user. ``None`` for a resolved one.
    reason: str | None = None
    importing: bool = False


class _Verdict(NamedTuple):
    """How a mention counts as a use. The fields are those of ``Use``."""

    reason: str | None = None
    importing: bool = False


def occurrences(source: bytes, word: str) -> Iterator[tuple[int, int, int]]:
    """The start, end and line of each whole-word occurrence."""
    needle, line, counted = word.encode("utf-8", "replace"), 1, 0
    at = source.find(needle) if needle else -1
    while at >= 0:
        end = at + len(needle)
        before, after = source[at - 1] if at else 0, source[end] if end < len(source) else 0
        if before not in _WORD_BYTES and after not in _WORD_BYTES:
            line, counted = line + source.count(b"\n", counted, at), at
            yield at, end, line
        at = source.find(needle, end)


def is_listed(places: list[int], at: int) -> bool:
    index = bisect_left(places, at)
    return index < len(places) and places[index] == at


def _is_english(file: File, start: int) -> bool:
    """Whether a name is just a word of a docstring's sentence. Examples in one are code."""
    if not inside(file.facts.prose, start) or not _SENTENCE_WORD.match(file.source, start - 1):
        return False
    before = file.source[file.source.rfind(b"\n", 0, start) + 1 : start]
    return not any(sign in before for sign in (b">>>", b"...", b"="))


def is_call(file: File, start: int, end: int) -> bool:
    code = file.code
    made = code[max(0, file.access(start, end) - 4) : start].startswith((b"new ", b"<"))
    return (
        made
        or (file.family == "ruby" and code[end : end + 4] == b".new")
        or code[start - 1 : start] in (b"<", b"@")
        or code[end : end + 1] == b"("
        or (
            file.family != "python"
            and CALLED.match(code, end) is not None
            and b"extends" not in code[start - 9 : start]
        )
    )


def holders_of(project: Project, names: Names, symbol: Symbol) -> list[Symbol]:
    """The types that a symbol is a member of."""
    file, definition = project.file_of(symbol), project.definition(symbol)
    if definition.owner:
        return [one for one in names.owners(file, definition) if isinstance(one, Symbol)]
    scope = file.facts.scopes[definition.scope]
    return [file.symbol(scope.definition)] if scope.members and scope.definition >= 0 else []


class UseSearch:
    """This finds one symbol's uses, under its own name and every alias that it is given."""

    def __init__(self, project: Project, names: Names, symbol: Symbol) -> None:
        self._project, self._names, self._symbol = project, names, symbol
        self._home, self._definition = project.file_of(symbol), project.definition(symbol)
        self._is_member = self._definition.kind in ("method", "field")
        scope = self._home.facts.scopes[self._definition.scope]
        holder = self._home.facts.definitions[scope.definition] if scope.definition >= 0 else None
        self._is_nested = holder is not None and holder.kind in FUNCTIONS
        #: Words to look for, each in one file or in all.
        self._words: list[tuple[str, str | None]] = [(self._definition.name, None)]
        #: The lines on which it is called, and those on which it is handed on as a value.
        self.calls: set[tuple[str, int]] = set()
        self.values: set[tuple[str, int]] = set()

    def uses(self) -> Iterator[Use]:
        if "default" in self._definition.marks:
            self._add_word("default", None)
        for word, only in self._words:
            if word == "default":
                yield from self._default_importers()
                continue
            bare = max(re.findall(r"\w+", word) or [word], key=len)
            for path in [only] if only else self._project.tree.mentioning(bare):
                yield from self._in_file(path, word)

    def _add_word(self, word: str, path: str | None) -> None:
        if (word, path) not in self._words and (word, None) not in self._words:
            self._words.append((word, path))

    def _default_importers(self) -> Iterator[Use]:
        """A default export is imported under any name, so every file's imports are looked at."""
        for path in sorted(self._project.tree.paths):
            language = self._project.tree.language(path)
            kin = language and (language.family or language.name) == self._home.family
            file = self._project.file(path) if kin else None
            if file is None:
                continue
            for statement in file.facts.imports:
                if statement.name in ("default", None) and self._means_symbol(
                    self._names.imported(file, statement)
                ):
                    line = file.source.count(b"\n", 0, statement.start) + 1
                    if statement.alias:
                        self._add_word(statement.alias, None if statement.exported else path)
                        yield Use(path, line, None, None, True)
                    else:
                        yield Use(path, line, file.owner_at(statement.start), "dynamic import")

    def _in_file(self, path: str, word: str) -> Iterator[Use]:
        file, own_name = self._project.file(path), word == self._definition.name
        source = file.source if file else self._project.source(path)
        for start, end, line in occurrences(source, word):
            if file is None:
                why = "not parsed" if self._project.tree.language(path) else "no grammar"
                if own_name:
                    yield Use(path, line, None, why)
                continue
            verdict = self._judge(file, start, end, word)
            if verdict is None and file.facts.errors and inside(file.facts.errors, start):
                verdict = _Verdict("parse error")
            if verdict and (own_name or verdict.reason is None):
                in_code = verdict.reason in (None, "unknown receiver", "unresolved name")
                if in_code and not verdict.importing:
                    self._note_call_or_value(file, start, end, line)
                yield Use(path, line, file.owner_at(start), *verdict)

    def _note_call_or_value(self, file: File, start: int, end: int, line: int) -> None:
        if self._definition.kind != "class":
            return
        first = file.access(start, end)
        before, after = file.code[max(0, first - 40) : first].rstrip(), file.code[end : end + 1]
        if is_call(file, start, end) or before.endswith(b"raise"):
            self.calls.add((file.path, line))
        elif file.code[end : end + 2] == b"::":
            return
        elif after != b"." and before.endswith((b"=", b",", b"(", b"return")):
            self.values.add((file.path, line))

    def _judge(self, file: File, start: int, end: int, word: str) -> _Verdict | None:
        """Why a mention is only possible, and whether it imports; ``None`` if it is no use."""
        facts = file.facts
        if inside(facts.strings, start):
            idle = self._is_nested or inside(file.importing, start) or _is_english(file, start)
            return None if idle else _Verdict("string")
        if inside(facts.comments, start):
            return None
        if (index := file.defined_at.get(start)) is not None:
            again = file.symbol(index) == self._symbol and index != self._symbol.index
            assigned = file.access(start, end) < start and file.symbol(index) != self._symbol
            if assigned and self._is_member and self._inherits(file.symbol(index)):
                return _Verdict("dynamic dispatch")
            if again and facts.definitions[index].kind in ("variable", "field"):
                return _Verdict()  # a later assignment to the symbol
            return None
        if file.family != self._home.family:
            unbound = file.access(start, end) < start or not self._names.referent(file, start, end)
            return _Verdict("another language") if unbound and not self._is_nested else None
        if inside(file.importing, start):
            return self._judge_import(file, start, word)
        if is_listed(facts.labels, start):
            return _Verdict("keyword argument") if self._definition.kind == "field" else None
        meanings = self._names.referent(file, start, end)
        is_key = is_listed(facts.keys, start)
        if self._means_symbol(meanings) and not (is_key and file.source[end : end + 1] == b":"):
            return _Verdict(importing=self._follow_alias(file, end))
        if is_key:
            return None if self._is_nested else _Verdict("object key")
        if facts.errors and file is not self._home and Vague.OTHER in meanings:
            return _Verdict("parse error")
        receiver = file.code[file.access(start, end) : start]
        reason = self._doubt(file, meanings, qualified=bool(receiver))
        if reason == "dynamic dispatch" and receiver in (b"super().", b"super."):
            return None
        return _Verdict(reason) if reason else None

    def _judge_import(self, file: File, at: int, word: str) -> _Verdict | None:
        verdict: _Verdict | None = None
        for statement in file.facts.imports:
            if statement.start <= at < statement.end and statement.name == word:
                meanings = self._names.imported(file, statement)
                if self._means_symbol(meanings):
                    # In Python and Rust, what a file imports can be imported from it.
                    passes_on = statement.exported or bool(file.language.separator)
                    self._add_word(statement.alias or word, None if passes_on else file.path)
                    return _Verdict(importing=True)
                if Vague.UNKNOWN in meanings and not self._is_member:
                    verdict = _Verdict("unresolved import")
        return verdict

    def _follow_alias(self, file: File, end: int) -> bool:
        """Look for the name that a mention gives the symbol, if any. True if it only exports."""
        for name, bindings in file.facts.exports.items():
            if any(binding.value and binding.value[1] == end for binding in bindings):
                self._add_word(name, None)
                return True
        if self._definition.kind in FUNCTIONS | CONTAINERS and file.code[end : end + 1] in b"\r\n;":
            number = file.scope_at(end - 1)
            for name, bindings in file.facts.scopes[number].names.items():
                for binding in bindings:
                    defined = (
                        file.facts.definitions[binding.definition]
                        if binding.definition >= 0
                        else binding
                    )
                    if defined.value and defined.value[1] == end and name.isidentifier():
                        self._add_word(name, None if binding.definition >= 0 else file.path)
        return False

    def _means_symbol(self, meanings: Meanings) -> bool:
        if self._symbol in meanings:
            return True
        # A header's declaration and the definition that it announces are one symbol.
        others = (self._project.definition(one) for one in meanings if isinstance(one, Symbol))
        return "private" not in self._definition.marks and any(
            "prototype" in other.marks and other.qualified == self._definition.qualified
            for other in others
        )

    def _doubt(self, file: File, meanings: Meanings, *, qualified: bool) -> str | None:
        if self._is_nested and not qualified:
            return None
        if Vague.UNKNOWN in meanings:
            if qualified:
                return "unknown receiver"
            idle = self._is_member and not file.language.implicit_self
            return None if idle else "unresolved name"
        if not meanings:
            near = file is self._home or file.language.implicit_self
            return "unresolved name" if near or not self._is_member else None
        others = (one for one in meanings if isinstance(one, Symbol))
        return (
            "dynamic dispatch" if self._is_member and any(map(self._may_stand_in, others)) else None
        )

    def _may_stand_in(self, member: Symbol) -> bool:
        """Whether a call of another type's member can end up in this one."""
        project, names = self._project, self._names
        if project.definition(member).kind not in ("method", "field"):
            return False
        theirs, ancestors = (
            holders_of(project, names, member),
            holders_of(project, names, self._symbol),
        )
        if not theirs or not ancestors:
            return True
        for holder in theirs:
            definition, file = project.definition(holder), project.file_of(holder)
            head = file.source[
                definition.start : max([definition.at, *(b[1] for b in definition.bases)])
            ]
            if definition.kind != "class" or _STRUCTURAL.search(head):
                return True
        return not set(theirs).isdisjoint(_lineage(names, ancestors))

    def _inherits(self, member: Symbol) -> bool:
        """Whether another member's type has this one's among its bases."""
        theirs = _lineage(self._names, holders_of(self._project, self._names, member))
        return not set(theirs).isdisjoint(holders_of(self._project, self._names, self._symbol))


def _lineage(names: Names, types: list[Symbol]) -> list[Symbol]:
    found = list(types)
    for one in found:
        found += [
            base for base in names.bases(one) if isinstance(base, Symbol) and base not in found
        ]
    return found
