"""Reads a task, which is the list of messages that the model was sent."""

import re
from contextlib import suppress
from pathlib import Path

import msgspec

from memo_plugin.errors import MemoError
from memo_plugin.hosts.cline import task_tools as tools
from memo_plugin.hosts.cline.task_xml import Use, inside, split_call
from memo_plugin.hosts.readers.conversation import Conversation
from memo_plugin.hosts.readers.fields import blocks, epoch, string, texts, without_tags
from memo_plugin.hosts.readers.jsonl import load_json
from memo_plugin.model import Json, Log, Transcript

#: The tools by which the agent speaks to the person, and the argument that holds its words.
_SPEECH = {
    "attempt_completion": "result",
    "ask_followup_question": "question",
    "plan_mode_respond": "response",
    "plan_mode_response": "response",
}
_TYPED = re.compile(r"<(task|user_message|feedback|answer)>")
#: How the extension introduces a person's words where it does not begin with their tag.
_LEAD = re.compile(
    r"The user (?:has provided|provided|denied|approved)|\[TASK RESUMPTION\]"
    r"|New (?:instructions|message)|You seem to be having trouble|\[The user has switched"
)
_HEADER = re.compile(r"\[[a-z_]+(?: .{0,4000}?)?\] Result:\s*", re.DOTALL)
#: Feedback that came with an approval is put before the tool's own result.
_APPROVAL = re.compile(r'(?s)\A(?:The user approved.*?</feedback>|\{"status":"approved"[^\n]*)\s*')
_FOLDER = re.compile(r"(?m)^# Current Work(?:ing|space) Directory \((.+)\) Files")
_ADDED = "environment_details|hook_context"


def transcript(log: Log, path: Path, cursor: Json) -> Transcript:
    rows, task = load_json(path), path.parent
    # Cline names a task by the time at which it began.
    created = epoch(int(task.name)) if re.fullmatch(r"[0-9]{13}", task.name) else None
    conversation = Conversation(task.name, created=created)
    if not isinstance(rows, list):
        conversation.unknown("the task")
        return conversation.transcript(log, cursor)
    item = _history_item(task)
    conversation.parent = string(item.get("parentTaskId"))
    conversation.cwd = string(item.get("workspace") or item.get("cwdOnTaskInitialization"))
    reader = _Reader(conversation)
    for number, row in enumerate(rows):
        reader.follow(number, row)
    reader.give_up_waiting()
    read = conversation.transcript(log, cursor, blank=True)
    # Older versions of Roo drop what they summarise, which should stay stored.
    read.whole &= not any(isinstance(row, dict) and _drops(row) for row in rows)
    return read


def _drops(row: Json) -> bool:
    return bool(row.get("isSummary")) and "condenseId" not in row


def _history_item(task: Path) -> Json:
    """Roo keeps it with the task, and Cline in one list. The oldest versions have neither."""
    with suppress(FileNotFoundError):
        if isinstance(item := load_json(task / "history_item.json"), dict):
            return item
    with suppress(FileNotFoundError, MemoError):
        for item in blocks(load_json(task.parents[1] / "state" / "taskHistory.json")):
            if item.get("id") == task.name:
                return item
    return {}


class _Reader:
    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._waiting: dict[str, Use] = {}
        #: The waiting call that was written as XML, whose result comes as plain text.
        self._written: Use | None = None

    def follow(self, number: int, row: object) -> None:
        time = epoch(row.get("ts")) if isinstance(row, dict) else None
        match row:
            case {"type": "reasoning"} | {"isTruncationMarker": True}:
                pass
            case {"isSummary": True, "content": content}:
                # Further blocks remind the model of files and commands.
                self._conversation.said("summary", "".join(texts(content)[:1]), time)
                self._conversation.compacted = time
            case {"role": "assistant", "content": str() | list() as content}:
                self.give_up_waiting()
                self._assistant(blocks(content), str(time or number), time)
            case {"role": "user", "content": str() | list() as content}:
                self._user(blocks(content), time)
            case _:
                self._conversation.unknown("a message")

    def give_up_waiting(self) -> None:
        for use in self._waiting.values():
            tools.tell(self._conversation, use, "", None)
        self._waiting, self._written = {}, None

    def _assistant(self, content: list[Json], key: str, time: int | None) -> None:
        text = without_tags("\n\n".join(texts(content)), "thinking|think")
        uses = [
            Use(str(one.get("id")), str(one.get("name")), one["input"], time)
            for one in content
            if one.get("type") == "tool_use" and isinstance(one.get("input"), dict)
        ]
        if not uses:
            text, name, arguments = split_call(text)
            if name:
                uses = [written := Use(key, name, arguments, time)]
                self._written = written
        spoken = (use.arguments.get(_SPEECH[use.name]) for use in uses if use.name in _SPEECH)
        prose = text.partition("[Response interrupted")[0]
        parts = [part.strip() for part in (prose, *spoken) if isinstance(part, str)]
        self._conversation.said("assistant", "\n\n".join(filter(None, parts)), time)
        self._waiting = {use.id: use for use in uses}

    def _user(self, content: list[Json], time: int | None) -> None:
        for one in content:
            if one.get("type") == "tool_result":
                use = self._waiting.get(str(one.get("tool_use_id")))
                self._result(use, texts(one.get("content")), time)
        plain = texts(content)
        for text in plain:
            details = text.partition("<environment_details>")[2]
            if not self._conversation.cwd and (folder := _FOLDER.search(details)):
                self._conversation.cwd = folder[1]
        plain = [text for one in plain if (text := without_tags(one, _ADDED))]
        if plain and _HEADER.match(plain[0]):
            self._result(self._written, plain, time)
        else:
            for text in plain:
                self._typed(text, time, bare=True)

    def _result(self, use: Use | None, parts: list[str], time: int | None) -> None:
        parts = [text for one in parts if (text := _without_header(one))]
        if use and self._waiting.pop(use.id, None):
            outcome = _APPROVAL.sub("", "\n".join(parts))
            tools.tell(self._conversation, use, outcome, time)
        for part in parts:
            # A file that was read, or a command's output, may begin with any tag.
            self._typed(part, time, bare=use is None or use.name in _SPEECH)

    def _typed(self, text: str, time: int | None, *, bare: bool) -> None:
        """Keep a person's words. What follows their tag is the text of the files they named."""
        if text.startswith('{"status":'):
            with suppress(msgspec.DecodeError):
                reply = msgspec.json.decode(text.partition("\n")[0])
                if reply["status"] in ("approved", "denied", "guidance"):
                    self._conversation.said("user", string(reply.get("feedback")) or "", time)
            return
        found = _TYPED.search(text) if _LEAD.match(text) else _TYPED.match(text) if bare else None
        if found and (words := inside(text, found[1])):
            self._conversation.said("user", words, time, activity=found[1] == "answer")


def _without_header(text: str) -> str:
    return text[found.end() :] if (found := _HEADER.match(text)) else text
