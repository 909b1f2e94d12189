"""Codex's logs on disk: ``rollout-<time>-<id>.jsonl[.zst]``, live or archived."""

import os
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memo_plugin.hosts.codex import caller, sidecars
from memo_plugin.hosts.readers.folders import log_of, walk
from memo_plugin.model import Detector, Json, Log, Source, Transcript

# In this order, so that a rollout that is archived while we list is still seen.
_FOLDERS = ("sessions", "archived_sessions")
_NAME = re.compile(r"rollout-(?:\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-)?(.+)\.jsonl(?:\.zst)?")


def logs(folder: Path) -> list[Log]:
    """List the rollouts without opening one. A key survives archiving and compression."""
    if not any(name in _FOLDERS for name in os.listdir(folder)):
        raise FileNotFoundError(folder / _FOLDERS[0])
    titles = sidecars.titles(folder)
    found: dict[str, Log] = {}
    for entry in (entry for name in _FOLDERS for entry in walk(folder / name)):
        if named := _NAME.fullmatch(entry.name):
            key = named[1]
            # A rename leaves the rollout untouched.
            title = titles.get(thread_of(key))
            log = log_of(entry, key, f":{zlib.crc32(title.text.encode()) if title else 0}")
            if log and (key not in found or _precedence(log) > _precedence(found[key])):
                log.session = thread_of(key)
                found[key] = log
    return list(found.values())


def thread_of(key: str) -> str:
    """A reverted thread goes on in a file named ``<thread>_<rollout>``."""
    return key.partition("_")[0]


def read(log: Log, cursor: Json) -> Iterator[Transcript]:
    from memo_plugin.hosts.codex.forks import reader

    if log.path is None:
        return
    folder = next((up.parent for up in log.path.parents if up.name in _FOLDERS), None)
    thread, rows = thread_of(log.key), reader(log.path, log.key, lambda: _threads(folder))
    title = sidecars.titles(folder).get(thread) if folder else None
    if folder and (origin := sidecars.imports(folder).get(thread)):
        rows.descend_from(origin)
        rows.imported = True
    for transcript in rows.read(log.path, cursor):
        if title and title.text:
            transcript.title = title.text
            transcript.title_after, transcript.title_before = title.after, title.before
        yield transcript


def _threads(folder: Path | None) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {}
    if folder is None:
        return found
    with suppress(OSError):
        for log in logs(folder):
            if log.path:
                found.setdefault(thread_of(log.key), []).append(log.path)
    return found


def _precedence(log: Log) -> tuple[bool, int]:
    """The host appends to the plain file, and may leave the compressed one behind."""
    return str(log.path).endswith(".jsonl"), log.modified


SOURCE = Source(
    name="codex",
    folder="~/.codex",
    variable="CODEX_HOME",
    logs=logs,
    read=read,
    version=4,
    resume=("codex", "resume", "{id}"),
    detector=Detector(tail=caller.tail, session_id=caller.session_id),
)
