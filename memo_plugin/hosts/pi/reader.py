"""Reads a pi session of format 1 to 3. pi rewrites an older log when it opens it."""

import re
from collections.abc import Iterator
from typing import Any

from memo_plugin.hosts.pi import lineage
from memo_plugin.hosts.readers.conversation import Command, Conversation, Rewrite
from memo_plugin.hosts.readers.fields import moment, string, text_of, without_tags
from memo_plugin.model import Json, Log, Role, Transcript

_FORMATS = (1, 2, 3)
_STATUS = re.compile(r"^Command exited with code (-?\d{1,10})$", re.MULTILINE)
_SKILL = re.compile(r'<skill name="([^"\n]+)" location=')
#: Messages that pi or an extension wrote for the model.
_UNSAID = ("system", "custom", "hookMessage", "branchSummary", "compactionSummary")


def read(log: Log, cursor: Json) -> Iterator[Transcript]:
    assert log.path
    talk = Conversation(log.session or log.key)
    reader = _Reader(talk)
    for row in talk.rows(log.path):
        reader.take(row)
    talk.rewound, talk.compacted = reader.tree.abandoned(), reader.tree.compacted()
    yield talk.transcript(log, cursor, blank=True)


class _Reader:
    def __init__(self, talk: Conversation) -> None:
        self.tree = lineage.Tree()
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
        talk.origins = lineage.origins(header)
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
        if failed and (found := list(_STATUS.finditer(output))):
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
    text = without_tags(prompt, "skill|file")
    skill = _SKILL.match(prompt)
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
