"""Where a word is written in a file, what the text around it shows, and what stands for it."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from memo_plugin.code.parse.facts import Definition
from memo_plugin.code.resolve.meanings import File

_WORD_BYTES = frozenset(byte for byte in range(128) if chr(byte).isalnum()) | {ord("_")}
_DEFINING = (b"def ", b"func ", b"fn ", b"fun ", b"function ")
CALLED = re.compile(rb"\s*(?:<[^()]*>)?\s*[({]")


def _spans(source: bytes, word: str) -> Iterator[tuple[int, int]]:
    needle = word.encode("utf-8", "replace")
    at = source.find(needle) if needle else -1
    while at >= 0:
        end = at + len(needle)
        before, after = source[at - 1] if at else 0, source[end] if end < len(source) else 0
        if before not in _WORD_BYTES and after not in _WORD_BYTES:
            yield at, end
        at = source.find(needle, end)


def occurrences(source: bytes, word: str) -> Iterator[tuple[int, int, int]]:
    """The start, end and line of each whole-word occurrence."""
    line, counted = 1, 0
    for start, end in _spans(source, word):
        line, counted = line + source.count(b"\n", counted, start), start
        yield start, end, line


def is_only_defined(source: bytes, word: str) -> bool:
    """Whether a word is never written but to define a function, which no parse need confirm."""
    return all(
        source[end : end + 1] == b"(" and source.endswith(_DEFINING, 0, start)
        for start, end in _spans(source, word)
    )


def is_listed(places: list[int], at: int) -> bool:
    index = bisect_left(places, at)
    return index < len(places) and places[index] == at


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


def stem_of(path: str) -> str:
    """The word by which an import names a file."""
    folder, _, name = path.rpartition("/")
    stem = name.partition(".")[0]
    return folder.rpartition("/")[2] if stem in ("__init__", "index", "mod") else stem


_RENAMED = re.compile(rb"[ \t]+as[ \t]+(\w+)|[ \t]*(?::|=>)[ \t]*(\w+)[ \t]*[,}]")
_IMPORTING = re.compile(rb"\b(?:import|use|require|from|alias)\b")
_DEFAULT_IMPORT = re.compile(rb"\bimport[ \t]+(\w+)[^\n]*\Z")
_GETTER = re.compile(r"(?:get|set|is)([A-Z]\w*)")
#: No line is read farther than this on either side of a name.
_NEAR = 300


class Word(NamedTuple):
    """A word is a spelling to look for."""

    text: str
    #: The one file in which it holds, or ``None`` for all.
    only: str | None = None
    #: It may not stand for the symbol at all, so that its uses are possible for this reason.
    doubt: str | None = None
    #: A file that does not hold this word cannot have got the alias from the module that has it.
    module: str | None = None


def accessors(definition: Definition) -> Iterator[str]:
    """On the JVM, compilers and annotation processors give a property these other names."""
    name = definition.name
    if definition.kind == "field":
        bare = name[2:] if re.match(r"is[A-Z]", name) else name[:1].upper() + name[1:]
        yield from (prefix + bare for prefix in ("get", "set", "is", "with"))
    elif definition.kind == "method" and (getter := _GETTER.fullmatch(name)):
        yield getter[1][0].lower() + getter[1][1:]


def renamed(source: bytes, start: int, end: int) -> str | None:
    """The name that an import gives to what it takes, in a file that has no grammar."""
    found = _RENAMED.match(source, end)
    if found and found[1]:
        return found[1].decode()
    line = _line_before(source, start) + source[start : end + _NEAR].partition(b"\n")[0]
    return found[2].decode() if found and _IMPORTING.search(line) else None


def default_import(source: bytes, module_at: int) -> str | None:
    """The name that a module's default export gets, in a file that has no grammar."""
    found = _DEFAULT_IMPORT.search(_line_before(source, module_at))
    return found[1].decode() if found else None


def _line_before(source: bytes, at: int) -> bytes:
    return source[max(0, at - _NEAR) : at].rpartition(b"\n")[2]
