"""The notes as they stood at one moment: which are current, and what each replaced."""

from collections.abc import Iterator
from itertools import pairwise

from memo_plugin import files
from memo_plugin.notes.log import Contents, Note
from memo_plugin.store.projects import Folders
from memo_plugin.store.repositories import Project


class Notes:
    """A trail is a note and those that replaced it in turn. Only its last note is current."""

    def __init__(self, contents: Contents, excluded: Folders | None = None) -> None:
        self._excluded = excluded or Folders(())
        self.contents = contents
        self.by_id = contents.notes
        self.all = list(self.by_id.values())
        self._trails: dict[str, list[Note]] = {}
        self._successors: dict[str, Note] = {}
        #: By their first note, the trails that have split.
        self._branches: dict[str, list[list[Note]]] = {}
        for note in self._in_order():
            # Only an earlier note can be replaced, so that no edit by hand makes a loop.
            trail = self._trails.get(note.replaces or "", [])
            if note.replaces in self._successors and _is_rival(note, trail):
                self._branch(note, trail)
                continue
            self._trails[note.id] = trail
            trail.append(note)
            if len(trail) > 2 and trail[-2].id != note.replaces:
                # Two homes replaced one note, each in its own way. The later has the last word.
                trail[1:] = sorted(trail[1:], key=lambda other: other.time)
                self._successors |= {old.id: new for old, new in pairwise(trail)}
                self._successors.pop(trail[-1].id, None)
            elif len(trail) > 1:
                self._successors[trail[-2].id] = note

    def _in_order(self) -> Iterator[Note]:
        """The log's order, except that a colleague's note may arrive after its replacement."""
        seen: set[str] = set()
        for last in self.all:
            chain, note = [], last
            while note.id not in seen:
                seen.add(note.id)
                chain.append(note)
                old = self.by_id.get(note.replaces or "")
                if old and (old.member is not None or note.member is not None):
                    note = old
            yield from reversed(chain)

    def _branch(self, note: Note, trail: list[Note]) -> None:
        shared = trail[: [one.id for one in trail].index(note.replaces or "") + 1]
        self._trails[note.id] = [*shared, note]
        self._branches.setdefault(trail[0].id, [self._trails[trail[0].id]]).append(
            self._trails[note.id]
        )

    def rivals(self, note: Note) -> list[Note]:
        """Other current notes that descend from the same one, each written without the other."""
        trail = self.trail(note)
        others = (one[-1] for one in self._branches.get(trail[0].id, ()) if one is not trail)
        return [] if self.successor(note) else list(filter(self.shows, others))

    def is_expired(self, note: Note, now: int) -> bool:
        return note.expires is not None and note.expires <= now

    def is_veiled(self, note: Note) -> bool:
        """Whether it was saved in a folder that has since been excluded."""
        return self._excluded.holds(note.project, note.folder)

    def shows(self, note: Note) -> bool:
        return not (note.hidden or note.erased or self.is_veiled(note))

    def trail(self, note: Note) -> list[Note]:
        """Oldest first, hidden and erased ones included."""
        return self._trails[note.id]

    def successor(self, note: Note) -> Note | None:
        return self._successors.get(note.id)

    def standing(self, note: Note, until: int | None = None) -> Note | None:
        """The note of this one's trail that is current, or was at some time, unless forgotten."""
        trail = reversed(self.trail(note))
        last = next((other for other in trail if until is None or other.time <= until), None)
        return last if last and self.shows(last) else None

    def shown(self, project: Project | None) -> list[Note]:
        """A project's notes and the global ones, also those replaced. ``None`` means all."""
        return [
            note
            for note in self.all
            if self.shows(note) and (project is None or project.sees(note.project))
        ]

    def current(self, project: Project | None, now: int | None = None) -> list[Note]:
        """Neither replaced nor expired. ``now`` defaults to the clock's time."""
        now = files.now() if now is None else now
        shown = (note for note in self.shown(project) if note.id not in self._successors)
        return [note for note in shown if not self.is_expired(note, now)]

    def related(self, trail: list[Note], project: Project | None) -> list[Note]:
        """Other current notes about the things that a trail is about, newest first."""
        things = {thing.casefold() for note in trail for thing in note.about}
        return [
            note
            for note in reversed(self.current(project))
            if self.trail(note) is not self.trail(trail[0])
            and not things.isdisjoint(map(str.casefold, note.about))
        ]


def _is_rival(note: Note, trail: list[Note]) -> bool:
    """Members get replacements in different orders, so among them none has the last word."""
    return note.rival or any(one.member is not None for one in (note, *trail))
