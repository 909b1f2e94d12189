"""An item of the queue, and how it gets an id that lasts."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2b

import msgspec

from memo_plugin import files
from memo_plugin.model import Json
from memo_plugin.notes.log import Note
from memo_plugin.notes.trails import Notes
from memo_plugin.results import Result
from memo_plugin.sessions.hits import FixView
from memo_plugin.settings import Settings
from memo_plugin.store.home import Home
from memo_plugin.store.memory import Erasure, Memory, Plan, Restorer
from memo_plugin.store.withheld import Withheld


class RecurringError(Result, kw_only=True):
    text: str
    command: str
    sessions: int
    date: str
    #: The failure that teaches the most, as ``SESSION:SEQ``.
    evidence: str
    fix: FixView | None = None


@dataclass(frozen=True)
class Item:
    """One question for a person. It is about a note, two (the older first), a page or an error."""

    id: str
    reason: str
    notes: tuple[Note, ...] = ()
    error: RecurringError | None = None
    #: Further ids under which to dismiss it. See ``Dismissals``.
    witnesses: tuple[str, ...] = ()

    @property
    def kind(self) -> str:
        return self.id.partition("-")[0]

    @property
    def actions(self) -> list[str]:
        if self.kind == "page":
            return ["dismiss"]  # it is settled in the person's editor
        return ["keep", "replace", "forget", "dismiss"] if self.notes else ["replace", "dismiss"]


def item_id(kind: str, *state: object) -> str:
    """``state`` is what the item is about. When that changes, a dismissal no longer applies."""
    return f"{kind}-{blake2b(ascii(state).encode(), digest_size=6).hexdigest()}"


def copies(notes: Notes, note: Note) -> list[str]:
    """The ids under which a note has said the same, newest first. Keeping one saves it again."""
    found = [note.id]
    for earlier in reversed(notes.trail(note)):
        if earlier.id == note.replaces and earlier.text == note.text:
            found.append(earlier.id)
            note = earlier
    return found


_ID = re.compile(r"[a-z]{1,20}-[0-9a-f]{12}")


class _Exported(msgspec.Struct, tag="dismissed"):
    id: str


class Dismissals(Memory):
    """One item a line. Deleting a line brings its item back.

    The id of an error or a rule follows from its project's identity, which a relink or a new
    remote changes. So its line also has witnesses: ids that follow from sessions that had it,
    since those stay with the project.
    """

    def __init__(self, home: Home) -> None:
        self._path, self._lock = home.dismissed, home.locks / "dismissed.lock"

    def read(self) -> set[str]:
        try:
            return set(_ID.findall(self._path.read_text("utf-8", "replace")))
        except FileNotFoundError:
            return set()

    def add(self, name: str, witnesses: Iterable[str] = ()) -> None:
        self.extend([[name, *witnesses]])

    def extend(self, lines: Iterable[list[str]]) -> None:
        with files.locked(self._lock):
            known = self.read()
            if fresh := [" ".join(ids) for ids in lines if not known.issuperset(ids)]:
                files.append(self._path, "".join(f"{one}\n" for one in fresh).encode())

    def remove(self, name: str) -> None:
        with files.locked(self._lock):
            if name in self.read():
                lines = self._path.read_bytes().splitlines(keepends=True)
                files.write(self._path, b"".join(one for one in lines if name.encode() not in one))

    def tombstone(self, plan: Plan, record: Withheld) -> None:
        """An id holds no text, so only a purge removes it."""

    def erase(self, erasure: Erasure) -> None:
        if erasure.purge:
            with files.locked(self._lock):
                self._path.unlink(missing_ok=True)

    def redact(self, patterns: Sequence[str]) -> Json:
        return {}

    def export(self, counts: Json) -> Iterator[msgspec.Struct]:
        return map(_Exported, sorted(self.read()))

    def restorer(self, settings: Settings) -> Restorer:
        return _Restorer(self)


class _Restorer:
    records: tuple[type[msgspec.Struct], ...] = (_Exported,)

    def __init__(self, dismissals: Dismissals) -> None:
        self._dismissals = dismissals
        self._ids: list[str] = []

    def take(self, record: _Exported) -> None:
        if not _ID.fullmatch(record.id):
            raise ValueError("not the id of a review item")
        self._ids.append(record.id)

    def finish(self) -> Json:
        self._dismissals.extend([one] for one in self._ids)
        return {}
