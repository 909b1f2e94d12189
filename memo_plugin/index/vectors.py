"""The passages' vectors on disk, as one bit for each dimension.

They lie in a chain of files. Each is named for its first document, says where the next begins, and
is replaced atomically, so readers need neither a lock nor a manifest.
"""

import shutil
import struct
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pyroaring import AbstractBitMap

from memo_plugin import files

#: Raise it when the layout changes, or when any text would give other vectors.
VERSION = 1
#: A passage: its document, and the signs of its vector.
ROW = np.dtype([("doc", "<u4"), ("signs", "u1", 32)])
#: After a checksum: the version, the index's generation, and the file's range of documents.
_HEADER, _CHECKSUM = struct.Struct("<I16sII"), struct.Struct("<I")
#: A file with fewer rows takes the next batch too, so that single turns do not pile up files.
_FULL_ROWS = 30_000

Rows = NDArray[np.void]
#: Given the first document without vectors, returns the next batch's end and its rows.
Feed = Callable[[int], tuple[int, Rows]]


def rows(docs: NDArray[np.intp], vectors: NDArray[np.float32]) -> Rows:
    made = np.empty(len(docs), ROW)
    made["doc"], made["signs"] = docs, np.packbits(vectors > 0, axis=1)
    return made


class Part(NamedTuple):
    """One file's contents."""

    generation: str
    start: int
    end: int
    rows: Rows


class VectorFolder:
    """A folder of vectors that any number of processes may read and write.

    ``generation`` is always the index's, since documents may be numbered anew when that changes.
    """

    def __init__(self, folder: Path, locks: Path) -> None:
        self._folder, self._locks = folder, locks
        self._read: dict[int, tuple[tuple[int, int, int], Part]] = {}

    def parts(self, generation: str) -> list[Part]:
        """The chain, as far as it is whole. What follows a damaged file is made again."""
        found: list[Part] = []
        while (part := self._part(end(found))) and part.generation == generation:
            found.append(part)
        return found

    def append(self, generation: str, feed: Feed) -> bool:
        """Add one more batch. False if there was none."""
        # The text is read under the lock, so an erasure cannot pass between reading and writing.
        with self._lock():
            self._folder.mkdir(mode=0o700, exist_ok=True)
            parts = self.parts(generation)
            self._sweep(parts)
            start = end(parts)
            stop, added = feed(start)
            if stop <= start:
                return False
            if parts and len(parts[-1].rows) < _FULL_ROWS:
                start, added = parts[-1].start, np.concatenate([parts[-1].rows, added])
            self._write(Part(generation, start, stop, added))
            return True

    def purge(self, generation: str, dead: AbstractBitMap) -> None:
        """Leave no vector of a dead document in any file."""
        gone = np.frombuffer(dead.to_array(), np.uint32)
        with self._lock():
            parts = self.parts(generation)
            self._sweep(parts)
            for part in parts:
                kept = part.rows[~np.isin(part.rows["doc"], gone)]
                if len(kept) < len(part.rows):
                    self._write(part._replace(rows=kept))

    def discard(self) -> None:
        with self._lock():
            if self._folder.exists():
                shutil.rmtree(self._folder)

    def _lock(self) -> AbstractContextManager[None]:
        return files.locked(self._locks / "vectors.lock")

    def _path(self, start: int) -> Path:
        return self._folder / f"{start}.vectors"

    def _part(self, start: int) -> Part | None:
        try:
            status = self._path(start).stat()
            state = status.st_ino, status.st_size, status.st_mtime_ns
            if (known := self._read.get(start)) and known[0] == state:
                return known[1]
            part = _decoded(self._path(start).read_bytes())
        except OSError:
            return None
        if part is None or not start == part.start < part.end:
            return None
        self._read[start] = state, part
        return part

    def _write(self, part: Part) -> None:
        header = _HEADER.pack(VERSION, part.generation.encode(), part.start, part.end)
        body = header + part.rows.tobytes()
        # Not synced: a file that a power cut tears fails its checksum and is made again.
        files.write(self._path(part.start), _CHECKSUM.pack(zlib.crc32(body)) + body, durable=False)

    def _sweep(self, kept: list[Part]) -> None:
        """Delete what is not in the chain. The lock must be held."""
        for path in set(self._folder.glob("*")) - {self._path(part.start) for part in kept}:
            path.unlink(missing_ok=True)


def end(parts: list[Part]) -> int:
    """The first document that has not been given its vectors."""
    return parts[-1].end if parts else 0


def _decoded(data: bytes) -> Part | None:
    body = memoryview(data)[_CHECKSUM.size :]
    if len(body) < _HEADER.size or _CHECKSUM.unpack_from(data)[0] != zlib.crc32(body):
        return None
    version, generation, start, stop = _HEADER.unpack_from(body)
    if version != VERSION:
        return None
    name = generation.rstrip(b"\0").decode()
    return Part(name, start, stop, np.frombuffer(body[_HEADER.size :], ROW))
