"""Changes the archive. Only one transaction at a time may."""

import sqlite3
from collections.abc import Sequence

import msgspec
import zstandard
from pyroaring import BitMap

from memo_plugin.store.database import Database
from memo_plugin.store.reader import LAST_SEQ, Reader, listed
from memo_plugin.store.records import DEAD, KEY_BYTES, TITLE_SEQ, Session, Stored
from memo_plugin.text import redact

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
