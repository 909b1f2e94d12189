"""Finds the logs of hosts that keep them in each project, as Aider does.

No list of such projects is stored, since it would outlive their erasure. They are the folders that
the archive names and those that Memo is called from, and one without logs costs one system call.
Their logs count as lying in the source's default folder, so no bookmark names a project either.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from memo_plugin.model import Log, Source
from memo_plugin.sessions.history import History
from memo_plugin.sessions.ingest import validation
from memo_plugin.store import logs, projects
from memo_plugin.store.home import default_folder


def around(cwd: str) -> set[str]:
    """Where a host that was started in a folder may have put its logs."""
    return {projects.resolved(cwd), projects.worktree(cwd), projects.project(cwd)}


def within(source: Source, folders: Iterable[str]) -> list[Log]:
    paths = (os.path.join(one, source.in_project or "") for one in folders if os.path.isabs(one))
    found = (Path(path) for path in paths if os.path.exists(path))
    return [log for path in found for log in validation.listed_logs(source, path)]


def widened(source: Source, history: History, visited: Iterable[str] = ()) -> Source:
    """The source, made to list its logs in the projects along with its default folder's."""
    if not source.in_project:
        return source

    def listed(folder: Path) -> Iterable[Log]:
        if folder != default_folder(source):
            return source.logs(folder)
        found = within(source, {*visited, *_known(source, history)})
        with suppress(FileNotFoundError):
            found += source.logs(folder)
        return {log.key: log for log in found}.values()

    return replace(source, logs=listed)


def _known(source: Source, history: History) -> set[str]:
    with history.archive.reading(filtered=False) as reader:
        # A linked worktree is no project of its own, but it has its own logs.
        earlier = (session.cwd for session in logs.session_of_each(reader, source.name))
        folders = set(filter(None, [*reader.projects(), *earlier]))
    with suppress(FileNotFoundError):  # the current folder has been deleted
        folders |= around(os.getcwd())
    return folders
