"""Why a line or a commit is there: the session that wrote it, and the reason that was given.

One line and a whole file are answered by the same code, so the two always agree.
"""

import os
import re
from collections.abc import Iterable
from functools import cache, partial
from typing import NamedTuple

from pyroaring import BitMap

from memo_plugin import git
from memo_plugin.actions import authors, passages, verbatim
from memo_plugin.actions.authors import Edits, Link
from memo_plugin.actions.timeline import Timeline
from memo_plugin.code import commits
from memo_plugin.code.commits import Blame, Commit
from memo_plugin.code.worktree import disk
from memo_plugin.errors import Invalid, NotFound
from memo_plugin.results import Result
from memo_plugin.sessions.access import ProjectSessions
from memo_plugin.sessions.hits import SessionHit
from memo_plugin.store import projects
from memo_plugin.store.archive import Reader
from memo_plugin.text import fingerprints
from memo_plugin.text.redact import sanitize
from memo_plugin.text.times import day
from memo_plugin.text.unicode import from_utf8
from memo_plugin.viewpoint import Viewpoint

#: How many lines on each side bear witness for a line that anybody might have written.
_NEIGHBOURS = 3
SHALLOW = (
    "This clone is shallow and its history begins at this commit, so the real one may be "
    "older. Run `git fetch --unshallow`"
)


class Authorship(NamedTuple):
    """Where one line comes from. The likeliest session is the first."""

    commit: Commit | None
    basis: str
    links: list[Link]


class Tracer:
    """Traces lines of one file. Git and the archive are asked once for all of them."""

    def __init__(
        self, view: Viewpoint, reader: Reader, sessions: BitMap, path: str, lines: list[str]
    ) -> None:
        self._view, self._reader, self._sessions = view, reader, sessions
        self._path, self._lines = path, lines
        self._linked: dict[str, list[Link]] = {}
        self._is_recorded = cache(partial(authors.is_recorded, reader))
        #: Why git could not tell the commits, if it could not.
        self.trouble: git.GitError | None = None

    def trace(self, places: range) -> list[Authorship]:
        """``places`` count from 0."""
        blamed, known = self._blame(places)
        own = [self._fingerprints(at, 0) for at in places]
        nearby = [self._fingerprints(at, _NEIGHBOURS) for at in places]
        sought = {
            fingerprint: size for some in (*own, *nearby) for fingerprint, size in some.items()
        }
        names = {self._path, *(blame.path for blame in blamed.values())}
        edits = Edits(self._reader, self._sessions, dict.fromkeys(names, sought))
        found = []
        for at, line, around in zip(places, own, nearby, strict=True):
            blame = blamed.get(at)
            commit = known[blame.commit] if blame else None
            paths = self._path, blame.path if blame else self._path
            until = commit.committed if commit else None
            witnesses = edits.writers(dict.fromkeys(paths, around), until)
            if line:
                writers = edits.writers(dict.fromkeys(paths, line), until)
            else:  # a brace or an empty line was written with its neighbours
                writers = [link for link in witnesses if len(link.lines) > 1]
            found.append(self._judge(commit, writers, witnesses))
        return found

    def _blame(self, places: Iterable[int]) -> tuple[dict[int, Blame], dict[str, Commit]]:
        root = self._view.root
        try:
            if projects.repository(root):
                blamed = commits.blame(root, self._path, self._lines, places)
                return blamed, commits.headers(root, {one.commit for one in blamed.values()})
        except git.GitError as error:
            self.trouble = error
        return {}, {}

    def _fingerprints(self, at: int, neighbours: int) -> dict[int, int]:
        """By the same rules that redacted the edit, which may know a secret by its neighbours."""
        text = "\n".join(self._lines[max(0, at - neighbours) : at + 1 + neighbours])
        return fingerprints.lines(sanitize(text, self._view.settings.redact_patterns))

    def _judge(
        self, commit: Commit | None, writers: list[Link], witnesses: list[Link]
    ) -> Authorship:
        """Anyone may have written the same line, so the commit or the lines around must agree."""
        around = {link.session: link.chars for link in witnesses}
        writers = [link for link in writers if link.session in around]
        linked = self._links(commit, has_writers=bool(writers)) if commit else []
        if commit and commit.grafted:
            writers = [
                one for one in writers if around[one.session] >= fingerprints.DISTINCTIVE_CHARS
            ]
        elif commit:
            of_commit = {link.session for link in linked}
            writers = [one for one in writers if one.session in of_commit]
        if writers:
            writers.sort(key=lambda link: around[link.session], reverse=True)
            return Authorship(commit, "line", writers)
        makers = [link for link in linked if link.commit]
        return Authorship(commit, makers[0].basis if makers else "none", makers)

    def _links(self, commit: Commit, *, has_writers: bool) -> list[Link]:
        """A patch is slow to read, so it is read only if some session may be tied to it."""
        view, reader, name = self._view, self._reader, commit.hash
        if name not in self._linked and (has_writers or self._is_recorded(name, commit.subject)):
            try:
                whole = commit if commit.grafted else commits.read(view.root, name)
            except git.GitError as error:
                whole, self.trouble = commit, error
            self._linked[name] = commit_links(view, reader, self._sessions, whole)
        return self._linked.get(name, [])


def added(view: Viewpoint, commit: Commit) -> dict[str, dict[int, int]]:
    """Lines that a commit only moved or indented are not its own."""
    patterns = view.settings.redact_patterns
    moved = fingerprints.lines(sanitize(commit.removed, patterns))
    return {
        path: {
            fingerprint: size
            for fingerprint, size in fingerprints.lines(sanitize(text, patterns)).items()
            if fingerprint not in moved
        }
        for path, text in commit.added.items()
        if not view.excludes(os.path.join(view.root, path))
    }


def commit_links(view: Viewpoint, reader: Reader, sessions: BitMap, commit: Commit) -> list[Link]:
    lines = {} if commit.grafted else added(view, commit)
    times = commit.authored, commit.committed
    return authors.of_commit(reader, sessions, commit.hash, commit.subject, lines, times)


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
        tracer = Tracer(view, reader, sessions, path, lines)
        [(commit, basis, links)] = tracer.trace(range(number - 1, number))
        text = sanitize(lines[number - 1], view.settings.redact_patterns)
        about = f"{text} {commit.subject if commit else ''}"
        origin = _origin(view, reader, commit, basis, links, about)
    if tracer.trouble:
        origin.hedges.append(f"The line's commit is unknown, since {tracer.trouble}")
    if commit and commit.grafted:
        origin.hedges.append(SHALLOW)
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
            links = commit_links(view, reader, sessions, commit)
            paths = list(added(view, commit))
            hedges = [SHALLOW] if commit.grafted else []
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
    for action in verbatim.commits(reader, hashes):
        if action.session in sessions:
            commit = Commit(action.hash, action.text, action.time, action.time, grafted=False)
            return commit, [Link(action.session, action, made_it=True)]
    raise NotFound(
        f"The commit {revision[:80]!r} is unknown: {trouble}, and no session made it.",
        culprit=revision,
        hint="Give a hash or a revision such as HEAD~2, or fetch it first.",
    )


def lines_of(data: bytes) -> list[str]:
    """A file's lines, as git counts them."""
    text = from_utf8(data)
    return text.removesuffix("\n").split("\n") if text else []


def _lines(root: str, path: str, number: int) -> list[str]:
    if not os.path.isfile(os.path.join(root, path)):
        raise Invalid(f"{path} is no file, and a line needs one.", culprit=path)
    lines = lines_of(disk.read_inside(root, path, _MOST_BYTES))
    if not 1 <= number <= len(lines):
        raise NotFound(f"{path} has {len(lines):,} lines, and so no line {number}.", culprit="line")
    return lines


def shown_subject(view: Viewpoint, commit: Commit) -> str:
    return sanitize(commit.subject, view.settings.redact_patterns)[:300]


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
        if action := link.edit or link.commit:
            hits.append(
                passages.of_edit(
                    Timeline(reader, sessions[link.session]), action, about, _SNIPPET_CHARS
                )
            )
    edited = next((link.edit.time for link in links if link.edit), view.now)
    origin = Origin(date=day(commit.authored if commit else edited), basis=basis, sessions=hits)
    if commit:
        origin.commit, origin.subject = commit.hash, shown_subject(view, commit)
    return origin
