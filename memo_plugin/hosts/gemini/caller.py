"""Tells which Gemini CLI session is calling."""

from memo_plugin.hosts.gemini.tools import parts
from memo_plugin.hosts.readers import tails
from memo_plugin.hosts.readers.fields import moment
from memo_plugin.hosts.readers.tails import Turn
from memo_plugin.model import Json, Log, Tail


def tail(log: Log, now: int) -> Tail:
    return tails.read(log, now, _follow)


def _follow(turn: Turn, row: Json) -> None:
    time = moment(row.get("timestamp")) or 0
    if row.get("type") == "user":
        turn.end_at_prose()
    elif row.get("type") == "gemini":
        turn.prose = time
        for call in parts(row.get("toolCalls")):
            match call:
                case {"id": str(id), "name": str(name), "status": "scheduled"}:
                    turn.call(id, name, call.get("args"), time)
                case {"id": str(id)}:
                    turn.answer(id)
