"""The process that ``patches/bridge.mjs`` starts, which lives as long as its standard input.

It answers the bridge's tool calls, and keeps the archive level with the host.
"""

import logging
import os
import signal
import sys
import threading
from collections.abc import Callable
from datetime import datetime

import anyio
import anyio.to_thread
from anyio.abc import TaskGroup

from memo_plugin.app import Engine
from memo_plugin.arguments import declarations
from memo_plugin.dsh.rpc import Packet, Peer
from memo_plugin.errors import Invalid, MemoError, Unavailable
from memo_plugin.hosts.dsh.live import HostError, Live, Routes
from memo_plugin.hosts.dsh.reader import TYPES
from memo_plugin.model import Caller, Json
from memo_plugin.service import Background, Service, report

#: By then the host has saved a finished turn.
SETTLE_SECONDS = 1.0


class Server:
    """Serves one running host."""

    def __init__(self, engine: Engine, peer: Peer) -> None:
        self._engine, self._peer = engine, peer
        self._live = Live()
        self._routes: Routes | None = None
        self._greeting = threading.Lock()
        self._calls: dict[int | None, threading.Event] = {}
        self._grown: set[str] = set()
        self._sync = Background(self._read_all)
        # Its own thread, so that a new turn does not queue behind a long first sync.
        self._turns = Background(self._read_grown, "reading a turn")
        self._service = Service(engine, self._sync, [self._turns], lambda: self._greet().hurried())

    async def serve(self) -> None:
        """Return when the host closes its end."""
        self._sync.poke()
        # Its own limiter, so that no number of calls can starve the receiver of a thread.
        receiver = anyio.CapacityLimiter(1)
        async with anyio.create_task_group() as tasks:
            while packet := await anyio.to_thread.run_sync(self._peer.receive, limiter=receiver):
                self._dispatch(packet, tasks)
            for cancelled in self._calls.values():
                cancelled.set()
            tasks.cancel_scope.cancel()
        self._sync.stop(0.5)
        self._turns.stop(0.5)
        self._service.close()

    def _dispatch(self, packet: Packet, tasks: TaskGroup) -> None:
        match packet.method, packet.params:
            case "call", _:
                self._calls[packet.id] = threading.Event()
                tasks.start_soon(self._call, packet)
            case "cancel", {"id": int(number)} if number in self._calls:
                self._calls[number].set()
            case "event", {"header": {"id": str(session)}, "event": {"seq": int(), "type": _}}:
                self._live.add(packet.params["header"], packet.params["event"])
                if self._live.is_due(session, packet.params["event"]):
                    self._grow(session)
                    tasks.start_soon(self._settle, session)

    def _grow(self, session: str) -> None:
        self._grown.add(session)
        self._turns.poke()

    async def _settle(self, session: str) -> None:
        """Record the saved log's token, so that the next start has nothing to read."""
        await anyio.sleep(SETTLE_SECONDS)
        if session not in self._live.running:
            self._grow(session)

    def _greet(self) -> Routes:
        with self._greeting:
            if self._routes is None:
                hello = {"tools": declarations(self._engine.tools.values()), "events": TYPES}
                try:
                    observes = self._peer.ask("hello", hello)["observes"]
                except HostError as error:
                    problem = f"The bridge failed ({error})."
                    raise Unavailable(
                        problem, culprit="dsh", hint="Run `memo setup dsh`."
                    ) from None
                self._routes = Routes(self._peer.ask, self._live, observes=observes)
            return self._routes

    def _read_all(self, cancelled: Callable[[], bool]) -> None:
        routes = self._greet()
        self._engine.sync(instead=routes.source, progress=routes.progress, cancelled=cancelled)

    def _read_grown(self, _: Callable[[], bool]) -> None:
        routes = self._greet()
        sessions = {self._grown.pop() for _ in range(len(self._grown))}
        self._engine.refresh(routes.source, routes.logs_of(sessions))

    async def _call(self, packet: Packet) -> None:
        cancelled = self._calls[packet.id].is_set
        await anyio.to_thread.run_sync(self._answer, packet, cancelled, abandon_on_cancel=True)
        del self._calls[packet.id]

    def _answer(self, packet: Packet, cancelled: Callable[[], bool]) -> None:
        try:
            self._peer.send(id=packet.id, result=self._run(packet.params, cancelled))
        except (MemoError, OSError) as error:
            self._peer.send(id=packet.id, error={"code": -32000, "message": str(error)})
        except Exception as error:
            self._peer.send(id=packet.id, error={"code": -32603, "message": report(error)})

    def _run(self, params: Json, cancelled: Callable[[], bool]) -> Json:
        name, arguments = params["name"], params["arguments"]
        if not isinstance(arguments, dict):
            raise Invalid(f"The arguments of {name} must be a JSON object.", culprit=name)

        def caller() -> Caller:
            return Caller(
                cwd=params["cwd"],
                now=datetime.now().astimezone(),
                session=params.get("session"),
                host="dsh",
                cancelled=cancelled,
            )

        return self._service.call(name, arguments, caller, cancelled)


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
