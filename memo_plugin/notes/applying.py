"""Whether a note applies to some code. Impact, a task's context and the edit hook all ask here."""

import os
from collections.abc import Collection, Iterable
from enum import IntEnum
from itertools import accumulate
from typing import NamedTuple

from memo_plugin.code import anchors
from memo_plugin.notes.log import Note
from memo_plugin.notes.views import ProjectNotes

_MOST_QUALIFIERS = 4


class Target(NamedTuple):
    """Some files, relative to the project, and the qualified names that matter in them."""

    paths: Collection[str]
    symbols: Collection[str] = ()
    #: The files matter as a whole, and so does a note about any symbol in them.
    whole: bool = False


class _Closeness(IntEnum):
    NONE = 0
    FOLDER = 1
    FILE = 2
    #: A note about a class holds for its methods.
    ENCLOSING = 3
    SYMBOL = 4


def applying_to(notes: ProjectNotes, target: Target) -> list[Note]:
    """The current notes that apply, the closest first, and among equals the newest."""
    judge = _Judge(notes, target)
    scored = [(judge.closeness(note), note) for note in notes.current() if note.about]
    scored.sort(key=lambda row: (row[0], row[1].time), reverse=True)
    return [note for closeness, note in scored if closeness]


def _prefixes(names: Iterable[str], separator: str) -> set[str]:
    joined = f"{{}}{separator}{{}}".format
    return {start for name in names for start in accumulate(name.split(separator), joined)}


class _Judge:
    def __init__(self, notes: ProjectNotes, target: Target) -> None:
        self._notes, self._whole, self._files = notes, target.whole, set(target.paths)
        self._places = _prefixes(self._files, "/") | {"."} if self._files else set()
        self._last_parts = {os.path.basename(one) for one in (*self._places, notes.view.root, "..")}
        #: For each closeness, the qualified names and the shorter spellings that people use.
        self._names = {
            closeness: (
                names,
                {one.split(".", cut)[-1] for one in names for cut in range(_MOST_QUALIFIERS)},
            )
            for closeness, names in (
                (_Closeness.SYMBOL, set(target.symbols)),
                (_Closeness.ENCLOSING, _prefixes(target.symbols, ".")),
            )
        }

    def closeness(self, note: Note) -> _Closeness:
        return max(self._of_subject(note, thing) for thing in note.about)

    def _of_subject(self, note: Note, thing: str) -> _Closeness:
        tied = anchors.places(note.anchors.get(thing, ""))
        here = {name for path, name in tied if path in self._files}
        spelled = thing.removesuffix("()").replace("::", ".")
        for closeness, (names, endings) in self._names.items():
            if not here.isdisjoint(names):
                return closeness
            is_named = spelled in endings or any(spelled.endswith(f".{one}") for one in names)
            # An anchor tells namesakes apart, unless its code has gone and this may be its heir.
            if is_named and not (self._files and tied and not self._notes.staleness(note)):
                return closeness
        if "" in here or (here and self._whole):
            return _Closeness.FILE
        # Resolving a path asks the disk, and most subjects are plainly something else.
        if os.path.basename(thing.rstrip("/\\")) not in self._last_parts:
            return _Closeness.NONE
        place = anchors.relative(self._notes.view.root, thing, note.folder)
        if place in self._files:
            return _Closeness.FILE
        return _Closeness.FOLDER if place in self._places else _Closeness.NONE
