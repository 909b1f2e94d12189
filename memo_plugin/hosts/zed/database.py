"""The queries of Zed's table ``threads``."""

from pathlib import Path

from memo_plugin.hosts.readers import sqlite
from memo_plugin.hosts.readers.fields import moment
from memo_plugin.model import Json, Log

_TABLES = ("threads",)
_COLUMNS = ("id", "summary", "data_type", "data")
#: Zed added these over time.
_LATER_COLUMNS = {"parent_id", "folder_paths", "created_at"}


def logs(path: Path) -> list[Log]:
    # SQLite knows the length of a blob without reading it.
    query = "SELECT id, updated_at, length(summary), length(data) FROM threads"
    rows = sqlite.read(path, _TABLES, lambda snapshot: snapshot.rows(query))
    return [
        Log(key=id, session=id, token=f"{at} {title} {size}", modified=moment(at) or 0, path=path)
        for id, at, title, size in rows
    ]


def thread(path: Path, id: str) -> Json | None:
    def select(snapshot: sqlite.Snapshot) -> Json | None:
        names = [*_COLUMNS, *(snapshot.columns("threads") & _LATER_COLUMNS)]
        rows = snapshot.rows(f"SELECT {', '.join(names)} FROM threads WHERE id = ?", id)
        return dict(zip(names, rows[0], strict=True)) if rows else None

    return sqlite.read(path, _TABLES, select)
