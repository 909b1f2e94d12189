"""The start of the server over standard input and output.

Codex waits only a second for a server's tools, and loading the SDK can take longer. So nothing
that this module imports at its top may import the SDK, numpy or the engine.
"""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn, TextIO, cast

from memo_plugin import settings
from memo_plugin.errors import MemoError
from memo_plugin.mcp.opening import Opening
from memo_plugin.startup import may_have_plugins, uncollected
from memo_plugin.store import database
from memo_plugin.store.home import Home

#: Loading the SDK would slow the opening down, so it waits this long for the client to finish.
_HEAD_START_SECONDS = 0.2


def serve(home: Path | None, host: str | None) -> NoReturn:
    # Clients stop their servers with it, and Python's own handler would wait for the threads.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    requests, replies = claim_streams()
    if _recording_holds(home):
        opening = Opening(requests, replies)
        opening.start()
        opening.settled.wait(_HEAD_START_SECONDS)
        requests = replies = cast(TextIO, opening)
    with uncollected():
        from memo_plugin.mcp import process
    process.serve(home, host, requests, replies)


def _recording_holds(home: Path | None) -> bool:
    """Whether the engine will accept the home and its settings, and have only built-in tools."""
    try:
        opened = Home(home)
        settings.load(opened.config)
        usable = database.seems_usable(opened)
    except (MemoError, OSError):
        return False  # the engine says what is wrong
    return usable and not may_have_plugins()


def claim_streams() -> tuple[TextIO, TextIO]:
    """Before any plugin loads, so that nothing it prints or reads touches the protocol."""
    requests = os.fdopen(os.dup(0), encoding="utf-8", errors="replace")
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8", newline="\n")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, replies
