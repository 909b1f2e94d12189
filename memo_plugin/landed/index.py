"""The fingerprints of the lines and names that HEAD holds, and that its commits added and removed.

It is derived, and lies with the working tree's index of code, so it is erased with that. It lists
git's objects, which never change. Following HEAD therefore means dropping the objects that HEAD no
longer reaches and reading the new ones, whether a commit, a rebase or a checkout moved it.
"""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from zlib import crc32

import msgspec

from memo_plugin import files, git
from memo_plugin.code.worktree import disk
from memo_plugin.code.worktree.cache import Cache
from memo_plugin.errors import Busy
from memo_plugin.landed.tables import Index
from memo_plugin.store import projects
from memo_plugin.viewpoint import Viewpoint

VERSION = 1


def current(view: Viewpoint, seconds: float) -> Index | None:
    """The index of the caller's HEAD, if it can be had in about that time.

    Git runs only if HEAD has moved. What was read in the time is kept for the next call. With no
    time, the index is used only if it is current.
    """
    if view.excluded or not (position := _position(view.root)):
        return None
    cache = Cache(
        view.home, view.root, view.settings.redact_patterns, view.settings.excluded_projects
    )
    path = cache.folder / f"landed-{VERSION}.{cache.stamp}"
    index = _shared(path, disk.state(str(path)))
    if seconds and index.position != position:
        lock = view.home.locks / f"landed-{cache.folder.name}.lock"
        with suppress(Busy, OSError, git.GitError), files.locked(lock, seconds):
            index = _load(path if path.exists() else _nearest(path))
            if index.position != position or not path.exists():
                from memo_plugin.landed.update import Update  # slow to import, and seldom needed

                Update(view, index, seconds).run(position)
                data = msgspec.msgpack.encode(index)
                cache.create()
                files.remove_drafts(path)
                files.write(path, crc32(data).to_bytes(4) + data, durable=False)
    return index if index.position == position and not index.lacking else None


def _position(root: str) -> str | None:
    """HEAD, and how deep the clone is, since a fetch may deepen it without moving HEAD."""
    if not (head := projects.head_commit(root)):
        return None
    with suppress(OSError):
        head += f" {crc32(Path(projects.git_folder(root) or root, 'shallow').read_bytes())}"
    return head


def _nearest(path: Path) -> Path:
    """The index of another working tree of the project, which has most of the same objects."""
    project = path.parent.name.partition("-")[0]
    return next(path.parent.parent.glob(f"{project}-*/{path.name}"), path)


@lru_cache(maxsize=2)
def _shared(path: Path, state: disk.State | None) -> Index:
    """For a front end that stays open. Nothing may change what this returns."""
    return _load(path)


def _load(path: Path) -> Index:
    with suppress(OSError, msgspec.DecodeError):
        data = memoryview(path.read_bytes())
        if data[:4] == crc32(data[4:]).to_bytes(4):
            return msgspec.msgpack.decode(data[4:], type=Index)
    return Index()
