"""Why a line or a commit is there: the session that wrote it, and the reason that was given."""

import os
import re

from pyroaring import BitMap

from memo_plugin import git
from memo_plugin.actions import authorship, verbatim
from memo_plugin.actions import hits as work_hits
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
from memo_plugin.store.reader import Reader
from memo_plugin.text.redact import storable
from memo_plugin.text.times import day
from memo_plugin.viewpoint import Viewpoint

_MOST_SESSIONS, _SNIPPET_CHARS, _MOST_BYTES = 3, 400, 8_000_000
_NO_SESSION = (
    "No remembered session wrote {}. It may be a person's, a colleague's or a tool's work, or "
    "have been written by a shell command"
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
        tracer = authorship.Tracer(view, reader, sessions, path, lines)
        [(commit, basis, links)] = tracer.trace(range(number - 1, number))
        text = storable(lines[number - 1], view.settings.redact_patterns)
        about = f"{text} {commit.subject if commit else ''}"
        origin = _origin(view, reader, commit, basis, links, about)
    if tracer.trouble:
        origin.hedges.append(f"The line's commit is unknown, since {tracer.trouble}")
    if commit and commit.grafted:
        origin.hedges.append(authorship.SHALLOW)
    if not links:
        origin.hedges.append(_NO_SESSION.format("this line"))
    elif basis != "line":
        origin.hedges.append("The session made the commit, but none of its edits holds this line")
    return origin


def of_commit(among: ProjectSessions, revision: str) -> tuple[Origin, list[str]]:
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
            links = authorship.commit_links(view, reader, sessions, commit)
            paths = list(authorship.added(view, commit))
            hedges = [authorship.SHALLOW] if commit.grafted else []
        else:
            commit, links = _remembered(reader, sessions, revision, trouble)
            paths, hedges = [], [f"Only the session's record tells of this commit, since {trouble}"]
        basis = links[0].basis if links else "none"
        origin = _origin(view, reader, commit, basis, links, commit.subject)
    origin.hedges = hedges if links else [*hedges, _NO_SESSION.format("this commit")]
    return origin, paths


def _remembered(
    reader: Reader, sessions: BitMap, revision: str, trouble: str
) -> tuple[Commit, list[Link]]:
    """A commit that was rebased away or never fetched may still be in a session."""
    hashes = [revision.lower()] if re.fullmatch(r"[0-9a-fA-F]{7,64}", revision) else []
    for deed in verbatim.commits(reader, hashes):
        if deed.session in sessions:
            commit = Commit(deed.hash, deed.text, deed.time, deed.time, grafted=False)
            return commit, [Link(deed.session, deed, made_it=True)]
    raise NotFound(
        f"The commit {revision[:80]!r} is unknown: {trouble}, and no session made it.",
        culprit=revision,
        hint="Give a hash or a revision such as HEAD~2, or fetch it first.",
    )


def lines_of(data: bytes) -> list[str]:
    """A file's lines, as git counts them."""
    text = data.decode("utf-8-sig", "replace")
    return text.removesuffix("\n").split("\n") if text else []


def _lines(root: str, path: str, number: int) -> list[str]:
    if not os.path.isfile(os.path.join(root, path)):
        raise Invalid(f"{path} is no file, and a line needs one.", culprit=path)
    lines = lines_of(disk.read_inside(root, path, _MOST_BYTES))
    if not 1 <= number <= len(lines):
        raise NotFound(f"{path} has {len(lines):,} lines, and so no line {number}.", culprit="line")
    return lines


def shown_subject(view: Viewpoint, commit: Commit) -> str:
    return storable(commit.subject, view.settings.redact_patterns)[:300]


def _origin(
    view: Viewpoint,
    reader: Reader,
    commit: Commit | None,
    basis: str,
    links: list[Link],
    about: str,
) -> Origin:
    sessions, hits = reader.numbered(link.session for link in links[:_MOST_SESSIONS]), []
    for link in links[:_MOST_SESSIONS]:
        if deed := link.edit or link.commit:
            hits.append(
                work_hits.of_edit(
                    Timeline(reader, sessions[link.session]), deed, about, _SNIPPET_CHARS
                )
            )
    edited = next((link.edit.time for link in links if link.edit), view.now)
    origin = Origin(date=day(commit.authored if commit else edited), basis=basis, sessions=hits)
    if commit:
        origin.commit, origin.subject = commit.hash, shown_subject(view, commit)
    return origin
