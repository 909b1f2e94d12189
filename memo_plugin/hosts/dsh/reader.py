"""Turns DeepSeek Harness events into transcripts. Every route to a session ends here."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct

from memo_plugin.hosts.readers.conversation import Resumable, checksum
from memo_plugin.hosts.readers.fields import (
    RECALL_TAG,
    absolute,
    epoch,
    first_string,
    string,
    without_tags,
)
from memo_plugin.model import Action, Json, Message, Origin, Role, Transcript
from memo_plugin.text.commands import command_text, runs_memo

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
_TIMES_KEPT = 16

#: Finds an event that an earlier reading passed, given its seq and a byte offset before it.
Earlier = Callable[[int, int], Json | None]

_SHELLS = ("bash", "pwsh")
_EDITORS = ("write", "edit", "str_replace_editor")
#: The tools whose results are looked at.
_FOLLOWED = (*_SHELLS, *_EDITORS, "ask_user_question", "exit_plan_mode")
#: The last line of a result. The shell that persists between calls has its own words.
_EXIT = r"(?m)^\[(?:exit code:|Command finished with exit code|shell exited: code) (-?\d{1,10})\]$"
_UNFINISHED = (
    r"(?m)^(?:\[(?:still running after|timed out after|stopped:|(?:shell )?killed by signal"
    r"|shell exited\]|Command timed out)|started background job )"
)
#: The host's remarks come last, and within this many characters.
_REMARKS = 600
_FEEDBACK = "The user chose to keep planning; their feedback: "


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


class _Reader(Resumable):
    def __init__(self, header: Json, cursor: Json, earlier: Earlier) -> None:
        super().__init__(header["id"])
        self.state = dict(cursor)
        self.root, self.created = string(header.get("cwd")), epoch(header.get("createdAt"))
        if header.get("origin") == "subagent" or header.get("delegationDepth"):
            self.parent = string(header.get("parentSession"))
        elif forked := string(header.get("parentSession")):
            self.descend_from(Origin(session=forked))
        self._seeded = bool(header.get("isSeeded"))
        #: The times of the messages read so far, by seq.
        self._times: dict[int, int] = dict(cursor.get("marks", ()))
        self._earlier = earlier
        self._began_turn = False

    def take(self) -> Transcript:
        self.state["marks"] = sorted(self._times.items())[-_TIMES_KEPT:]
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
        self.inherited = self._is_copy(seq, time)
        if kind == "working-directory/change":
            self.state["cwd"] = string(row["data"]["cwd"])
        elif self.inherited:
            if kind in ("user/message", "assistant/message"):
                self._read(kind, seq, time, row["data"])
        elif kind == "turn/start":
            self._began_turn = True
        elif kind in TYPES:
            self._read(kind, seq, time, row["data"])

    def _is_copy(self, seq: int, time: int | None) -> bool:
        count: int | None = self.state.get("inherited")
        if count is not None:
            return seq < count
        # The event that ends the copy is lost, but copies keep their times.
        return self._seeded and (time or 0) < (self.created or 0)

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
        self.cwd = self.state.get("cwd")
        self.add(Message(role=role, text=text, time=time, id=name, activity=activity))
        if time is not None and not self.inherited:
            self._times[seq] = time

    def _compact(self, shadowed: list[int]) -> None:
        if times := [self._times[seq] for seq in shadowed if seq in self._times]:
            self.compacted = max(times)
        elif shadowed and self._times and min(shadowed) < min(self._times):
            # Too far back to know. Erring late only shows the agent what it still remembers.
            self.compacted = min(self._times.values()) - 1

    def _call(self, data: Json, seq: int, time: int | None) -> None:
        if data["name"] not in _FOLLOWED:
            return
        arguments = _arguments(data["arguments"])
        if arguments is None:
            return  # the model's slip, which the host refused to run
        if data["name"] in _SHELLS:
            command = command_text(string(arguments.get("command")) or "")
            self._say("command", command, _name(data), seq, time)
        # Only the disk has offsets, so this is where its last reading ended.
        place = [seq, self.state.get("place", {}).get("offset", 0)]
        self.open_call(data["callId"], {"time": time, "data": data}, place)

    def _result(self, data: Json, seq: int, time: int | None) -> None:
        result, meta = data["message"], data.get("meta")
        if "toolCallId" not in result:
            result = result["content"][0]  # before format 4
        meta = meta if isinstance(meta, dict) else {}
        asked = self.close_call(result["toolCallId"], lambda place: self._earlier(*place))
        if not asked or asked["data"].get("callId") != result["toolCallId"]:
            if "diffs" not in meta:
                return
            # Any tool that edits says so in its result.
            asked = {"time": time, "data": data | {"callId": result["toolCallId"]}}
        call, output = asked["data"], _prose(result.get("content") or "")
        given = _arguments(call.get("arguments", "{}")) or {}
        ended = _Ended(call.get("name", ""), given, output, bool(result.get("isError")), meta)
        if action := ended.action(self.state.get("cwd") or self.root):
            action.time, action.ended = epoch(asked.get("time")) or time or 0, time
            action.id = f"{_name(call)} {action.time}"
            # A fork's copies keep their times.
            action.mark = f"{action.id} {checksum(action.command + action.path)}"
            self.cwd = action.cwd
            self.add(action)
        if said := ended.said():
            self._say(*said, f"{_name(call)}.said", seq, time, activity=True)


def _name(call: Json) -> str:
    """Some providers number their calls afresh in each reply."""
    return f"{call.get('turn')}.{call.get('step')}.{call['callId']}"


def _arguments(text: Any) -> Json | None:
    with suppress(msgspec.DecodeError, RecursionError):
        return msgspec.json.decode(text, type=dict)
    return None


class _Ended(Struct):
    """A call with its result. ``meta`` is the host's own record of that."""

    tool: str
    given: Json
    output: str
    failed: bool
    meta: Json

    def action(self, cwd: str | None) -> Action | None:
        """Its id and time are left for the reader to fill in."""
        # A command that exits with a status is no error to the host. One that it refuses is.
        if self.failed:
            return None
        return self._command(cwd) if self.tool in _SHELLS else self._edit(cwd)

    def _command(self, cwd: str | None) -> Action | None:
        command, output = string(self.given.get("command")), self.output
        if command is None or runs_memo(command):
            return None
        tail = max(0, len(output) - _REMARKS)
        status = None if re.compile(_UNFINISHED).search(output, tail) else 0
        for found in re.compile(_EXIT).finditer(self.output, tail):
            if found.end() == len(self.output) or found[0].startswith("[shell"):
                status, output = int(found[1]), self.output[: found.start()]
        output = re.sub(r"(?m)^\[stderr\]\n|\A\(no output\)\n?\Z", "", output)
        folder = string(self.meta.get("cwd") or self.given.get("workdir"))
        cwd = absolute(folder, cwd) if folder else cwd
        return Action(
            kind="command", id="", time=0, cwd=cwd, command=command, exit=status, output=output
        )

    def _edit(self, cwd: str | None) -> Action | None:
        given, diffs = self.given, self.meta.get("diffs")
        if diffs is None and (self.tool not in _EDITORS or given.get("command") == "view"):
            return None
        name = string(self.meta.get("path") or given.get("file_path") or given.get("path"))
        if not (name and (path := absolute(name, cwd))):
            return None
        if diffs:
            # These have whole lines, and leave out what a rewritten file had before.
            old, new = (
                "\n".join(diff.get(side) or "" for diff in diffs) for side in ("oldText", "newText")
            )
        else:
            old = first_string(given, "old_string", "old_str")
            new = first_string(given, "new_string", "new_str", "content", "file_text")
        return Action(kind="edit", id="", time=0, cwd=cwd, path=path, old=old, new=new)

    def said(self) -> tuple[Role, str] | None:
        """The plan that the person approved, or what they answered to a plan or to questions."""
        if self.tool == "exit_plan_mode":
            if self.failed:
                return "user", self.output.partition(_FEEDBACK)[2]
            approved = self.output.startswith("Plan approved")
            return ("assistant", first_string(self.given, "plan")) if approved else None
        if self.tool != "ask_user_question" or self.failed:
            return None
        asked = {one["id"]: one["question"] for one in self.given.get("questions", ())}
        pairs = []
        for one in (_arguments(self.output) or {}).get("answers", ()):
            if answer := "\n".join(filter(None, [*one.get("selected", ()), one.get("custom")])):
                pairs.append(f"> {asked.get(one['id'], '')}\n{answer}")
        return "user", "\n\n".join(pairs)
