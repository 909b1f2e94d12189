"""How pi's entries descend from each other, and its sessions from other sessions."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from memo_plugin.hosts.pi.names import session_in
from memo_plugin.hosts.readers.fields import string
from memo_plugin.hosts.readers.jsonl import first_row
from memo_plugin.model import Json, Origin


class _Entry(NamedTuple):
    time: int
    #: Positions in the log. A compaction has the first entry that it kept.
    parent: int | None
    kept: int | None


class Tree:
    """The entries of one log. The last one and its ancestors are the conversation as it stands."""

    def __init__(self) -> None:
        self._entries: list[_Entry] = []
        self._positions: dict[str | None, int] = {}

    def add(self, row: Json, time: int) -> None:
        at = len(self._entries)
        # Format 1 has no parents, and damage may have taken one. Neither abandons anything.
        parent = self._positions.get(string(row.get("parentId")), at - 1 if at else None)
        if row.get("parentId", "") is None:
            parent = None
        kept = None
        if row.get("type") == "compaction":
            kept = self._positions.get(string(row.get("firstKeptEntryId")), at)
            # Format 1 gives a line's number, counting the header as 0.
            if isinstance(line := row.get("firstKeptEntryIndex"), int) and 0 < line <= at:
                kept = line - 1
        if name := string(row.get("id")):
            self._positions[name] = at
        self._entries.append(_Entry(time, parent, kept))

    def _standing(self) -> Iterator[int]:
        at = len(self._entries) - 1 if self._entries else None
        while at is not None:
            yield at
            at = self._entries[at].parent

    def abandoned(self) -> list[tuple[int, int]]:
        """The spans of time that were spent on other branches."""
        standing, spans = set(self._standing()), []
        for stands, run in groupby(range(len(self._entries)), standing.__contains__):
            times = [self._entries[at].time for at in run if self._entries[at].time]
            if times and not stands:
                spans.append((min(times), max(times)))
        return spans

    def compacted(self) -> int | None:
        """Up to when the model sees only a summary."""
        for at in self._standing():
            if (kept := self._entries[at].kept) is not None:
                return max(0, self._entries[kept].time - 1)
        return None


def origins(header: Json) -> list[Origin]:
    """Every ancestor, since a fork of a fork also repeats what only the first session stores."""
    found: dict[str, Origin] = {}
    while (path := string(header.get("parentSession") or header.get("branchedFrom"))) and (
        path not in found
    ):
        header = _header(Path(path))
        # A Windows path understands both separators.
        name = string(header.get("id")) or session_in(PureWindowsPath(path).name) or path
        found[path] = Origin(session=name)
    return list(found.values())


def _header(path: Path) -> Json:
    try:
        return first_row(path) if path.is_file() else {}
    except OSError:
        return {}
