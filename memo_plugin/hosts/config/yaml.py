"""Edits YAML by splicing its text, so that every other byte stays.

The parser only says where things are. Writing a file back through it would restyle the file, and
constructing its values would trip over a host's own tags, such as ``!!js``.
"""

import json
import re
from typing import Any

from memo_plugin.hosts.config.splice import (
    BOM,
    Config,
    Keys,
    Unreadable,
    add_lines,
    cut_lines,
    line_start,
)

_LINE_END = r"\r\n|\n|\r|\Z"


class Yaml(Config):
    """A configuration file in YAML, with a map at its top level."""

    format = "YAML"

    def _load(self, text: str) -> Any:
        return _Document(text, self.newline).values

    def _seed(self) -> str:
        return self.newline.join(["name: Memo", "version: 1.0.0", "schema: v1", ""])

    def _span(self, keys: Keys) -> tuple[int, int] | None:
        return _Document(self.text, self.newline).span(keys)

    def _insert(self, keys: Keys, value: Any) -> str:
        return _Document(self.text, self.newline).insert(keys, value)

    def _replace(self, keys: Keys, value: Any) -> str:
        return _Document(self.text, self.newline).replace(keys, value)

    def _cut(self, keys: Keys) -> str:
        return _Document(self.text, self.newline).cut(keys)


class NotAList(Exception):
    """The text is valid YAML, but its top level is not a list."""


class YamlList:
    """A YAML text whose top level is a list. Each edit returns a new text.

    Making one raises ``Unreadable`` or ``NotAList``. A text with no document is an empty list.
    """

    def __init__(self, text: str) -> None:
        self._bom = BOM if text.startswith(BOM) else ""
        newline = "\r\n" if "\r\n" in text else "\n"
        self._document = _Document(text.removeprefix(BOM), newline)
        root = self._document.root
        #: Whether the text holds a list, if only an empty one.
        self.written = root is not None and root.id == "sequence"
        blank = root is None or (root.id == "scalar" and not root.value)
        if not (self.written or blank):
            raise NotAList
        self.items: list[Any] = self._document.values if self.written else []

    def appended(self, item: Any) -> str:
        """The text with a new last item. A ``[]`` on a line of its own gives way to it."""
        document = self._document
        text, root, newline = document.text, document.root, document.newline
        if self.written and root.flow_style:
            start, end = line_start(text, _start(root)), document.line_end(_end(root))
            if text[start:end].strip() != "[]":
                return self._bom + document.insert((len(self.items),), item)
            return self._bom + add_lines(text[:start], start, _block([item]), newline) + text[end:]
        at_end = not self.written or document.line_end(_end(root)) == len(text)
        if at_end and text and not text.endswith(("\n", "\r")):
            return YamlList(self._bom + text + newline).appended(item)
        if self.written:
            return self._bom + document.insert((len(self.items),), item)
        return self._bom + add_lines(text, len(text), _block([item]), newline)

    def without(self, keys: Keys) -> str:
        """The text without an item of this list or of one within. An emptied list stays ``[]``."""
        document = self._document
        text, parent = document.text, document.find(keys[:-1])[1]
        if parent.flow_style:
            return self._bom + document.cut(keys)
        start, end = document.lines(keys)
        empty = ""
        if len(parent.value) == 1:
            indent = text[start : document.dash(parent.value[0])]
            empty = f"{indent}[]{document.newline}"
        return self._bom + text[:start] + empty + text[end:]


class _Document:
    """A parsed text. Each edit returns a new text, and leaves this one as it is."""

    def __init__(self, text: str, newline: str) -> None:
        from ruamel.yaml import YAML  # slow to import
        from ruamel.yaml.error import YAMLError

        self.text, self.newline = text, newline
        try:
            self.root = YAML(typ="safe", pure=True).compose(text)
            #: Lists, maps, strings and ``None``. Tags are ignored.
            self.values: Any = None if self.root is None else _plain(self.root)
        except (YAMLError, RecursionError) as error:
            mark = getattr(error, "problem_mark", None)
            raise Unreadable(mark.line + 1 if mark else None) from None

    def find(self, keys: Keys) -> tuple[Any, Any]:
        """The node with which an item begins (its name, in a map), and its value."""
        first = node = self.root
        for key in keys:
            if isinstance(key, int):
                first = node = node.value[key]
            else:
                first, node = [pair for pair in node.value if pair[0].value == key][-1]
        return first, node

    def span(self, keys: Keys) -> tuple[int, int] | None:
        node = self.find(keys)[1]
        return None if _unwritten(node) else (_start(node), _end(node))

    def insert(self, keys: Keys, value: Any) -> str:
        text, parent, key = self.text, self.find(keys[:-1])[1], keys[-1]
        item = [value] if isinstance(key, int) else {key: value}
        if parent.flow_style:
            written = _inline(item)[1:-1]  # without its own brackets
            if parent.value:
                at, written = _end(_last(parent)), f", {written}"
            else:
                at = _end(parent) - 1
            return text[:at] + written + text[at:]
        first = self.dash(parent.value[0]) if isinstance(key, int) else _start(parent.value[0][0])
        return self._below(_end(parent), item, first - line_start(text, first))

    def replace(self, keys: Keys, value: Any) -> str:
        text, (name, node) = self.text, self.find(keys)
        if _unwritten(node) and isinstance(value, list):
            return self._below(_end(name), value, name.start_mark.column + 2)
        if _unwritten(node) or not (node.id == "scalar" or node.flow_style):
            colon = text.index(":", _end(name)) + 1
            end = colon if _unwritten(node) else _end(node)
            return f"{text[:colon]} {_inline(value)}{text[end:]}"
        return text[: _start(node)] + _inline(value) + text[_end(node) :]

    def cut(self, keys: Keys) -> str:
        text = self.text
        if not self.find(keys[:-1])[1].flow_style:
            return cut_lines(text, *self.lines(keys))
        start, end = self._extent(keys)
        if comma := re.search(r",\s*\Z", text[:start]):
            return text[: comma.start()] + text[end:]
        return text[:start] + re.sub(r"\A\s*,", "", text[end:])

    def lines(self, keys: Keys) -> tuple[int, int]:
        """The start and end of the whole lines that an item of a block takes up."""
        start, end = self._extent(keys)
        if isinstance(keys[-1], int):
            start = self.dash(self.find(keys)[0])
        return line_start(self.text, start), self.line_end(end)

    def dash(self, item: Any) -> int:
        """Where the dash before a list's item stands. A comment may lie between the two."""
        end = _start(item)
        while True:
            start = line_start(self.text, end)
            before_comment = self.text[start:end].partition("#")[0]
            if "-" in before_comment or not start:
                return start + before_comment.rfind("-")
            end = start - 1

    def line_end(self, index: int) -> int:
        # The search starts one character back, since a block scalar ends after its line ending.
        found = re.compile(_LINE_END).search(self.text, index - 1)
        return found.end() if found else len(self.text)

    def _extent(self, keys: Keys) -> tuple[int, int]:
        first, node = self.find(keys)
        return _start(first), _end(first if _unwritten(node) else node)

    def _below(self, index: int, value: Any, column: int) -> str:
        lines = [" " * column + line for line in _block(value)]
        return add_lines(self.text, self.line_end(index), lines, self.newline)


def _plain(node: Any) -> Any:
    if node.id == "sequence":
        return [_plain(item) for item in node.value]
    if node.id == "mapping":
        return {str(key.value): _plain(value) for key, value in node.value}
    return None if str(node.tag).endswith(":null") else node.value


def _unwritten(node: Any) -> bool:
    """Whether a node is the missing value of a bare ``name:``."""
    return bool(node.id == "scalar" and _start(node) == node.end_mark.index)


def _last(node: Any) -> Any:
    if node.id == "sequence":
        return node.value[-1]
    name, value = node.value[-1]
    return name if _unwritten(value) or _start(value) < _start(name) else value


def _start(node: Any) -> int:
    return int(node.start_mark.index)


def _end(node: Any) -> int:
    """Where a node's own text ends. A block's mark lies beyond the comments that follow it."""
    if node.id == "scalar" or node.flow_style:
        return int(node.end_mark.index)
    return _end(_last(node))


def _inline(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _block(value: Any) -> list[str]:
    lines: list[str] = []
    if isinstance(value, list):
        for item in value:
            first, *rest = _block(item) if isinstance(item, dict) else [_inline(item)]
            lines += [f"- {first}", *(f"  {line}" for line in rest)]
        return lines
    for key, inner in value.items():
        if isinstance(inner, list) and isinstance(inner[0], dict):
            lines += [f"{key}:", *(f"  {line}" for line in _block(inner))]
        else:
            lines.append(f"{key}: {_inline(inner)}")
    return lines
