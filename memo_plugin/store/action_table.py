"""What sessions did: commands, edits and commits, and the fingerprints by which each is found.

Actions lie apart from messages. They take no ``seq`` and are not in the index, so that they speak
only when a question repeats one of them almost word for word.
"""

from collections.abc import Iterable
from enum import IntEnum

import msgspec

from memo_plugin.store.archive import Reader, VisibilityFilter, Writer, listed
from memo_plugin.store.moves import Move
from memo_plugin.store.records import Session
from memo_plugin.text import failures, fingerprints

_AMONG = "IN (SELECT value FROM json_each(?))"


class Kind(IntEnum):
    """The archive stores these numbers."""

    COMMAND = 0
    EDIT = 1
    COMMIT = 2


class StoredAction(msgspec.Struct, gc=False):
    """An action as it is stored: a row of the ``actions`` table."""

    number: int
    session: int
    key: bytes
    kind: int
    time: int
    #: The start of a command, an edited file's path, or a commit's subject.
    text: str
    #: These two are a stored message's ``place`` and ``copy_hash``.
    place: int = 0
    mark: bytes = b""
    #: As the log has it, or 0 where the output shows that the command passed.
    exit: int | None = None
    #: The status does not give the result, as behind a pipe. Without a ``failure``, nothing does.
    masked: bool = False
    failure: str = ""
    #: A commit's hash, as far as git printed it.
    hash: str = ""
    #: Packed fingerprints of the lines that an edit added and removed, and of the added names.
    added: bytes = b""
    removed: bytes = b""
    names: bytes = b""

    @property
    def passed(self) -> bool:
        return self.exit == 0 and not self.masked

    @property
    def failed(self) -> bool:
        return bool(self.failure or (self.exit and not self.masked))

    def fingerprints(self) -> set[int]:
        words = {word for line in self.failure.split("\n") for word in failures.words(line)}
        found = {*map(fingerprints.error_word, words), *fingerprints.unpacked(self.added)}
        if self.kind == Kind.COMMIT:
            found.add(fingerprints.subject(self.text))
        if self.hash:
            found.add(fingerprints.commit(self.hash))
        return found


def add(writer: Writer, action: StoredAction) -> None:
    """Store an action, unless its session has one with that key."""
    values = msgspec.structs.astuple(action)[1:]
    done = writer.execute(
        f"INSERT OR IGNORE INTO actions VALUES (NULL{', ?' * len(values)})", values
    )
    writer.touched.add(action.session)
    if done.rowcount and (found := action.fingerprints()):
        query = "INSERT OR IGNORE INTO clues SELECT value, ? FROM json_each(?)"
        writer.execute(query, (done.lastrowid, listed(found)))


def remove(writer: Writer, actions: Iterable[StoredAction]) -> None:
    """Their fingerprints lead nowhere from here on, and ``sweep`` deletes them."""
    actions = list(actions)
    writer.touched.update(action.session for action in actions)
    numbers = listed(action.number for action in actions)
    writer.execute(f"DELETE FROM actions WHERE number {_AMONG}", (numbers,))


def sweep(writer: Writer) -> None:
    writer.execute("DELETE FROM clues WHERE action NOT IN (SELECT number FROM actions)")


def follow(writer: Writer, move: Move) -> None:
    for action in _select(writer, "kind = ?", Kind.EDIT):
        if move.covers(action.text):
            writer.touched.add(action.session)
            query = "UPDATE actions SET text = ? WHERE number = ?"
            writer.execute(query, (move.applied(action.text), action.number))


def _select(reader: Reader, where: str, *values: object) -> list[StoredAction]:
    """In the order in which they happened, and without those that the visibility filter hides."""
    visibility = reader.visibility
    if not visibility.activity:
        return []
    rows = reader.execute(f"SELECT * FROM actions WHERE {where} ORDER BY time, number", values)
    actions = [StoredAction(*row) for row in rows]
    if visibility.excluded:
        sessions = reader.numbered({action.session for action in actions}) | visibility.partial
        actions = [
            action
            for action in actions
            if not is_hidden(visibility, sessions[action.session], action)
        ]
    return actions


def is_hidden(visibility: VisibilityFilter, session: Session, action: StoredAction) -> bool:
    if session.number in visibility.whole or visibility.hides_place(session, action.place):
        return True
    if action.kind == Kind.EDIT:
        return visibility.excluded.holds(action.text)
    place = session.place(action.place)
    return visibility.excluded.named_in(
        f"{action.text}\n{action.failure}", place.folder if place else None
    )


def exist(reader: Reader) -> bool:
    """Whether any action is stored. Imported chats have none."""
    return reader.execute("SELECT 1 FROM actions LIMIT 1").fetchone() is not None


def of_session(reader: Reader, session: int) -> list[StoredAction]:
    return _select(reader, "session = ?", session)


def of_kind(
    reader: Reader, kind: Kind, sessions: Iterable[int], since: int = 0
) -> list[StoredAction]:
    # The plus keeps SQLite from going through every action of the kind, by the index of times.
    among = "kind = ?" if since else "+kind = ?"
    where = f"{among} AND time >= ? AND session {_AMONG}"
    return _select(reader, where, kind, since, listed(sessions))


def everything(reader: Reader) -> list[StoredAction]:
    return _select(reader, "1")


def numbered(reader: Reader, numbers: Iterable[int]) -> list[StoredAction]:
    return _select(reader, f"number {_AMONG}", listed(numbers))


def holding(reader: Reader, wanted: Iterable[int]) -> dict[int, set[int]]:
    """For each of some fingerprints that any action has, the numbers of those that do."""
    found: dict[int, set[int]] = {}
    query = f"SELECT clue, action FROM clues WHERE clue {_AMONG}"
    for fingerprint, number in reader.execute(query, (listed(wanted),)):
        found.setdefault(fingerprint, set()).add(number)
    return found


def with_fingerprints(reader: Reader, wanted: Iterable[int]) -> list[StoredAction]:
    query = f"number IN (SELECT action FROM clues WHERE clue {_AMONG})"
    return _select(reader, query, listed(wanted))
