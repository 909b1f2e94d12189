"""One conversation of a data export. Editing a prompt or asking again makes it a tree."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any, NamedTuple

from memo_plugin.hosts.readers.fields import dig, mapping, moment, string
from memo_plugin.model import MAX_MESSAGE_CHARS, Json, Message, Role, Transcript
from memo_plugin.sessions.ingest import chatgpt_markers
from memo_plugin.text.times import parse_time

_ROLES: dict[str, Role] = {"user": "user", "human": "user", "assistant": "assistant"}
_MISSHAPEN = (KeyError, TypeError, AttributeError)
_CLAUDE_ROOT = "00000000-0000-4000-8000-000000000000"
_TOOL, _REASONING, _ATTACHMENT = "tool call or result", "block of reasoning", "attachment"
#: What a warning calls the kinds of content that are known and left out. ``None`` holds no words.
_OTHER_CONTENT = {
    "thinking": _REASONING,
    "thoughts": _REASONING,
    "reasoning_recap": None,
    "token_budget": None,
    "tool_use": _TOOL,
    "tool_result": _TOOL,
    "code": _TOOL,
    "execution_output": _TOOL,
    "image": _ATTACHMENT,
}


class _Node(NamedTuple):
    #: ``None`` for a root. One that the export lacks stands for the node before this one.
    parent: str | None
    time: int | None
    message: Any


def read(conversation: Json, left_out: Counter[str]) -> tuple[str, Transcript]:
    """Its source and its transcript. A shape that is not known raises ``ValueError``."""
    try:
        if "mapping" in conversation:
            source, name = "chatgpt", conversation.get("conversation_id") or conversation["id"]
            nodes, leaf = _chatgpt_nodes(conversation), conversation.get("current_node")
            begun, spoken = _time(conversation.get("create_time")), _chatgpt_message
        else:
            source, name = "claude-ai", conversation["uuid"]
            nodes, leaf = _claude_nodes(conversation), conversation.get("current_leaf_message_uuid")
            begun, spoken = _time(conversation.get("created_at")), _claude_message
    except _MISSHAPEN:
        raise ValueError from None
    messages, clock = [], begun
    for node, stands in _in_order(nodes, string(leaf)):
        clock = node.time or clock
        try:
            message = None if node.message is None else spoken(node.message, left_out)
        except _MISSHAPEN:
            left_out["message of unknown shape"] += 1
            continue
        if message and message.text.strip():
            left_out["end of an overlong message"] += len(message.text) > MAX_MESSAGE_CHARS
            message.text = message.text.replace("\0", " ")
            message.time, message.rewound = clock, not stands
            messages.append(message)
    title = string(conversation.get("title") or conversation.get("name"))
    return source, Transcript(session=str(name), title=title, messages=messages)


def _in_order(nodes: dict[str, _Node], leaf: str | None) -> Iterator[tuple[_Node, bool]]:
    """Each node, and whether it is on the branch that the person ended on.

    A branch is given in one piece, so that a reply follows its prompt, and the one that stands
    comes last. If the export names no ``leaf``, the newest branch stands.
    """
    parents = _parents(nodes)
    children = defaultdict(list)
    for name, parent in parents.items():
        children[parent].append(name)
    if leaf not in nodes:
        ends = (name for name in reversed(nodes) if name not in children)
        leaf = max(ends, key=lambda name: nodes[name].time or 0, default=None)
    standing = set()
    while leaf is not None:
        standing.add(leaf)
        leaf = parents[leaf]
    waiting: list[str | None] = [None]
    while waiting:
        if (at := waiting.pop()) is not None:
            yield nodes[at], at in standing
        below = sorted(children[at], key=lambda name: (name in standing, nodes[name].time or 0))
        waiting += reversed(below)


def _parents(nodes: dict[str, _Node]) -> dict[str, str | None]:
    """A gap in the export abandons nothing, and a loop is cut."""
    parents: dict[str, str | None] = {}
    for before, (name, node) in zip([None, *nodes], nodes.items(), strict=False):
        parents[name] = node.parent if node.parent is None or node.parent in nodes else before
    reached_from: dict[str, str] = {}
    for start in nodes:
        at: str | None = start
        while at is not None and at not in reached_from:
            reached_from[at], at = start, parents[at]
        if at is not None and reached_from[at] == start:
            parents[at] = None
    return parents


def _time(value: Any) -> int | None:
    with suppress(ValueError):
        if isinstance(value, str | int | Decimal) and value:
            return moment(value) or parse_time(str(value))
    return None


def _unknown(what: str, name: Any) -> str:
    """A warning quotes the export only where it has a plain word."""
    is_word = isinstance(name, str) and re.fullmatch(r"[A-Za-z_-]{1,40}", name)
    return f"{what} ({name})" if is_word else what


def _count_content(kind: str, left_out: Counter[str]) -> None:
    if name := _OTHER_CONTENT.get(kind, _unknown("part of an unknown type", kind)):
        left_out[name] += 1


def _role(sender: Any, left_out: Counter[str]) -> Role | None:
    if not (role := _ROLES.get(str(sender).strip().lower())):
        left_out[_unknown("message from an unknown sender", sender)] += 1
    return role


def _chatgpt_nodes(conversation: Json) -> dict[str, _Node]:
    return {
        name: _Node(
            string(node.get("parent")),
            _time(dig(node, "message", "create_time")),
            node.get("message"),
        )
        for name, node in conversation["mapping"].items()
    }


def _chatgpt_message(message: Json, left_out: Counter[str]) -> Message | None:
    sender, about = message["author"]["role"], mapping(message.get("metadata"))
    if sender == "system" or about.get("is_visually_hidden_from_conversation"):
        return None
    recipient = message.get("recipient") or "all"
    if sender == "tool" or recipient != "all":
        left_out["canvas" if recipient.startswith("canmore") else _TOOL] += 1
        return None
    if not (role := _role(sender, left_out)):
        return None
    if (kind := message["content"]["content_type"]) not in ("text", "multimodal_text"):
        _count_content(kind, left_out)
        return None
    parts = message["content"].get("parts") or ()
    text = "\n".join(filter(None, map(_words, parts)))
    # A picture is listed both as a part and as an attachment.
    wordless = sum(isinstance(part, dict) and not _words(part) for part in parts)
    left_out[_ATTACHMENT] += max(wordless, len(about.get("attachments") or ()))
    if role == "assistant":
        text = chatgpt_markers.resolved(text, about.get("content_references"), left_out)
    return Message(role=role, text=text, id=str(message["id"]))


def _words(part: Any) -> str | None:
    """A part is text, a picture, or what was said aloud."""
    return string(part.get("text") if isinstance(part, dict) else part)


def _claude_nodes(conversation: Json) -> dict[str, _Node]:
    """Older exports name no parents, and are one line."""
    messages, nodes = conversation["chat_messages"], {}
    is_tree = any(dig(message, "parent_message_uuid") for message in messages)
    for at, message in enumerate(messages):
        fields = mapping(message)
        parent = fields.get("parent_message_uuid", "") if is_tree else ""
        nodes[str(fields.get("uuid", at))] = _Node(
            None if parent in (None, _CLAUDE_ROOT) else str(parent),
            _time(fields.get("created_at")),
            message,
        )
    return nodes


def _claude_message(message: Json, left_out: Counter[str]) -> Message | None:
    if not (role := _role(message["sender"], left_out)):
        return None
    texts = []
    # Where there are blocks, `text` also holds the reasoning and stand-ins for tools.
    for block in message.get("content") or [{"type": "text", "text": message["text"]}]:
        if block["type"] in ("text", "voice_note"):
            texts.append((block["text"] or "").strip())
        elif block["type"] == "tool_use" and block.get("name") == "artifacts":
            left_out["artifact"] += 1
        else:
            _count_content(block["type"], left_out)
    left_out[_ATTACHMENT] += max(len(message.get(name) or ()) for name in ("attachments", "files"))
    return Message(role=role, text="\n\n".join(filter(None, texts)), id=str(message["uuid"]))
