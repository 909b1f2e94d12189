"""The process that ``patches/bridge.mjs`` starts, which lives as long as its standard input.

It answers the bridge's tool calls, and keeps the archive level with the host.
"""

import signal
import sys
import threading
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any

from memo_plugin import rpc
from memo_plugin.app import Engine
from memo_plugin.arguments import declarations
from memo_plugin.errors import Invalid, MemoError, Unavailable
from memo_plugin.hosts.dsh.live import HostError, Live, Routes
from memo_plugin.hosts.dsh.reader import TYPES
from memo_plugin.model import Caller, Json
from memo_plugin.service import Background, Service

#: By then the host has saved a finished turn.
SETTLE_SECONDS = 1.0
#: A host that takes longer over one small log is stuck, and the disk will do.
ANSWER_SECONDS = 20.0
_REFUSED = -32000


class Server:
    """Serves one running host."""

    def __init__(self, engine: Engine, peer: rpc.Peer) -> None:
        self._engine, self._peer = engine, peer
        self._live = Live()
        self._routes: Routes | None = None
        self._greeting = threading.Lock()
        self._grown: set[str] = set()
        self._sync = Background(self._read_all)
        # Its own thread, so that a new turn does not queue behind a long first sync.
        self._turns = Background(self._read_grown, "reading a turn")
        self._service = Service(engine, self._sync, [self._turns], lambda: self._greet().hurried())

    def serve(self) -> None:
        """Return when the host closes its end."""
        self._sync.poke()
        self._peer.serve(self)
        self._sync.stop(0.5)
        self._turns.stop(0.5)
        self._service.close()

    def request(self, method: str, params: Json) -> rpc.Work:
        if method != "call":
            raise rpc.Failure(rpc.METHOD_NOT_FOUND, f"There is no method {method[:80]!r}.")
        return partial(self._answer, params)

    def notification(self, method: str, params: Json) -> None:
        match method, params:
            case "cancel", {"id": request}:
                self._peer.cancel(request, reply=True)
            case "event", {"header": {"id": str(session)}, "event": {"seq": int(), "type": _}}:
                self._live.add(params["header"], params["event"])
                if self._live.is_due(session, params["event"]):
                    self._grow(session)
                    threading.Timer(SETTLE_SECONDS, self._settle, [session]).start()

    def _ask(self, method: str, params: Json) -> Any:
        try:
            return self._peer.ask(method, params, ANSWER_SECONDS)
        except rpc.Failure as failure:
            raise HostError(str(failure)) from None
        except TimeoutError:
            raise HostError(f"{method} timed out") from None

    def _grow(self, session: str) -> None:
        self._grown.add(session)
        self._turns.poke()

    def _settle(self, session: str) -> None:
        """Record the saved log's token, so that the next start has nothing to read."""
        if session not in self._live.running:
            self._grow(session)

    def _greet(self) -> Routes:
        with self._greeting:
            if self._routes is None:
                hello = {"tools": declarations(self._engine.tools.values()), "events": TYPES}
                try:
                    observes = self._ask("hello", hello)["observes"]
                except HostError as error:
                    problem = f"The bridge failed ({error})."
                    raise Unavailable(
                        problem, culprit="dsh", hint="Run `memo setup dsh`."
                    ) from None
                self._routes = Routes(self._ask, self._live, observes=observes)
            return self._routes

    def _read_all(self, cancelled: Callable[[], bool]) -> None:
        routes = self._greet()
        self._engine.sync(instead=routes.source, progress=routes.progress, cancelled=cancelled)

    def _read_grown(self, _: Callable[[], bool]) -> None:
        routes = self._greet()
        sessions = {self._grown.pop() for _ in range(len(self._grown))}
        self._engine.refresh(routes.source, routes.logs_of(sessions))

    def _answer(self, params: Json, cancelled: Callable[[], bool]) -> Json:
        try:
            return self._run(params, cancelled)
        except (MemoError, OSError) as error:
            raise rpc.Failure(_REFUSED, str(error)) from None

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
    # Ctrl-C in the host's terminal reaches this process too, and is the host's to interpret.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The bridge has no use for an error that names no request.
    peer = rpc.Peer(*rpc.claim_streams(), complains=False)
    try:
        engine = Engine(None)
    except (MemoError, OSError) as error:
        sys.exit(f"memo: {error}")
    Server(engine, peer).serve()
    rpc.leave()
