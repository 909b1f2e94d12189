"""Sessions and their messages, redacted and compressed.

Messages lie in immutable blocks. Each has a document number that is never used again, so the index
is simply "every number below this one", less the set of dead numbers.
"""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec
import zstandard
from pyroaring import BitMap

from memo_plugin.store.database import Database
from memo_plugin.store.records import DEAD, KEY_BYTES, TITLE_SEQ, Session, Stored

# Large enough to compress well, and small enough to unpack for one snippet.
_BLOCK_CHARS = 24_000
_LAST_SEQ = 2**31
#: Matches the sessions whose numbers are given as one JSON list.
_AMONG = "number IN (SELECT value FROM json_each(?))"

_decoder = msgspec.msgpack.Decoder(list[Stored])


class Reader:
    """The archive as one transaction sees it."""

    def __init__(self, database: Database, connection: sqlite3.Connection) -> None:
        self._database = database
        self._unpacker = zstandard.ZstdDecompressor()
        self._seen: dict[int, Stored] = {}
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

    def redaction(self) -> int:
        """The oldest version of the redaction rules under which some text may have been stored."""
        return int(self.meta("redaction"))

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

    def projects(self) -> list[str]:
        rows = self.execute("SELECT name FROM sets WHERE name GLOB 'project:?*'")
        return [name.partition(":")[2] for (name,) in rows]

    def _select(self, where: str, *values: object) -> list[Session]:
        rows = self.execute(f"SELECT * FROM sessions WHERE {where}", values)
        return [Session(*row) for row in rows]

    def sessions(self) -> list[Session]:
        """Every session, also those that are not visible."""
        return self._select("1")

    def numbered(self, numbers: Iterable[int]) -> dict[int, Session]:
        return {session.number: session for session in self._select(_AMONG, _listed(numbers))}

    def named(self, session_id: str) -> Session | None:
        return next(iter(self._select("id = ?", session_id)), None)

    def keyed(self, source: str, key: str) -> Session | None:
        return next(iter(self._select("key = ? AND source = ?", key, source)), None)

    def newest(self, numbers: Iterable[int], limit: int) -> list[Session]:
        """Those of some sessions that began last."""
        return self._select(f"{_AMONG} ORDER BY created DESC LIMIT ?", _listed(numbers), limit)

    def counts_by_host(self, numbers: Iterable[int]) -> dict[str, tuple[int, int]]:
        """How many of some sessions each host has, and how many messages those hold."""
        query = f"SELECT source, count(*), sum(messages) FROM sessions WHERE {_AMONG} GROUP BY 1"
        rows = self.execute(query, (_listed(numbers),))
        return {host: (sessions, messages) for host, sessions, messages in rows}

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

    def _unpack(self, data: bytes) -> list[Stored]:
        try:
            return _decoder.decode(self._unpacker.decompress(data))
        except (zstandard.ZstdError, msgspec.DecodeError, TypeError, MemoryError):
            raise self._database.damaged("a block of messages does not decode") from None

    def message(self, doc: int) -> Stored:
        if doc not in self._seen:
            query = "SELECT doc, data FROM blocks WHERE doc <= ? ORDER BY doc DESC LIMIT 1"
            for first, data in self.execute(query, (doc,)).fetchall():
                if len(self._seen) > 2000:
                    self._seen.clear()
                self._seen.update(enumerate(self._unpack(data), first))
            if doc not in self._seen:
                raise self._database.damaged("an indexed message is missing")
        return self._seen[doc]

    def messages(self, session: int, first: int = 0, last: int = _LAST_SEQ) -> Iterator[Stored]:
        """A session's messages from seq ``first`` to ``last``, in order."""
        return (message for _, message in self.keyed_messages(session, first, last))

    def keyed_messages(
        self, session: int, first: int = 0, last: int = _LAST_SEQ
    ) -> Iterator[tuple[bytes, Stored]]:
        query = "SELECT keys, data FROM blocks WHERE session = ? AND first <= ? AND last >= ?"
        for keys, data in self.execute(f"{query} ORDER BY first", (session, last, first)):
            for key, message in zip(split_keys(keys), self._unpack(data), strict=True):
                if first <= message.seq <= last:
                    yield key, message

    def keys(self, session: int) -> bytes:
        rows = self.execute("SELECT keys FROM blocks WHERE session = ?", (session,))
        return b"".join(keys for (keys,) in rows)

    def blocks(self, doc: int) -> Iterator[tuple[int, int, list[Stored]]]:
        """Each block from a document number on: its number, its session and its messages."""
        query = "SELECT doc, session, data FROM blocks WHERE doc >= ? ORDER BY doc"
        for first, session, data in self.execute(query, (doc,)):
            yield first, session, self._unpack(data)


def _listed(numbers: Iterable[int]) -> str:
    return msgspec.json.encode(list(numbers)).decode()


def split_keys(keys: bytes) -> list[bytes]:
    return [keys[at : at + KEY_BYTES] for at in range(0, len(keys), KEY_BYTES)]


class Writer(Reader):
    """The archive within the one transaction that may change it."""

    def __init__(self, database: Database, connection: sqlite3.Connection) -> None:
        super().__init__(database, connection)
        self._packer = zstandard.ZstdCompressor(level=3, write_checksum=True)
        self._sets: dict[str, BitMap] = {}
        self._next = self.end()

    def set_meta(self, key: str, value: object) -> None:
        if value is None:
            self.execute("DELETE FROM meta WHERE key = ?", (key,))
        else:
            self.execute("REPLACE INTO meta VALUES (?, ?)", (key, value))

    def set_redaction(self, version: int) -> None:
        self.set_meta("redaction", version)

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
        values = msgspec.structs.astuple(session)[1:]
        inserted = self.execute(f"INSERT INTO sessions VALUES (NULL{', ?' * len(values)})", values)
        session.number = inserted.lastrowid or 0

    def _leave_sets(self, number: int) -> None:
        for old in self._select("number = ?", number):
            for name in old.sets():
                self._set(name).discard(number)

    def save(self, session: Session) -> None:
        self._leave_sets(session.number)
        for name in session.sets():
            self._set(name).add(session.number)
        values = msgspec.structs.astuple(session)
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

    def drop(self, session: int, first: int, last: int = _LAST_SEQ) -> None:
        """Delete the blocks that begin within a range of seqs."""
        where, values = "session = ? AND first BETWEEN ? AND ?", (session, first, last)
        for doc, size in self.execute(
            f"SELECT doc, length(keys) FROM blocks WHERE {where}", values
        ):
            self._set(DEAD).add_range(doc, doc + size // KEY_BYTES)
        self.execute(f"DELETE FROM blocks WHERE {where}", values)

    def delete(self, session: Session) -> None:
        self.drop(session.number, TITLE_SEQ)
        self._leave_sets(session.number)
        self.execute("DELETE FROM sessions WHERE number = ?", (session.number,))
        for table in ("edits", "log_sessions"):
            self.execute(f"DELETE FROM {table} WHERE session = ?", (session.number,))

    def finish(self) -> None:
        self.set_meta("next", self._next)
        for name, members in self._sets.items():
            members.run_optimize()
            if members:
                self.execute("REPLACE INTO sets VALUES (?, ?)", (name, members.serialize()))
            else:
                self.execute("DELETE FROM sets WHERE name = ?", (name,))


class Archive:
    """Hands out transactions on the archive."""

    def __init__(self, database: Database) -> None:
        self.database = database

    @contextmanager
    def reading(self) -> Iterator[Reader]:
        with self.database.reading() as connection:
            yield Reader(self.database, connection)

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        with self.database.writing() as connection:
            writer = Writer(self.database, connection)
            yield writer
            writer.finish()
