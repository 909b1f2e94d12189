"""Finding the logs of hosts that keep one file for each session."""

import errno
import os
from collections.abc import Iterator
from pathlib import Path
from stat import S_ISREG

from memo_plugin.model import Log


def entries(folder: str | Path) -> list[os.DirEntry[str]]:
    """Nothing if the folder is gone: hosts delete and move things while we list."""
    try:
        with os.scandir(folder) as found:
            return list(found)
    except OSError as error:
        if leads_nowhere(error):
            return []
        raise


def leads_nowhere(error: OSError) -> bool:
    """Whether a path names nothing, as a link that loops does. That costs only its own entry."""
    return error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)


def is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError as error:
        if leads_nowhere(error):
            return False
        raise


def walk(folder: str | Path, depth: int = 5) -> Iterator[os.DirEntry[str]]:
    """The files below a folder. Links are followed, and the depth ends a loop of them."""
    for entry in entries(folder):
        if not is_folder(entry):
            yield entry
        elif depth:
            yield from walk(entry.path, depth - 1)


def log_of(entry: os.DirEntry[str] | Path, key: str, extra: str = "") -> Log | None:
    try:
        # On Windows the listing's own figures may be stale for a file that its writer keeps open.
        stat = os.stat(entry)
    except OSError as error:
        if leads_nowhere(error):
            return None
        raise
    if not S_ISREG(stat.st_mode):
        return None
    return Log(
        key=key,
        token=f"{stat.st_size}:{stat.st_mtime_ns}{extra}",
        modified=stat.st_mtime_ns // 1_000_000,
        path=Path(entry),
    )
