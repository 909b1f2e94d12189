"""``python -m memo_plugin.hosts.hook start|edit HOME HOST``, with the host's event on stdin.

It always exits with 0, and prints nothing unless it has something to say: a hook must never fail
or hold up a turn.
"""

import json
import os
import sys

from memo_plugin.recall.hook_text import CLOSING, OPENING, ROOM

_MOST_BYTES = 16 * 2**20


def _recall(moment: str, home: str, host: str) -> tuple[str, str]:
    event = json.loads(sys.stdin.buffer.read(_MOST_BYTES))
    cwd = event.get("cwd") or os.getcwd()
    if moment == "start":
        from memo_plugin.recall.brief import brief
        from memo_plugin.store.home import Home

        return "SessionStart", brief(Home(home), cwd)
    from memo_plugin.doors.hook.edit import warning

    session = event.get("session_id") or event.get("sessionId")
    return "PreToolUse", warning(home, host, session, cwd, event.get("tool_input"))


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
