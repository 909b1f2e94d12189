"""The notes as they stood at one moment: which are current, and what each replaced."""

from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from itertools import chain, pairwise

from msgspec.structs import replace

from memo_plugin import files
from memo_plugin.notes.generation import Generation, Keys, updated
from memo_plugin.notes.log import Contents, Note
from memo_plugin.store.projects import Folders
from memo_plugin.store.repositories import Project


class _Threaded:
    """Some notes, strung into trails."""

    def __init__(self, notes: Iterable[Note], by_id: Mapping[str, Note]) -> None:
        self.trails: dict[str, list[Note]] = {}
        self.successors: dict[str, Note] = {}
        #: By their first note, the trails that have split.
        self.branches: dict[str, list[list[Note]]] = {}
        for note in _in_order(notes, by_id):
            # Only an earlier note can be replaced, so that no edit by hand makes a loop.
            old = "" if note.withdrawn else _predecessor(note, by_id)
            trail = self.trails.get(old, [])
            if old in self.successors and _is_rival(note, trail):
                self._branch(note, old, trail)
                continue
            self.trails[note.id] = trail
            trail.append(note)
            if len(trail) > 2 and trail[-2].id != old:
                # Two homes replaced one note, each in its own way. The later has the last word.
                trail[1:] = sorted(trail[1:], key=lambda other: other.time)
                self.successors |= {one.id: later for one, later in pairwise(trail)}
                self.successors.pop(trail[-1].id, None)
            elif len(trail) > 1:
                self.successors[trail[-2].id] = note

    def _branch(self, note: Note, old: str, trail: list[Note]) -> None:
        shared = trail[: [one.id for one in trail].index(old) + 1]
        self.trails[note.id] = [*shared, note]
        self.branches.setdefault(trail[0].id, [self.trails[trail[0].id]]).append(
            self.trails[note.id]
        )


def earlier(note: Note, by_id: Mapping[str, Note]) -> Iterator[Note]:
    """The note that one replaces, the one that this replaces and so on, withdrawn ones too."""
    seen = {note.id}
    while note.replaces in by_id and note.replaces not in seen:
        note = by_id[note.replaces or ""]
        seen.add(note.id)
        yield note


def _predecessor(note: Note, by_id: Mapping[str, Note]) -> str:
    """A withdrawn note is in no trail, and those on either side of it join."""
    if not note.replaces:
        return ""
    return next((one.id for one in earlier(note, by_id) if not one.withdrawn), "")


def _in_order(notes: Iterable[Note], by_id: Mapping[str, Note]) -> Iterator[Note]:
    """The log's order, except that a colleague's note may arrive after its replacement."""
    seen: set[str] = set()
    for last in notes:
        waiting, note = [], last
        while note.id not in seen:
            seen.add(note.id)
            waiting.append(note)
            old = by_id.get(note.replaces or "")
            if old and (old.member is not None or note.member is not None):
                note = old
        yield from reversed(waiting)


class Notes:
    """A note and those that replaced it in turn. Only its last note is current."""

    def __init__(self, contents: Contents, excluded: Folders | None = None) -> None:
        self._excluded = excluded or Folders(())
        self.by_id: Mapping[str, Note] = contents.notes
        self.broken, self.newer = contents.broken, contents.newer
        self.generation = Generation(contents.notes.values())
        #: How many notes there are, and how many appends of the generation have led here.
        self.size, self.step = len(contents.notes), 0
        self._all: list[Note] | None = list(contents.notes.values())
        threaded = _Threaded(self._all, self.by_id)
        self._trails: Mapping[str, list[Note]] = threaded.trails
        self._successors: Mapping[str, Note | None] = threaded.successors
        self._branches: Mapping[str, list[list[Note]]] = threaded.branches

    def extended(self, more: Contents) -> "Notes | None":
        """The state after more lines. Only the newest state may be extended.

        ``None`` if they move projects, repeat an id, or bring a note that was replaced already.
        """
        if more.has_moves or any(
            name in self.by_id or self.having(_replaced, name) for name in more.notes
        ):
            return None
        marked = {
            name: replace(self.by_id[name], hidden=hidden)
            for name, hidden in more.hidden.items()
            if name in self.by_id
        }
        new = copy(self)
        new.by_id, new._all = updated(self.by_id, marked | more.notes), None
        new.broken, new.newer = self.broken + more.broken, self.newer + more.newer
        new.size, new.step = self.size + len(more.notes), self.step + 1
        self.generation.extend(more.notes.values())
        # Trails do not affect each other, so only those that the lines touch are strung again.
        replaced = (_predecessor(note, new.by_id) for note in more.notes.values())
        kin = self._kin([*marked, *replaced])
        places = sorted([*map(self.place, kin), *range(self.size, new.size)])
        self.generation.touched.append(places)
        threaded = _Threaded(map(new.at, places), new.by_id)
        new._trails = updated(self._trails, threaded.trails)
        new._branches = updated(self._branches, threaded.branches)
        successors = {name: threaded.successors.get(name) for name in threaded.trails}
        new._successors = updated(self._successors, successors)
        return new

    def _kin(self, names: Iterable[str]) -> Iterable[Note]:
        """The notes of some notes' trails, with all their branches."""
        firsts = {self._trails[name][0].id for name in names if name in self.by_id}
        trails = (one for name in firsts for one in self._branches.get(name, [self._trails[name]]))
        return {note.id: note for note in chain.from_iterable(trails)}.values()

    @property
    def all(self) -> list[Note]:
        """In the log's order. A note's index here is its place."""
        if self._all is None:
            self._all = list(self.by_id.values())
        return self._all

    def at(self, place: int) -> Note:
        return self.by_id[self.generation.notes[place].id]

    def place(self, note: Note) -> int:
        return self.generation.places[note.id]

    def having(self, keys: Keys, key: str) -> list[Note]:
        """The notes that have a key, in order. Each ``keys`` function gets a lasting index."""
        return list(map(self.at, self.generation.having(keys, key, self.size)))

    def rivals(self, note: Note) -> list[Note]:
        """Other current notes that descend from the same one, each written without the other."""
        trail = self.trail(note)
        others = (one[-1] for one in self._branches.get(trail[0].id, ()) if one is not trail)
        return [] if self.successor(note) else list(filter(self.shows, others))

    def is_expired(self, note: Note, now: int) -> bool:
        return note.expires is not None and note.expires <= now

    def is_excluded(self, note: Note) -> bool:
        """Whether it was saved in a folder that has since been excluded."""
        return self._excluded.holds(note.project, note.folder)

    def shows(self, note: Note) -> bool:
        return not (note.hidden or note.erased or self.is_excluded(note))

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
        shown = (note for note in self.shown(project) if not self.successor(note))
        return [note for note in shown if not self.is_expired(note, now)]

    def is_current(self, note: Note, project: Project | None, now: int | None = None) -> bool:
        """Whether ``current`` would list it."""
        return (
            self.shows(note)
            and (project is None or project.sees(note.project))
            and not self.successor(note)
            and not self.is_expired(note, files.now() if now is None else now)
        )

    def related(self, trail: list[Note], project: Project | None) -> list[Note]:
        """Other current notes about the things that a trail is about, newest first."""
        things = {thing.casefold() for note in trail for thing in note.about}
        return [
            note
            for note in reversed(self.current(project))
            if self.trail(note) is not self.trail(trail[0])
            and not things.isdisjoint(map(str.casefold, note.about))
        ]


def _replaced(note: Note) -> list[str]:
    return [note.replaces] if note.replaces else []


def _is_rival(note: Note, trail: list[Note]) -> bool:
    """Members get replacements in different orders, so among them none has the last word."""
    return note.rival or any(one.member is not None for one in (note, *trail))
