"""Notes by their words. It is apart from the trails, which a hook must load without numpy."""

import threading
from array import array
from collections import defaultdict
from collections.abc import Iterator
from io import BytesIO
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from memo_plugin.index.build import Document, build
from memo_plugin.index.segment import Segment
from memo_plugin.index.snapshot import Snapshot
from memo_plugin.model import MessageKind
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
        Document(at, at + 1, 0, MessageKind.USER, note.time, _text(note))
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
