"""Reading and changing the sessions of a home. Messages are stored redacted and compressed.

They lie in immutable blocks. Each has a document number that is never used again, so the index
is simply "every number below this one", less the set of dead numbers.
"""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar, cast

import msgspec
import zstandard
from pyroaring import BitMap

from memo_plugin.settings import Settings
from memo_plugin.store.database import Database
from memo_plugin.store.exclusion import Exclusion
from memo_plugin.store.projects import Folders
from memo_plugin.store.records import (
    DEAD,
    KEY_BYTES,
    TITLE_SEQ,
    VISIBLE,
    Place,
    Session,
    Stored,
    folder_set,
    host_set,
    project_set,
)
from memo_plugin.store.withheld import fingerprint
from memo_plugin.text import redact
from memo_plugin.text.titles import first_opening

LAST_SEQ = 2**31
#: Matches the sessions whose numbers are given as one JSON list.
_AMONG = "number IN (SELECT value FROM json_each(?))"
_SEEN_MESSAGES = 2000
_T = TypeVar("_T")

_decoder = msgspec.msgpack.Decoder(list[Stored])
_message = msgspec.msgpack.Decoder(Stored)
_undecoded = msgspec.msgpack.Decoder(list[msgspec.Raw])
_places = msgspec.msgpack.Decoder(list[Place])


@dataclass
class VisibilityFilter:
    """What the archive still holds but no reply may show, because of today's settings.

    Excluding a folder hides what was stored from it earlier, and is undone by removing the
    setting. The default hides nothing.
    """

    excluded: Folders = field(default_factory=lambda: Folders(()))
    #: The sessions that took place wholly in excluded folders.
    whole: set[int] = field(default_factory=set)
    #: The sessions that did so in part, or that descend from one that did at all.
    partial: dict[int, Session] = field(default_factory=dict)
    #: Whether actions are shown.
    activity: bool = True

    def hides(self, number: int, message: Stored) -> bool:
        session = self.partial.get(number)
        if session is None:
            return number in self.whole
        return session.retells(message.kind) or self.hides_place(session, message.place)

    def hides_place(self, session: Session, at: int) -> bool:
        places = session.places
        return at < len(places) and places[at].lies_in(self.excluded)


class Reader:
    """The archive as one transaction sees it. With ``settings``, it shows only what they allow."""

    def __init__(
        self,
        database: Database,
        connection: sqlite3.Connection,
        settings: Callable[[], Settings] | None = None,
    ) -> None:
        self._database, self._settings = database, settings
        self.home = database.home
        self._unpacker = zstandard.ZstdDecompressor()
        self._seen: dict[int, Stored] = {}
        self._unread: dict[int, msgspec.Raw] = {}
        #: For the modules of this package alone.
        self.execute = connection.execute

    def meta(self, key: str) -> Any:
        row = self.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def owner(self) -> str:
        """A random name for this archive, by which its index knows it."""
        return str(self.meta("owner"))

    def end(self) -> int:
        """The document number that the next message will get."""
        return int(self.meta("next"))

    def has_old_rules(self) -> bool:
        """Whether the home was last redacted under older rules than today's."""
        return int(self.meta("redaction")) < redact.VERSION

    def has_old_text(self) -> bool:
        return self.has_old_rules() and self.end() > 0

    def has_traces(self) -> bool:
        """Whether withheld text was deleted, and may linger in free pages or in the index."""
        return self.meta("traces") is not None

    def verify(self) -> None:
        verdict = self.execute("PRAGMA integrity_check(1)").fetchone()[0]
        if verdict != "ok":
            raise self._database.damaged(" ".join(verdict.split()))

    def members(self, name: str) -> BitMap:
        row = self.execute("SELECT members FROM sets WHERE name = ?", (name,)).fetchone()
        try:
            return BitMap.deserialize(row[0]) if row else BitMap()
        except ValueError:
            raise self._database.damaged("a set of sessions does not decode") from None

    def _set_names(self, prefix: str) -> list[str]:
        rows = self.execute(
            "SELECT name FROM sets WHERE name > ? AND name < ?", (prefix, prefix + "\U0010ffff")
        )
        return [name.removeprefix(prefix) for (name,) in rows]

    def projects(self) -> list[str]:
        return self._set_names(project_set(None))

    def hosts(self) -> list[str]:
        return self._set_names(host_set(""))

    def visible(self) -> BitMap:
        """The sessions that a reply may show."""
        return self.members(VISIBLE) - BitMap(self.visibility.whole)

    def working_in(self, folders: Folders) -> list[Session]:
        """The sessions that took place at least in part under some folders, unfiltered."""
        names = [project_set(path) for path in self.projects() if folders.holds(path)]
        names += [folder_set(path) for path in self._set_names("folder:") if folders.holds(path)]
        return self._rows(_AMONG, listed(BitMap.union(BitMap(), *map(self.members, names))))

    @cached_property
    def visibility(self) -> VisibilityFilter:
        if self._settings is None:
            return VisibilityFilter()
        if self.has_old_text():  # opening a home redacts it, unless damage stops that
            raise self._database.damaged("text from an older Memo could not be redacted")
        settings = self._settings()
        visibility = VisibilityFilter(
            Exclusion(settings.excluded_projects, self.home), activity=settings.activity
        )
        if visibility.excluded:
            touched = self.working_in(visibility.excluded)
            for session in touched:
                places = [at for at, place in enumerate(session.places) if place.folder]
                if all(visibility.hides_place(session, at) for at in places):
                    visibility.whole.add(session.number)
            for session in (*touched, *self.descendants(touched)):
                if session.number not in visibility.whole:
                    visibility.partial[session.number] = session
        return visibility

    def descendants(self, sessions: Iterable[Session]) -> list[Session]:
        """The forks, copies and subagents of some sessions, and theirs, unfiltered."""
        names = msgspec.json.encode([fingerprint(one.source, one.key) for one in sessions])
        heirs = (
            "WITH RECURSIVE heirs(name, session) AS (SELECT value, NULL FROM json_each(?) "
            "UNION SELECT heir, lineage.session FROM lineage JOIN heirs ON origin = name) "
            "SELECT session FROM heirs"
        )
        return self._rows(f"number IN ({heirs})", names.decode())

    def hidden_docs(self) -> list[int]:
        """The documents that the filter hides in sessions that it hides only in part."""
        query = "SELECT doc, data FROM blocks WHERE session = ?"
        return [
            doc
            for number in self.visibility.partial
            for first, data in self.execute(query, (number,)).fetchall()
            for doc, message in enumerate(self._unpack(data), first)
            if self.visibility.hides(number, message)
        ]

    def _rows(self, where: str, *values: object) -> list[Session]:
        rows = self.execute(f"SELECT * FROM sessions WHERE {where}", values)
        try:
            sessions = [Session(*row) for row in rows]
            for session in sessions:
                session.places = _places.decode(cast(bytes, session.places))
        except (msgspec.DecodeError, TypeError):
            raise self._database.damaged("a session's places do not decode") from None
        return sessions

    def _select(self, where: str, *values: object) -> list[Session]:
        return [self._filtered(session) for session in self._rows(where, *values)]

    def _filtered(self, session: Session) -> Session:
        visibility = self.visibility
        if session.number in visibility.whole:
            session.messages = 0
        elif session.number in visibility.partial:
            shown = list(self.messages(session.number))
            said = ((message.kind, message.text) for message in shown)
            session.title, session.opening = None, first_opening(said)
            session.messages = len(shown)
            session.keep_places(
                {at for at in range(len(session.places)) if not visibility.hides_place(session, at)}
            )
        return session

    def sessions(self) -> list[Session]:
        """Every session, also those that are not visible."""
        return self._select("1")

    def numbered(self, numbers: Iterable[int]) -> dict[int, Session]:
        return {session.number: session for session in self._select(_AMONG, listed(numbers))}

    def named(self, session_id: str) -> Session | None:
        return next(iter(self._select("id = ?", session_id)), None)

    def keyed(self, source: str, key: str) -> Session | None:
        return next(iter(self._select("key = ? AND source = ?", key, source)), None)

    def received(self, key: str) -> list[Session]:
        """What colleagues sent under a key, whichever host they named."""
        return self._select("key = ? AND member NOT NULL", key)

    def beginning_with(self, start: str, limit: int) -> list[Session]:
        """Some sessions whose ids begin so."""
        return self._select("id >= ? AND id < ? LIMIT ?", start, start + "\U0010ffff", limit)

    def latest(self, numbers: Iterable[int], limit: int) -> list[Session]:
        """Those of some sessions that were active last."""
        return self._select(f"{_AMONG} ORDER BY updated DESC LIMIT ?", listed(numbers), limit)

    def newest(self, numbers: Iterable[int], limit: int) -> list[Session]:
        """Those of some sessions that began last."""
        return self._select(f"{_AMONG} ORDER BY created DESC LIMIT ?", listed(numbers), limit)

    def counts_by_host(self, numbers: Iterable[int]) -> dict[str, tuple[int, int]]:
        """How many of some sessions each host has, and how many messages those hold."""
        query = f"SELECT source, count(*), sum(messages) FROM sessions WHERE {_AMONG} GROUP BY 1"
        rows = self.execute(query, (listed(numbers),))
        return {host: (sessions, messages) for host, sessions, messages in rows}

    def spawned(self) -> list[int]:
        """The numbers of the subagents' sessions."""
        rows = self.execute("SELECT number FROM sessions WHERE parent NOT NULL")
        return [number for (number,) in rows]

    def family(self, session: Session) -> list[Session]:
        """A session and its subagents, and theirs."""
        found, waiting = {session.number: session}, [session]
        while waiting:
            parent = waiting.pop(0)
            for child in self._select("parent = ? AND source = ?", parent.key, parent.source):
                if child.number not in found:
                    found[child.number] = child
                    waiting.append(child)
        return list(found.values())

    def versions(self, numbers: Iterable[int]) -> list[tuple[int, int | None]]:
        """Each of some sessions, with a number that changes whenever any of its rows does."""
        query = "SELECT value, number FROM json_each(?) LEFT JOIN changes ON session = value"
        return self.execute(query, (listed(numbers),)).fetchall()

    def _unpack(self, data: bytes) -> list[Stored]:
        return self._decoded(_decoder.decode, self._decoded(self._unpacker.decompress, data))

    def _decoded(self, decode: Callable[[Any], _T], data: object) -> _T:
        try:
            return decode(data)
        except (zstandard.ZstdError, msgspec.DecodeError, TypeError, MemoryError):
            raise self._database.damaged("a block of messages does not decode") from None

    def message(self, doc: int) -> Stored:
        if doc not in self._seen:
            if len(self._seen) > _SEEN_MESSAGES:
                self._seen.clear()
            self._seen[doc] = self._decoded(_message.decode, self._packed(doc))
        return self._seen[doc]

    def _packed(self, doc: int) -> msgspec.Raw:
        """A search reads a message or two of a block, so the others stay undecoded."""
        if doc not in self._unread:
            query = "SELECT doc, data FROM blocks WHERE doc <= ? ORDER BY doc DESC LIMIT 1"
            for first, data in self.execute(query, (doc,)).fetchall():
                if len(self._unread) > _SEEN_MESSAGES:
                    self._unread.clear()
                block = self._decoded(self._unpacker.decompress, data)
                self._unread.update(enumerate(self._decoded(_undecoded.decode, block), first))
            if doc not in self._unread:
                raise self._database.damaged("an indexed message is missing")
        return self._unread[doc]

    def messages(self, session: int, first: int = 0, last: int = LAST_SEQ) -> Iterator[Stored]:
        """A session's messages from seq ``first`` to ``last``, in order."""
        return (message for _, message in self.keyed_messages(session, first, last))

    def keyed_messages(
        self, session: int, first: int = 0, last: int = LAST_SEQ
    ) -> Iterator[tuple[bytes, Stored]]:
        query = "SELECT keys, data FROM blocks WHERE session = ? AND first <= ? AND last >= ?"
        for keys, data in self.execute(f"{query} ORDER BY first", (session, last, first)):
            for key, message in zip(split_keys(keys), self._unpack(data), strict=True):
                if first <= message.seq <= last and not self.visibility.hides(session, message):
                    yield key, message

    def keys(self, session: int) -> bytes:
        rows = self.execute("SELECT keys FROM blocks WHERE session = ?", (session,))
        return b"".join(keys for (keys,) in rows)

    def blocks(self, doc: int) -> Iterator[tuple[int, int, list[Stored]]]:
        """Each block from a document number on: its number, its session and its messages."""
        query = "SELECT doc, session, data FROM blocks WHERE doc >= ? ORDER BY doc"
        for first, session, data in self.execute(query, (doc,)):
            yield first, session, self._unpack(data)


def listed(numbers: Iterable[int]) -> str:
    return msgspec.json.encode(list(numbers)).decode()


def split_keys(keys: bytes) -> list[bytes]:
    return [keys[at : at + KEY_BYTES] for at in range(0, len(keys), KEY_BYTES)]


# Large enough to compress well, and small enough to unpack for one snippet.
_BLOCK_CHARS = 24_000


def _row(session: Session) -> tuple[object, ...]:
    *before, places, member, share = msgspec.structs.astuple(session)
    return *before, msgspec.msgpack.encode(places), member, share


class Writer(Reader):
    """The archive within the one transaction that may change it."""

    def __init__(self, database: Database, connection: sqlite3.Connection) -> None:
        super().__init__(database, connection)
        self._packer = zstandard.ZstdCompressor(level=3, write_checksum=True)
        self._sets: dict[str, BitMap] = {}
        #: The sessions that this transaction has changed, which a team may have to be told of.
        self.touched: set[int] = set()
        self._next = self.end()
        if not self._next:
            self.record_redaction()  # nothing was stored under older rules

    def set_meta(self, key: str, value: object) -> None:
        if value is None:
            self.execute("DELETE FROM meta WHERE key = ?", (key,))
        else:
            self.execute("REPLACE INTO meta VALUES (?, ?)", (key, value))

    def set_traces(self, lingering: bool) -> None:
        self.set_meta("traces", 1 if lingering else None)

    def record_redaction(self) -> None:
        """Record that today's redaction rules hold for all that is stored."""
        self.set_meta("redaction", redact.VERSION)

    def _set(self, name: str) -> BitMap:
        if name not in self._sets:
            self._sets[name] = self.members(name)
        return self._sets[name]

    def create(self, session: Session) -> None:
        """Give a new session its number, and an id that no other has."""
        wanted, tries = session.id, 1
        while self.named(session.id):
            session.id = f"{wanted}@{session.source}" + (f"-{tries}" if tries > 1 else "")
            tries += 1
        values = _row(session)[1:]
        inserted = self.execute(f"INSERT INTO sessions VALUES (NULL{', ?' * len(values)})", values)
        session.number = inserted.lastrowid or 0

    def _leave_sets(self, number: int) -> None:
        for old in self._select("number = ?", number):
            for name in old.sets():
                self._set(name).discard(number)

    def save(self, session: Session) -> None:
        self.touched.add(session.number)
        self._leave_sets(session.number)
        for name in session.sets():
            self._set(name).add(session.number)
        values = _row(session)
        self.execute(f"REPLACE INTO sessions VALUES (?{', ?' * (len(values) - 1)})", values)

    def append(self, session: int, messages: Sequence[tuple[bytes, Stored]]) -> None:
        """Store messages, given with their keys in the order of their seqs."""
        first = chars = 0
        for at, (_, message) in enumerate(messages, 1):
            chars += len(message.text) + 40
            if chars >= _BLOCK_CHARS or at == len(messages):
                self._add_block(session, messages[first:at])
                first, chars = at, 0

    def _add_block(self, session: int, messages: Sequence[tuple[bytes, Stored]]) -> None:
        keys, block = zip(*messages, strict=True)
        data = self._packer.compress(msgspec.msgpack.encode(block))
        row = (self._next, session, block[0].seq, block[-1].seq, b"".join(keys), data)
        self.execute("INSERT INTO blocks VALUES (?, ?, ?, ?, ?, ?)", row)
        self._next += len(block)

    def drop(self, session: int, first: int, last: int = LAST_SEQ) -> None:
        """Delete the blocks that begin within a range of seqs."""
        where, values = "session = ? AND first BETWEEN ? AND ?", (session, first, last)
        for doc, size in self.execute(
            f"SELECT doc, length(keys) FROM blocks WHERE {where}", values
        ):
            self._set(DEAD).add_range(doc, doc + size // KEY_BYTES)
        self.execute(f"DELETE FROM blocks WHERE {where}", values)

    def delete(self, session: Session) -> None:
        self.touched.add(session.number)
        self.drop(session.number, TITLE_SEQ)
        self._leave_sets(session.number)
        self.execute("DELETE FROM sessions WHERE number = ?", (session.number,))
        for table in ("edits", "actions", "log_sessions"):
            self.execute(f"DELETE FROM {table} WHERE session = ?", (session.number,))
        self.execute("UPDATE lineage SET session = NULL WHERE session = ?", (session.number,))

    def finish(self) -> None:
        self.set_meta("next", self._next)
        if self.touched:
            query = "REPLACE INTO changes (session) SELECT value FROM json_each(?)"
            self.execute(query, (listed(self.touched),))
        for name, members in self._sets.items():
            members.run_optimize()
            if members:
                self.execute("REPLACE INTO sets VALUES (?, ?)", (name, members.serialize()))
            else:
                self.execute("DELETE FROM sets WHERE name = ?", (name,))


class Archive:
    """Hands out transactions on the archive."""

    def __init__(self, database: Database, settings: Callable[[], Settings]) -> None:
        self.database, self._settings = database, settings

    @contextmanager
    def reading(self, *, filtered: bool = True) -> Iterator[Reader]:
        """Only what maintains the archive may do without the visibility filter, as writers do."""
        with self.database.reading() as connection:
            yield Reader(self.database, connection, self._settings if filtered else None)

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        with self.database.writing() as connection:
            writer = Writer(self.database, connection)
            yield writer
            writer.finish()
