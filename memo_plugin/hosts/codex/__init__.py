"""Codex, whose logs are ``rollout-<time>-<id>.jsonl[.zst]``, live or archived.

Beside them it keeps the threads' names, and which threads it imported.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PureWindowsPath

import msgspec
from msgspec import Struct

from memo_plugin.hosts.config.client import Client
from memo_plugin.hosts.config.hooks import GroupedHooks
from memo_plugin.hosts.config.toml import Toml
from memo_plugin.hosts.readers.conversation import outline
from memo_plugin.hosts.readers.fields import moment, string
from memo_plugin.hosts.readers.folders import chosen, log_of, walk
from memo_plugin.hosts.readers.tails import Turn, following
from memo_plugin.model import Detector, Dialect, Json, Log, Origin, Source, Transcript

# In this order, so that a rollout that is archived while we list is still seen.
_FOLDERS = ("sessions", "archived_sessions")
_NAME = r"rollout-(?:\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-)?(.+)\.jsonl(?:\.zst)?"

#: Codex logs a command's end just before it runs the hook, so this much of the log is enough.
_TAIL_BYTES = 256 * 1024


def _logs(folder: Path) -> list[Log]:
    """List the rollouts without opening one. A key survives archiving and compression."""
    if not any(name in _FOLDERS for name in os.listdir(folder)):
        raise FileNotFoundError(folder / _FOLDERS[0])
    titles = _titles(folder)
    found: dict[str, Log] = {}
    for entry in (entry for name in _FOLDERS for entry in walk(folder / name)):
        if named := re.fullmatch(_NAME, entry.name):
            key = named[1]
            # A rename leaves the rollout untouched.
            title = titles.get(_thread_of(key))
            log = log_of(entry, key, f":{outline(title.text) if title else 0}")
            if log and (key not in found or _precedence(log) > _precedence(found[key])):
                log.session = _thread_of(key)
                found[key] = log
    return list(found.values())


def _thread_of(key: str) -> str:
    """A reverted thread goes on in a file named ``<thread>_<rollout>``."""
    return key.partition("_")[0]


def _read(log: Log, cursor: Json) -> Iterator[Transcript]:

    from memo_plugin.hosts.codex.reader import reader_of  # most runs only list

    if log.path is None:
        return
    folder = next((up.parent for up in log.path.parents if up.name in _FOLDERS), None)
    thread, rows = _thread_of(log.key), reader_of(log.path, log.key, lambda: _threads(folder))
    title = _titles(folder).get(thread) if folder else None
    if folder and (origin := _imports(folder).get(thread)):
        rows.descend_from(origin)
        rows.imported = True
    for transcript in rows.read(log.path, cursor):
        if title and title.text:
            transcript.title = title.text
            transcript.title_after, transcript.title_before = title.after, title.before
        yield transcript


def _threads(folder: Path | None) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {}
    if folder is None:
        return found
    with suppress(OSError):
        for log in _logs(folder):
            if log.path:
                found.setdefault(_thread_of(log.key), []).append(log.path)
    return found


def _precedence(log: Log) -> tuple[bool, int]:
    """The host appends to the plain file, and may leave the compressed one behind."""
    return str(log.path).endswith(".jsonl"), log.modified


class _Title(Struct):
    """A thread's name, and the times between which it was given."""

    text: str
    after: int | None
    before: int


class _Name(Struct):
    id: str
    thread_name: str
    updated_at: object = None


class _Import(Struct):
    source_path: str = ""
    imported_thread_id: str = ""


class _Imports(Struct):
    records: list[_Import] = []


def _titles(folder: Path) -> dict[str, _Title]:
    path = folder / "session_index.jsonl"
    with suppress(OSError):
        stat = path.stat()
        return _read_titles(path, stat.st_size, stat.st_mtime_ns)
    return {}


@lru_cache(maxsize=4)
def _read_titles(path: Path, size: int, modified: int) -> dict[str, _Title]:
    decode, found = msgspec.json.Decoder(_Name).decode, {}
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for line in file:
            try:
                name = decode(line)
            except (msgspec.DecodeError, RecursionError):
                continue
            time = moment(name.updated_at)
            found[name.id] = _Title(name.thread_name.strip(), time, time or modified // 10**6)
    return found


def _imports(folder: Path) -> dict[str, Origin]:
    """By thread, the session of Claude Code that it is a copy of."""
    path = folder / "external_agent_session_imports.json"
    with suppress(OSError, ValueError, msgspec.DecodeError, RecursionError):
        stat = path.stat()
        return _read_imports(path, stat.st_size, stat.st_mtime_ns)
    return {}


@lru_cache(maxsize=4)
def _read_imports(path: Path, size: int, modified: int) -> dict[str, Origin]:
    return {
        # A Windows path takes either separator.
        one.imported_thread_id: Origin(
            source="claude-code", session=PureWindowsPath(one.source_path).stem
        )
        for one in msgspec.json.decode(path.read_bytes(), type=_Imports).records
    }


def _session_id(meta: Json) -> str | None:
    match meta:
        case {"threadId": str(thread)} | {"x-codex-turn-metadata": {"thread_id": str(thread)}}:
            return thread
    return None


def _follow_turn(turn: Turn, row: Json) -> None:
    time = moment(row.get("timestamp")) or 0
    payload = row.get("payload")
    item: Json = payload if isinstance(payload, dict) else {}
    if row.get("type") in ("session_meta", "turn_context"):
        turn.tail.cwd = string(item.get("cwd")) or turn.tail.cwd
    match item:
        case {"type": "function_call", "call_id": str(call), "name": str(name)}:
            turn.call(call, name, item.get("arguments"), time)
        case {"type": "custom_tool_call" | "local_shell_call", "call_id": str(call)}:
            turn.call(call, "", None, time)
        case {"type": "function_call_output" | "custom_tool_call_output", "call_id": str(call)}:
            turn.answer(call)
        case {"type": "task_complete" | "turn_complete" | "turn_aborted"}:
            turn.end(time)
        case {"type": "message", "role": "assistant", "phase": "final_answer"}:
            turn.end(time)
        case {"type": "message", "role": "assistant"} if not item.get("phase"):
            turn.prose = time
        case {"type": "message", "role": "user"}:
            turn.end_at_prose()


def _hook_event(job: str, sent: Json) -> Json | None:
    return None if job == "failed" and _logged_status(sent) == 0 else sent


def _logged_status(event: Json) -> object:
    """Codex's event has no exit status, but its rollout may."""
    path, call = event.get("transcript_path"), event.get("tool_use_id")
    if not (isinstance(path, str) and isinstance(call, str) and os.path.isfile(path)):
        return None
    with suppress(OSError, ValueError), open(path, "rb") as file:
        file.seek(max(0, os.path.getsize(path) - _TAIL_BYTES))
        for line in reversed(file.read(_TAIL_BYTES).splitlines()):
            if call.encode() in line and b'"exit_code"' in line:
                match json.loads(line):
                    case {"payload": {"item": {"exit_code": status}} | {"exit_code": status}}:
                        return status
    return None


def _folder() -> Path:
    return chosen("CODEX_HOME") or Path.home() / ".codex"


SOURCE = Source(
    name="codex",
    folder="~/.codex",
    variable="CODEX_HOME",
    logs=_logs,
    read=_read,
    version=5,
    resume=("codex", "resume", "{id}"),
    detector=Detector(tail=following(_follow_turn), session_id=_session_id),
)


HOST = Client(
    name="codex",
    title="Codex",
    signs=lambda: [_folder()],
    program="codex",
    files=lambda: [_folder() / "config.toml"],
    format=Toml,
    section="mcp_servers",
    hooks=GroupedHooks(
        file=lambda: _folder() / "hooks.json",
        edit_tools="apply_patch|Edit|Write",
        # Codex has no event for failures, and calls each of its shells Bash.
        failure_event="PostToolUse",
        shell_tools="Bash",
        advice=("Codex runs a new or changed hook only once you trust it: type /hooks there.",),
    ),
    dialect=Dialect(event=_hook_event),
).host()
