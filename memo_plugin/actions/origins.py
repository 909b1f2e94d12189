"""Why a line or a commit is there: the session that wrote it, and the reason that was given.

One line and a whole file are answered by the same code, so the two always agree.
"""

import os
import re
from contextlib import suppress

from pyroaring import BitMap

from memo_plugin import git
from memo_plugin.actions import passages, tracing, verbatim
from memo_plugin.actions.authors import Link
from memo_plugin.actions.timeline import Timeline
from memo_plugin.code import commits
from memo_plugin.code.commits import Commit
from memo_plugin.code.worktree import disk
from memo_plugin.errors import Invalid, NotFound
from memo_plugin.results import Result
from memo_plugin.sessions.access import ProjectSessions
from memo_plugin.sessions.hits import SessionHit
from memo_plugin.store import projects
from memo_plugin.store.archive import Reader
from memo_plugin.text.redact import sanitize
from memo_plugin.text.times import day
from memo_plugin.viewpoint import Viewpoint

SHALLOW = (
    "This clone is shallow and its history begins at this commit, so the real one may be "
    "older. Run `git fetch --unshallow`"
)


_MOST_SESSIONS = 3
_NO_SESSION = (
    "No remembered session wrote {}. It may be a person's, a colleague's or a tool's work, or "
    "have been written by a script"
)


class Origin(Result, kw_only=True):
    """Where a line or a commit comes from. The likeliest session is the first."""

    commit: str | None = None
    subject: str | None = None
    date: str
    basis: str
    sessions: list[SessionHit]
    #: What could not be seen.
    hedges: list[str] = []


def of_line(among: ProjectSessions, path: str, number: int) -> Origin:
    view = among.view
    lines = _lines(view.root, path, number)
    with among.reading() as (reader, sessions):
        tracer = tracing.Tracer(view, reader, sessions, path, lines)
        [(commit, basis, links, moved_by)] = tracer.trace(range(number - 1, number))
        text = sanitize(lines[number - 1], view.settings.redact_patterns)
        about = f"{text} {commit.subject if commit else ''}"
        origin = _origin(view, reader, commit, basis, links, about)
    if tracer.trouble:
        origin.subject = origin.subject or "The commit is unknown"
        origin.hedges.append(f"The line's commit is unknown, since {tracer.trouble}")
    if commit and moved_by:
        subject = shown_subject(view, moved_by)
        origin.hedges.append(f"{moved_by.hash[:10]} ({subject}) later moved or rewrapped the line")
    if commit and commit.grafted:
        origin.hedges.append(SHALLOW)
    if not links:
        origin.hedges.append(_NO_SESSION.format("this line"))
    elif basis != "line":
        origin.hedges.append("The session made the commit, but none of its edits holds this line")
    return origin


def of_commit(
    among: ProjectSessions, revision: str, most: int = _MOST_SESSIONS
) -> tuple[Origin, list[str]]:
    """Also returns the files that the commit added to."""
    view = among.view
    name, trouble = None, f"{view.root} is no git repository"
    try:
        if projects.repository(view.root):
            name, trouble = commits.resolve(view.root, revision), "git knows no such commit here"
        commit = commits.read(view.root, name) if name else None
    except git.GitError as error:
        commit, trouble = None, str(error)
    with among.reading() as (reader, sessions):
        if commit:
            links = tracing.of_commit(view, reader, sessions, commit).links
            paths = [file.path for file in commit.patch.files]
            paths = [path for path in paths if not view.excludes(os.path.join(view.root, path))]
            hedges = [SHALLOW] if commit.grafted else []
        else:
            commit, links = _remembered(reader, sessions, revision, trouble)
            paths, hedges = [], [f"Only the session's record tells of this commit, since {trouble}"]
        basis = links[0].basis if links else "none"
        origin = _origin(view, reader, commit, basis, links, commit.subject, most)
    origin.hedges = hedges if links else [*hedges, _NO_SESSION.format("this commit")]
    return origin, paths


def of_hash(view: Viewpoint, reader: Reader, sessions: BitMap, name: str) -> tuple[str, list[Link]]:
    """The subject and the sessions of a commit, for a search. Both are empty if git lacks it."""
    with suppress(git.GitError):
        is_open = not view.excluded and projects.repository(view.root)
        if is_open and (full := commits.resolve(view.root, name)):
            commit = commits.read(view.root, full)
            return commit.subject, tracing.of_commit(view, reader, sessions, commit).links
    return "", []


def _remembered(
    reader: Reader, sessions: BitMap, revision: str, trouble: str
) -> tuple[Commit, list[Link]]:
    """A commit that was rebased away or never fetched may still be in a session."""
    hashes = [revision.lower()] if re.fullmatch(r"[0-9a-fA-F]{7,64}", revision) else []
    for action in verbatim.commits(reader, hashes):
        if action.session in sessions:
            commit = Commit(action.hash, action.text, action.time, action.time, grafted=False)
            return commit, [Link(action.session, action, made_it=True)]
    raise NotFound(
        f"The commit {revision[:80]!r} is unknown: {trouble}, and no session made it.",
        culprit=revision,
        hint="Give a hash or a revision such as HEAD~2, or fetch it first.",
    )


def _lines(root: str, path: str, number: int) -> list[str]:
    if not os.path.isfile(os.path.join(root, path)):
        raise Invalid(f"{path} is no file, and a line needs one.", culprit=path)
    lines = commits.lines_of(disk.read_inside(root, path, tracing.MOST_BYTES))
    if not 1 <= number <= len(lines):
        raise NotFound(f"{path} has {len(lines):,} lines, and so no line {number}.", culprit="line")
    return lines


def shown_subject(view: Viewpoint, commit: Commit) -> str:
    return sanitize(commit.subject, view.settings.redact_patterns)[:300]


def shown(
    reader: Reader,
    links: list[Link],
    about: str,
    chars: int | None = None,
    *,
    project: bool = False,
    most: int = _MOST_SESSIONS,
) -> list[SessionHit]:
    """The first few sessions, each at the passage behind its edit or its commit."""
    actions = [action for link in links[:most] if (action := link.edit or link.commit)]
    sessions = reader.numbered(action.session for action in actions)
    timelines = {number: Timeline(reader, session) for number, session in sessions.items()}
    return [
        passages.of_edit(timelines[one.session], one, about, chars, project=project)
        for one in actions
    ]


def _origin(
    view: Viewpoint,
    reader: Reader,
    commit: Commit | None,
    basis: str,
    links: list[Link],
    about: str,
    most: int = _MOST_SESSIONS,
) -> Origin:
    hits = shown(reader, links, about, most=most)
    edited = next((link.edit.time for link in links if link.edit), view.now)
    origin = Origin(date=day(commit.authored if commit else edited), basis=basis, sessions=hits)
    if commit:
        origin.commit, origin.subject = commit.hash, shown_subject(view, commit)
    return origin
