"""What Codex says of a call that has run: to the model, and in its events."""

import re
from typing import Any, NamedTuple

from memo_plugin.hosts.codex import text
from memo_plugin.hosts.readers.fields import string
from memo_plugin.model import Json
from memo_plugin.text.edits import differing

#: The lines before the output. Some versions begin with the command, which may span lines.
_HEADER = re.compile(
    r"(?m)^(?:(?:Chunk ID:|Wall time:|Exit code:|Process (?:exited|running) with"
    r"|Original token count:|Total output lines:) [^\n]*\n){1,8}(?:Output:(?:\n|\Z))?"
)
_EXIT = re.compile(r"(?m)^(?:Exit code:|Process exited with code) (-?\d{1,10})\n")
_RUNNING = re.compile(r"(?m)^Process running with session ID (\d{1,20})\n")
#: How a result begins when the host did not run the command at all.
_NOT_RUN = re.compile(
    r"(?:exec_command|write_stdin) failed|failed to parse function|unsupported \w* ?(?:tool )?call"
    r"|(?:exec command |patch )?rejected|approval policy is|execution error:"
    r"|(?:Command|Tool call) blocked by"
)
_APPLIED = "Success. Updated the following files:\n"


class Result(NamedTuple):
    """One report on a command. A long command has several."""

    output: str = ""
    exit: int | None = None
    #: The number by which the model asks for more, if the command is still running.
    process: str | None = None
    #: The report was cut before its status, so the command may be running or not.
    unsure: bool = False
    ran: bool = True


def of_output(output: Any) -> Result:
    """The result that the model was given."""
    if isinstance(output, dict):
        output = output.get("content") or output.get("output")
    said = "\n".join(text.parts(output or ""))
    if said.startswith('{"output":') and (wrapped := text.decoded(said)):
        metadata = wrapped.get("metadata")
        status = metadata.get("exit_code") if isinstance(metadata, dict) else None
        return Result(string(wrapped.get("output")) or "", _number(status))
    if _NOT_RUN.match(said):
        return _denied(said) if re.search(r"Sandbox\(?Denied", said) else Result(ran=False)
    echoes = said.startswith("Command: ")
    header = _HEADER.search(said) if echoes else _HEADER.match(said)
    if header is None and not echoes:
        return Result("" if said.startswith("aborted") else said)
    lines, rest = (header[0], said[header.end() :]) if header else ("", said)
    whole = lines.rstrip().endswith("Output:")
    if not whole:
        rest = rest.partition(text.CUT)[2].split("\nOutput:\n", 1)[-1]
    status, process = _EXIT.search(lines), _RUNNING.search(lines)
    unsure = not (whole or status or process or rest.strip())
    return Result(rest, int(status[1]) if status else None, process[1] if process else None, unsure)


def _denied(said: str) -> Result:
    """The command ran until the sandbox stopped it. The host prints its own record of that."""
    status = re.search(r"exit_code: (-?\d{1,10})", said)
    record = re.sub(r"\\+(.)", lambda m: {"n": "\n", "t": "\t"}.get(m[1], m[1]), said)
    streams = re.findall(r'(?s)text: "(.*?)(?:", truncated_after_lines|\Z)', record)
    message = record.partition('message: "')[2].partition('", output: ')[0]
    return Result(max(streams or [message], key=len), int(status[1]) if status else 1)


def of_event(event: Json) -> Result:
    """The result of an ``exec_command_end`` event or a ``CommandExecution`` item."""
    streams = "\n".join(filter(None, (string(event.get(name)) for name in ("stdout", "stderr"))))
    output = string(event.get("aggregated_output")) or streams
    return Result(output, _number(event.get("exit_code")), ran=event.get("status") != "declined")


def applied(output: str) -> list[str] | None:
    """The files that a patch's output lists, or ``None`` if it does not report success."""
    before, found, listed = output.partition(_APPLIED)
    if not found or before[-1:] not in ("", "\n"):
        return None
    return re.findall(r"(?m)^[AMD] (.+)\n", listed.partition(text.CUT)[0])


def changed(event: Json) -> list[tuple[str, str, str]]:
    """Each file of a patch's event, with the text that went and the text that came."""
    found = []
    for path, change in (event.get("changes") or {}).items():
        fields = change if isinstance(change, dict) else {}
        # The first versions name the kind of change by a key.
        kind = fields.get("type") or next(iter(fields), None)
        fields = fields[kind] if isinstance(fields.get(kind), dict) else fields
        content = string(fields.get("content")) or ""
        if moved := string(fields.get("move_path")):
            found.append((path, "", ""))
        if diff := string(fields.get("unified_diff")):
            old, new = differing(diff[max(0, diff.find("@@")) :])
        else:
            old, new = (content, "") if kind == "delete" else ("", content)
        found.append((moved or path, old, new))
    return found


def answers(questions: Any, output: Any) -> str:
    """What the person answered to ``request_user_input``, without what was asked as a secret."""
    given = text.decoded(output).get("answers")
    if not (isinstance(given, dict) and isinstance(questions, list)):
        return ""
    pairs = []
    for question in questions:
        chosen = given.get(question.get("id"), {}).get("answers")
        if chosen and not (question.get("isSecret") or question.get("is_secret")):
            answer = "\n".join(one.removeprefix("user_note: ") for one in chosen)
            pairs.append(f"> {question.get('question', '')}\n{answer}")
    return "\n\n".join(pairs)


def _number(value: Any) -> int | None:
    return value if isinstance(value, int) else None
