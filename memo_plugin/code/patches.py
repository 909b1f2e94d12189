"""What a change did to each file, and where a line was before if the change only moved it."""

import codecs
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate, takewhile
from operator import eq
from typing import NamedTuple

from memo_plugin.text.fingerprints import DISTINCTIVE_CHARS, squeezed, unwrapped
from memo_plugin.text.patterns import lazy
from memo_plugin.text.unicode import from_utf8

_HUNK = lazy(r"(?m)^@@ -(\d+)\S* \+(\d+).*\n")
#: A block has moved if this much of it stood only once in its old file. Boilerplate stands often.
_MOVED_CHARS = 50
#: A line that a change removes more often than this is no sign of where a block came from.
_MOST_SOURCES = 4


class Hunk(NamedTuple):
    """Lines that take the place of others. The starts count from 0."""

    old_start: int
    start: int
    removed: list[str]
    added: list[str]


class FilePatch(NamedTuple):
    """The hunks of one file. The paths differ if it was renamed."""

    old_path: str
    path: str
    hunks: list[Hunk]


class Place(NamedTuple):
    """A line of a file, counted from 0."""

    path: str
    at: int


def parse(patch: str) -> list[FilePatch]:
    """Read what ``git diff -U0`` prints."""
    files = []
    for section in re.split(r"(?m)^diff --git ", patch)[1:]:
        header, *parts = _HUNK.split(section)
        names = [_path(name) for name in re.findall(r"(?m)^(?:---|\+\+\+) (.+?)\t?$", header)]
        if names := list(filter(None, names)):
            hunks = map(_hunk, parts[::3], parts[1::3], parts[2::3])
            files.append(FilePatch(names[0], names[-1], list(hunks)))
    return files


def renames(patch: str) -> list[tuple[str, str]]:
    """The old and the new path of each renamed file, also of one that has no hunk."""
    found = re.findall(r"(?m)^rename from (.+)\nrename to (.+)$", patch)
    return [(unquoted(old), unquoted(new)) for old, new in found]


def _path(name: str) -> str:
    return "" if name == "/dev/null" else unquoted(name)[2:]


def unquoted(name: str) -> str:
    """Git writes a path as a C string if it holds a quote, a backslash or a control character."""
    if not name.startswith('"'):
        return name
    return from_utf8(codecs.decode(name[1:-1].encode(), "unicode_escape").encode("latin-1"))


def _hunk(old_start: str, start: str, body: str) -> Hunk:
    rows = body.split("\n")
    removed, added = ([row[1:] for row in rows if row[:1] == sign] for sign in "-+")
    return Hunk(int(old_start) - bool(removed), int(start) - bool(added), removed, added)


def between(old: list[str], new: list[str]) -> tuple[list[Hunk], dict[int, int]]:
    """The hunks between two texts, and where each other line of the new one stood in the old."""
    then, now = [row.strip() for row in old], [row.strip() for row in new]
    same = sum(takewhile(bool, map(eq, then, now)))
    hunks, kept = [], {at: at for at in range(same)}
    for how, *ends in SequenceMatcher(None, then[same:], now[same:]).get_opcodes():
        old_start, old_end, start, end = (same + at for at in ends)
        if how == "equal":
            kept.update(zip(range(start, end), range(old_start, old_end), strict=True))
        else:
            hunks.append(Hunk(old_start, start, old[old_start:old_end], new[start:end]))
    return hunks, kept


@dataclass
class Patch:
    """All that a commit changed, or all that is not yet committed in a file."""

    files: list[FilePatch]
    #: Gives the lines that some files had before, by their old paths.
    read_before: Callable[[list[str]], list[list[str]]] = field(compare=False)
    _before: dict[str, Counter[str]] = field(default_factory=dict, compare=False)
    _sources: dict[str, dict[int, Place]] = field(default_factory=dict, compare=False)

    @cached_property
    def _by_path(self) -> dict[str, FilePatch]:
        return {file.path: file for file in self.files}

    def before(self, *old_paths: str) -> list[Counter[str]]:
        """How often each file held each line, squeezed."""
        if missing := [path for path in old_paths if path not in self._before]:
            for path, lines in zip(missing, self.read_before(missing), strict=True):
                self._before[path] = Counter(map(squeezed, lines))
        return [self._before[path] for path in old_paths]

    def sources(self, path: str) -> dict[int, Place]:
        """For the lines of a file that were only moved or wrapped anew, where they were."""
        if path not in self._sources:
            found = self._sources[path] = {}
            if file := self._by_path.get(path):
                for hunk in file.hunks:
                    found.update(_rewrapped(file, hunk) or self._moved(hunk))
        return self._sources[path]

    @cached_property
    def _removed(self) -> dict[str, list[tuple[FilePatch, Hunk, int]]]:
        found: dict[str, list[tuple[FilePatch, Hunk, int]]] = {}
        for file in self.files:
            for hunk in file.hunks:
                for at, row in enumerate(hunk.removed):
                    found.setdefault(squeezed(row), []).append((file, hunk, at))
        return found

    def _moved(self, hunk: Hunk) -> Iterator[tuple[int, Place]]:
        rows, done = list(map(squeezed, hunk.added)), 0
        tried: dict[tuple[str, int], int] = {}
        for at, row in enumerate(rows):
            sources = self._removed.get(row, [])
            if at < done or len(row) < DISTINCTIVE_CHARS or len(sources) > _MOST_SOURCES:
                continue
            for file, source, old_at in sources:
                shift = source.old_start + old_at - at
                if at < tried.get((file.old_path, shift), 0):
                    continue
                block = _shared_block(rows, at, source.removed, old_at)
                tried[file.old_path, shift] = block.stop
                [held] = self.before(file.old_path)
                if sum(len(rows[one]) for one in block if held[rows[one]] == 1) >= _MOVED_CHARS:
                    yield from ((hunk.start + n, Place(file.old_path, n + shift)) for n in block)
                    done = block.stop
                    break


def _shared_block(rows: list[str], at: int, old: list[str], old_at: int) -> range:
    """The run of squeezed rows around one that the old lines have around theirs."""

    def is_shared(one: int) -> bool:
        there = one - at + old_at
        return 0 <= there < len(old) and squeezed(old[there]) == rows[one]

    above = sum(1 for _ in takewhile(is_shared, range(at - 1, -1, -1)))
    below = sum(1 for _ in takewhile(is_shared, range(at, len(rows))))
    return range(at - above, at + below)


def _rewrapped(file: FilePatch, hunk: Hunk) -> dict[int, Place]:
    """If a hunk only broke its text elsewhere, each line comes from the one that held its start."""
    old, new = (list(map(unwrapped, rows)) for rows in (hunk.removed, hunk.added))
    if not any(new) or "".join(old) != "".join(new):
        return {}
    ends, found, source = list(accumulate(map(len, old))), {}, 0
    for at, start in enumerate([0, *accumulate(map(len, new[:-1]))]):
        while source < len(old) - 1 and ends[source] <= start:
            source += 1
        found[hunk.start + at] = Place(file.old_path, hunk.old_start + source)
    return found
