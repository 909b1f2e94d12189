"""Whether two Go methods take and give the same types."""

import re

from memo_plugin.code.parse.facts import Span
from memo_plugin.code.resolve import syntax
from memo_plugin.code.resolve.meanings import File, Symbol
from memo_plugin.code.resolve.names import Names
from memo_plugin.code.resolve.project import Project

_WRAPPER = re.compile(rb"\s*(\*|\[\]|\.\.\.)")
_FUNCTION = re.compile(rb"\s*func\s*(?=\()")
_NAME = re.compile(rb"\s*(?:\w+\.)?(\w+)\s*")
_PLAIN = re.compile(rb"bool|string|error|any|uintptr|u?int\d*|float\d+|complex\d+")
_SPELLINGS = {b"byte": b"uint8", b"rune": b"int32", b"interface{}": b"any"}

Declared = tuple[File, Span]


class Signatures:
    """Each comparison gives ``None`` where an alias or a type parameter may hide the answer."""

    def __init__(self, project: Project, names: Names) -> None:
        self._project, self._names = project, names

    def same(self, method: Symbol, wanted: Symbol, *, generic: bool) -> bool | None:
        verdict = self._same_lists(self._lists(method), self._lists(wanted))
        if generic and not verdict:
            counts = [list(map(len, self._lists(one))) for one in (method, wanted)]
            return None if counts[0] == counts[1] else False
        return verdict

    def _same_lists(self, own: list[list[Declared]], other: list[list[Declared]]) -> bool | None:
        if list(map(len, own)) != list(map(len, other)):
            return False
        pairs = zip(own[0] + own[1], other[0] + other[1], strict=True)
        verdicts = {self._same_type(*pair) for pair in pairs}
        if False in verdicts:
            return False
        return True if verdicts <= {True} else None

    def _lists(self, method: Symbol) -> list[list[Declared]]:
        """The types of a method's parameters, and those of its results."""
        file, definition = self._project.file_of(method), self._project.definition(method)
        opening = file.code.find(b"(", definition.at)
        taken = opening, syntax.closing(file.code, opening, definition.end)
        return [
            [(file, one) for one in syntax.results(file.code, *span)] if span else []
            for span in (taken, definition.type)
        ]

    def _same_type(self, one: Declared, other: Declared) -> bool | None:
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


def _function(file: File, span: Span) -> list[list[Declared]] | None:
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
