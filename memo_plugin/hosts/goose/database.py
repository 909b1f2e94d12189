"""The queries of Goose's database. Rows are given the shape that its older files have."""

from pathlib import Path

from memo_plugin.hosts.readers import sqlite
from memo_plugin.hosts.readers.fields import decoded, moment, record
from memo_plugin.hosts.readers.folders import once_per_sync
from memo_plugin.model import Json, Log

_TABLES = ("sessions", "messages")
#: The other columns hold recipes and the settings of extensions, which may include keys.
_HEADER = {"id", "name", "description", "working_dir", "created_at", "parent_session_id"}
_LAST_MESSAGES = 50
#: An index answers this. A conversation that Goose replaces gets new row ids.
_LISTING = """
    SELECT id, updated_at,
        (SELECT count(*) || ' ' || ifnull(max(id), 0) FROM messages WHERE session_id = sessions.id)
    FROM sessions"""
#: Goose does not record what a fork was copied from. The two begin with the same message.
_OPENINGS = """
    SELECT sessions.id, created_timestamp, content_json FROM sessions JOIN messages
        ON messages.id = (SELECT min(id) FROM messages WHERE session_id = sessions.id)
    ORDER BY sessions.rowid"""


def logs(path: Path) -> list[Log]:
    rows = sqlite.read(path, _TABLES, lambda snapshot: snapshot.rows(_LISTING))
    return [
        Log(key=id, session=id, token=f"{at} {held}", modified=moment(at) or 0, path=path)
        for id, at, held in rows
    ]


def session(path: Path, id: str) -> tuple[Json, list[Json]] | None:
    """A session's header and messages. A fork's header has ``origins``."""

    def select(snapshot: sqlite.Snapshot) -> tuple[Json, list[Json]] | None:
        names = sorted(snapshot.columns("sessions") & _HEADER)
        rows = snapshot.rows(f"SELECT {', '.join(names)} FROM sessions WHERE id = ?", id)
        if not rows:
            return None
        header, messages = dict(zip(names, rows[0], strict=True)), _messages(snapshot, id)
        if messages and messages[0]["created"] * 1000 < (moment(header.get("created_at")) or 0):
            header["origins"] = _origins(path, id)
        return header, messages

    return sqlite.read(path, _TABLES, select)


def _origins(path: Path, id: str) -> list[str]:
    family = once_per_sync(_families, path).get(id, [id])
    return family[: family.index(id)]


def _families(path: Path) -> dict[str, list[str]]:
    """For each session, those that begin with the same message, the oldest first."""
    by_opening: dict[tuple[int, str], list[str]] = {}
    for id, time, content in sqlite.read(path, _TABLES, lambda snapshot: snapshot.rows(_OPENINGS)):
        by_opening.setdefault((time, content), []).append(id)
    return {id: family for family in by_opening.values() for id in family}


def last_messages(path: Path, id: str) -> list[Json]:
    return sqlite.read(path, _TABLES, lambda snapshot: _messages(snapshot, id, _LAST_MESSAGES))


def _messages(snapshot: sqlite.Snapshot, id: str, limit: int = -1) -> list[Json]:
    metadata = "metadata_json" if "metadata_json" in snapshot.columns("messages") else "NULL"
    query = f"""
        SELECT role, created_timestamp, content_json, {metadata} FROM messages
        WHERE session_id = ? ORDER BY id DESC LIMIT ?"""
    return [
        {"role": role, "created": created, "content": decoded(content), "metadata": record(extra)}
        for role, created, content, extra in reversed(snapshot.rows(query, id, limit))
    ]
