"""Zed's threads on disk: one row each in ``threads/threads.db``."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from memo_plugin.model import Json, Log, Source, Transcript

_FOLDERS = {"darwin": "~/Library/Application Support/Zed", "win32": "~/AppData/Local/Zed"}


def logs(folder: Path) -> list[Log]:
    path = folder / "threads" / "threads.db"
    os.stat(path)  # without Zed, nothing more is loaded
    from memo_plugin.hosts.zed import database

    return database.logs(path)


def read(log: Log, cursor: Json) -> Iterator[Transcript]:
    from memo_plugin.hosts.zed import database, reader

    if log.path and (row := database.thread(log.path, log.key)):
        yield reader.conversation(row).transcript(log, cursor, blank=True)


def _moved() -> list[Path]:
    platform: str = sys.platform
    if platform == "darwin":
        return []
    variable, name = ("LOCALAPPDATA", "Zed") if platform == "win32" else ("XDG_DATA_HOME", "zed")
    return [Path(base, name)] if (base := os.environ.get(variable)) else []


SOURCE = Source(
    name="zed",
    folder=_FOLDERS.get(sys.platform, "~/.local/share/zed"),
    more_folders=_moved,
    logs=logs,
    read=read,
)
