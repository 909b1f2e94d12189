"""Turns DeepSeek Harness events into transcripts. Every route to a session ends here."""

import zlib
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from memo_plugin.model import Json, Message, Role, Transcript
from memo_plugin.sources.common import absolute, command_text

#: The events whose ``data`` matters. Of the others, only ``seq`` and ``time`` do.
TYPES = (
    "user/message",
    "assistant/message",
    "compaction/summary",
    "session/title",
    "tool/call",
    "tool/result",
    "working-directory/change",
)

_STRETCH_EVENTS = 5000
_STRETCH_CHARS = 1_000_000
#: How many of the latest messages' times a cursor keeps, to date a later compaction.
_MARKS = 16
_SHELLS = ("bash", "pwsh")


def transcripts(header: Json, events: Iterable[Json], cursor: Json) -> Iterator[Transcript]:
    """Read events that follow the cursor, in stretches. There is always at least one.

    ``cursor["inherited"]`` says how many events a fork copied from its parent.
    """
    reader = _Reader(header, cursor)
    for count, event in enumerate(events, 1):
        reader.feed(event)
        if count % _STRETCH_EVENTS == 0 or reader.chars >= _STRETCH_CHARS:
            yield reader.take()
    yield reader.take()


def _get(value: Any, kind: type) -> Any:
    return value if isinstance(value, kind) else None


def _time(value: Any) -> int | None:
    return int(value) if isinstance(value, int | float) and 0 <= value < 10**14 else None


def _prose(blocks: Any) -> str:
    if isinstance(blocks, str):
        return blocks
    return "\n".join(block["text"] for block in blocks if block.get("type") == "text")


class _Reader:
    def __init__(self, header: Json, cursor: Json) -> None:
        self._header = header
        self._cursor = dict(cursor)
        self._marks: dict[int, int] = dict(cursor.get("marks", ()))
        #: Edits that await their result, by call.
        self._edits: dict[str, str] = {}
        self._begin()

    def _begin(self) -> None:
        header = self._header
        spawned = header.get("origin") == "subagent" or header.get("delegationDepth")
        self.chars = 0
        self._out = Transcript(
            session=header["id"],
            cwd=_get(header.get("cwd"), str),
            blank=True,
            created=_time(header.get("createdAt")),
            parent=_get(header.get("parentSession"), str) if spawned else None,
        )

    def take(self) -> Transcript:
        out = self._out
        out.files = list(dict.fromkeys(out.files))
        out.cursor = self._cursor | {"marks": sorted(self._marks.items())[-_MARKS:]}
        self._begin()
        return out

    def feed(self, event: Json) -> None:
        seq, kind, time = event.get("seq"), event.get("type"), _time(event.get("time"))
        if not isinstance(seq, int):
            return  # a header, or format 0's packed deltas
        self._cursor["seq"], self._cursor["time"] = seq + 1, time
        if kind == "turn/start" and not self._inherited(seq, time):
            self._out.blank = False
        if kind not in TYPES:
            return
        try:
            if kind == "working-directory/change":
                self._cursor["cwd"] = _get(event["data"]["cwd"], str)
            elif not self._inherited(seq, time):
                self._read(kind, seq, time, event["data"])
        except (AttributeError, KeyError, TypeError):
            if not self._out.problems:
                self._out.problems.append(f"event {seq} ({kind}) has an unknown shape")

    def _inherited(self, seq: int, time: int | None) -> bool:
        count: int | None = self._cursor.get("inherited")
        if count is not None:
            return seq < count
        # The mark that ends the copy is lost, but copies keep their times.
        return bool(self._header.get("isSeeded")) and (time or 0) < (self._out.created or 0)

    def _read(self, kind: str, seq: int, time: int | None, data: Json) -> None:
        match kind:
            case "user/message" if data["source"]["kind"] == "user":
                self._say("user", _prose(data["content"]), data.get("id"), seq, time)
            case "assistant/message":
                message = data["message"]
                self._say("assistant", _prose(message["content"]), message.get("id"), seq, time)
            case "compaction/summary":
                self._compact(data.get("shadowedSeqs") or [])
                self._say("summary", _prose(data["summary"]), data.get("compactionId"), seq, time)
            case "session/title":
                self._out.title = data["title"].strip() or self._out.title
            case "tool/call":
                self._call(data, seq, time)
            case "tool/result":
                self._result(data)

    def _say(self, role: Role, text: str, name: Any, seq: int, time: int | None) -> None:
        if not text.strip():
            return
        # Never the seq, which a change of format renumbers.
        name = _get(name, str) or f"{role}:{time}:{zlib.crc32(text.encode()):x}"
        self._out.messages.append(Message(role=role, text=text, time=time, id=name))
        self.chars += len(text)
        if time is not None:
            self._marks[seq] = time

    def _compact(self, shadowed: list[int]) -> None:
        if times := [self._marks[seq] for seq in shadowed if seq in self._marks]:
            self._out.compacted = max(times)
        elif shadowed and self._marks and min(shadowed) < min(self._marks):
            # Too far back to know. Erring late only shows the agent what it still remembers.
            self._out.compacted = min(self._marks.values()) - 1

    def _call(self, data: Json, seq: int, time: int | None) -> None:
        tool = data["name"]
        if tool not in (*_SHELLS, "write", "edit", "str_replace_editor"):
            return
        try:
            arguments = msgspec.json.decode(data["arguments"], type=dict)
        except (msgspec.DecodeError, RecursionError):
            return  # the model's slip, which the host refused to run
        command = _get(arguments.get("command"), str) or ""
        if tool in _SHELLS:
            # Some providers number their calls afresh in each reply.
            name = f"{data.get('turn')}.{data.get('step')}.{data['callId']}"
            self._say("command", command_text(command), name, seq, time)
        elif command != "view" and (
            path := _get(arguments.get("file_path") or arguments.get("path"), str)
        ):
            self._edits[data["callId"]] = path

    def _result(self, data: Json) -> None:
        result, meta = data["message"], _get(data.get("meta"), dict) or {}
        if "toolCallId" not in result:
            result = result["content"][0]  # before format 4
        path = self._edits.pop(result["toolCallId"], None)
        if "diffs" in meta:
            path = _get(meta.get("path"), str) or path
        base = self._cursor.get("cwd") or self._out.cwd
        if path and not result.get("isError") and (path := absolute(path, base)):
            self._out.files.append(path)
