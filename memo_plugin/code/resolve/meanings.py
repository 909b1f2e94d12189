"""A parsed file beside its text, what its words can mean, and a cache of what they do mean."""

import re
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from memo_plugin.code.extract import innermost
from memo_plugin.code.facts import Facts, Span
from memo_plugin.model import Language
from memo_plugin.text.unicode import from_utf8

_RECEIVER = re.compile(rb"(?:[\w)\]]+(?:\.|::|->))+\Z")


class Symbol(NamedTuple):
    """One definition in one file."""

    path: str
    #: Its place among the file's definitions.
    index: int  # type: ignore[assignment]


class Module(NamedTuple):
    """A module is named as an import spells it, so its meaning depends on the importer."""

    name: str
    importer: str


class Many(NamedTuple):
    """This value is a collection. A built-in one has none of the project's methods."""

    elements: "Meanings"
    built_in: bool


class Vague(Enum):
    """These are the meanings that point to no particular symbol or module."""

    #: It could be anything, the symbol asked about included.
    UNKNOWN = "unknown"
    #: It is surely not one of the project's symbols: a local variable, or a string's method.
    OTHER = "other"


Meaning = Symbol | Module | Many | Vague
Meanings = frozenset[Meaning]
NOTHING: Meanings = frozenset()
UNKNOWN: Meanings = frozenset({Vague.UNKNOWN})
OTHER: Meanings = frozenset({Vague.OTHER})


def union(parts: Iterable[Meanings]) -> Meanings:
    return frozenset().union(*parts)


class File:
    """A file joins its parsed facts to its source, which is read when first needed."""

    def __init__(
        self, path: str, language: Language, facts: Facts, read: Callable[[str], bytes]
    ) -> None:
        self.path, self.language, self.facts, self._read = path, language, facts, read
        self.family = language.family or language.name
        self._symbols: dict[int, Symbol] = {}
        self._starts = [scope.start for scope in facts.scopes]

    @cached_property
    def source(self) -> bytes:
        return self._read(self.path)

    @cached_property
    def code(self) -> bytes:
        """The source with its strings' contents and its comments blanked."""
        blanked = bytearray(self.source)
        for edges in (self.facts.strings, self.facts.comments):
            for start, end in zip(edges[::2], edges[1::2], strict=True):
                blanked[start:end] = b" " * (end - start)
        return bytes(blanked)

    @cached_property
    def defined_at(self) -> dict[int, int]:
        return {definition.at: index for index, definition in enumerate(self.facts.definitions)}

    @cached_property
    def bases(self) -> list[tuple[Span, int]]:
        """Each list of bases, with the place of its type among the definitions."""
        definitions = enumerate(self.facts.definitions)
        return [(span, index) for index, definition in definitions for span in definition.bases]

    @cached_property
    def importing(self) -> list[int]:
        """The starts and ends, in turn, of the statements that bind imported names."""
        spans = {(one.start, one.end) for one in self.facts.imports if one.alias or one.name}
        return [edge for span in sorted(spans) for edge in span]

    def text(self, span: Span) -> str:
        return from_utf8(self.source[span[0] : span[1]])

    def access(self, start: int, end: int) -> int:
        """Where the member access that ends in this name begins; ``start`` if it is a bare name."""
        if end in self.facts.members:
            return self.facts.members[end]
        # The grammar does not look into macros, and cannot into what is broken.
        if self.code[start - 1 : start] not in (b".", b":", b">"):
            return start
        found = _RECEIVER.search(self.code, max(0, start - 100), start)
        return found.start() if found else start

    def scope_at(self, at: int) -> int:
        return innermost(self.facts.scopes, self._starts, at)

    def symbol(self, index: int) -> Symbol:
        """One symbol stands for a name's overloads, its getter and setter, or its assignments."""
        if index not in self._symbols:
            self._symbols[index] = self._symbol(index)
        return self._symbols[index]

    def _symbol(self, index: int) -> Symbol:
        definitions = self.facts.definitions
        definition = definitions[index]
        bindings = self.facts.scopes[definition.scope].names.get(definition.name, [])
        same = [binding.definition for binding in bindings if binding.definition >= 0]
        if index not in same:
            return Symbol(self.path, index)
        bodies = [one for one in same if definitions[one].kind not in ("variable", "field")]
        getters = [one for one in bodies if "property" in definitions[one].modifiers]
        if getters:
            return Symbol(self.path, getters[0])
        return Symbol(self.path, bodies[-1] if bodies else same[0])

    def owner_at(self, at: int) -> Symbol | None:
        """The innermost definition that holds a place, not counting a method's assignments."""
        scopes, number = self.facts.scopes, self.scope_at(at)
        while number and scopes[number].definition < 0:
            number = scopes[number].parent
        # A decorator stands before its function, and a variable's value after its name.
        after = bisect_left(self.facts.definitions, at, key=lambda definition: definition.at)
        for index in (after, after - 1):
            if 0 <= index < len(self.facts.definitions):
                near = self.facts.definitions[index]
                if near.scope == number and near.start <= at < near.end:
                    return self.symbol(index)
        return self.symbol(scopes[number].definition) if number else None


_MAX_DEPTH = 60


class Answers:
    """Keeps every answer, since one state of a project never changes."""

    def __init__(self) -> None:
        self._known: dict[Hashable, Meanings] = {}
        self._in_progress: set[Hashable] = set()
        #: How often a question that led back to itself was answered with ``NOTHING``.
        self._cycles_cut = 0

    def is_pending(self, key: Hashable) -> bool:
        return key in self._in_progress

    def once(self, key: Hashable, work: Callable[[], Meanings], circular: Meanings) -> Meanings:
        """The result of ``work``, or ``circular`` if that same work is what asks."""
        if key in self._known:
            return self._known[key]
        if key in self._in_progress:
            if circular is NOTHING:
                self._cycles_cut += 1
            return circular
        if len(self._in_progress) > _MAX_DEPTH:
            return UNKNOWN
        self._in_progress.add(key)
        cut_before = self._cycles_cut
        try:
            found = work()
        finally:
            self._in_progress.discard(key)
        # Within a cycle of imports, "nothing" holds only for the question that entered it.
        if found or cut_before == self._cycles_cut or not self._in_progress:
            self._known[key] = found
        return found
