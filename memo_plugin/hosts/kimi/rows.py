"""What the rows of Kimi Code and Kimi CLI have in common. One imports the other's sessions."""

import re
from contextlib import suppress
from typing import Any

import msgspec

from memo_plugin.hosts.readers.conversation import Command, Conversation, Rewrite
from memo_plugin.hosts.readers.fields import epoch, string, text_of, without_tags
from memo_plugin.model import Json

_STATUS = re.compile(r"Command failed with exit code: (-?\d{1,10})\.")
#: What a subagent is told when it works outside a repository.
_NO_GIT = re.compile(r"\A<git-context [^<>\n]*/>")


def time_of(row: Json) -> int | None:
    seconds = row.get("timestamp")
    return epoch(seconds * 1000 if isinstance(seconds, int | float) else row.get("time"))


def check_version(talk: Conversation, metadata: Json) -> None:
    if not str(metadata.get("protocol_version")).startswith("1."):
        talk.unknown("the header")


def typed(content: Any) -> str:
    text = _NO_GIT.sub("", text_of(content))
    return without_tags(text, "system|system-reminder|git-context|hook_result")


def begin(talk: Conversation, call: Any, time: int | None) -> None:
    """A call as the model made it, with its arguments as JSON text."""
    match call:
        case {"id": str(id), "function": dict(called)} | ({"id": str(id)} as called):
            with suppress(msgspec.DecodeError, RecursionError):
                arguments = msgspec.json.decode(string(called.get("arguments")) or "{}")
                talk.called(id, work(called.get("name"), arguments), time)


def end(talk: Conversation, call: str, output: str, time: int | None, *, failed: bool) -> None:
    status = None
    if failed and (found := list(_STATUS.finditer(output))):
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
