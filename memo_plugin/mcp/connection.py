"""MCP's rules for one client on a pair of streams: versions, the opening, and cancelling."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
from msgspec import Struct, field

from memo_plugin import rpc
from memo_plugin.mcp import declarations
from memo_plugin.mcp.declarations import Params
from memo_plugin.mcp.roots import Roots
from memo_plugin.model import Json

if TYPE_CHECKING:
    from memo_plugin.mcp.endpoint import Endpoint

#: The versions that open with ``initialize``, oldest first.
HANDSHAKE_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
#: Those that have no opening, since each request says in its ``_meta`` who sends it.
STATELESS_VERSIONS = ("2026-07-28",)
_UNSUPPORTED_VERSION = -32022
_PREFIX = "io.modelcontextprotocol/"
_VERSION = f"{_PREFIX}protocolVersion"
_ABOUT = {
    "capabilities": {"prompts": {"listChanged": False}, "tools": {"listChanged": False}},
    "instructions": declarations.INSTRUCTIONS,
}
_UNCACHED = {"cacheScope": "private", "ttlMs": 0}

_Shape = TypeVar("_Shape")


class _Program(Struct):
    name: str = ""


class _Client(Struct):
    """What a client says of itself in ``initialize``."""

    version: str = field(name="protocolVersion")
    capabilities: Json = {}
    program: _Program | None = field(name="clientInfo", default=None)


class _StatelessClient(_Client):
    """The same, in a request's ``_meta``."""

    version: str = field(name=_VERSION)
    capabilities: Json = field(name=f"{_PREFIX}clientCapabilities", default_factory=dict)
    program: _Program | None = field(name=f"{_PREFIX}clientInfo", default=None)


class Connection:
    """``tools`` and ``endpoint`` may each wait, until what they give has loaded."""

    def __init__(
        self, peer: rpc.Peer, tools: Callable[[], list[Json]], endpoint: Callable[[], "Endpoint"]
    ) -> None:
        self._peer, self._tools, self._endpoint = peer, tools, endpoint
        self._roots = Roots(peer)
        self._client: _Client | None = None

    def notification(self, method: str, params: Json) -> None:
        if method == "notifications/cancelled":
            self._peer.cancel(params.get("requestId"), reply=False)

    def request(self, method: str, params: Json) -> Json | rpc.Work:
        if method == "initialize":
            return self._initialize(_checked(params, _Client))
        if isinstance(meta := params.get("_meta"), dict) and _VERSION in meta:
            return self._answer_stateless(_checked(meta, _StatelessClient), method, params)
        return self._answer(self._client, method, params)

    def _initialize(self, client: _Client) -> Json:
        self._client = client
        version = client.version if client.version in HANDSHAKE_VERSIONS else HANDSHAKE_VERSIONS[-1]
        return _ABOUT | {"protocolVersion": version, "serverInfo": declarations.SERVER}

    def _answer_stateless(self, client: _Client, method: str, params: Json) -> Json | rpc.Work:
        if client.version not in STATELESS_VERSIONS:
            versions = {"supported": STATELESS_VERSIONS, "requested": client.version}
            raise rpc.Failure(_UNSUPPORTED_VERSION, "Unsupported protocol version", versions)
        if method == "server/discover":
            return _stamped(_ABOUT | _UNCACHED | {"supportedVersions": STATELESS_VERSIONS})
        if callable(answer := self._answer(client, method, params)):
            return lambda cancelled: _stamped(answer(cancelled))
        return _stamped(answer | _UNCACHED if method.endswith("/list") else answer)

    def _answer(self, client: _Client | None, method: str, params: Json) -> Json | rpc.Work:
        if method == "ping":
            return {}
        if method not in ("tools/list", "tools/call", "prompts/list", "prompts/get"):
            raise rpc.Failure(rpc.METHOD_NOT_FOUND, f"There is no method {method[:80]!r}.")
        if client is None:
            raise rpc.Failure(rpc.INVALID_PARAMS, f"Send `initialize` before `{method}`.")
        if method == "tools/list":
            return {"tools": self._tools()}
        if method == "prompts/list":
            return {"prompts": declarations.PROMPTS}
        return partial(self._call, client, method, _checked(params, Params), params)

    def _call(
        self,
        client: _Client,
        method: str,
        call: Params,
        params: Json,
        cancelled: Callable[[], bool],
    ) -> Json:
        roots: list[str] | Json = []
        if client.capabilities.get("roots") is not None:
            stateless = isinstance(client, _StatelessClient)
            roots = self._roots.given_in(params) if stateless else self._roots.ask()
        if isinstance(roots, dict):
            return roots
        endpoint = self._endpoint()
        answer = endpoint.call_tool if method == "tools/call" else endpoint.get_prompt
        return answer(call, client.program.name if client.program else "", roots, cancelled)


def _stamped(result: Json) -> Json:
    server = {f"{_PREFIX}serverInfo": declarations.SERVER}
    return {"resultType": "complete", "_meta": server} | result


def _checked(params: Any, shape: type[_Shape]) -> _Shape:
    try:
        return msgspec.convert(params, shape)
    except msgspec.ValidationError as error:
        raise rpc.Failure(rpc.INVALID_PARAMS, f"The parameters are not valid: {error}.") from None
