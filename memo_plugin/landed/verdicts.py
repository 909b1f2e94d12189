"""Whether a session's lines reached the checked-out branch. What cannot be told is left unsaid."""

import os
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache, cached_property

from memo_plugin.actions.timeline import SLACK_MS, Timeline
from memo_plugin.code.worktree import disk
from memo_plugin.landed import index
from memo_plugin.landed.tables import MOST_FILE_BYTES, Commit, Index
from memo_plugin.sessions.access import ProjectSessions
from memo_plugin.sessions.hits import Landed
from memo_plugin.store import action_table, projects
from memo_plugin.store.action_table import Kind, StoredAction
from memo_plugin.store.archive import Reader
from memo_plugin.store.records import Session
from memo_plugin.text import fingerprints
from memo_plugin.text.unicode import from_utf8
from memo_plugin.viewpoint import Viewpoint

#: How long the index may take to catch up: in a hook, in a search, and otherwise.
HOOK_SECONDS, SEARCH_SECONDS, PATIENT_SECONDS = 0.5, 5.0, 30.0
#: Fewer lines may all have been reworded by a formatter, so their absence proves nothing.
_FEWEST_LINES = 5
_FEW, _HALF = 0.2, 0.5
#: Work elsewhere that is younger than this may still be on its way.
_RECENT_MS = 3 * 86_400_000
_MOST_FILES_READ = 20
_PROSE = (".md", ".mdx", ".rst", ".txt")
_MOST_RECENT = 400

_Edits = dict[str, list[StoredAction]]
#: A verdict, and the lines that never reached the branch.
_Judgement = tuple[Landed | None, set[int]]


@dataclass
class _Work:
    """One session's edits, and for each path that was asked about, a HEAD and its judgement."""

    edits: _Edits
    judged: dict[str | None, tuple[str, _Judgement]] = field(default_factory=dict)


#: For a front end that stays open, where the same sessions are found again and again. A key changes
#: with anything that is stored of them. What the working tree holds is never kept.
_RECENT: dict[object, _Work] = {}


class Verdicts:
    """Judges sessions against the caller's HEAD. It serves one call, and keeps what it reads."""

    def __init__(self, view: Viewpoint, reader: Reader, seconds: float = PATIENT_SECONDS) -> None:
        self.view, self._reader, self._seconds = view, reader, seconds
        self._work: dict[int, _Work] = {}
        self._is_ours = cache(self._lies_in_this_repository)
        #: A file as it is in the working tree.
        self.text = cache(lambda path: from_utf8(self._data(path)))
        self._data = cache(lambda path: disk.read_inside(view.root, path, MOST_FILE_BYTES))
        self._uncommitted = cache(self._uncommitted_lines)
        self._known: dict[tuple[int, str | None], Landed | None] = {}

    @cached_property
    def index(self) -> Index | None:
        return index.current(self.view, self._seconds)

    @cached_property
    def has_repository(self) -> bool:
        return projects.repository(self.view.root) is not None

    def of(self, session: Session, path: str | None = None) -> Landed | None:
        """With ``path``, of what it wrote in that file alone."""
        key = session.number, path
        if key not in self._known:
            found, absent = self._judged(session, path)
            is_early = found and found.status == "never" and self._may_yet_land(session, absent)
            self._known[key] = None if is_early else found
        return self._known[key]

    def is_in_progress(self, session: Session) -> bool:
        """Whether some of its work has not landed, and is in the working tree or on its way."""
        found, absent = self._judged(session, None)
        if found and found.status == "never":
            return self._may_yet_land(session, absent)
        return self._is_on_disk(session, absent)

    def is_uncommitted(self, session: Session) -> bool:
        """Whether some of its work is in the working tree, and in no commit."""
        return self._is_on_disk(session, self._judged(session, None)[1])

    def edits(self, session: Session) -> _Edits:
        """Its own and its subagents' edits of this project, by path and in order."""
        return self._work_of(session).edits

    def _work_of(self, session: Session) -> _Work:
        if session.number not in self._work:
            view, reader = self.view, self._reader
            family = {one.number: one for one in reader.family(session) if one.visible}
            places = (place for one in family.values() for place in one.places)
            key = (
                (view.home.path, reader.owner(), view.root, repr(view.settings)),
                tuple(reader.versions(family)),
                tuple(place.project in view.project for place in places if place.folder),
            )
            work = _RECENT.get(key) or _Work(self._edits_of(family))
            if len(_RECENT) >= _MOST_RECENT:
                _RECENT.clear()
            self._work[session.number] = _RECENT[key] = work
        return self._work[session.number]

    def _edits_of(self, family: dict[int, Session]) -> _Edits:
        found: _Edits = {}
        relative = {n: cache(Timeline(self._reader, one).relative) for n, one in family.items()}
        for edit in action_table.of_kind(self._reader, Kind.EDIT, family):
            place = family[edit.session].place(edit.place)
            path = relative[edit.session](edit.text)
            if (
                place
                and path
                and place.project in self.view.project
                and self._is_ours(os.path.dirname(edit.text))
            ):
                found.setdefault(path, []).append(edit)
        return found

    def busiest_files(self, session: Session) -> list[str]:
        edits = self.edits(session)
        sizes = {path: sum(len(one.added) for one in own) for path, own in edits.items()}
        return sorted(sizes, key=sizes.__getitem__, reverse=True)[:_MOST_FILES_READ]

    def worked_here(self, session: Session) -> bool:
        return not session.member and self.view.root in _trees(session)

    def _lies_in_this_repository(self, folder: str) -> bool:
        """A submodule has a history of its own, and a session may edit several repositories."""
        top = projects.repository(folder)
        return top is None or top == self.view.root or projects.project(top) in self.view.project

    def _uncommitted_lines(self, path: str) -> Collection[int]:
        """Those of a file in the working tree, or none if the branch has it just so."""
        if self.index and self.index.has(path, self._data(path)):
            return ()
        return fingerprints.lines(self.text(path))

    def _written(self, session: Session, only: str | None) -> dict[int, int]:
        """The lines that it did not take out again, each with the time at which it wrote it."""
        edits, written = self.edits(session), dict[int, int]()
        paths = [path for path in edits if only in (None, path) and self._is_comparable(path)]
        # Plans and notes are often never meant to be committed, so code speaks for a session.
        for path in [path for path in paths if not path.lower().endswith(_PROSE)] or paths:
            lines: dict[int, int] = {}
            for edit in edits[path]:
                for line in fingerprints.unpacked(edit.removed):
                    lines.pop(line, None)
                for line in fingerprints.unpacked(edit.added):
                    lines.setdefault(line, edit.time)
            written = lines | written
        return written

    def _is_comparable(self, path: str) -> bool:
        """Git holds a notebook's lines as JSON, and the index leaves out large files."""
        file = os.path.join(self.view.root, path)
        is_large = os.path.isfile(file) and os.path.getsize(file) > MOST_FILE_BYTES
        return not (is_large or path.endswith(".ipynb"))

    def _judged(self, session: Session, path: str | None) -> _Judgement:
        """The verdict by the branch alone, and the lines that never reached it."""
        if not (self.has_repository and self.edits(session) and (branch := self.index)):
            return None, set()
        judged = self._work_of(session).judged
        known = judged.get(path)
        if not known or known[0] != branch.position:
            known = judged[path] = (
                branch.position,
                self._compared(self._written(session, path), branch),
            )
        return known[1]

    def _compared(self, written: dict[int, int], branch: Index) -> _Judgement:
        if not written or min(written.values()) <= branch.horizon:
            return None, set()
        held, removed = branch.held.find(written), branch.removed.find(written)
        added = branch.added.find(written)
        brought: dict[int, Commit | None] = {}
        for line in held.keys() | removed.keys() | added.keys():
            adding = _commits(branch, added.get(line, []))
            first = adding[0] if len(adding) == 1 else min(adding, key=_time, default=None)
            # A line that the branch had before is anybody's. One that no commit added is a merge's.
            if first.time >= written[line] - SLACK_MS if first else not branch.horizon:
                brought[line] = first
        absent = written.keys() - held.keys() - removed.keys() - added.keys()
        there = [line for line in brought if line in held]
        total = len(brought) + len(absent)
        if not total or (total < _FEWEST_LINES and absent):
            return None, absent
        if len(brought) <= _FEW * total:
            return Landed("never"), absent
        if len(brought) >= _HALF * total and len(there) >= _HALF * len(brought):
            return Landed("kept", _commonest([brought[line] for line in there])), absent
        if len(there) <= _FEW * len(brought) and (len(brought) >= _HALF * total or not there):
            gone = (removed.get(line, []) for line in brought if line not in held)
            last = [max(_commits(branch, one), key=_time, default=None) for one in gone]
            return Landed("removed", _commonest(last)), absent
        return Landed("partly", _commonest([brought[line] for line in there])), absent

    def _may_yet_land(self, session: Session, absent: set[int]) -> bool:
        view, ended = self.view, session.updated or 0
        if self._is_on_disk(session, absent):
            return True
        branch, is_here = projects.branch(view.root), self.worked_here(session)
        if view.now - ended < _RECENT_MS:
            # Only if it was done in this very place does its absence show that it was discarded.
            others = {place.branch for place in session.places if place.branch} - {branch}
            refs = (f"refs/{kind}/{one}" for one in others for kind in ("heads", "remotes/origin"))
            is_aside = any(projects.ref(view.root, one) for one in refs)
            if is_aside or not is_here or projects.ref(view.root, "refs/stash"):
                return True
        # A clone that was not pulled since, or an old commit, says nothing of what came later.
        return not (is_here and branch) and self.index is not None and self.index.latest < ended

    def _is_on_disk(self, session: Session, lines: set[int]) -> bool:
        if not lines:
            return False
        there = map(lines.intersection, map(self._uncommitted, self.busiest_files(session)))
        return len(set[int]().union(*there)) > _FEW * len(lines)


def of_one(
    sessions: ProjectSessions, session: Session, seconds: float = SEARCH_SECONDS
) -> Landed | None:
    with sessions.history.archive.reading() as reader:
        return Verdicts(sessions.view, reader, seconds).of(session)


def _trees(session: Session) -> set[str]:
    return {projects.worktree(place.folder) for place in session.places if place.folder}


def _commits(branch: Index, numbers: list[int]) -> list[Commit]:
    return [branch.commits[number] for number in numbers]


def _time(commit: Commit) -> tuple[int, str]:
    return commit.time, commit.hash


def _commonest(commits: list[Commit | None]) -> str | None:
    counts = Counter(commits)
    most = max(counts, key=lambda one: (counts[one], one.hash if one else ""), default=None)
    return most.hash[:12] if most else None
