"""One worktree's entries on disk, in immutable packs.

An entry is believed only while its file's state matches, so packs may be lost, repeated or read in
any order, and processes need not agree on anything.
"""

import os
import shutil
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from hashlib import sha256
from pathlib import Path
from zlib import crc32

import msgspec

from memo_plugin import files
from memo_plugin.code import facts
from memo_plugin.code.worktree import entries
from memo_plugin.code.worktree.entries import Entry
from memo_plugin.store import projects
from memo_plugin.store.exclusion import Exclusion
from memo_plugin.store.home import Home
from memo_plugin.text import redact

MAX_PACKS = 24
#: The cache of a worktree that nobody has opened for this long is deleted.
UNUSED_DAYS = 60
_DRAFT_SECONDS = 3600
#: In place of a key, it stands for every worktree.
ALL = "*"


def key(path: str) -> str:
    """Stands for a project or a worktree in the name of a cache's folder."""
    return sha256(path.encode("utf-8", "replace")).hexdigest()[:16]


def folders(home: Home) -> list[Path]:
    return list((home.path / "code").glob("*"))


def belongs(folder: Path, owner: str) -> bool:
    """The name tells, since the worktree itself may be gone."""
    return owner == ALL or owner in folder.name.split("-")


def discard(home: Home, owner: str) -> None:
    for folder in folders(home):
        if belongs(folder, owner):
            shutil.rmtree(folder, ignore_errors=True)
            for left in folder.glob("*"):
                files.erase(left)


def _age(path: Path) -> float:
    try:
        return time.time() - path.stat().st_mtime
    except OSError:
        return 0.0


class Cache:
    """The folder that holds one worktree's index."""

    def __init__(
        self, home: Home, root: str, patterns: Sequence[str], excluded: Sequence[str] = ()
    ) -> None:
        self._home = home
        #: The user's own patterns for secrets.
        self.patterns = patterns
        #: The folders that the user has excluded, of which nothing is listed.
        self.excluded = excluded
        inner = [one for one in excluded if projects.within([root], one)]
        versions = entries.VERSION, facts.VERSION, redact.VERSION, sys.byteorder, *patterns, *inner
        #: Ends the name of each file that was written under today's rules.
        self.stamp = key(repr(versions))
        self.folder = home.path / "code" / f"{key(projects.project(root))}-{key(root)}"
        #: The packs that this process has read or written, and how many entries each has.
        self._known: dict[str, int] = {}
        with suppress(OSError):
            os.utime(self.folder)

    def exclusion(self) -> Exclusion:
        return Exclusion(self.excluded, self._home)

    def lock(self, seconds: float) -> AbstractContextManager[None]:
        """Only spares two processes the same work."""
        return files.locked(self._home.locks / f"code-{self.folder.name}.lock", seconds)

    def news(self) -> list[tuple[str, Entry]]:
        """The entries of the packs that have appeared since the last call."""
        found: list[tuple[str, Entry]] = []
        for path in self.folder.glob(f"*.pack.{self.stamp}"):
            if path.name not in self._known:
                pack = _read(path)
                self._known[path.name] = len(pack)
                found += pack.items()
        return found

    def create(self) -> None:
        if not self.folder.is_dir():
            for other in folders(self._home):
                if _age(other) > UNUSED_DAYS * 86400:
                    shutil.rmtree(other, ignore_errors=True)
            self.folder.parent.mkdir(mode=0o700, exist_ok=True)
            self.folder.mkdir(mode=0o700, exist_ok=True)

    def save(self, batch: Mapping[str, Entry]) -> None:
        kept = {
            path: entry
            for path, entry in batch.items()
            if not entry.passing and redact.sanitize(path, self.patterns) == path
        }
        if kept:
            self.create()
            if not self._known:
                self._sweep()
            name, data = f"{os.urandom(8).hex()}.pack.{self.stamp}", msgspec.msgpack.encode(kept)
            files.write(self.folder / name, crc32(data).to_bytes(4) + data, durable=False)
            self._known[name] = len(kept)

    def compact(self, current: Mapping[str, Entry]) -> None:
        """Replace the known packs by one, once they are many or mostly out of date."""
        if len(self._known) <= MAX_PACKS and sum(self._known.values()) <= 2 * len(current):
            return
        old, self._known = self._known, {}
        self.save(current)
        for name in old:
            with suppress(OSError):
                (self.folder / name).unlink()

    def _sweep(self) -> None:
        """Delete what other rules wrote, which may hold secrets, and killed writers' drafts."""
        for path in self.folder.glob("*"):
            in_use = path.suffix == ".tmp" and _age(path) < _DRAFT_SECONDS
            if not (in_use or path.name.endswith(self.stamp)):
                with suppress(OSError):
                    path.unlink()


def _read(path: Path) -> dict[str, Entry]:
    with suppress(OSError):
        data = memoryview(path.read_bytes())
        if data[:4] == crc32(data[4:]).to_bytes(4):
            with suppress(msgspec.DecodeError):
                return msgspec.msgpack.decode(data[4:], type=dict[str, Entry])
        path.unlink()
    return {}
