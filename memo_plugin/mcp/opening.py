"""Answers a client's opening requests while the SDK loads, with the SDK's own recorded answers.

The first message that is anything else ends this for good. The SDK then reads the messages that
set the connection's state, followed by that one, and its answer to the repeated request is dropped.

The shapes here are narrower than the protocol. A message that does not fit one is not wrong: the
SDK judges it.
"""

import threading
from contextlib import suppress
from pathlib import Path
from typing import Literal, TextIO

import msgspec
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


#: Results by protocol version and method. ``python tests/sdk_opening.py`` writes it.
RECORDING = Path(__file__).with_name("opening.json")
#: The repeated request gets an id of its own, since the client may use the old one again.
_REPEATED = "memo/repeated-opening"


class Opening:
    """Stands between the client's streams and the SDK, which uses it as its input and output."""

    def __init__(self, requests: TextIO, replies: TextIO) -> None:
        self._requests, self._replies = requests, replies
        self._recorded = msgspec.json.decode(
            RECORDING.read_bytes(), type=dict[str, dict[str, msgspec.Raw]]
        )
        self._version: str | None = None
        self._initialized = False
        self._for_sdk: list[str] = []
        self._sdk_reads = False
        self._owes_repeat = False
        self._thread = threading.Thread(target=self._run, daemon=True)
        #: Set when the client has its tools, or must wait for the SDK anyway.
        self.settled = threading.Event()

    def start(self) -> None:
        self._thread.start()

    def readline(self) -> str:
        self._sdk_reads = True
        # The SDK writes nothing before it has read, so the two never write at once.
        if self._thread.is_alive():
            self._thread.join()
        return self._for_sdk.pop(0) if self._for_sdk else self._requests.readline()

    def write(self, line: str) -> None:
        if self._owes_repeat and msgspec.json.decode(line).get("id") == _REPEATED:
            self._owes_repeat = False
        else:
            self._replies.write(line)

    def flush(self) -> None:
        self._replies.flush()

    def _run(self) -> None:
        try:
            while (line := self._requests.readline()) and not self._sdk_reads and self._take(line):
                pass
            self._for_sdk.append(line)
        except OSError:
            self._for_sdk.append("")  # the client died, which is the end of its input
        finally:
            self.settled.set()

    def _take(self, line: str) -> bool:
        """Deal with a message if it is a usual one, and say whether it was."""
        with suppress(msgspec.DecodeError, RecursionError):
            message = msgspec.json.decode(line, type=Message)
            if message.id is not msgspec.UNSET:
                return self._answer(message)
            if message.method == "notifications/initialized" and self._awaits_initialized():
                msgspec.convert(message.params, Plain)
                self._initialized = True
                self._for_sdk.append(line)
                return True
        return False

    def _awaits_initialized(self) -> bool:
        return not self._initialized and self._has_handshake(self._version)

    def _has_handshake(self, version: str | None) -> bool:
        return "initialize" in self._recorded.get(version or "", {})

    def _version_of(self, request: Message) -> str | None:
        """The version at which to answer, unless the request is out of turn."""
        if request.method == "initialize":
            asked = msgspec.convert(request.params, Initialize).protocol_version
            return None if self._version else asked
        if self._initialized:
            msgspec.convert(request.params, Plain)
            return self._version
        asked = msgspec.convert(request.params, Enveloped).meta.version
        return asked if self._version in (None, asked) and not self._has_handshake(asked) else None

    def _answer(self, request: Message) -> bool:
        version = self._version_of(request)
        result = self._recorded.get(version or "", {}).get(request.method)
        if result is None:
            return False
        reply = {"jsonrpc": "2.0", "id": request.id, "result": result}
        print(msgspec.json.encode(reply).decode(), file=self._replies, flush=True)
        if self._version is None:
            # The first request decides the connection's version. The lists change no state.
            self._version, self._owes_repeat = version, True
            repeated = msgspec.structs.replace(request, id=_REPEATED)
            self._for_sdk.append(msgspec.json.encode(repeated).decode() + "\n")
        if request.method == "tools/list":
            self.settled.set()
        return True
