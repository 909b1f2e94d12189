"""The notes as arrays, so that narrowing them to a scope takes no loop over them."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from memo_plugin.notes.generation import Derived
from memo_plugin.notes.trails import Notes
from memo_plugin.store.repositories import Project

_NEVER = 2**63 - 1
_TYPES = (np.int64, np.int64, np.int32, np.int32, np.bool_, np.bool_)


class Table(NamedTuple):
    """Each array is indexed by a note's place."""

    #: A number for each project's path.
    paths: dict[str | None, int]
    time: NDArray[Any]
    expires: NDArray[Any]
    project: NDArray[Any]
    #: The place of its trail's last note.
    last: NDArray[Any]
    shown: NDArray[Any]
    #: Neither erased nor excluded, though it may be hidden.
    kept: NDArray[Any]

    def seen_from(self, project: Project | None) -> NDArray[np.bool_]:
        """Which notes are shown, and a project's own or global. ``None`` means all projects."""
        seen = [project is None or project.sees(path) for path in self.paths]
        return self.shown.copy() if all(seen) else self.shown & np.array(seen).take(self.project)


_tables: Derived[Table] = Derived()


def of(notes: Notes) -> Table:
    def make(step: int, old: Table | None) -> Table:
        if old is None:
            return _with_rows(Table({}, *(np.zeros(0, kind) for kind in _TYPES)), notes, None)
        return _with_rows(
            old, notes, chain.from_iterable(notes.generation.touched[step : notes.step])
        )

    return _tables.at(notes.generation, notes.step, make)


def counts(notes: Notes) -> dict[str, int]:
    """For each project's path that has any note, how many are shown and not replaced."""
    rows = of(notes)
    unreplaced = rows.shown & (rows.last == np.arange(notes.size, dtype=rows.last.dtype))
    # One count serves both: a note adds to its project's first, second or third number.
    states = 3 * rows.project + rows.kept + unreplaced
    tally = np.bincount(states, minlength=3 * len(rows.paths)).reshape(-1, 3).tolist()
    return {
        path: current
        for path, (_, others, current) in zip(rows.paths, tally, strict=True)
        if path and others + current
    }


def _with_rows(old: Table, notes: Notes, touched: Iterable[int] | None) -> Table:
    places: Sequence[int] = range(notes.size) if touched is None else list(set(touched))
    paths = dict(old.paths)
    rows = [
        (
            note.time,
            _NEVER if note.expires is None else note.expires,
            paths.setdefault(note.project, len(paths)),
            notes.place(notes.trail(note)[-1]),
            notes.shows(note),
            not (note.erased or notes.is_excluded(note)),
        )
        for note in map(notes.at, places)
    ]
    columns = [np.concatenate([one, np.zeros(notes.size - len(one), one.dtype)]) for one in old[1:]]
    for column, values in zip(columns, zip(*rows, strict=True), strict=False):
        column[places] = values
    return Table(paths, *columns)
