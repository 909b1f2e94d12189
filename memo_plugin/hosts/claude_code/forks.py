"""Finds the transcripts from which a Claude Code fork or resumed session copied its first turns.

Some copies name their original and have new ids. Others keep the ids, and name it only in the
replies, or not at all. So files that begin with the same message form a family, in which each
leaves to its elders what they hold.
"""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from memo_plugin.hosts.readers.fields import moment, string
from memo_plugin.hosts.readers.folders import entries, once_per_sync
from memo_plugin.hosts.readers.jsonl import Lines
from memo_plugin.model import Json

#: File times and records' times may come from different clocks.
_SKEW_SECONDS = 86_400


class _Head(NamedTuple):
    """How a transcript begins."""

    #: The id that its first message has in the original, and that message's time.
    first: str
    time: int
    #: The sessions that it says it copied from. A fork of a fork may name several.
    origins: frozenset[str]
    #: When the first reply came that it does not call a copy.
    answered: float


class _Project:
    """The transcripts of one folder, by their first message."""

    def __init__(self, folder: Path) -> None:
        self._families: dict[str, list[tuple[float, str, _Head]]] = {}
        #: When each was last written, the newest last. The next turn of a session opens few.
        self._unopened: list[tuple[float, str]] = []
        for entry in entries(folder):
            if entry.name.endswith(".jsonl") and not entry.name.startswith("agent-"):
                with suppress(OSError):
                    # The listing's own time will not do: on Windows it is stale for an open log.
                    if entry.is_file():
                        self._unopened.append((os.stat(entry).st_mtime, entry.path))
        self._unopened.sort()

    def family(self, head: _Head) -> list[tuple[Path, _Head]]:
        # A file that was last written before this message cannot hold it.
        since = head.time / 1000 - _SKEW_SECONDS
        while self._unopened and self._unopened[-1][0] >= since:
            written, path = self._unopened.pop()
            if theirs := _head(path):
                self._families.setdefault(theirs.first, []).append((written, path, theirs))
        members = self._families.get(head.first, ())
        return [(Path(path), theirs) for written, path, theirs in members if written >= since]


def ids(row: Json) -> tuple[str | None, str | None]:
    """A row's id, and the id of the row that it copies."""
    fork = row.get("forkedFrom")
    copied = string(fork.get("messageUuid")) if isinstance(fork, dict) else None
    return string(row.get("uuid")), copied


def elders(path: Path, parent: str | None) -> list[Path]:
    """The transcripts to which this one should leave the rows that they share."""
    return _spawners(path, parent) if parent else list(_elders(path))


def row_ids(paths: list[Path]) -> set[str]:
    found: set[str] = set()
    for other in paths:
        with suppress(OSError), Lines(other) as lines:
            found.update(id for row in lines for id in ids(row) if id)
    return found


def _spawners(path: Path, parent: str) -> list[Path]:
    """A subagent may begin with a copy of its parent's conversation."""
    folder = next((folder for folder in path.parents if folder.name == parent), None)
    if folder is None or not (head := _head(str(path))):
        return []
    other = f"{folder}.jsonl"
    theirs = _head(other)
    return (
        [Path(other)] if theirs and (parent in head.origins or theirs.first == head.first) else []
    )


def _elders(path: Path) -> Iterator[Path]:
    if not (head := _head(str(path))):
        return
    family, rank = {path}, _rank(path, head)
    for other, theirs in once_per_sync(_Project, path.parent).family(head):
        family.add(other)
        with suppress(OSError):
            if _rank(other, theirs) < rank:
                yield other
    # The original may have moved to another project, or begin with turns that were compacted away.
    for session in (name for name in head.origins if os.path.basename(name) == name):
        for project in entries(path.parent.parent):
            other = Path(project.path, f"{session}.jsonl")
            if other not in family and os.path.isfile(other):
                yield other


def _rank(path: Path, head: _Head) -> tuple[bool, float, float, str]:
    stat = path.stat()
    # Python has no birth time on Linux. Any order gives one hit; this one is usually the true one.
    born = getattr(stat, "st_birthtime", stat.st_ctime if os.name == "nt" else stat.st_mtime)
    return bool(head.origins), head.answered, born, path.name


def _head(path: str) -> _Head | None:
    with suppress(OSError):
        stat = os.stat(path)
        return _read_head(path, stat.st_size, stat.st_mtime_ns)
    return None


@lru_cache(maxsize=8192)
def _read_head(path: str, *_version: int) -> _Head | None:
    first, origins, answered = None, set[str](), math.inf
    session = Path(path).stem
    with Lines(Path(path)) as lines:
        for row in lines:
            own, copied = ids(row)
            if not own or row.get("type") not in ("user", "assistant") or row.get("isMeta"):
                continue
            time = moment(row.get("timestamp")) or 0
            first = first or (copied or own, time)
            if named := origin(row, session):
                origins.add(named)
            elif row["type"] == "assistant":
                answered = time
                break
    return _Head(*first, frozenset(origins), answered) if first else None


def origin(row: Json, session: str) -> str | None:
    """The other session that a row says it comes from."""
    if ids(row)[1]:
        named = row["forkedFrom"].get("sessionId")
    elif row.get("isSidechain"):
        return None  # a subagent's rows always bear its parent's id
    else:
        named = row.get("requestSessionId") or row.get("sessionId")
    return None if named == session else string(named)
