"""Tells which session is calling, when the host reaches Memo over MCP and not the bridge."""

from memo_plugin.hosts.readers import tails
from memo_plugin.hosts.readers.fields import epoch, string
from memo_plugin.hosts.readers.tails import Turn
from memo_plugin.model import Json, Log, Tail


def tail(log: Log, now: int) -> Tail:
    return tails.read(log, now, _follow)


def _follow(turn: Turn, row: Json) -> None:
    time = epoch(row.get("time")) or 0
    match row.get("type"), row.get("data"):
        case "tool/call", {"callId": str(call), "name": str(name), "arguments": arguments}:
            turn.call(call, name, arguments, time)
        case "tool/result", (
            {"message": {"toolCallId": str(call)}}
            | {"message": {"content": [{"toolCallId": str(call)}, *_]}}  # before format 4
        ):
            turn.answer(call)
        case "session", _:
            turn.tail.cwd = string(row.get("cwd"))
        case "working-directory/change", {"cwd": str(folder)}:
            turn.tail.cwd = folder
        case "turn/end", _:
            turn.end(time)
