"""Atomic writes and locks between processes."""

import errno
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path, PurePath
from typing import BinaryIO

from memo_plugin.errors import Busy, Unavailable
from memo_plugin.text.unicode import from_utf8

LOCK_SECONDS = 120.0
#: The longest that the work at hand waits for any lock.
patience = ContextVar("patience", default=LOCK_SECONDS)
#: The pauses between tries to replace a file.
_RETRY_SECONDS = (0.005, 0.02, 0.1, 0.4)
_MOST_SETTINGS_BYTES = 2**20


def now() -> int:
    return time.time_ns() // 10**6


def private(path: str, flags: int) -> int:
    """An ``opener`` for files that only the user may read."""
    return os.open(path, flags, 0o600)


def sync_folder(folder: Path) -> None:
    """Make a new or renamed entry durable. Windows cannot open a folder, and need not."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """Write a file that appears whole or not at all. A link and a file's mode are kept."""
    path = Path(os.path.realpath(path))
    draft = path.with_name(f"{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with open(draft, "xb", opener=private) as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            draft.chmod(path.stat().st_mode & 0o7777)
        _replace(draft, path)
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise
    if durable:
        sync_folder(path.parent)


def _replace(draft: Path, path: Path) -> None:
    """Windows refuses while anyone reads the file, which seldom takes more than a moment."""
    for seconds in _RETRY_SECONDS:
        with suppress(PermissionError):
            return os.replace(draft, path)
        time.sleep(seconds)
    return os.replace(draft, path)


def erase(path: Path) -> None:
    """Leave nothing of what a file holds, or raise ``Busy``.

    Windows does not delete a file that a process has open, but lets it be emptied unless that
    process has forbidden writing. Memo's own never do.
    """
    try:
        path.unlink(missing_ok=True)
    except PermissionError:
        try:
            if path.stat().st_size:
                os.truncate(path, 0)
        except PermissionError:
            raise Busy(
                f"{path} can be neither deleted nor emptied, so its text is still on disk. Close "
                "the program that holds it, or make it writable, and run `memo sync` to finish."
            ) from None


def settings_text(path: str) -> str:
    """Another program's settings, or nothing. A pipe or a device is not waited for."""
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            return from_utf8(file.read(_MOST_SETTINGS_BYTES))
    return ""


def sqlite_uri(path: PurePath) -> str:
    """SQLite takes no server's name in a URI, so that of a UNC path goes into the URI's path."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else "file://" + uri.removeprefix("file:")


def write(path: Path, data: bytes, *, durable: bool = True) -> None:
    with replacing(path, durable=durable) as file:
        file.write(data)


def remove_drafts(path: Path) -> None:
    """Delete what killed writers of a file left. The caller holds that file's lock."""
    path = Path(os.path.realpath(path))
    for draft in path.parent.glob(f"{path.name}.{'[0-9a-f]' * 8}.tmp"):
        draft.unlink(missing_ok=True)


@contextmanager
def waiting(seconds: float) -> Iterator[None]:
    """Within this, a lock that is not had in time raises ``Busy``."""
    token = patience.set(seconds)
    try:
        yield
    finally:
        patience.reset(token)


def append(path: Path, data: bytes) -> None:
    """Add whole lines, which are on disk when this returns. The caller holds a lock."""
    with open(path, "a+b", buffering=0, opener=private) as file:
        size = file.seek(0, os.SEEK_END)
        if size:
            file.seek(size - 1)
            data = data if file.read(1) == b"\n" else b"\n" + data
        try:
            while data:
                data = data[file.write(data) :]
            os.fsync(file.fileno())
        except OSError:
            file.truncate(size)  # a full disk must not leave half a line
            raise
    if not size:
        sync_folder(path.parent)


@contextmanager
def locked(path: Path, seconds: float = LOCK_SECONDS) -> Iterator[None]:
    """Exclude other processes and threads. The system frees the lock if its holder dies."""
    import filelock  # slow to import, and readers never need it

    if not path.parent.is_dir():  # filelock would make it again, and open to every user
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(path.parent))
    # A marker file in place of the system's lock would outlive a holder that is killed.
    lock = filelock.FileLock(path, mode=0o600, fallback_to_soft=False)
    try:
        lock.acquire(timeout=min(seconds, patience.get()), poll_interval=0.004)
    except filelock.Timeout:
        raise Busy(f"Another Memo process holds {path}. Nothing is lost; try again.") from None
    except OSError as error:
        if error.errno not in (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP):
            raise
        raise Unavailable(
            f"The file system of {path} has no locks, so nothing is written. Nothing is lost.",
            culprit=path,
            hint="Move the home to a local disk, and set MEMO_HOME to it.",
        ) from None
    try:
        yield
    finally:
        lock.release()
