"""Asks a client for the folders that it works in."""

from contextlib import suppress

import msgspec

from memo_plugin import rpc
from memo_plugin.errors import Cancelled
from memo_plugin.model import Json

_PATIENCE_SECONDS = 3.0
#: For a client that let the last question go unanswered.
_SHORT_SECONDS = 0.25
_KEY, _METHOD = "roots", "roots/list"


class _Root(msgspec.Struct):
    uri: str


class _Answer(msgspec.Struct):
    roots: list[_Root]


class Roots:
    """Asked at each call, since not every client announces a change."""

    def __init__(self, peer: rpc.Peer) -> None:
        self._peer = peer
        self._known: list[str] = []
        self._patience = _PATIENCE_SECONDS

    def ask(self) -> list[str]:
        try:
            with suppress(rpc.Failure, Cancelled):
                self._learn(self._peer.ask(_METHOD, {}, self._patience))
            self._patience = _PATIENCE_SECONDS
        except TimeoutError:
            self._patience = _SHORT_SECONDS
        return self._known

    def given_in(self, params: Json) -> list[str] | Json:
        """The roots in a stateless request, or the result that has the client send them."""
        if params.get("requestState") != _KEY:
            asking = {"inputRequests": {_KEY: {"method": _METHOD}}, "requestState": _KEY}
            return {"resultType": "input_required"} | asking
        if isinstance(answers := params.get("inputResponses"), dict):
            self._learn(answers.get(_KEY))
        return self._known

    def _learn(self, answer: object) -> None:
        with suppress(msgspec.ValidationError):
            self._known = [root.uri for root in msgspec.convert(answer, _Answer).roots]
