"""Turns DeepSeek Harness events into transcripts. Every route to a session ends here."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from memo_plugin.hosts.dsh import tools
from memo_plugin.hosts.readers.fields import RECALL_TAG, epoch, string, without_tags
from memo_plugin.hosts.readers.rows import Rows, checksum
from memo_plugin.model import Json, Message, Origin, Role, Transcript
from memo_plugin.text.commands import command_text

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

#: How many of the latest messages' times a cursor keeps, to date a later compaction.
_MARKS = 16
#: How many calls may await their results.
OPEN_CALLS = 64

#: Finds an event that an earlier reading passed, given its seq and a byte offset before it.
Earlier = Callable[[int, int], Json | None]


def transcripts(
    header: Json, events: Iterable[Json], cursor: Json, earlier: Earlier = lambda seq, offset: None
) -> Iterator[Transcript]:
    """Read events that follow the cursor, in stretches. There is always at least one.

    ``cursor["inherited"]`` says how many events a fork copied from its parent.
    """
    return _Reader(header, cursor, earlier).stretches(events)


def _prose(blocks: Any) -> str:
    if isinstance(blocks, str):
        return blocks
    return "\n".join(block["text"] for block in blocks if block.get("type") == "text")


class _Reader(Rows):
    def __init__(self, header: Json, cursor: Json, earlier: Earlier) -> None:
        super().__init__(header["id"])
        self.state = dict(cursor)
        self.out.cwd, self.out.created = string(header.get("cwd")), epoch(header.get("createdAt"))
        if header.get("origin") == "subagent" or header.get("delegationDepth"):
            self.out.parent = string(header.get("parentSession"))
        elif forked := string(header.get("parentSession")):
            self.descend_from(Origin(session=forked))
        self._seeded = bool(header.get("isSeeded"))
        #: The times of the messages read so far, by seq.
        self._marks: dict[int, int] = dict(cursor.get("marks", ()))
        #: The events of calls that await their result. The cursor keeps only where they are.
        self._calls: dict[str, Json] = {}
        self._earlier = earlier
        self._began_turn = False

    def take(self) -> Transcript:
        self.state["marks"] = sorted(self._marks.items())[-_MARKS:]
        out = super().take()
        # Every turn has a prompt, so only a stretch without one is surely free of conversation.
        out.blank, self._began_turn = not self._began_turn, False
        return out

    def locate(self, row: Json) -> str:
        return f"event {row['seq']} ({row['type']})"

    def feed(self, row: Json) -> None:
        seq, kind, time = row.get("seq"), row.get("type"), epoch(row.get("time"))
        if not isinstance(seq, int):
            return  # a header, or format 0's packed deltas
        self.state["seq"], self.state["time"] = seq + 1, time
        self.tick(time)
        self.copying = self._inherited(seq, time)
        if kind == "working-directory/change":
            self.state["cwd"] = string(row["data"]["cwd"])
        elif self.copying:
            if kind in ("user/message", "assistant/message"):
                self._read(kind, seq, time, row["data"])
        elif kind == "turn/start":
            self._began_turn = True
        elif kind in TYPES:
            self._read(kind, seq, time, row["data"])

    def _inherited(self, seq: int, time: int | None) -> bool:
        count: int | None = self.state.get("inherited")
        if count is not None:
            return seq < count
        # The mark that ends the copy is lost, but copies keep their times.
        return self._seeded and (time or 0) < (self.out.created or 0)

    def _read(self, kind: str, seq: int, time: int | None, data: Json) -> None:
        match kind:
            case "user/message" if data["source"]["kind"] == "user":
                typed = without_tags(_prose(data["content"]), RECALL_TAG)
                self._say("user", typed, data.get("id"), seq, time)
            case "assistant/message":
                message = data["message"]
                self._say("assistant", _prose(message["content"]), message.get("id"), seq, time)
            case "compaction/summary":
                self._compact(data.get("shadowedSeqs") or [])
                self._say("summary", _prose(data["summary"]), data.get("compactionId"), seq, time)
            case "session/title":
                self.entitle(data["title"].strip(), time)
            case "tool/call":
                self._call(data, seq, time)
            case "tool/result":
                self._result(data, seq, time)

    def _say(
        self,
        role: Role,
        text: str,
        name: Any,
        seq: int,
        time: int | None,
        *,
        activity: bool = False,
    ) -> None:
        if not text.strip():
            return
        # Never the seq, which a change of format renumbers.
        name = string(name) or f"{role}:{time}:{zlib.crc32(text.encode()):x}"
        cwd = self.state.get("cwd")
        self.say(Message(role=role, text=text, time=time, id=name, cwd=cwd, activity=activity))
        if time is not None and not self.copying:
            self._marks[seq] = time

    def _compact(self, shadowed: list[int]) -> None:
        if times := [self._marks[seq] for seq in shadowed if seq in self._marks]:
            self.out.compacted = max(times)
        elif shadowed and self._marks and min(shadowed) < min(self._marks):
            # Too far back to know. Erring late only shows the agent what it still remembers.
            self.out.compacted = min(self._marks.values()) - 1

    def _call(self, data: Json, seq: int, time: int | None) -> None:
        if data["name"] not in tools.FOLLOWED:
            return
        arguments = tools.decoded(data["arguments"])
        if arguments is None:
            return  # the model's slip, which the host refused to run
        if data["name"] in tools.SHELLS:
            command = command_text(string(arguments.get("command")) or "")
            self._say("command", command, _name(data), seq, time)
        # Only the disk has offsets, so this is where its last reading ended.
        place = [seq, self.state.get("place", {}).get("offset", 0)]
        waiting = self.state.get("calls", {}) | {data["callId"]: place}
        self.state["calls"] = waiting = dict(list(waiting.items())[-OPEN_CALLS:])
        events = self._calls | {data["callId"]: {"time": time, "data": data}}
        self._calls = {call: events[call] for call in waiting if call in events}

    def _asked(self, call: str) -> Json | None:
        """The event of a call that has ended, which is read again if need be."""
        waiting = dict(self.state.get("calls", {}))
        if (place := waiting.pop(call, None)) is None:
            return None
        self.state["calls"] = waiting
        event = self._calls.pop(call, None) or self._earlier(*place)
        return event if event and event["data"].get("callId") == call else None

    def _result(self, data: Json, seq: int, time: int | None) -> None:
        result, meta = data["message"], data.get("meta")
        if "toolCallId" not in result:
            result = result["content"][0]  # before format 4
        meta = meta if isinstance(meta, dict) else {}
        asked = self._asked(result["toolCallId"])
        if asked is None:
            if "diffs" not in meta:
                return
            # Any tool that edits says so in its result.
            asked = {"time": time, "data": data | {"callId": result["toolCallId"]}}
        call, output = asked["data"], _prose(result.get("content") or "")
        given = tools.decoded(call.get("arguments", "{}")) or {}
        ended = tools.Ended(call.get("name", ""), given, output, bool(result.get("isError")), meta)
        if action := ended.action(self.state.get("cwd") or self.out.cwd):
            if action.path:
                self.out.files.append(action.path)
            if began := epoch(asked.get("time")) or time:
                action.id, action.time, action.ended = f"{_name(call)} {began}", began, time
                # A fork's copies keep their times.
                action.mark = f"{action.id} {checksum(action.command + action.path)}"
                self.act(action)
        if said := ended.said():
            self._say(*said, f"{_name(call)}.said", seq, time, activity=True)


def _name(call: Json) -> str:
    """Some providers number their calls afresh in each reply."""
    return f"{call.get('turn')}.{call.get('step')}.{call['callId']}"
