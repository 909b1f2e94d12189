"""The server over streamable HTTP. It serves one project to any number of clients."""

import ipaddress
import json
import logging
import signal
import socket
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn, TextIO

import anyio
import msgspec
import uvicorn
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from memo_plugin.app import Engine, explained
from memo_plugin.errors import Invalid, NotFound, Unavailable
from memo_plugin.mcp import access, process, start
from memo_plugin.service import http_server
from memo_plugin.settings import Settings
from memo_plugin.text.unicode import clean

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
    hosts = [access.host_name(name) for name in allowed]
    process.set_up_logs()
    listener = _listen(bind, port)
    address, port = listener.getsockname()[:2]
    _warn_if_exposed(address)
    address = _EVERY_ADDRESS.get(address, address)
    hosts += [access.bracketed(address), access.bracketed(bind.lower())]
    _, output = start.claim_streams()
    engine = _OneProject(home)
    with explained():
        token = access.token(engine.home)
    sessions = StreamableHTTPSessionManager(
        process.open_endpoint(engine, host, folder).server,
        max_request_body_size=MAX_BODY_BYTES,
        max_sessions=_MOST_SESSIONS,
        session_idle_timeout=_IDLE_SECONDS,
    )
    server = _server(access.AuthMiddleware(sessions.handle_request, token.secret, hosts))
    url = f"http://{access.bracketed(address)}:{port}{access.PATH}"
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


def _server(guard: access.AuthMiddleware) -> uvicorn.Server:
    # Its tracebacks may quote a request, and it takes a stream cut by Ctrl+C for an error.
    server = http_server(guard, "critical")
    # Also for a signal that comes before uvicorn runs, and the one that it raises again after.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, server.handle_exit)
    return server


def _announce(output: TextIO, url: str, project: str, token: access.Token, as_json: bool) -> None:
    if as_json:
        text = json.dumps({"url": url, "project": project, "token": token.secret})
    else:
        text = (
            f"Memo serves {project} at {url}\n"
            "Clients send `Authorization: Bearer TOKEN`. "
            f"The token is in {token.file or '$' + access.VARIABLE}\nPress Ctrl+C to stop."
        )
    print(clean(text), file=output, flush=True)


async def _run(
    sessions: StreamableHTTPSessionManager, server: uvicorn.Server, listener: socket.socket
) -> NoReturn:
    async with sessions.run():
        await server.serve([listener])
        process.leave()
