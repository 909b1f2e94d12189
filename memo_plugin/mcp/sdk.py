"""Puts the endpoint behind the MCP SDK's server, which speaks HTTP."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

import anyio.to_thread
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from memo_plugin import rpc
from memo_plugin.mcp.declarations import INSTRUCTIONS, PROMPTS, SERVER, Params
from memo_plugin.mcp.endpoint import Endpoint
from memo_plugin.model import Json

_Context = ServerRequestContext[Any]


def server(endpoint: Endpoint) -> Server[Any]:
    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult.model_validate({"tools": endpoint.tools})

    async def list_prompts(*_: object) -> types.ListPromptsResult:
        return types.ListPromptsResult.model_validate({"prompts": PROMPTS})

    async def call(context: _Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        return types.CallToolResult.model_validate(await _run(endpoint.call_tool, context, params))

    async def get(context: _Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        result = await _run(endpoint.get_prompt, context, params)
        return types.GetPromptResult.model_validate(result)

    return Server(
        SERVER["name"],
        version=SERVER["version"],
        title=SERVER["title"],
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call,
        on_list_prompts=list_prompts,
        on_get_prompt=get,
    )


async def _run(
    answer: Callable[[Params, str, Sequence[str], Callable[[], bool]], Json],
    context: _Context,
    params: types.CallToolRequestParams | types.GetPromptRequestParams,
) -> Json:
    call = Params(params.name, params.arguments, dict(params.meta or {}))
    client, over = context.session.client_params, threading.Event()
    name = client.client_info.name if client else ""
    try:
        return await anyio.to_thread.run_sync(
            answer, call, name, (), over.is_set, abandon_on_cancel=True
        )
    except rpc.Failure as failure:
        raise MCPError(failure.code, str(failure)) from None
    finally:
        over.set()
