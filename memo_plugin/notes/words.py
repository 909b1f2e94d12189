"""Notes by their words. It is apart from the trails, which a hook must load without numpy."""

from collections.abc import Iterable
from weakref import WeakKeyDictionary

import numpy as np

from memo_plugin.index.build import Document
from memo_plugin.index.snapshot import Snapshot
from memo_plugin.model import MessageKind
from memo_plugin.notes.log import Note
from memo_plugin.notes.trails import Notes
from memo_plugin.rank.corpus import Corpus
from memo_plugin.store.repositories import Project
from memo_plugin.text import terms

#: The share of their words that two notes must have in common, and the bonus for a shared subject.
_RESEMBLING, _SAME_SUBJECT = 0.4, 0.2
#: Each state of the notes is indexed once, for as long as it is the current one.
_snapshots: WeakKeyDictionary[Notes, Snapshot] = WeakKeyDictionary()


def corpus(notes: Notes, wanted: Iterable[Note]) -> Corpus:
    """Each note is a group of one document, whose number is its place in ``notes.all``."""
    if notes not in _snapshots:
        documents = [
            Document(at, at + 1, 0, MessageKind.USER, note.time, _text(note))
            for at, note in enumerate(notes.all)
        ]
        _snapshots[notes] = Snapshot.of(documents)
    ids = {note.id for note in wanted}
    allowed = np.array([False, *(note.id in ids for note in notes.all)])
    return Corpus(_snapshots[notes], lambda doc: _text(notes.all[doc]), allowed)


def resembling(notes: Notes, note: Note, project: Project) -> list[Note]:
    """Current notes that share much of a new one's wording, the closest first."""
    words, scored = _terms(note.text), []
    for other in notes.current(project):
        theirs = _terms(other.text)
        shared = len(words & theirs)
        likeness = shared / max(1, len(words | theirs))
        if not set(note.about).isdisjoint(other.about):
            likeness += _SAME_SUBJECT
        if other.id != note.replaces and shared and likeness >= _RESEMBLING:
            scored.append((likeness, other.time, other))
    return [other for *_, other in sorted(scored, key=lambda row: row[:2], reverse=True)]


def _text(note: Note) -> str:
    return "\n".join([note.text, *note.tags, *note.about])


def _terms(text: str) -> set[str]:
    return {term for chunk in terms.chunks(text) for term in terms.chunk_terms(chunk)} - terms.STOPS
