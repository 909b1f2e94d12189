"""Tells from the end of a log which calls Copilot CLI is waiting for."""

from memo_plugin.hosts.readers import tails
from memo_plugin.hosts.readers.fields import moment
from memo_plugin.model import Json, Log, Tail


def tail(log: Log, now: int) -> Tail:
    return tails.read(log, now, _follow)


def _follow(turn: tails.Turn, row: Json) -> None:
    time = moment(row.get("timestamp")) or 0
    match row.get("type"), row.get("data"):
        case "assistant.message", {"toolRequests": [_, *_] as calls}:
            for call in calls:
                turn.call(call["toolCallId"], call["name"], call.get("arguments"), time)
        case "tool.execution_complete", {"toolCallId": str(call)}:
            turn.answer(call)
        case "assistant.message" | "abort" | "session.shutdown", _ if not row.get("agentId"):
            turn.end(time)
