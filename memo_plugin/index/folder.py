"""An index on disk: immutable segments, and one small manifest that is swapped atomically.

Most processes only read the manifest. So the segments' code, and numpy with it, is imported by the
functions that open or write one.
"""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import msgspec
from pyroaring import AbstractBitMap, FrozenBitMap

from memo_plugin import files
from memo_plugin.errors import Busy, Damaged
from memo_plugin.index import layout
from memo_plugin.index.texts import Document
from memo_plugin.text import terms

if TYPE_CHECKING:
    from memo_plugin.index.segment import Segment
    from memo_plugin.index.snapshot import Snapshot

#: Every query looks each of its terms up in every segment.
MAX_SEGMENTS = 8
#: A segment of this size came from an import or a first sync, not from a few turns.
_LARGE_BYTES = 1_000_000

#: Given the first number that is not indexed, returns the next batch's end and its documents.
Feed = Callable[[int], tuple[int, Sequence[Document]]]


class _SegmentFile(msgspec.Struct, frozen=True):
    name: str
    start: int
    end: int
    size: int
    #: While size and time stand, nobody has touched the file, and opening need not read it all.
    modified: int


class Manifest(msgspec.Struct, frozen=True):
    """The manifest lists the segments that make up the index, in document order."""

    #: The versions of the layout and of the terms, and whose data is indexed.
    stamp: str
    #: New with each rebuild, after which a document's number may mean something else.
    generation: str
    segments: tuple[_SegmentFile, ...] = ()

    @property
    def end(self) -> int:
        return self.segments[-1].end if self.segments else 0


def holds_documents(folder: Path) -> bool:
    """Whether a folder has any segment, of whichever owner and version."""
    return any(folder.glob("*.segment"))


def clear_orphan(folder: Path, data: Path) -> None:
    """Delete an index if the file that it was derived from is gone."""
    # Listed first, so that nothing is taken from a process that is just making both anew.
    stale = list(folder.glob("*"))
    if data.exists():
        return
    for path in stale:
        path.unlink(missing_ok=True)


def in_memory(feed: Feed) -> "Snapshot":
    """Index all that ``feed`` gives, and write nothing."""
    from memo_plugin.index.build import build
    from memo_plugin.index.segment import Segment
    from memo_plugin.index.snapshot import Snapshot

    segments: list[Segment] = []
    start, (end, documents) = 0, feed(0)
    while end > start:
        build(file := BytesIO(), start, end, documents)
        segments.append(Segment(file))
        start, (end, documents) = end, feed(end)
    return Snapshot().advanced(segments, FrozenBitMap())


def _due_for_merge(entries: Sequence[_SegmentFile], most: int) -> Sequence[_SegmentFile]:
    """The newest segments, if it is time to merge them."""
    sizes = [entry.size for entry in entries]
    # Merging starts at the first segment that is no larger than all the later ones together.
    outweighed = (at for at, size in enumerate(sizes) if size <= sum(sizes[at + 1 :]))
    due = entries[min(next(outweighed, len(sizes)), MAX_SEGMENTS - 1) :]
    # A bulk load passes a higher ``most``. Once it ends, its large segments are merged at once,
    # or some later turn would have to wait for that.
    large = most <= MAX_SEGMENTS and sum(entry.size >= _LARGE_BYTES for entry in due) > 1
    if len(due) > 1 and (large or len(entries) > most):
        return due
    return ()


class Index:
    """A folder that any number of processes may read and write.

    Readers take no lock. Writers take one to append and another to merge, so that a long merge
    does not hold up an append.
    """

    def __init__(self, folder: Path, owner: str, locks: Path) -> None:
        """``owner`` names the data that is indexed. An index of other data is as good as none."""
        self.folder = folder
        self._stamp = f"{layout.VERSION}.{terms.VERSION}.{owner}"
        self._locks = locks
        self._opening = threading.Lock()
        self._open: dict[_SegmentFile, tuple[Segment, tuple[int, int]]] = {}
        self._latest: tuple[str, Snapshot | None] = ("", None)

    def manifest(self) -> Manifest:
        try:
            with open(os.path.join(self.folder, "manifest.json"), "rb", buffering=0) as file:
                manifest = msgspec.json.decode(file.read(), type=Manifest)
        except FileNotFoundError:
            return Manifest(self._stamp, "")
        except (msgspec.DecodeError, UnicodeError):
            raise Damaged(
                f"The index manifest in {self.folder} is damaged.", culprit=self.folder
            ) from None
        # Each segment must begin where the one before it ends.
        ends = [0, *(part.end for part in manifest.segments)]
        if [part.start for part in manifest.segments] != ends[:-1]:
            raise Damaged(f"The index manifest in {self.folder} is damaged.", culprit=self.folder)
        return manifest if manifest.stamp == self._stamp else Manifest(self._stamp, "")

    def _segment(self, entry: _SegmentFile) -> "Segment":
        from memo_plugin.index.segment import Segment

        path = os.path.join(self.folder, entry.name)
        status = os.stat(path)
        state = (status.st_size, status.st_mtime_ns)
        known = self._open.get(entry)
        if known and known[1] == state:
            return known[0]
        opened = Segment(open(path, "rb", buffering=0), entry.name)  # noqa: SIM115
        if (opened.start, opened.end) != (entry.start, entry.end):
            raise Damaged(
                f"Index segment {entry.name} is not the one that the manifest names.", culprit=path
            )
        if state != (entry.size, entry.modified):
            opened.verify()
        self._open[entry] = opened, state
        return opened

    def _segments(self) -> tuple[Manifest, list["Segment"]]:
        manifest = self.manifest()
        while True:
            try:
                segments = [self._segment(entry) for entry in manifest.segments]
            except FileNotFoundError as error:
                # Either another process merged it away just now, or it is lost.
                stale, manifest = manifest, self.manifest()
                if manifest == stale:
                    raise Damaged(
                        f"Index segment {error.filename} is missing.", culprit=error.filename
                    ) from None
            else:
                self._open = {entry: self._open[entry] for entry in manifest.segments}
                return manifest, segments

    def snapshot(self, dead: Callable[[], AbstractBitMap]) -> "Snapshot":
        """``dead`` is called after the segments are chosen, so that it is never older than they."""
        from memo_plugin.index.snapshot import Snapshot

        with self._opening:
            manifest, segments = self._segments()
            generation, latest = self._latest
            removed = dead()
            if latest is None or generation != manifest.generation or latest.end > manifest.end:
                latest = Snapshot()
            if tuple(segments) != latest.segments or removed != latest.dead:
                latest = latest.advanced(segments, removed)
            self._latest = manifest.generation, latest
            return latest

    def _lock(self, job: str, seconds: float = files.LOCK_SECONDS) -> AbstractContextManager[None]:
        return files.locked(self._locks / f"{self.folder.name}-{job}.lock", seconds)

    def _write(self, start: int, end: int, fill: Callable[[BinaryIO], None]) -> _SegmentFile:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        path = self.folder / f"{start}-{end}-{os.urandom(4).hex()}.segment"
        # Not synced: a segment that a power cut tears fails its checksums and is made again.
        with files.replacing(path, durable=False) as file:
            fill(file)
        status = path.stat()
        return _SegmentFile(path.name, start, end, status.st_size, status.st_mtime_ns)

    def _publish(self, generation: str, segments: Sequence[_SegmentFile]) -> None:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        manifest = Manifest(self._stamp, generation or os.urandom(8).hex(), tuple(segments))
        files.write(self.folder / "manifest.json", msgspec.json.encode(manifest), durable=False)

    def begin(self, seconds: float = files.LOCK_SECONDS) -> bool:
        """Publish an empty index, to tell a new one from a lost one. False if one exists."""
        with self._lock("append", seconds):
            if self.manifest().generation:
                return False
            self._publish("", [])
            return True

    def append(self, feed: Feed, seconds: float = files.LOCK_SECONDS) -> bool:
        """Index one more batch. False if there was none."""
        from memo_plugin.index.build import build

        with self._lock("append", seconds):
            manifest = self.manifest()
            start = manifest.end
            end, documents = feed(start)
            if end <= start:
                return False
            added = self._write(start, end, lambda file: build(file, start, end, documents))
            self._publish(manifest.generation, [*manifest.segments, added])
            return True

    def compact(self, dead: Callable[[], AbstractBitMap], most: int = MAX_SEGMENTS) -> None:
        """Merge if there are more than ``most`` segments, unless another process is at it.

        The newest are merged until each segment outweighs all that follow it, so a document is
        rewritten a logarithmic number of times, and a new turn seldom stirs a large segment.
        """
        if _due_for_merge(self.manifest().segments, most):
            with suppress(Busy), self._lock("merge", 0):
                if entries := _due_for_merge(self.manifest().segments, most):
                    self._merge(entries, dead())

    def purge(self, dead: AbstractBitMap) -> None:
        """Rewrite the segments that still hold dead documents, so that no file has their terms."""
        with self._lock("merge"):
            with self._lock("append"):
                entries = self.manifest().segments
                self._sweep(entries)  # first, since a rewrite needs room
            for entry in entries:
                inside = dead & type(dead)(range(entry.start, entry.end))
                if not inside:
                    continue
                groups = self._open_segments([entry])[0].columns()[0].group
                if any(groups[number - entry.start] for number in inside):
                    self._merge([entry], dead)
            # A sweep passes over what it cannot delete, and an erasure must not.
            with self._lock("append"):
                for path in self._strays(self.manifest().segments):
                    files.erase(path)

    def _open_segments(self, entries: Sequence[_SegmentFile]) -> list["Segment"]:
        """With the merge lock held nobody removes a segment, so one that is missing is lost."""
        try:
            with self._opening:
                return [self._segment(entry) for entry in entries]
        except FileNotFoundError as error:
            raise Damaged(
                f"Index segment {error.filename} is missing.", culprit=error.filename
            ) from None

    def _merge(self, entries: Sequence[_SegmentFile], dead: AbstractBitMap) -> None:
        from memo_plugin.index.build import merge

        start, end, segments = entries[0].start, entries[-1].end, self._open_segments(entries)
        merged = self._write(start, end, lambda file: merge(file, segments, dead))
        with self._lock("append"):
            manifest = self.manifest()
            kept = list(manifest.segments)
            if set(entries) <= set(kept):
                at = kept.index(entries[0])
                kept[at : at + len(entries)] = [merged]
                self._publish(manifest.generation, kept)
            self._sweep(kept)

    def _strays(self, kept: Sequence[_SegmentFile]) -> list[Path]:
        names = {"manifest.json", *(entry.name for entry in kept)}
        return [path for path in self.folder.glob("*") if path.name not in names]

    def _sweep(self, kept: Sequence[_SegmentFile]) -> None:
        """Delete merged segments and what killed writers left. Both locks must be held."""
        for path in self._strays(kept):
            with suppress(OSError):  # Windows keeps a file that a reader has open
                path.unlink()

    @contextmanager
    def _both_locks(self, seconds: float = files.LOCK_SECONDS) -> Iterator[None]:
        with self._lock("merge", seconds), self._lock("append", seconds):
            yield

    def tidy(self) -> None:
        """Delete what killed writers left, unless a live one is at work."""
        if self._strays(self.manifest().segments):
            with suppress(Busy, OSError), self._both_locks(0):
                self._sweep(self.manifest().segments)

    def discard(self) -> None:
        """Start again from nothing."""
        with self._both_locks():
            (self.folder / "manifest.json").unlink(missing_ok=True)
            self._sweep([])
            self._publish("", [])  # last, since a full disk has room only now

    def verify(self) -> None:
        with self._opening:
            _, segments = self._segments()
        for part in segments:
            part.verify()
