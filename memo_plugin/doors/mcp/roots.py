"""The caller's folder: the client's roots, else the host's variable, else the process's own."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, unquote_to_bytes, urlsplit

import anyio
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext

from memo_plugin.errors import MemoError
from memo_plugin.store import projects

_PATIENCE_SECONDS = 3.0
#: For a client that let the last question go unanswered.
_SHORT_SECONDS = 0.25
_KEY = "roots"


class Roots:
    """Asked at each call, since not every client announces a change."""

    def __init__(self) -> None:
        self._known: Sequence[types.Root] = ()
        self._patience = _PATIENCE_SECONDS

    async def ask(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> Sequence[types.Root] | types.InputRequiredResult:
        capabilities = context.session.client_capabilities
        if capabilities is None or capabilities.roots is None:
            return ()
        if context.session.can_send_request:
            await self._request(context)
        elif params.request_state != _KEY:
            # From protocol 2026-07-28 a server asks by having the client repeat its call.
            question = types.ListRootsRequest(method="roots/list")
            return types.InputRequiredResult(input_requests={_KEY: question}, request_state=_KEY)
        elif isinstance(answer := (params.input_responses or {}).get(_KEY), types.ListRootsResult):
            self._known = answer.roots
        return self._known

    async def _request(self, context: ServerRequestContext[Any]) -> None:
        with anyio.move_on_after(self._patience) as wait, suppress(MCPError, ValueError):
            question = types.ListRootsRequest()
            self._known = (
                await context.session.send_request(question, types.ListRootsResult)
            ).roots
        self._patience = _SHORT_SECONDS if wait.cancelled_caught else _PATIENCE_SECONDS


def folder(roots: Sequence[types.Root], variables: Sequence[str] = ()) -> str:
    """Of several roots, the one in which the host started Memo, else the first."""
    started = _started(variables)
    paths = [path for root in roots if (path := _path(str(root.uri)))]
    holding = [path for path in paths if projects.within([path], started)]
    if chosen := next(iter(holding or paths), started):
        return chosen
    raise MemoError("The folder in which Memo was started is gone. Restart the host in a project.")


def _started(variables: Sequence[str]) -> str | None:
    with suppress(FileNotFoundError):
        return next(filter(None, map(os.environ.get, variables)), None) or os.getcwd()
    return None


def _path(uri: str) -> str | None:
    parts = urlsplit(uri)
    if parts.scheme != "file":
        return None
    path = unquote(parts.path)
    if re.match(r"/[A-Za-z]:", path):
        return path[1:].replace("/", "\\")
    if parts.netloc not in ("", "localhost"):
        return f"//{parts.netloc}{path}".replace("/", "\\")
    return os.fsdecode(unquote_to_bytes(parts.path))
