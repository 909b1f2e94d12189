"""What the index of a branch holds. Hooks read it, so nothing here needs numpy."""

import hashlib
from bisect import bisect_left
from collections.abc import Collection
from functools import cached_property

import msgspec

#: A larger file is generated or data.
MOST_FILE_BYTES = 500_000
_SHA1_CHARS = 40


class Table(msgspec.Struct):
    """Which of some objects have each fingerprint. Both columns are sorted by fingerprint."""

    keys: memoryview = msgspec.field(default_factory=lambda: memoryview(b""))
    owners: memoryview = msgspec.field(default_factory=lambda: memoryview(b""))

    def find(self, wanted: Collection[int]) -> dict[int, list[int]]:
        keys, owners = self.keys.cast("q"), self.owners.cast("i")
        found, size = {}, len(keys)
        for key in wanted:
            start = bisect_left(keys, key)
            if start < size and keys[start] == key:
                end = start + 1
                if end < size and keys[end] == key:
                    end = bisect_left(keys, key + 1, end)
                found[key] = owners[start:end].tolist()
        return found


class Commit(msgspec.Struct, array_like=True, frozen=True, gc=False):
    hash: str
    #: When it was committed, in epoch milliseconds. The author's date survives an amend.
    time: int


class File(msgspec.Struct, array_like=True, frozen=True, gc=False):
    blob: str
    path: str


class Index(msgspec.Struct, dict=True):
    """One state of a branch."""

    #: HEAD when it was made. It is empty while objects remain to be read.
    position: str = ""
    #: Git could not give all of it, as in a partial clone, or the tree is too large.
    lacking: bool = False
    #: Hashes of the paths that have, or once had, a private span.
    private: set[int] = set()
    #: The time of the last commit, and the time until which the history is cut off, if it is.
    latest: int = 0
    horizon: int = 0
    commits: list[Commit] = []
    added: Table = msgspec.field(default_factory=Table)
    removed: Table = msgspec.field(default_factory=Table)
    files: list[File] = []
    held: Table = msgspec.field(default_factory=Table)

    @cached_property
    def _blobs(self) -> dict[str, str]:
        return {one.path: one.blob for one in self.files}

    def has(self, path: str, data: bytes) -> bool:
        """Whether the branch has a file with just these bytes."""
        blob = self._blobs.get(path, "")
        name = "sha1" if len(blob) == _SHA1_CHARS else "sha256"
        return (
            hashlib.new(name, b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
            == blob
        )
