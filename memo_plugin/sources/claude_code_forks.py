"""Finds the transcripts from which a Claude Code fork or resumed session copied its first turns.

Some copies name their original and have new ids. Others keep the ids and name nothing. So files
that begin with the same message form a family, in which each leaves to its elders what they hold.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from memo_plugin.model import Json
from memo_plugin.sources.common import string
from memo_plugin.sources.lines import Lines
from memo_plugin.sources.listing import entries
from memo_plugin.sources.rows import moment

#: File times and records' times may come from different clocks.
_SKEW_SECONDS = 86_400


class _Head(NamedTuple):
    """A transcript's first message."""

    #: The id that it has in the original.
    mark: str
    time: int
    #: The session that it says it was copied from.
    origin: str | None


def marks(row: Json) -> tuple[str | None, str | None]:
    """A row's id, and the id of the row that it copies."""
    fork = row.get("forkedFrom")
    copied = fork.get("messageUuid") if isinstance(fork, dict) else None
    return string(row.get("uuid")), string(copied)


def originals(path: Path, parent: str | None) -> set[str]:
    """The ids of the rows that this transcript should leave to others."""
    found: set[str] = set()
    for other in _spawners(path, parent) if parent else _elders(path):
        with suppress(OSError), Lines(other) as lines:
            found.update(mark for row in lines for mark in marks(row) if mark)
    return found


def _spawners(path: Path, parent: str) -> list[Path]:
    """A subagent may begin with a copy of its parent's conversation."""
    folder = next((folder for folder in path.parents if folder.name == parent), None)
    if folder is None or not (head := _head(str(path))):
        return []
    other = f"{folder}.jsonl"
    theirs = _head(other)
    return [Path(other)] if theirs and (head.origin == parent or theirs.mark == head.mark) else []


def _elders(path: Path) -> Iterator[Path]:
    if not (head := _head(str(path))):
        return
    family, rank = {path}, _rank(path, head)
    for entry in entries(path.parent):
        if not entry.name.endswith(".jsonl") or entry.name.startswith("agent-"):
            continue
        with suppress(OSError):
            # A file that was last written before this message was cannot hold it.
            if entry.stat().st_mtime + _SKEW_SECONDS < head.time / 1000 or not entry.is_file():
                continue
            if (theirs := _head(entry.path)) and theirs.mark == head.mark:
                family.add(other := Path(entry.path))
                if _rank(other, theirs) < rank:
                    yield other
    if head.origin and os.path.basename(head.origin) == head.origin:
        # The original may have moved to another project.
        for project in entries(path.parent.parent):
            other = Path(project.path, f"{head.origin}.jsonl")
            if other not in family and os.path.isfile(other):
                yield other


def _rank(path: Path, head: _Head) -> tuple[bool, float, str]:
    stat = path.stat()
    # Python has no birth time on Linux. Any order gives one hit; this one is usually the true one.
    born = getattr(stat, "st_birthtime", stat.st_ctime if os.name == "nt" else stat.st_mtime)
    return head.origin is not None, born, path.name


def _head(path: str) -> _Head | None:
    with suppress(OSError):
        stat = os.stat(path)
        return _read_head(path, stat.st_size, stat.st_mtime_ns)
    return None


@lru_cache(maxsize=8192)
def _read_head(path: str, *_version: int) -> _Head | None:
    with Lines(Path(path)) as lines:
        for row in lines:
            own, copied = marks(row)
            if own and row.get("type") in ("user", "assistant") and not row.get("isMeta"):
                origin = string((row["forkedFrom"] if copied else row).get("sessionId"))
                origin = None if origin == Path(path).stem else origin
                if row.get("isSidechain") and not copied:
                    origin = None  # a subagent's rows always bear its parent's id
                return _Head(copied or own, moment(row.get("timestamp")) or 0, origin)
    return None
