"""Finding the logs of hosts that keep one file for each session."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memo_plugin.model import Log


def entries(folder: str | Path) -> list[os.DirEntry[str]]:
    """Nothing if the folder is gone: hosts delete and move things while we list."""
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as found:
        return list(found)
    return []


def walk(folder: str | Path, depth: int = 5) -> Iterator[os.DirEntry[str]]:
    """The files below a folder. Links are followed, and the depth ends a loop of them."""
    for entry in entries(folder):
        if not entry.is_dir():
            yield entry
        elif depth:
            yield from walk(entry.path, depth - 1)


def log_of(entry: os.DirEntry[str], key: str, extra: str = "") -> Log | None:
    try:
        stat = entry.stat()
    except FileNotFoundError:
        return None
    if not entry.is_file():
        return None
    return Log(
        key=key,
        token=f"{stat.st_size}:{stat.st_mtime_ns}{extra}",
        modified=stat.st_mtime_ns // 1_000_000,
        path=Path(entry.path),
    )
