"""The queries of Cursor's ``state.vscdb``.

It can be gigabytes, and it holds login tokens. So every query selects by key.
"""

from collections.abc import Collection
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from memo_plugin.hosts.readers import sqlite
from memo_plugin.hosts.readers.fields import record, records
from memo_plugin.hosts.readers.folders import log_of
from memo_plugin.model import Json, Log

_CHATS = ("cursorDiskKV",)
#: In this many of the chats that were saved last, a change to a single bubble is looked for too.
_RECENT = 20
#: The keys that begin with a prefix and a colon, as a range that the index can answer.
_UNDER = "key > ?1 || ':' AND key < ?1 || ';'"


class Chat(NamedTuple):
    """A chat is what Cursor calls a composer, and a bubble is one of its messages or calls."""

    header: Json
    #: ``None`` if the chat's format is not known.
    bubbles: list[Json] | None


def logs(path: Path) -> list[Log]:
    """No value is read: Cursor saves by replacing a row, which gives that row a new number."""

    def tokens(snapshot: sqlite.Snapshot) -> dict[str, str]:
        chats = f"SELECT rowid, key FROM cursorDiskKV WHERE {_UNDER} AND typeof(value) != 'null'"
        bubbles = f"SELECT count(*), max(rowid) FROM cursorDiskKV WHERE {_UNDER}"
        found = {}
        for at, (row, key) in enumerate(sorted(snapshot.rows(chats, "composerData"), reverse=True)):
            id = key.partition(":")[2]
            found[id] = f"{row} {snapshot.rows(bubbles, f'bubbleId:{id}') if at < _RECENT else ''}"
        return found

    found = sqlite.read(path, _CHATS, tokens)
    files = (log_of(one, "") for one in (path, Path(f"{path}-wal")))
    modified = max((file.modified for file in files if file), default=0)
    return [
        Log(key=id, session=id, token=token, modified=modified, path=path)
        for id, token in found.items()
    ]


def holding(path: Path, ids: Collection[str]) -> list[str]:
    """Those of the chats whose messages are in the database."""
    query = f"""
        SELECT 1 FROM cursorDiskKV WHERE {_UNDER}
            AND EXISTS (SELECT 1 FROM cursorDiskKV WHERE key = ?2) LIMIT 1"""

    def select(snapshot: sqlite.Snapshot) -> list[str]:
        return [id for id in ids if snapshot.rows(query, f"bubbleId:{id}", f"composerData:{id}")]

    return sqlite.read(path, _CHATS, select)


def chat(path: Path, id: str) -> Chat:
    def select(snapshot: sqlite.Snapshot) -> Chat:
        header = record(_value(snapshot, f"composerData:{id}"))
        order, inline = header.get("fullConversationHeadersOnly"), header.get("conversation")
        if snapshot.columns("composerHeaders"):
            query = "SELECT value FROM composerHeaders WHERE composerId = ?"
            for (value,) in snapshot.rows(query, id):
                header |= {name: one for name, one in record(value).items() if one}
        if not order and isinstance(inline, list):
            return Chat(header, records(inline))
        if not isinstance(order, list):
            return Chat(header, None)
        # Bubbles that were taken back keep their rows, and some that are named have none.
        cells = (_value(snapshot, f"bubbleId:{id}:{one.get('bubbleId')}") for one in records(order))
        return Chat(header, [record(cell) for cell in cells if cell is not None])

    header, bubbles = sqlite.read(path, (*_CHATS, "composerHeaders"), select)
    if "workspaceIdentifier" not in header:
        header = _older_headers(path, sqlite.token(path)).get(id, {}) | header
    return Chat(header, bubbles)


def contents(path: Path, keys: list[str]) -> list[str | None]:
    """A file's text before and after an edit is kept under keys of its own."""

    def select(snapshot: sqlite.Snapshot) -> list[Any]:
        return [
            _value(snapshot, key) if key.startswith("composer.content.") else None for key in keys
        ]

    cells = sqlite.read(path, _CHATS, select)
    return [cell.decode("utf-8", "replace") if isinstance(cell, bytes) else cell for cell in cells]


def _value(snapshot: sqlite.Snapshot, key: str) -> Any:
    rows = snapshot.rows("SELECT value FROM cursorDiskKV WHERE key = ?", key)
    return rows[0][0] if rows else None


@lru_cache(maxsize=1)
def _older_headers(path: Path, token: str) -> dict[str, Json]:
    """One value lists every chat, so it is parsed once for each state of the database."""
    query = "SELECT value FROM ItemTable WHERE key = 'composer.composerHeaders'"
    rows = sqlite.read(path, ("ItemTable",), lambda snapshot: snapshot.rows(query))
    listed = records(record(rows[0][0]).get("allComposers")) if rows else []
    return {str(header.get("composerId")): header for header in listed}
