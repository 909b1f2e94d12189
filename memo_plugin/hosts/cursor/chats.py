"""Reads a chat from the editor's database."""

from collections import Counter
from pathlib import Path

from msgspec.structs import replace

from memo_plugin.hosts.cursor import database
from memo_plugin.hosts.readers.conversation import Conversation
from memo_plugin.hosts.readers.fields import epoch, first_string, moment, record, string
from memo_plugin.model import Json, Log, Role, Transcript

_ROLES: dict[object, Role] = {1: "user", 2: "assistant"}
_SHELLS = ("run_terminal_command_v2", "run_terminal_cmd")
_EDITORS = ("edit_file_v2", "edit_file", "search_replace", "write", "MultiEdit", "apply_patch")


def read(path: Path, log: Log, cursor: Json) -> Transcript:
    header, bubbles = database.chat(path, log.key)
    place = record(record(header.get("workspaceIdentifier")).get("uri"))
    talk = Conversation(
        log.key,
        cwd=string(place.get("fsPath")) or string(place.get("path")),
        created=epoch(header.get("createdAt")),
        title=string(header.get("name")),
        parent=string(record(header.get("subagentInfo")).get("parentComposerId")),
    )
    if bubbles is None:
        talk.unknown("the chat")
    for bubble in bubbles or ():
        _bubble(talk, bubble, path)
    # Older bubbles have no time, and the file's own says nothing of this chat.
    dated = replace(log, modified=epoch(header.get("lastUpdatedAt")) or log.modified)
    return talk.transcript(dated, cursor, blank=True)


def _bubble(talk: Conversation, bubble: Json, path: Path) -> None:
    if (role := _ROLES.get(bubble.get("type"))) is None:
        talk.unknown("a message")
        return
    id, time = string(bubble.get("bubbleId")), moment(bubble.get("createdAt"))
    # A duplicate of a chat names no original, but its bubbles keep their times.
    talk.copied = bool(time and talk.created and time < talk.created)
    if (text := string(bubble.get("text"))) and not bubble.get("isThought"):
        talk.said(role, text, time, id=id, mark=f"{role} {time or id} {text}")
    if id and (call := record(bubble.get("toolFormerData"))):
        _call(talk, id, call, time, path)


def _call(talk: Conversation, id: str, call: Json, time: int | None, path: Path) -> None:
    given = record(call.get("rawArgs")) | record(call.get("params"))
    result, shown = record(call.get("result")), record(call.get("additionalData")).get("status")
    # A call that the person refused also has the status "completed".
    done = call.get("status") == "completed" and shown != "rejected" and not result.get("rejected")
    if call.get("name") in _SHELLS and (command := string(given.get("command"))):
        status = result.get("exitCodeV2", result.get("exitCode"))
        if not isinstance(status, int):
            status = 0 if shown == "success" else None
        if done:
            talk.ran(id, command, time, exit=status, output=string(result.get("output")) or "")
        else:
            talk.began(id, command, time)
    elif call.get("name") in _EDITORS and done and shown != "error":
        file = first_string(given, "relativeWorkspacePath", "file_path", "target_file")
        if file:
            old, new = _change(given, result, path)
            talk.edited(id, file, time, old=old, new=new)


def _change(given: Json, result: Json, path: Path) -> tuple[str, str]:
    if after := string(result.get("afterContentId")):
        keys = [string(result.get("beforeContentId")) or "", after]
        old, new = database.contents(path, keys)
        if new is None or (old is None and keys[0]):
            return "", ""
        return _only_in(old or "", new), _only_in(new, old or "")
    written = string(given.get("new_string")) or string(given.get("contents"))
    return string(given.get("old_string")) or "", written or ""


def _only_in(text: str, other: str) -> str:
    return "\n".join((Counter(text.splitlines()) - Counter(other.splitlines())).elements())
