"""The projects that a home knows, and the relinks to propose for folders that are gone."""

import os
import re
from dataclasses import dataclass, field

from pyroaring import BitMap

from memo_plugin.code import anchors
from memo_plugin.notes import words
from memo_plugin.notes.log import Note
from memo_plugin.notes.notebook import Notebook
from memo_plugin.projects import resolving
from memo_plugin.projects.holdings import Holdings, sessions_by_path
from memo_plugin.results import Result
from memo_plugin.sessions.access import ProjectSessions
from memo_plugin.store import documents, edits, projects, repositories
from memo_plugin.store.archive import Reader
from memo_plugin.store.documents import Document
from memo_plugin.text.times import day
from memo_plugin.viewpoint import Viewpoint


@dataclass
class Entry:
    """One project. The first of its paths is one that exists, if any does."""

    paths: list[str] = field(default_factory=list)
    sessions: BitMap = field(default_factory=BitMap)

    @property
    def gone(self) -> bool:
        return not os.path.isdir(self.paths[0])


def entries(own: ProjectSessions, notebook: Notebook) -> list[Entry]:
    """Those with a visible session, any note or any document. The most sessions come first."""
    here, found = own.view.project, dict[str, Entry]()
    registry = repositories.read(own.view.home)

    def entry(path: str) -> Entry:
        one = found.setdefault(here.identity if path in here else registry.identity(path), Entry())
        if path not in one.paths:
            one.paths.append(path)
        return one

    with own.history.archive.reading() as reader:
        for path, sessions in sessions_by_path(own.view, reader).items():
            entry(path).sessions |= sessions
        added = {one.project for one in documents.everything(reader)}
    for path in [*words.counts(notebook.read()), *sorted(added)]:
        entry(path)
    for one in found.values():
        if one.paths[0] in here and here.path not in one.paths:
            one.paths.append(here.path)
        one.paths.sort(key=lambda path: (path != here.path, not os.path.isdir(path), path))
    return sorted(found.values(), key=lambda one: (-len(one.sessions), one.paths))


#: A proposal needs this many of the old folder's edited files in the new one, and this share.
_LEAST_FILES, _LEAST_SHARE = 3, 0.5


class Folder(Result):
    path: str
    gone: bool


class ProjectView(Result, kw_only=True):
    path: str
    #: Whether it is the caller's.
    current: bool
    folders: list[Folder]
    sessions: int
    notes: int
    documents: int | None = None
    #: When it was last worked on.
    time: int
    date: str


class Proposal(Result):
    old: str
    new: str
    reason: str


class Report(Result):
    projects: list[ProjectView]
    relinks: list[Proposal]
    #: The current notes that every project sees besides its own.
    global_notes: int = 0


def listed(own: ProjectSessions, notebook: Notebook) -> Report:
    view = own.view
    here = projects.project(view.caller.cwd)
    more = [] if view.excludes(here, view.caller.cwd) else [here]
    resolving.resolve(view.home, own.history, notebook, *more, afresh=True)
    known, notes = entries(own, notebook), notebook.read().all
    with own.history.archive.reading() as reader:
        holdings, added = Holdings(view, reader, notebook), documents.everything(reader)
        described = [_described(view, reader, [*notes, *added], holdings, one) for one in known]
        proposals = _proposals(reader, notes, added, known, more)
    return Report(described, proposals, holdings.global_notes)


def _described(
    view: Viewpoint, reader: Reader, saved: list[Note | Document], holdings: Holdings, entry: Entry
) -> ProjectView:
    sessions, held = reader.numbered(entry.sessions).values(), holdings.of(entry.paths)
    times = [session.updated or 0 for session in sessions]
    times += [one.time for one in saved if one.project in entry.paths]
    places = (place for session in sessions for place in session.places)
    worktrees = {projects.worktree(one.folder) for one in places if one.project in entry.paths}
    inner = {
        top for top in worktrees if not os.path.isdir(top) and projects.within(entry.paths, top)
    }
    folders = dict.fromkeys([*entry.paths, *sorted(worktrees - inner)])
    return ProjectView(
        path=entry.paths[0],
        current=entry.paths[0] in view.project,
        folders=[Folder(path, not os.path.isdir(path)) for path in folders],
        sessions=held.sessions,
        notes=held.notes,
        documents=held.documents,
        time=max(times, default=0),
        date=day(max(times, default=0)),
    )


def _proposals(
    reader: Reader, notes: list[Note], added: list[Document], entries: list[Entry], more: list[str]
) -> list[Proposal]:
    """A folder's name is no evidence. The files that were edited, noted or added there are."""
    targets = [entry.paths[0] for entry in entries if not entry.gone]
    targets += [path for path in more if path not in targets]
    edited = edits.by_session(reader)
    found = []
    for entry in entries:
        if not entry.gone:
            continue
        paths = {path for number in entry.sessions for path in edited.get(number, ())}
        paths |= {one.path for one in added if one.path and one.project in entry.paths}
        files = {name for path in paths for old in entry.paths if (name := _below(old, path))}
        for note in notes:
            if note.project in entry.paths:
                files.update(
                    path for anchor in note.anchors.values() for path, _ in anchors.places(anchor)
                )
        if proposal := _likeliest(files, targets):
            new, reason = proposal
            found += [Proposal(old, new, reason) for old in entry.paths]
    return found


def _below(folder: str, path: str) -> str | None:
    rest = path[len(folder) :] if path.startswith(folder) else ""
    return re.sub(r"\\", "/", rest[1:]) if rest.startswith(("/", "\\")) else None


def _likeliest(files: set[str], targets: list[str]) -> tuple[str, str] | None:
    counts = {
        target: sum(os.path.isfile(os.path.join(target, name)) for name in files)
        for target in targets
    }
    best, second, *_ = [*sorted(counts.values(), reverse=True), 0, 0]
    if best < max(_LEAST_FILES, _LEAST_SHARE * len(files), 2 * second):
        return None
    target = max(counts, key=counts.__getitem__)
    return target, f"it has {best:,} of the {len(files):,} files that were worked on"
