"""The server over standard input and output. It lives as long as its input.

Codex waits only a second for a server's tools. So the client is answered while they load, and has
them before the home is opened, which may mean a migration. Nothing heavy is imported at the top.
"""

import signal
import threading
from concurrent.futures import Future
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from memo_plugin import rpc, settings
from memo_plugin.errors import MemoError
from memo_plugin.mcp import declarations
from memo_plugin.mcp.connection import Connection
from memo_plugin.model import Json
from memo_plugin.startup import uncollected
from memo_plugin.store import database
from memo_plugin.store.home import Home

if TYPE_CHECKING:
    from memo_plugin.mcp.endpoint import Endpoint


def serve(home: Path | None, host: str | None) -> NoReturn:
    # Clients stop their servers with it, and Python's own handler would wait for the threads.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    peer = rpc.Peer(*rpc.claim_streams())
    tools: Future[list[Json]] = Future()
    endpoint: Future[Endpoint] = Future()
    connection = Connection(peer, tools.result, endpoint.result)
    reading = threading.Thread(target=_read, args=(peer, connection), name="requests", daemon=True)
    try:
        with uncollected():
            if (disabled := _disabled_plugins(home)) is None:
                # The engine says what is wrong, before the client takes the server for sound.
                endpoint.set_result(opened := _open(home, host))
                tools.set_result(opened.tools)
                reading.start()
            else:
                reading.start()
                tools.set_result(_tools(disabled))
                endpoint.set_result(_open(home, host))
    finally:
        endpoint.cancel()  # if it failed, the calls that wait for it must not keep the process
    reading.join()
    rpc.leave()


def _read(peer: rpc.Peer, connection: Connection) -> NoReturn:
    peer.serve(connection)
    rpc.leave()


def _disabled_plugins(home: Path | None) -> list[str] | None:
    """``None`` if the engine may refuse the home or its settings."""
    try:
        opened = Home(home)
        disabled = settings.load(opened.config).disabled_plugins
        return list(disabled) if database.seems_usable(opened) else None
    except (MemoError, OSError):
        return None


def _tools(disabled: list[str]) -> list[Json]:
    from memo_plugin.plugins import Plugins

    return declarations.of_tools(Plugins(disabled).tools.values())


def _open(home: Path | None, host: str | None) -> "Endpoint":
    from memo_plugin.app import Engine
    from memo_plugin.mcp.endpoint import Endpoint

    engine = Engine(home)
    # Now, while the model is still thinking, and not within the first call.
    import_module("memo_plugin.search.combined")
    return Endpoint(engine, host)
