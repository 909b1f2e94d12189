"""The tasks of Cline's editor extension, which Roo and the older Kilo have too.

A task is ``tasks/<id>/api_conversation_history.json``: the messages that the model was sent. A call
may be written in them as XML, and its result is reported in prose.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from memo_plugin.errors import MemoError
from memo_plugin.hosts.readers.conversation import Conversation
from memo_plugin.hosts.readers.fields import (
    blocks,
    epoch,
    first_string,
    string,
    texts,
    without_tags,
)
from memo_plugin.hosts.readers.folders import entries, extension_profiles, log_of
from memo_plugin.hosts.readers.jsonl import load_json
from memo_plugin.model import Json, Log, Transcript

HISTORY = "api_conversation_history.json"

#: The tools by which the agent speaks to the person, and the argument that holds its words.
_SPEECH = {
    "attempt_completion": "result",
    "ask_followup_question": "question",
    "plan_mode_respond": "response",
    "plan_mode_response": "response",
}
_TYPED = r"<(task|user_message|feedback|answer)>"
#: How the extension introduces a person's words where it does not begin with their tag.
_LEAD = (
    r"The user (?:has provided|provided|denied|approved)|\[TASK RESUMPTION\]"
    r"|New (?:instructions|message)|You seem to be having trouble|\[The user has switched"
)
_HEADER = r"(?s)\[[a-z_]+(?: .{0,4000}?)?\] Result:\s*"
#: Feedback that came with an approval is put before the tool's own result.
_APPROVAL = r'(?s)\A(?:The user approved.*?</feedback>|\{"status":"approved"[^\n]*)\s*'
_FOLDER = r"(?m)^# Current Work(?:ing|space) Directory \((.+)\) Files"
_ADDED = "environment_details|hook_context"

#: Every tool's name has an underscore, which the tags of HTML lack.
_CALL = r"(?m)^[ \t]*<([a-z]+(?:_[a-z]+)+)>(?=\s*<)"
#: These hold a file's text, which may itself have any tag, so they are taken out first.
_BULKY = ("args", "content", "diff", "input", "patch")
_PLAIN = ("command", "path", "search", "replace", "result", "response", "question")

_EDITORS = (
    "write_to_file",
    "replace_in_file",
    "apply_diff",
    "insert_content",
    "edit",
    "search_and_replace",
    "search_replace",
    "edit_file",
)
_SAVED = (
    r"(?m)successfully (?:saved|applied|inserted)|^The user made the following updates"
    r'|<operation>|"operation": ?"(?:created|modified)"|^Successfully '
)
_FAILED = r'The tool execution failed|The user denied|\{"status":"(?:error|denied)"'
_ENDED = r"Command (?:executed|failed)"
_STATUS = r"[Ee]xit code:? (-?\d+)"
_OUTPUT = r"(?m)^(?:Output|Preview):\n"
_MARKER = r"[<-]{3,} SEARCH>?|={3,}|[>+]{3,} REPLACE>?"
#: Roo puts these between a block's first marker and its text.
_POSITION = r":(?:start|end)_line: ?\d+|-------"


class _Use(Struct):
    """A call of a tool."""

    id: str
    name: str
    arguments: Json
    time: int | None


def storages(extension: str) -> list[Path]:
    """Where an extension would keep its files in each editor that can run it."""
    return [profile / "globalStorage" / extension for profile in extension_profiles()]


def logs(storage: Path) -> Iterator[Log]:
    for task in entries(storage / "tasks"):
        if log := log_of(Path(task.path, HISTORY), f"tasks/{task.name}"):
            log.session = task.name
            yield log


def read(log: Log, cursor: Json) -> Iterator[Transcript]:
    assert log.path
    rows, task = load_json(log.path), log.path.parent
    # Cline names a task by the time at which it began.
    created = epoch(int(task.name)) if re.fullmatch(r"[0-9]{13}", task.name) else None
    conversation = Conversation(task.name, created=created)
    if not isinstance(rows, list):
        conversation.unknown("the task")
        yield conversation.transcript(log, cursor)
        return
    item = _history_item(task)
    conversation.parent = string(item.get("parentTaskId"))
    conversation.cwd = string(item.get("workspace") or item.get("cwdOnTaskInitialization"))
    reader = _Reader(conversation)
    for number, row in enumerate(rows):
        reader.follow(number, row)
    reader.give_up_waiting()
    yield conversation.transcript(log, cursor, blank=True)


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
        self._waiting: dict[str, _Use] = {}
        #: The waiting call that was written as XML, whose result comes as plain text.
        self._written: _Use | None = None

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
            _tell(self._conversation, use, "", None)
        self._waiting, self._written = {}, None

    def _assistant(self, content: list[Json], key: str, time: int | None) -> None:
        text = without_tags("\n\n".join(texts(content)), "thinking|think")
        uses = [
            _Use(str(one.get("id")), str(one.get("name")), one["input"], time)
            for one in content
            if one.get("type") == "tool_use" and isinstance(one.get("input"), dict)
        ]
        if not uses:
            text, name, arguments = _split_call(text)
            if name:
                uses = [written := _Use(key, name, arguments, time)]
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
            if not self._conversation.cwd and (folder := re.search(_FOLDER, details)):
                self._conversation.cwd = folder[1]
        plain = [text for one in plain if (text := without_tags(one, _ADDED))]
        if plain and re.match(_HEADER, plain[0]):
            self._result(self._written, plain, time)
        else:
            for text in plain:
                self._typed(text, time, bare=True)

    def _result(self, use: _Use | None, parts: list[str], time: int | None) -> None:
        parts = [text for one in parts if (text := _without_header(one))]
        if use and self._waiting.pop(use.id, None):
            outcome = re.sub(_APPROVAL, "", "\n".join(parts))
            _tell(self._conversation, use, outcome, time)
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
        found = (
            re.search(_TYPED, text)
            if re.match(_LEAD, text)
            else re.match(_TYPED, text)
            if bare
            else None
        )
        if found and (words := _element(text, found[1])):
            self._conversation.said("user", words, time, activity=found[1] == "answer")


def _element(text: str, tag: str) -> str | None:
    """The content of the first such element. The person may have typed the same tag in it."""
    depth = start = 0
    for found in re.finditer(f"<(/?){tag}>", text):
        start = start or found.end()
        depth += -1 if found[1] else 1
        if not depth:
            return text[start : found.start()]
    return _inside(text, tag)


def _without_header(text: str) -> str:
    return text[found.end() :] if (found := re.match(_HEADER, text)) else text


def _inside(text: str, tag: str, *, outermost: bool = False) -> str | None:
    _, opened, rest = text.partition(f"<{tag}>")
    inner, closed, _ = (rest.rpartition if outermost else rest.partition)(f"</{tag}>")
    return inner if opened and closed else None


def _split_call(text: str) -> tuple[str, str | None, Json]:
    """The prose, and the name and arguments of the call that follows. Only one call is ever run."""
    if not (found := re.search(_CALL, text)):
        return text, None, {}
    body, arguments = text[found.end() :].partition(f"</{found[1]}>")[0], {}
    for name in (*_BULKY, *_PLAIN):
        if (value := _inside(body, name, outermost=name in _BULKY)) is not None:
            arguments[name] = value.strip("\r\n")
            body = body.replace(f"<{name}>{value}</{name}>", "", 1)
    return text[: found.start()], found[1], arguments


def _tell(conversation: Conversation, use: _Use, result: str, ended: int | None) -> None:
    """``result`` is empty for a call that has none yet, or that failed."""
    arguments = use.arguments
    if use.name == "execute_command" and (command := string(arguments.get("command"))):
        if not re.match(_ENDED, result):
            conversation.began(use.id, command, use.time)
            return
        head, *output = re.split(_OUTPUT, result, maxsplit=1)
        status = int(found[1]) if (found := re.search(_STATUS, head)) else None
        conversation.ran(
            use.id, command, use.time, exit=status, output="".join(output), ended=ended
        )
    elif re.match(_FAILED, result) or not re.search(_SAVED, result):
        return
    elif use.name == "apply_patch":
        conversation.patched(use.id, first_string(arguments, "patch", "input"), use.time)
    elif use.name in _EDITORS:
        for number, (path, old, new) in enumerate(_edits(arguments)):
            conversation.edited(f"{use.id} {number}", path, use.time, old=old, new=new)


def _edits(arguments: Json) -> Iterator[tuple[str, str, str]]:
    for file in first_string(arguments, "args").split("<file>")[1:]:
        if path := _inside(file, "path"):
            yield path.strip(), *_replaced(file)
    if path := first_string(arguments, "path", "file_path", "absolutePath").strip():
        if diff := first_string(arguments, "diff"):
            yield path, *_replaced(diff)
        else:
            old = first_string(arguments, "old_string", "search")
            yield path, old, first_string(arguments, "new_string", "replace", "content")


def _replaced(diff: str) -> tuple[str, str]:
    """The lines that SEARCH/REPLACE blocks look for, and those that they put there."""
    old: list[str] = []
    new: list[str] = []
    side = None
    for line in diff.splitlines():
        if re.fullmatch(_MARKER, line.strip()):
            side = old if "SEARCH" in line else None if "REPLACE" in line else new
        elif side is not None and not re.fullmatch(_POSITION, line):
            side.append(line)
    return "\n".join(old), "\n".join(new)
