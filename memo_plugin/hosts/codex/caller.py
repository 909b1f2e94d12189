"""Tells which Codex session is calling."""

from memo_plugin.hosts.readers import tails
from memo_plugin.hosts.readers.fields import moment, string
from memo_plugin.hosts.readers.tails import Turn
from memo_plugin.model import Json, Log, Tail


def session_id(meta: Json) -> str | None:
    match meta:
        case {"threadId": str(thread)} | {"x-codex-turn-metadata": {"thread_id": str(thread)}}:
            return thread
    return None


def tail(log: Log, now: int) -> Tail:
    return tails.read(log, now, _follow)


def _follow(turn: Turn, row: Json) -> None:
    time = moment(row.get("timestamp")) or 0
    payload = row.get("payload")
    item: Json = payload if isinstance(payload, dict) else {}
    if row.get("type") in ("session_meta", "turn_context"):
        turn.tail.cwd = string(item.get("cwd")) or turn.tail.cwd
    match item:
        case {"type": "function_call", "call_id": str(call), "name": str(name)}:
            turn.call(call, name, item.get("arguments"), time)
        case {"type": "custom_tool_call" | "local_shell_call", "call_id": str(call)}:
            turn.call(call, "", None, time)
        case {"type": "function_call_output" | "custom_tool_call_output", "call_id": str(call)}:
            turn.answer(call)
        case {"type": "task_complete" | "turn_complete" | "turn_aborted"}:
            turn.end(time)
        case {"type": "message", "role": "assistant", "phase": "final_answer"}:
            turn.end(time)
        case {"type": "message", "role": "assistant"} if not item.get("phase"):
            turn.prose = time
        case {"type": "message", "role": "user"}:
            turn.end_at_prose()
