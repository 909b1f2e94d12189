"""Gemini CLI, whose logs are ``tmp/<project>/chats/session-*.jsonl`` and ``chats/<parent id>/``."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from memo_plugin.hosts.config.client import Client
from memo_plugin.hosts.config.hooks import HOOK_SECONDS, POWERSHELL, GroupedHooks, Hook
from memo_plugin.hosts.gemini.tools import DIALECT, parts
from memo_plugin.hosts.readers.fields import moment
from memo_plugin.hosts.readers.folders import chosen, log_of, walk
from memo_plugin.hosts.readers.tails import Turn, following
from memo_plugin.model import Detector, Json, Log, Source, Transcript


def _logs(folder: Path) -> list[Log]:
    """``folder`` is ``.gemini``, or else ``GEMINI_CLI_HOME``, which names the folder above it."""
    try:
        projects = os.listdir(root := os.path.join(folder, ".gemini", "tmp"))
    except FileNotFoundError:
        projects = os.listdir(root := os.path.join(folder, "tmp"))
    files = {
        entry.path: entry
        for project in projects
        for entry in walk(os.path.join(root, project, "chats"), depth=1)
        if entry.name.endswith((".json", ".jsonl")) and not entry.name.startswith(".")
    }
    found = (
        log_of(entry, path[len(root) + 1 :].replace(os.sep, "/"))
        for path, entry in files.items()
        # Resuming a session of the older format copies it to the newer, and leaves both.
        if f"{path}l" not in files
    )
    return [log for log in found if log]


def _read(log: Log, cursor: Json) -> Iterator[Transcript]:
    from memo_plugin.hosts.gemini.reader import read  # most runs only list

    return read(log, cursor)


def _sandboxed() -> list[Path]:
    """Inside macOS's sandbox, Gemini CLI writes to the cache."""
    return [Path("~/.cache/.gemini")] if sys.platform == "darwin" else []


def _follow_turn(turn: Turn, row: Json) -> None:
    time = moment(row.get("timestamp")) or 0
    if row.get("type") == "user":
        turn.end_at_prose()
    elif row.get("type") == "gemini":
        turn.prose = time
        for call in parts(row.get("toolCalls")):
            match call:
                case {"id": str(id), "name": str(name), "status": "scheduled"}:
                    turn.call(id, name, call.get("args"), time)
                case {"id": str(id)}:
                    turn.answer(id)


def _settings() -> Path:
    return (chosen("GEMINI_CLI_HOME") or Path.home()) / ".gemini" / "settings.json"


SOURCE = Source(
    name="gemini",
    folder="~/.gemini",
    variable="GEMINI_CLI_HOME",
    more_folders=_sandboxed,
    logs=_logs,
    read=_read,
    version=2,
    expires=True,
    resume=("gemini", "--resume", "{id}"),
    detector=Detector(tail=following(_follow_turn)),
)


HOST = Client(
    name="gemini",
    title="Gemini CLI",
    signs=lambda: [_settings().with_name("tmp")],
    program="gemini",
    files=lambda: [_settings()],
    hooks=GroupedHooks(
        file=_settings,
        # With -p, a start hook's text goes in front of the prompt, and a resumed session drops
        # every message that begins so. The text of this event goes after the prompt.
        start=Hook("start", "BeforeAgent", "*"),
        former_start=Hook("start", "SessionStart"),
        launch=POWERSHELL,
        edit_event="AfterTool",
        edit_tools="^(replace|write_file)$",
        failure_event="AfterTool",
        shell_tools="^run_shell_command$",
        timeout=HOOK_SECONDS * 1000,
    ),
    advice=("Gemini CLI starts MCP servers only in folders that you have told it to trust.",),
    dialect=DIALECT,
).host("gemini-cli")
