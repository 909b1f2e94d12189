"""The text of Claude Code's and Codex's logs, for a peer. It owes nothing to Memo's readers."""

import json
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from bench.recall.data import Session

Row = dict[str, Any]
#: Role and text. A tool's input and output have the role "tool".
Texts = Iterator[tuple[str, str]]

#: How the context that Codex adds in the user's name begins.
_INJECTED = ("<environment_context>", "<user_instructions>", "# AGENTS.md instructions")


def read(logs: Path, listed: Row, *, tools: bool) -> Session:
    """One session of ``sessions.jsonl``: its conversation, and with ``tools`` all the rest."""
    texts_of = _codex if listed["host"] == "codex" else _claude_code
    with (logs / listed["file"]).open("rb") as file:
        texts = (text for line in file if line.strip() for text in texts_of(json.loads(line)))
        kept = [(role, text) for role, text in texts if text.strip() and (tools or role != "tool")]
    # No peer uses the time.
    return Session(listed["id"], datetime.min, kept)


def _claude_code(row: Row) -> Texts:
    if row.get("type") not in ("user", "assistant") or row.get("isMeta"):
        return
    content = row.get("message", {}).get("content") or []
    for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
        if block["type"] == "text":
            yield row["type"], block["text"]
        elif block["type"] == "tool_use":
            yield "tool", _flat(block.get("input"))
        elif block["type"] == "tool_result":
            yield "tool", _flat(block.get("content"))


def _codex(row: Row) -> Texts:
    if row.get("type") != "response_item":
        return
    item = row["payload"]
    if item["type"] != "message":
        for field in ("arguments", "input", "action", "output"):
            yield "tool", _flat(_decoded(item.get(field)))
    elif item["role"] in ("user", "assistant"):
        texts = (part.get("text", "") for part in item["content"])
        yield item["role"], "\n".join(text for text in texts if not text.startswith(_INJECTED))


def _decoded(value: Any) -> Any:
    """Codex nests JSON in strings, where an escaped newline would stick to the next word."""
    try:
        return json.loads(value) if isinstance(value, str) and value.startswith("{") else value
    except ValueError:
        return value


def _flat(value: Any) -> str:
    if isinstance(value, dict):
        value = [each for key, each in value.items() if key != "type"]
    if isinstance(value, list):
        return "\n".join(map(_flat, value))
    return value if isinstance(value, str) else ""
