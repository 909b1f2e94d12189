"""How far each of a host's logs, and each unfinished import, has been read."""

import msgspec

from memo_plugin import files
from memo_plugin.store.archive import Reader, Writer

# An import that was given up must not be complained of for ever.
_IMPORT_REMINDER_MS = 7 * 86_400_000


class Bookmark(msgspec.Struct):
    """A row of the ``logs`` table."""

    source: str
    folder: str
    key: str
    #: The log's token when it was last read to its end.
    token: str = ""
    cursor: bytes = b"{}"
    reader: int = 0
    session: int | None = None
    problem: str | None = None
    #: Listed with something new that is not read yet.
    pending: bool = False
    gone: bool = False


def bookmarks(reader: Reader, where: str, *values: object) -> list[Bookmark]:
    return [Bookmark(*row) for row in reader.execute(f"SELECT * FROM logs WHERE {where}", values)]


def save(writer: Writer, bookmark: Bookmark) -> None:
    values = msgspec.structs.astuple(bookmark)
    writer.execute(f"REPLACE INTO logs VALUES (?{', ?' * (len(values) - 1)})", values)


def progress(reader: Reader) -> tuple[int, int] | None:
    """How many logs are read and how many there are, unless all are read."""
    pending = reader.execute("SELECT count(*) FROM logs WHERE pending").fetchone()[0]
    if not pending:
        return None
    total = reader.execute("SELECT count(*) FROM logs WHERE NOT gone").fetchone()[0]
    return total - pending, total


def mark_import(writer: Writer, name: str, messages: int | None) -> None:
    """Record how many messages an import has read so far, or with ``None`` that it is done."""
    value = None if messages is None else msgspec.json.encode((messages, files.now()))
    writer.set_meta(f"import:{name}", value)


def unfinished_imports(reader: Reader) -> list[int]:
    """How many messages each has read."""
    rows = reader.execute("SELECT value FROM meta WHERE key GLOB 'import:*'")
    marks = (msgspec.json.decode(value, type=tuple[int, int]) for (value,) in rows)
    return [messages for messages, time in marks if files.now() - time < _IMPORT_REMINDER_MS]


def troubled(reader: Reader) -> list[Bookmark]:
    return bookmarks(reader, "problem IS NOT NULL AND gone = 0")
