"""``served.db``: how many calls and characters each tool and hook has served, and no text.

It is apart from the archive, so that a search never waits for a sync in order to be counted.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from memo_plugin import files
from memo_plugin.model import Json
from memo_plugin.store.home import Home

#: A count that would keep its call waiting for longer is dropped.
_WAIT_SECONDS = 0.1
_TABLE = "CREATE TABLE IF NOT EXISTS served (name TEXT PRIMARY KEY, calls INTEGER, chars INTEGER)"
_ADD = """
    INSERT INTO served VALUES (?, 1, ?)
    ON CONFLICT (name) DO UPDATE SET calls = calls + 1, chars = chars + excluded.chars
"""


@contextmanager
def _opened(home: Home) -> Iterator[sqlite3.Connection]:
    uri = files.sqlite_uri(home.served) + "?mode=rw"
    try:
        with closing(sqlite3.connect(uri, _WAIT_SECONDS, isolation_level=None, uri=True)) as opened:
            opened.execute("PRAGMA synchronous = OFF")
            yield opened
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", "") in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
            clear(home)  # or nothing would ever be counted again
        raise


def add(home: Home, name: str, chars: int) -> None:
    """Count one call, unless the file is busy or cannot be written."""
    with suppress(OSError, sqlite3.Error):
        if not home.served.exists():  # SQLite would make it readable by every user
            os.close(files.private(str(home.served), os.O_CREAT | os.O_WRONLY))
        with _opened(home) as connection:
            connection.execute(_TABLE)
            connection.execute(_ADD, (name, chars))


def read(home: Home) -> Json:
    """By name, with the most characters first."""
    with suppress(OSError, sqlite3.Error), _opened(home) as connection:
        rows = connection.execute("SELECT name, calls, chars FROM served ORDER BY chars DESC, name")
        return {name: {"calls": calls, "chars": chars} for name, calls, chars in rows}
    return {}


def clear(home: Home) -> None:
    files.erase(home.served)
