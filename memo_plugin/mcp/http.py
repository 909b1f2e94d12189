"""The server over streamable HTTP. It serves one project to any number of clients."""

import ipaddress
import json
import logging
import os
import re
import secrets
import signal
import socket
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple, NoReturn

import anyio
import msgspec
import uvicorn
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from memo_plugin import files, rpc
from memo_plugin.app import Engine, explained
from memo_plugin.errors import Invalid, NotFound, Unavailable
from memo_plugin.mcp import sdk
from memo_plugin.mcp.endpoint import Endpoint
from memo_plugin.service import http_server, is_secret
from memo_plugin.settings import Settings
from memo_plugin.store.home import Home
from memo_plugin.text.unicode import clean

VARIABLE = "MEMO_HTTP_TOKEN"
PATH = "/mcp"
_TOKEN = re.compile(r"[!-~]{16,1024}")
_TOKEN_RULE = "16 to 1,024 ASCII characters without spaces"
_AUTHORITY = re.compile(r"(?P<name>[\w.-]+|\[[0-9a-f:.]+\])(:\d{1,5})?", re.ASCII)
_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")


class Token(NamedTuple):
    """The secret, and its file unless it came from the environment."""

    secret: str
    file: Path | None


def load_token(home: Home) -> Token:
    """The variable's token, or else the home's, which is made on first use."""
    # Taken out, so that the programs that Memo runs do not inherit it.
    given = os.environ.pop(VARIABLE, None)
    if given is not None:
        if not _TOKEN.fullmatch(given.strip()):
            raise Invalid(
                f"{VARIABLE} must be {_TOKEN_RULE}.",
                culprit=VARIABLE,
                hint="Unset it to have Memo make one.",
            )
        return Token(given.strip(), None)
    file = home.path / "http-token"
    with files.locked(home.locks / "http-token"):
        if not file.exists():
            files.write(file, f"{secrets.token_urlsafe(32)}\n".encode())
    file.chmod(0o600)
    secret = file.read_text("utf-8-sig", errors="replace").strip()
    if not _TOKEN.fullmatch(secret):
        raise Invalid(
            f"{file} must hold {_TOKEN_RULE}.",
            culprit=file,
            hint="Delete it to have Memo make a token.",
        )
    return Token(secret, file)


def bracketed(address: str) -> str:
    """An address as a URL writes it."""
    return f"[{address}]" if address.count(":") > 1 and "[" not in address else address


def host_name(given: str) -> str:
    """The name in a value of ``--allow-host``."""
    match = _AUTHORITY.fullmatch(bracketed(given.strip().lower()))
    if not match:
        raise NotFound(
            f"--allow-host: {given!r} is no host.",
            hint="Give a name or an address, such as memo.example.com, without a scheme, a path "
            "or a wildcard.",
        )
    return match["name"]


class AuthMiddleware:
    """Refuses a request before its body is read.

    A host is allowed on any port, since tunnels and containers forward one port to another.
    """

    def __init__(self, app: ASGIApp, secret: str, hosts: Iterable[str]) -> None:
        self._app, self._secret, self._hosts = app, secret, {*_LOOPBACK, *hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(Headers(scope=scope), scope["path"])
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, headers: Headers, path: str) -> Response | None:
        host = headers.get("host", "").lower()
        match = _AUTHORITY.fullmatch(host)
        if not match or match["name"] not in self._hosts:
            return _error(421, "The Host header is not this server's. Name it with --allow-host.")
        own = (f"http://{host}", f"https://{host}")
        if any(origin.lower() not in own for origin in headers.getlist("origin")):
            return _error(403, "The Origin header names another site. Web pages may not call Memo.")
        if path.rstrip("/") != PATH:
            return _error(404, f"The MCP endpoint is {PATH}.")
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not is_secret(given.strip(), self._secret):
            refusal = _error(
                401,
                "The token is missing or wrong. Send `Authorization: Bearer TOKEN`; "
                "`memo mcp --http` says at its start where the token is.",
            )
            refusal.headers["WWW-Authenticate"] = 'Bearer realm="memo"'
            return refusal
        return None


def _error(status: int, message: str) -> Response:
    """In JSON-RPC's form, which clients show to the person."""
    error = {"code": rpc.INVALID_REQUEST, "message": message}
    return JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, status)


#: Holds the longest query even when JSON escapes each character as a surrogate pair.
MAX_BODY_BYTES = 2 * 1024 * 1024
_MOST_SESSIONS = 1000
#: Long enough for a client that is left open overnight.
_IDLE_SECONDS = 24 * 3600
#: No client can connect to these, so the URL names loopback in their place.
_EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}

log = logging.getLogger(__name__)


class _OneProject(Engine):
    """An engine whose callers see no other project, whatever the home's settings allow."""

    @property
    def settings(self) -> Settings:
        return msgspec.structs.replace(super().settings, allow_all_projects=False)


def serve(
    home: Path | None,
    host: str | None,
    *,
    project: Path,
    bind: str,
    port: int,
    allowed: Sequence[str],
    as_json: bool,
) -> NoReturn:
    """Serve until interrupted or terminated."""
    if not project.is_dir():
        raise NotFound(
            f"--project: {project} is not a folder.",
            culprit=project,
            hint="Name the project's folder.",
        )
    folder = str(project.resolve())
    hosts = [host_name(name) for name in allowed]
    listener = _listen(bind, port)
    _, output = rpc.claim_streams()
    # The SDK's complaints quote requests, and logs hold no user text.
    logging.getLogger("mcp").setLevel(logging.CRITICAL)
    address, port = listener.getsockname()[:2]
    _warn_if_exposed(address)
    address = _EVERY_ADDRESS.get(address, address)
    hosts += [bracketed(address), bracketed(bind.lower())]
    engine = _OneProject(home)
    with explained():
        token = load_token(engine.home)
    sessions = StreamableHTTPSessionManager(
        sdk.server(Endpoint(engine, host, folder)),
        max_request_body_size=MAX_BODY_BYTES,
        max_sessions=_MOST_SESSIONS,
        session_idle_timeout=_IDLE_SECONDS,
    )
    server = _server(AuthMiddleware(sessions.handle_request, token.secret, hosts))
    url = f"http://{bracketed(address)}:{port}{PATH}"
    _announce(output, url, folder, token, as_json)
    anyio.run(_run, sessions, server, listener)


def _listen(bind: str, port: int) -> socket.socket:
    if not bind.strip():  # the system would take it for every address
        raise Invalid("--bind is empty.", hint="Give an address of this machine, or leave it out.")
    family = socket.AF_INET6 if bind.count(":") > 1 else socket.AF_INET
    try:
        return socket.create_server((bind.strip("[]"), port), family=family)
    except (OSError, TypeError) as error:  # TypeError is for a name that cannot be encoded
        raise Unavailable(
            f"Cannot listen on {bind}, port {port}: {getattr(error, 'strerror', error)}.",
            hint="Choose another with --port or --bind.",
        ) from None


def _warn_if_exposed(address: str) -> None:
    if not ipaddress.ip_address(address).is_loopback:
        log.warning(
            "there is no TLS on %s, so the network can read the token and all that is recalled. "
            "Put a TLS proxy or a tunnel in front, and name the clients' host with --allow-host.",
            address,
        )


def _server(guard: AuthMiddleware) -> uvicorn.Server:
    # Its tracebacks may quote a request, and it takes a stream cut by Ctrl+C for an error.
    server = http_server(guard, "critical")
    # Also for a signal that comes before uvicorn runs, and the one that it raises again after.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, server.handle_exit)
    return server


def _announce(output: BinaryIO, url: str, project: str, token: Token, as_json: bool) -> None:
    if as_json:
        text = json.dumps({"url": url, "project": project, "token": token.secret})
    else:
        text = (
            f"Memo serves {project} at {url}\n"
            "Clients send `Authorization: Bearer TOKEN`. "
            f"The token is in {token.file or '$' + VARIABLE}\nPress Ctrl+C to stop."
        )
    output.write(f"{clean(text)}\n".encode())
    output.flush()


async def _run(
    sessions: StreamableHTTPSessionManager, server: uvicorn.Server, listener: socket.socket
) -> NoReturn:
    async with sessions.run():
        await server.serve([listener])
        rpc.leave()
