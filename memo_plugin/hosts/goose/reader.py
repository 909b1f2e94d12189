"""Reads one of Goose's sessions from its header and its messages."""

from pathlib import Path

from memo_plugin.hosts.goose import tools
from memo_plugin.hosts.readers.conversation import Conversation
from memo_plugin.hosts.readers.fields import epoch, moment, record, records, string, without_tags
from memo_plugin.hosts.readers.jsonl import Lines
from memo_plugin.hosts.readers.tails import Turn
from memo_plugin.model import Json, Origin, Role, Tail

_INJECTED = "info-msg|turn-context"


def from_file(path: Path, id: str) -> Conversation:
    with Lines(path) as lines:
        rows = list(lines)
    header = rows.pop(0) if rows and "description" in rows[0] else {}
    talk = conversation(id, header, rows)
    talk.problems += lines.problems
    return talk


def conversation(id: str, header: Json, messages: list[Json]) -> Conversation:
    talk = Conversation(
        id,
        cwd=string(header.get("working_dir")),
        created=moment(header.get("created_at")),
        title=string(header.get("name")) or string(header.get("description")),
        parent=string(header.get("parent_session_id")),
    )
    talk.origins = [Origin(session=origin) for origin in header.get("origins", ())]
    results = {
        str(block.get("id")): (record(block.get("toolResult")), _time(message))
        for message in messages
        for block in _blocks(message, "toolResponse")
    }
    prompt = ""
    for at, message in enumerate(messages):
        role, time, text = message.get("role"), _time(message), _text(message)
        talk.copied = bool(time and talk.created and time < talk.created)
        if role not in ("user", "assistant") or not isinstance(message.get("content"), list):
            talk.unknown("a message")
        elif _is_summary(messages, at):
            _say(talk, "summary", text, time)
            talk.compacted = time and time - 1
        elif role == "assistant" and _is_shown(message):
            _say(talk, "assistant", text, time)
            for block in _blocks(message, "toolRequest"):
                tools.tell(talk, block, time, *results.get(str(block.get("id")), ({}, None)))
        elif role == "user" and text and _is_typed(messages, at, prompt):
            _say(talk, "user", text, time)
            prompt = text
    return talk


def tail(messages: list[Json]) -> Tail:
    turn = Turn()
    for message in messages:
        time = _time(message) or 0
        if message["role"] == "user" and _text(message) and _is_shown(message):
            turn.end(turn.prose or 0)
        elif _text(message):
            turn.prose = time
        for block in _blocks(message, "toolRequest"):
            turn.call(str(block.get("id")), *tools.called(block), time)
        for block in _blocks(message, "toolResponse"):
            turn.answer(str(block.get("id")))
    return turn.tail


def _say(talk: Conversation, role: Role, text: str, time: int | None) -> None:
    talk.said(role, text, time, mark=f"{role} {time} {text}")


def _is_summary(messages: list[Json], at: int) -> bool:
    """Compaction adds two hidden messages: the summary as the user's, and an answer to it."""
    pair = messages[at : at + 2] if at >= 0 else []
    roles = [one.get("role") for one in pair if not _is_shown(one) and _text(one)]
    return roles == ["user", "assistant"]


def _is_typed(messages: list[Json], at: int, last_prompt: str) -> bool:
    """Compaction repeats the last prompt after its summary, and may hide the original."""
    message = messages[at]
    if _is_shown(message):
        return not (_is_summary(messages, at - 2) and _text(message) == last_prompt)
    following = messages[at + 3 : at + 4]
    return _is_summary(messages, at + 1) and [_text(message)] == list(map(_text, following))


def _is_shown(message: Json) -> bool:
    return record(message.get("metadata")).get("userVisible") is not False


def _blocks(message: Json, kind: str) -> list[Json]:
    return [block for block in records(message.get("content")) if block.get("type") == kind]


def _text(message: Json) -> str:
    texts = [
        string(block.get("text")) or ""
        for block in _blocks(message, "text")
        if record(block.get("annotations")).get("audience") != ["assistant"]
    ]
    return without_tags("\n".join(texts), _INJECTED)


def _time(message: Json) -> int | None:
    seconds = epoch(message.get("created"))
    return seconds * 1000 if seconds else None
