"""The server's process. It owns the standard streams, and lives as long as its input."""

import logging
import os
import signal
import sys
import threading
from pathlib import Path
from typing import NoReturn, TextIO

import anyio
from mcp.server.stdio import stdio_server

from memo_plugin.app import Engine
from memo_plugin.doors.background import Background
from memo_plugin.doors.mcp.server import Door
from memo_plugin.doors.service import Service

#: How long the last replies may take to leave, when the client has stopped reading.
_FLUSH_SECONDS = 0.5


def serve(home: Path | None, host: str | None) -> NoReturn:
    set_up_logs()
    # Clients stop their servers with it, and Python's own handler would wait for the threads.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    requests, replies = claim_streams()
    anyio.run(_run, open_door(Engine(home), host), requests, replies)
    leave()


def set_up_logs() -> None:
    logging.basicConfig(format="memo: %(message)s")
    # The SDK's complaints quote requests, and logs hold no user text.
    logging.getLogger("mcp").setLevel(logging.CRITICAL)


def open_door(engine: Engine, host: str | None, project: str | None = None) -> Door:
    """Make the door, and start the sync behind it."""
    sync = Background(lambda cancelled: engine.sync(cancelled=cancelled))
    door = Door(Service(engine, sync), host, project)
    sync.poke()
    return door


def claim_streams() -> tuple[TextIO, TextIO]:
    """Before any plugin loads, so that nothing it prints or reads touches the protocol."""
    requests = os.fdopen(os.dup(0), encoding="utf-8", errors="replace")
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8", newline="\n")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, replies


async def _run(door: Door, requests: TextIO, replies: TextIO) -> None:
    try:
        async with stdio_server(anyio.wrap_file(requests), anyio.wrap_file(replies)) as streams:
            incoming, outgoing = streams
            await door.server.run(incoming, outgoing, door.server.create_initialization_options())
            threading.Timer(_FLUSH_SECONDS, leave).start()
    except* OSError:
        leave()  # the client died in the middle of a reply


def leave() -> NoReturn:
    # A thread may be deep in a batch. Batches are atomic, so there is nothing to wait for.
    os._exit(0)
