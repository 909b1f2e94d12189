"""Edits JSON that may have comments and trailing commas."""

import json
import re
from typing import Any

from memo_plugin.hosts.config.splice import Config, Keys, Unreadable, line_start
from memo_plugin.text.jsonc import COMMENT, Node, parse

_REST_OF_LINE = rf"(?s)(?:[ \t]+|{COMMENT})*+(?=[\r\n])"
_INDENT = r"[ \t]*"


class Jsonc(Config):
    """A configuration file in JSON, which may have comments and trailing commas."""

    format = "JSON"
    _parsed: tuple[str, Node | None] = ("", None)

    def _root(self, text: str) -> Node | None:
        # Claude Code's file grows to megabytes, and one change looks at it several times.
        if self._parsed[0] != text:
            try:
                self._parsed = (text, parse(text))
            except json.JSONDecodeError as error:
                raise Unreadable(error.lineno) from None
            except RecursionError:
                raise Unreadable(None) from None
        return self._parsed[1]

    def _load(self, text: str) -> Any:
        root = self._root(text)
        if root and root.value is None:
            raise Unreadable(text.count("\n", 0, root.start) + 1)
        return root.value if root else None

    def _seed(self) -> str:
        return "{}" + self.newline

    def _node(self, keys: Keys) -> Node:
        node = self._root(self.text)
        assert node is not None
        for key in keys:
            node = node.items[_position(node, key)].node
        return node

    def _span(self, keys: Keys) -> tuple[int, int]:
        node = self._node(keys)
        return node.start, node.end

    def _insert(self, keys: Keys, value: Any) -> str:
        text, parent = self.text, self._node(keys[:-1])
        name = f"{_inline(keys[-1])}: " if isinstance(keys[-1], str) else ""
        outer = self._indent(parent.start)
        indent = outer + self._indent_unit()
        if not text[parent.start + 1 : parent.end - 1].strip():
            lines = ["", indent + name + self._spread(value, indent), outer]
            return text[: parent.start + 1] + self.newline.join(lines) + text[parent.end - 1 :]
        at, before, after = parent.start + 1, "", ""
        if parent.items:
            last = parent.items[-1]
            if line_start(text, last.start) > parent.start:
                indent = self._indent(last.start)
            if last.comma is None:
                at, before = last.node.end, ","
            else:
                at, after = last.comma + 1, ","
        # A comment at the end of the line stays with the item that it is about.
        if rest := re.compile(_REST_OF_LINE).match(text, at):
            item = rest[0] + self.newline + indent + name + self._spread(value, indent)
            return text[:at] + before + item + after + text[rest.end() :]
        return f"{text[:at]}{before} {name}{_inline(value)}{after}{text[at:]}"

    def _replace(self, keys: Keys, value: Any) -> str:
        start, end = self._span(keys)
        return self.text[:start] + self._spread(value, self._indent(start)) + self.text[end:]

    def _cut(self, keys: Keys) -> str:
        parent = self._node(keys[:-1])
        position = _position(parent, keys[-1])
        item = parent.items[position]
        head, tail = self.text[: item.start], self.text[item.node.end :]
        if item.comma is not None:
            tail = self.text[item.node.end : item.comma] + self.text[item.comma + 1 :]
        elif position and (comma := parent.items[position - 1].comma) is not None:
            head = head[:comma] + head[comma + 1 :]
        line = line_start(head, len(head))
        if head[line:].strip():
            return head.removesuffix(" ") + tail
        if tail.lstrip(" \t").startswith(("\r", "\n")):
            head = head[:line].removesuffix("\n").removesuffix("\r")
        return head + tail

    def _indent(self, index: int) -> str:
        found = re.compile(_INDENT).match(self.text, line_start(self.text, index))
        return found[0] if found else ""

    def _indent_unit(self) -> str:
        items = self._node(()).items
        indent = self._indent(items[0].start) if items else ""
        return indent or "  "

    def _spread(self, value: Any, indent: str) -> str:
        """A value written over several lines. A list with no object in it stays on one."""
        inner = indent + self._indent_unit()
        if isinstance(value, dict):
            brackets = "{}"
            rows = [f"{_inline(key)}: {self._spread(one, inner)}" for key, one in value.items()]
        elif isinstance(value, list) and any(isinstance(one, dict) for one in value):
            brackets, rows = "[]", [self._spread(one, inner) for one in value]
        else:
            return _inline(value)
        body = ",".join(self.newline + inner + row for row in rows)
        return brackets[0] + body + self.newline + indent + brackets[1]


def _inline(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _position(parent: Node, key: str | int) -> int:
    """Of a repeated name the last counts, as in the hosts' parsers."""
    return max(at for at, item in enumerate(parent.items) if item.key == key)
