"""Reading a working tree's files safely, and telling whether one has changed."""

import os
import stat

#: Size, modification time, change time and inode. No program can set the change time back.
State = tuple[int, int, int, int]

_FLAGS = os.O_RDONLY | sum(getattr(os, f"O_{n}", 0) for n in ("NOFOLLOW", "NONBLOCK", "BINARY"))
_SECOND = 10**9
#: One tick of a file system's clock, with room to spare: the kernel's, and FAT's.
_FINE_TICK, _COARSE_TICK = _SECOND // 20, 3 * _SECOND


def state(path: str) -> State | None:
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def settled(known: State, seen: int) -> bool:
    """Whether any edit after ``seen`` must change the state. One in the same tick need not."""
    changed = known[1] if os.name == "nt" else known[2]  # Windows gives the time of creation
    return changed + (_FINE_TICK if changed % _SECOND else _COARSE_TICK) < seen


def read(path: str, most: int) -> bytes:
    """The start of a regular file. A link or a FIFO that took its place raises ``OSError``."""
    descriptor = os.open(path, _FLAGS)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(f"{path} is not a regular file")
        with open(descriptor, "rb", closefd=False) as file:
            return file.read(min(most, status.st_size + 1))
    finally:
        os.close(descriptor)


def read_inside(root: str, path: str, most: int) -> bytes:
    """Empty if the file is gone, or if a folder on the way has become a link since the listing."""
    folder = os.path.dirname(path)
    while folder:
        if os.path.islink(os.path.join(root, folder)):
            return b""
        folder = os.path.dirname(folder)
    try:
        return read(os.path.join(root, path), most)
    except OSError:
        return b""
