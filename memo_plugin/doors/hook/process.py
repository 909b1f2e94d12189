"""``python -m memo_plugin.hosts.hook start|edit|failed HOME HOST``, with an event on stdin.

It always exits with 0, and prints nothing unless it has something to say: a hook must never fail
or hold up a turn.
"""

import json
import os
import sys
from datetime import datetime
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, NamedTuple

from memo_plugin import hosts
from memo_plugin.doors.hook.asking import can_ask
from memo_plugin.doors.hook.events import failure, may_edit
from memo_plugin.imports import uncollected
from memo_plugin.recall.hooks.text import CLOSING, OPENING, ROOM

if TYPE_CHECKING:
    from memo_plugin.recall.hooks.moments import Hook

_MOST_BYTES = 16 * 2**20


class _Said(NamedTuple):
    hook: "Hook"
    #: The event's name in the answer.
    event: str
    #: For the agent.
    text: str
    #: For the person, who is to allow the edit or not.
    question: str = ""


def _answer(moment: str, home: str, host: str) -> str:
    """Events and answers are Claude Code's, unless the host's package has a module ``dialect``.

    That has ``event(moment, sent)``, which gives the event as Claude Code would send it, or
    ``None`` to pass it over, and ``answer(moment, sent, text)``, which gives what to print.
    """
    sent = json.loads(sys.stdin.buffer.read(_MOST_BYTES))
    package = host.replace("-", "_")
    module = f"{hosts.__name__}.{package}.dialect"
    dialect = import_module(module) if package in hosts.BUILT_IN and find_spec(module) else None
    event = dialect.event(moment, sent) if dialect else sent
    if event is None or (moment == "edit" and not dialect and not may_edit(sent)):
        return ""
    said = _recall(moment, event, home, host)
    if said is None:
        return ""
    text = said.text and OPENING + said.text[:ROOM] + CLOSING
    served = text + said.question
    if not served:
        return ""
    _count(said.hook, moment, len(served))
    if dialect:
        return str(dialect.answer(moment, sent, text))
    output = {"hookEventName": said.event} | ({"additionalContext": text} if text else {})
    if said.question:
        output |= {"permissionDecision": "ask", "permissionDecisionReason": said.question}
    return json.dumps({"hookSpecificOutput": output})


def _recall(moment: str, event: dict[str, Any], home: str, host: str) -> _Said | None:
    if moment == "start":
        hook = _hook(event, home, host)
        return _Said(hook, "SessionStart", hook.start(compacted=event.get("source") == "compact"))
    if moment == "failed":
        # Some hosts run this after every command, so most runs must end before Memo is loaded.
        if not (failed := failure(event)):
            return None
        hook = _hook(event, home, host)
        return _Said(hook, event.get("hook_event_name") or "PostToolUse", hook.failed(*failed))
    from memo_plugin.text.edits import changes

    if not (edits := list(changes(event.get("tool_input")))):
        return None
    from memo_plugin.recall.hooks import guard

    hook = _hook(event, home, host)
    constraints = guard.constraints(hook.context, edits)
    question = guard.question(constraints) if constraints and can_ask(host, event) else ""
    return _Said(hook, "PreToolUse", hook.edit(edits, constraints), question)


def _count(hook: "Hook", moment: str, chars: int) -> None:
    from memo_plugin.store import served

    served.add(hook.context.home, f"{moment} hook", chars)


def _hook(event: dict[str, Any], home: str, host: str) -> "Hook":
    with uncollected():
        from memo_plugin.app import Engine
        from memo_plugin.model import Caller
        from memo_plugin.recall.hooks.moments import Hook

    session = event.get("session_id") or event.get("sessionId")
    cwd, now = event.get("cwd") or os.getcwd(), datetime.now().astimezone()
    engine = Engine(home)
    context = engine.context(Caller(cwd=cwd, now=now, session=session, host=host))
    return Hook(
        context,
        lambda cancelled: engine.sync(cancelled=cancelled, wait=0.5, embed=False),
        event.get("agent_id"),
    )


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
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
