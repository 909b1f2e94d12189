"""``python -m memo_plugin.hosts.hook start|edit|failed HOME HOST``, with an event on stdin.

It always exits with 0, and prints nothing unless it has something to say: a hook must never fail
or hold up a turn.
"""

import json
import os
import sys
from datetime import datetime
from typing import TYPE_CHECKING, Any

from memo_plugin.recall.hooks.text import CLOSING, OPENING, ROOM

if TYPE_CHECKING:
    from memo_plugin.recall.hooks.moments import Hook

_MOST_BYTES = 16 * 2**20


def _recall(moment: str, home: str, host: str) -> tuple[str, str]:
    event = json.loads(sys.stdin.buffer.read(_MOST_BYTES))
    if moment == "start":
        compacted = event.get("source") == "compact"
        return "SessionStart", _hook(event, home, host).start(compacted=compacted)
    if moment == "failed":
        from memo_plugin.formats.hook_events import failure

        # Some hosts run this after every command, so most runs must end before Memo is loaded.
        failed = failure(event)
        name = event.get("hook_event_name") or "PostToolUse"
        return name, _hook(event, home, host).failed(*failed) if failed else ""
    from memo_plugin.formats.edit_calls import changes

    edits = list(changes(event.get("tool_input")))
    return "PreToolUse", _hook(event, home, host).edit(edits) if edits else ""


def _hook(event: dict[str, Any], home: str, host: str) -> "Hook":
    from memo_plugin.app import Engine
    from memo_plugin.model import Caller
    from memo_plugin.recall.hooks.moments import Hook

    session = event.get("session_id") or event.get("sessionId")
    cwd, now = event.get("cwd") or os.getcwd(), datetime.now().astimezone()
    engine = Engine(home)
    context = engine.context(Caller(cwd=cwd, now=now, session=session, host=host))
    return Hook(context, lambda cancelled: engine.sync(cancelled=cancelled, wait=0.5, embed=False))


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A plugin that prints must not be taken for the answer.
    answer = os.dup(1)
    os.dup2(2, 1)
    try:
        event, text = _recall(*sys.argv[1:4])
        if text:
            said = {"hookEventName": event, "additionalContext": OPENING + text[:ROOM] + CLOSING}
            os.write(answer, json.dumps({"hookSpecificOutput": said}).encode() + b"\n")
    except Exception as error:  # its message may quote the user
        os.write(2, f"memo: the hook was skipped ({type(error).__name__})\n".encode())
    finally:
        os._exit(0)  # without waiting for a thread that is still indexing
