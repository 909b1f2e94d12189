"""Where a word is written in a file, and what the text around it shows."""

import re
from bisect import bisect_left
from collections.abc import Iterator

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
