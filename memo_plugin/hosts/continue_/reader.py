"""Reads a session of Continue's command line or of its editor extensions. It has no times."""

import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from memo_plugin.errors import MemoError
from memo_plugin.hosts.continue_ import history
from memo_plugin.hosts.readers.conversation import Conversation
from memo_plugin.hosts.readers.fields import blocks, dig, first_string, string, without_tags
from memo_plugin.hosts.readers.jsonl import load_json
from memo_plugin.model import LASTING, Call, Json, Log, Origin, Tail, Transcript

_UNTITLED = ("Untitled Session", "New Session")
_SHELLS = ("Bash", "run_terminal_command")
_EDITORS = ("Edit", "MultiEdit", "Write", "create_new_file", "edit_existing_file", "multi_edit")
_STATUS = re.compile(r"Error \(exit code (-?\d+)\): ?|Command failed with exit code (-?\d+)")


def transcript(log: Log, path: Path, cursor: Json) -> Transcript:
    stored = load_json(path)
    created = history.began(path)
    conversation = Conversation(path.stem, cwd=_workspace(stored), created=created)
    if not isinstance(dig(stored, "history"), list):
        conversation.unknown("the session")
        return conversation.transcript(log, cursor)
    if (title := string(stored.get("title"))) not in _UNTITLED:
        conversation.title = title
    items, lasting = blocks(stored["history"]), cursor.setdefault(LASTING, {})
    if len(items) < len(stored["history"]):
        conversation.unknown("a message")
    marks = history.marks(items)
    if marks and "origin" not in lasting:
        lasting["origin"] = history.origin(path, marks)
    origin, copies = lasting.get("origin") or (None, 0)
    if origin:
        conversation.origins.append(Origin(session=origin))
    if items and _is_summary(items[0]):
        conversation.shortened = True
        conversation.created = _restarted(lasting, len(history.text(items[0]))) or created
        copies = copies if conversation.created == created else 0
    lasting["read"] = log.modified
    for at, item in enumerate(items):
        conversation.copied = at < copies
        # The command line says this itself, in order to go on after a compaction.
        if not (at and _is_summary(items[at - 1]) and history.text(item) == "continue"):
            _follow(conversation, item, marks[at] if marks else None)
    read = conversation.transcript(log, cursor, blank=True)
    read.created = created
    summaries = (one.time for one in reversed(read.messages) if one.role == "summary")
    read.compacted = next(summaries, None)
    for action in read.actions:
        action.mark = action.id
    return read


def _is_summary(item: Json) -> bool:
    """The command line compacts by putting such an item in place of the whole history."""
    return item.get("conversationSummary") == history.text(item)


def _restarted(lasting: Json, length: int) -> int | None:
    """A time after all that was read before this summary, so that those messages stay stored."""
    if lasting.get("summary", [None])[0] != length:
        since = lasting["read"] + 1 if "read" in lasting else None
        origin = lasting.get("origin")
        lasting.clear()  # the earlier readings dated messages that the log no longer has
        lasting.update(summary=[length, since], origin=origin)
    restarted: int | None = lasting["summary"][1]
    return restarted


def _workspace(stored: object) -> str | None:
    """The editors give a URI."""
    folder = string(dig(stored, "workspaceDirectory"))
    return _local(folder) if folder else None


def _local(place: str) -> str:
    if "://" not in place:
        return place
    return re.sub(r"^/(?=[A-Za-z]:)", "", unquote(urlsplit(place).path))


def _follow(conversation: Conversation, item: Json, mark: str | None) -> None:
    role, text = history.role(item), history.text(item)
    # An id made from the text alone might be that of a message from before the compaction.
    id = mark if conversation.shortened else None
    if role == "user":
        typed = without_tags(text, "context|system-reminder")
        conversation.said("user", typed, id=id, mark=mark)
    elif role == "assistant" and not _is_summary(item):
        conversation.said("assistant", without_tags(text, "think"), id=id, mark=mark)
    elif role not in ("assistant", "system", "tool", "thinking"):
        conversation.unknown("a message")
    for call in history.calls(item):
        _use(conversation, call)
    if summary := string(item.get("conversationSummary")):
        conversation.said("summary", summary, mark=mark and f"{mark} summary")


def _name(call: Json) -> str:
    return str(dig(call, "toolCall", "function", "name")).removeprefix("builtin_")


def _use(conversation: Conversation, call: Json) -> None:
    id, name, given = str(call.get("toolCallId")), _name(call), call.get("parsedArgs")
    if not isinstance(given, dict):
        return
    if name in _SHELLS and (command := string(given.get("command"))):
        _command(conversation, id, command, call)
    elif name in (*_EDITORS, "single_find_and_replace") and call.get("status") == "done":
        path = _local(first_string(given, "file_path", "filepath"))
        for number, edit in enumerate(blocks(given.get("edits") or [given]) if path else ()):
            new = first_string(edit, "new_string", "content", "contents", "changes")
            conversation.edited(
                f"{id} {number}", path, old=first_string(edit, "old_string"), new=new
            )


def _command(conversation: Conversation, id: str, command: str, call: Json) -> None:
    if call.get("status") not in ("done", "errored"):
        conversation.began(id, command)
        return
    parts = blocks(call.get("output"))
    output = "\n".join(first_string(part, "content") for part in parts)
    reported = " ".join(first_string(part, "status") for part in parts)
    # The command line calls a command done, whatever its status, unless it wrote to stderr.
    status = 0 if reported == "Command completed" else None
    if call["status"] == "errored" and (found := _STATUS.search(output[:200])):
        status, output = int(found[1] or found[2]), output[found.end() :]
    elif found := _STATUS.match(reported):
        status = int(found[1] or found[2])
    conversation.ran(id, command, exit=status, output=output)


def tail(log: Log) -> Tail:
    """The calls of the last reply that have no result yet."""
    found = Tail()
    with suppress(MemoError):  # it is being rewritten
        stored = load_json(log.path) if log.path else None
        found.cwd = _workspace(stored)
        items = blocks(dig(stored, "history"))
        last = next((one for one in reversed(items) if history.role(one) != "tool"), {})
        if history.role(last) == "assistant" and not history.calls(last):
            found.settled = log.modified
        for call in history.calls(last):
            if call.get("status") in ("generated", "calling"):
                id, arguments = str(call.get("toolCallId")), call.get("parsedArgs")
                found.waiting[id] = Call(
                    id=id, name=_name(call), arguments=arguments, time=log.modified
                )
    return found
