"""The notes as arrays and as an index. It is apart from the trails, which load without numpy."""

import threading
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from itertools import chain
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from memo_plugin.index.build import build
from memo_plugin.index.segment import Segment
from memo_plugin.index.snapshot import Snapshot
from memo_plugin.index.texts import TEXT, Document
from memo_plugin.notes.generation import Derived, Generation
from memo_plugin.notes.log import Note
from memo_plugin.notes.trails import Notes
from memo_plugin.rank.corpus import Corpus
from memo_plugin.store.repositories import Project
from memo_plugin.text import terms

#: The share of their words that two notes must have in common, and the bonus for a shared subject.
_RESEMBLING, _SAME_SUBJECT = 0.4, 0.2


class _Wording:
    """Which notes hold each term. Unlike the search's index, it leaves out tags and subjects."""

    def __init__(self) -> None:
        self._holders: defaultdict[str, array[int]] = defaultdict(lambda: array("i"))
        self._sizes = array("i")
        self._lock = threading.Lock()

    def overlaps(self, notes: Notes, words: set[str], least: int) -> list[tuple[int, int, int]]:
        """The notes with at least so many of some words: the place, how many, and of how many."""
        with self._lock:
            for at in range(len(self._sizes), notes.size):
                theirs = _terms(notes.at(at).text)
                for term in theirs:
                    self._holders[term].append(at)
                self._sizes.append(len(theirs))
            held = b"".join([self._holders[term] for term in words if term in self._holders])
            shared = np.bincount(np.frombuffer(held, np.intc))[: notes.size]
            places = np.flatnonzero(shared >= least)
            sizes = np.frombuffer(self._sizes, np.intc)[places]
        shared = shared[places]
        likeness = shared / (len(words) + sizes - shared)
        near = likeness + _SAME_SUBJECT >= _RESEMBLING
        return list(zip(*(one[near].tolist() for one in (places, shared, sizes)), strict=True))


_snapshots: Derived[Snapshot] = Derived()
_wordings: WeakKeyDictionary[Generation, _Wording] = WeakKeyDictionary()


def corpus(notes: Notes, wanted: NDArray[np.bool_]) -> Corpus:
    """Each note is a group of one document, whose number is its place, as in ``wanted``."""
    snapshot = _snapshots.at(notes.generation, notes.size, lambda _, old: _indexed(notes, old))
    return Corpus(snapshot, lambda doc: _text(notes.at(doc)), np.concatenate([[False], wanted]))


def _indexed(notes: Notes, old: Snapshot | None) -> Snapshot:
    old = old or Snapshot()
    kept, start = list(old.segments), old.end
    # A new segment takes in those that are not much larger, so that there are only ever a few.
    while kept and kept[-1].end - kept[-1].start <= 2 * (notes.size - start):
        start = kept.pop().start
    documents = [
        Document(at, at + 1, 0, TEXT, note.time, _text(note))
        for at, note in enumerate(map(notes.at, range(start, notes.size)), start)
    ]
    file = BytesIO()
    build(file, start, notes.size, documents)
    return old.advanced([*kept, Segment(file)], old.dead)


def resembling(notes: Notes, note: Note, project: Project) -> Iterator[Note]:
    """Current notes that share much of a new one's wording, the closest first."""
    words, subjects, scored = _terms(note.text), set(note.about), []
    # With fewer words in common, not even a note that has no others would be like enough.
    least = max(1, int(len(words) * (_RESEMBLING - (_SAME_SUBJECT if subjects else 0))))
    wording = _wordings.setdefault(notes.generation, _Wording())
    for at, shared, size in wording.overlaps(notes, words, least):
        other, likeness = notes.generation.notes[at], shared / (len(words) + size - shared)
        if not subjects.isdisjoint(other.about):
            likeness += _SAME_SUBJECT
        if other.id != note.replaces and likeness >= _RESEMBLING:
            scored.append((-likeness, -other.time, at))
    closest = (notes.at(at) for *_, at in sorted(scored))
    return (other for other in closest if notes.is_current(other, project))


def _text(note: Note) -> str:
    return "\n".join([note.text, *note.tags, *note.about])


def _terms(text: str) -> set[str]:
    return {term for chunk in terms.chunks(text) for term in terms.chunk_terms(chunk)} - terms.STOPS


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


def table_of(notes: Notes) -> Table:
    def make(step: int, old: Table | None) -> Table:
        if old is None:
            return _with_rows(Table({}, *(np.zeros(0, kind) for kind in _TYPES)), notes, None)
        return _with_rows(
            old, notes, chain.from_iterable(notes.generation.touched[step : notes.step])
        )

    return _tables.at(notes.generation, notes.step, make)


def counts(notes: Notes) -> dict[str, int]:
    """For each project's path that has any note, how many are shown and not replaced."""
    rows = table_of(notes)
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
