"""The files of a vault that is kept current. None is changed if it was saved since it was read."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from memo_plugin import files
from memo_plugin.errors import Invalid, TooLarge, Unavailable

TRASH = ".trash/"
MAX_BYTES = 2**20
Stamp = tuple[int, int, int]


def stamp(path: str | Path) -> Stamp | None:
    try:
        status = os.lstat(path)
    except FileNotFoundError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def _walk(folder: str, prefix: str) -> Iterator[tuple[str, Stamp]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            name = prefix + entry.name
            if entry.name.startswith(".") and f"{name}/" != TRASH:
                continue
            if entry.is_dir(follow_symlinks=False):
                with suppress(PermissionError, FileNotFoundError):
                    yield from _walk(entry.path, f"{name}/")
            elif name.lower().endswith(".md") and (found := stamp(entry.path)):
                yield name, found


@dataclass
class Folder:
    """``stamps`` has each page as it was listed, or as this object has since written it."""

    path: Path
    stamps: dict[str, Stamp]
    written: int = 0
    removed: int = 0

    @classmethod
    def listed(cls, path: Path) -> "Folder":
        return cls(path, dict(sorted(_walk(str(path), ""))))

    def read(self, name: str) -> bytes:
        path = self.path / name
        if path.is_symlink() or not path.is_file():
            raise Invalid("It is a link or a special file.", hint="Put the page itself there.")
        if self.stamps[name][1] > MAX_BYTES * (16 if name.startswith("about/") else 1):
            raise TooLarge("It is over 1 MB.", hint="Keep what is worth a note.")
        try:
            return path.read_bytes()
        except OSError as error:
            raise Unavailable(f"It cannot be read: {error.strerror}.") from None

    def saved(self, name: str) -> int:
        return self.stamps[name][0] // 10**6

    def write(self, name: str, data: bytes, *, keep_time: bool = False) -> bool:
        path, before = self.path / name, self.stamps.get(name)
        if stamp(path) != before:
            return False
        path.parent.mkdir(mode=0o700, exist_ok=True)
        files.write(path, data, durable=False)
        if keep_time and before:
            os.utime(path, ns=(before[0], before[0]))
        if (after := stamp(path)) and after[1] == len(data):
            self.stamps[name] = after
        self.written += 1
        return True

    def remove(self, name: str) -> None:
        if stamp(self.path / name) == self.stamps[name]:
            files.erase(self.path / name)
            del self.stamps[name]
            self.removed += 1

    def rename(self, name: str, new: str) -> None:
        (self.path / new).parent.mkdir(mode=0o700, exist_ok=True)
        (self.path / name).rename(self.path / new)
        self.stamps[new] = self.stamps.pop(name)
