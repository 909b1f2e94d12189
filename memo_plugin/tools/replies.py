"""The one place where a typed result becomes JSON, and is cut to fit."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import msgspec

from memo_plugin.errors import FOR_AGENTS, Wording
from memo_plugin.model import Json
from memo_plugin.results import Result

#: What a reply may take when the caller asked for no more, in characters of JSON.
DEFAULT_CHARS = 8_000
#: What any reply may take. Hosts cut longer ones, or move them to a file.
MAX_BYTES = 40_000


class Paging(NamedTuple):
    """Where a page starts, how much text it may hold, and the scope that it is read in."""

    offset: int
    chars: int
    scope: str

    def next(self, **arguments: object) -> Json:
        """The arguments that read on."""
        return (
            arguments | {"maxChars": self.chars} | ({"scope": "all"} if self.scope == "all" else {})
        )


def as_json(result: object, wording: Wording = FOR_AGENTS) -> Any:
    """A result, or a list or dict of them, with each notice worded for the reader."""
    return msgspec.to_builtins(result, enc_hook=lambda notice: notice.worded(wording))


def encoded(reply: object) -> str:
    """With a space after each separator, as most encoders write it."""
    return msgspec.json.format(msgspec.json.encode(reply), indent=0).decode()


def fitted(drafts: Iterable[Result], wording: Wording, *, roomy: bool = False) -> Json:
    """The first of some ever smaller drafts that fits, or else the last.

    A draft may be the one before it, cut in place. ``roomy`` is for a caller who asked for more
    than the default.
    """
    reply: Json = {}
    for draft in drafts:
        text = encoded(reply := as_json(draft, wording))
        if (roomy or len(text) <= DEFAULT_CHARS) and len(text.encode()) <= MAX_BYTES:
            break
    return reply


def shrinking(amount: int, least: int = 1) -> Iterator[int]:
    """An amount, and then ever less of it, in few steps."""
    while amount > least:
        yield amount
        amount -= max(1, amount // 20)
    yield min(amount, least)


def warn(reply: Json, *warnings: str) -> None:
    """For a front end that learns of something after the reply was made."""
    if warnings:
        reply["warnings"] = list(dict.fromkeys([*reply.get("warnings", ()), *warnings]))
