"""The process that ``patches/bridge.mjs`` starts. It lives as long as its standard input."""

import logging
import os
import signal
import sys

import anyio

from memo_plugin.app import Engine
from memo_plugin.doors.dsh.rpc import Peer
from memo_plugin.doors.dsh.server import Server
from memo_plugin.errors import MemoError


def main() -> None:
    logging.basicConfig(format="memo: %(message)s")
    # Ctrl-C in the host's terminal reaches this process too, and is the host's to interpret.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # A plugin that prints must not corrupt the protocol.
    peer = Peer(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)
    try:
        engine = Engine(None)
    except (MemoError, OSError) as error:
        sys.exit(f"memo: {error}")

    async def serve() -> None:
        await Server(engine, peer).serve()
        # A thread may be deep in a batch. Batches are atomic, so there is nothing to wait for.
        os._exit(0)

    anyio.run(serve)
