"""Which sessions wrote some lines, or made a commit.

That a session edited the same files at about the same time is never enough: a bot or a colleague
does that too. A link needs the commit's hash, its subject, or the very lines.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from pyroaring import BitMap

from memo_plugin.actions import verbatim
from memo_plugin.store import action_table
from memo_plugin.store.action_table import Kind, StoredAction
from memo_plugin.store.archive import Reader
from memo_plugin.text import fingerprints

#: For each file, by its relative path, the fingerprints of some lines and how long each line is.
Lines = Mapping[str, Mapping[int, int]]
Basis = Literal["commit", "subject", "lines"]

#: Clocks differ, and git counts whole seconds.
SLACK_MS = 120_000
#: A session that wrote this share of a commit's text wrote it, as did one that wrote this much.
_SHARE, _MUCH_CHARS = 0.25, 300


@dataclass
class Link:
    """What ties one session to some code."""

    session: int
    commit: StoredAction | None = None
    made_it: bool = False
    #: The lines that it wrote, and the edit that wrote the most of them.
    lines: dict[int, int] = field(default_factory=dict)
    edit: StoredAction | None = None

    @property
    def chars(self) -> int:
        return sum(self.lines.values())

    @property
    def basis(self) -> Basis:
        if self.made_it:
            return "commit"
        return "lines" if self.lines else "subject"


class Edits:
    """The edits that wrote some lines into some files. They are read once, and asked often."""

    def __init__(self, reader: Reader, sessions: BitMap, wanted: Lines) -> None:
        sought = {fingerprint for lines in wanted.values() for fingerprint in lines}
        endings = tuple(f"/{name}" for name in wanted)
        self._actions = [
            action
            for action in action_table.with_fingerprints(reader, sought)
            if action.session in sessions and action.text.replace("\\", "/").endswith(endings)
        ]
        self._holding: dict[int, list[int]] = {}
        for at, action in enumerate(self._actions):
            for fingerprint in sought.intersection(fingerprints.unpacked(action.added)):
                self._holding.setdefault(fingerprint, []).append(at)

    def writers(self, wanted: Lines, until: int | None = None) -> list[Link]:
        """The sessions that wrote any of some of those lines, the busiest first."""
        held: dict[int, list[int]] = {}
        for fingerprint in {fingerprint for lines in wanted.values() for fingerprint in lines}:
            for at in self._holding.get(fingerprint, ()):
                held.setdefault(at, []).append(fingerprint)
        links: dict[int, Link] = {}
        most: dict[int, int] = {}
        for at in sorted(held):
            action = self._actions[at]
            if until is not None and action.time > until + SLACK_MS:
                continue
            path = action.text.replace("\\", "/")
            names = [name for name in wanted if path.endswith(f"/{name}")]
            lines = wanted[max(names, key=len)] if names else {}
            if written := {
                fingerprint: lines[fingerprint] for fingerprint in held[at] if fingerprint in lines
            }:
                link = links.setdefault(action.session, Link(action.session))
                link.lines |= written
                if sum(written.values()) >= most.get(action.session, 0):
                    link.edit, most[action.session] = action, sum(written.values())
        return sorted(
            links.values(),
            key=lambda link: (link.chars, link.edit and link.edit.time),
            reverse=True,
        )


def writers(
    reader: Reader, sessions: BitMap, wanted: Lines, until: int | None = None
) -> list[Link]:
    """The sessions that wrote any of some lines into the same files, the busiest first."""
    return Edits(reader, sessions, wanted).writers(wanted, until)


def is_recorded(reader: Reader, name: str, subject: str) -> bool:
    """Whether any session may have made a commit. It is far cheaper than ``of_commit``."""
    return bool(
        action_table.with_fingerprints(
            reader, [fingerprints.commit(name), fingerprints.subject(subject)]
        )
    )


def of_commit(
    reader: Reader,
    sessions: BitMap,
    name: str,
    subject: str,
    added: Lines,
    times: tuple[int, int],
) -> list[Link]:
    """``times`` are when the commit was first made, and when it was last rebased or squashed."""
    authored, committed = times
    whole = sum(sum(lines.values()) for lines in added.values())
    links = {link.session: link for link in writers(reader, sessions, added, committed)}
    for action in action_table.with_fingerprints(reader, [fingerprints.subject(subject)]):
        # A rebase keeps the subject and the first time. A common subject alone proves nothing.
        same = abs(action.time - authored) <= SLACK_MS or action.session in links
        if (
            action.kind == Kind.COMMIT
            and action.session in sessions
            and same
            and action.time <= committed + SLACK_MS
        ):
            links.setdefault(action.session, Link(action.session)).commit = action
    for action in verbatim.commits(reader, [name]):
        if action.session in sessions:
            link = links.setdefault(action.session, Link(action.session))
            link.commit, link.made_it = action, True
    found = [link for link in links.values() if link.commit or _wrote_it(link, whole)]
    return sorted(found, key=lambda link: (link.chars, link.made_it), reverse=True)


def _wrote_it(link: Link, whole: int) -> bool:
    """Short lines such as ``return nil`` count only if they are all that the commit added."""
    distinctive = sum(
        size for size in link.lines.values() if size >= fingerprints.DISTINCTIVE_CHARS
    )
    return link.chars == whole or distinctive >= min(_MUCH_CHARS, _SHARE * whole)
