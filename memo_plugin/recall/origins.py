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
from memo_plugin.recall.context import Context
from memo_plugin.sessions import work_hits
from memo_plugin.sessions.work import authors, verbatim
from memo_plugin.sessions.work.authors import Link
from memo_plugin.sessions.work.timeline import Timeline
from memo_plugin.store import projects
from memo_plugin.store.reader import Reader
from memo_plugin.text import clues
from memo_plugin.text.redact import storable
from memo_plugin.text.times import day

_MOST_SESSIONS, _SNIPPET_CHARS, _MOST_BYTES = 3, 400, 8_000_000
#: How many lines on each side bear witness for a line that anybody might have written.
_NEIGHBOURS = 3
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
    commit, then = None, path
    try:
        if projects.repository(context.root) and (
            blame := commits.blame(context.root, path, lines, number)
        ):
            commit, then = commits.read(context.root, blame.commit), blame.path
    except git.GitError as error:
        result.hedges.append(f"The line's commit is unknown, since {error}")
    # The same rules that redacted the edit, on enough text to know a secret by its neighbours.
    patterns = context.settings.redact_patterns
    text = storable(lines[number - 1], patterns)
    nearby = storable(
        "\n".join(lines[max(0, number - 1 - _NEIGHBOURS) : number + _NEIGHBOURS]), patterns
    )
    with _reading(context) as (reader, sessions):
        linked = _links(context, reader, sessions, commit, result) if commit else []
        until = commit.committed if commit else None
        witnesses = authors.writers(
            reader, sessions, dict.fromkeys((path, then), clues.lines(nearby)), until
        )
        exact = authors.writers(
            reader, sessions, dict.fromkeys((path, then), clues.lines(text)), until
        )
        links = _line_writers(exact, witnesses, linked, commit, blank=not clues.lines(text))
        basis = "line" if links else next((link.basis for link in linked if link.commit), "none")
        links = links or [link for link in linked if link.commit]
        about = f"{text} {commit.subject if commit else ''}"
        result.found.append(_origin(context, reader, commit, basis, links, about))
    if not links:
        result.hedges.append(_NO_SESSION.format("this line"))
    elif basis != "line":
        result.hedges.append("The session made the commit, but none of its edits holds this line")
    return result


def _line_writers(
    exact: list[Link],
    witnesses: list[Link],
    linked: list[Link],
    commit: Commit | None,
    *,
    blank: bool,
) -> list[Link]:
    """Anyone may have written the same line, so the commit or the lines around it must agree."""
    of_commit = {link.session for link in linked}
    around = {link.session: link for link in witnesses}

    def is_borne_out(link: Link) -> bool:
        if commit and not commit.grafted:
            return link.session in of_commit
        return around[link.session].chars >= clues.DISTINCTIVE_CHARS or commit is None

    if blank:  # a brace or an empty line was written with its neighbours
        exact = [link for link in witnesses if len(link.lines) > 1]
    found = [link for link in exact if link.session in around and is_borne_out(link)]
    return sorted(found, key=lambda link: around[link.session].chars, reverse=True)


def of_commit(context: Context, revision: str) -> Origins:
    result, name, trouble = Origins(), None, f"{context.root} is no git repository"
    try:
        if projects.repository(context.root):
            name, trouble = commits.resolve(context.root, revision), "git knows no such commit here"
        commit = commits.read(context.root, name) if name else None
    except git.GitError as error:
        commit, trouble = None, str(error)
    with _reading(context) as (reader, sessions):
        if commit:
            links = _links(context, reader, sessions, commit, result)
            result.paths = list(_added(context, commit))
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
def _reading(context: Context) -> Iterator[tuple[Reader, BitMap]]:
    with context.history.archive.reading() as reader:
        yield reader, context.scope("project").sessions(reader)


def _lines(context: Context, path: str, number: int) -> list[str]:
    if not os.path.isfile(os.path.join(context.root, path)):
        raise MemoError(f"`path`: {path} is no file. `line` needs one.")
    text = disk.read_inside(context.root, path, _MOST_BYTES).decode("utf-8-sig", "replace")
    lines = text.removesuffix("\n").split("\n") if text else []
    if not 1 <= number <= len(lines):
        raise MemoError(f"`line`: {path} has {len(lines):,} lines, and so no line {number}.")
    return lines


def _added(context: Context, commit: Commit) -> dict[str, dict[int, int]]:
    """Lines that a commit only moved or indented are not its own."""
    patterns = context.settings.redact_patterns
    moved = clues.lines(storable(commit.removed, patterns))
    return {
        path: {
            clue: size
            for clue, size in clues.lines(storable(text, patterns)).items()
            if clue not in moved
        }
        for path, text in commit.added.items()
        if not context.excludes(os.path.join(context.root, path))
    }


def _links(
    context: Context, reader: Reader, sessions: BitMap, commit: Commit, result: Origins
) -> list[Link]:
    added = _added(context, commit)
    if commit.grafted:
        added = {}
        result.hedges.append(
            "This clone is shallow and its history begins at this commit, so the real one may be "
            "older. Run `git fetch --unshallow`"
        )
    times = commit.authored, commit.committed
    return authors.of_commit(reader, sessions, commit.hash, commit.subject, added, times)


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
    origin: Json = {}
    if commit:
        origin = {
            "commit": commit.hash,
            "subject": storable(commit.subject, context.settings.redact_patterns)[:300],
        }
    edited = next((link.edit.time for link in links if link.edit), context.now)
    return origin | {
        "date": day(commit.authored if commit else edited),
        "basis": basis,
        "sessions": hits,
    }
