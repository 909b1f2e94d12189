"""What an erasure takes from each session, worked out before anything goes.

The chosen turns go with their copies and retellings. Turns that a session only repeats from an
elder one belong to that one, and stay there.
"""

import os
from collections.abc import Callable, Collection, Iterable
from functools import cache

from pyroaring import BitMap

from memo_plugin.model import MessageKind
from memo_plugin.sessions import rewrite
from memo_plugin.sessions.rewrite import name_of
from memo_plugin.store import action_table, ancestry, edits, logs, projects
from memo_plugin.store.action_table import Kind, StoredAction
from memo_plugin.store.archive import Reader, VisibilityFilter, Writer
from memo_plugin.store.memory import Selection
from memo_plugin.store.projects import NOWHERE, Folders
from memo_plugin.store.records import TITLE_SEQ, Session, Stored, host_set, project_set
from memo_plugin.store.withheld import FOREVER, Cut, fingerprint

Entry = Stored | StoredAction


class Planner:
    """Gathers the cuts of one erasure. It needs an unfiltered reader, and changes nothing."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._cuts: dict[int, Cut] = {}
        self._sessions: dict[int, Session] = {}
        self._marks: dict[int, set[bytes]] = {}

    def select(self, selection: Selection) -> None:
        reader = self._reader
        if selection.id is not None:
            if named := reader.named(selection.id):
                heirs = ancestry.subagents(reader, name_of(named))
                numbers = [heir.session for heir in heirs if heir.session]
                for session in (named, *reader.numbered(numbers).values()):
                    self.take_whole(session)
        elif selection.projects:
            self._select_project(selection)
        elif selection.excluded:
            self._select_excluded(selection.excluded)
        else:
            for session in reader.sessions():
                self.take_whole(session)

    def take_whole(self, session: Session) -> None:
        cut = self._cut(session)
        cut.whole, cut.since = True, 0

    def take(self, session: Session, goes: Callable[[Entry], bool]) -> None:
        """Some of a session's messages and actions."""
        entries = self._entries(session)
        gone = [entry for entry in entries if goes(entry)]
        if not gone:
            return
        cut = self._cut(session)
        cut.seqs |= {one.seq for one in gone if isinstance(one, Stored)}
        cut.actions |= {one.key for one in gone if isinstance(one, StoredAction)}
        cut.since = min(cut.since, *(entry.time for entry in gone))
        staying = (one for one in entries if isinstance(one, StoredAction))
        still_edited = _edited(one for one in staying if one.key not in cut.actions)
        cut.files |= set(map(fingerprint, _edited(gone) - still_edited))
        self._marks.setdefault(session.number, set()).update(map(mark_of, gone))

    def finish(self) -> list[tuple[Session, Cut]]:
        """The cuts, with those that copies and retellings make necessary."""
        self._follow_copies()
        self._follow_retellings()
        return [(self._sessions[number], cut) for number, cut in self._cuts.items()]

    def _cut(self, session: Session) -> Cut:
        self._sessions[session.number] = session
        return self._cuts.setdefault(session.number, Cut(session.number))

    def _entries(self, session: Session) -> list[Entry]:
        number = session.number
        return [*self._reader.messages(number), *action_table.of_session(self._reader, number)]

    def _select_project(self, selection: Selection) -> None:
        reader = self._reader
        numbers = BitMap.union(*(reader.members(project_set(one)) for one in selection.projects))
        owns = _ownership(selection.projects, reader.projects())
        edited = edits.by_session(reader)
        worktrees = (top for one in selection.projects for top in projects.linked_worktrees(one))
        near = Folders([*selection.projects, *worktrees])
        editors = BitMap(number for number, paths in edited.items() if near.holds(*paths))
        for session in reader.numbered(numbers | editors).values():
            if session.projects and session.projects <= set(selection.projects):
                self.take_whole(session)
                continue
            there = {
                at for at, one in enumerate(session.places) if one.projects & {*selection.projects}
            }
            paths = {path for path in edited.get(session.number, ()) if owns(path, session)}
            self._take_visit(session, there, paths, NOWHERE)

    def _select_excluded(self, excluded: Folders) -> None:
        reader, visibility = self._reader, VisibilityFilter(excluded)
        edited = edits.by_session(reader)
        for session in reader.sessions():
            places = {at for at, place in enumerate(session.places) if place.folder or place.roots}
            there = {at for at in places if visibility.hides_place(session, at)}
            paths = set(filter(excluded.holds, edited.get(session.number, ())))
            if there and there == places:
                self.take_whole(session)
                continue
            done = action_table.of_session(reader, session.number)
            if there or paths or any(_names(excluded, session, action) for action in done):
                self._take_visit(session, there, paths, excluded)

    def _take_visit(
        self, session: Session, places: set[int], paths: set[str], named: Folders
    ) -> None:
        """What a session did in some of its places, to some files, or naming some folders."""

        def goes(entry: Entry) -> bool:
            is_there = entry.place in places or not paths.isdisjoint(_edited([entry]))
            return is_there or _names(named, session, entry)

        self.take(session, goes)
        self.forget_names(session, places, paths)

    def forget_names(self, session: Session, places: set[int], paths: Collection[str]) -> None:
        """The names of some places, unless a turn there stays, and of some edited files."""
        if places or paths:
            cut = self._cut(session)
            cut.places |= places
            cut.files |= set(map(fingerprint, paths))

    def _follow_copies(self) -> None:
        """A fork that was read without its original holds the same messages as that one."""
        reader, whole = self._reader, BitMap(n for n, cut in self._cuts.items() if cut.whole)
        sources = {session.source for session in self._sessions.values()}
        others = BitMap.union(BitMap(), *(reader.members(host_set(one)) for one in sources)) - whole
        if not others:
            return
        for number in whole:
            self._marks[number] = set(map(mark_of, self._entries(self._sessions[number])))
        chosen = {number: marks - {b""} for number, marks in self._marks.items()}
        erased = set[bytes]().union(*chosen.values())
        holders = []
        for other in reader.numbered(others if erased else ()).values():
            held = erased.intersection(map(mark_of, self._entries(other)))
            if held := held - chosen.get(other.number, set()):
                holders.append((other, held))
        for other, held in holders:
            for number, marks in chosen.items():
                if held & marks and self._is_elder(other, self._sessions[number]):
                    self._cuts[number].spared |= held & marks
        erased = set[bytes]().union(*(chosen[one] - self._cuts[one].spared for one in chosen))
        for cut in self._cuts.values():
            cut.spared -= erased
        for other, _ in holders:
            self.take(other, lambda entry: mark_of(entry) in erased)

    def _is_elder(self, one: Session, other: Session) -> bool:
        """Whether the messages that two sessions share are not ``other``'s own."""
        reader, names = self._reader, (name_of(one), name_of(other))
        ones, others = (ancestry.ancestors(reader, name) for name in names)
        if names[1] in ones:
            return False
        if names[0] in others or ones & others:
            return True
        # No log names an origin. A copy that is read once its original is gone is stored later.
        first = min(one, other, key=lambda session: session.number)
        if (holding := logs.holding(reader, first.number)) and all(log.gone for log in holding):
            return first is one
        return self._parting(one, other) <= self._parting(other, one)

    def _parting(self, one: Session, other: Session) -> int:
        """When a session first said something of its own, or 0 if it never did."""
        shared = set(map(mark_of, self._entries(other))) - {b""}
        said = self._reader.messages(one.number)
        return next((message.time for message in said if message.copy_hash not in shared), 0)

    def _follow_retellings(self) -> None:
        reader, reached = self._reader, dict[str, int]()
        waiting: list[tuple[str, int | None, int]] = [
            (name_of(self._sessions[number]), number, cut.since)
            for number, cut in self._cuts.items()
        ]
        while waiting:
            name, number, since = waiting.pop()
            known = reached.get(name, ancestry.tainted_since(reader, name))
            if since >= (FOREVER if known is None else known):
                continue
            reached[name] = since
            heirs = ancestry.heirs(reader, name)
            waiting += [(heir.name, heir.session, since) for heir in heirs if heir.inherits(since)]
            if number is None or (number in self._cuts and self._cuts[number].whole):
                continue
            for session in reader.numbered([number]).values():
                said = reader.messages(number, TITLE_SEQ)
                if seqs := {one.seq for one in said if rewrite.is_retelling(session, one, since)}:
                    self._cut(session).seqs |= seqs


def mark_of(entry: Entry) -> bytes:
    return entry.copy_hash if isinstance(entry, Stored) else entry.mark


def _edited(entries: Iterable[Entry]) -> set[str]:
    return {one.text for one in entries if isinstance(one, StoredAction) and one.kind == Kind.EDIT}


def _names(folders: Folders, session: Session, entry: Entry) -> bool:
    """Whether a command reaches into some folders, or its failure does."""
    if isinstance(entry, StoredAction):
        text = f"{entry.text}\n{entry.failure}"
    else:
        text = entry.text if entry.kind == MessageKind.COMMAND else ""
    place = session.place(entry.place)
    return bool(text) and folders.named_in(text, place.folder if place else None)


def _ownership(chosen: tuple[str, ...], known: list[str]) -> Callable[[str, Session], bool]:
    """Tells whether a file that a session edited belongs to one of the chosen projects."""
    under = cache(lambda top: Folders([top]))
    repository = cache(lambda folder: projects.repository(projects.resolved(folder)))

    def owns(path: str, session: Session) -> bool:
        tops = [top for top in {*chosen, *known} if under(top).holds(path)]
        tops += filter(None, [repository(os.path.dirname(path))])
        if not tops:
            return False
        top = max(tops, key=len)
        if top not in chosen:
            return projects.is_repository(top) and projects.project(top) in chosen
        # A folder that merely lies above the session's own project has no claim on its work.
        above = under(top).holds(*(session.projects - set(chosen)))
        return not above or projects.git_folder(top) is not None

    return owns


def carry_out(writer: Writer, cuts: Iterable[Cut]) -> None:
    """Doing it again changes nothing more."""
    cuts = list(cuts)
    sessions = writer.numbered(cut.session for cut in cuts)
    pairs = [(sessions[cut.session], cut) for cut in cuts if cut.session in sessions]
    for session, cut in pairs:
        said = writer.messages(session.number)
        done = action_table.of_session(writer, session.number)
        actions = [one for one in done if cut.whole or one.key in cut.actions]
        # A retelling is withheld by the taint. Its copies may be those of an untainted original.
        gone = [
            one
            for one in said
            if cut.whole or (one.seq in cut.seqs and not session.retells(one.kind))
        ]
        ancestry.spare_copies(writer, cut.spared)
        marks = {*map(mark_of, gone), *map(mark_of, actions)} - cut.spared
        ancestry.withhold_copies(writer, marks, even_spared=True)
        logs.forget_cursors(writer, session.number)
        if cut.whole:
            writer.delete(session)
        else:
            action_table.remove(writer, actions)
            _trim(writer, session, cut)
    for session, cut in pairs:
        if cut.since < FOREVER:
            rewrite.taint(writer, name_of(session), cut.since)


def _trim(writer: Writer, session: Session, cut: Cut) -> None:
    number = session.number
    rewrite.rewrite(writer, session, lambda message: None if message.seq in cut.seqs else message)
    paths = edits.of_session(writer, number)
    edits.remove(writer, number, [path for path in paths if fingerprint(path) in cut.files])
    left: list[Entry] = [*writer.messages(number), *action_table.of_session(writer, number)]
    unused = cut.places - {entry.place for entry in left}
    session.keep_places(set(range(len(session.places))) - unused)
    writer.save(session)
