"""Reads a session of Gemini CLI."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from memo_plugin.errors import MemoError
from memo_plugin.hosts.gemini.tools import (
    ACKNOWLEDGEMENT,
    ATTACHED,
    EDITORS,
    ToolCall,
    parts,
    result_text,
    tell,
    texts,
)
from memo_plugin.hosts.readers.conversation import Conversation
from memo_plugin.hosts.readers.fields import absolute, moment, string, without_tags
from memo_plugin.hosts.readers.jsonl import Lines, load_json
from memo_plugin.model import Json, Log, Origin, Role, Transcript

#: Stands in for a reply that never came.
_INTERRUPTED = "[The previous response was interrupted before it completed.]"

_NOTICES = ("info", "warning", "error")
_IMPORTED = "Imported session from "
#: How the prompts begin that Gemini CLI writes itself.
_AUTOMATIC = (
    "System: Please continue.",
    "System: Potential loop detected.",
    "Here is the user's editor context as a JSON object.",
    "Here is a summary of changes in the user's editor context",
    "I ran the following shell command:\n```sh",
    "You have stopped calling tools without finishing.",
)
#: A command to Gemini CLI itself, unless the model answers it. A sentence has more words.
_SLASH_COMMAND = r"/[\w:-]+(?:[ \t]+\S+){0,2}|\?"
#: Gemini CLI says this as soon as the model stops short, and a person takes longer to.
_GO_ON, _GO_ON_MS = "Please continue.", 3000

_LONGEST_PATH = 4096


class _Chat(Struct):
    """A log of either format, replayed into its header and all the messages that it ever held.

    Gemini CLI also logs what it does to the model's context: it drops messages, shortens results
    and repeats the latest turns after a summary. None of that changes what was said, so patches
    are not applied.
    """

    header: Json = {}
    #: By id, in the order of their first appearance.
    messages: dict[str, Json] = {}
    #: The ids of those that were written while the context was rebuilt, and may be repeats.
    rebuilt: set[str] = set()
    rewound: list[tuple[int, int]] = []
    #: The times between which the title was set.
    titled: tuple[int | None, int | None] = (None, None)
    problems: list[str] = []
    has_unknown_rows: bool = False
    _latest: int = 0
    _rebuilding: bool = False

    def follow(self, row: object) -> None:
        match row:
            case {"$rewindTo": str(id)}:
                if first := moment(self.messages.get(id, {}).get("timestamp")):
                    self.rewound.append((first, self._latest))
                self._rebuilding = False
            case {"$patch": dict()}:
                self._rebuilding = False
            case {"$set": dict(fields)}:
                self._set(fields)
            case dict({"id": str(id), "type": str()}):
                self._add(id, row)
            case dict({"sessionId": str()}):
                self.header |= row
                for message in parts(self.header.pop("messages", None)):
                    self.follow(message)
            case _:
                self.has_unknown_rows = True

    def _set(self, fields: Json) -> None:
        if "summary" in fields:
            self.titled = (self._latest or None, None)
        self.header |= fields
        # Earlier versions log the whole context in place of a patch.
        for message in parts(self.header.pop("messages", None)):
            if isinstance(id := message.get("id"), str) and id not in self.messages:
                self.rebuilt.add(id)
                self.follow(message)
            self._rebuilding = False

    def _add(self, id: str, message: Json) -> None:
        if id not in self.messages:
            self._note_rebuilding(id, message)
        self.messages[id] = message
        self._latest = max(self._latest, moment(message.get("timestamp")) or 0)
        if self.titled[0] and not self.titled[1] and self._latest > self.titled[0]:
            self.titled = (self.titled[0], self._latest)

    def _note_rebuilding(self, id: str, message: Json) -> None:
        """A reply that no model gave shows a rebuilding, which began with the message before."""
        if message["type"] == "gemini":
            content = message.get("content")
            made_up = isinstance(content, list) and "model" not in message
            self._rebuilding = made_up and content != [{"text": _INTERRUPTED}]
            before = next(reversed(self.messages), None)
            if self._rebuilding and before and self.messages[before]["type"] == "user":
                self.rebuilt.add(before)
        if self._rebuilding:
            self.rebuilt.add(id)


def _load(path: Path) -> _Chat:
    chat = _Chat()
    if path.suffix == ".json":
        chat.follow(load_json(path))
        return chat
    with Lines(path) as lines:
        for row in lines:
            chat.follow(row)
        chat.problems = lines.problems
    return chat


def read(log: Log, cursor: Json) -> Iterator[Transcript]:
    assert log.path
    path, chat = log.path, _load(log.path)
    # <project>/chats/<file>, or <project>/chats/<parent id>/<file>
    names = log.key.split("/")
    conversation = Conversation(
        string(chat.header.get("sessionId")) or path.stem,
        cwd=_root(path.parents[len(names) - 2], chat),
        created=moment(chat.header.get("startTime")),
        title=string(chat.header.get("summary")),
        parent=names[2] if len(names) > 3 else None,
    )
    conversation.problems += chat.problems
    conversation.rewound = chat.rewound
    conversation.title_after, conversation.title_before = chat.titled
    if chat.has_unknown_rows:
        conversation.unknown("a record")
    # Without its header a log does not say whose messages these are.
    if "sessionId" in chat.header:
        _Reader(chat, conversation, path).read()
    elif chat.messages:
        conversation.unknown("the first line")
    transcript = conversation.transcript(log, cursor, blank=True)
    # Older versions go on in a new file after a summary, so this may be only part of the session.
    times = [message.time for message in transcript.messages if message.time]
    span = (min(times), max(times)) if times else None
    yield replace(transcript, span=span)


class _Reader:
    def __init__(self, chat: _Chat, conversation: Conversation, path: Path) -> None:
        self._chat, self._conversation, self._path = chat, conversation, path
        self._heard: set[tuple[Role, str]] = set()
        self._imported_at = 0

    def read(self) -> None:
        conversation, messages = self._conversation, list(self._chat.messages.values())
        for at, message in enumerate(messages):
            id, kind, time = message["id"], message["type"], moment(message.get("timestamp"))
            inherited = time is not None and time < self._imported_at
            conversation.copied = inherited or id in self._chat.rebuilt
            if kind in _NOTICES:
                self._notice(message, time)
            elif kind not in ("user", "gemini") or "content" not in message:
                conversation.unknown("a message")
            elif kind == "gemini":
                self._reply(message, time)
            elif at + 1 < len(messages) and _text(messages[at + 1]) == ACKNOWLEDGEMENT:
                conversation.copied = inherited
                conversation.compacted = time
                self._say("summary", _text(message), id, time)
            elif not _is_for_host(messages, at):
                self._say("user", _prompt(message), id, time)

    def _say(self, role: Role, text: str, id: str, time: int | None) -> None:
        # A repeat has a new id and time, by which a withheld message would not be known again.
        if id not in self._chat.rebuilt or (role, text) not in self._heard:
            self._heard.add((role, text))
            self._conversation.said(role, text, time, id=id, mark=id)

    def _reply(self, message: Json, time: int | None) -> None:
        if (text := _text(message)) not in (ACKNOWLEDGEMENT, _INTERRUPTED):
            self._say("assistant", text, message["id"], time)
        for call in parts(message.get("toolCalls")):
            match call:
                case {"id": str(id), "name": "complete_task", "args": dict(arguments)}:
                    if call.get("status") == "success":
                        self._conversation.said("assistant", _report(arguments), time, id=id)
                case {"id": str(id), "name": str(name), "args": dict(arguments)}:
                    tell(
                        self._conversation,
                        ToolCall(id, name, arguments, time),
                        call.get("status"),
                        result_text(call.get("result"), id),
                        moment(call.get("timestamp")),
                    )

    def _notice(self, message: Json, time: int | None) -> None:
        """``--session-file`` copies a session, and names the file that it was given."""
        if message["id"].startswith("import-") and (text := _text(message)).startswith(_IMPORTED):
            self._imported_at = time or 0
            name = re.split(r"[/\\]", text.removeprefix(_IMPORTED))[-1]
            for original in self._path.parent.iterdir():
                if original.name == name and (
                    id := string(_load(original).header.get("sessionId"))
                ):
                    self._conversation.origins.append(Origin(session=id))


def _text(message: Json) -> str:
    return "".join(texts(message.get("content"))).strip()


def _prompt(message: Json) -> str:
    """What the person typed. ``displayContent`` has it if files or a command were expanded."""
    text = "\n".join(texts(message.get("displayContent") or message["content"]))
    text = without_tags(text.partition(ATTACHED)[0], "session_context|hook_context")
    return "" if text.startswith(_AUTOMATIC) else text


def _is_for_host(messages: list[Json], at: int) -> bool:
    """Whether a message is a command that no model saw, or Gemini CLI's own nudge."""
    message, text = messages[at], _prompt(messages[at])
    if text == _GO_ON:
        before, time = (moment(one.get("timestamp")) for one in (messages[at - 1], message))
        return at > 0 and (time or 0) - (before or 0) < _GO_ON_MS
    if message.get("displayContent") or not text.startswith(("/", "?")):
        return False
    later = (one for one in messages[at + 1 :] if one["type"] not in _NOTICES)
    following = next(later, {})
    if following.get("type") == "gemini":
        return False
    # A command that expands to a prompt is logged again with that.
    expanded = following.get("displayContent") and _prompt(following | {"content": ""}) == text
    return bool(expanded or re.fullmatch(_SLASH_COMMAND, text))


def _report(arguments: Json) -> str:
    """A subagent's answer, whose fields its definition chooses."""
    match list(arguments.values()):
        case [str(text) | {"response": str(text)}]:
            return text
    return json.dumps(arguments, ensure_ascii=False) if arguments else ""


def _root(project: Path, chat: _Chat) -> str | None:
    """The folder that a session ran in, which no row of its log names.

    ``project`` is the folder in ``tmp``. Older versions kept only a hash of the path.
    """
    with suppress(FileNotFoundError):
        if named := (project / ".project_root").read_text("utf-8-sig", "replace").strip():
            return named
    for folder in _candidates(project, chat):
        digest = sha256(folder.encode("utf-8", "replace")).hexdigest()
        if digest == chat.header.get("projectHash"):
            return folder
    return next(filter(None, map(_written_below, _calls(chat))), None)


def _calls(chat: _Chat) -> Iterator[Json]:
    for message in chat.messages.values():
        yield from parts(message.get("toolCalls"))


def _candidates(project: Path, chat: _Chat) -> Iterator[str]:
    """The projects that Gemini CLI knows now, and the folders above the session's files."""
    with suppress(FileNotFoundError, MemoError):
        match load_json(project.parent.parent / "projects.json"):
            case {"projects": dict(known)}:
                yield from known
    for call in _calls(chat):
        match call.get("args"):
            case {"file_path": str(path)} | {"absolute_path": str(path)}:
                ends = re.finditer(r"[/\\]", path[:_LONGEST_PATH])
                yield from (path[: end.start()] for end in ends)


def _written_below(call: Json) -> str | None:
    """An edit may be given a path within the project, and its result then has the whole path."""
    match call:
        case {"id": str(id), "name": name, "args": {"file_path": str(path)}} if name in EDITORS:
            result = result_text(call.get("result"), id)[:_LONGEST_PATH]
            pattern = rf"Successfully [a-z ]+ file: (.+?)[/\\]{re.escape(path)}"
            if found := re.match(pattern, result):
                return absolute(found[1], None)
    return None
