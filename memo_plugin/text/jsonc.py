"""Parses JSON that may have comments and trailing commas, as editors' settings do."""

import json
import re
from typing import Any

from msgspec import Struct

COMMENT = r"//[^\r\n]*|/\*.*?\*/"
_GAP = rf"(?s)(?:[ \t\r\n]+|{COMMENT})*+"
_SCALAR = json.JSONDecoder().raw_decode


class Node(Struct):
    """A JSON value and the place where it is written."""

    start: int
    end: int
    value: Any
    items: "list[Item]" = []


class Item(Struct):
    """A member of an object or an element of a list."""

    key: str | int
    #: Where its name begins, or its value in a list.
    start: int
    node: Node
    comma: int | None


def loads(text: str) -> Any:
    root = parse(text)
    return root.value if root else None


def _fault(text: str, at: int) -> json.JSONDecodeError:
    return json.JSONDecodeError("not valid JSON", text, at)


def _skip(text: str, at: int) -> int:
    gap = re.compile(_GAP).match(text, at)
    return gap.end() if gap else at


def parse(text: str) -> Node | None:
    """``None`` if there are only comments. Raises ``JSONDecodeError``, or ``RecursionError``."""
    if (start := _skip(text, 0)) == len(text):
        return None
    root = _value(text, start)
    if (end := _skip(text, root.end)) != len(text):
        raise _fault(text, end)
    return root


def _value(text: str, at: int) -> Node:
    if text.startswith(("{", "["), at):
        return _container(text, at)
    try:
        value, end = _SCALAR(text, at)
    except ValueError:
        raise _fault(text, at) from None
    return Node(at, end, value)


def _container(text: str, start: int) -> Node:
    named = text[start] == "{"
    items: list[Item] = []
    at = _skip(text, start + 1)
    while not text.startswith("}" if named else "]", at):
        if items and items[-1].comma is None:
            raise _fault(text, at)
        key, begin = _member(text, at) if named else (len(items), at)
        node = _value(text, begin)
        after = _skip(text, node.end)
        comma = after if text.startswith(",", after) else None
        items.append(Item(key, at, node, comma))
        at = after if comma is None else _skip(text, after + 1)
    values = {item.key: item.node.value for item in items}
    return Node(start, at + 1, values if named else list(values.values()), items)


def _member(text: str, at: int) -> tuple[str | int, int]:
    """A member's name, and where its value begins."""
    name = _value(text, at)
    colon = _skip(text, name.end)
    if not isinstance(name.value, str) or not text.startswith(":", colon):
        raise _fault(text, at)
    return name.value, _skip(text, colon + 1)
