"""Reading and writing the notes of one home."""

import os
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from msgspec.structs import replace

from memo_plugin import files
from memo_plugin.model import Json
from memo_plugin.notes import log
from memo_plugin.notes.log import Note
from memo_plugin.notes.trails import Notes
from memo_plugin.notes.uses import Uses
from memo_plugin.settings import Settings, load
from memo_plugin.store import withheld
from memo_plugin.store.exclusion import Exclusion
from memo_plugin.store.home import Home, too_new
from memo_plugin.text.private import masks
from memo_plugin.text.redact import sanitize
from memo_plugin.text.unicode import from_utf8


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
    """Any thread may read. The notes that it gets never change.

    If the file is not ``redacted`` by today's rules, each note is as it is read.
    """

    def __init__(self, home: Home, *, redacted: bool = True) -> None:
        self._home, self._path, self._redacted = home, home.notes, redacted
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
                return Notes(log.Contents(), Exclusion(settings.excluded_projects, self._home))
            # A file that has grown may have been edited as well, which only its bytes can tell.
            grown = None
            if last and last.settings == settings and _begins_with(data, last):
                grown = _continued(last, data[last.size :], stamp)
            self._last = grown or _whole(data, stamp, settings, self._home, self._redacted)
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


def _whole(data: bytes, stamp: _Stamp, settings: Settings, home: Home, redacted: bool) -> _Read:
    contents = _parsed(data, stamp, settings, None)
    if not redacted:
        patterns = settings.redact_patterns
        contents.notes = {id: log.redacted(one, patterns) for id, one in contents.notes.items()}
    notes = Notes(contents, Exclusion(settings.excluded_projects, home))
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


class Notebook:
    """The log is read again whenever its file has changed, since a person may edit it."""

    def __init__(self, home: Home) -> None:
        self.path = home.notes
        self.uses = Uses(home)
        self._home = home
        self._reader = Reader(home)
        #: Whether ``upgrade`` changed the log.
        self.upgraded = False

    def read(self) -> Notes:
        return self._reader.read(load(self._home.config))

    @contextmanager
    def _writing(self) -> Iterator[Notes]:
        with files.locked(self._home.locks / "notes.lock"):
            notes = self.read()
            if notes.newer:
                raise too_new(self.path)
            yield notes

    def warnings(self) -> list[str]:
        notes, found = self.read(), []
        for lines, what in ((notes.broken, "unreadable"), (notes.newer, "of a newer Memo")):
            if lines:
                listed = ", ".join(map(str, lines[:10])) + (", …" if len(lines) > 10 else "")
                found.append(f"{self.path}: line {listed} is {what}; it is kept, but not searched")
        return found

    def add(self, note: Note, prepare: Callable[[Note, Notes], Note | None]) -> Note:
        """Save a note, unless ``prepare``, which runs under the lock, returns another to use."""
        with self._writing() as notes:
            if known := prepare(note, notes):
                return known
            old = notes.by_id.get(note.replaces or "")
            note.rival = old is not None and notes.successor(old) is not None
            self._reader.append([note])
            return note

    def record(self, event: Json, time: int) -> None:
        with self._writing():
            self._reader.append([{"v": log.VERSION, "time": time} | event])

    def merge(self, theirs: Iterable[Note], patterns: Sequence[str]) -> int:
        """Add the notes from elsewhere that are neither here nor erased. Returns how many."""
        theirs = list(theirs)
        linked = {note.replaces for note in theirs} | {n.id for n in theirs if n.replaces}

        def missing(notes: Notes) -> list[Note]:
            unknown = [note for note in theirs if note.id not in notes.by_id]
            erased = withheld.read(self._home).notes if unknown else ()
            # An erased note keeps its place in a trail, or what it replaced would be current.
            return [
                log.emptied(note) if note.id in erased else log.redacted(note, patterns)
                for note in unknown
                if note.id not in erased or (note.id in linked and note.erased)
            ]

        if not missing(self.read()):
            return 0
        with self._writing() as notes:
            fresh = missing(notes)
            # The same statement, saved in both homes, is one note unless a trail hangs on it.
            here = {(note.project, note.text) for note in notes.current(None)}
            fresh = [n for n in fresh if n.id in linked or (n.project, n.text) not in here]
            if fresh:
                self._reader.append(fresh)
        return sum(not (note.hidden or note.erased) for note in fresh)

    def has_renamed(self, note: Note) -> bool:
        """Whether a note of an older export is known here, or was erased, under its timed id."""
        if note.author or not masks(note.text) or (new := log.timed_id(note)) == note.id:
            return False
        return new in self.read().by_id or new in withheld.read(self._home).notes

    def put(self, theirs: Sequence[Note]) -> None:
        """Add colleagues' notes, or overwrite them in place. What is hidden here stays hidden."""
        with self._writing() as notes:
            erased = withheld.read(self._home).notes
            fresh, changed = [], {}
            for note in theirs:
                note = log.emptied(note) if note.id in erased else note
                old = notes.by_id.get(note.id)
                if old is None:
                    fresh.append(note)
                elif old != (note := replace(note, hidden=old.hidden)):
                    changed[note.id] = log.encode(note).strip()
            if changed:
                self._rewrite_locked(lambda raw, note: changed.get(note.id, raw) if note else raw)
            if fresh:
                self._reader.append(fresh)

    def remove(self, ids: Collection[str]) -> None:
        """Drop notes from their trails, so that what they replaced is current again."""
        self._rewrite(lambda raw, note: b"" if note and note.id in ids else raw)

    def take_over(self, path: Path, patterns: Sequence[str]) -> list[str]:
        """Add another tool's notes as global ones, leaving its file alone. Returns warnings."""
        try:
            theirs = log.parse(path.read_bytes(), path.stat().st_mtime_ns // 10**6, by_time=True)
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            return [f"{path} could not be read: {error.strerror}"]
        record = withheld.read(self._home)
        if theirs.renamed:
            self._rename_masked(theirs.renamed)
        known = self.read().by_id.keys() | record.notes if theirs.renamed else ()
        taken = {new for former, new in theirs.renamed.items() if former in known}
        notes = [note for note in theirs.notes.values() if note.id not in taken]
        self.merge(
            [n for n in notes if n.time > record.purged and not record.paused_at(n.time)], patterns
        )
        return [f"{path}: line {line} is unreadable" for line in theirs.broken[:10]]

    def _rename_masked(self, renamed: dict[str, str]) -> None:
        """An id that follows from a note's text would confirm a guess at what is masked in it."""
        here = self.read().by_id
        for former, new in renamed.items():
            if former in here and new not in here and masks(here[former].text):
                self._rename(former, new)

    def _rename(self, former: str, new: str) -> None:
        """Also in the notes and the events that name it."""
        self._rewrite(lambda raw, _: raw.replace(former.encode(), new.encode()))
        if use := self.uses.read().get(former):
            self.uses.merge({new: use})
            self.uses.forget([former])

    def _rewrite(self, change: Callable[[bytes, Note | None], bytes]) -> int:
        """Pass each line through ``change``, atomically. Returns how many lines changed."""
        with self._writing():
            return self._rewrite_locked(change)

    def _rewrite_locked(self, change: Callable[[bytes, Note | None], bytes]) -> int:
        files.remove_drafts(self.path)
        if not self.path.exists():
            return 0
        data = self.path.read_bytes()
        contents = log.parse(data, self.path.stat().st_mtime_ns // 10**6)
        old = dict(log.lines(data))
        new = [change(raw, contents.notes.get(contents.ids.get(at, ""))) for at, raw in old.items()]
        changed = sum(line != raw for line, raw in zip(new, old.values(), strict=True))
        if changed:
            files.write(self.path, b"".join(line + b"\n" for line in new if line))
        return changed

    def erase(self, ids: Collection[str], is_erased: Callable[[str], bool]) -> None:
        """``is_erased`` tells the projects that no record of a move may name."""

        def blank(raw: bytes, note: Note | None) -> bytes:
            if note is None:
                return log.without_moves(raw, is_erased)
            if note.id not in ids:
                return raw
            # What a colleague's note replaces may be yet to arrive.
            awaited = note.member is not None and note.replaces
            if not awaited and all(n.id in ids for n in self.read().trail(note)):
                return b""
            kept = {"v": note.v, "id": note.id, "time": note.time, "replaces": note.replaces}
            kept |= {flag: True for flag in ("rival", "withdrawn") if getattr(note, flag)}
            kept |= {"member": note.member} if note.member is not None else {}
            return log.encode(kept | {"erased": True}).strip()

        self._rewrite(blank)
        self.uses.forget(ids)

    def clear(self, ids: Collection[str]) -> None:
        """Drop these notes and every line that is no note. One that was saved meanwhile stays."""
        self._rewrite(
            lambda raw, note: raw if note and not note.erased and note.id not in ids else b""
        )
        self.uses.forget(None)

    def upgrade(self) -> None:
        """Apply today's rules to the notes of an older Memo."""
        if os.access(self._home.path, os.W_OK) and not self.read().newer:
            # Not the person's own patterns: `memo redact` applies those, when they ask for it.
            self.upgraded = self.redact((), handwritten=False) > 0
        else:
            self._reader = Reader(self._home, redacted=False)

    def redact(self, patterns: Sequence[str], *, handwritten: bool = True) -> int:
        """A ``handwritten`` line has no id. It is redacted whenever it is read, in any case."""

        def clean(raw: bytes, note: Note | None) -> bytes:
            if note is None:
                text = from_utf8(raw)
                is_event = not log.parse(raw, 0).broken
                return (
                    raw
                    if is_event or sanitize(text, patterns) == text
                    else sanitize(text, patterns).encode()
                )
            if not handwritten and note.author is None and b'"id"' not in raw:
                return raw
            cleaned = log.redacted(note, patterns)
            return raw if cleaned == note else log.encode(cleaned).strip()

        return self._rewrite(clean)
