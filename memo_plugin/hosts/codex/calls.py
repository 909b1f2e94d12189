"""Follows Codex's calls from their start to their end.

A call is told of in up to three kinds of row, in any order: its output for the model, the outputs
of later polls if it outlasts its wait, and an event. Which of them a rollout has depends on the
host's version and mode.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from memo_plugin.hosts.codex import results, text
from memo_plugin.hosts.codex.results import Result
from memo_plugin.hosts.readers.fields import absolute, string
from memo_plugin.model import Action, Json
from memo_plugin.text import failures
from memo_plugin.text.commands import runs_memo
from memo_plugin.text.edits import patched_texts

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
    shown: Result | None = None
    event: Result | None = None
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
        listed = results.applied(report.output) if self.patch and report else None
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
        call.shown = (call.shown or Result())._replace(process=process, unsure=False)
        return call

    def _output(self, item: Json) -> Call | None:
        name = _id(item)
        call = next((call for call in self._open.values() if call.awaited == name), None)
        if call is None:
            return None
        call.awaited = None
        if call.questions is not None:
            call.answers = results.answers(call.questions, item.get("output"))
            return call
        before, result = call.shown, results.of_output(item.get("output"))
        if before is not None:
            # Only a status ends a process. A poll may be refused, interrupted or cut.
            process = before.process if result.exit is None else None
            result = Result(before.output + result.output, result.exit, process)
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
            call.changes = results.changed(event) if succeeded else []
        else:
            result = results.of_event(event)
            call.event = result._replace(output=failures.window(result.output))
        return call
