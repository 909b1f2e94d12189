"""Tells which Qwen Code session is calling."""

from memo_plugin.hosts.gemini.tools import parts
from memo_plugin.hosts.readers import tails
from memo_plugin.hosts.readers.fields import moment, string
from memo_plugin.hosts.readers.tails import Turn
from memo_plugin.model import Json, Log, Tail


def tail(log: Log, now: int) -> Tail:
    return tails.read(log, now, _follow)


def _follow(turn: Turn, row: Json) -> None:
    time = moment(row.get("timestamp")) or 0
    turn.tail.cwd = string(row.get("cwd")) or turn.tail.cwd
    if not isinstance(message := row.get("message"), dict):
        return
    if row.get("type") == "user":
        turn.end_at_prose()
    elif row.get("type") == "assistant":
        turn.prose = time
    for part in parts(message.get("parts")):
        match part:
            case {"functionCall": {"id": str(id), "name": str(name)} as call}:
                turn.call(id, name, call.get("args"), time)
            case {"functionResponse": {"id": str(id)}}:
                turn.answer(id)
