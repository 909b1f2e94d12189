"""The fields of a log's rows, which may hold anything: strings, times, paths, JSON and prose."""

import ntpath
import posixpath
import re
from datetime import UTC, datetime
from typing import Any

from memo_plugin.hosts.readers.jsonl import parse
from memo_plugin.model import Json

#: The element that holds the text of Memo's own hooks.
RECALL_TAG = "memo-recall"
#: What an application that drives a host, such as Conductor, puts before a prompt.
WRAPPER_TAG = "system_instruction"


def absolute(path: str, base: str | None) -> str | None:
    """Resolve by the rules of the system that wrote the log, which may not be this one."""
    paths = ntpath if ntpath.splitdrive(base or path)[0] else posixpath
    path = paths.normpath(paths.join(base or "", path))
    return path if paths.isabs(path) else None


def string(value: Any) -> str | None:
    return value if isinstance(value, str) and value else None


def moment(value: Any) -> int | None:
    """Epoch milliseconds of an ISO 8601 time. Hosts write UTC."""
    try:
        parsed = datetime.fromisoformat(value)
    except (TypeError, ValueError):
        return None
    if parsed.tzinfo is None:
        parsed = parsed.replace(tzinfo=UTC)
    return round(parsed.timestamp() * 1000)


def epoch(value: Any) -> int | None:
    """A time that a host wrote as epoch milliseconds."""
    return int(value) if isinstance(value, int | float) and 0 <= value < 10**14 else None


def first_string(fields: Json, *names: str) -> str:
    """The first of these fields that holds any text."""
    return next(filter(None, (string(fields.get(name)) for name in names)), "")


def mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def dig(value: Any, *keys: str) -> Any:
    """The value below these keys, or ``None`` if there is no way to it."""
    for key in keys:
        value = mapping(value).get(key)
    return value


def decoded(cell: Any) -> Any:
    """JSON in a database's cell or in a string, or ``None``. Other values stay as they are."""
    if not isinstance(cell, str | bytes):
        return cell
    try:
        return parse(cell.encode("utf-8", "replace") if isinstance(cell, str) else cell)
    except ValueError:
        return None


def record(cell: Any) -> Json:
    """The object in a cell, which is empty if the cell holds anything else."""
    return mapping(decoded(cell))


def records(items: Any) -> list[Json]:
    """The objects in a list."""
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def blocks(content: Any) -> list[Json]:
    """A message's content in the shape of Anthropic's API, where a string is one block of text."""
    return [{"type": "text", "text": content}] if isinstance(content, str) else records(content)


def texts(content: Any) -> list[str]:
    found = (one.get("text") for one in blocks(content) if one.get("type") == "text")
    return [text for text in found if isinstance(text, str)]


def text_of(content: Any) -> str:
    """The text of a string or a list of blocks, without images and reasoning."""
    return "\n".join(texts(content))


def _code_block(text: str, start: int) -> tuple[int, int]:
    """Where the next fenced block begins and ends. Both lie beyond the text if there is none."""
    found = re.compile(r"(?ms)^[ \t]*```[^`\n]*$.*?^[ \t]*```[ \t\r]*(?=$|</)").search(text, start)
    return found.span() if found else (len(text), len(text))


def without_tags(text: str, tags: str) -> str:
    """Remove the elements whose names match ``tags``, which a host has added to a prompt.

    Name only the host's own, since people structure their prompts with tags too. Where its name is
    a common word, look ahead for an attribute that the host gives it.

    Hosts begin them on a line of their own or right after another. A tag within a sentence or a
    block of code, or one that is never closed, is a person's mention of it.
    """
    if "<" not in text:
        return text.strip()
    kept, at = [], 0
    unclosed = set()
    code: tuple[int, int] | None = None
    for found in re.finditer(rf"<({tags})(?: [^<>\n]{{0,500}})?>", text):
        start, name = found.start(), found[1]
        if start < at or name in unclosed:
            continue
        if name != RECALL_TAG and "```" in text:
            if not code or code[0] < at:
                code = _code_block(text, at)
            while code[1] <= start:
                code = _code_block(text, code[1])
            if code[0] < start:
                continue
        before = text[max(at, start - 80) : start].rstrip(" \t")
        if before and not before.endswith("\n"):
            continue
        if (end := text.find(f"</{name}>", start)) < 0:
            unclosed.add(name)
            continue
        kept.append(text[at:start])
        at = end + len(name) + 3
    return "".join([*kept, text[at:]]).strip()
