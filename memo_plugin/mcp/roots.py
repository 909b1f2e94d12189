"""Asks the client for its roots, if it offers them. Protocol 2026-07-28 deprecates them."""

from contextlib import suppress
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from pydantic import BaseModel

_PATIENCE_SECONDS = 3.0
#: For a client that let the last question go unanswered.
_SHORT_SECONDS = 0.25
_KEY = "roots"


class Roots:
    """Asked at each call, since not every client announces a change."""

    def __init__(self) -> None:
        self._known: list[str] = []
        self._patience = _PATIENCE_SECONDS

    async def ask(
        self,
        context: ServerRequestContext[Any],
        params: types.CallToolRequestParams | types.GetPromptRequestParams,
    ) -> list[str] | types.InputRequiredResult:
        capabilities = context.session.client_capabilities
        if capabilities is None or capabilities.roots is None:
            return []
        if context.session.can_send_request:
            await self._request(context)
        elif params.request_state != _KEY:
            # From protocol 2026-07-28 a server asks by having the client repeat its call.
            question = types.ListRootsRequest(method="roots/list")
            return types.InputRequiredResult(input_requests={_KEY: question}, request_state=_KEY)
        elif isinstance(answer := (params.input_responses or {}).get(_KEY), types.ListRootsResult):
            self._known = [str(root.uri) for root in answer.roots]
        return self._known

    async def _request(self, context: ServerRequestContext[Any]) -> None:
        with anyio.move_on_after(self._patience) as wait, suppress(MCPError, ValueError):
            answer = await context.session.send_request(types.ListRootsRequest(), _Answer)
            self._known = [root.uri for root in answer.roots]
        self._patience = _SHORT_SECONDS if wait.cancelled_caught else _PATIENCE_SECONDS


class _Root(BaseModel):
    uri: str


class _Answer(BaseModel):
    """The SDK's own type refuses the whole list if one root is not a ``file:`` URI."""

    roots: list[_Root]
