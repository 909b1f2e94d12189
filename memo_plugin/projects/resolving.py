"""Keeps the registry of repositories true, and finds the repository of a folder that is gone.

A folder's name proves nothing, so only its sessions' remote, branches and commits are used.
"""

import os
import re
from contextlib import suppress
from typing import NamedTuple

from memo_plugin import files
from memo_plugin.errors import MemoError
from memo_plugin.notes.notebook import Notebook
from memo_plugin.projects import refiling
from memo_plugin.sessions.history import History
from memo_plugin.settings import load
from memo_plugin.store import documents, projects, repositories
from memo_plugin.store.home import Home
from memo_plugin.store.records import Place, project_set
from memo_plugin.store.repositories import Registry
from memo_plugin.store.withheld import fingerprint
from memo_plugin.viewpoint import Viewpoint

#: Most repositories have a branch of one of these names, so that one of them has it means nothing.
_COMMON_BRANCHES = {"HEAD", "main", "master", "trunk", "develop", "development", "dev", "staging"}
_COMMON_BRANCHES |= {"production", "prod", "release", "stable", "next", "test", "gh-pages"}
_COMMIT = re.compile(r"[0-9a-f]{7,64}")
_GIT_SECONDS = 5


class _Traces(NamedTuple):
    branches: list[str]
    commits: list[str]


def resolve_if_due(view: Viewpoint, history: History, notebook: Notebook) -> None:
    """Search the caller's repository for the folders that are gone, unless that was done."""
    registry = repositories.read(view.home)
    if not registry.clues:
        return
    path = projects.project(view.caller.cwd)
    is_due = fingerprint(path) not in registry.searched and projects.git_folder(path) is not None
    if is_due and not view.excludes(path, view.caller.cwd):
        # The project is known all the same, only without the folders that it has left.
        with suppress(MemoError, OSError), files.waiting(1):
            resolve(view.home, history, notebook, path)


def resolve(
    home: Home, history: History, notebook: Notebook, *more: str, afresh: bool = False
) -> None:
    """``more`` are project paths besides those that sessions, notes and documents name."""
    refiling.refile(history, notebook)
    with history.archive.reading(filtered=False) as reader:
        paths = {*reader.projects(), *more, *(note.project for note in notebook.read().all)}
        paths |= {one.project for one in documents.everything(reader)}
    registry = repositories.read(home)
    known = {fingerprint(path): path for path in paths if path}
    for folder in map(projects.resolved, load(home.config).excluded_projects):
        # Its clones stay excluded once it is deleted.
        if top := projects.repository(folder):
            registry.see(projects.project(top))
    live = {name: path for name, path in known.items() if registry.see(path)}
    orphans: dict[str, _Traces] = {}
    for name, path in known.items():
        if name not in live and not _is_settled(registry, name, path):
            _examine(registry, orphans, path, _places(history, path))
    traces = fingerprint(repr(sorted(orphans.items()))) if orphans else ""
    if afresh or traces != registry.clues:
        registry.clues, registry.searched = traces, []
    for name, path in live.items():
        if orphans and name not in registry.searched:
            registry.searched.append(name)
            for orphan in _held_by(path, orphans):
                registry.matches[orphan] = sorted({*registry.matches.get(orphan, ()), name})
    if registry != repositories.read(home) or registry.v < repositories.VERSION:
        with repositories.changing(home) as latest:
            latest.identities |= registry.identities
            latest.spellings |= registry.spellings
            if latest.v < repositories.VERSION:
                latest.v, latest.upgraded = repositories.VERSION, files.now()
            latest.matches = registry.matches
            latest.clues, latest.searched = registry.clues, registry.searched


def _is_settled(registry: Registry, name: str, path: str) -> bool:
    """A folder that is there is its own project, and one with a known remote has found its own."""
    own = repositories.folder_identity(path)
    return os.path.isdir(path) or registry.identities.get(name, own) != own


def _places(history: History, path: str) -> list[Place]:
    with history.archive.reading(filtered=False) as reader:
        sessions = reader.numbered(reader.members(project_set(path))).values()
    ordered = sorted(sessions, key=lambda session: session.updated or 0)
    return [place for session in ordered for place in session.places if place.project == path]


def _examine(
    registry: Registry, orphans: dict[str, _Traces], path: str, places: list[Place]
) -> None:
    own = repositories.folder_identity(path)
    if remotes := [place.identity for place in places if place.identity not in (None, own)]:
        registry.identities[fingerprint(path)] = str(remotes[-1])
        return
    branches = {place.branch for place in places if place.branch} - _COMMON_BRANCHES
    commits = {place.commit for place in places if _COMMIT.fullmatch(place.commit or "")}
    if branches or commits:
        orphans[fingerprint(path)] = _Traces(sorted(branches), sorted(map(str, commits)))


def _held_by(repository: str, orphans: dict[str, _Traces]) -> list[str]:
    """The orphans of which a repository has a branch or a commit."""
    from memo_plugin import git  # most runs need no process

    wanted = sorted({commit for traces in orphans.values() for commit in traces.commits})
    try:
        refs = git.run(repository, "for-each-ref", "--format=%(refname)", seconds=_GIT_SECONDS)
        asked = "".join(f"{commit}\n" for commit in wanted).encode()
        kinds = git.run(repository, "cat-file", "--batch-check", stdin=asked, seconds=_GIT_SECONDS)
    except git.GitError:
        return []
    branches = set(re.findall(r"(?m)^refs/(?:heads|remotes/[^/]+)/(.+)", os.fsdecode(refs)))
    answers = zip(wanted, kinds.splitlines(), strict=False)
    commits = {commit for commit, answer in answers if b" commit " in answer}
    return [
        name
        for name, traces in orphans.items()
        if not (branches.isdisjoint(traces.branches) and commits.isdisjoint(traces.commits))
    ]
