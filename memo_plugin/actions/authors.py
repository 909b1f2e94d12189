"""Which sessions wrote some lines, or made a commit.

That a session edited the same files at about the same time is never enough: a bot or a colleague
does that too. Nor is a line that anybody might have written. A link needs the commit's hash, its
subject, or lines that are particular to the session.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, NamedTuple

from pyroaring import BitMap

from memo_plugin.actions import matching, verbatim
from memo_plugin.actions.matching import Edit, Spelling
from memo_plugin.actions.timeline import SLACK_MS, Timeline
from memo_plugin.code.commits import Commit
from memo_plugin.code.patches import FilePatch, Patch, Place
from memo_plugin.store import action_table
from memo_plugin.store.action_table import Kind, StoredAction
from memo_plugin.store.archive import Reader
from memo_plugin.text import fingerprints
from memo_plugin.text.fingerprints import DISTINCTIVE_CHARS

Basis = Literal["commit", "subject", "lines"]

#: Most work is committed this soon. An older edit has to show more of itself.
_RECENT_MS = 3 * 86_400_000
#: So many characters of particular lines are a statement, and so many are no accident.
_SOME_CHARS, _MUCH_CHARS = 2 * DISTINCTIVE_CHARS, 8 * DISTINCTIVE_CHARS
#: A line that more sessions than this have written is an idiom of the project.
_MOST_WRITERS = 3


@dataclass
class Link:
    """What ties one session to some code."""

    session: int
    commit: StoredAction | None = None
    made_it: bool = False
    #: How much of the code it wrote, and the edit that wrote the most.
    chars: int = 0
    edit: StoredAction | None = None

    @property
    def basis(self) -> Basis:
        if self.made_it:
            return "commit"
        return "lines" if self.edit else "subject"


@dataclass
class Share:
    """What one edit wrote of one file's patch."""

    edit: Edit
    path: str
    #: It edited a file of another name.
    elsewhere: bool
    #: The lines, each with its length.
    lines: dict[int, int] = field(default_factory=dict)
    #: Of those, the ones that the file lacked before, and the ones that are no idiom either.
    new: set[int] = field(default_factory=set)
    particular: dict[int, int] = field(default_factory=dict)
    #: The hashes of the edit that the patch bears out.
    found: set[int] = field(default_factory=set)
    #: How much it removed that the patch removes too.
    removed: int = 0

    @property
    def fit(self) -> float:
        """An edit that went into a patch is mostly there. One that repeats some of it is not."""
        return len(self.found) / len(self.edit.added)

    @property
    def weight(self) -> int:
        return sum(self.particular.values()) + self.removed


class Change(NamedTuple):
    """A patch, with its lines redacted as the edits were."""

    patch: Patch
    files: list[FilePatch]
    #: When it was first made and when it was last rebased or squashed, as far as is known.
    times: tuple[int, int]
    #: Gives the lines that some files have after it.
    read_after: Callable[[list[str]], list[list[str]]]
    #: If only one file is asked about, the others are spared the slow search for inexact lines.
    focus: str | None = None


class Authors(NamedTuple):
    """The sessions behind a change, the likeliest first, and what their edits wrote of it."""

    links: list[Link]
    shares: dict[Place, list[Share]]


def of_change(reader: Reader, sessions: BitMap, change: Change, commit: Commit | None) -> Authors:
    """``commit`` is the one that holds the change, if any does."""
    shares = _in_their_files(reader, change, _Matcher(reader, sessions, change).shares())
    by_session: dict[int, list[Share]] = {}
    for share in shares:
        by_session.setdefault(share.edit.action.session, []).append(share)
    links = {number: _link(number, own) for number, own in by_session.items()}
    if commit:
        _add_makers(reader, sessions, commit, links)
    recent, kept = change.times[0] - _RECENT_MS, []
    taken: set[Place] = set()
    # Of sessions that wrote the same lines, one has them, and the others need lines of their own.
    for link in sorted(links.values(), key=_likelihood, reverse=True):
        own = by_session.get(link.session, [])
        if link.commit or _wrote_it(own, taken, recent):
            kept.append(link)
            taken.update(Place(share.path, at) for share in own for at in share.lines)
    by_place: dict[Place, list[Share]] = {}
    for share in (share for link in kept for share in by_session.get(link.session, [])):
        for at in share.lines:
            by_place.setdefault(Place(share.path, at), []).append(share)
    return Authors(sorted(kept, key=lambda one: (one.chars, one.made_it), reverse=True), by_place)


def _link(session: int, shares: list[Share]) -> Link:
    lines = {(share.path, at): size for share in shares for at, size in share.lines.items()}
    most = max(shares, key=lambda share: (share.weight, len(share.lines)))
    return Link(session, chars=sum(lines.values()), edit=most.edit.action)


def _likelihood(link: Link) -> tuple[int, bool, int]:
    return link.chars, bool(link.commit), link.edit.time if link.edit else 0


def _wrote_it(shares: list[Share], taken: set[Place], recent: int) -> bool:
    """Whether a session's edits went into a change. ``taken`` lines are another session's."""
    total: dict[Place, int] = {}
    for share in shares:
        free = {at for at in share.new if Place(share.path, at) not in taken}
        own = {Place(share.path, at): share.particular.get(at, 0) for at in free}
        weight = sum(own.values()) + (share.removed if free else 0)
        total |= own
        if share.edit.action.time >= recent:
            fits = share.fit >= (0.5 if weight >= DISTINCTIVE_CHARS else 1)
            if weight >= _SOME_CHARS or (free and fits):
                return True
        elif share.fit >= 0.5 and weight >= _SOME_CHARS:
            return True
    return sum(total.values()) >= _MUCH_CHARS


class _Matcher:
    """Finds the share of each edit in a change, in time that grows with the two and no faster."""

    def __init__(self, reader: Reader, sessions: BitMap, change: Change) -> None:
        self._reader, self._sessions, self._change = reader, sessions, change
        self._files = {file.path: file for file in change.files}
        self._named = {file.old_path: file.path for file in change.files} | {
            path: path for path in self._files
        }
        self._shares: dict[tuple[int, str], Share] = {}
        self._file_of = cache(self._find_file)

    def shares(self) -> list[Share]:
        hunks = [(file.path, hunk) for file in self._change.files for hunk in file.hunks]
        whole = [list(matching.exact(path, hunk)) for path, hunk in hunks]
        self._match([spelling for some in whole for spelling in some])
        held = {(one.path, at) for one in self._shares.values() for at in one.particular}
        self._match(
            spelling
            for (path, hunk), some in zip(hunks, whole, strict=True)
            if self._change.focus in (None, path)
            for spelling in matching.inexact(
                path, hunk, [one.lines[0] for one in some if (path, one.lines[0]) not in held]
            )
        )
        removed = cache(self._removed)
        for share in self._shares.values():
            if gone := removed(share.path):
                share.removed += sum(gone.get(one, 0) for one in share.edit.removed)
        return list(self._shares.values())

    def _removed(self, path: str) -> dict[int, int]:
        rows = (row for hunk in self._files[path].hunks for row in hunk.removed)
        [before] = self._change.patch.before(self._files[path].old_path)
        return fingerprints.lines(
            "\n".join(row for row in rows if before[fingerprints.squeezed(row)] == 1)
        )

    def _find_file(self, edit: Edit) -> str | None:
        return next((self._named[one] for one in edit.endings() if one in self._named), None)

    def _match(self, spellings: Iterable[Spelling]) -> None:
        by_hash: dict[int, dict[str, list[Spelling]]] = {}
        for one in spellings:
            by_hash.setdefault(fingerprints.line(one.text), {}).setdefault(one.path, []).append(one)
        holders = matching.holders(self._reader, self._sessions, by_hash)
        paths = {self._files[path].old_path for one in holders for path in by_hash[one]}
        self._change.patch.before(*paths)  # one process reads them all
        for fingerprint, edits in holders.items():
            edits = [one for one in edits if one.action.time <= self._change.times[1] + SLACK_MS]
            is_idiom = len({edit.action.session for edit in edits}) > _MOST_WRITERS
            places = by_hash[fingerprint]
            for edit in edits:
                path = self._file_of(edit)
                if path is None and len(places) == 1:
                    [path] = places
                for spelling in places.get(path or "", ()):
                    self._add(edit, spelling, is_idiom=is_idiom)

    def _add(self, edit: Edit, spelling: Spelling, *, is_idiom: bool) -> None:
        if not (pieces := edit.pieces(spelling)):
            return
        key = edit.action.number, spelling.path
        if key not in self._shares:
            self._shares[key] = Share(edit, spelling.path, self._file_of(edit) is None)
        share, size = self._shares[key], sum(map(len, pieces))
        [before] = self._change.patch.before(self._files[spelling.path].old_path)
        is_new = spelling.replaced or spelling.text + spelling.rest not in before
        # A line that a change repeats is evidence once.
        is_first = not share.found.issuperset(hashes := set(map(fingerprints.line, pieces)))
        share.found |= hashes
        for at in spelling.lines:
            share.lines[at] = size // len(spelling.lines)
            if is_new:
                share.new.add(at)
            if is_new and is_first and (spelling.replaced or spelling.rest or not is_idiom):
                share.particular[at] = share.lines[at]
        if spelling.replaced and is_first:
            share.removed += len(spelling.replaced)


def _in_their_files(reader: Reader, change: Change, shares: list[Share]) -> list[Share]:
    """An edit of another file counts if its lines have left that file. Else they were copied."""
    strays = [one for one in shares if one.elsewhere and one.fit >= 0.5]
    strays = [one for one in strays if sum(one.particular.values()) >= _SOME_CHARS]
    sessions = reader.numbered({one.edit.action.session for one in strays})
    timelines = {number: Timeline(reader, session) for number, session in sessions.items()}
    paths = [timelines[one.edit.action.session].relative(one.edit.path) for one in strays]
    known = list(set(filter(None, paths)))
    now = dict(zip(known, change.read_after(known) if known else [], strict=True))
    held = {path: fingerprints.lines("\n".join(lines)).keys() for path, lines in now.items()}
    left = [
        share
        for share, path in zip(strays, paths, strict=True)
        if path and 2 * len(held[path] & share.found) < len(share.found)
    ]
    return [one for one in shares if not one.elsewhere] + left


def _add_makers(reader: Reader, sessions: BitMap, commit: Commit, links: dict[int, Link]) -> None:
    for action in action_table.with_fingerprints(reader, [fingerprints.subject(commit.subject)]):
        # A rebase keeps the subject and the first time. A common subject alone proves nothing.
        link = links.get(action.session)
        same = abs(action.time - commit.authored) <= SLACK_MS or (link and link.chars > _MUCH_CHARS)
        if (
            action.kind == Kind.COMMIT
            and action.session in sessions
            and same
            and action.time <= commit.committed + SLACK_MS
        ):
            links.setdefault(action.session, Link(action.session)).commit = action
    for action in verbatim.commits(reader, [commit.hash]):
        if action.session in sessions:
            link = links.setdefault(action.session, Link(action.session))
            link.commit, link.made_it = action, True


def writers(reader: Reader, sessions: BitMap, sources: Mapping[str, str]) -> list[Link]:
    """The sessions that wrote particular lines of some files' code, the busiest first."""
    wanted = {path: fingerprints.lines(text) for path, text in sources.items()}
    holders = matching.holders(reader, sessions, (one for some in wanted.values() for one in some))
    lines: dict[int, dict[int, int]] = {}
    written: Counter[Edit] = Counter()
    for path, sizes in wanted.items():
        for fingerprint, size in sizes.items():
            edits = holders.get(fingerprint, [])
            if len({edit.action.session for edit in edits}) <= _MOST_WRITERS:
                for edit in (edit for edit in edits if edit.path.endswith(f"/{path}")):
                    lines.setdefault(edit.action.session, {})[fingerprint] = size
                    written[edit] += size
    links: dict[int, Link] = {}
    for edit, _ in written.most_common():
        number = edit.action.session
        links.setdefault(number, Link(number, chars=sum(lines[number].values()), edit=edit.action))
    found = [link for link in links.values() if link.chars >= DISTINCTIVE_CHARS]
    return sorted(found, key=_likelihood, reverse=True)
