"""The messages with which clients usually open, in shapes that the SDK is sure to accept.

These are narrower than the protocol. A message that does not fit is not wrong: the SDK judges it.
"""

from typing import Literal

from msgspec import UNSET, Struct, UnsetType, field

_Options = dict[str, bool | str | list[str]]
_PREFIX = "io.modelcontextprotocol/"


class _Exact(Struct, forbid_unknown_fields=True, rename="camel"):
    pass


class _Client(_Exact):
    name: str
    version: str
    title: str = ""
    description: str = ""
    website_url: str = ""


class _Roots(_Exact):
    list_changed: bool = False


class _Capabilities(_Exact):
    roots: _Roots | UnsetType = UNSET
    sampling: dict[Literal["context", "tools"], _Options] = {}
    elicitation: dict[Literal["form", "url"], _Options] = {}
    experimental: dict[str, _Options] = {}
    extensions: dict[str, _Options] = {}


class _Progress(_Exact):
    progress_token: int | str = 0


class _Envelope(_Progress, kw_only=True):
    version: str = field(name=f"{_PREFIX}protocolVersion")
    client: _Client = field(name=f"{_PREFIX}clientInfo")
    capabilities: _Capabilities = field(name=f"{_PREFIX}clientCapabilities")


class Plain(_Exact):
    """The parameters of a message that follows ``initialize``."""

    meta: _Progress | UnsetType = field(name="_meta", default=UNSET)


class Initialize(Plain, kw_only=True):
    """The parameters of ``initialize``."""

    protocol_version: str
    capabilities: _Capabilities
    client_info: _Client


class Enveloped(_Exact):
    """From protocol 2026-07-28 there is no ``initialize``, and each request names its version."""

    meta: _Envelope = field(name="_meta")


class Message(_Exact, omit_defaults=True):
    """A request or, without an id, a notification."""

    jsonrpc: Literal["2.0"]
    method: str
    id: int | str | UnsetType = UNSET
    params: dict[str, object] = {}
