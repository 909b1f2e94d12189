"""``python -m memo_plugin.hosts.hook start|edit|failed HOME HOST``, with an event on stdin.

It always exits with 0, and prints nothing unless it has something to say: a hook must never fail
or hold up a turn. Some hosts run one around every tool, so most runs must end before the home is
opened and its code loaded.
"""

import json
import os
import re
import sys
import threading
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from msgspec import Struct

from memo_plugin import hosts
from memo_plugin.model import Caller, Dialect, Json
from memo_plugin.reminders.text import ROOM, wrapped
from memo_plugin.startup import uncollected, without_thread_pool
from memo_plugin.text.edits import changes

if TYPE_CHECKING:
    from io import BufferedReader

    from memo_plugin.hooks.moments import Hook

_MOST_BYTES = 16 * 2**20
#: How long a host may take to send its event.
_EVENT_SECONDS = 3
#: A host that gives up on a hook may stop only its shell, so the hook ends by itself before that.
_LAST_SECOND = 9

_SHELLS = ("Bash", "PowerShell", "bash", "pwsh")
_EDITING_VERBS = ("edit", "write", "replace", "patch", "create")
#: How Claude Code begins a failure's text, and how DSH ends it.
_STATUS = r"(?m)\AExit code -?\d+\n?|^\[exit code: -?\d+\]\Z|^\[stderr\]\n"


class _Said(Struct):
    hook: "Hook"
    #: The event's name in the answer.
    event: str
    #: For the agent.
    text: str
    #: For the person, who is to allow the edit or not.
    question: str = ""


def _ending_after(seconds: float) -> threading.Timer:
    timer = threading.Timer(seconds, os._exit, [0])
    timer.start()
    return timer


def _received() -> Any:
    """The event, as soon as it is whole, since some hosts never close the input."""
    stdin = cast("BufferedReader", sys.stdin.buffer)
    timer, data = _ending_after(_EVENT_SECONDS), bytearray()
    try:
        while chunk := stdin.read1(min(2**20, _MOST_BYTES - len(data))):
            data += chunk
            if chunk.rstrip().endswith(b"}"):
                with suppress(ValueError):
                    return json.loads(data)
        return json.loads(data)
    finally:
        timer.cancel()


def _answer(job: str, home: str, host: str) -> str:
    sent = _received()
    dialect = _dialect(host, home)
    event = dialect.event(job, sent)
    if event is None or not (
        said := _recall(job, event, home, event.get("acting_host", host), dialect)
    ):
        return ""
    text = said.text and wrapped(said.text[:ROOM])
    served = text + said.question
    if not served:
        return ""
    _count(said.hook, job, len(served))
    if dialect.answer:
        return dialect.answer(job, sent, text)
    output = {"hookEventName": said.event} | ({"additionalContext": text} if text else {})
    if said.question:
        output |= {"permissionDecision": "ask", "permissionDecisionReason": said.question}
    return json.dumps({"hookSpecificOutput": output})


def _dialect(name: str, home: str) -> Dialect:
    """A built-in host's hook loads that host alone, and no plugin."""
    if module := hosts.built_in(name):
        return module.HOST.dialect or Dialect()

    from memo_plugin.plugins import Plugins
    from memo_plugin.settings import load
    from memo_plugin.store.home import Home

    host = Plugins(load(Home(home).config).disabled_plugins).hosts.get(name)
    return (host and host.dialect) or Dialect()


def _recall(job: str, event: Json, home: str, host: str, dialect: Dialect) -> _Said | None:
    if job == "start":
        return _brief(event, home, host)
    if job == "failed":
        if not (failed := failure(event)):
            return None
        hook = _hook(event, home, host)
        return _Said(hook, event.get("hook_event_name") or "PostToolUse", hook.failed(*failed))
    if not _may_edit(event) or not (edits := list(changes(event.get("tool_input")))):
        return None

    from memo_plugin.reminders import editing

    hook = _hook(event, home, host)
    constraints = editing.constraints(hook.context.notes, edits)
    question = editing.question(constraints) if constraints and dialect.can_ask(event) else ""
    return _Said(hook, "PreToolUse", hook.edit(edits, constraints), question)


def _brief(event: Json, home: str, host: str) -> _Said | None:
    """Of a session's events that name the same ``occasion``, only the first gets a brief."""
    from memo_plugin.hooks.told import Told

    told = Told(Path(home), host, _session(event))
    occasions = [f"brief {event['occasion']}"] if "occasion" in event else []
    if any(one in told for one in occasions):
        return None
    hook = _hook(event, home, host)
    text = hook.start(compacted=event.get("source") == "compact")
    with suppress(OSError):
        told.add([] if hook.context.excluded else occasions)
    return _Said(hook, "SessionStart", text)


def _session(event: Json) -> str | None:
    return event.get("session_id") or event.get("sessionId")


def _count(hook: "Hook", job: str, chars: int) -> None:
    from memo_plugin.store.counts import add_served

    add_served(hook.context.home, f"{job} hook", chars)


def _hook(event: Json, home: str, host: str) -> "Hook":
    with uncollected():
        from memo_plugin.app import Engine
        from memo_plugin.hooks.moments import Hook

    cwd, now = event.get("cwd") or os.getcwd(), datetime.now().astimezone()
    engine = Engine(home)
    context = engine.context(Caller(cwd=cwd, now=now, session=_session(event), host=host))
    return Hook(
        context,
        lambda cancelled: engine.sync(cancelled=cancelled, wait=0.5, index=False),
        event.get("agent_id"),
    )


def _may_edit(event: Json) -> bool:
    """VS Code runs other hosts' hooks whatever their matchers, and its reads name a file too."""
    tool = str(event.get("tool_name") or "").lower()
    return not tool or any(verb in tool for verb in _EDITING_VERBS)


def failure(event: Json) -> tuple[str, str] | None:
    """The command and its output, unless the event shows a success or is of another tool."""
    given = event.get("tool_input")
    command = given.get("command") if isinstance(given, dict) else None
    if event.get("tool_name") not in _SHELLS or not isinstance(command, str):
        return None
    if isinstance(error := event.get("error"), str):
        return None if event.get("is_interrupt") else (command, re.sub(_STATUS, "", error))
    # Codex sends the bare output. Claude Code sends an object, and only after a success.
    output = event.get("tool_response")
    return (command, output) if isinstance(output, str) else None


def main() -> None:
    _ending_after(_LAST_SECOND)
    without_thread_pool()
    # A plugin that prints must not be taken for the answer.
    answer = os.dup(1)
    os.dup2(2, 1)
    try:
        if said := _answer(*sys.argv[1:4]):
            os.write(answer, said.encode() + b"\n")
    except Exception as error:  # its message may quote the user
        os.write(2, f"memo: the hook was skipped ({type(error).__name__})\n".encode())
    finally:
        os._exit(0)  # without waiting for a thread that is still indexing
