"""Qwen Code, a fork of Gemini CLI with logs of its own.

They are ``projects/<project>/chats/<id>.jsonl``, and ``subagents/<parent id>/``.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from memo_plugin.hosts.config.client import Client
from memo_plugin.hosts.config.hooks import HOOK_SECONDS, GroupedHooks
from memo_plugin.hosts.gemini.tools import (
    ACKNOWLEDGEMENT,
    ATTACHED,
    DIALECT,
    ToolCall,
    parts,
    result_text,
    tell,
    texts,
)
from memo_plugin.hosts.readers.conversation import Conversation
from memo_plugin.hosts.readers.fields import moment, string, without_tags
from memo_plugin.hosts.readers.folders import chosen, log_of, walk
from memo_plugin.hosts.readers.tails import Turn, following
from memo_plugin.model import Detector, Json, Log, Origin, Source, Transcript

_INJECTED = r"system-reminder|task-notification|qwen:[\w-]+"
_AFTER_SUMMARY = "Resume the prior task using the summary above."
#: Prompts of other subtypes come from timers, goals and background tasks.
_TYPED = (None, "mid_turn_user_message", "realtime_message")


def _logs(folder: Path) -> list[Log]:
    """A log's key is its project and its session, so that archiving it changes nothing."""
    root, found = os.path.join(folder, "projects"), []
    for project in os.listdir(root):
        for session, entry in _sessions(os.path.join(root, project)).items():
            if log := log_of(entry, f"{project}/{session}.jsonl"):
                log.session = session
                found.append(log)
    return found


def _sessions(project: str) -> dict[str, os.DirEntry[str]]:
    found = {}
    for entry in walk(os.path.join(project, "chats"), depth=1):
        # Files such as <id>.ledger.jsonl lie beside the logs.
        name, _, suffix = entry.name.partition(".")
        if name and suffix == "jsonl":
            found[name] = entry
    for entry in walk(os.path.join(project, "subagents"), depth=1):
        if entry.name.startswith("agent-") and entry.name.endswith(".jsonl"):
            parent = os.path.basename(os.path.dirname(entry.path))
            found[f"{parent}.{entry.name.removesuffix('.jsonl')}"] = entry
    return found


def _read(log: Log, cursor: Json) -> Iterator[Transcript]:

    if log.path is not None and log.session:
        yield _Reader(log.session).read(log, log.path, cursor)


def _moved_home() -> list[Path]:
    """``QWEN_HOME`` moves the settings, and the logs with them unless those have their own."""
    return [Path(home)] if (home := os.environ.get("QWEN_HOME")) else []


class _Reader:
    """Reads one log. A subagent's session is named ``<parent id>.agent-<name>``."""

    def __init__(self, session: str) -> None:
        parent, is_subagent, _ = session.partition(".agent-")
        self._conversation = Conversation(session, parent=parent if is_subagent else None)
        #: The calls that have no result yet, by the model's id for them, which need not be unique.
        self._waiting: dict[str, ToolCall] = {}
        #: For each row, by its uuid, the time of the row that was written after it.
        self._followed: dict[str | None, int] = {}
        self._last: str | None = None
        self._latest = 0

    def read(self, log: Log, path: Path, cursor: Json) -> Transcript:
        for row in self._conversation.rows(path):
            self._follow(row)
        transcript = self._conversation.transcript(log, cursor, blank=True)
        # A command is told when it is given, and again when it ends.
        messages = list({message.id: message for message in transcript.messages}.values())
        return replace(transcript, messages=messages)

    def _follow(self, row: Json) -> None:
        conversation, time = self._conversation, moment(row.get("timestamp"))
        if not (id := string(row.get("uuid"))):
            conversation.unknown("a record")
            return
        self._locate(row, time)
        match row:
            case {"type": "user", "message": {"parts": content}}:
                conversation.said("user", _prompt(row, content), time, id=id, mark=id)
            case {"type": "assistant", "message": {"parts": content}}:
                conversation.said("assistant", "".join(texts(content)), time, id=id, mark=id)
                self._calls(id, content, time)
            case {"type": "tool_result", "message": {"parts": content}}:
                self._results(row, content, time)
            case {"type": "system"}:
                self._system(row, id, time)
            case {"type": "assistant" | "tool_result"} if "message" not in row:
                pass  # it only counts tokens, or times a tool
            case _:
                conversation.unknown("a record")
        if time:
            self._followed.setdefault(self._last, time)
            self._last, self._latest = id, max(self._latest, time)

    def _locate(self, row: Json, time: int | None) -> None:
        conversation = self._conversation
        conversation.cwd = string(row.get("cwd")) or conversation.cwd
        conversation.branch = string(row.get("gitBranch"))
        conversation.created = conversation.created or time
        conversation.copied = False
        match row:
            case {"forkedFrom": {"sessionId": str(session)}}:
                conversation.copied = True
                conversation.descend_from(Origin(session=session))

    def _calls(self, row: str, content: object, time: int | None) -> None:
        for number, part in enumerate(parts(content)):
            match part.get("functionCall"):
                case {"id": str(id), "name": str(name), "args": dict(arguments)}:
                    call = self._waiting[id] = ToolCall(f"{row} {number}", name, arguments, time)
                    tell(self._conversation, call, None, "", None)

    def _results(self, row: Json, content: object, time: int | None) -> None:
        for part in parts(content):
            match part.get("functionResponse"):
                case {"id": str(id), "response": dict(response)} if id in self._waiting:
                    status = "error" if "error" in response else "success"
                    if isinstance(result := row.get("toolCallResult"), dict):
                        status = result.get("status", status)
                    text = result_text(part, id)
                    tell(self._conversation, self._waiting.pop(id), status, text, time)

    def _system(self, row: Json, id: str, time: int | None) -> None:
        conversation = self._conversation
        match row.get("subtype"), row.get("systemPayload"):
            case "custom_title", {"customTitle": str(title)}:
                # The title is logged again now and then, to keep it near the end of the file.
                if title != conversation.title:
                    conversation.title = title
                    conversation.title_after = conversation.title_before = time
            case "parent_session", {"parentSessionId": str(parent)}:
                conversation.parent = parent
            case "rewind", _:
                if first := self._followed.get(string(row.get("parentUuid"))):
                    conversation.rewound.append((first, self._latest))
            case "chat_compression", {"compressedHistory": [{"parts": content}, *rest]}:
                summary, marked, _ = "".join(texts(content)).partition(_AFTER_SUMMARY)
                # The same row records a mere trimming of tools' output, which has no summary.
                if marked or (rest and _acknowledges(rest[0])):
                    conversation.said("summary", summary, time, id=id, mark=id)
                    conversation.compacted = time


def _acknowledges(turn: object) -> bool:
    return isinstance(turn, dict) and texts(turn.get("parts")) == [ACKNOWLEDGEMENT]


def _prompt(row: Json, content: object) -> str:
    if row.get("subtype") not in _TYPED or row.get("provenance", "real_user") != "real_user":
        return ""
    match row.get("systemPayload"):
        case {"displayText": str(typed)}:
            return typed
    return without_tags("\n".join(texts(content)).partition(ATTACHED)[0], _INJECTED)


def _follow_turn(turn: Turn, row: Json) -> None:
    time = moment(row.get("timestamp")) or 0
    turn.tail.cwd = string(row.get("cwd")) or turn.tail.cwd
    if not isinstance(message := row.get("message"), dict):
        return
    if row.get("type") == "user":
        turn.end_at_prose()
    elif row.get("type") == "assistant":
        turn.prose = time
    for part in parts(message.get("parts")):
        match part:
            case {"functionCall": {"id": str(id), "name": str(name)} as call}:
                turn.call(id, name, call.get("args"), time)
            case {"functionResponse": {"id": str(id)}}:
                turn.answer(id)


def _settings() -> Path:
    return (chosen("QWEN_HOME") or Path.home() / ".qwen") / "settings.json"


SOURCE = Source(
    name="qwen",
    folder="~/.qwen",
    variable="QWEN_RUNTIME_DIR",
    more_folders=_moved_home,
    logs=_logs,
    read=_read,
    resume=("qwen", "--resume", "{id}"),
    detector=Detector(tail=following(_follow_turn)),
)


HOST = Client(
    name="qwen",
    title="Qwen Code",
    signs=lambda: [_settings().parent],
    program="qwen",
    files=lambda: [_settings()],
    # Otherwise the model is not shown the tools until it searches for them.
    fresh={"alwaysLoadTools": True},
    hooks=GroupedHooks(
        file=_settings,
        edit_event="PostToolUse",
        edit_tools="^(edit|write_file)$",
        failure_event="PostToolUseFailure",
        shell_tools="^run_shell_command$",
        # Older versions count milliseconds, and newer ones take so large a number for them too.
        timeout=HOOK_SECONDS * 1000,
    ),
    dialect=DIALECT,
).host("qwen-cli", "qwen-code")
