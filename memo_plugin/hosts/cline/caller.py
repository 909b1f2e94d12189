"""Tells which Cline session is calling."""

from contextlib import suppress

from memo_plugin.errors import MemoError
from memo_plugin.hosts.cline.reader import manifest_of
from memo_plugin.hosts.readers.fields import blocks, epoch, string
from memo_plugin.hosts.readers.jsonl import load_json
from memo_plugin.hosts.readers.tails import Turn
from memo_plugin.model import Log, Tail


def tail(log: Log) -> Tail:
    turn = Turn()
    if log.path is None:
        return turn.tail
    with suppress(MemoError):  # it is being rewritten
        stored = load_json(log.path)
        for row in blocks(stored.get("messages") if isinstance(stored, dict) else stored):
            time = epoch(row.get("ts")) or log.modified
            for block in blocks(row.get("content")):
                match block:
                    case {"type": "tool_use", "id": str(call), "name": str(name)}:
                        turn.call(call, name, block.get("input"), time)
                    case {"type": "tool_result", "tool_use_id": str(call)}:
                        turn.answer(call)
            kinds = [block.get("type") for block in blocks(row.get("content"))]
            if row.get("role") == "assistant" and "tool_use" not in kinds:
                turn.end(time)
        turn.tail.cwd = string(manifest_of(log.path).get("cwd"))
    return turn.tail
