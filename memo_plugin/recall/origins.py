"""Why a line or a commit is there: the session that wrote it, and the reason that was given."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from pyroaring import BitMap

from memo_plugin import git
from memo_plugin.code import commits
from memo_plugin.code.commits import Commit
from memo_plugin.code.worktree import disk
from memo_plugin.errors import MemoError
from memo_plugin.model import Json
from memo_plugin.recall import authorship
from memo_plugin.recall.context import Context
from memo_plugin.sessions import work_hits
from memo_plugin.sessions.work import verbatim
from memo_plugin.sessions.work.authors import Link
from memo_plugin.sessions.work.timeline import Timeline
from memo_plugin.store import projects
from memo_plugin.store.reader import Reader
from memo_plugin.text.redact import storable
from memo_plugin.text.times import day

_MOST_SESSIONS, _SNIPPET_CHARS, _MOST_BYTES = 3, 400, 8_000_000
_NO_SESSION = (
    "No remembered session wrote {}. It may be a person's, a colleague's or a tool's work, or "
    "have been written by a shell command"
)


@dataclass
class Origins:
    """The reply's ``origins``, with what could not be seen."""

    found: list[Json] = field(default_factory=list)
    hedges: list[str] = field(default_factory=list)
    #: The files that a commit added to.
    paths: list[str] = field(default_factory=list)


def of_line(context: Context, path: str, number: int) -> Origins:
    lines, result = _lines(context, path, number), Origins()
    with reading(context) as (reader, sessions):
        tracer = authorship.Tracer(context, reader, sessions, path, lines)
        [(commit, basis, links)] = tracer.trace(range(number - 1, number))
        text = storable(lines[number - 1], context.settings.redact_patterns)
        about = f"{text} {commit.subject if commit else ''}"
        result.found.append(_origin(context, reader, commit, basis, links, about))
    if tracer.trouble:
        result.hedges.append(f"The line's commit is unknown, since {tracer.trouble}")
    if commit and commit.grafted:
        result.hedges.append(authorship.SHALLOW)
    if not links:
        result.hedges.append(_NO_SESSION.format("this line"))
    elif basis != "line":
        result.hedges.append("The session made the commit, but none of its edits holds this line")
    return result


def of_commit(context: Context, revision: str) -> Origins:
    result, name, trouble = Origins(), None, f"{context.root} is no git repository"
    try:
        if projects.repository(context.root):
            name, trouble = commits.resolve(context.root, revision), "git knows no such commit here"
        commit = commits.read(context.root, name) if name else None
    except git.GitError as error:
        commit, trouble = None, str(error)
    with reading(context) as (reader, sessions):
        if commit:
            links = authorship.commit_links(context, reader, sessions, commit)
            result.paths = list(authorship.added(context, commit))
            if commit.grafted:
                result.hedges.append(authorship.SHALLOW)
        else:
            commit, links = _remembered(reader, sessions, revision, trouble)
            result.hedges.append(f"Only the session's record tells of this commit, since {trouble}")
        basis = links[0].basis if links else "none"
        result.found.append(_origin(context, reader, commit, basis, links, commit.subject))
    if not links:
        result.hedges.append(_NO_SESSION.format("this commit"))
    return result


def _remembered(
    reader: Reader, sessions: BitMap, revision: str, trouble: str
) -> tuple[Commit, list[Link]]:
    """A commit that was rebased away or never fetched may still be in a session."""
    hashes = [revision.lower()] if re.fullmatch(r"[0-9a-fA-F]{7,64}", revision) else []
    for deed in verbatim.commits(reader, hashes):
        if deed.session in sessions:
            commit = Commit(deed.hash, deed.text, deed.time, deed.time, grafted=False)
            return commit, [Link(deed.session, deed, made_it=True)]
    raise MemoError(
        f"`commit`: {revision[:80]!r} is unknown: {trouble}, and no session made it. "
        "Pass a hash or a revision such as HEAD~2, or fetch it first."
    )


@contextmanager
def reading(context: Context) -> Iterator[tuple[Reader, BitMap]]:
    with context.history.archive.reading() as reader:
        yield reader, context.scope("project").sessions(reader)


def lines_of(data: bytes) -> list[str]:
    """A file's lines, as git counts them."""
    text = data.decode("utf-8-sig", "replace")
    return text.removesuffix("\n").split("\n") if text else []


def _lines(context: Context, path: str, number: int) -> list[str]:
    if not os.path.isfile(os.path.join(context.root, path)):
        raise MemoError(f"`path`: {path} is no file. `line` needs one.")
    lines = lines_of(disk.read_inside(context.root, path, _MOST_BYTES))
    if not 1 <= number <= len(lines):
        raise MemoError(f"`line`: {path} has {len(lines):,} lines, and so no line {number}.")
    return lines


def named(context: Context, commit: Commit | None) -> Json:
    """The fields by which an origin names its commit."""
    if commit is None:
        return {}
    subject = storable(commit.subject, context.settings.redact_patterns)[:300]
    return {"commit": commit.hash, "subject": subject}


def _origin(
    context: Context,
    reader: Reader,
    commit: Commit | None,
    basis: str,
    links: list[Link],
    about: str,
) -> Json:
    sessions, hits = reader.numbered(link.session for link in links[:_MOST_SESSIONS]), []
    for link in links[:_MOST_SESSIONS]:
        if deed := link.edit or link.commit:
            hits.append(
                work_hits.of_edit(
                    Timeline(reader, sessions[link.session]), deed, about, _SNIPPET_CHARS
                )
            )
    edited = next((link.edit.time for link in links if link.edit), context.now)
    return named(context, commit) | {
        "date": day(commit.authored if commit else edited),
        "basis": basis,
        "sessions": hits,
    }
