"""Follows Codex's calls from their start to their end.

A call is told of in up to three kinds of row, in any order: its output for the model, the outputs
of later polls if it outlasts its wait, and an event. Which of them a rollout has depends on the
host's version and mode.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from memo_plugin.hosts.codex import text
from memo_plugin.hosts.readers.fields import absolute, string
from memo_plugin.model import Action, Json
from memo_plugin.text import failures
from memo_plugin.text.commands import runs_memo
from memo_plugin.text.edits import differing, patched_texts

SHELLS = ("exec_command", "shell", "shell_command", "container.exec")
#: How the ids begin of the calls that a script makes. Only their events tell of those.
SCRIPTED = "exec-"
_FOLLOWED = (*SHELLS, "apply_patch", "request_user_input")
_COMMAND_EVENTS = ("exec_command_end", "CommandExecution")
_PATCH_EVENTS = ("patch_apply_end", "FileChange")
_OPEN = 32
#: Of a call's rows, this many of the first and of the last are found again by a later sync.
_ROWS = 8
_PATCHES = re.compile(r"(?:^|[\n;&|])[ \t]*apply_?patch\b[^\n]{0,80}\s*\*\*\* Begin Patch")
_ENTERS = re.compile(r"""\s*cd\s+(?:"([^"]+)"|'([^']+)'|([^\s;&]+))\s*&&\s*(?=apply_?patch)""")

#: Where a row is: a byte offset at or before it, and its key.
Place = tuple[int, str]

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


class _Result(NamedTuple):
    """One report on a command. A long command has several."""

    output: str = ""
    exit: int | None = None
    #: The number by which the model asks for more, if the command is still running.
    process: str | None = None
    #: The report was cut before its status, so the command may be running or not.
    unsure: bool = False
    ran: bool = True


def key(payload: Json) -> str:
    """Tells a row of a call from the rows near it."""
    return f"{payload.get('type')} {_id(payload)}"


def _id(payload: Json) -> str:
    return string(payload.get("call_id") or payload.get("id")) or ""


@dataclass
class Call:
    """A call that has begun, and what is known of it so far."""

    id: str
    time: int
    cwd: str | None
    script: str = ""
    patch: str = ""
    questions: Any = None
    answers: str = ""
    #: What the model was shown, over all its polls, and what the event says.
    shown: _Result | None = None
    event: _Result | None = None
    #: The files of a patch's event. Empty if the patch failed.
    changes: list[tuple[str, str, str]] | None = None
    #: The id of the call or poll whose output is still to come.
    awaited: str | None = None
    ended: int | None = None
    places: list[Place] = field(default_factory=list)

    @property
    def is_running(self) -> bool:
        return self.event is None and self.shown is not None and self.shown.process is not None

    def actions(self) -> Iterator[Action]:
        for path, (old, new) in self._edits().items():
            yield self._action(Action(kind="edit", id="", time=0, path=path, old=old, new=new))
        reports = [report for report in (self.event, self.shown) if report]
        if self._is_command() and reports and reports[0].ran:
            # Either may have been cut.
            output = max((report.output for report in reports), key=len)
            status = next((one.exit for one in reports if one.exit is not None), None)
            yield self._action(
                Action(
                    kind="command", id="", time=0, command=self.script, exit=status, output=output
                )
            )

    def _action(self, action: Action) -> Action:
        action.time, action.ended = self.time, self.ended
        return action

    def _is_command(self) -> bool:
        """The host applies a lone patch itself, and starts no shell."""
        lone = _ENTERS.match(self.script) or self.script.lstrip().startswith("apply_patch")
        return bool(self.script) and not lone and not runs_memo(self.script)

    def _edits(self) -> dict[str, tuple[str, str]]:
        report = self.shown or self.event
        listed = _applied(report.output) if self.patch and report else None
        if not self.changes and listed is None:
            return {}
        base = self.cwd
        if entered := _ENTERS.match(self.script):
            base = absolute(entered[entered.lastindex or 0], base)
        edits: dict[str, tuple[str, str]] = {}
        # The patch and its event say the same, unless one of them was cut.
        for told in (self.changes or [], patched_texts(self.patch)):
            texts: dict[str, tuple[str, str]] = {}
            for name, old, new in told:
                if text.CUT not in name and (path := absolute(name, base)):
                    gone, come = texts.get(path, ("", ""))
                    texts[path] = _joined(gone, old), _joined(come, new)
            for path, pair in texts.items():
                edits[path] = max(edits.get(path, pair), pair, key=lambda one: len("".join(one)))
        for name in listed or ():
            if path := absolute(name, base):
                edits.setdefault(path, ("", ""))
        return edits


def _joined(first: str, second: str) -> str:
    return f"{first}\n{second}" if first and second else first or second


class Calls:
    """The calls that are open. Feeding it the rows at their ``places`` brings them back."""

    def __init__(self) -> None:
        self._open: dict[str, Call] = {}

    def places(self) -> list[Place]:
        return [place for call in self._open.values() for place in call.places]

    def feed(self, payload: Json, time: int, cwd: str | None, offset: int) -> Call | None:
        """Take in an item or an event. Returns the call that it ends, if any."""
        kind = payload.get("type")
        if kind in ("function_call_output", "custom_tool_call_output"):
            call = self._output(payload)
        elif kind in (*_COMMAND_EVENTS, *_PATCH_EVENTS):
            call = self._event(payload, time, cwd)
        elif payload.get("name") == "write_stdin":
            call = self._poll(payload)
        else:
            call = self._begin(payload, time, cwd)
        if call is None:
            return None
        call.places.append((offset, key(payload)))
        del call.places[_ROWS:-_ROWS]
        if call.event is None or kind in _COMMAND_EVENTS:
            call.ended = time
        goes_on = call.is_running or (call.event is None and call.shown and call.shown.unsure)
        if call.awaited or (goes_on and call.changes is None):
            return None
        self._open.pop(call.id, None)
        return call

    def end_turn(self) -> list[Call]:
        """Give up on what is missing. Only a process outlives its turn."""
        ended = [call for call in self._open.values() if not call.is_running]
        for call in ended:
            del self._open[call.id]
        return ended

    def _begin(self, item: Json, time: int, cwd: str | None) -> Call | None:
        tool = "shell" if item.get("type") == "local_shell_call" else item.get("name")
        if tool not in _FOLLOWED or not (name := _id(item)):
            return None
        given = text.decoded(item.get("arguments") or item.get("action"))
        folder = string(given.get("workdir") or given.get("working_directory"))
        call = Call(name, time, absolute(folder, cwd) if folder else cwd, awaited=name)
        if tool == "apply_patch":
            # Even a patch whose text is lost has an output that lists its files.
            call.patch = (
                string(item.get("input") or given.get("input") or given.get("patch")) or " "
            )
        elif tool in SHELLS:
            call.script = text.script(given)
            match given.get("command"):
                case ["apply_patch", str(patch)]:
                    call.patch = patch
                case _ if _PATCHES.search(call.script):
                    call.patch = call.script
        else:
            call.questions = given.get("questions")
        self._open.pop(name, None)
        self._open[name] = call
        if len(self._open) > _OPEN:
            del self._open[next(iter(self._open))]
        return call

    def _poll(self, item: Json) -> Call | None:
        process = str(text.decoded(item.get("arguments")).get("session_id"))
        shown = [(call, call.shown) for call in reversed(self._open.values()) if call.shown]
        found = [call for call, result in shown if result.process == process]
        # The report that gave its number may have been cut.
        found += [call for call, result in shown if result.unsure]
        if not found:
            return None
        call = found[0]
        call.awaited = _id(item)
        call.shown = (call.shown or _Result())._replace(process=process, unsure=False)
        return call

    def _output(self, item: Json) -> Call | None:
        name = _id(item)
        call = next((call for call in self._open.values() if call.awaited == name), None)
        if call is None:
            return None
        call.awaited = None
        if call.questions is not None:
            call.answers = _answers(call.questions, item.get("output"))
            return call
        before, result = call.shown, _of_output(item.get("output"))
        if before is not None:
            # Only a status ends a process. A poll may be refused, interrupted or cut.
            process = before.process if result.exit is None else None
            result = _Result(before.output + result.output, result.exit, process)
        call.shown = result._replace(output=failures.window(result.output))
        return call

    def _event(self, event: Json, time: int, cwd: str | None) -> Call | None:
        name, is_patch = _id(event), event["type"] in _PATCH_EVENTS
        call = self._open.get(name)
        if call is None:
            if not name.startswith(SCRIPTED):
                return None  # its output has ended it already
            call = Call(name, time, text.folder(event.get("cwd")) or cwd)
            call.script = "" if is_patch else text.script(event)
            call.patch = call.script if _PATCHES.search(call.script) else ""
        if is_patch:
            succeeded = event.get("success") or event.get("status") == "completed"
            call.changes = _changed(event) if succeeded else []
        else:
            result = _of_event(event)
            call.event = result._replace(output=failures.window(result.output))
        return call


def _of_output(output: Any) -> _Result:
    """The result that the model was given."""
    if isinstance(output, dict):
        output = output.get("content") or output.get("output")
    said = "\n".join(text.parts(output or ""))
    if said.startswith('{"output":') and (wrapped := text.decoded(said)):
        metadata = wrapped.get("metadata")
        status = metadata.get("exit_code") if isinstance(metadata, dict) else None
        return _Result(string(wrapped.get("output")) or "", _number(status))
    if _NOT_RUN.match(said):
        return _denied(said) if re.search(r"Sandbox\(?Denied", said) else _Result(ran=False)
    echoes = said.startswith("Command: ")
    header = _HEADER.search(said) if echoes else _HEADER.match(said)
    if header is None and not echoes:
        return _Result("" if said.startswith("aborted") else said)
    lines, rest = (header[0], said[header.end() :]) if header else ("", said)
    whole = lines.rstrip().endswith("Output:")
    if not whole:
        rest = rest.partition(text.CUT)[2].split("\nOutput:\n", 1)[-1]
    status, process = _EXIT.search(lines), _RUNNING.search(lines)
    unsure = not (whole or status or process or rest.strip())
    return _Result(
        rest, int(status[1]) if status else None, process[1] if process else None, unsure
    )


def _denied(said: str) -> _Result:
    """The command ran until the sandbox stopped it. The host prints its own record of that."""
    status = re.search(r"exit_code: (-?\d{1,10})", said)
    record = re.sub(r"\\+(.)", lambda m: {"n": "\n", "t": "\t"}.get(m[1], m[1]), said)
    streams = re.findall(r'(?s)text: "(.*?)(?:", truncated_after_lines|\Z)', record)
    message = record.partition('message: "')[2].partition('", output: ')[0]
    return _Result(max(streams or [message], key=len), int(status[1]) if status else 1)


def _of_event(event: Json) -> _Result:
    """The result of an ``exec_command_end`` event or a ``CommandExecution`` item."""
    streams = "\n".join(filter(None, (string(event.get(name)) for name in ("stdout", "stderr"))))
    output = string(event.get("aggregated_output")) or streams
    return _Result(output, _number(event.get("exit_code")), ran=event.get("status") != "declined")


def _applied(output: str) -> list[str] | None:
    """The files that a patch's output lists, or ``None`` if it does not report success."""
    before, found, listed = output.partition(_APPLIED)
    if not found or before[-1:] not in ("", "\n"):
        return None
    return re.findall(r"(?m)^[AMD] (.+)\n", listed.partition(text.CUT)[0])


def _changed(event: Json) -> list[tuple[str, str, str]]:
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


def _answers(questions: Any, output: Any) -> str:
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
