"""The pi coding agent, whose logs are ``sessions/--<folder>--/<time>_<id>.jsonl``.

They have format 1 to 3, and pi rewrites an older one when it opens it. ``pi.js`` runs the hooks.
"""

import json
import os
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path, PureWindowsPath
from typing import Any

from msgspec import Struct

from memo_plugin.hosts.config.client import Client
from memo_plugin.hosts.config.hooks import HOOK_SECONDS, ScriptHooks
from memo_plugin.hosts.readers.conversation import Command, Conversation, Rewrite
from memo_plugin.hosts.readers.fields import moment, string, text_of, without_tags
from memo_plugin.hosts.readers.folders import chosen, log_of, walk
from memo_plugin.hosts.readers.jsonl import first_row
from memo_plugin.hosts.readers.tails import Turn, following
from memo_plugin.model import Detector, Json, Log, Origin, Role, Setup, Source, Transcript

_FORMATS = (1, 2, 3)
_STATUS = r"(?m)^Command exited with code (-?\d{1,10})$"
_SKILL = r'<skill name="([^"\n]+)" location='
#: Messages that pi or an extension wrote for the model.
_UNSAID = ("system", "custom", "hookMessage", "branchSummary", "compactionSummary")


def _session_folders() -> list[Path]:
    """A folder that this variable names holds the logs directly."""
    chosen = os.environ.get("PI_CODING_AGENT_SESSION_DIR")
    return [Path(chosen).expanduser().resolve()] if chosen else []


def _logs(root: Path) -> Iterator[Log]:
    folder = root if root in _session_folders() else root / "sessions"
    os.stat(folder)
    for entry in walk(folder, depth=1):
        if entry.name.endswith(".jsonl") and (log := log_of(entry, entry.name)):
            log.session = _session_in(entry.name)
            yield log


def _session_in(name: str) -> str | None:
    """The id in the name of a log. It may itself hold underscores."""
    return name.removesuffix(".jsonl").partition("_")[2] or None


def _read(log: Log, cursor: Json) -> Iterator[Transcript]:
    assert log.path
    talk = Conversation(log.session or log.key)
    reader = _Reader(talk)
    for row in talk.rows(log.path):
        reader.take(row)
    talk.rewound, talk.compacted = reader.tree.abandoned(), reader.tree.compacted()
    yield talk.transcript(log, cursor, blank=True)


class _Reader:
    def __init__(self, talk: Conversation) -> None:
        self.tree = _Tree()
        self._talk = talk
        self._begun = False

    def take(self, row: Json) -> None:
        talk, time = self._talk, moment(row.get("timestamp"))
        if row.get("type") == "session":
            self._begin(row, time)
            return
        if not self._begun:
            talk.unknown("the header")
            return
        self.tree.add(row, time or 0)
        # A fork's entries keep their times, and its header has the time of forking.
        talk.copied = bool(talk.origins) and (time or 0) < (talk.created or 0)
        match row:
            case {"type": "message"}:
                self._message(row, time)
            case {"type": "compaction" | "branch_summary", "summary": str(summary)}:
                self._say("summary", summary, row, time)
            case {"type": "session_info"}:
                talk.title = string(row.get("name"))

    def _begin(self, header: Json, time: int | None) -> None:
        talk, self._begun = self._talk, True
        talk.session = string(header.get("id")) or talk.session
        talk.cwd, talk.created = string(header.get("cwd")), time
        talk.origins = _origins(header)
        if header.get("version", 1) not in _FORMATS:
            talk.unknown("the header")

    def _message(self, row: Json, time: int | None) -> None:
        message: Any = row.get("message")
        match message:
            case {"role": "user", "content": str() | list() as content}:
                self._say("user", _typed(text_of(content)), row, time)
            case {"role": "assistant", "content": str() | list() as content}:
                self._say("assistant", text_of(content), row, time)
                for block in content if isinstance(content, list) else ():
                    match block:
                        case {"type": "toolCall", "id": str(call), "name": name}:
                            self._talk.called(call, _work(name, block.get("arguments")), time)
            case {"role": "toolResult", "toolCallId": str(call)}:
                self._result(call, message, time)
            case {"role": "bashExecution", "command": str(command)}:
                self._own_command(command, message, time)
            case {"role": role} if role in _UNSAID:
                pass
            case _:
                self._talk.unknown("a message")

    def _result(self, call: str, message: Json, time: int | None) -> None:
        output, status = text_of(message.get("content")), None
        # Early versions did not flag a failed command as an error.
        failed = bool(message.get("isError")) or output.startswith("Command failed\n")
        if failed and (found := list(re.finditer(_STATUS, output))):
            output, status = output[: found[-1].start()], int(found[-1][1])
        self._talk.answered(call, output, time, failed=failed, exit=status)

    def _own_command(self, command: str, message: Json, time: int | None) -> None:
        """The person ran it with ``!``. With ``!!`` they chose to keep it from the model."""
        if not message.get("excludeFromContext"):
            code, output = message.get("exitCode"), text_of(message.get("output"))
            status = code if isinstance(code, int) else None
            self._talk.ran(self._name("shell", time), command, time, exit=status, output=output)

    def _say(self, role: Role, text: str, row: Json, time: int | None) -> None:
        mark = f"{row['id']} {time}" if row.get("id") else None
        self._talk.said(role, text, time, id=self._name(role, time), mark=mark)

    def _name(self, kind: str, time: int | None) -> str:
        """Not the entry's id, which an entry of format 1 gains only when the log is upgraded."""
        return self._talk.numbered(f"{kind} {time}")


def _typed(prompt: str) -> str:
    """pi puts the text of a skill, or of files named with ``@``, before what was typed."""
    text = without_tags(prompt, "(?:skill|file)(?= name=)")
    skill = re.match(_SKILL, prompt)
    return f"/skill:{skill[1]} {text}" if skill else text


def _work(tool: Any, arguments: Any) -> Command | Rewrite | None:
    match tool, arguments:
        case "bash" | "powershell", {"command": str(command)}:
            return Command(command)
        case "write", {"path": str(path)}:
            return Rewrite(path, [("", arguments.get("content"))])
        case "edit", {"path": str(path)}:
            listed = arguments.get("edits")
            edits = [one for one in listed if isinstance(one, dict)] if type(listed) is list else []
            pairs = [(one.get("oldText"), one.get("newText")) for one in edits or [arguments]]
            return Rewrite(path, pairs)
    return None


class _Entry(Struct):
    time: int
    #: Positions in the log. A compaction has the first entry that it kept.
    parent: int | None
    kept: int | None


class _Tree:
    """The entries of one log. The last one and its ancestors are the conversation as it stands."""

    def __init__(self) -> None:
        self._entries: list[_Entry] = []
        self._positions: dict[str | None, int] = {}

    def add(self, row: Json, time: int) -> None:
        at = len(self._entries)
        # Format 1 has no parents, and damage may have taken one. Neither abandons anything.
        parent = self._positions.get(string(row.get("parentId")), at - 1 if at else None)
        if row.get("parentId", "") is None:
            parent = None
        kept = None
        if row.get("type") == "compaction":
            kept = self._positions.get(string(row.get("firstKeptEntryId")), at)
            # Format 1 gives a line's number, counting the header as 0.
            if isinstance(line := row.get("firstKeptEntryIndex"), int) and 0 < line <= at:
                kept = line - 1
        if name := string(row.get("id")):
            self._positions[name] = at
        self._entries.append(_Entry(time, parent, kept))

    def _standing(self) -> Iterator[int]:
        at = len(self._entries) - 1 if self._entries else None
        while at is not None:
            yield at
            at = self._entries[at].parent

    def abandoned(self) -> list[tuple[int, int]]:
        """The spans of time that were spent on other branches."""
        standing, spans = set(self._standing()), []
        for stands, run in groupby(range(len(self._entries)), standing.__contains__):
            times = [self._entries[at].time for at in run if self._entries[at].time]
            if times and not stands:
                spans.append((min(times), max(times)))
        return spans

    def compacted(self) -> int | None:
        """Up to when the model sees only a summary."""
        for at in self._standing():
            if (kept := self._entries[at].kept) is not None:
                return max(0, self._entries[kept].time - 1)
        return None


def _origins(header: Json) -> list[Origin]:
    """Every ancestor, since a fork of a fork also repeats what only the first session stores."""
    found: dict[str, Origin] = {}
    while (path := string(header.get("parentSession") or header.get("branchedFrom"))) and (
        path not in found
    ):
        header = _header(Path(path))
        # A Windows path understands both separators.
        name = string(header.get("id")) or _session_in(PureWindowsPath(path).name) or path
        found[path] = Origin(session=name)
    return list(found.values())


def _header(path: Path) -> Json:
    try:
        return first_row(path) if path.is_file() else {}
    except OSError:
        return {}


def _follow_turn(turn: Turn, row: Json) -> None:
    time = moment(row.get("timestamp")) or 0
    match row.get("message"):
        case {"role": "assistant", "stopReason": "toolUse", "content": list(blocks)}:
            for block in blocks:
                match block:
                    case {"type": "toolCall", "id": str(call), "name": str(name)}:
                        turn.call(call, name, block.get("arguments"), time)
        case {"role": "assistant"}:
            turn.end(time)
        case {"role": "toolResult", "toolCallId": str(call)}:
            turn.answer(call)


def _folder() -> Path:
    return chosen("PI_CODING_AGENT_DIR") or Path.home() / ".pi" / "agent"


def _extension(setup: Setup, host: str) -> str:
    settings = {"python": setup.python, "home": str(setup.home), "seconds": HOOK_SECONDS}
    template = Path(__file__).with_name("pi.js").read_text("utf-8")
    return template.replace("SETTINGS", json.dumps(settings))


SOURCE = Source(
    name="pi",
    logs=_logs,
    read=_read,
    version=2,
    folder="~/.pi/agent",
    variable="PI_CODING_AGENT_DIR",
    more_folders=_session_folders,
    resume=("pi", "--session", "{id}"),
    detector=Detector(tail=following(_follow_turn)),
)


HOST = Client(
    name="pi",
    title="pi",
    # Not its program, since other programs have so short a name.
    signs=lambda: [_folder()],
    files=lambda: [_folder() / "mcp.json"],
    # Otherwise only the model's scripts can call the tools.
    fresh={"exposure": "direct"},
    hooks=ScriptHooks(file=lambda: _folder() / "extensions" / "memo.js", text=_extension),
).host()
