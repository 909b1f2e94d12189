"""The routes, and the loopback server that answers them."""

import secrets
import socket
from importlib.resources import files
from pathlib import PurePath

import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from memo_plugin.app import explained
from memo_plugin.errors import MemoError, Unavailable
from memo_plugin.model import Json
from memo_plugin.rpc import report
from memo_plugin.service import http_server
from memo_plugin.tools.replies import as_json
from memo_plugin.web.auth import AuthMiddleware
from memo_plugin.web.backend import WORDING, Actions, Backend
from memo_plugin.web.views import (
    code,
    conversation,
    documents,
    home,
    notes,
    review,
    search,
    tally,
    timeline,
)

#: The same at each start when it is free, so that bookmarks keep working.
PORT = 7463
MAX_BODY_BYTES = 256 * 1024
# Not from `mimetypes`: some Windows registries call JavaScript plain text, and modules then fail.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_TYPES[".svg"] = "image/svg+xml"
_ACTIONS: Actions = {
    name: action
    for view in (home, search, tally, timeline, conversation, notes, review, documents, code)
    for name, action in view.ACTIONS.items()
}


def _json(reply: Json, status: int = 200) -> Response:
    return Response(msgspec.json.encode(reply), status, media_type="application/json")


def _act(backend: Backend, name: str, body: bytes) -> Response:
    shape, action = _ACTIONS[name]
    try:
        asked = msgspec.json.decode(body, type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        return _json({"error": f"{name}: {error}. Check the link, or reload the page."}, 400)
    try:
        with explained():
            reply = action(backend, asked)
        return _json(as_json(reply, WORDING))
    except MemoError as error:
        return _json({"error": error.worded(WORDING)}, 400)
    except Exception as error:
        report(error)
        failure = f"Memo failed with {type(error).__name__}. The terminal of `memo ui` says where."
        return _json({"error": failure}, 500)


def _routes(backend: Backend) -> list[Route]:
    static = {file.name: file for file in (files("memo_plugin.web") / "static").iterdir()}

    def page(request: Request) -> Response:
        name = request.path_params.get("name", "index.html")
        if name not in static:
            return Response("There is no such file. Reload the page.", 404, media_type="text/plain")
        return Response(static[name].read_bytes(), media_type=_TYPES.get(PurePath(name).suffix))

    async def api(request: Request) -> Response:
        name, body = request.path_params["name"], b""
        if name not in _ACTIONS:
            return _json({"error": "There is no such action. Reload the page."}, 404)
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                error = f"The request is over {MAX_BODY_BYTES // 1024} KiB. Send less text."
                return _json({"error": error}, 413)
        return await run_in_threadpool(_act, backend, name, body)

    return [
        Route("/", page),
        Route("/static/{name}", page),
        Route("/api/{name}", api, methods=["POST"]),
    ]


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        raise Unavailable(
            f"Cannot listen on port {port}: {error.strerror}.", hint="Choose another with --port."
        ) from None


class Server:
    """Listens from the start, so that its address may be opened before ``run`` is called."""

    def __init__(self, backend: Backend, port: int | None = None) -> None:
        self._socket = _listen(port)
        self.port: int = self._socket.getsockname()[1]
        self.token = secrets.token_urlsafe(32)
        self.address = f"http://127.0.0.1:{self.port}/?token={self.token}"
        app = AuthMiddleware(Starlette(routes=_routes(backend)), self.port, self.token)
        self._server = http_server(app, "error")

    def run(self) -> None:
        with self._socket:
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True
