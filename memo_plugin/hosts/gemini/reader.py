"""Makes a transcript of a Gemini CLI session."""

import json
import re
from pathlib import Path

from msgspec.structs import replace

from memo_plugin.hosts.gemini import projects
from memo_plugin.hosts.gemini import tools as gemini_tools
from memo_plugin.hosts.gemini.chat import INTERRUPTED, Chat, load
from memo_plugin.hosts.gemini.tools import ACKNOWLEDGEMENT, ToolCall, parts, texts
from memo_plugin.hosts.readers.conversation import Conversation
from memo_plugin.hosts.readers.fields import moment, string, without_tags
from memo_plugin.model import Json, Log, Origin, Role, Transcript

_NOTICES = ("info", "warning", "error")
_ATTACHED = "--- Content from referenced files ---"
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
#: A command to Gemini CLI itself. A prompt that begins with a path has a second slash.
_SLASH_COMMAND = re.compile(r"/[\w:-]+(?:\s|\Z)|\?\Z")


def read(log: Log, path: Path, cursor: Json) -> Transcript:
    chat = load(path)
    # <project>/chats/<file>, or <project>/chats/<parent id>/<file>
    names = log.key.split("/")
    conversation = Conversation(
        string(chat.header.get("sessionId")) or path.stem,
        cwd=projects.root(path.parents[len(names) - 2], chat),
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
    return replace(transcript, span=span)


class _Reader:
    def __init__(self, chat: Chat, conversation: Conversation, path: Path) -> None:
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
            else:
                self._say("user", _prompt(message), id, time)

    def _say(self, role: Role, text: str, id: str, time: int | None) -> None:
        # A repeat has a new id and time, by which a withheld message would not be known again.
        if id not in self._chat.rebuilt or (role, text) not in self._heard:
            self._heard.add((role, text))
            self._conversation.said(role, text, time, id=id, mark=id)

    def _reply(self, message: Json, time: int | None) -> None:
        if (text := _text(message)) not in (ACKNOWLEDGEMENT, INTERRUPTED):
            self._say("assistant", text, message["id"], time)
        for call in parts(message.get("toolCalls")):
            match call:
                case {"id": str(id), "name": "complete_task", "args": dict(arguments)}:
                    if call.get("status") == "success":
                        self._conversation.said("assistant", _report(arguments), time, id=id)
                case {"id": str(id), "name": str(name), "args": dict(arguments)}:
                    gemini_tools.tell(
                        self._conversation,
                        ToolCall(id, name, arguments, time),
                        call.get("status"),
                        gemini_tools.result_text(call.get("result"), id),
                        moment(call.get("timestamp")),
                    )

    def _notice(self, message: Json, time: int | None) -> None:
        """``--session-file`` copies a session, and names the file that it was given."""
        if message["id"].startswith("import-") and (text := _text(message)).startswith(_IMPORTED):
            self._imported_at = time or 0
            name = re.split(r"[/\\]", text.removeprefix(_IMPORTED))[-1]
            for original in self._path.parent.iterdir():
                if original.name == name and (id := string(load(original).header.get("sessionId"))):
                    self._conversation.origins.append(Origin(session=id))


def _text(message: Json) -> str:
    return "".join(texts(message.get("content"))).strip()


def _prompt(message: Json) -> str:
    """What the person typed. ``displayContent`` has it if files or a command were expanded."""
    text = "\n".join(texts(message.get("displayContent") or message["content"]))
    text = without_tags(text.partition(_ATTACHED)[0], "session_context|hook_context")
    expanded = message.get("displayContent")
    if text.startswith(_AUTOMATIC) or (_SLASH_COMMAND.match(text) and not expanded):
        return ""
    return "" if text == "Please continue." else text


def _report(arguments: Json) -> str:
    """A subagent's answer, whose fields its definition chooses."""
    match list(arguments.values()):
        case [str(text) | {"response": str(text)}]:
            return text
    return json.dumps(arguments, ensure_ascii=False) if arguments else ""
