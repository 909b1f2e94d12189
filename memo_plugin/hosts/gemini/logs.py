"""Gemini CLI's logs: ``tmp/<project>/chats/session-*.jsonl``, and ``chats/<parent id>/``."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from memo_plugin.hosts.readers.folders import log_of, walk
from memo_plugin.model import Detector, Json, Log, Source, Tail, Transcript


def logs(folder: Path) -> list[Log]:
    """``folder`` is ``.gemini``, or else ``GEMINI_CLI_HOME``, which names the folder above it."""
    try:
        projects = os.listdir(root := os.path.join(folder, ".gemini", "tmp"))
    except FileNotFoundError:
        projects = os.listdir(root := os.path.join(folder, "tmp"))
    files = {
        entry.path: entry
        for project in projects
        for entry in walk(os.path.join(root, project, "chats"), depth=1)
        if entry.name.endswith((".json", ".jsonl")) and not entry.name.startswith(".")
    }
    found = (
        log_of(entry, path[len(root) + 1 :].replace(os.sep, "/"))
        for path, entry in files.items()
        # Resuming a session of the older format copies it to the newer, and leaves both.
        if f"{path}l" not in files
    )
    return [log for log in found if log]


def read(log: Log, cursor: Json) -> Iterator[Transcript]:
    from memo_plugin.hosts.gemini import reader

    if log.path is not None:
        yield reader.read(log, log.path, cursor)


def tail(log: Log, now: int) -> Tail:
    from memo_plugin.hosts.gemini import caller

    return caller.tail(log, now)


def _sandboxed() -> list[Path]:
    """Inside macOS's sandbox, Gemini CLI writes to the cache."""
    return [Path("~/.cache/.gemini")] if sys.platform == "darwin" else []


SOURCE = Source(
    name="gemini",
    folder="~/.gemini",
    variable="GEMINI_CLI_HOME",
    more_folders=_sandboxed,
    logs=logs,
    read=read,
    expires=True,
    resume=("gemini", "--resume", "{id}"),
    detector=Detector(tail=tail),
)
