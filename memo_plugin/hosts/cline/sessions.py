"""Reads a session of Cline's command line: its messages, its manifest and its summary."""

import json
import re
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from memo_plugin.errors import MemoError
from memo_plugin.hosts.readers.conversation import Conversation
from memo_plugin.hosts.readers.fields import (
    blocks,
    epoch,
    mapping,
    moment,
    string,
    texts,
    without_tags,
)
from memo_plugin.hosts.readers.jsonl import load_json
from memo_plugin.hosts.readers.tails import Turn
from memo_plugin.model import Action, Json, Log, Origin, Tail, Transcript

_ADDED = "mode_notice|hook_context|environment_details|system-reminder"
_ENVELOPE = r"(?s)<(user_input|user_command)\b([^<>]*)>(.*)</\1>"
_SLASH = r'slash="([^"]+)"'
#: Cline sends these in the person's name.
_AUTOMATIC = ("[TASK RESUMPTION]", "The user approved switching to act mode.")
_NOTICES = ("_notice", "_reminder", "compaction", "_emergency")

_STATUS = r"Command exited with code (-?\d+)"
_NOTICE = r"(?m)\A\[Command exited with code -?\d+\]\n?|^\[stderr\]\n"


def _manifest_of(messages: Path) -> Json:
    """The session's folder, title and origin. A subagent has those of its parent."""
    return _beside(messages, ".json")


def _beside(messages: Path, suffix: str) -> Json:
    try:
        return mapping(load_json(messages.with_name(messages.parent.name + suffix)))
    except FileNotFoundError:
        return {}


def transcript(log: Log, path: Path, cursor: Json) -> Transcript:
    stored, manifest = mapping(load_json(path)), _manifest_of(path)
    root, metadata = path.parent.name, mapping(manifest.get("metadata"))
    session = log.session or string(stored.get("sessionId")) or f"{root}__{path.stem}"
    conversation = Conversation(
        session,
        cwd=string(manifest.get("cwd")),
        created=moment(manifest.get("started_at")),
        parent=None if log.session else root,
    )
    if stored.get("version") != 1 or not isinstance(rows := stored.get("messages"), list):
        conversation.unknown("the session")
        return conversation.transcript(log, cursor)
    fork = mapping(metadata.get("fork")) if log.session else {}
    if origin := string(fork.get("forkedFromSessionId")):
        conversation.origins.append(Origin(session=origin))
    reader = _Reader(conversation, rows)
    forked = moment(fork.get("forkedAt")) or conversation.created or 0
    for row in rows:
        conversation.copied = bool(origin) and (epoch(mapping(row).get("ts")) or 0) <= forked
        reader.follow(row)
    conversation.copied = False
    if log.session:
        for row in blocks(_beside(path, ".compaction.json").get("messages")):
            reader.summary(mapping(row.get("metadata")))
        conversation.title = _title(metadata, reader.opening)
    read = conversation.transcript(log, cursor, blank=True)
    _mark(read.actions)
    return read


def _title(metadata: Json, opening: str) -> str | None:
    """Until it is renamed, a session is called by the start of its first prompt."""
    title = _typed(string(metadata.get("title")) or "")
    start = title.removesuffix("(fork)").split()
    return None if " ".join(opening.split()).startswith(" ".join(start)) else title


def _mark(actions: list[Action]) -> None:
    for action in actions:
        action.mark = f"{action.id} {action.time}"


def _typed(text: str) -> str:
    text = without_tags(text, _ADDED)
    if found := re.fullmatch(_ENVELOPE, text):
        slash = re.search(_SLASH, found[2])
        text = (f"/{slash[1]} " if slash else "") + without_tags(found[3], _ADDED)
    return "" if text.startswith(_AUTOMATIC) else text


class _Reader:
    def __init__(self, conversation: Conversation, rows: list[Any]) -> None:
        self._conversation = conversation
        self._results = {
            str(block.get("tool_use_id")): (block.get("content"), epoch(row.get("ts")))
            for row in blocks(rows)
            for block in blocks(row.get("content"))
            if block.get("type") == "tool_result"
        }
        self._summaries: set[str] = set()
        #: The first prompt, with whatever was added to it.
        self.opening = ""

    def follow(self, row: object) -> None:
        match row:
            case {"role": "user" | "assistant", "content": str() | list()} if isinstance(row, dict):
                self._message(row, mapping(row.get("metadata")))
            case _:
                self._conversation.unknown("a message")

    def summary(self, metadata: Json, time: int | None = None) -> None:
        text = string(metadata.get("summary"))
        if metadata.get("kind") == "compaction_summary" and text and text not in self._summaries:
            self._summaries.add(text)
            time = epoch(metadata.get("generatedAt")) or time
            self._conversation.said("summary", text, time)
            self._conversation.compacted = time

    def _message(self, row: Json, metadata: Json) -> None:
        time, id = epoch(row.get("ts")), string(row.get("id"))
        self.summary(metadata, time)
        if _is_notice(metadata):
            return
        parts = texts(row["content"])
        if row["role"] == "user":
            if metadata.get("userRunSpan") == 0 and not any(map(_is_steering, parts)):
                return
            parts = [*filter(None, map(_typed, parts))]
            self.opening = self.opening or "\n\n".join(parts)
        # A fork keeps both. An id alone is not unique: it may be a count of the messages so far.
        mark = f"{id} {time}" if id and time else None
        self._conversation.said(row["role"], "\n\n".join(parts), time, id=mark or id, mark=mark)
        for block in blocks(row["content"]):
            if block.get("type") == "tool_use":
                self._use(str(block.get("id")), block.get("name"), block.get("input"), time)

    def _use(self, id: str, name: object, given: Any, time: int | None) -> None:
        conversation = self._conversation
        result, ended = self._results.get(id, (None, None))
        if name == "run_commands":
            ends = outcomes(result)
            for number, command in enumerate(commands(given)):
                key = f"{id} {number}"
                if number < len(ends):
                    _, status, output = ends[number]
                    conversation.ran(key, command, time, exit=status, output=output, ended=ended)
                else:
                    conversation.began(key, command, time)
        elif name == "submit_and_exit":
            conversation.said("assistant", string(mapping(given).get("summary")) or "", time, id=id)
        elif name == "apply_patch" and _succeeded(result):
            conversation.patched(id, patch(given), time)
        elif name == "editor" and _succeeded(result):
            path, old, new = (
                string(mapping(given).get(key)) or "" for key in ("path", "old_text", "new_text")
            )
            conversation.edited(id, path, time, old=old, new=new)


def _succeeded(result: Any) -> bool:
    return any(outcome.succeeded for outcome in outcomes(result))


def _is_notice(metadata: Json) -> bool:
    """Cline wrote it, for the model or for the screen."""
    shown = metadata.get("displayOnly") or metadata.get("displayRole") in ("system", "status")
    return bool(shown) or str(metadata.get("kind")).endswith((*_NOTICES, "compaction_summary"))


def _is_steering(text: str) -> bool:
    """What a person types during a turn starts no new one, and neither do Cline's reminders."""
    return not text.startswith(("[SYSTEM]", "Your previous response was cut off"))


class Outcome(NamedTuple):
    """What came of one command or edit. A call may hold several."""

    succeeded: bool
    #: ``None`` for one that was refused, or was stopped before it ended.
    exit: int | None
    output: str


def commands(given: Any) -> list[str]:
    """Cline takes one or a list, each a line for the shell or a program with its arguments."""
    match given:
        case str():
            return [given]
        case list():
            return [command for one in given for command in commands(one)]
        case {"command": str(program), "args": list(words)}:
            return [shlex.join([program, *map(str, words)])]
        case {"commands": inner} | {"command": inner} | {"cmd": inner}:
            return commands(inner)
    return []


def patch(given: Any) -> str:
    text = given.get("input") if isinstance(given, dict) else given
    return text if isinstance(text, str) else ""


def outcomes(result: Any) -> list[Outcome]:
    if isinstance(result, str):
        with suppress(ValueError, RecursionError):
            result = json.loads(result)
    listed = result if isinstance(result, list) else [result]
    return [_outcome(one) for one in listed if isinstance(one, dict) and "success" in one]


def _outcome(result: Json) -> Outcome:
    succeeded, status = result["success"] is True, re.search(_STATUS, str(result.get("error")))
    output = re.sub(_NOTICE, "", str(result.get("result") or ""))
    return Outcome(succeeded, 0 if succeeded else int(status[1]) if status else None, output)


def tail(log: Log, now: int) -> Tail:
    turn = Turn()
    if log.path is None:
        return turn.tail
    with suppress(MemoError):  # it is being rewritten
        stored = load_json(log.path)
        for row in blocks(stored.get("messages") if isinstance(stored, dict) else stored):
            time = epoch(row.get("ts")) or log.modified
            for block in blocks(row.get("content")):
                match block:
                    case {"type": "tool_use", "id": str(call), "name": str(name)}:
                        turn.call(call, name, block.get("input"), time)
                    case {"type": "tool_result", "tool_use_id": str(call)}:
                        turn.answer(call)
            kinds = [block.get("type") for block in blocks(row.get("content"))]
            if row.get("role") == "assistant" and "tool_use" not in kinds:
                turn.end(time)
        turn.tail.cwd = string(_manifest_of(log.path).get("cwd"))
    return turn.tail
