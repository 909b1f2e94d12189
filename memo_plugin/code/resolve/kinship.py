"""Which types inherit from or conform to which, and so which methods implement which."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from memo_plugin.code.facts import CONTAINERS, Span
from memo_plugin.code.resolve import syntax
from memo_plugin.code.resolve.meanings import File, Symbol
from memo_plugin.code.resolve.names import Names
from memo_plugin.code.resolve.project import Project

#: Types, each with the reason why it is in doubt, or ``None`` if it is sure.
Types = dict[Symbol, str | None]

_STRUCTURAL_WORDS = {
    "python": ("Protocol",),
    "go": ("interface",),
    "javascript": ("interface", "type"),
}
_PROTOCOL = re.compile(rb"\bProtocol\b")


class Relative(NamedTuple):
    """A relative implements a symbol, or is implemented by it."""

    symbol: Symbol
    #: "implementation" or "base", as seen from the symbol asked about.
    relation: str
    reason: str | None = None


class Kinship:
    """Relates the types of one state of a project. One thread may use it at a time."""

    def __init__(self, project: Project, names: Names, heirs: Callable[[Symbol], Types]) -> None:
        """``heirs`` finds the types that name a type among their bases."""
        self._project, self._names, self._heirs = project, names, cache(heirs)
        self._signatures = _GoSignatures(project, names)
        self.with_bases = cache(self._with_bases)
        self.descendants = cache(self._descendants)
        self.methods = cache(self._methods)
        self._implementers = cache(self._find_implementers)

    def holders(self, member: Symbol) -> list[Symbol]:
        """The types that a symbol is a member of."""
        file, definition = self._project.file_of(member), self._project.definition(member)
        if definition.owner:
            return [one for one in self._names.owners(file, definition) if isinstance(one, Symbol)]
        scope = file.facts.scopes[definition.scope]
        return [file.symbol(scope.definition)] if scope.members and scope.definition >= 0 else []

    def _with_bases(self, holder: Symbol) -> list[Symbol]:
        """A type, and all that it inherits from."""
        found = [holder]
        for one in found:
            bases = self._names.bases(one)
            found += sorted(b for b in bases if isinstance(b, Symbol) and b not in found)
        return found

    def _descendants(self, holder: Symbol) -> Types:
        found: Types = {holder: None}
        waiting = [holder]
        for one in waiting:
            for heir, doubt in self._heirs(one).items():
                if heir not in found:
                    found[heir] = found[one] or doubt
                    waiting.append(heir)
        del found[holder]
        return found

    def _methods(self, holder: Symbol) -> dict[str, Symbol]:
        """The methods in the bodies of a type and its bases, but for constructors."""
        found: dict[str, Symbol] = {}
        for one in self.with_bases(holder):
            file, body = self._project.file_of(one), self._project.definition(one).body
            for name, bindings in file.facts.scopes[body].names.items() if body >= 0 else ():
                index = bindings[0].definition
                is_method = index >= 0 and file.facts.definitions[index].kind == "method"
                if is_method and name not in file.language.constructors:
                    found.setdefault(name, file.symbol(index))
        return found

    def member(self, holder: Symbol, name: str) -> list[Symbol]:
        """What a type has under a name, be it its own or inherited."""
        return sorted(one for one in self._names.member(holder, name) if isinstance(one, Symbol))

    def is_structural(self, holder: Symbol) -> bool:
        """Whether a type that has its methods conforms to it without saying so."""
        file, definition = self._project.file_of(holder), self._project.definition(holder)
        if file.family == "python":
            return any(_PROTOCOL.search(file.code, *span) for span in definition.bases)
        return file.family in ("go", "javascript") and definition.kind in ("interface", "type")

    def relatives(self, symbol: Symbol) -> list[Relative]:
        """A type's implementers, or a member's overrides and what it implements itself."""
        definition = self._project.definition(symbol)
        if definition.kind in CONTAINERS:
            implementers = self._implementers(symbol).items()
            found = [Relative(one, "implementation", doubt) for one, doubt in implementers]
        elif self._can_be_overridden(symbol):
            found = [*self._overrides(symbol), *self._overridden(symbol)]
        else:
            found = []
        surest = {one.symbol: one for one in sorted(found, key=lambda one: one.reason is None)}
        return [one for _, one in sorted(surest.items()) if one.symbol != symbol]

    def _can_be_overridden(self, member: Symbol) -> bool:
        file, definition = self._project.file_of(member), self._project.definition(member)
        # A subclass's constructor need not take what its base's takes.
        special = "private" in definition.modifiers or definition.name in file.language.constructors
        return definition.kind in ("method", "field") and not special

    def _namesakes(self, member: Symbol, *, structural: bool = False) -> Iterator[Symbol]:
        """``structural`` keeps to the files that may define an interface of that sort."""
        home, name = self._project.file_of(member), self._project.definition(member).name
        paths = set(self._project.tree.defining(name))
        if structural:
            words = _STRUCTURAL_WORDS.get(home.family, ())
            paths &= {path for word in words for path in self._project.tree.mentioning(word)}
        for file in map(self._project.file, sorted(paths)):
            if file is None or file.family != home.family:
                continue
            for index, definition in enumerate(file.facts.definitions):
                if definition.name == name and definition.kind in ("method", "field"):
                    yield file.symbol(index)

    def _overrides(self, member: Symbol) -> Iterator[Relative]:
        if all(one == member for one in self._namesakes(member)):
            return
        name = self._project.definition(member).name
        for holder in self.holders(member):
            inherited = self.with_bases(holder)
            # What an implementer has may come from another of its bases, such as a mixin.
            for implementer, doubt in self._implementers(holder).items():
                for one in self.member(implementer, name):
                    if set(self.holders(one)).isdisjoint(inherited) and self._fits(one, member):
                        yield Relative(one, "implementation", doubt)

    def _fits(self, member: Symbol, base: Symbol) -> bool:
        """A field that hides another is no override, where both are declared."""
        kinds = {self._project.definition(one).kind for one in (member, base)}
        return kinds != {"field"} or self._project.file_of(base).family not in ("java", "go", "c")

    def _overridden(self, member: Symbol) -> Iterator[Relative]:
        name = self._project.definition(member).name
        for holder in self.holders(member):
            for base in filter(self._dispatches, self.with_bases(holder)[1:]):
                others = (one for one in self.member(base, name) if self._fits(member, one))
                yield from (Relative(other, "base") for other in others)
            for other in self._namesakes(member, structural=True):
                for base in filter(self.is_structural, self.holders(other)):
                    for one in self._with_heirs(holder, other):
                        if self._conforms(one, base):
                            yield Relative(other, "base", self._structural_doubt(one, base))

    def _with_heirs(self, holder: Symbol, method: Symbol) -> list[Symbol]:
        """A type, and the heirs that keep its method. They may add what an interface needs."""
        name = self._project.definition(method).name
        own = self.member(holder, name)
        return [holder, *(one for one in self.descendants(holder) if self.member(one, name) == own)]

    def _dispatches(self, holder: Symbol) -> bool:
        """In Go, a struct that embeds another does not stand in for it."""
        return self._project.file_of(holder).family != "go" or self.is_structural(holder)

    def _structural_doubt(self, holder: Symbol, interface: Symbol) -> str | None:
        """Only in Go is having the methods the one way to implement an interface."""
        is_go = self._project.file_of(interface).family == "go"
        return None if is_go and self._conformance(holder, interface) else "same methods"

    def _find_implementers(self, holder: Symbol) -> Types:
        if not self._dispatches(holder):
            return {}
        found: Types = {}
        methods = self.methods(holder) if self.is_structural(holder) else {}
        if methods:
            rarest = min(methods, key=lambda name: len(self._project.tree.defining(name)))
            having = {h for one in self._namesakes(methods[rarest]) for h in self.holders(one)}
            having |= {heir for one in having for heir in self.descendants(one)}
            conforming = (one for one in sorted(having) if self._conforms(one, holder))
            found = {one: self._structural_doubt(one, holder) for one in conforming}
        return found | self.descendants(holder)

    def _conforms(self, holder: Symbol, interface: Symbol) -> bool:
        return self._conformance(holder, interface) is not False

    def _conformance(self, holder: Symbol, interface: Symbol) -> bool | None:
        """``None`` if a type has the methods, but their types may or may not be the same."""
        methods = self.methods(interface)
        if not methods or self.is_structural(holder):
            return False
        if not all(self.member(holder, name) for name in methods):
            return False
        if self._project.file_of(interface).family != "go":
            return True
        verdict: bool | None = True
        for name, wanted in methods.items():
            verdicts = {self._same_in_go(own, wanted) for own in self.member(holder, name)}
            if verdicts == {False}:
                return False
            verdict = verdict if True in verdicts else None
        return verdict

    def _same_in_go(self, method: Symbol, wanted: Symbol) -> bool | None:
        definition = self._project.definition(method)
        same_package = method.path.rpartition("/")[0] == wanted.path.rpartition("/")[0]
        if definition.kind != "method" or not (same_package or definition.name[:1].isupper()):
            return False
        generic = any(map(self._is_generic, self.holders(method) + self.holders(wanted)))
        return self._signatures.same(method, wanted, generic=generic)

    def _is_generic(self, holder: Symbol) -> bool:
        code, definition = self._project.file_of(holder).code, self._project.definition(holder)
        return code.startswith(b"[", definition.at + len(definition.name.encode()))


_WRAPPER = re.compile(rb"\s*(\*|\[\]|\.\.\.)")
_FUNCTION = re.compile(rb"\s*func\s*(?=\()")
_NAME = re.compile(rb"\s*(?:\w+\.)?(\w+)\s*")
_PLAIN = re.compile(rb"bool|string|error|any|uintptr|u?int\d*|float\d+|complex\d+")
_SPELLINGS = {b"byte": b"uint8", b"rune": b"int32", b"interface{}": b"any"}

_Declared = tuple[File, Span]


class _GoSignatures:
    """Each comparison gives ``None`` where an alias or a type parameter may hide the answer."""

    def __init__(self, project: Project, names: Names) -> None:
        self._project, self._names = project, names

    def same(self, method: Symbol, wanted: Symbol, *, generic: bool) -> bool | None:
        verdict = self._same_lists(self._lists(method), self._lists(wanted))
        if generic and not verdict:
            counts = [list(map(len, self._lists(one))) for one in (method, wanted)]
            return None if counts[0] == counts[1] else False
        return verdict

    def _same_lists(self, own: list[list[_Declared]], other: list[list[_Declared]]) -> bool | None:
        if list(map(len, own)) != list(map(len, other)):
            return False
        pairs = zip(own[0] + own[1], other[0] + other[1], strict=True)
        verdicts = {self._same_type(*pair) for pair in pairs}
        if False in verdicts:
            return False
        return True if verdicts <= {True} else None

    def _lists(self, method: Symbol) -> list[list[_Declared]]:
        """The types of a method's parameters, and those of its results."""
        file, definition = self._project.file_of(method), self._project.definition(method)
        opening = file.code.find(b"(", definition.at)
        taken = opening, syntax.closing(file.code, opening, definition.end)
        return [
            [(file, one) for one in syntax.results(file.code, *span)] if span else []
            for span in (taken, definition.type)
        ]

    def _same_type(self, one: _Declared, other: _Declared) -> bool | None:
        (file, (start, end)), (other_file, (other_start, other_end)) = one, other
        wrapper = _WRAPPER.match(file.code, start, end)
        other_wrapper = _WRAPPER.match(other_file.code, other_start, other_end)
        wrappers = [found[1] for found in (wrapper, other_wrapper) if found]
        if wrappers.count(b"...") == 1:
            return False  # no alias can make a parameter variadic
        if wrapper and other_wrapper and wrapper[1] == other_wrapper[1]:
            return self._same_type(
                (file, (wrapper.end(), end)), (other_file, (other_wrapper.end(), other_end))
            )
        if (function := _function(*one)) and (other_function := _function(*other)):
            return self._same_lists(function, other_function)
        own, wanted = self._identity(*one), self._identity(*other)
        if own and wanted:
            return not own.isdisjoint(wanted)
        return _spelling(*one) == _spelling(*other) or None

    def _identity(self, file: File, span: Span) -> frozenset[Symbol | bytes]:
        """What surely tells a type from others. Nothing for an alias or a foreign type."""
        if wrapper := _WRAPPER.match(file.code, *span):
            return frozenset({wrapper[1]})
        name = _NAME.fullmatch(file.code, *span)
        meanings = self._names.referent(file, *name.span(1)) if name else frozenset()
        symbols = frozenset(one for one in meanings if isinstance(one, Symbol))
        if symbols:
            kinds = {self._project.definition(one).kind for one in symbols}
            sure = symbols == meanings and kinds <= {"class", "interface"}
            return symbols if sure else frozenset()
        spelling = _spelling(file, span)
        return frozenset({spelling} if _PLAIN.fullmatch(spelling) else ())


def _function(file: File, span: Span) -> list[list[_Declared]] | None:
    """The types that a function type takes and gives, if the span is one."""
    keyword = _FUNCTION.match(file.code, *span)
    if keyword is None:
        return None
    middle = syntax.closing(file.code, keyword.end(), span[1])
    rest = file.code[middle : span[1]]
    given = span[1] - len(rest.lstrip()), middle + len(rest.rstrip())
    return [
        [(file, one) for one in syntax.results(file.code, start, end)] if start < end else []
        for start, end in ((keyword.end(), middle), given)
    ]


def _spelling(file: File, span: Span) -> bytes:
    text = b"".join(file.code[slice(*span)].split())
    return _SPELLINGS.get(text, text)
