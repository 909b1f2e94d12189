"""Tells which pi session is calling."""

from memo_plugin.hosts.readers import tails
from memo_plugin.hosts.readers.fields import moment
from memo_plugin.hosts.readers.tails import Turn
from memo_plugin.model import Json, Log, Tail


def tail(log: Log, now: int) -> Tail:
    return tails.read(log, now, _follow)


def _follow(turn: Turn, row: Json) -> None:
    time = moment(row.get("timestamp")) or 0
    match row.get("message"):
        case {"role": "assistant", "stopReason": "toolUse", "content": list(blocks)}:
            for block in blocks:
                match block:
                    case {"type": "toolCall", "id": str(call), "name": str(name)}:
                        turn.call(call, name, block.get("arguments"), time)
        case {"role": "assistant"}:
            turn.end(time)
        case {"role": "toolResult", "toolCallId": str(call)}:
            turn.answer(call)
