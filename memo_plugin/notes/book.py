"""The notes of one home."""

import os
from functools import cached_property
from pathlib import Path

import numpy as np

from memo_plugin import files
from memo_plugin.errors import MemoError
from memo_plugin.index.build import Document
from memo_plugin.index.snapshot import Snapshot
from memo_plugin.notes import log
from memo_plugin.notes.log import Note
from memo_plugin.rank.corpus import Corpus
from memo_plugin.store.home import Home


class Notes:
    """The log as it stood at one moment."""

    def __init__(self, contents: log.Contents) -> None:
        self.contents = contents
        self.all = contents.notes
        self.by_id = {note.id: note for note in self.all}

    def visible(self, project: str | None) -> list[Note]:
        """A project's notes and the global ones; ``None`` means every project."""
        return [note for note in self.all if project is None or note.project in (None, project)]

    def _text(self, doc: int) -> str:
        return "\n".join([self.all[doc].text, *self.all[doc].tags])

    @cached_property
    def _snapshot(self) -> Snapshot:
        notes = enumerate(self.all)
        return Snapshot.of([Document(at, at + 1, 0, 0, n.time, self._text(at)) for at, n in notes])

    def corpus(self, notes: list[Note]) -> Corpus:
        """Each note is a group of one document, whose number is its place in ``all``."""
        wanted = {note.id for note in notes}
        allowed = np.array([False, *(note.id in wanted for note in self.all)])
        return Corpus(self._snapshot, self._text, allowed)


class Notebook:
    def __init__(self, home: Home) -> None:
        self.path = home.notes
        self._lock = home.locks / "notes.lock"
        self._cached = (b"", Notes(log.Contents()))
        self._state: tuple[int, ...] = ()

    def read(self) -> Notes:
        try:
            status = os.stat(self.path)
            state = (status.st_ino, status.st_size, status.st_mtime_ns)
            if state != self._state:
                data = self.path.read_bytes()
                if data != self._cached[0]:
                    self._cached = data, Notes(log.parse(data, status.st_mtime_ns // 10**6))
                self._state = state
        except FileNotFoundError:
            return Notes(log.Contents())
        return self._cached[1]

    def _writable(self) -> Notes:
        notes = self.read()
        if notes.contents.newer:
            raise MemoError(f"{self.path} was written by a newer Memo. Upgrade Memo to use it.")
        return notes

    def warnings(self) -> list[str]:
        contents, found = self.read().contents, []
        for lines, what in ((contents.broken, "unreadable"), (contents.newer, "of a newer Memo")):
            if lines:
                listed = ", ".join(map(str, lines[:10])) + ", …" * (len(lines) > 10)
                found.append(f"{self.path}: line {listed} is {what}; it is kept, but not searched")
        return found

    def add(self, text: str, tags: list[str], project: str | None, time: int) -> tuple[Note, bool]:
        """The note, and whether it was there already."""
        with files.locked(self._lock):
            notes = self._writable()
            for note in notes.all:
                if note.text == text and note.project == project:
                    return note, True
            note_id = "n" + os.urandom(5).hex()
            note = Note(v=log.VERSION, id=note_id, time=time, project=project, text=text, tags=tags)
            log.append(self.path, [note])
            return note, False

    def take_over(self, path: Path) -> list[str]:
        """Add another tool's notes as global ones, leaving its file alone. Returns warnings."""
        try:
            theirs = log.parse(path.read_bytes(), path.stat().st_mtime_ns // 10**6)
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            return [f"{path} could not be read: {error.strerror}"]
        if any(note.id not in self.read().by_id for note in theirs.notes):
            with files.locked(self._lock):
                known = self._writable().by_id
                log.append(self.path, [note for note in theirs.notes if note.id not in known])
        return [f"{path}: line {line} is unreadable" for line in theirs.broken[:10]]
