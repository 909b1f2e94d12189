"""What the end of a host's log says of the present: which calls wait, and when a turn ended."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from memo_plugin.model import Json
from memo_plugin.sources.lines import Lines
from memo_plugin.text.times import parse_time

#: Room for a call and for the results of those that ran beside it.
TAIL_BYTES = 2**20
#: Older formats mark no end of a turn. Prose that nothing follows for this long was an answer.
QUIET_MS = 30_000


@dataclass(frozen=True)
class Call:
    id: str
    #: With whatever the host put before the tool's own name.
    name: str
    arguments: object
    time: int


@dataclass
class Tail:
    #: The calls that have no result yet, by id.
    waiting: dict[str, Call] = field(default_factory=dict)
    #: When the last finished turn ended, in epoch milliseconds.
    settled: int = 0
    #: When the assistant last spoke, if that may have ended a turn.
    prose: int | None = None

    def call(self, call: str, name: str, arguments: object, time: int) -> None:
        if isinstance(arguments, str):
            with suppress(msgspec.DecodeError, RecursionError):
                arguments = msgspec.json.decode(arguments.strip() or "{}")
        self.waiting[call] = Call(call, name, arguments, time)
        self.prose = None

    def answer(self, call: str) -> None:
        self.waiting.pop(call, None)
        self.prose = None

    def end(self, time: int) -> None:
        self.waiting.clear()
        self.settled, self.prose = max(self.settled, time), None

    def end_at_prose(self) -> None:
        if self.prose is not None and not self.waiting:
            self.end(self.prose)


def _time(value: object) -> int:
    with suppress(ValueError):
        return parse_time(value) if isinstance(value, str | int | float) else 0
    return 0


def _blocks(content: object) -> Iterator[Json]:
    if isinstance(content, str):
        yield {"type": "text", "text": content}
    elif isinstance(content, list):
        yield from (block for block in content if isinstance(block, dict))


def _claude_code(tail: Tail, row: Json) -> None:
    time = _time(row.get("timestamp"))
    match row:
        case {"type": "system", "subtype": "turn_duration"}:
            tail.end(time)
        case {"type": "assistant" | "user" as role, "message": dict(message)}:
            for block in _blocks(message.get("content")):
                _claude_block(tail, role, message.get("stop_reason"), block, time)


def _claude_block(tail: Tail, role: str, stop: object, block: Json, time: int) -> None:
    match block:
        case {"type": "tool_use", "id": str(call), "name": str(name)}:
            tail.call(call, name, block.get("input"), time)
        case {"type": "tool_result", "tool_use_id": str(call)}:
            tail.answer(call)
        case {"type": "text", "text": str(text)} if role == "user":
            if text.startswith("[Request interrupted"):
                tail.end(time)
            tail.end_at_prose()
        case {"type": "text"} if stop in ("end_turn", "stop_sequence"):
            tail.end(time)
        case {"type": "text"} if stop is None:
            tail.prose = time


def _codex(tail: Tail, row: Json) -> None:
    time = _time(row.get("timestamp"))
    payload = row.get("payload")
    item: Json = payload if isinstance(payload, dict) else {}
    match item:
        case {"type": "function_call", "call_id": str(call), "name": str(name)}:
            tail.call(call, name, item.get("arguments"), time)
        case {"type": "custom_tool_call" | "local_shell_call", "call_id": str(call)}:
            tail.call(call, "", None, time)
        case {"type": "function_call_output" | "custom_tool_call_output", "call_id": str(call)}:
            tail.answer(call)
        case {"type": "task_complete" | "turn_complete" | "turn_aborted"}:
            tail.end(time)
        case {"type": "message", "role": "assistant", "phase": "final_answer"}:
            tail.end(time)
        case {"type": "message", "role": "assistant"} if not item.get("phase"):
            tail.prose = time
        case {"type": "message", "role": "user"}:
            tail.end_at_prose()


def _dsh(tail: Tail, row: Json) -> None:
    time = _time(row.get("time"))
    match row.get("type"), row.get("data"):
        case "tool/call", {"callId": str(call), "name": str(name), "arguments": arguments}:
            tail.call(call, name, arguments, time)
        case "tool/result", (
            {"message": {"toolCallId": str(call)}}
            | {"message": {"content": [{"toolCallId": str(call)}, *_]}}  # before format 4
        ):
            tail.answer(call)
        case "turn/end", _:
            tail.end(time)


FORMATS: dict[str, Callable[[Tail, Json], None]] = {
    "claude-code": _claude_code,
    "codex": _codex,
    "dsh": _dsh,
}


def read(host: str, path: Path, now: int) -> Tail:
    tail = Tail()
    # A start in the middle of a line or frame costs only that line or frame.
    with Lines(path, {"offset": max(0, path.stat().st_size - TAIL_BYTES)}) as lines:
        for row in lines:
            FORMATS[host](tail, row)
    if tail.prose is not None and now - tail.prose > QUIET_MS:
        tail.end_at_prose()
    return tail
