"""The tool calls and hook events of Gemini CLI, and of Qwen Code, which began as its fork."""

import json
import re
from typing import Any, NamedTuple

from msgspec import Struct

from memo_plugin.hosts.readers.conversation import Conversation
from memo_plugin.model import Dialect, Json

SHELL = "run_shell_command"
EDITORS = ("replace", "edit", "write_file")
#: Both hosts put this between a prompt and the files that it names.
ATTACHED = "--- Content from referenced files ---"
#: What both hosts make the model say after a summary of the conversation.
ACKNOWLEDGEMENT = "Got it. Thanks for the additional context!"

#: The fields that may follow a command's output, from last to first.
_TRAILER = ("Process Group PGID", "Background PIDs", "Signal", "Exit Code")
#: Both hosts escape what a hook says, and append it to the tool's result.
_HOOK_TEXT = r"\n(?:<hook_context>|&lt;memo-recall&gt;)"


class Outcome(NamedTuple):
    """How a shell command ended. ``exit`` is ``None`` if it was killed or left running."""

    exit: int | None
    output: str


class ToolCall(Struct):
    """A call that a model made."""

    id: str
    name: str
    arguments: Json
    time: int | None


def parts(content: object) -> list[Json]:
    """Content is a string, a part, or a list of either."""
    listed = content if isinstance(content, list) else [content]
    found = ({"text": part} if isinstance(part, str) else part for part in listed)
    return [part for part in found if isinstance(part, dict)]


def texts(content: object) -> list[str]:
    """The parts that are text, without the model's thoughts."""
    found = (part.get("text") for part in parts(content) if not part.get("thought"))
    return [text for text in found if isinstance(text, str)]


def result_text(content: object, call: str) -> str:
    """What the model was told of a call. The results of calls made together may share a list."""
    results: list[Any] = [part.get("functionResponse") for part in parts(content)]
    for result in results:
        match result:
            case {"response": {"output": str(text)} | {"error": str(text)}}:
                if result.get("id", call) == call:
                    return text
    return "\n".join(texts(content))


def outcome(result: str) -> Outcome | None:
    """``None`` if the result is no report of a command's end, as when the person refused it."""
    _, found, report = ("\n" + result).partition("\nOutput: ")
    if not found:
        return None
    report = re.split(_HOOK_TEXT, report)[0].partition("\n</untrusted_context>")[0].rstrip("\n")
    # Notices may follow the last field.
    if (last := report.rfind(f"\n{_TRAILER[0]}: ")) >= 0:
        report = report[:last]
    fields = {}
    for name in _TRAILER[1:]:
        rest, _, line = report.rpartition("\n")
        if line.startswith(f"{name}: "):
            report, fields[name] = rest, line.removeprefix(f"{name}: ")
    # Gemini CLI leaves out a status of 0.
    status = fields.get("Exit Code", "" if "Signal" in fields else "0")
    output = report.removesuffix("\nError: (none)")
    exit = int(status) if re.fullmatch(r"-?\d{1,10}", status) else None
    return Outcome(exit, "" if output == "(empty)" else output)


def tell(
    conversation: Conversation, call: ToolCall, status: object, result: str, ended: int | None
) -> None:
    """Record a command or an edit. Other tools leave nothing."""
    given = {name: value for name, value in call.arguments.items() if isinstance(value, str)}
    if call.name == SHELL and (command := given.get("command")):
        if end := outcome(result):
            conversation.ran(
                call.id, command, call.time, exit=end.exit, output=end.output, ended=ended
            )
        else:
            conversation.began(call.id, command, call.time)
    elif call.name in EDITORS and status == "success" and (path := given.get("file_path")):
        new = given.get("new_string") or given.get("content", "")
        conversation.edited(call.id, path, call.time, old=given.get("old_string", ""), new=new)


def _resumed_at(log: str) -> int:
    """Where the log says that its session was last resumed, or -1."""
    import mmap

    try:
        with open(log, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as rows:
            return rows.rfind(b'\n{"$set":{"sessionId":')
    except (OSError, ValueError):  # it is missing or empty
        return -1


def _hook_event(job: str, sent: Json) -> Json:
    """The event as Claude Code would send it."""
    if sent.get("hook_event_name") == "BeforeAgent":
        return sent | {"occasion": f"run {_resumed_at(sent.get('transcript_path') or '')}"}
    if job == "start":
        return sent
    given, response = sent.get("tool_input") or {}, sent.get("tool_response") or {}
    if job == "edit":
        # Neither host lets a hook add context before a tool runs. Afterwards, the changed lines
        # are those that the opposite edit would change.
        undo = {"old_string": given.get("new_string"), "new_string": given.get("old_string")}
        return sent | {"tool_input": None if response.get("error") else given | undo}
    end = outcome(sent.get("error") or "\n".join(texts(response.get("llmContent"))))
    return sent | {"tool_name": "Bash", "error": end.output} if end and end.exit else {}


def _hook_answer(job: str, sent: Json, text: str) -> str:
    output = {"hookEventName": sent.get("hook_event_name"), "additionalContext": text}
    return json.dumps({"hookSpecificOutput": output})


DIALECT = Dialect(event=_hook_event, answer=_hook_answer)
