"""Typed links between notes, each written as ``TYPE:ID`` on the note that it leads from."""

from collections.abc import Iterator
from typing import NamedTuple

from memo_plugin.notes.log import Note
from memo_plugin.notes.trails import Notes

TYPES = ("because", "depends", "conflicts", "see")
#: A note that rests on another in one of these ways is in doubt once that one no longer holds.
_RESTING = {"because": "its reason", "depends": "what it depends on"}


class Link(NamedTuple):
    """A link's type, and the note at its other end."""

    type: str
    note: Note


def split(link: str) -> tuple[str, str]:
    kind, _, target = link.partition(":")
    return kind.strip().lower(), target.strip()


def outgoing(notes: Notes, note: Note) -> list[Link]:
    """The links to notes that are still shown."""
    targets = ((kind, notes.by_id.get(target)) for kind, target in map(split, note.links))
    return [Link(kind, other) for kind, other in targets if other and notes.shows(other)]


def incoming(notes: Notes, note: Note) -> list[Link]:
    """The links from current notes to this one, or to another of its trail."""
    trail = {one.id for one in notes.trail(note)}
    return [
        Link(kind, other)
        for other in notes.all
        if other.links and notes.shows(other) and not notes.successor(other)
        for kind, target in map(split, other.links)
        if target in trail
    ]


def shaken(notes: Notes, note: Note, now: int | None = None) -> str | None:
    """What has become of a note that this one rests on, if that no longer holds."""
    for kind, target in map(split, note.links):
        if kind not in _RESTING:
            continue
        other = _as_confirmed(notes, notes.by_id.get(target))
        if other is None or not notes.shows(other):
            return f"{_RESTING[kind]}, {target}, was forgotten"
        if notes.successor(other):
            return f"{_RESTING[kind]}, {target}, was replaced by {notes.trail(other)[-1].id}"
        if now is not None and notes.is_expired(other, now):
            return f"{_RESTING[kind]}, {target}, has expired"
    return None


def _as_confirmed(notes: Notes, note: Note | None) -> Note | None:
    """Confirming a note replaces it by the same words, and that copy then stands for it."""
    last = note and notes.trail(note)[-1]
    return last if note and last and last.text == note.text else note


def renewed(notes: Notes, note: Note, now: int) -> Iterator[str]:
    """The links that a replacement takes over. It was written knowing today's notes."""
    for kind, other in outgoing(notes, note):
        current = notes.standing(other)
        if kind != "conflicts" and current and not notes.is_expired(current, now):
            yield f"{kind}:{current.id}"
