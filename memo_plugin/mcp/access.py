"""Who may use the server over HTTP: the token, and the names by which it may be reached."""

import os
import re
import secrets
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from memo_plugin import files
from memo_plugin.errors import Invalid, NotFound
from memo_plugin.service import is_secret
from memo_plugin.store.home import Home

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


def token(home: Home) -> Token:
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
    error = {"code": -32600, "message": message}
    return JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, status)
