"""Tells which Claude Code session is calling."""

from memo_plugin.hosts.readers import tails
from memo_plugin.hosts.readers.fields import blocks, moment, string
from memo_plugin.hosts.readers.tails import Turn
from memo_plugin.model import Json, Log, Tail


def call_id(meta: Json) -> str | None:
    return string(meta.get("claudecode/toolUseId"))


def tail(log: Log, now: int) -> Tail:
    return tails.read(log, now, _follow)


def _follow(turn: Turn, row: Json) -> None:
    time = moment(row.get("timestamp")) or 0
    turn.tail.cwd = string(row.get("relocatedCwd")) or string(row.get("cwd")) or turn.tail.cwd
    match row:
        case {"type": "system", "subtype": "turn_duration"}:
            turn.end(time)
        case {"type": "assistant" | "user" as role, "message": dict(message)}:
            for block in blocks(message.get("content")):
                _follow_block(turn, role, message.get("stop_reason"), block, time)


def _follow_block(turn: Turn, role: str, stop: object, block: Json, time: int) -> None:
    match block:
        case {"type": "tool_use", "id": str(call), "name": str(name)}:
            turn.call(call, name, block.get("input"), time)
        case {"type": "tool_result", "tool_use_id": str(call)}:
            turn.answer(call)
        case {"type": "text", "text": str(text)} if role == "user":
            if text.startswith("[Request interrupted"):
                turn.end(time)
            turn.end_at_prose()
        case {"type": "text"} if stop in ("end_turn", "stop_sequence"):
            turn.end(time)
        case {"type": "text"} if stop is None:
            turn.prose = time
