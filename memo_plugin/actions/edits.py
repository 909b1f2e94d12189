"""Which sessions edited a project's files, in any of its worktrees."""

import os
from collections.abc import Collection

from memo_plugin.actions.timeline import Timeline
from memo_plugin.store import edits, projects
from memo_plugin.store.archive import Reader
from memo_plugin.store.records import Session
from memo_plugin.store.repositories import Project


def _is_worktree(top: str, session: Session, project: Project) -> bool:
    if os.path.isdir(top):
        return projects.worktree(top) == projects.resolved(top) and projects.project(top) in project
    # Worktrees are removed once their work is merged, and then only the session remembers.
    return any(
        place.project in project and projects.within([top], place.folder)
        for place in session.places
    )


def editing_under(reader: Reader, path: str) -> set[int]:
    """The sessions that edited a file or anything in a folder, given relative to its worktree."""
    found = set()
    rows = edits.containing(reader, path)
    sessions = reader.numbered({number for _, number in rows})
    timelines = {number: Timeline(reader, session) for number, session in sessions.items()}
    for edited, number in rows:
        if number not in found and f"{timelines[number].relative(edited)}/".startswith(f"{path}/"):
            found.add(number)
    return found


def editors(reader: Reader, project: Project, paths: Collection[str]) -> dict[int, str]:
    """For each session's number, one of the relative paths that it edited."""
    found: dict[int, str] = {}
    for path in paths:
        for edited, number in edits.ending_in(reader, path):
            session = None if number in found else reader.numbered([number]).get(number)
            if session and _is_worktree(edited[: -len(path) - 1], session, project):
                found[number] = path
    return found
