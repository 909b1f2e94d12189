"""What the rows of a Codex rollout mean.

Each message is written twice: as the model saw it, and as an event for display. Prompts are taken
from the events, which hold no injected context, and replies from what the model saw, which is
whole. Until the preferred stream has shown itself in a log, the other one stands in for it.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from memo_plugin.hosts.codex import text
from memo_plugin.hosts.codex.calls import SCRIPTED, SHELLS, Call, Calls, key
from memo_plugin.hosts.readers.conversation import REWINDABLE, Resumable, checksum, holds_text
from memo_plugin.hosts.readers.fields import moment, string
from memo_plugin.hosts.readers.jsonl import Lines, first_row
from memo_plugin.model import Json, Message, Origin, Role, Transcript

_COPYING_MS = 1000
_BOOKKEEPING = ("session_meta", "world_state", "inter_agent_communication")
#: Records that have words in them and are not conversation.
_ASIDES = ("reasoning", "agent_reasoning", "error", "warning", "stream_error")
#: How the prompts begin that the host writes for ``/review``.
_REVIEWS = (
    "Review the code changes against the base branch '",
    "Review the code changes introduced by commit ",
    "Review the current code changes (staged, unstaged",
)

#: The rollouts on disk, by thread.
Threads = dict[str, list[Path]]


class _Reader(Resumable):
    """Reads one rollout."""

    #: Records before this ordinal are context that a subagent was given.
    start = 0
    chore = False
    review = False
    #: The branch at the session's start, which later records do not repeat.
    first_branch: str | None = None
    #: It is a fork whose original is not on disk, or a session that was imported from another host.
    orphan = False
    imported = False
    _time: int | None = None

    def __init__(self, path: Path, session: str, originals: Callable[[], set[str]] = set) -> None:
        super().__init__(session)
        self.path, self._find_originals = path, originals

    def originals(self) -> set[str]:
        return self._find_originals()

    def feed(self, row: Json) -> bool | None:
        self._time = moment(row.get("timestamp"))
        self.tick(self._time)
        if self.chore or (self.start and row.get("ordinal", self.start) < self.start):
            return True
        match row.get("type"):
            case "response_item":
                return self._item(row["payload"])
            case "event_msg":
                return self._event(row["payload"])
            case "turn_context":
                self._turn(row["payload"])
                self.state["live"] = True
            case "compacted":
                self._compact(text.summary(row["payload"].get("message") or ""))
            case kind if kind not in _BOOKKEEPING:
                # The first versions wrote the model's items bare.
                return self._item(row)
        return True

    def take(self) -> Transcript:
        # Only where the open calls are, since a cursor may hold none of their text.
        self.state["calls"] = self._calls.places()
        return super().take()

    @cached_property
    def _calls(self) -> Calls:
        """The calls that an earlier reading left open are read again."""
        calls = Calls()
        for offset, wanted in self.state.get("calls", ()):
            with Lines(self.path, {"offset": offset}) as lines:
                row = next((row for row in lines if key(_payload(row)) == wanted), {})
            with suppress(AttributeError, KeyError, TypeError):  # it was reported the first time
                calls.feed(_payload(row), self._when(row.get("timestamp")), self._cwd, offset)
        return calls

    @property
    def _cwd(self) -> str | None:
        return self.state.get("cwd") or self.root

    def _when(self, timestamp: object) -> int:
        """The first versions dated only the session."""
        return moment(timestamp) or self.created or 0

    def _compact(self, summary: str) -> None:
        # Just before, since the summary itself is in the model's context.
        self.compacted = self._time and self._time - 1
        # It was logged as a reply first. As one, it could bring back what a pause withheld.
        last = self.messages[-1:]
        if last and last[0].role == "assistant" and text.summary(last[0].text) == summary:
            self.messages.pop()
        self._say("summary", summary)

    def _item(self, item: Json) -> bool | None:
        match item.get("type"):
            case "message":
                return self._message(item["role"], item["content"])
            case "function_call" | "custom_tool_call":
                if item["name"] in SHELLS and "arguments" in item:
                    self._say(
                        "command", text.command(item["arguments"]), string(item.get("call_id"))
                    )
                self._follow(item)
            case "local_shell_call":
                self._say("command", text.command(item["action"]), string(item.get("call_id")))
                self._follow(item)
            case "function_call_output" | "custom_tool_call_output":
                self._follow(item)
            case kind:
                return False if kind not in _ASIDES and holds_text(item) else None
        return True

    def _message(self, role: str, content: list[Json]) -> bool:
        parts = text.parts(content)
        if role == "assistant":
            self._once("assistant", text.prose("\n".join(parts)), preferred=True)
        elif role == "user":
            self._locate(parts)
            own = [part for part in parts if not text.is_context(part)]
            self._once("user", text.typed("\n".join(own)), preferred=False)
        return role in ("user", "assistant", "developer", "system") and bool(parts or not content)

    def _event(self, event: Json) -> bool | None:
        match event["type"]:
            case "user_message" if event.get("kind", "plain") in ("plain", None):
                self._once("user", text.typed(event["message"]), preferred=True)
            case "agent_message":
                self._once("assistant", text.prose(event["message"]), preferred=False)
            case "item_completed":
                return self._completed(event["item"])
            case "task_started" | "turn_started":
                self._end_turn()
                self._turn(event)
            case "task_complete" | "turn_complete" | "turn_aborted":
                self._end_turn()
                return None
            case "exec_command_end":
                self._ran(string(event.get("call_id")), event)
            case "patch_apply_end":
                self._follow(event)
            case "thread_name_updated" if event.get("thread_id") in (self.session, None):
                self.entitle(string(event.get("thread_name")) or "", self._time)
            case "thread_rolled_back":
                self._roll_back(event["num_turns"])
            case kind:
                return False if kind not in _ASIDES and holds_text(event) else None
        return True

    def _completed(self, item: Json) -> bool:
        match item["type"]:
            case "UserMessage":
                said = text.typed("\n".join(text.parts(item["content"])))
                self._once("user", said, preferred=True)
            case "AgentMessage":
                said = text.prose("\n".join(text.parts(item["content"])))
                self._once("assistant", said, preferred=False)
            case "CommandExecution":
                self._ran(string(item.get("id")), item)
            case "FileChange":
                self._follow(item)
            case kind if kind.endswith("Message"):
                return False
        return True

    def _ran(self, call: str | None, event: Json) -> None:
        if call and call.startswith(SCRIPTED):
            self._say("command", text.command(event), call)
        self._follow(event)

    def _follow(self, payload: Json) -> None:
        time = self._time or self._when(None)
        if call := self._calls.feed(payload, time, self._cwd, self.offset):
            self._ended(call)

    def _end_turn(self) -> None:
        for call in self._calls.end_turn():
            self._ended(call)

    def _ended(self, call: Call) -> None:
        """A call is a copy if the message before it is. It takes no part in counting prompts."""
        self.inherited = self.state.get("copied", False)
        self.cwd, self.copied, turn = call.cwd, self._may_be_copy(), self.state.get("turn_id")
        self.branch = self.first_branch if _is_within(call.cwd, self.root) else None
        for action in call.actions():
            name = f"{call.id} {checksum(action.command + action.path)}"
            action.id, action.mark = f"{name} {call.time}", turn and f"{turn} {name}"
            self.add(action)
        if call.answers:
            name = f"answers:{call.id}:{checksum(call.answers)}"
            message = Message(role="user", text=call.answers, time=self._time, activity=True)
            message.id, message.mark = f"{name}:{self._time}", turn and f"{turn}:{name}"
            self.add(message)

    def _turn(self, context: Json) -> None:
        for name in ("turn_id", "cwd"):
            if value := string(context.get(name)):
                self.state[name] = value
        self.root = self.root or self.state.get("cwd")

    def _locate(self, parts: list[str]) -> None:
        """The first versions name the folder only to the model."""
        if self.root is not None:
            return
        for part in parts:
            found = part.startswith("<environment_context>") and re.search("<cwd>([^<]+)<", part)
            if found:
                self._turn({"cwd": found[1]})

    def _once(self, role: Role, said: str, *, preferred: bool) -> None:
        """``state[role]`` is the last stand-in's checksum, then ``True`` once none is needed."""
        last = self.state.get(role)
        if not said or (last is True and not preferred):
            return
        # The two streams join a message's parts differently.
        seen = last is True or checksum("".join(said.split()))
        self.state[role] = preferred or seen
        if not (preferred and last is not True and last == seen):
            self._say(role, said)

    def _say(self, role: Role, said: str, name: str | None = None) -> None:
        if self.review and role == "user" and said.startswith(_REVIEWS):
            if not self.title:
                self.entitle("Code review", self._time)
            return
        if not said:
            return
        # A copy has a new time, but keeps its turn. Older logs' turns have no ids, and are counted.
        self.state["prompts"] = prompts = self.state.get("prompts", 0) + (role == "user")
        turn, content = self.state.get("turn_id", prompts), checksum(said)
        mark = f"{turn}:{role}:{content}"
        self.inherited = self.state["copied"] = self.has_original(mark)
        if role == "user" and self._time:
            self.state["asked"] = [*self.state.get("asked", ()), self._time][-REWINDABLE:]
        self.cwd, self.copied = self._cwd, self._may_be_copy()
        self.branch = self.first_branch if self.cwd == self.root else None
        message = Message(
            role=role,
            text=said,
            time=self._time,
            # Some providers number their calls afresh in each reply, so an id is not enough.
            id=f"{role}:{self._time}:{turn}:{name}:{content}",
            mark=mark if "turn_id" in self.state else None,
            author="agent" if said.startswith(text.PLAN_LEADS) else None,
        )
        self.add(message)

    def _may_be_copy(self) -> bool:
        if self.imported:
            return "live" not in self.state  # only turns that ran here have a context
        if not self.orphan:
            return False
        # Copies are written as the fork is made. Without turn ids, no mark would tell them later.
        age = (self._time or 0) - (self.created or 0)
        return age < _COPYING_MS or "turn_id" not in self.state

    def _roll_back(self, turns: int) -> None:
        asked = self.state.get("asked", [])
        if asked and turns > 0 and self._time:
            self.rewound.append((asked[-turns:][0], self._time))
            self.state["asked"] = asked[:-turns]


def _payload(row: Json) -> Json:
    """The item or event of a row, however it is wrapped."""
    match row:
        case {"payload": {"type": "item_completed", "item": dict(inner)}} | {
            "payload": dict(inner)
        }:
            return inner
    return row


def _is_within(folder: str | None, root: str | None) -> bool:
    if not (folder and root):
        return False
    return folder == root or folder.startswith((f"{root}/", f"{root}\\"))


class _Header(NamedTuple):
    cwd: str | None = None
    created: int | None = None
    parent: str | None = None
    forked: str | None = None
    #: The ordinal of a subagent's first record of its own.
    start: int = 0
    #: The host runs the thread for itself, over copies of other threads.
    chore: bool = False
    review: bool = False
    #: What a subagent was called. Its task is encrypted, so it has no prompt to take a title from.
    name: str | None = None
    remote: str | None = None
    branch: str | None = None
    commit: str | None = None


class _Marks(_Reader):
    """Collects the marks by which a copy of a rollout's messages would be known."""

    def __init__(self, path: Path, found: set[str]) -> None:
        super().__init__(path, "")
        self._found = found

    def has_original(self, *marks: str | None) -> bool:
        self._found.update(filter(None, marks))
        return True


def reader_of(path: Path, name: str, threads: Callable[[], Threads]) -> _Reader:
    """A reader that knows whose subagent the rollout is, and whose turns it copied."""
    header, threads = _header(path), cache(threads)
    thread, _, reverted = name.partition("_")

    def originals() -> set[str]:
        paths = _origins(path, header.forked, threads()) if header.forked else []
        if reverted:
            paths += [other for other in threads().get(thread, ()) if other.name < path.name]
        found: set[str] = set()
        for other in paths:
            with suppress(OSError):
                for _ in _Marks(other, found).read(other, {}):
                    pass
        return found

    rows = _Reader(path, thread, originals)
    rows.root, rows.created, rows.parent = header.cwd, header.created, header.parent
    rows.remote, rows.commit, rows.first_branch = header.remote, header.commit, header.branch
    rows.chore, rows.review = header.chore, header.review
    rows.entitle(header.name or "", header.created)
    if header.forked:
        rows.descend_from(Origin(session=header.forked))
        rows.orphan = header.forked not in threads()
    if header.start and (header.forked or header.parent) in threads():
        rows.start = header.start
    return rows


def _origins(path: Path, forked: str, threads: Threads) -> list[Path]:
    """Without the original, the earliest of its forks keeps the turns that they share."""
    if forked in threads:
        return [other for other in threads[forked] if other != path]
    siblings = []
    for other in (other for paths in threads.values() for other in paths):
        with suppress(OSError):
            if other.name < path.name and _header(other).forked == forked:
                siblings.append(other)
    return siblings


def _header(path: Path) -> _Header:
    stat = path.stat()
    return _read_header(path, stat.st_size, stat.st_mtime_ns)


@lru_cache(maxsize=8192)
def _read_header(path: Path, *_version: int) -> _Header:
    match first_row(path):
        case {"type": "session_meta", "payload": dict(meta)}:
            return _described(meta)
    return _Header()


def _described(meta: Json) -> _Header:
    parent, start = meta.get("parent_thread_id"), meta.get("subagent_history_start_ordinal")
    chore, git = False, meta["git"] if isinstance(meta.get("git"), dict) else {}
    match meta.get("source"):
        case {"subagent": {"thread_spawn": {"parent_thread_id": str(spawner)}}}:
            parent = parent or spawner
        case {"subagent": "compact" | "memory_consolidation" | {"other": "guardian"}}:
            chore = True
    return _Header(
        cwd=string(meta.get("cwd")),
        created=moment(meta.get("timestamp")),
        parent=string(parent),
        forked=string(meta.get("forked_from_id")),
        start=start if isinstance(start, int) else 0,
        chore=chore,
        review=meta.get("source") == {"subagent": "review"},
        name=(string(meta.get("agent_path")) or "").rpartition("/")[2] if parent else None,
        remote=string(git.get("repository_url")),
        branch=string(git.get("branch")),
        commit=string(git.get("commit_hash")),
    )
