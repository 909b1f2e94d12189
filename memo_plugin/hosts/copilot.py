"""GitHub Copilot CLI, which keeps a folder for each session, with its events and its title.

The events of its subagents are in the same log.
"""

import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from memo_plugin.hosts.config.client import Client
from memo_plugin.hosts.config.hooks import HOOK_SECONDS, POWERSHELL, FlatHooks, Hook, from_vscode
from memo_plugin.hosts.readers.conversation import Conversation
from memo_plugin.hosts.readers.fields import moment, string
from memo_plugin.hosts.readers.folders import chosen, log_of
from memo_plugin.hosts.readers.tails import Turn, following
from memo_plugin.model import Detector, Dialect, Json, Log, Origin, Source, Transcript
from memo_plugin.text import failures

_VERSION = 1
_SHELLS = ("bash", "powershell")
#: A fork names its original only in this notice. The titles in it may hold anything.
_FORKED = r"\(?([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\)?(?: as |\.?$)"
#: The prompts that a skill, an agent or the host itself sent.
_UNTYPED = r"skill|agent|system|autopilot|hook|schedule"
_GUIDANCE = r'\n\nTool "\w+" succeeded\. Additional guidance from '

#: Ends what a shell tool returns. The call counts as a success whatever the status is.
_STATUS = r"\n?<(?:shellId: [^<>\n]* completed|exited) with exit code (-?\d+)>\s*\Z"

#: Ends it when the command outlasts its wait. The rest comes by ``read_bash``.
_RUNNING = r"\n?<command with shellId: (\S+) is still running[^<>]*>\s*\Z"

_JOBS = (
    Hook("start", "sessionStart"),
    Hook("edit", "preToolUse", "edit|create|apply_patch|str_replace_editor"),
    Hook("failed", "postToolUse", "bash|powershell"),
)


def _logs(home: Path) -> Iterator[Log]:
    state = home / "session-state"
    for name in os.listdir(state):
        # Renaming a session changes only this file.
        about = log_of(state / name / "workspace.yaml", name)
        events = log_of(state / name / "events.jsonl", name, f" {about.token}" if about else "")
        if events:
            events.session = name
            yield events


class _Call(Struct):
    """A call that has begun. Its id is its event's, since a model may use its own twice."""

    id: str
    tool: str
    arguments: Any
    time: int | None
    #: What a command that is still running has printed.
    printed: str = ""


def _read(log: Log, cursor: Json) -> Iterator[Transcript]:
    assert log.path and log.session
    session = _Session(log.session)
    for row in session.main.rows(log.path):
        session.take(row)
    session.main.title = _title(log.path.with_name("workspace.yaml"))
    for talk in (session.main, *session.agents.values()):
        transcript = talk.transcript(log, cursor, blank=True)
        transcript.whole = not session.main.problems
        # A fork keeps the ids of the events that it copies.
        for message in transcript.messages:
            message.mark = message.id
        for action in transcript.actions:
            action.mark = action.id
        yield transcript


def _title(path: Path) -> str | None:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        about = YAML(typ="base").load(path.read_bytes())
    except (OSError, YAMLError):
        return None
    return string(about.get("name") or about.get("summary")) if isinstance(about, dict) else None


class _Session:
    """Sorts a log's events into the main conversation and those of its subagents."""

    def __init__(self, name: str) -> None:
        self.main = Conversation(name)
        self.agents: dict[str, Conversation] = {}
        self._calls: dict[tuple[str, object], _Call] = {}
        self._running: dict[tuple[str, str], _Call] = {}

    def take(self, row: Json) -> None:
        kind, data, id = row.get("type"), row.get("data"), string(row.get("id"))
        if not (isinstance(kind, str) and isinstance(data, dict) and id):
            self.main.unknown("an event")
            return
        time, main = moment(row.get("timestamp")), self.main
        # A fork has a start of its own, and its copies keep their earlier times.
        main.copied = bool(time and main.created and time < main.created)
        agent = string(row.get("agentId") or data.get("parentToolCallId"))
        if not agent:
            self._about(kind, data)
            self._tell(main, kind, data, id, time)
        elif not main.copied:
            if agent not in self.agents:
                name = f"{main.session}-{agent}"
                self.agents[agent] = Conversation(name, created=time, parent=main.session)
            talk = self.agents[agent]
            talk.cwd, talk.branch = main.cwd, main.branch
            self._tell(talk, kind, data, id, time)

    def _about(self, kind: str, data: Json) -> None:
        main = self.main
        if kind == "session.start":
            main.created = moment(data.get("startTime"))
            if data.get("version", _VERSION) != _VERSION:
                main.unknown("the session")
        if kind in ("session.start", "session.resume", "session.context_changed"):
            context = data.get("context", data)
            if isinstance(context, dict) and (cwd := string(context.get("cwd"))):
                main.cwd, main.branch = cwd, string(context.get("branch"))
        notice = str(data.get("message")) if data.get("infoType") == "fork" else ""
        if notice.startswith("Forked from"):
            named = re.findall(_FORKED, notice)
            main.origins += [Origin(session=name) for name in named if name != main.session]

    def _tell(self, talk: Conversation, kind: str, data: Json, id: str, time: int | None) -> None:
        key = talk.session, string(data.get("toolCallId"))
        if kind in ("user.message", "assistant.message"):
            text = data.get("content")
            if not isinstance(text, str):
                self.main.unknown("a message")
            elif kind == "assistant.message":
                talk.said("assistant", text, time, id=id)
            elif _is_prompt(data, talk):
                talk.said("user", text, time, id=id)
        elif kind == "tool.execution_start":
            call = _Call(id, str(data.get("toolName")), data.get("arguments"), time)
            self._calls[key] = call
            if command := _command(call):
                talk.began(id, command, time)
        elif kind == "tool.execution_complete" and key in self._calls:
            self._complete(talk, self._calls.pop(key), data, time)
        elif kind == "session.compaction_complete" and data.get("success"):
            talk.said("summary", string(data.get("summaryContent")) or "", time, id=id)
            talk.compacted = time
        elif kind == "session.task_complete":
            talk.said("assistant", string(data.get("summary")) or "", time, id=id)
        elif kind == "subagent.started":
            talk.title = string(data.get("agentDescription"))

    def _complete(self, talk: Conversation, call: _Call, data: Json, ended: int | None) -> None:
        if not data.get("success"):
            return  # it was denied, or the tool itself failed
        match call.tool.partition("_"), call.arguments:
            case ("read" | "write", _, "bash" | "powershell"), {"shellId": shell}:
                call = self._running.pop((talk.session, str(shell)), call)
        if not (command := _command(call)):
            _edited(talk, call)
            return
        result = data.get("result")
        text = string(result.get("content")) if isinstance(result, dict) else None
        output, status = _ending(re.split(_GUIDANCE, text or "", maxsplit=1)[0])
        match data:
            case {"shellExecution": {"exitCode": int(logged)}}:
                status = logged
        if status is None and (running := re.search(_RUNNING, output)):
            call.printed = failures.window(f"{call.printed}{output[: running.start()]}\n")
            self._running[talk.session, running[1]] = call
        else:
            output = call.printed + output
            talk.ran(call.id, command, call.time, exit=status, output=output, ended=ended)


def _is_prompt(data: Json, talk: Conversation) -> bool:
    """What an agent sends to a subagent is that subagent's task."""
    source = string(data.get("source")) or ""
    if talk.parent and source.startswith("agent-"):
        return True
    return not (data.get("isAutopilotContinuation") or re.match(_UNTYPED, source))


def _command(call: _Call) -> str | None:
    given = call.arguments
    return (
        string(given.get("command")) if call.tool in _SHELLS and isinstance(given, dict) else None
    )


def _edited(talk: Conversation, call: _Call) -> None:
    match call.tool, call.arguments:
        case "apply_patch", str(patch) | {"input": str(patch)} | {"patch": str(patch)}:
            talk.patched(call.id, patch, call.time)
        case "edit" | "create" | "str_replace_editor", {"path": str(path), **given}:
            if given.get("command") != "view":
                new = string(given.get("new_str") or given.get("file_text")) or ""
                talk.edited(
                    call.id, path, call.time, old=string(given.get("old_str")) or "", new=new
                )


def _follow_turn(turn: Turn, row: Json) -> None:
    time = moment(row.get("timestamp")) or 0
    match row.get("type"), row.get("data"):
        case "assistant.message", {"toolRequests": [_, *_] as calls}:
            for call in calls:
                turn.call(call["toolCallId"], call["name"], call.get("arguments"), time)
        case "tool.execution_complete", {"toolCallId": str(call)}:
            turn.answer(call)
        case "assistant.message" | "abort" | "session.shutdown", _ if not row.get("agentId"):
            turn.end(time)


def _ending(text: str) -> tuple[str, int | None]:
    """A shell tool's result as the command's output, and its exit status if it has ended."""
    found = re.compile(_STATUS).search(text, max(0, len(text) - 200))
    return (text[: found.start()], int(found[1])) if found else (text, None)


def _is_vscodes(sent: Json) -> bool:
    """VS Code runs these hooks too, with events and answers in Claude Code's form."""
    return "toolName" not in sent and ("hook_event_name" in sent or "hookEventName" in sent)


def _hook_event(job: str, sent: Json) -> Json:
    if _is_vscodes(sent):
        return from_vscode(sent)
    arguments = sent.get("toolArgs")
    if isinstance(arguments, str):
        with suppress(ValueError):  # a patch is plain text
            arguments = json.loads(arguments)
    if isinstance(arguments, dict) and "file_text" in arguments:
        arguments = arguments | {"content": arguments["file_text"]}
    told = sent | {"tool_input": arguments}
    if job == "failed" and sent.get("toolName") in ("bash", "powershell"):
        output, status = _ending(sent["toolResult"]["textResultForLlm"])
        if status:
            told |= {"tool_name": "Bash", "error": output}
    return told


def _hook_answer(job: str, sent: Json, text: str) -> str:
    answer = {"additionalContext": text}
    if not _is_vscodes(sent):
        return json.dumps(answer)
    event = {"hookEventName": sent.get("hook_event_name") or sent["hookEventName"]}
    return json.dumps(answer | {"hookSpecificOutput": event | answer})


def _home() -> Path:
    return chosen("COPILOT_HOME") or Path.home() / ".copilot"


def _hook_fields(command: str) -> Json:
    return {"powershell" if sys.platform == "win32" else "bash": command}


SOURCE = Source(
    name="copilot",
    folder="~/.copilot",
    variable="COPILOT_HOME",
    logs=_logs,
    read=_read,
    resume=("copilot", "--resume", "{id}"),
    detector=Detector(tail=following(_follow_turn)),
)


HOST = Client(
    name="copilot",
    title="GitHub Copilot CLI",
    signs=lambda: [_home()],
    program="copilot",
    files=lambda: [_home() / "mcp-config.json"],
    fresh={"type": "local", "tools": ["*"]},
    hooks=FlatHooks(
        # Copilot CLI loads every file in this folder, so Memo has one of its own.
        file=lambda: _home() / "hooks" / "memo.json",
        jobs=_JOBS,
        spelling=_hook_fields,
        launch=POWERSHELL,
        fresh={"type": "command", "timeoutSec": HOOK_SECONDS},
    ),
    dialect=Dialect(event=_hook_event, answer=_hook_answer),
).host("copilot-cli", "github-copilot-developer")
