"""What this home has exchanged with a team. It holds numbers and hashes, and outlives a purge."""

from collections.abc import Iterable
from typing import NamedTuple

from pyroaring import BitMap

from memo_plugin.store.archive import Reader, Writer, listed


class Cursor(NamedTuple):
    """The server has every change up to this one, as the rules with this hash select them."""

    change: int
    rules: str


class Sent(NamedTuple):
    """What the server has, or may have, of one session."""

    key: str
    session: int
    #: It is drawn anew each time that the session is sent from its start.
    edition: int
    parts: int
    #: A hash of each row. ``None`` from just before sending until the server has answered.
    digests: bytes | None


def last_change(reader: Reader) -> int:
    return int(reader.execute("SELECT coalesce(max(number), 0) FROM changes").fetchone()[0])


def changed_since(reader: Reader, change: int) -> BitMap:
    rows = reader.execute("SELECT session FROM changes WHERE number > ?", (change,))
    return BitMap(number for (number,) in rows)


def cursor(reader: Reader, share: str) -> Cursor | None:
    row = reader.execute("SELECT change, rules FROM shares WHERE share = ?", (share,)).fetchone()
    return Cursor(*row) if row else None


def set_cursor(writer: Writer, share: str, reached: Cursor) -> None:
    writer.execute("REPLACE INTO shares VALUES (?, ?, ?)", (share, *reached))


def sent(reader: Reader, share: str, key: str) -> Sent | None:
    query = "SELECT key, session, edition, parts, digests FROM sent WHERE share = ? AND key = ?"
    row = reader.execute(query, (share, key)).fetchone()
    return Sent(*row) if row else None


def sent_sessions(reader: Reader, share: str) -> BitMap:
    rows = reader.execute("SELECT session FROM sent WHERE share = ?", (share,))
    return BitMap(number for (number,) in rows)


def sent_keys(reader: Reader, share: str, sessions: Iterable[int]) -> list[tuple[str, int]]:
    query = (
        "SELECT key, session FROM sent WHERE share = ? "
        "AND session IN (SELECT value FROM json_each(?))"
    )
    return reader.execute(query, (share, listed(sessions))).fetchall()


def record(writer: Writer, share: str, one: Sent) -> None:
    """A session with no parts has been withdrawn, and needs no record."""
    if one.parts or one.digests is None:
        writer.execute("REPLACE INTO sent VALUES (?, ?, ?, ?, ?, ?)", (share, *one))
    else:
        query = "DELETE FROM sent WHERE share = ? AND key = ? AND session = ?"
        writer.execute(query, (share, one.key, one.session))


def forget_sent(writer: Writer, share: str) -> None:
    for table in ("sent", "shares"):
        writer.execute(f"DELETE FROM {table} WHERE share = ?", (share,))


def doubt_sent(writer: Writer, share: str, keys: Iterable[str]) -> None:
    """Have some sessions sent again from their start."""
    query = "UPDATE sent SET digests = NULL WHERE share = ? AND key = ?"
    if sum(writer.execute(query, (share, key)).rowcount for key in keys):
        set_cursor(writer, share, Cursor(0, ""))


def tainted(reader: Reader) -> set[str]:
    """The names of the sessions of which something was withheld, stored or not."""
    return {name for (name,) in reader.execute("SELECT name FROM guards")}


def edition(reader: Reader, key: str) -> int | None:
    """The edition in which a colleague's session is stored."""
    row = reader.execute("SELECT edition FROM editions WHERE key = ?", (key,)).fetchone()
    return row[0] if row else None


def set_edition(writer: Writer, key: str, number: int | None) -> None:
    if number is None:
        writer.execute("DELETE FROM editions WHERE key = ?", (key,))
    else:
        writer.execute("REPLACE INTO editions VALUES (?, ?)", (key, number))


def is_kept_hidden(reader: Reader, key: str) -> bool:
    """Whether a colleague's session was hidden here when it was last removed."""
    return reader.execute("SELECT 1 FROM kept_hidden WHERE key = ?", (key,)).fetchone() is not None


def keep_hidden(writer: Writer, key: str, hidden: bool) -> None:
    if hidden:
        writer.execute("REPLACE INTO kept_hidden VALUES (?)", (key,))
    else:
        writer.execute("DELETE FROM kept_hidden WHERE key = ?", (key,))
