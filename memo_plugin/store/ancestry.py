"""Which sessions descend from which, and since when each has known something that was withheld.

A session that knows withheld text is *tainted*: its summaries and titles might retell it. Sessions
are named here by fingerprint, since those that were erased or excluded must leave no name.
"""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from memo_plugin.store.archive import Reader, Writer
from memo_plugin.store.withheld import FOREVER


class Heir(NamedTuple):
    """A fork, copy or subagent of some session."""

    name: str
    #: Its number in the archive, if any of it is stored.
    session: int | None
    #: When it stopped learning from its origin. Never, for a subagent; ``None`` if not known yet.
    parted: int | None

    def inherits(self, since: int) -> bool:
        return self.parted is None or since <= self.parted


def link(writer: Writer, origin: str, heir: Heir) -> None:
    writer.execute(
        "INSERT INTO lineage VALUES (?, ?, ?, ?) ON CONFLICT (origin, heir) DO UPDATE SET "
        "session = excluded.session, parted = excluded.parted",
        (origin, *heir),
    )


def heirs(reader: Reader, origin: str) -> list[Heir]:
    rows = reader.execute("SELECT heir, session, parted FROM lineage WHERE origin = ?", (origin,))
    return [Heir(*row) for row in rows]


def subagents(reader: Reader, name: str) -> list[Heir]:
    """A session's subagents and theirs, also through those of which nothing is stored."""
    found: dict[str, Heir] = {}
    waiting = [name]
    while waiting:
        for heir in heirs(reader, waiting.pop()):
            if heir.parted == FOREVER and heir.name not in found:
                found[heir.name] = heir
                waiting.append(heir.name)
    return list(found.values())


def origins(reader: Reader, heir: str) -> dict[str, Heir]:
    rows = reader.execute("SELECT origin, session, parted FROM lineage WHERE heir = ?", (heir,))
    return {origin: Heir(heir, session, parted) for origin, session, parted in rows}


def ancestors(reader: Reader, name: str) -> set[str]:
    """A session's origins, and theirs."""
    found: set[str] = set()
    waiting = [name]
    while waiting:
        new = origins(reader, waiting.pop()).keys() - found
        found |= new
        waiting += new
    return found


def tainted_since(reader: Reader, name: str) -> int | None:
    row = reader.execute("SELECT since FROM guards WHERE name = ?", (name,)).fetchone()
    return row[0] if row else None


def taint(writer: Writer, name: str, since: int) -> bool:
    """``False`` if the session was tainted by then already."""
    known = tainted_since(writer, name)
    if known is not None and known <= since:
        return False
    writer.execute(
        "INSERT INTO guards VALUES (?, ?, 0) ON CONFLICT (name) DO UPDATE "
        "SET since = excluded.since",
        (name, since),
    )
    return True


def saw_private_span(reader: Reader, name: str) -> bool:
    query = "SELECT 1 FROM guards WHERE name = ? AND private"
    return reader.execute(query, (name,)).fetchone() is not None


def note_private_span(writer: Writer, name: str) -> None:
    query = "INSERT INTO guards VALUES (?, ?, 1) ON CONFLICT (name) DO UPDATE SET private = 1"
    writer.execute(query, (name, FOREVER))


def forget(writer: Writer, name: str) -> None:
    """Drop what is known of a session's origins and taint. Its heirs keep theirs."""
    writer.execute("DELETE FROM lineage WHERE heir = ?", (name,))
    writer.execute("DELETE FROM guards WHERE name = ?", (name,))


def withhold_copies(
    writer: Writer, copy_hashes: Iterable[bytes], *, even_spared: bool = False
) -> None:
    """Remember messages that were withheld, so that their copies are too."""
    insert = "REPLACE" if even_spared else "INSERT OR IGNORE"
    for copy_hash in filter(None, copy_hashes):
        writer.execute(f"{insert} INTO withheld_marks VALUES (?, 0)", (copy_hash,))


def spare_copies(writer: Writer, copy_hashes: Iterable[bytes]) -> None:
    """An erased session only repeated these, so reading its log again must not withhold them."""
    for copy_hash in copy_hashes:
        writer.execute("INSERT OR IGNORE INTO withheld_marks VALUES (?, 1)", (copy_hash,))


def rename_withheld(writer: Writer, old: bytes, new: bytes, *, keep: bool) -> None:
    """What is recorded of a message under one copy hash holds under another from here on."""
    query = (
        "INSERT OR IGNORE INTO withheld_marks SELECT ?, spared FROM withheld_marks WHERE mark = ?"
    )
    writer.execute(query, (new, old))
    if not keep and writer.execute("DELETE FROM withheld_marks WHERE mark = ?", (old,)).rowcount:
        writer.set_traces(True)


def has_withheld_copies(reader: Reader) -> bool:
    return reader.execute("SELECT 1 FROM withheld_marks LIMIT 1").fetchone() is not None


def is_withheld(reader: Reader, copy_hash: bytes) -> bool:
    query = "SELECT 1 FROM withheld_marks WHERE mark = ? AND NOT spared"
    return reader.execute(query, (copy_hash,)).fetchone() is not None


def all_tainted(reader: Reader) -> dict[str, int]:
    return dict(reader.execute("SELECT name, since FROM guards WHERE since < ?", (FOREVER,)))


def all_links(reader: Reader) -> list[tuple[str, str, int | None]]:
    return reader.execute("SELECT origin, heir, parted FROM lineage ORDER BY 1, 2").fetchall()


def all_copies(reader: Reader) -> tuple[list[bytes], list[bytes]]:
    """The copy hashes that are withheld, and those that are spared."""
    rows = reader.execute("SELECT mark, spared FROM withheld_marks ORDER BY 1").fetchall()
    return [mark for mark, spared in rows if not spared], [mark for mark, spared in rows if spared]


def flagged(reader: Reader) -> list[int]:
    """The sessions that version 1 of the archive knew to be tainted, but not since when."""
    return msgspec.json.decode(reader.meta("guarded") or "[]", type=list[int])


def clear_flags(writer: Writer) -> None:
    writer.set_meta("guarded", None)
