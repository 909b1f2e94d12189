"""Kimi Code, the successor of Kimi CLI. Each agent of a session has a log of its own."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from memo_plugin.errors import MemoError
from memo_plugin.hosts import kimi_cli
from memo_plugin.hosts.config.client import Client
from memo_plugin.hosts.config.draft import Draft
from memo_plugin.hosts.config.hooks import HOOK_SECONDS, hook_line, memos_hooks
from memo_plugin.hosts.config.splice import Keys, add_lines, cut_lines
from memo_plugin.hosts.config.toml import Toml
from memo_plugin.hosts.readers.conversation import Command, Conversation
from memo_plugin.hosts.readers.fields import epoch, moment, string, text_of
from memo_plugin.hosts.readers.folders import chosen, entries
from memo_plugin.hosts.readers.tails import following
from memo_plugin.model import Detector, Dialect, Json, Log, Origin, Role, Setup, Source, Transcript

#: The agent that the person talks to.
_MAIN = "main"

_SHELL_TAGS = r"</?bash-(?:input|stdout|stderr)>"
_OWN_SHELL = "shell"

# The quotes within a logged text are escaped, so no text can pass for one of these rows.
_PROMPT = b'"type":"turn.prompt"'
_COMPACTION = b'"type":"context.apply_compaction"'
_CLEARING = b'"type":"context.clear"'

#: A hook's header, the blank line above it and the lines of its keys.
_TABLE = (
    r"(?m)^(?:\r?\n)?[ \t]*\[\[ *hooks *\]\].*\n?(?:(?:[ \t]*(?:#.*)?\r?\n)*[ \t]*\w+ *=.*\n?)*"
)


def _logs(root: Path) -> Iterator[Log]:
    for session, extra in kimi_cli.session_folders(root):
        for agent in entries(session / "agents"):
            yield from kimi_cli.wire_log(
                Path(agent), _agent_session(session.name, agent.name), extra
            )


def _agent_session(session: str, agent: str) -> str:
    """Memo's id for one agent of a session. Kimi numbers subagents afresh in each session."""
    return session if agent == _MAIN else f"{session}:{agent}"


class _Copies(Struct):
    """Which rows of a log came from elsewhere."""

    #: The rows before this time were copied by forking, with their times.
    forked: int = 0
    #: Those before this time were imported from Kimi CLI, which loses their times.
    imported: int = 0
    #: The agent began with its parent's messages, dated by its own start.
    seeded: bool = False


def _describe(talk: Conversation, folder: Path, agent: str) -> _Copies:
    """Take a session's folder, title and ancestors from its ``state.json``."""
    state = kimi_cli.load_state(folder)
    talk.cwd = string(state.get("cwd") or state.get("workDir"))
    talk.created = epoch(state.get("createdAt")) or moment(state.get("createdAt"))
    if agent != _MAIN:
        talk.parent = folder.name
    elif state.get("isCustomTitle") or state.get("titleKind") in ("custom", "generated"):
        talk.title = string(state.get("title"))  # any other is the start of the first prompt
    ancestors = _ancestors(folder, state)
    talk.origins = [Origin(session=_agent_session(name, agent)) for name in ancestors]
    copies = _Copies(forked=(talk.created or 0) if ancestors else 0)
    match state.get("custom"):
        case {"kimi_cli_session_id": str(original), "imported_at": imported}:
            talk.origins.append(Origin(session=original, source=kimi_cli.NAME))
            copies.imported = moment(imported) or 0
    agents = state.get("agents")
    match agents.get(agent) if isinstance(agents, dict) else None:
        case {"forkedFrom": str(other)}:
            talk.origins.append(Origin(session=_agent_session(folder.name, other)))
            copies.seeded = True
    return copies


def _ancestors(folder: Path, state: Json) -> list[str]:
    """All of them, since a fork of a fork also repeats what only the first session stores."""
    found: list[str] = []
    while (name := string(state.get("forkedFrom"))) and name not in found:
        found.append(name)
        try:
            state = kimi_cli.load_state(folder.parent / name)
        except (OSError, MemoError):
            break
    return found


def _read(log: Log, cursor: Json) -> Iterator[Transcript]:
    assert log.path
    talk = Conversation(log.key)
    reader = _Reader(talk, _describe(talk, log.path.parents[2], log.path.parent.name))
    for row in talk.rows(log.path):
        reader.take(row)
    yield talk.transcript(log, cursor, blank=reader.recognised)


class _Reader:
    def __init__(self, talk: Conversation, copies: _Copies) -> None:
        self.recognised = False
        self._talk, self._copies = talk, copies
        self._seeding = copies.seeded
        #: The times of the prompts that ``/undo`` can still take back.
        self._prompts: list[int | None] = []

    def take(self, row: Json) -> None:
        talk, time = self._talk, kimi_cli.time_of(row)
        imported = (time or 0) < self._copies.imported
        talk.copied = imported or self._seeding or (time or 0) < self._copies.forked
        if imported:
            time = None
        match row:
            case {"type": "metadata"}:
                self.recognised = True
                kimi_cli.check_version(talk, row)
                talk.created = epoch(row.get("created_at")) if talk.parent else talk.created
            case {"type": "turn.prompt"}:
                self._seeding = False
            case {"type": "context.append_message"}:
                self._message(row.get("message"), time)
            case {"type": "context.append_loop_event"}:
                self._event(row.get("event"), time)
            case {"type": "context.apply_compaction"}:
                summary = row.get("summary") or row.get("contextSummary")
                content = summary.get("content") if isinstance(summary, dict) else summary
                self._say("summary", text_of(content), time, None)
                talk.compacted, self._prompts = time and time - 1, []
            case {"type": "context.clear"}:
                talk.compacted, self._prompts = time, []
            case {"type": "context.undo", "count": int(count)} if count > 0:
                self._prompts, undone = self._prompts[:-count], self._prompts[-count:]
                if time and undone and undone[0]:
                    talk.rewound.append((undone[0], time))

    def _message(self, message: Any, time: int | None) -> None:
        match message:
            case {"role": "user", "content": list(content)}:
                self._prompt(content, message.get("origin"), time, message.get("id"))
            case {"origin": {"kind": "hook_result"}} | {"role": "system"}:
                pass
            case {"role": "assistant", "content": content}:
                self._say("assistant", text_of(content), time, None)
                calls = message.get("toolCalls")
                for call in calls if isinstance(calls, list) else ():
                    kimi_cli.begin_call(self._talk, call, time)
            case {"role": "tool", "toolCallId": str(call)}:
                output = text_of(message.get("content"))
                failed = bool(message.get("isError")) or output.startswith("<system>ERROR")
                kimi_cli.end_call(self._talk, call, output, time, failed=failed)
            case _:
                self._talk.unknown("a message")

    def _prompt(self, content: list[Any], origin: Any, time: int | None, id: Any) -> None:
        origin = origin if isinstance(origin, dict) else {"kind": "user"}
        match origin:
            case {"kind": "user"} | {"kind": "system_trigger", "name": "subagent"}:
                # The text of each skill that the prompt names comes first, as a block of its own.
                skills = origin.get("skillActivations")
                text = kimi_cli.typed(content[len(skills) if isinstance(skills, list) else 0 :])
            case {"kind": "skill_activation" | "plugin_command", "trigger": "user-slash"}:
                name = origin.get("skillName") or origin.get("commandName") or ""
                text = f"/{name} {origin.get('skillArgs') or origin.get('commandArgs') or ''}"
            case {"kind": "shell_command"}:
                self._own_command(text_of(content), origin, time)
                return
            case _:
                return
        self._say("user", text, time, id)
        if not origin.get("inTurn"):
            self._prompts.append(time)

    def _own_command(self, logged: str, origin: Json, time: int | None) -> None:
        """The person ran it in shell mode."""
        import html  # slow to import

        text = html.unescape(re.sub(_SHELL_TAGS, "\n", logged)).strip()
        if origin.get("phase") == "input":
            self._talk.called(_OWN_SHELL, Command(text), time)
        else:
            kimi_cli.end_call(
                self._talk, _OWN_SHELL, text, time, failed=bool(origin.get("isError"))
            )

    def _event(self, event: Any, time: int | None) -> None:
        match event:
            case {"type": "content.part", "part": part}:
                self._say("assistant", text_of([part]), time, event.get("uuid"))
            case {"type": "tool.call", "toolCallId": str(call), "name": name}:
                self._talk.called(call, kimi_cli.work(name, event.get("args")), time)
            case {"type": "tool.result", "toolCallId": str(call), "result": dict(result)}:
                output = text_of(result.get("output"))
                kimi_cli.end_call(
                    self._talk, call, output, time, failed=bool(result.get("isError"))
                )
            case {"type": "content.part" | "tool.call" | "tool.result"}:
                self._talk.unknown("an event")

    def _say(self, role: Role, text: str, time: int | None, mark: Any) -> None:
        id = self._talk.numbered(f"{role} {time}")
        self._talk.said(role, text, time, id=id, mark=string(mark))


def _hook_event(job: str, sent: Json) -> Json | None:
    """A start, if this prompt is the first of its session or since the context was emptied.

    Only the hook that follows a prompt can add text, so it gives the brief.
    """
    prompt, compaction, clearing = _last_rows(str(sent.get("session_id")))
    if prompt > max(compaction, clearing):
        return None
    return sent | {"source": "compact" if compaction > clearing else "startup"}


def _hook_answer(job: str, sent: Json, text: str) -> str:
    return json.dumps({"message": text})


def _last_rows(session: str) -> tuple[int, int, int]:
    """Where in the session's log each kind of row last stands, or -1."""
    import glob
    import mmap

    root = str(_folder())
    pattern = f"{glob.escape(root)}/sessions/*/{glob.escape(session)}/agents/main/wire.jsonl"
    for path in filter(os.path.getsize, glob.glob(pattern)):
        with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as log:
            return log.rfind(_PROMPT), log.rfind(_COMPACTION), log.rfind(_CLEARING)
    return -1, -1, -1


def _folder() -> Path:
    return chosen("KIMI_CODE_HOME") or Path.home() / ".kimi-code"


class _HookList(Toml):
    """Adds and cuts whole items of ``hooks``, which is ``[[hooks]]`` tables or an inline list."""

    def _insert(self, keys: Keys, value: Any) -> str:
        import tomlkit

        if len(keys) > 2:
            return super()._insert(keys, value)
        hook = value[0] if isinstance(value, list) else value
        document = tomlkit.parse(self.text)
        if isinstance(listed := document.get("hooks"), tomlkit.items.Array):
            table = tomlkit.inline_table()
            table.update(hook)
            listed.append(table)
            return document.as_string()
        lines = ["[[hooks]]", *tomlkit.dumps(hook).removesuffix("\n").split("\n")]
        lines = ["", *lines] if self.text else lines
        return add_lines(self.text, len(self.text), lines, self.newline)

    def _cut(self, keys: Keys) -> str:
        import tomlkit

        document, at = tomlkit.parse(self.text), int(keys[1])
        if isinstance(listed := document.get("hooks"), tomlkit.items.Array):
            del listed[at]
            return document.as_string()
        tables = list(re.finditer(_TABLE, self.text))
        # An unchanged text is refused as an edit that cannot be made safely.
        return cut_lines(self.text, *tables[at].span()) if at < len(tables) else self.text


class _Hooks:
    advice = (
        "Kimi Code lets a hook add text only to a prompt. So Memo gives its brief with the first "
        "prompt, and no warning before an edit or hint after a failure.",
    )

    @staticmethod
    def file() -> Path:
        return _folder() / "config.toml"

    def write(self, draft: Draft, setup: Setup, host: str) -> None:
        command = hook_line(setup, "start", host)
        with draft.editing(self.file(), _HookList, "register Memo's hook") as config:
            count, found = len(config.section(("hooks",), list)), memos_hooks(config, ("hooks",))
            for place in found:
                config.update(place, {"command": command})
            if setup.hooks and not found:
                hook = {"event": "UserPromptSubmit", "command": command}
                config.put(("hooks", count), hook | {"timeout": HOOK_SECONDS})

    def remove(self, draft: Draft) -> None:
        with draft.editing(self.file(), _HookList, "remove Memo's hook") as config:
            for place in reversed(memos_hooks(config, ("hooks",))):
                config.remove(place)


SOURCE = Source(
    name="kimi",
    logs=_logs,
    read=_read,
    version=2,
    folder="~/.kimi-code",
    variable="KIMI_CODE_HOME",
    resume=("kimi", "--session", "{id}"),
    detector=Detector(tail=following(kimi_cli.follow_turn)),
)


# Both programs are called kimi, so only a folder tells which of them is installed.
HOST = Client(
    name="kimi",
    title="Kimi Code",
    signs=lambda: [_folder()],
    files=lambda: [_folder() / "mcp.json"],
    hooks=_Hooks(),
    dialect=Dialect(event=_hook_event, answer=_hook_answer),
).host("kimi-code")
