"""Follows ``notes.jsonl``, parsing only the new lines if nothing else has changed."""

import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from memo_plugin import files
from memo_plugin.model import Json
from memo_plugin.notes import log
from memo_plugin.notes.log import Note
from memo_plugin.notes.trails import Notes
from memo_plugin.settings import Settings
from memo_plugin.store.projects import Folders


class _Stamp(NamedTuple):
    inode: int
    size: int
    modified: int
    #: It moves even when an editor puts the modification time back.
    changed: int


class _Read(NamedTuple):
    """The notes in the file's first ``size`` bytes."""

    notes: Notes
    settings: Settings
    stamp: _Stamp
    size: int
    checksum: int
    #: The number of the next line, and the time that it takes if it has none.
    line: int
    time: int | None
    #: Whether these lines will mean the same once more have been appended.
    settled: bool


class Reader:
    """Any thread may read. The notes that it gets never change."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._last: _Read | None = None
        self._lock = threading.Lock()

    def read(self, settings: Settings) -> Notes:
        with self._lock:
            try:
                stamp, last = self._stamp(), self._last
                if last and (last.stamp, last.settings) == (stamp, settings):
                    return last.notes
                data = self._path.read_bytes()
            except FileNotFoundError:
                self._last = None
                return Notes(log.Contents())
            # A file that has grown may have been edited as well, which only its bytes can tell.
            grown = None
            if last and last.settings == settings and _begins_with(data, last):
                grown = _continued(last, data[last.size :], stamp)
            self._last = grown or _whole(data, stamp, settings)
            return self._last.notes

    def append(self, records: Sequence[Note | Json]) -> None:
        """On disk when this returns. The caller holds the log's lock."""
        data, last = b"".join(map(log.encode, records)), self._last
        known = last is not None and self._path.exists() and last.stamp == self._stamp()
        files.append(self._path, data)
        with self._lock:
            # What was there is known, and so is what was added, so the file need not be read.
            if last and known and last is self._last:
                stamp = self._stamp()
                if (stamp.inode, stamp.size) == (last.stamp.inode, last.size + len(data)):
                    self._last = _continued(last, data, stamp)

    def _stamp(self) -> _Stamp:
        status = os.stat(self._path)
        return _Stamp(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def _begins_with(data: bytes, last: _Read) -> bool:
    return len(data) >= last.size and crc32(memoryview(data)[: last.size]) == last.checksum


def _parsed(data: bytes, stamp: _Stamp, settings: Settings, last: _Read | None) -> log.Contents:
    line, time = (last.line, last.time) if last else (1, None)
    contents = log.parse(data, stamp.modified // 10**6, line, time)
    for note in contents.notes.values():
        if note.author is None:  # written by hand, so never redacted
            contents.notes[note.id] = log.redacted(note, settings.redact_patterns)
    return contents


def _is_settled(data: bytes, contents: log.Contents) -> bool:
    return data[-1:] in (b"", b"\n") and not contents.dated_by_file


def _whole(data: bytes, stamp: _Stamp, settings: Settings) -> _Read:
    contents = _parsed(data, stamp, settings, None)
    notes = Notes(contents, Folders(settings.excluded_projects))
    line, settled = 1 + data.count(b"\n"), _is_settled(data, contents)
    return _Read(notes, settings, stamp, len(data), crc32(data), line, contents.time, settled)


def _continued(last: _Read, data: bytes, stamp: _Stamp) -> _Read | None:
    """``None`` if the new lines can only be understood together with the old."""
    if not last.settled:
        return None
    contents = _parsed(data, stamp, last.settings, last)
    if not (notes := last.notes.extended(contents)):
        return None
    return last._replace(
        notes=notes,
        stamp=stamp,
        size=last.size + len(data),
        checksum=crc32(data, last.checksum),
        line=last.line + data.count(b"\n"),
        time=contents.time,
        settled=_is_settled(data, contents),
    )
