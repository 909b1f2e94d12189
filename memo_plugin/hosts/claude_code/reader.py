"""What the rows of a Claude Code transcript mean."""

from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import msgspec

from memo_plugin.hosts.claude_code import forks
from memo_plugin.hosts.claude_code.content import (
    FOLLOWED,
    SHELLS,
    Ended,
    approved_plan,
    objection,
    summary,
    typed,
)
from memo_plugin.hosts.readers.conversation import REWINDABLE, Resumable, checksum, holds_text
from memo_plugin.hosts.readers.fields import dig, moment, string
from memo_plugin.hosts.readers.jsonl import Lines, first_row
from memo_plugin.model import Action, Json, Message, Origin, Role
from memo_plugin.text.commands import command_text

_BOOKKEEPING = (
    "attachment",
    "file-history-snapshot",
    "last-prompt",
    "mode",
    "permission-mode",
    "progress",
    "queue-operation",
    "system",
)
#: A title's row type, with its precedence and its field.
_TITLES = {
    "summary": (1, "summary"),
    "ai-title": (2, "aiTitle"),
    "custom-title": (3, "customTitle"),
}
#: Agents that the host runs for itself.
_CHORES = ("agent-acompact-", "agent-aprompt_suggestion-")
_RECENT = 4
#: The host puts this beside the result of a search for tools.
_LOADED = "Tool loaded."


class Reader(Resumable):
    """Reads one transcript. ``parent`` is the session that spawned it, if it is a subagent's."""

    calls_key = "edits"

    def __init__(self, path: Path, parent: str | None) -> None:
        self._name, self._agent = path.stem, path.name.startswith("agent-")
        if self._agent and parent is None:
            parent = _named_session(path)  # older versions keep subagents beside their parents
        super().__init__(f"{parent}:{path.stem}" if parent else path.stem)
        self.path, self.parent = path, parent
        self._task = _description(path) if self._agent else None

    def originals(self) -> set[str]:
        others = forks.elders(self.path, self.parent)
        for other in others:
            self.descend_from(Origin(session=other.stem))
        return forks.row_ids(others)

    def feed(self, row: Json) -> bool | None:
        kind, time = row.get("type"), moment(row.get("timestamp"))
        self.tick(time)
        if self._task and time and "title" not in self.state:
            self.entitle(self._task, time)
        self.root = self.root or string(row.get("cwd"))
        if kind in ("user", "assistant"):
            return self._message(row)
        match row:
            case {"type": "attachment", "attachment": {"type": "queued_command"} as queued}:
                self._queued(row, queued)
            case {"type": "system", "subtype": "compact_boundary"}:
                self._compact(row)
            case {"type": str(name)} if name in _TITLES:
                self._title(row, *_TITLES[name])
            case _ if kind not in _BOOKKEEPING:
                return False if holds_text(row) else None
        return True

    def _message(self, row: Json) -> bool:
        blocks = _blocks(row["message"]["content"])
        if self._is_chore(row, blocks) or (row.get("isSidechain") and not self._agent):
            return True
        if name := string(row.get("uuid")):
            self.state["recent"] = [*self.state.get("recent", ()), name][-_RECENT:]
        if row.get("isMeta"):
            return True
        self._trace(row)
        if row.get("isCompactSummary"):
            if not self.inherited:
                self._compact(row)
            self._say(row, "summary", summary("\n".join(_texts(blocks))))
        elif row["type"] == "assistant":
            self._reply(row, blocks)
        else:
            self._prompt(row, blocks)
        return not any(block["type"] != "text" and block.get("text") for block in blocks)

    def _trace(self, row: Json) -> None:
        """Find out whether a row is a copy, and of which session."""
        self.inherited = self.has_original(*forks.ids(row))
        origin = None if self._agent else forks.origin(row, self._name)
        if origin:
            self.descend_from(Origin(session=origin))
        elif row.get("type") == "assistant" and not self.inherited:
            self.state["answered"] = True
        # Copies come first, and a row that names another session after them is its own.
        self.copied = bool(origin) and (bool(forks.ids(row)[1]) or "answered" not in self.state)

    def _is_chore(self, row: Json, blocks: list[Json]) -> bool:
        """Some versions warm their cache with agents that are asked "Warmup", or nothing."""
        if self._agent and "chore" not in self.state:
            unasked = row["type"] == "assistant" and not row.get("parentUuid")
            warmup = unasked or _texts(blocks) == ["Warmup"]
            self.state["chore"] = warmup or self.path.name.startswith(_CHORES)
        return bool(self.state.get("chore"))

    def _queued(self, row: Json, queued: Json) -> None:
        """A prompt typed while the agent was working."""
        if queued.get("commandMode", "prompt") != "prompt" or queued.get("isMeta"):
            return
        self._trace(row)
        fields = {"origin": queued.get("origin"), "parentUuid": None}
        self._prompt(row | fields, _blocks(queued["prompt"]))

    def _prompt(self, row: Json, blocks: list[Json]) -> None:
        results = [block for block in blocks if block["type"] == "tool_result"]
        for result in results:
            self._result(row, result)
        match row.get("origin"):
            case {"kind": "task-notification" | "coordinator" | "peer"}:
                return
        by_person = dig(row, "origin", "kind") == "human"
        texts = (text for text in _texts(blocks) if not (results and text == _LOADED))
        parts = [
            typed(text, by_person=by_person, first="asked" not in self.state) for text in texts
        ]
        parts += [("user", objection(one.get("content"))) for one in results if one.get("is_error")]
        prompt = "\n".join(text for role, text in parts if text and role == "user")
        if prompt and not results:
            self.state["asked"] = True
            self._note_rewind(row)
        if approved := approved_plan(prompt, row):
            self._say(row, "user", approved[0], author="agent")
            self._say(row, "user", approved[1], "feedback", author="person")
        else:
            self._say(row, "user", prompt, author="person" if by_person or results else None)
        for at, (role, text) in enumerate(parts):
            if role == "command":
                self._say(row, role, text, at + 1)

    def _note_rewind(self, row: Json) -> None:
        """A second prompt after the same message takes back the first, and all that followed it."""
        after, time = string(row.get("parentUuid")), moment(row.get("timestamp"))
        if after is None or time is None:
            return
        prompts = dict(self.state.get("prompts", {}))
        if (earlier := prompts.pop(checksum(after), time)) < time:
            self.rewound.append((earlier, time - 1))
        self.state["prompts"] = dict([*prompts.items(), (checksum(after), time)][-REWINDABLE:])

    def _reply(self, row: Json, blocks: list[Json]) -> None:
        if row.get("isApiErrorMessage") or row["message"].get("model") == "<synthetic>":
            return
        self._say(row, "assistant", "\n".join(_texts(blocks)).strip())
        for at, block in enumerate(blocks):
            if block.get("name") not in FOLLOWED:
                continue
            match block:
                case {"name": tool, "input": {"command": str(command)}} if tool in SHELLS:
                    self._say(row, "command", command_text(command), at + 1)
            if call := string(block.get("id")):
                self.open_call(call, row, self.offset)

    def _result(self, row: Json, result: Json) -> None:
        """A call has ended. What was asked is in an earlier row, which is read again if need be."""
        call = result.get("tool_use_id", "")
        asked = self.close_call(call, lambda offset: first_row(self.path, offset)) or {}
        for block in _blocks(asked.get("message", {}).get("content", [])):
            if block.get("id") == call and isinstance(block.get("input"), dict):
                ended = Ended(block["name"], block["input"], result, row.get("toolUseResult"))
                if action := ended.action(string(asked.get("cwd"))):
                    self._act(action, call, asked, row)
                if said := ended.said():
                    self._say(row, *said, part=f"said-{checksum(call)}", activity=True)

    def _act(self, action: Action, call: str, asked: Json, row: Json) -> None:
        action.ended = moment(row.get("timestamp"))
        action.time = moment(asked.get("timestamp")) or action.ended or 0
        first = forks.ids(asked)[1] or asked.get("uuid")
        action.id = f"{call} {action.time}"
        action.mark = f"{first} {call} {checksum(action.command + action.path)}"
        self._add_at(asked, action)

    def _add_at(self, row: Json, entry: Message | Action) -> None:
        self.cwd, self.branch = string(row.get("cwd")), string(row.get("gitBranch"))
        self.add(entry)

    def _say(
        self,
        row: Json,
        role: Role,
        text: str,
        part: int | str = 0,
        *,
        activity: bool = False,
        author: Literal["person", "agent"] | None = None,
    ) -> None:
        if not text:  # most rows hold only a call or its result
            return
        name = string(row.get("uuid"))
        first = forks.ids(row)[1] or name
        message = Message(
            role=role,
            text=text,
            time=moment(row.get("timestamp")),
            id=f"{name}.{part}" if name and part else name,
            mark=first and f"{first} {checksum(text)}",
            activity=activity,
            author=author,
        )
        self._add_at(row, message)

    def _compact(self, row: Json) -> None:
        if time := moment(row.get("timestamp")):
            # Just before, since the summary itself is in the model's context.
            self.compacted = max(self.compacted or 0, time - 1)

    def _title(self, row: Json, rank: int, field: str) -> None:
        # The host files summaries of other sessions in whichever transcript is open.
        if field == "summary" and row.get("leafUuid") not in self.state.get("recent", ()):
            return
        if rank >= self.state.get("title", 0) and (title := row[field].strip()):
            self.state["title"] = rank
            self.entitle(title)


def _blocks(content: Any) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)


def _texts(blocks: list[Json]) -> list[str]:
    return [block["text"] for block in blocks if block["type"] == "text"]


def _named_session(path: Path) -> str | None:
    with Lines(path) as lines:
        return next((name for row in lines if (name := string(row.get("sessionId")))), None)


def _description(path: Path) -> str | None:
    """The few words with which a subagent was given its task."""
    with suppress(OSError, ValueError, msgspec.DecodeError):
        meta = msgspec.json.decode(path.with_suffix(".meta.json").read_bytes(), type=dict)
        return string(meta.get("description"))
    return None
