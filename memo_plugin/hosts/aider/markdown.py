"""Tells who wrote each line of one session in Aider's history.

Aider puts ``#### `` before the person's lines and ``> `` before its own, and writes the model's
as they are. The model uses those marks too, but only Aider ends such lines with two spaces.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

Author = Literal["person", "aider", "model"]

_BREAK = "  "
_OPENING = re.compile(r"```|<(?:source|code|pre|codeblock|sourcecode)>")
_CLOSING = re.compile(r"(?:`{3,}|</(?:source|code|pre|codeblock|sourcecode)>)\s*$")


class Replacement(NamedTuple):
    """One SEARCH/REPLACE block of a reply."""

    path: str
    old: str
    new: str


def passages(lines: list[str]) -> Iterator[tuple[Author, list[str]]]:
    """Each run of lines by one author, without the marks."""
    intact = any(line.startswith(("#### ", "> ")) and line.endswith(_BREAK) for line in lines)
    authors = _by_breaks(lines) if intact else _by_fences(lines)
    for author, run in groupby(zip(authors, lines, strict=True), key=lambda pair: pair[0]):
        mark = {"person": "####", "aider": ">"}.get(author)
        texts = (line for _, line in run)
        yield author, [_unmarked(line, mark) if mark else line for line in texts]


def _unmarked(line: str, mark: str) -> str:
    return line.removeprefix(mark).removeprefix(" ").rstrip()


def _by_breaks(lines: list[str]) -> Iterator[Author]:
    """A notice of several lines has the mark only on its first, and the break only on its last."""
    reaches_break = [False] * (len(lines) + 1)
    for at in reversed(range(len(lines))):
        reaches_break[at] = lines[at].endswith(_BREAK) or bool(lines[at] and reaches_break[at + 1])
    author: Author = "model"
    unfinished = False
    for at, line in enumerate(lines):
        if line.startswith("####") and line[4:5] == " " and line.endswith(_BREAK):
            author = "person"
        elif unfinished or (line.startswith(">") and (author != "model" or reaches_break[at])):
            author = "aider"
        else:
            author = "model"
        unfinished = author == "aider" and not line.endswith(_BREAK)
        yield author


def _by_fences(lines: list[str]) -> Iterator[Author]:
    """An editor has trimmed the lines, so every mark outside of code is taken for Aider's."""
    fenced = False
    for line in lines:
        mark = None if fenced else line.partition(" ")[0]
        yield "person" if mark == "####" else "aider" if mark == ">" else "model"
        fenced = not _CLOSING.match(line) if fenced else bool(_OPENING.match(line))


def split_reply(lines: list[str]) -> tuple[str, list[Replacement]]:
    """A reply's prose, and its edits, whose code other hosts keep in tool calls."""
    prose: list[str] = []
    found: list[Replacement] = []
    start = divider = end = -1
    for at, line in enumerate(lines):
        if found and at == end + 1 and _CLOSING.match(line):
            continue
        prose.append(line)
        if re.fullmatch(r"<{5,9} SEARCH\s*", line):
            start, divider = at, -1
        elif start >= 0 > divider and re.fullmatch(r"={5,9}\s*", line):
            divider = at
        elif divider >= 0 and re.fullmatch(r">{5,9} REPLACE\s*", line):
            del prose[start - at - 1 :]
            path = _take_path(prose) or (found[-1].path if found else "")
            old, new = "\n".join(lines[start + 1 : divider]), "\n".join(lines[divider + 1 : at])
            found.append(Replacement(path, old, new))
            start, divider, end = -1, -1, at
    return "\n".join(prose), found


def _take_path(prose: list[str]) -> str:
    """The file is named just before a block's fence, or just after. The fence is removed."""
    for at in range(max(0, len(prose) - 2), len(prose)):
        if _OPENING.match(prose[at]):
            del prose[at]
            break
    return prose[-1].strip("`*#: ") if prose else ""
