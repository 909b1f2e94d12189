"""Reads a host's SQLite database without writing to its folder and without making it wait."""

import os
import sqlite3
from collections.abc import Callable, Collection
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

from memo_plugin.errors import Busy, Damaged, Unavailable
from memo_plugin.files import sqlite_uri

_Result = TypeVar("_Result")
_ATTEMPTS = 3
_CATALOGUES = ("sqlite_master", "sqlite_schema", "pragma_table_info", "json_each")
_HARMLESS = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_TRANSACTION)


class Snapshot:
    """Answers queries from one state of a database."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def rows(self, query: str, *parameters: object) -> list[Any]:
        return self._connection.execute(query, parameters).fetchall()

    def columns(self, table: str) -> set[str]:
        """Empty if there is no such table. Hosts add and drop columns between versions."""
        return {name for (name,) in self.rows("SELECT name FROM pragma_table_info(?)", table)}


def read(path: Path, tables: Collection[str], work: Callable[[Snapshot], _Result]) -> _Result:
    """Run ``work``, which can read only ``tables``: hosts keep their logins in the others.

    It may be run again if the host wrote meanwhile.
    """
    for _ in range(_ATTEMPTS):
        before = _state(path)
        # A reader of a write-ahead log delays no writer. Without that log, a reader's lock would,
        # and opening would create the log's files. So no lock is taken, and the result is checked.
        shared = os.path.exists(f"{path}-wal")
        if not shared and before[0][0] % _page_size(path):
            # SQLite would read the rest of the page as zeros, and might find no rows in it.
            raise Damaged("its database ends in the middle of a page", culprit=path)
        try:
            result = _run(path, "mode=ro" if shared else "immutable=1", tables, work)
        except sqlite3.Error as error:
            if _state(path) == before:
                problem = f"its database cannot be read ({_cause(error)})"
                raise Unavailable(problem, culprit=path) from None
        else:
            if shared or (_state(path) == before and not _is_being_written(path)):
                return result
    raise Busy("its host is writing to the database. The next sync tries again", culprit=path)


def token(path: Path) -> str:
    """Differs whenever the database may have changed."""
    return repr(_state(path))


def _run(
    path: Path, mode: str, tables: Collection[str], work: Callable[[Snapshot], _Result]
) -> _Result:
    def authorize(action: int, table: str | None, *_: object) -> int:
        readable = action == sqlite3.SQLITE_READ and table in (*tables, *_CATALOGUES)
        # SQLite asks for both of these when it first sets up a table-valued function.
        setup = action == sqlite3.SQLITE_PRAGMA or table == "sqlite_master"
        allowed = readable or setup or action in _HARMLESS
        return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY

    address = f"{sqlite_uri(path.absolute())}?{mode}"
    with closing(sqlite3.connect(address, uri=True, timeout=0.2)) as connection:
        connection.text_factory = lambda data: data.decode("utf-8", "replace")
        connection.set_authorizer(authorize)
        connection.execute("BEGIN")
        return work(Snapshot(connection))


def _state(path: Path) -> list[tuple[int, int]]:
    found = [os.stat(path)]
    if os.path.exists(log := f"{path}-wal"):
        found.append(os.stat(log))
    return [(status.st_size, status.st_mtime_ns) for status in found]


def _page_size(path: Path) -> int:
    """As the header gives it. It is 1 for the largest pages, and for a file that is no database."""
    with open(path, "rb") as file:
        header = file.read(18)
    return (header.startswith(b"SQLite") and int.from_bytes(header[16:], "big")) or 1


def _is_being_written(path: Path) -> bool:
    """A journal that begins with its magic number belongs to a commit that is not complete."""
    try:
        with open(f"{path}-journal", "rb") as journal:
            return any(journal.read(8))
    except FileNotFoundError:
        return False


def _cause(error: sqlite3.Error) -> str:
    """Only these messages are sure to quote no stored text."""
    plain = str(error).startswith(("no such", "database", "file is not", "access to", "unable"))
    return str(error) if plain else type(error).__name__
