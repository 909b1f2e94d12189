"""Where hosts keep their files, and which logs are in a folder."""

import errno
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from stat import S_ISREG
from typing import Any, TypeVar

from memo_plugin.model import Log

_Result = TypeVar("_Result")
_cache: ContextVar[dict[tuple[object, Path], Any]] = ContextVar("sync_cache")


def chosen(variable: str) -> Path | None:
    """The path in an environment variable, if it is set."""
    value = os.environ.get(variable)
    return Path(os.path.abspath(os.path.expanduser(value))) if value else None


def xdg_config() -> Path:
    return chosen("XDG_CONFIG_HOME") or Path.home() / ".config"


def applications() -> Path:
    """Where desktop applications keep their settings."""
    platform: str = sys.platform
    if platform == "win32":
        return chosen("APPDATA") or Path.home() / "AppData" / "Roaming"
    if platform == "darwin":
        return Path.home() / "Library" / "Application Support"
    return xdg_config()


def editor_editions() -> list[Path]:
    """Where each edition of VS Code would keep its default profile."""
    return [applications() / name / "User" for name in ("Code", "Code - Insiders")]


def editor_profiles() -> list[Path]:
    """VS Code's default profile in each edition that has been run, or else in the stable one."""
    editions = editor_editions()
    return [folder for folder in editions if folder.is_dir()] or editions[:1]


def extension_profiles() -> list[Path]:
    """Those of all that run VS Code's extensions: its forks too, and their remote servers."""
    forks = ("VSCodium", "VSCodium - Insiders", "Code - OSS", "Cursor", "Windsurf")
    servers = (
        "vscode-server",
        "vscode-server-insiders",
        "vscodium-server",
        "cursor-server",
        "windsurf-server",
    )
    others = [applications() / name / "User" for name in forks]
    others += [Path.home() / f".{name}" / "data" / "User" for name in servers]
    others.append(Path.home() / ".local" / "share" / "code-server" / "User")
    return [*editor_profiles(), *filter(Path.is_dir, others)]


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


@contextmanager
def sync_cache() -> Iterator[None]:
    """Within this block, ``once_per_sync`` keeps its results."""
    token = _cache.set({})
    try:
        yield
    finally:
        _cache.reset(token)


def once_per_sync(scan: Callable[[Path], _Result], path: Path) -> _Result:
    """``scan(path)``, for a reader that must look at all of a host's sessions.

    Some hosts do not say what a fork was copied from, and looking for each log would be quadratic.
    An original is older than its fork, which was listed before the reading began, so one look
    serves all the logs of a sync. Outside a sync, nothing is kept.
    """
    kept = _cache.get({})
    if (scan, path) not in kept:
        kept[scan, path] = scan(path)
    result: _Result = kept[scan, path]
    return result
