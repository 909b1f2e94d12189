"""Claude Code, whose logs are ``projects/<project>/<id>.jsonl`` and ``<id>/subagents/``."""

import os
from collections.abc import Iterator
from pathlib import Path

from memo_plugin.hosts.config.client import Client
from memo_plugin.hosts.config.hooks import START, GroupedHooks, Launch, from_vscode
from memo_plugin.hosts.readers.fields import blocks, moment, string
from memo_plugin.hosts.readers.folders import chosen, entries, is_folder, log_of, walk
from memo_plugin.hosts.readers.tails import Turn, following
from memo_plugin.model import Detector, Dialect, Json, Log, Source, Transcript

#: How Claude Code names the ways of starting it that have a person in front of them.
_ATTENDED = ("cli", "claude-vscode", "claude-desktop")


def _logs(folder: Path) -> list[Log]:
    """List the transcripts without opening one. A log's key is its path below ``projects``."""
    root = os.path.join(folder, "projects")
    found = (
        log_of(entry, entry.path[len(root) + 1 :].replace(os.sep, "/"))
        for project in os.listdir(root)
        for entry in _transcripts(os.path.join(root, project))
    )
    listed = [log for log in found if log]
    for log in listed:
        name = log.key.rpartition("/")[2].removesuffix(".jsonl")
        log.session = None if name.startswith("agent-") else name
    return listed


def _read(log: Log, cursor: Json) -> Iterator[Transcript]:

    from memo_plugin.hosts.claude_code.reader import Reader  # most runs only list

    if log.path is not None:
        # <project>/<session>/subagents/...
        parts = log.key.split("/")
        yield from Reader(log.path, parts[1] if len(parts) > 3 else None).read(log.path, cursor)


def _transcripts(project: str) -> Iterator[os.DirEntry[str]]:
    for entry in entries(project):
        if entry.name.endswith(".jsonl") and not entry.name.startswith("."):
            yield entry
        elif is_folder(entry):
            for inner in walk(os.path.join(entry.path, "subagents")):
                if inner.name.startswith("agent-") and inner.name.endswith(".jsonl"):
                    yield inner


def _call_id(meta: Json) -> str | None:
    return string(meta.get("claudecode/toolUseId"))


def _follow_turn(turn: Turn, row: Json) -> None:
    time = moment(row.get("timestamp")) or 0
    turn.tail.cwd = string(row.get("relocatedCwd")) or string(row.get("cwd")) or turn.tail.cwd
    match row:
        case {"type": "system", "subtype": "turn_duration"}:
            turn.end(time)
        case {"type": "assistant" | "user" as role, "message": dict(message)}:
            for block in blocks(message.get("content")):
                _follow_block(turn, role, message.get("stop_reason"), block, time)


def _follow_block(turn: Turn, role: str, stop: object, block: Json, time: int) -> None:
    match block:
        case {"type": "tool_use", "id": str(call), "name": str(name)}:
            turn.call(call, name, block.get("input"), time)
        case {"type": "tool_result", "tool_use_id": str(call)}:
            turn.answer(call)
        case {"type": "text", "text": str(text)} if role == "user":
            if text.startswith("[Request interrupted"):
                turn.end(time)
            turn.end_at_prose()
        case {"type": "text"} if stop in ("end_turn", "stop_sequence"):
            turn.end(time)
        case {"type": "text"} if stop is None:
            turn.prose = time


def _folder() -> Path:
    return chosen("CLAUDE_CONFIG_DIR") or Path.home() / ".claude"


def _hook_event(job: str, sent: Json) -> Json | None:
    """Cursor and VS Code may run these hooks too. Cursor has its own, which know its events."""
    if "cursor_version" in sent:
        return None
    # Claude Code does not date its events.
    return from_vscode(sent) if "timestamp" in sent else sent


def _can_ask(event: Json) -> bool:
    attended = os.environ.get("CLAUDE_CODE_ENTRYPOINT") in _ATTENDED
    return (
        attended
        and "acting_host" not in event
        and event.get("permission_mode") not in (None, "dontAsk")
    )


SOURCE = Source(
    name="claude-code",
    folder="~/.claude",
    variable="CLAUDE_CONFIG_DIR",
    logs=_logs,
    read=_read,
    version=5,
    expires=True,
    resume=("claude", "--resume", "{id}"),
    detector=Detector(
        tail=following(_follow_turn), call_id=_call_id, project_variable="CLAUDE_PROJECT_DIR"
    ),
)


HOST = Client(
    name="claude-code",
    title="Claude Code",
    signs=lambda: [_folder()],
    program="claude",
    files=lambda: [(chosen("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"],
    fresh={"type": "stdio"},
    hooks=GroupedHooks(
        file=lambda: _folder() / "settings.json",
        start=START._replace(matcher=f"{START.matcher}|fork"),
        edit_tools="Edit|MultiEdit|Write",
        failure_event="PostToolUseFailure",
        shell_tools="Bash|PowerShell",
        # Cursor runs these hooks too.
        launch=Launch(appends_event=True, windows="args"),
    ),
    dialect=Dialect(event=_hook_event, can_ask=_can_ask),
).host()
