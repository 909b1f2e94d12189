"""Makes a transcript of a Qwen Code session."""

from pathlib import Path

from msgspec.structs import replace

from memo_plugin.hosts.gemini import tools as gemini_tools
from memo_plugin.hosts.gemini.tools import ToolCall, parts, texts
from memo_plugin.hosts.readers.conversation import Conversation
from memo_plugin.hosts.readers.fields import moment, string, without_tags
from memo_plugin.model import Json, Log, Origin, Transcript

_INJECTED = r"system-reminder|task-notification|qwen:[\w-]+"
_ATTACHED = "--- Content from referenced files ---"
_AFTER_SUMMARY = "Resume the prior task using the summary above."
#: Prompts of other subtypes come from timers, goals and background tasks.
_TYPED = (None, "mid_turn_user_message", "realtime_message")


class Reader:
    """Reads one log. A subagent's session is named ``<parent id>.agent-<name>``."""

    def __init__(self, session: str) -> None:
        parent, is_subagent, _ = session.partition(".agent-")
        self._conversation = Conversation(session, parent=parent if is_subagent else None)
        #: The calls that have no result yet, by the model's id for them, which need not be unique.
        self._waiting: dict[str, ToolCall] = {}
        #: For each row, by its uuid, the time of the row that was written after it.
        self._followed: dict[str | None, int] = {}
        self._last: str | None = None
        self._latest = 0

    def read(self, log: Log, path: Path, cursor: Json) -> Transcript:
        for row in self._conversation.rows(path):
            self._follow(row)
        transcript = self._conversation.transcript(log, cursor, blank=True)
        # A command is told when it is given, and again when it ends.
        messages = list({message.id: message for message in transcript.messages}.values())
        return replace(transcript, messages=messages)

    def _follow(self, row: Json) -> None:
        conversation, time = self._conversation, moment(row.get("timestamp"))
        if not (id := string(row.get("uuid"))):
            conversation.unknown("a record")
            return
        self._locate(row, time)
        match row:
            case {"type": "user", "message": {"parts": content}}:
                conversation.said("user", _prompt(row, content), time, id=id, mark=id)
            case {"type": "assistant", "message": {"parts": content}}:
                conversation.said("assistant", "".join(texts(content)), time, id=id, mark=id)
                self._calls(id, content, time)
            case {"type": "tool_result", "message": {"parts": content}}:
                self._results(row, content, time)
            case {"type": "system"}:
                self._system(row, id, time)
            case {"type": "assistant" | "tool_result"} if "message" not in row:
                pass  # it only counts tokens, or times a tool
            case _:
                conversation.unknown("a record")
        if time:
            self._followed.setdefault(self._last, time)
            self._last, self._latest = id, max(self._latest, time)

    def _locate(self, row: Json, time: int | None) -> None:
        conversation = self._conversation
        conversation.cwd = string(row.get("cwd")) or conversation.cwd
        conversation.branch = string(row.get("gitBranch"))
        conversation.created = conversation.created or time
        conversation.copied = False
        match row:
            case {"forkedFrom": {"sessionId": str(session)}}:
                conversation.copied = True
                conversation.descend_from(Origin(session=session))

    def _calls(self, row: str, content: object, time: int | None) -> None:
        for number, part in enumerate(parts(content)):
            match part.get("functionCall"):
                case {"id": str(id), "name": str(name), "args": dict(arguments)}:
                    call = self._waiting[id] = ToolCall(f"{row} {number}", name, arguments, time)
                    gemini_tools.tell(self._conversation, call, None, "", None)

    def _results(self, row: Json, content: object, time: int | None) -> None:
        for part in parts(content):
            match part.get("functionResponse"):
                case {"id": str(id), "response": dict(response)} if id in self._waiting:
                    status = "error" if "error" in response else "success"
                    if isinstance(result := row.get("toolCallResult"), dict):
                        status = result.get("status", status)
                    text = gemini_tools.result_text(part, id)
                    gemini_tools.tell(self._conversation, self._waiting.pop(id), status, text, time)

    def _system(self, row: Json, id: str, time: int | None) -> None:
        conversation = self._conversation
        match row.get("subtype"), row.get("systemPayload"):
            case "custom_title", {"customTitle": str(title)}:
                # The title is logged again now and then, to keep it near the end of the file.
                if title != conversation.title:
                    conversation.title = title
                    conversation.title_after = conversation.title_before = time
            case "parent_session", {"parentSessionId": str(parent)}:
                conversation.parent = parent
            case "rewind", _:
                if first := self._followed.get(string(row.get("parentUuid"))):
                    conversation.rewound.append((first, self._latest))
            case "chat_compression", {"compressedHistory": [{"parts": content}, *rest]}:
                summary, marked, _ = "".join(texts(content)).partition(_AFTER_SUMMARY)
                # The same row records a mere trimming of tools' output, which has no summary.
                if marked or (rest and _acknowledges(rest[0])):
                    conversation.said("summary", summary, time, id=id, mark=id)
                    conversation.compacted = time


def _acknowledges(turn: object) -> bool:
    return isinstance(turn, dict) and texts(turn.get("parts")) == [gemini_tools.ACKNOWLEDGEMENT]


def _prompt(row: Json, content: object) -> str:
    if row.get("subtype") not in _TYPED or row.get("provenance", "real_user") != "real_user":
        return ""
    match row.get("systemPayload"):
        case {"displayText": str(typed)}:
            return typed
    return without_tags("\n".join(texts(content)).partition(_ATTACHED)[0], _INJECTED)
