"""Cursor, whose chats are in the editor's database and in ``projects/*/agent-transcripts``.

The two share ids. Only the database has times and results, so a chat that it holds is read from it.
"""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from memo_plugin.hosts.config.client import Client
from memo_plugin.hosts.config.hooks import HOOK_SECONDS, FlatHooks, Hook, Launch
from memo_plugin.hosts.readers.folders import applications, log_of, walk
from memo_plugin.model import Dialect, Json, Log, Source, Transcript

_DATABASE = "state.vscdb"

#: Cursor documents no way to add context before an edit without refusing the edit.
_JOBS = (
    Hook("start", "sessionStart"),
    Hook("failed", "postToolUseFailure", "Shell"),
)


def _logs(folder: Path) -> list[Log]:
    """``folder`` is either Cursor's own, or the editor's ``globalStorage``."""
    names = os.listdir(folder)

    from memo_plugin.hosts.cursor import database  # most runs find no folder

    if _DATABASE in names:
        return database.logs(folder / _DATABASE)
    found = _transcripts(folder / "projects")
    if found and (path := _storage() / _DATABASE).exists():
        for id in database.holding(path, found):
            del found[id]
    return list(found.values())


def _read(log: Log, cursor: Json) -> Iterator[Transcript]:
    from memo_plugin.hosts.cursor import database, transcripts

    if log.path is not None:
        reader = database if log.path.name == _DATABASE else transcripts
        yield reader.read(log.path, log, cursor)


def _transcripts(projects: Path) -> dict[str, Log]:
    """A chat that was opened in several projects has a file in each, and the newest counts."""
    found: dict[str, Log] = {}
    for project in os.listdir(projects):
        for entry in walk(projects / project / "agent-transcripts"):
            id, suffix = os.path.splitext(entry.name)
            log = log_of(entry, id) if suffix == ".jsonl" and not id.startswith(".") else None
            if log and (id not in found or found[id].modified < log.modified):
                log.session, found[id] = id, log
    return found


def _storage() -> Path:
    return applications() / "Cursor" / "User" / "globalStorage"


def _hook_event(job: str, sent: Json) -> Json:
    # A user's hooks run in Cursor's own folder, so the process's says nothing.
    roots = sent.get("workspace_roots") or [None]
    return {
        "session_id": sent.get("conversation_id") or sent.get("session_id"),
        "cwd": sent.get("cwd") or os.environ.get("CURSOR_PROJECT_DIR") or roots[0],
        "tool_name": "Bash" if sent.get("tool_name") == "Shell" else None,
        "tool_input": sent.get("tool_input"),
        "error": sent.get("error_message"),
        "is_interrupt": sent.get("is_interrupt") or sent.get("failure_type") == "permission_denied",
    }


def _hook_answer(job: str, sent: Json, text: str) -> str:
    return json.dumps({"additional_context": text})


SOURCE = Source(
    name="cursor",
    folder="~/.cursor",
    variable="CURSOR_CONFIG_DIR",
    more_folders=lambda: [_storage()],
    logs=_logs,
    read=_read,
    version=2,
    resume=("cursor-agent", "--resume", "{id}"),
)


HOST = Client(
    name="cursor",
    title="Cursor",
    signs=lambda: [Path.home() / ".cursor"],
    program="cursor",
    files=lambda: [Path.home() / ".cursor" / "mcp.json"],
    hooks=FlatHooks(
        file=lambda: Path.home() / ".cursor" / "hooks.json",
        jobs=_JOBS,
        spelling=lambda command: {"command": command},
        fresh={"timeout": HOOK_SECONDS},
        launch=Launch(appends_event=True, windows="powershell"),
    ),
    dialect=Dialect(event=_hook_event, answer=_hook_answer),
).host("cursor-vscode")
