"""The server's process. It runs the SDK on the streams, and lives as long as its input."""

import logging
import os
import threading
from pathlib import Path
from typing import NoReturn, TextIO

import anyio
from mcp.server.stdio import stdio_server

from memo_plugin.app import Engine
from memo_plugin.mcp.server import Endpoint
from memo_plugin.service import Background, Service

#: How long the last replies may take to leave, when the client has stopped reading.
_FLUSH_SECONDS = 0.5


def serve(home: Path | None, host: str | None, requests: TextIO, replies: TextIO) -> NoReturn:
    set_up_logs()
    anyio.run(_run, open_endpoint(Engine(home), host), requests, replies)
    leave()


def set_up_logs() -> None:
    logging.basicConfig(format="memo: %(message)s")
    # The SDK's complaints quote requests, and logs hold no user text.
    logging.getLogger("mcp").setLevel(logging.CRITICAL)


def open_endpoint(engine: Engine, host: str | None, project: str | None = None) -> Endpoint:
    """Make the front end, and start the sync behind it."""
    sync = Background(lambda cancelled: engine.sync(cancelled=cancelled))
    endpoint = Endpoint(Service(engine, sync), host, project)
    sync.poke()
    return endpoint


async def _run(endpoint: Endpoint, requests: TextIO, replies: TextIO) -> None:
    try:
        async with stdio_server(anyio.wrap_file(requests), anyio.wrap_file(replies)) as streams:
            incoming, outgoing = streams
            await endpoint.server.run(
                incoming, outgoing, endpoint.server.create_initialization_options()
            )
            threading.Timer(_FLUSH_SECONDS, leave).start()
    except* OSError:
        leave()  # the client died in the middle of a reply


def leave() -> NoReturn:
    # A thread may be deep in a batch. Batches are atomic, so there is nothing to wait for.
    os._exit(0)
