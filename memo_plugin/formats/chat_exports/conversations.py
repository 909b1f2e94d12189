"""What was said in one conversation of a data export."""

import re
from collections.abc import Iterator
from typing import Any

from memo_plugin.formats.fields import epoch, moment, string
from memo_plugin.model import Json, Message, Role, Transcript

_ROLES: dict[str, Role] = {"user": "user", "human": "user", "assistant": "assistant"}
#: ChatGPT's page draws these as links to its sources.
_CITATION = re.compile(r"\ue200[^\ue201]{0,500}\ue201|【\d[^】†]{0,20}†[^】]{0,200}】")


def read(conversation: Json) -> tuple[str, Transcript]:
    """Its source and its transcript. A shape that is not known raises ``ValueError``."""
    try:
        if "mapping" in conversation:
            source, messages = "chatgpt", _chatgpt(conversation)
            name = conversation.get("conversation_id") or conversation["id"]
        else:
            source, messages, name = "claude-ai", _claude(conversation), conversation["uuid"]
        said = [message for message in messages if message.text.strip()]
    except (KeyError, TypeError, AttributeError):
        raise ValueError from None
    title = string(conversation.get("title") or conversation.get("name"))
    return source, Transcript(session=str(name), title=title, messages=said)


def _chatgpt(conversation: Json) -> Iterator[Message]:
    for node in _shown_branch(conversation):
        message = node.get("message") or {}
        role = _ROLES.get(message.get("author", {}).get("role"))
        hidden = (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
        # Another recipient is a tool.
        if not role or hidden or message.get("recipient") not in (None, "all"):
            continue
        if message["content"]["content_type"] in ("text", "multimodal_text"):
            text = "\n".join(filter(None, map(_words, message["content"].get("parts") or ())))
            seconds = message.get("create_time") or conversation.get("create_time")
            time = epoch(seconds * 1000) if seconds else None
            yield Message(role=role, text=_CITATION.sub("", text), time=time, id=str(message["id"]))


def _shown_branch(conversation: Json) -> list[Json]:
    """Editing a prompt or asking again makes a branch. The person ended on this one."""
    nodes, branch = conversation["mapping"], {}
    name = conversation.get("current_node") or next(reversed(nodes), None)
    while name in nodes and name not in branch:
        branch[name] = nodes[name]
        name = nodes[name].get("parent")
    return list(reversed(branch.values()))


def _words(part: Any) -> str | None:
    """A part is text, a picture, or what was said aloud."""
    spoken = isinstance(part, dict) and part.get("content_type") == "audio_transcription"
    return string(part.get("text") if spoken else part)


def _claude(conversation: Json) -> Iterator[Message]:
    for message in conversation["chat_messages"]:
        if role := _ROLES.get(message["sender"]):
            # Where there are blocks, `text` also holds the reasoning and stand-ins for tools.
            blocks = message.get("content") or [{"type": "text", "text": message["text"]}]
            text = "\n\n".join(one["text"].strip() for one in blocks if one["type"] == "text")
            time = moment(message.get("created_at") or conversation.get("created_at"))
            yield Message(role=role, text=text, time=time, id=str(message["uuid"]))
