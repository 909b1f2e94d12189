"""Kimi CLI, and the rows that Kimi Code has inherited from it.

A session is read from ``sessions/<project>/<session>/wire.jsonl``, which compaction leaves whole.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from memo_plugin.errors import MemoError
from memo_plugin.hosts.config.client import Client
from memo_plugin.hosts.readers.conversation import Command, Conversation, Rewrite
from memo_plugin.hosts.readers.fields import epoch, mapping, string, text_of, texts, without_tags
from memo_plugin.hosts.readers.folders import chosen, entries, log_of
from memo_plugin.hosts.readers.jsonl import Lines, load_json
from memo_plugin.hosts.readers.tails import Turn, following
from memo_plugin.model import Detector, Json, Log, Origin, Source, Transcript

NAME = "kimi-cli"

#: How the title of a fork begins. Nothing else says that it is one.
_FORKED = ("Fork: ", "Undo: ")

_STATUS = r"Command failed with exit code: (-?\d{1,10})\."
#: What a subagent is told when it works outside a repository.
_NO_GIT = r"\A<git-context [^<>\n]*/>"


def session_folders(root: Path) -> Iterator[tuple[Path, str]]:
    """Each session's folder, and a token of the file that has its title."""
    os.stat(root / "sessions")
    for project in entries(root / "sessions"):
        for session in map(Path, entries(project.path)):
            state = log_of(session / "state.json", "")
            yield session, f" {state.token}" if state else ""


def wire_log(folder: Path, session: str, extra: str) -> Iterator[Log]:
    if log := log_of(folder / "wire.jsonl", session, extra):
        log.session = session
        yield log


def _logs(root: Path) -> Iterator[Log]:
    for session, extra in session_folders(root):
        yield from wire_log(session, session.name, extra)


def _folder() -> Path:
    return chosen("KIMI_SHARE_DIR") or Path.home() / ".kimi"


def load_state(folder: Path) -> Json:
    return mapping(load_json(folder / "state.json"))


def _read(log: Log, cursor: Json) -> Iterator[Transcript]:
    assert log.path
    folder = log.path.parent
    talk = Conversation(log.key, cwd=_cwd(folder.parent), title=_title(folder))
    originals = list(_originals(folder)) if (talk.title or "").startswith(_FORKED) else []
    talk.origins = [Origin(session=one.name) for one in originals]
    copied = {time for one in originals for time in _times(one)}
    recognised = False
    for number, row in enumerate(talk.rows(log.path)):
        talk.copied = time_of(row) in copied
        if row.get("type") == "metadata":
            recognised = True
            check_version(talk, row)
        else:
            _take(talk, row, number)
    yield talk.transcript(log, cursor, blank=recognised)


def _take(talk: Conversation, row: Json, number: int) -> None:
    time = time_of(row)
    # A fork copies whole lines, and their times are to the microsecond.
    mark = f"{row.get('timestamp')} {number}"
    match row.get("message"):
        case {"type": "TurnBegin" | "SteerInput", "payload": {"user_input": content}}:
            talk.said("user", typed(content), time, mark=mark)
        case {"type": "ContentPart", "payload": part}:
            talk.said("assistant", text_of([part]), time, mark=mark)
        case {"type": "ToolCall", "payload": call}:
            begin_call(talk, call, time)
        case {"payload": {"tool_call_id": str(call), "return_value": dict(result)}}:
            output = f"{text_of(result.get('output'))}\n{text_of(result.get('message'))}"
            end_call(talk, call, output, time, failed=bool(result.get("is_error")))
        case {"type": "CompactionEnd"}:
            talk.compacted = time
        case {"type": str(kind)} if kind not in ("TurnBegin", "ContentPart", "ToolResult"):
            pass
        case _:
            talk.unknown("a message")


def _cwd(project: Path) -> str | None:
    """A project's folder is named by a hash of its path, and ``kimi.json`` lists the paths."""
    from hashlib import md5  # slow to import

    listing = project.parents[1] / "kimi.json"
    match load_json(listing) if listing.exists() else None:
        case {"work_dirs": list(known)}:
            for path in (string(one.get("path")) for one in known if isinstance(one, dict)):
                if path and md5(path.encode(), usedforsecurity=False).hexdigest() == project.name:
                    return path
    return None


def _title(folder: Path) -> str | None:
    try:
        return string(load_state(folder).get("custom_title"))
    except (FileNotFoundError, MemoError):
        return None


def _originals(fork: Path) -> Iterator[Path]:
    """The sessions that began at the very same moment, and are not themselves forks."""
    began = next(_times(fork), None)
    for other in map(Path, entries(fork.parent)):
        same = began and next(_times(other), None) == began
        if same and not (_title(other) or "").startswith(_FORKED):
            yield other


def _times(folder: Path) -> Iterator[int]:
    with suppress(OSError), Lines(folder / "wire.jsonl") as lines:
        yield from filter(None, map(time_of, lines))


def time_of(row: Json) -> int | None:
    seconds = row.get("timestamp")
    return epoch(seconds * 1000 if isinstance(seconds, int | float) else row.get("time"))


def check_version(talk: Conversation, metadata: Json) -> None:
    if not str(metadata.get("protocol_version")).startswith("1."):
        talk.unknown("the header")


def typed(content: Any) -> str:
    """Kimi's ``<system>`` is a block of its own. Within a block, that tag is the person's."""
    own = (text for text in texts(content) if without_tags(text, "system"))
    text = re.sub(_NO_GIT, "", "\n".join(own))
    return without_tags(text, "system-reminder|git-context|hook_result")


def begin_call(talk: Conversation, call: Any, time: int | None) -> None:
    """A call as the model made it, with its arguments as JSON text."""
    match call:
        case {"id": str(id), "function": dict(called)} | ({"id": str(id)} as called):
            with suppress(msgspec.DecodeError, RecursionError):
                arguments = msgspec.json.decode(string(called.get("arguments")) or "{}")
                talk.called(id, work(called.get("name"), arguments), time)


def end_call(talk: Conversation, call: str, output: str, time: int | None, *, failed: bool) -> None:
    status = None
    if failed and (found := list(re.finditer(_STATUS, output))):
        last = found[-1]
        output, status = output[: last.start()] + output[last.end() :], int(last[1])
    talk.answered(call, output, time, failed=failed, exit=status)


def work(tool: Any, arguments: Any) -> Command | Rewrite | None:
    match tool, arguments:
        case "Bash" | "Shell", {"command": str(command)}:
            background = bool(arguments.get("run_in_background"))
            return Command(command, string(arguments.get("cwd")), background)
        case "Write" | "WriteFile", {"path": str(path)}:
            return Rewrite(path, [("", arguments.get("content"))])
        case "Edit", {"path": str(path)}:
            return Rewrite(path, [(arguments.get("old_string"), arguments.get("new_string"))])
        case "StrReplaceFile", {"path": str(path), "edit": edit}:
            listed = edit if isinstance(edit, list) else [edit]
            edits = [one for one in listed if isinstance(one, dict)]
            return Rewrite(path, [(one.get("old"), one.get("new")) for one in edits])
    return None


def follow_turn(turn: Turn, row: Json) -> None:
    time = time_of(row) or 0
    match row:
        case {"event": {"type": "tool.call", "toolCallId": str(call), "name": str(name)} as event}:
            turn.call(call, name, event.get("args"), time)
        case {"message": {"payload": {"id": str(call), "function": {"name": str(name)} as called}}}:
            turn.call(call, name, called.get("arguments"), time)
        case {"event": {"type": "tool.result", "toolCallId": str(call)}}:
            turn.answer(call)
        case {"message": {"type": "ToolResult", "payload": {"tool_call_id": str(call)}}}:
            turn.answer(call)
        case {"type": "turn.ended"} | {"message": {"type": "TurnEnd"}}:
            turn.end(time)
        case {"event": {"part": {"type": "text"}}} | {"message": {"payload": {"type": "text"}}}:
            turn.prose = time


SOURCE = Source(
    name=NAME,
    logs=_logs,
    read=_read,
    version=2,
    folder="~/.kimi",
    variable="KIMI_SHARE_DIR",
    resume=("kimi", "--session", "{id}"),
    detector=Detector(tail=following(follow_turn)),
)


HOST = Client(
    name=NAME,
    title="Kimi CLI",
    signs=lambda: [_folder()],
    files=lambda: [_folder() / "mcp.json"],
).host()
