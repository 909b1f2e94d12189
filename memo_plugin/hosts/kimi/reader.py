"""Reads the log of one agent of a Kimi Code session."""

import html
import re
from collections.abc import Iterator
from typing import Any

from memo_plugin.hosts.kimi import rows, state
from memo_plugin.hosts.readers.conversation import Command, Conversation
from memo_plugin.hosts.readers.fields import epoch, string, text_of
from memo_plugin.model import Json, Log, Role, Transcript

_SHELL_TAGS = re.compile(r"</?bash-(?:input|stdout|stderr)>")
_OWN_SHELL = "shell"


def read(log: Log, cursor: Json) -> Iterator[Transcript]:
    assert log.path
    talk = Conversation(log.key)
    reader = _Reader(talk, state.describe(talk, log.path.parents[2], log.path.parent.name))
    for row in talk.rows(log.path):
        reader.take(row)
    yield talk.transcript(log, cursor, blank=reader.recognised)


class _Reader:
    def __init__(self, talk: Conversation, copies: state.Copies) -> None:
        self.recognised = False
        self._talk, self._copies = talk, copies
        self._seeding = copies.seeded
        #: The times of the prompts that ``/undo`` can still take back.
        self._prompts: list[int | None] = []

    def take(self, row: Json) -> None:
        talk, time = self._talk, rows.time_of(row)
        imported = (time or 0) < self._copies.imported
        talk.copied = imported or self._seeding or (time or 0) < self._copies.forked
        if imported:
            time = None
        match row:
            case {"type": "metadata"}:
                self.recognised = True
                rows.check_version(talk, row)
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
                    rows.begin(self._talk, call, time)
            case {"role": "tool", "toolCallId": str(call)}:
                output = text_of(message.get("content"))
                failed = bool(message.get("isError")) or output.startswith("<system>ERROR")
                rows.end(self._talk, call, output, time, failed=failed)
            case _:
                self._talk.unknown("a message")

    def _prompt(self, content: list[Any], origin: Any, time: int | None, id: Any) -> None:
        origin = origin if isinstance(origin, dict) else {"kind": "user"}
        match origin:
            case {"kind": "user"} | {"kind": "system_trigger", "name": "subagent"}:
                # The text of each skill that the prompt names comes first, as a block of its own.
                skills = origin.get("skillActivations")
                text = rows.typed(content[len(skills) if isinstance(skills, list) else 0 :])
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
        text = html.unescape(_SHELL_TAGS.sub("\n", logged)).strip()
        if origin.get("phase") == "input":
            self._talk.called(_OWN_SHELL, Command(text), time)
        else:
            rows.end(self._talk, _OWN_SHELL, text, time, failed=bool(origin.get("isError")))

    def _event(self, event: Any, time: int | None) -> None:
        match event:
            case {"type": "content.part", "part": part}:
                self._say("assistant", text_of([part]), time, event.get("uuid"))
            case {"type": "tool.call", "toolCallId": str(call), "name": name}:
                self._talk.called(call, rows.work(name, event.get("args")), time)
            case {"type": "tool.result", "toolCallId": str(call), "result": dict(result)}:
                output = text_of(result.get("output"))
                rows.end(self._talk, call, output, time, failed=bool(result.get("isError")))
            case {"type": "content.part" | "tool.call" | "tool.result"}:
                self._talk.unknown("an event")

    def _say(self, role: Role, text: str, time: int | None, mark: Any) -> None:
        id = self._talk.numbered(f"{role} {time}")
        self._talk.said(role, text, time, id=id, mark=string(mark))
