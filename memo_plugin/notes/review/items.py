"""An item of the queue, and how it gets an id that lasts."""

from dataclasses import dataclass
from hashlib import blake2b

from memo_plugin.notes.log import Note
from memo_plugin.notes.trails import Notes
from memo_plugin.results import Result
from memo_plugin.sessions.hits import FixView


class RecurringError(Result, kw_only=True):
    text: str
    command: str
    sessions: int
    date: str
    #: The failure that teaches the most, as ``SESSION:SEQ``.
    evidence: str
    fix: FixView | None = None


@dataclass(frozen=True)
class Item:
    """One question for a person. It has a note, two notes (the older first) or an error."""

    id: str
    reason: str
    notes: tuple[Note, ...] = ()
    error: RecurringError | None = None

    @property
    def kind(self) -> str:
        return self.id.partition("-")[0]

    @property
    def actions(self) -> list[str]:
        return ["keep", "replace", "forget", "dismiss"] if self.notes else ["replace", "dismiss"]


def item_id(kind: str, *state: object) -> str:
    """``state`` is what the item is about. When that changes, a dismissal no longer applies."""
    return f"{kind}-{blake2b(ascii(state).encode(), digest_size=6).hexdigest()}"


def copies(notes: Notes, note: Note) -> list[str]:
    """The ids under which a note has said the same, newest first. Keeping one saves it again."""
    found = [note.id]
    for earlier in reversed(notes.trail(note)):
        if earlier.id == note.replaces and earlier.text == note.text:
            found.append(earlier.id)
            note = earlier
    return found
