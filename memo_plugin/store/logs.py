"""How far each of a host's logs, and each unfinished import, has been read."""

import msgspec

from memo_plugin import files
from memo_plugin.model import LASTING, Source
from memo_plugin.store.archive import Reader, Writer
from memo_plugin.store.records import Session
from memo_plugin.store.withheld import fingerprint

# An import that was given up must not be complained of for ever.
_IMPORT_REMINDER_MS = 7 * 86_400_000
_LOG = "source = ? AND folder = ? AND key = ?"


class Bookmark(msgspec.Struct):
    """A row of the ``logs`` table."""

    source: str
    folder: str
    #: The fingerprint of the log's key, since a key may hold the name of a project's folder.
    key: str
    #: The log's token when it was last read to its end.
    token: str = ""
    cursor: bytes = b"{}"
    reader: int = 0
    problem: str | None = None
    #: The last part of the log's key, kept only to name it along with a problem.
    label: str | None = None
    #: Listed with something new that is not read yet.
    pending: bool = False
    gone: bool = False

    @property
    def failed(self) -> bool:
        """Whether the last reading broke off. A problem that cost only some lines is no failure."""
        return self.problem is not None and not self.token

    @property
    def name(self) -> tuple[str, str, str]:
        return self.source, self.folder, self.key


def _select(reader: Reader, where: str, *values: object) -> list[Bookmark]:
    return [Bookmark(*row) for row in reader.execute(f"SELECT * FROM logs WHERE {where}", values)]


def in_folder(reader: Reader, source: str, folder: str) -> list[Bookmark]:
    return _select(reader, "source = ? AND folder = ?", source, folder)


def latest(reader: Reader, bookmark: Bookmark) -> Bookmark:
    """The bookmark as it is stored now, or as given if it is not stored."""
    return next(iter(_select(reader, _LOG, *bookmark.name)), bookmark)


def holding(reader: Reader, session: int) -> list[Bookmark]:
    """The logs that a session was read from."""
    names = "SELECT source, folder, key FROM log_sessions WHERE session = ?"
    return _select(reader, f"(source, folder, key) IN ({names})", session)


def sessions_in(reader: Reader, bookmark: Bookmark) -> list[Session]:
    """The sessions that were read from a log."""
    rows = reader.execute(f"SELECT session FROM log_sessions WHERE {_LOG}", bookmark.name)
    return list(reader.numbered(number for (number,) in rows).values())


def session_of_each(reader: Reader, source: str) -> list[Session]:
    """One of the sessions that were read from each of a source's logs."""
    query = "SELECT max(session) FROM log_sessions WHERE source = ? GROUP BY folder, key"
    return list(reader.numbered(number for (number,) in reader.execute(query, (source,))).values())


def forget_cursors(writer: Writer, session: int) -> None:
    """A cursor may name the session's folder. Without one, a log is read from its start."""
    for bookmark in holding(writer, session):
        save(writer, msgspec.structs.replace(bookmark, cursor=restarted(bookmark.cursor)))


def restarted(cursor: bytes) -> bytes:
    """What is kept of a cursor when its log is read from the start."""
    old = msgspec.json.decode(cursor)
    return msgspec.json.encode({LASTING: old[LASTING]} if LASTING in old else {})


def link(writer: Writer, bookmark: Bookmark, session: int) -> None:
    """Record that a log holds a session."""
    writer.execute("REPLACE INTO log_sessions VALUES (?, ?, ?, ?)", (*bookmark.name, session))


def unlink(writer: Writer, bookmark: Bookmark, session: int) -> None:
    query = f"DELETE FROM log_sessions WHERE {_LOG} AND session = ?"
    writer.execute(query, (*bookmark.name, session))


def first_use(reader: Reader, source: str, name: str) -> int | None:
    """When the first session began that a host gave this id, if the host reuses ids."""
    return _uses(reader, source, name)[0] or None


def record_use(writer: Writer, source: str, name: str, first: int, latest: int) -> None:
    """It outlives an erasure, which must not pass on to the next session of that id."""
    writer.set_meta(f"id:{fingerprint(source, name)}", msgspec.json.encode((first, latest)))


def reused_ids(reader: Reader) -> dict[str, tuple[int, int]]:
    """All that ``record_use`` has recorded, by the fingerprint of each id."""
    rows = reader.execute("SELECT substr(key, 4), value FROM meta WHERE key GLOB 'id:*'")
    return {name: msgspec.json.decode(uses, type=tuple[int, int]) for name, uses in rows}


def add_reused_ids(writer: Writer, theirs: dict[str, tuple[int, int]]) -> None:
    for name in theirs.keys() - reused_ids(writer).keys():
        writer.set_meta(f"id:{name}", msgspec.json.encode(theirs[name]))


def current_key(reader: Reader, source: str, name: str) -> str:
    """The key of the session that a host means by an id now. The first has the id itself."""
    first, latest = _uses(reader, source, name)
    return name if first == latest else later_key(name, latest)


def later_key(name: str, created: int) -> str:
    return f"{name}@{created}"


def host_id(source: Source, key: str) -> str:
    """What a host calls the session that has a key."""
    return key.partition("@")[0] if source.reuses_ids else key


def _uses(reader: Reader, source: str, name: str) -> tuple[int, int]:
    recorded = reader.meta(f"id:{fingerprint(source, name)}")
    return msgspec.json.decode(recorded or "[0, 0]", type=tuple[int, int])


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


def record_import(writer: Writer, name: str, messages: int | None) -> None:
    """Record how many messages an import has read so far, or with ``None`` that it is done."""
    value = None if messages is None else msgspec.json.encode((messages, files.now()))
    writer.set_meta(f"import:{name}", value)


def unfinished_imports(reader: Reader) -> list[int]:
    """How many messages each has read."""
    rows = reader.execute("SELECT value FROM meta WHERE key GLOB 'import:*'")
    records = (msgspec.json.decode(value, type=tuple[int, int]) for (value,) in rows)
    return [messages for messages, time in records if files.now() - time < _IMPORT_REMINDER_MS]


def troubled(reader: Reader) -> list[Bookmark]:
    return _select(reader, "problem IS NOT NULL AND gone = 0")


def listing_problem(reader: Reader, source: str, folder: str) -> str | None:
    """Why a folder's logs could not be listed the last time."""
    problem: str | None = reader.meta(f"listing:{source}:{folder}")
    return problem


def set_listing_problem(writer: Writer, source: str, folder: str, problem: str | None) -> None:
    writer.set_meta(f"listing:{source}:{folder}", problem)


def listing_problems(reader: Reader) -> list[str]:
    rows = reader.execute("SELECT value FROM meta WHERE key GLOB 'listing:*'")
    return [problem for (problem,) in rows]


def clear(writer: Writer) -> None:
    """Forget every log and import, since their names tell of the projects."""
    writer.execute("DELETE FROM logs")
    writer.execute("DELETE FROM log_sessions")
    writer.execute("DELETE FROM meta WHERE key GLOB 'import:*'")
