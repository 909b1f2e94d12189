"""Goose, whose sessions are in ``sessions/sessions.db``, and before 1.10 in ``sessions/*.jsonl``.

The database's rows are given the shape that the older files have.
"""

import json
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from memo_plugin.hosts.config.client import SERVER_NAME, Client
from memo_plugin.hosts.config.yaml import Yaml
from memo_plugin.hosts.readers import sqlite
from memo_plugin.hosts.readers.conversation import Conversation
from memo_plugin.hosts.readers.fields import (
    decoded,
    epoch,
    first_string,
    moment,
    record,
    records,
    string,
    without_tags,
)
from memo_plugin.hosts.readers.folders import (
    applications,
    chosen,
    log_of,
    once_per_sync,
    xdg_config,
)
from memo_plugin.hosts.readers.jsonl import Lines
from memo_plugin.hosts.readers.tails import Turn
from memo_plugin.model import Detector, Json, Log, Origin, Role, Source, Tail, Transcript

_DATABASE = "sessions.db"
_FOLDERS = {"win32": "~/AppData/Roaming/Block/goose"}

_TABLES = ("sessions", "messages")
#: The other columns hold recipes and the settings of extensions, which may include keys.
_HEADER = {"id", "name", "description", "working_dir", "created_at", "parent_session_id"}
_LAST_MESSAGES = 50
#: An index answers this. A conversation that Goose replaces gets new row ids.
_LISTING = """
    SELECT id, updated_at, created_at || ' ' ||
        (SELECT count(*) || ' ' || ifnull(max(id), 0) FROM messages WHERE session_id = sessions.id)
    FROM sessions"""
#: Goose does not record what a fork was copied from. The two begin with the same message.
_OPENINGS = """
    SELECT sessions.id, created_timestamp, content_json FROM sessions JOIN messages
        ON messages.id = (SELECT min(id) FROM messages WHERE session_id = sessions.id)
    ORDER BY sessions.rowid"""

_INJECTED = "info-msg|turn-context"

_EXIT = r"\s?Command exited with code (-?\d+)\s*\Z"
_EDITOR_COMMANDS = ("write", "str_replace", "edit_file", "insert")


def _logs(folder: Path) -> list[Log]:
    # On Windows and under GOOSE_PATH_ROOT, the data is one level further down.
    root = folder / ("data/sessions" if "data" in os.listdir(folder) else "sessions")
    names = os.listdir(root)
    if _DATABASE in names:
        # Goose copied the older files into it, and leaves a file when its session is deleted.

        return _database_logs(root / _DATABASE)
    found = (log_of(root / name, name[:-6]) for name in names if name.endswith(".jsonl"))
    return [log for log in found if log]


def _read(log: Log, cursor: Json) -> Iterator[Transcript]:

    if log.path is None:
        return
    if log.path.name != _DATABASE:
        yield _from_file(log.path, log.key).transcript(log, cursor, blank=True)
    elif found := _session(log.path, log.key):
        yield _conversation(log.key, *found).transcript(log, cursor, blank=True)


def _tail(log: Log, now: int) -> Tail:

    if log.path is None or log.path.name != _DATABASE:
        return Tail()
    return _tail_of(_last_messages(log.path, log.key))


def _session_id(meta: Json) -> str | None:
    id = meta.get("agent-session-id")
    return id if isinstance(id, str) else None


def _moved() -> list[Path]:
    windows = sys.platform in _FOLDERS
    variable, name = ("APPDATA", "Block/goose") if windows else ("XDG_DATA_HOME", "goose")
    return [Path(base, name)] if (base := os.environ.get(variable)) else []


def _database_logs(path: Path) -> list[Log]:
    rows = sqlite.read(path, _TABLES, lambda snapshot: snapshot.rows(_LISTING))
    return [
        Log(key=id, session=id, token=f"{at} {held}", modified=moment(at) or 0, path=path)
        for id, at, held in rows
    ]


def _session(path: Path, id: str) -> tuple[Json, list[Json]] | None:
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


def _last_messages(path: Path, id: str) -> list[Json]:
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


def _from_file(path: Path, id: str) -> Conversation:
    with Lines(path) as lines:
        rows = list(lines)
    header = rows.pop(0) if rows and "description" in rows[0] else {}
    talk = _conversation(id, header, rows)
    talk.problems += lines.problems
    return talk


def _conversation(id: str, header: Json, messages: list[Json]) -> Conversation:
    talk = Conversation(
        id,
        cwd=string(header.get("working_dir")),
        created=moment(header.get("created_at")),
        title=string(header.get("name")) or string(header.get("description")),
        parent=string(header.get("parent_session_id")),
    )
    talk.origins = [Origin(session=origin) for origin in header.get("origins", ())]
    results = {
        str(block.get("id")): (record(block.get("toolResult")), _time(message))
        for message in messages
        for block in _blocks(message, "toolResponse")
    }
    prompt = ""
    for at, message in enumerate(messages):
        role, time, text = message.get("role"), _time(message), _text(message)
        talk.copied = bool(time and talk.created and time < talk.created)
        if role not in ("user", "assistant") or not isinstance(message.get("content"), list):
            talk.unknown("a message")
        elif _is_summary(messages, at):
            _say(talk, "summary", text, time)
            talk.compacted = time and time - 1
        elif role == "assistant" and _is_shown(message):
            _say(talk, "assistant", text, time)
            for block in _blocks(message, "toolRequest"):
                _tell(talk, block, time, *results.get(str(block.get("id")), ({}, None)))
        elif role == "user" and text and _is_typed(messages, at, prompt):
            _say(talk, "user", text, time)
            prompt = text
    return talk


def _tail_of(messages: list[Json]) -> Tail:
    turn = Turn()
    for message in messages:
        time = _time(message) or 0
        if message["role"] == "user" and _text(message) and _is_shown(message):
            turn.end(turn.prose or 0)
        elif _text(message):
            turn.prose = time
        for block in _blocks(message, "toolRequest"):
            turn.call(str(block.get("id")), *_called(block), time)
        for block in _blocks(message, "toolResponse"):
            turn.answer(str(block.get("id")))
    return turn.tail


def _say(talk: Conversation, role: Role, text: str, time: int | None) -> None:
    talk.said(role, text, time, mark=f"{role} {time} {text}")


def _is_summary(messages: list[Json], at: int) -> bool:
    """Compaction adds two hidden messages: the summary as the user's, and an answer to it."""
    pair = messages[at : at + 2] if at >= 0 else []
    roles = [one.get("role") for one in pair if not _is_shown(one) and _text(one)]
    return roles == ["user", "assistant"]


def _is_typed(messages: list[Json], at: int, last_prompt: str) -> bool:
    """Compaction repeats the last prompt after its summary, and may hide the original."""
    message = messages[at]
    if _is_shown(message):
        return not (_is_summary(messages, at - 2) and _text(message) == last_prompt)
    following = messages[at + 3 : at + 4]
    return _is_summary(messages, at + 1) and [_text(message)] == list(map(_text, following))


def _is_shown(message: Json) -> bool:
    return record(message.get("metadata")).get("userVisible") is not False


def _blocks(message: Json, kind: str) -> list[Json]:
    return [block for block in records(message.get("content")) if block.get("type") == kind]


def _text(message: Json) -> str:
    texts = [
        string(block.get("text")) or ""
        for block in _blocks(message, "text")
        if record(block.get("annotations")).get("audience") != ["assistant"]
    ]
    return without_tags("\n".join(texts), _INJECTED)


def _time(message: Json) -> int | None:
    seconds = epoch(message.get("created"))
    return seconds * 1000 if seconds else None


def _called(request: Json) -> tuple[str, Json]:
    """A request's tool and arguments."""
    call = record(record(request.get("toolCall")).get("value"))
    return string(call.get("name")) or "", record(call.get("arguments"))


def _tell(
    talk: Conversation, request: Json, time: int | None, result: Json, ended: int | None
) -> None:
    id, (name, given) = str(request.get("id")), _called(request)
    name, command = name.removeprefix("developer__"), string(given.get("command"))
    # Older versions give the blocks alone, and newer ones MCP's whole result.
    value = result.get("value")
    reply = value if isinstance(value, dict) else {"content": value}
    answered = result.get("status") == "success"
    if name == "shell" and command:
        status, output = _outcome(reply)
        if answered and (status is not None or not reply.get("isError")):
            talk.ran(id, command, time, exit=status, output=output, ended=ended)
        else:
            talk.began(id, command, time)
    elif name in ("write", "edit") or (name == "text_editor" and command in _EDITOR_COMMANDS):
        path = string(given.get("path"))
        if path and answered and not reply.get("isError"):
            old = first_string(given, "before", "old_str")
            new = first_string(given, "after", "content", "new_str", "file_text")
            talk.edited(id, path, time, old=old, new=new)


def _outcome(reply: Json) -> tuple[int | None, str]:
    # The output may be there twice: once for the model, and once for the person.
    output = next((first_string(block, "text") for block in records(reply.get("content"))), "")
    status = record(reply.get("structuredContent")).get("exit_code")
    if reply.get("isError") and (found := re.search(_EXIT, output)):
        return int(found[1]), output[: found.start()].rstrip()
    return (status if isinstance(status, int) else None), output


class _Settings(Yaml):
    """Goose's ``config.yaml``, which needs no heading."""

    def _seed(self) -> str:
        return "extensions: {}" + self.newline

    def _accept(self, text: str, meant: Any) -> None:
        super()._accept(text, _as_loaded(meant))


def _as_loaded(value: Any) -> Any:
    """``Yaml`` loads every scalar as its text, and Goose's entry has a flag and a number."""
    if isinstance(value, dict):
        return {key: _as_loaded(inner) for key, inner in value.items()}
    return json.dumps(value) if isinstance(value, int) else value


def _folder() -> Path:
    platform: str = sys.platform
    if root := chosen("GOOSE_PATH_ROOT"):
        return root / "config"
    if platform == "win32":
        return applications() / "Block" / "goose" / "config"
    return xdg_config() / "goose"


SOURCE = Source(
    name="goose",
    folder=_FOLDERS.get(sys.platform, "~/.local/share/goose"),
    variable="GOOSE_PATH_ROOT",
    more_folders=_moved,
    logs=_logs,
    read=_read,
    version=2,
    # An id is the date and a number, one more than the highest that the day still has.
    reuses_ids=True,
    resume=("goose", "session", "--resume", "--session-id", "{id}"),
    detector=Detector(tail=_tail, session_id=_session_id),
)


HOST = Client(
    name="goose",
    title="Goose",
    # Its program is no sign, since a common tool for database migrations has the same name.
    signs=lambda: [_folder()],
    files=lambda: [_folder() / "config.yaml"],
    format=_Settings,
    section="extensions",
    fresh={
        "enabled": True,
        "type": "stdio",
        "name": SERVER_NAME,
        "description": "Past sessions and notes",
        "timeout": 300,
    },
    spelling=lambda entry: {"cmd": entry["command"], "args": entry["args"]},
).host("goose-cli", "goose-desktop")
