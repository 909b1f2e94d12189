"""The files that each session edited, by their absolute paths."""

from memo_plugin.store.archive import Reader, Writer
from memo_plugin.store.moves import Move


def add(writer: Writer, path: str, session: int) -> None:
    writer.execute("REPLACE INTO edits VALUES (?, ?)", (path, session))


def ending_in(reader: Reader, relative: str) -> list[tuple[str, int]]:
    """The edited paths that end in a relative one, each with its session's number."""
    query = "SELECT path, session FROM edits WHERE replace(substr(path, ?), '\\', '/') = ?"
    rows = reader.execute(query, (-len(relative) - 1, f"/{relative}")).fetchall()
    return [(path, number) for path, number in rows if not reader.visibility.excluded.holds(path)]


def containing(reader: Reader, relative: str) -> list[tuple[str, int]]:
    """Likewise, the edited paths that have a relative one anywhere in them."""
    query = "SELECT path, session FROM edits WHERE instr(replace(path, '\\', '/'), ?)"
    rows = reader.execute(query, (f"/{relative}",)).fetchall()
    return [(path, number) for path, number in rows if not reader.visibility.excluded.holds(path)]


def of_session(reader: Reader, session: int) -> list[str]:
    rows = reader.execute("SELECT path FROM edits WHERE session = ?", (session,))
    return [path for (path,) in rows if not reader.visibility.excluded.holds(path)]


def by_session(reader: Reader) -> dict[int, list[str]]:
    found: dict[int, list[str]] = {}
    for path, number in reader.execute("SELECT path, session FROM edits"):
        if not reader.visibility.excluded.holds(path):
            found.setdefault(number, []).append(path)
    return found


def remove(writer: Writer, session: int, paths: list[str]) -> None:
    for path in paths:
        writer.touched.add(session)
        writer.execute("DELETE FROM edits WHERE path = ? AND session = ?", (path, session))


def follow(writer: Writer, move: Move) -> None:
    for (path,) in writer.execute("SELECT DISTINCT path FROM edits").fetchall():
        if move.covers(path):
            _touch(writer, path)
            query = "UPDATE OR REPLACE edits SET path = ? WHERE path = ?"
            writer.execute(query, (move.applied(path), path))


def _touch(writer: Writer, path: str) -> None:
    rows = writer.execute("SELECT session FROM edits WHERE path = ?", (path,))
    writer.touched.update(number for (number,) in rows)
