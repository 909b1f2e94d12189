"""Edits Continue's YAML. The parser only says where things are, since its writer restyles."""

import json
import re
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, ScalarNode, SequenceNode

from memo_plugin.formats.config.splice import (
    Config,
    Keys,
    Unreadable,
    add_lines,
    cut_lines,
    line_start,
)

_LINE_END = re.compile(r"\r\n|\n|\r|\Z")


class Yaml(Config):
    format = "YAML"

    def _load(self, text: str) -> Any:
        try:
            root = _compose(text)
            return root and _plain(root)
        except (YAMLError, RecursionError) as error:
            mark = getattr(error, "problem_mark", None)
            raise Unreadable(mark and mark.line + 1) from None

    def _seed(self) -> str:
        return self.newline.join(["name: Memo", "version: 1.0.0", "schema: v1", ""])

    def _find(self, keys: Keys) -> tuple[Any, Any]:
        """The node with which an item begins (its name, in a map), and its value."""
        first = node = _compose(self.text)
        for key in keys:
            if isinstance(key, int):
                first = node = node.value[key]
            else:
                first, node = [pair for pair in node.value if pair[0].value == key][-1]
        return first, node

    def _span(self, keys: Keys) -> tuple[int, int] | None:
        node = self._find(keys)[1]
        return None if _unwritten(node) else (node.start_mark.index, _end(node))

    def _insert(self, keys: Keys, value: Any) -> str:
        text, parent, key = self.text, self._find(keys[:-1])[1], keys[-1]
        item = [value] if isinstance(key, int) else {key: value}
        if parent.flow_style:
            at = _end(_last(parent)) if parent.value else _end(parent) - 1
            return text[:at] + ", " * bool(parent.value) + _inline(item)[1:-1] + text[at:]
        first = self._dash(parent.value[0]) if isinstance(key, int) else _start(parent.value[0][0])
        return self._below(_end(parent), item, first - line_start(text, first))

    def _replace(self, keys: Keys, value: Any) -> str:
        text, (name, node) = self.text, self._find(keys)
        if _unwritten(node) and isinstance(value, list):
            return self._below(_end(name), value, name.start_mark.column + 2)
        if _unwritten(node) or not (isinstance(node, ScalarNode) or node.flow_style):
            colon = text.index(":", _end(name)) + 1
            end = colon if _unwritten(node) else _end(node)
            return f"{text[:colon]} {_inline(value)}{text[end:]}"
        return text[: _start(node)] + _inline(value) + text[_end(node) :]

    def _cut(self, keys: Keys) -> str:
        text, (first, node) = self.text, self._find(keys)
        start, end = _start(first), _end(first if _unwritten(node) else node)
        if not self._find(keys[:-1])[1].flow_style:
            start = self._dash(first) if isinstance(keys[-1], int) else start
            return cut_lines(text, line_start(text, start), self._line_end(end))
        if comma := re.search(r",\s*\Z", text[:start]):
            return text[: comma.start()] + text[end:]
        return text[:start] + re.sub(r"\A\s*,", "", text[end:])

    def _dash(self, item: Any) -> int:
        return self.text.rfind("-", 0, _start(item))

    def _line_end(self, index: int) -> int:
        # A block scalar ends after its own line ending.
        found = _LINE_END.search(self.text, index - 1)
        return found.end() if found else len(self.text)

    def _below(self, index: int, value: Any, column: int) -> str:
        lines = [" " * column + line for line in _block(value)]
        return add_lines(self.text, self._line_end(index), lines, self.newline)


def _compose(text: str) -> Any:
    return YAML(typ="safe", pure=True).compose(text)


def _plain(node: Any) -> Any:
    if isinstance(node, SequenceNode):
        return [_plain(item) for item in node.value]
    if isinstance(node, MappingNode):
        return {str(key.value): _plain(value) for key, value in node.value}
    return None if str(node.tag).endswith(":null") else node.value


def _unwritten(node: Any) -> bool:
    """The value of a bare ``name:``."""
    return isinstance(node, ScalarNode) and _start(node) == node.end_mark.index


def _last(node: Any) -> Any:
    if isinstance(node, SequenceNode):
        return node.value[-1]
    name, value = node.value[-1]
    return name if _unwritten(value) or _start(value) < _start(name) else value


def _start(node: Any) -> int:
    return int(node.start_mark.index)


def _end(node: Any) -> int:
    """Where a node's own text ends. A block's mark lies beyond the comments that follow it."""
    if isinstance(node, ScalarNode) or node.flow_style:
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
