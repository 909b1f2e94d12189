"""Follows the end of a log, to learn which calls are waiting and when the last turn ended."""

from collections.abc import Callable
from contextlib import suppress
from copy import copy
from functools import lru_cache, partial
from pathlib import Path

import msgspec

from memo_plugin.hosts.readers.jsonl import Lines
from memo_plugin.model import Call, Json, Log, Tail

#: Room for a call and for the results of those that ran beside it.
TAIL_BYTES = 2**20
#: Older formats mark no end of a turn. Prose that nothing follows for this long was an answer.
QUIET_MS = 30_000


class Turn:
    """The turn that is under way. A host's module tells it what each row means."""

    def __init__(self) -> None:
        self.tail = Tail()
        #: When the assistant last spoke, if that may have ended the turn.
        self.prose: int | None = None

    def call(self, call: str, name: str, arguments: object, time: int) -> None:
        if isinstance(arguments, str):
            with suppress(msgspec.DecodeError, RecursionError):
                arguments = msgspec.json.decode(arguments.strip() or "{}")
        self.tail.waiting[call] = Call(id=call, name=name, arguments=arguments, time=time)
        self.prose = None

    def answer(self, call: str) -> None:
        self.tail.waiting.pop(call, None)
        self.prose = None

    def end(self, time: int) -> None:
        self.tail.waiting.clear()
        self.tail.settled = max(self.tail.settled, time)
        self.prose = None

    def end_at_prose(self) -> None:
        """Take the assistant's last words for its answer, unless a call is still waiting."""
        if self.prose is not None and not self.tail.waiting:
            self.end(self.prose)


def following(follow: Callable[[Turn, Json], None]) -> Callable[[Log, int], Tail]:
    """A detector's ``tail``, which gives ``follow`` each of the last rows of a JSON Lines log."""
    return partial(_tail, follow)


def _tail(follow: Callable[[Turn, Json], None], log: Log, now: int) -> Tail:
    if log.path is None:
        return Tail()
    status = log.path.stat()
    # A copy, since what is kept must depend neither on the time nor on what a caller does.
    turn = copy(_followed(follow, log.path, status.st_size, status.st_mtime_ns))
    turn.tail = msgspec.structs.replace(turn.tail, waiting=dict(turn.tail.waiting))
    if turn.prose is not None and now - turn.prose > QUIET_MS:
        turn.end_at_prose()
    return turn.tail


@lru_cache(maxsize=256)
def _followed(follow: Callable[[Turn, Json], None], path: Path, size: int, _changed: int) -> Turn:
    """Kept by size and time of change, since each call over MCP asks about every recent log."""
    turn = Turn()
    # A start in the middle of a line or frame costs only that line or frame.
    with Lines(path, {"offset": max(0, size - TAIL_BYTES)}) as lines:
        for row in lines:
            follow(turn, row)
    return turn
