"""Which edits hold the lines that a patch adds.

An edit is stored as hashes of its lines, so a line that was since wrapped anew, or of which the
edit gave only a part, is found by hashing each way in which the edit may have spelled it.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import product, takewhile
from operator import eq
from typing import NamedTuple

from pyroaring import BitMap

from memo_plugin.code.patches import Hunk
from memo_plugin.store import action_table
from memo_plugin.store.action_table import StoredAction
from memo_plugin.store.archive import Reader
from memo_plugin.text import fingerprints
from memo_plugin.text.patterns import lazy

#: No formatter leaves a statement longer than this on one line, or spreads it over more.
_WRAPPED_CHARS, _WRAPPED_LINES = 240, 12
#: How many tokens an edit may quote on each side of what it changes within a line.
_QUOTED = 8
_TOKEN = lazy(r"\w+|\S")
_LETTER = lazy(r"\w")
_GOES_ON = lazy(r"[-+*/&|?:=,(\[{<>\\]$")
_CONTINUES = lazy(r"[-+*&|?:.)\]}]")
_TRAILING_COMMA = lazy(r",(?=[)\]}>])")
_BREAK = lazy(r"(?<=[(\[{,=])|(?=[)\]}.?:+])|(?<=&&|\|\|)|(?=&&|\|\|)")


class Spelling(NamedTuple):
    """A way in which an edit may have written some added lines."""

    path: str
    #: They count from 0 in the new file.
    lines: range
    #: What the edit added, squeezed.
    text: str
    #: If that is a part of a line, the part that the edit must have removed.
    replaced: str | None = None
    #: If it is the first of several lines that were joined, the rest.
    rest: str = ""


class Edit:
    """A stored edit, with its hashes unpacked."""

    def __init__(self, action: StoredAction) -> None:
        self.action, self.path = action, action.text.replace("\\", "/")
        self.added = frozenset(fingerprints.unpacked(action.added))

    @cached_property
    def removed(self) -> frozenset[int]:
        return frozenset(fingerprints.unpacked(self.action.removed))

    def endings(self) -> Iterator[str]:
        """Each relative path that its file may have, the longest first."""
        return (self.path[slash.end() :] for slash in re.finditer("/", self.path))

    def pieces(self, spelling: Spelling) -> list[str]:
        """Its own lines that make up a spelling whose start it holds, if they do."""
        if spelling.replaced and fingerprints.line(spelling.replaced) not in self.removed:
            return []
        found, rest = [spelling.text], spelling.rest
        while _LETTER.search(rest):
            rest = rest.lstrip(",")
            heads = (pair for pair in _heads(rest) if fingerprints.line(pair[0]) in self.added)
            piece, rest = next(heads, ("", ""))
            if not piece:
                return []
            found.append(piece)
        return found


def holders(reader: Reader, sessions: BitMap, wanted: Iterable[int]) -> dict[int, list[Edit]]:
    """For each hash, the edits that added such a line to any file, oldest first."""
    sought = set(wanted)
    found: dict[int, list[Edit]] = {}
    for action in action_table.with_fingerprints(reader, sought):
        if action.session in sessions:
            edit = Edit(action)
            for fingerprint in edit.added & sought:
                found.setdefault(fingerprint, []).append(edit)
    return found


def exact(path: str, hunk: Hunk) -> Iterator[Spelling]:
    for at, row in enumerate(hunk.added, hunk.start):
        if _LETTER.search(row):
            yield Spelling(path, range(at, at + 1), fingerprints.squeezed(row))


def inexact(path: str, hunk: Hunk, lines: Iterable[int]) -> Iterator[Spelling]:
    """The other spellings of some of a hunk's lines."""
    rows = list(map(fingerprints.squeezed, hunk.added))
    for line in lines:
        at, own = line - hunk.start, range(line, line + 1)
        if len(rows[at]) > _WRAPPED_CHARS * 4:
            continue
        for count, text in _unbroken(rows[at : at + _WRAPPED_LINES]):
            yield Spelling(path, range(line, line + count), text)
        if len(rows[at]) <= _WRAPPED_CHARS:
            yield from (Spelling(path, own, head, rest=rest) for head, rest in _heads(rows[at]))
        # A changed line keeps its distance from one end of its hunk.
        for old_at in {at, at + len(hunk.removed) - len(rows)}:
            if 0 <= old_at < len(hunk.removed):
                for old, new in _replacements(hunk.removed[old_at], hunk.added[at]):
                    yield Spelling(path, own, new, replaced=old)


def _unbroken(rows: list[str]) -> Iterator[tuple[int, str]]:
    """The lines that a formatter may have broken into the first few rows, with how many."""
    text = rows[0]
    for count, row in enumerate(rows[1:], 2):
        if len(text) > _WRAPPED_CHARS or not (_GOES_ON.search(text) or _CONTINUES.match(row)):
            return
        text += row
        yield from ((count, one) for one in {text, _TRAILING_COMMA.sub("", text)})


def _heads(text: str) -> Iterator[tuple[str, str]]:
    """Each start of a text that may have been a line of its own, longest first, and the rest."""
    for at in sorted({len(text), *(one.start() for one in _BREAK.finditer(text))}, reverse=True):
        if _LETTER.search(head := text[:at]):
            yield head, text[at:]
            if text[at : at + 1] in (")", "]", "}"):
                yield f"{head},", text[at:]


def _replacements(old_line: str, new_line: str) -> Iterator[tuple[str, str]]:
    """The pairs of parts, squeezed, of which either turns the old line into the new one."""
    old, new = _TOKEN.findall(old_line), _TOKEN.findall(new_line)
    before = sum(takewhile(bool, map(eq, old, new)))
    after = sum(takewhile(bool, map(eq, old[before:][::-1], new[before:][::-1])))
    if old == new or not before + after:
        return
    starts = {0, *range(max(0, before - _QUOTED), before + 1)}
    for start, spared in product(starts, {0, *range(max(0, after - _QUOTED), after + 1)}):
        went, came = ("".join(tokens[start : len(tokens) - spared]) for tokens in (old, new))
        if went and came:
            yield went, came
    # A name may be replaced wherever it occurs.
    if len(old) == len(new):
        differing = {pair for pair in zip(old, new, strict=True) if pair[0] != pair[1]}
        yield from differing if len(differing) == 1 else ()
