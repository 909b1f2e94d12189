"""Tells which session of Kimi Code or Kimi CLI is calling."""

from memo_plugin.hosts.kimi.rows import time_of
from memo_plugin.hosts.readers import tails
from memo_plugin.hosts.readers.tails import Turn
from memo_plugin.model import Json, Log, Tail


def tail(log: Log, now: int) -> Tail:
    return tails.read(log, now, _follow)


def _follow(turn: Turn, row: Json) -> None:
    time = time_of(row) or 0
    match row:
        case {"event": {"type": "tool.call", "toolCallId": str(call), "name": str(name)} as event}:
            turn.call(call, name, event.get("args"), time)
        case {"message": {"payload": {"id": str(call), "function": {"name": str(name)} as called}}}:
            turn.call(call, name, called.get("arguments"), time)
        case {"event": {"type": "tool.result", "toolCallId": str(call)}}:
            turn.answer(call)
        case {"message": {"type": "ToolResult", "payload": {"tool_call_id": str(call)}}}:
            turn.answer(call)
        case {"type": "turn.ended"} | {"message": {"type": "TurnEnd"}}:
            turn.end(time)
        case {"event": {"part": {"type": "text"}}} | {"message": {"payload": {"type": "text"}}}:
            turn.prose = time
