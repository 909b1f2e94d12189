"""Loads sessions from OpenCode's database, whose other tables hold its logins.

Before the database, each message and each part was a JSON file. Both give the same records.
"""

import json
from pathlib import Path
from typing import Any

from msgspec import Struct

from memo_plugin.errors import NotFound
from memo_plugin.hosts.readers import sqlite
from memo_plugin.hosts.readers.fields import epoch, mapping, string
from memo_plugin.hosts.readers.folders import entries, log_of, once_per_sync, walk
from memo_plugin.hosts.readers.jsonl import load_json
from memo_plugin.model import Json, Log

#: Only a session's last messages are still being written: a reply, and prompts queued behind it.
LIVE_MESSAGES = 4
_TABLES = ("session", "message", "part", "session_message")
_LAST = "FROM message WHERE session_id = {} ORDER BY time_created DESC, id DESC LIMIT {}"
_LIVE = _LAST.format("s.id", LIVE_MESSAGES)
# A session's own row does not change while a turn runs. Going by the indexes to its last
# messages keeps the cost of a listing apart from the size of the history.
_LISTING = f"""
SELECT id, time_created, (SELECT min(time_created) FROM message WHERE session_id = s.id),
  time_updated,
  (SELECT max(time_updated) FROM (SELECT time_updated {_LIVE})),
  (SELECT max(time_updated) FROM part WHERE message_id IN (SELECT id {_LIVE})),
  (SELECT count(*) FROM part WHERE message_id IN (SELECT id {_LIVE})),
  (SELECT count(*) FROM message WHERE session_id = s.id), length(title), length(revert)
FROM session s
"""
_OPENINGS = """
SELECT id, time_created, (SELECT min(time_created) FROM message WHERE session_id = s.id)
FROM session s
"""
_SECOND_LISTING = "SELECT session_id, max(time_updated), count(*) FROM session_message GROUP BY 1"

#: Begins the token of every session that is kept this way.
_FILES_TOKEN = "files "


class Record(Struct):
    """One of the host's messages. What could not be decoded is an empty object."""

    info: Json
    parts: list[Json]

    @property
    def created(self) -> int | None:
        return time_of(self.info, "created")


class Session(Struct, kw_only=True):
    """A session as either store gives it, with its messages in order."""

    id: str
    directory: str | None
    title: str | None
    parent: str | None
    created: int | None
    #: Names the message, and perhaps the part, from which on the person has undone the session.
    revert: Json
    records: list[Record]
    #: For a fork: by the id of each older session that began alike, the times of its messages.
    elders: dict[str, set[int]] = {}


def time_of(holder: Json, name: str) -> int | None:
    return epoch(mapping(holder.get("time")).get(name))


def load_session(log: Log, last: int = -1) -> Session:
    """From a database, ``last`` limits it to so many of the newest messages."""
    path = log.path
    assert path
    if log.token.startswith(_FILES_TOKEN):
        return _from_files(log)
    return sqlite.read(path, _TABLES, lambda snapshot: _load(snapshot, path, log.key, last))


def database_logs(path: Path) -> list[Log]:
    return sqlite.read(path, _TABLES, lambda snapshot: _logs(snapshot, path))


def _logs(snapshot: sqlite.Snapshot, path: Path) -> list[Log]:
    second = snapshot.rows(_SECOND_LISTING) if snapshot.columns("session_message") else []
    states = {session: state for session, *state in second}
    rows, found = snapshot.rows(_LISTING), []
    families = _by_first_message(rows)
    for session, created, first, *state in rows:
        more = states.get(session, [])
        modified = max(epoch(time) or 0 for time in [*state[:3], *more[:1]])
        if first and first < created:
            # A fork must be read again when its elders lose messages that it left to them.
            elders = [other for born, other in families[first] if born < created]
            state.append(sum(len(_times(snapshot, other, created)) for other in elders))
        token = repr(state + more)
        found.append(Log(key=session, token=token, modified=modified, path=path, session=session))
    return found


def _load(snapshot: sqlite.Snapshot, path: Path, session: str, last: int) -> Session:
    columns = "directory, title, parent_id, time_created, revert"
    if not (rows := snapshot.rows(f"SELECT {columns} FROM session WHERE id = ?", session)):
        raise NotFound("its host has just deleted it", culprit=session)
    directory, title, parent, created, revert = rows[0]
    messages = snapshot.rows(f"SELECT id, data {_LAST.format('?', '?')}", session, last)
    records = [Record(_object(data) | {"id": id}, _parts(snapshot, id)) for id, data in messages]
    records.reverse()
    return Session(
        id=session,
        directory=string(directory),
        title=string(title),
        parent=string(parent),
        created=epoch(created),
        revert=_object(revert),
        records=records + _second_schema(snapshot, session, records, last),
        elders=_elders(snapshot, path, records[0].created, created) if records else {},
    )


def _parts(snapshot: sqlite.Snapshot, message: str) -> list[Json]:
    rows = snapshot.rows("SELECT id, data FROM part WHERE message_id = ? ORDER BY id", message)
    return [_object(data) | {"id": id} for id, data in rows]


def _elders(
    snapshot: sqlite.Snapshot, path: Path, first: int | None, created: int
) -> dict[str, set[int]]:
    """A fork does not name its original, but its copies keep their times."""
    if not first or first >= created:
        return {}
    family = once_per_sync(_families, path).get(first, [])
    return {id: _times(snapshot, id, created) for born, id in family if born < created}


def _families(path: Path) -> dict[int, list[tuple[int, str]]]:
    return _by_first_message(sqlite.read(path, _TABLES, lambda snapshot: snapshot.rows(_OPENINGS)))


def _by_first_message(rows: list[Any]) -> dict[int, list[tuple[int, str]]]:
    """By the time of their first message, when sessions were made and their ids."""
    families: dict[int, list[tuple[int, str]]] = {}
    for session, created, first, *_ in rows:
        families.setdefault(first, []).append((created, session))
    return families


def _times(snapshot: sqlite.Snapshot, session: str, before: int) -> set[int]:
    query = "SELECT time_created FROM message WHERE session_id = ? AND time_created < ?"
    return {time for (time,) in snapshot.rows(query, session, before)}


def _second_schema(
    snapshot: sqlite.Snapshot, session: str, known: list[Record], last: int
) -> list[Record]:
    """The host's newer engine has a table of its own, and some versions write a turn to both."""
    if not (columns := snapshot.columns("session_message")):
        return []
    order = "seq" if "seq" in columns else "time_created"
    query = f"""SELECT id, type, data FROM session_message
        WHERE session_id = ? AND time_created > ? ORDER BY {order} DESC, id DESC LIMIT ?"""
    since = 0
    if known:
        since = time_of(known[-1].info, "completed") or known[-1].created or 0
    ids = {record.info["id"] for record in known}
    rows = reversed(snapshot.rows(query, session, since, last))
    records = (_converted(id, kind, _object(data)) for id, kind, data in rows if id not in ids)
    return [record for record in records if record]


def _converted(id: str, kind: str, data: Json) -> Record | None:
    """A row of the second schema, in the shape of the first."""
    info = {"id": id, "role": "assistant", "time": data.get("time"), "finish": data.get("finish")}
    parts: list[Json]
    match kind, data:
        case "synthetic" | "system" | "agent-switched" | "model-switched", _:
            return None
        case "user", {"text": text}:
            info["role"], parts = "user", [{"type": "text", "text": text}]
        case "compaction", {"summary": text}:
            info["summary"], parts = True, [{"type": "text", "text": text}]
        case "shell", {"command": command}:
            status = "completed" if time_of(data, "completed") else "running"
            state = {"status": status, "input": {"command": command}, "output": data.get("output")}
            parts = [{"type": "tool", "tool": "bash", "state": state}]
        case "assistant", {"content": list(content)}:
            parts = [_converted_part(mapping(part)) for part in content]
        case _:
            return Record({"id": id}, [])
    return Record(info, [part | {"id": f"{id} {at}"} for at, part in enumerate(parts)])


def _converted_part(part: Json) -> Json:
    if part.get("type") != "tool":
        return part
    state = mapping(part.get("state"))
    content = state["content"] if isinstance(state.get("content"), list) else []
    state = state | {
        "output": "\n".join(string(mapping(one).get("text")) or "" for one in content),
        "metadata": state.get("structured"),
        "time": {"start": time_of(part, "created"), "end": time_of(part, "completed")},
    }
    return {"type": "tool", "tool": part.get("name"), "state": state}


def _object(text: Any) -> Json:
    try:
        return mapping(json.loads(text))
    except (TypeError, ValueError, RecursionError):
        return {}


def file_logs(storage: Path) -> list[Log]:
    found = []
    for entry in walk(storage / "session", depth=1):
        session = entry.name.removesuffix(".json")
        if session == entry.name or not (log := log_of(entry, session)):
            continue
        messages = _files(storage / "message" / session)
        parts = _files(storage / "part" / messages[-1].stem) if messages else []
        live = [log, *filter(None, (log_of(path, "") for path in [*messages[-1:], *parts]))]
        log.token = f"{_FILES_TOKEN}{len(messages)} " + " ".join(one.token for one in live)
        log.modified, log.session = max(one.modified for one in live), session
        found.append(log)
    return found


def _from_files(log: Log) -> Session:
    assert log.path
    storage, info = log.path.parents[2], _file_object(log.path)
    records = [
        Record(
            _file_object(path),
            [_file_object(part) for part in _files(storage / "part" / path.stem)],
        )
        for path in _files(storage / "message" / log.key)
    ]
    session = Session(
        id=log.key,
        directory=string(info.get("directory")),
        title=string(info.get("title")),
        parent=string(info.get("parentID")),
        created=time_of(info, "created"),
        revert=mapping(info.get("revert")),
        records=sorted(records, key=lambda record: record.created or 0),
    )
    if records and (first := session.records[0].created) and first < (session.created or 0):
        session.elders = _file_elders(log.path, first, session.created or 0)
    return session


def _file_elders(path: Path, first: int, created: int) -> dict[str, set[int]]:
    """A fork's originals are only named. It keeps its copies, since its token ignores theirs."""
    found: dict[str, set[int]] = {}
    for other in _files(path.parent):
        if (time_of(_file_object(other), "created") or created) < created:
            opening = _files(path.parents[2] / "message" / other.stem)[:1]
            if opening and time_of(_file_object(opening[0]), "created") == first:
                found[other.stem] = set()
    return found


def _files(folder: Path) -> list[Path]:
    return sorted(Path(entry) for entry in entries(folder) if entry.name.endswith(".json"))


def _file_object(path: Path) -> Json:
    return mapping(load_json(path))
