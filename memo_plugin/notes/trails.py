"""The notes as they stood at one moment: which are current, and what each replaced."""

from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise

import numpy as np

from memo_plugin.index.build import Document
from memo_plugin.index.snapshot import Snapshot
from memo_plugin.notes.log import Contents, Note
from memo_plugin.rank.corpus import Corpus
from memo_plugin.text import terms

#: The share of their words that two notes must have in common, and the bonus for a shared subject.
_RESEMBLING, _SAME_SUBJECT = 0.4, 0.2


def _terms(text: str) -> set[str]:
    return {term for chunk in terms.chunks(text) for term in terms.chunk_terms(chunk)} - terms.STOPS


class Notes:
    """A trail is a note and those that replaced it in turn. Only its last note is current."""

    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.by_id = contents.notes
        self.all = list(self.by_id.values())
        self._trails: dict[str, list[Note]] = {}
        self._successors: dict[str, Note] = {}
        for note in self.all:
            # Only an earlier line can be replaced, so that no edit by hand makes a loop.
            trail = self._trails[note.id] = self._trails.get(note.replaces or "", [])
            trail.append(note)
            if len(trail) > 2 and trail[-2].id != note.replaces:
                # Two homes replaced one note, each in its own way. The later has the last word.
                trail[1:] = sorted(trail[1:], key=lambda other: other.time)
                self._successors |= {old.id: new for old, new in pairwise(trail)}
                self._successors.pop(trail[-1].id, None)
            elif len(trail) > 1:
                self._successors[trail[-2].id] = note

    def trail(self, note: Note) -> list[Note]:
        """Oldest first, hidden and erased ones included."""
        return self._trails[note.id]

    def successor(self, note: Note) -> Note | None:
        return self._successors.get(note.id)

    def standing(self, note: Note, until: int | None = None) -> Note | None:
        """The note of this one's trail that is current, or was at some time, unless forgotten."""
        trail = reversed(self.trail(note))
        last = next((other for other in trail if until is None or other.time <= until), None)
        return last if last and is_shown(last) else None

    def shown(self, project: str | None) -> list[Note]:
        """A project's notes and the global ones, also those replaced. ``None`` means all."""
        return [
            note
            for note in self.all
            if is_shown(note) and (project is None or note.project in (None, project))
        ]

    def current(self, project: str | None) -> list[Note]:
        return [note for note in self.shown(project) if note.id not in self._successors]

    def related(self, trail: list[Note], project: str | None) -> list[Note]:
        """Other current notes about the things that a trail is about, newest first."""
        things = {thing.casefold() for note in trail for thing in note.about}
        return [
            note
            for note in reversed(self.current(project))
            if self.trail(note) is not self.trail(trail[0])
            and not things.isdisjoint(map(str.casefold, note.about))
        ]

    def resembling(self, note: Note, project: str) -> list[Note]:
        """Current notes that share much of a new one's wording, the closest first."""
        words, scored = _terms(note.text), []
        for other in self.current(project):
            theirs = _terms(other.text)
            shared = len(words & theirs)
            likeness = shared / max(1, len(words | theirs))
            if not set(note.about).isdisjoint(other.about):
                likeness += _SAME_SUBJECT
            if other.id != note.replaces and shared and likeness >= _RESEMBLING:
                scored.append((likeness, other.time, other))
        return [other for *_, other in sorted(scored, key=lambda row: row[:2], reverse=True)]

    def _text(self, doc: int) -> str:
        note = self.all[doc]
        return "\n".join([note.text, *note.tags, *note.about])

    @cached_property
    def _snapshot(self) -> Snapshot:
        notes = enumerate(self.all)
        return Snapshot.of([Document(at, at + 1, 0, 0, n.time, self._text(at)) for at, n in notes])

    def corpus(self, notes: Iterable[Note]) -> Corpus:
        """Each note is a group of one document, whose number is its place in ``all``."""
        wanted = {note.id for note in notes}
        allowed = np.array([False, *(note.id in wanted for note in self.all)])
        return Corpus(self._snapshot, self._text, allowed)


def is_shown(note: Note) -> bool:
    return not (note.hidden or note.erased)
