"""What the calls of Goose's developer extension ran and edited."""

import re

from memo_plugin.hosts.readers.conversation import Conversation
from memo_plugin.hosts.readers.fields import first_string, record, records, string
from memo_plugin.model import Json

_EXIT = re.compile(r"\s?Command exited with code (-?\d+)\s*\Z")
_EDITOR_COMMANDS = ("write", "str_replace", "edit_file", "insert")


def called(request: Json) -> tuple[str, Json]:
    """A request's tool and arguments."""
    call = record(record(request.get("toolCall")).get("value"))
    return string(call.get("name")) or "", record(call.get("arguments"))


def tell(
    talk: Conversation, request: Json, time: int | None, result: Json, ended: int | None
) -> None:
    id, (name, given) = str(request.get("id")), called(request)
    name, command = name.removeprefix("developer__"), string(given.get("command"))
    # Older versions give the blocks alone, and newer ones MCP's whole result.
    value = result.get("value")
    reply = value if isinstance(value, dict) else {"content": value}
    answered = result.get("status") == "success"
    if name == "shell" and command:
        status, output = _outcome(reply)
        if answered and (status is not None or not reply.get("isError")):
            talk.ran(id, command, time, exit=status, output=output, ended=ended)
        else:
            talk.began(id, command, time)
    elif name in ("write", "edit") or (name == "text_editor" and command in _EDITOR_COMMANDS):
        path = string(given.get("path"))
        if path and answered and not reply.get("isError"):
            old = first_string(given, "before", "old_str")
            new = first_string(given, "after", "content", "new_str", "file_text")
            talk.edited(id, path, time, old=old, new=new)


def _outcome(reply: Json) -> tuple[int | None, str]:
    # The output may be there twice: once for the model, and once for the person.
    output = next((first_string(block, "text") for block in records(reply.get("content"))), "")
    status = record(reply.get("structuredContent")).get("exit_code")
    if reply.get("isError") and (found := _EXIT.search(output)):
        return int(found[1]), output[: found.start()].rstrip()
    return (status if isinstance(status, int) else None), output
