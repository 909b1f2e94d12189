"""Adds and removes one row of a ``cordis.patch.yml``, leaving every other byte as it was.

The parser only says where things are. Writing the file back through it would restyle it, and
constructing its values would trip over the host's ``!!js`` tags.
"""

import json
import re
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, ScalarNode, SequenceNode

from memo_plugin.errors import MemoError
from memo_plugin.model import Json

#: Heads a file that setup created, so that uninstalling can delete it again.
_CREATED = "# Patches for every profile of the DeepSeek Harness.\n"


def add(text: str | None, row: Json, path: Path) -> str:
    """The text with this row inserted, in place of any other with its id."""
    text = _CREATED if text is None else text
    while found := _find(_parse(text, path), row["id"]):
        if _holds(_plain(found[2]), row):
            return text
        text = _cut(text, row["id"], path)
    root = _parse(text, path)
    result = _append(text, root, row)
    _verify(result, [*(_plain(root) if root else []), {"insert": [row]}], path)
    return result


def config(text: str | None, name: str, path: Path) -> Json:
    """The config of the row with this id, if there is one."""
    found = _find(_parse(text, path), name) if text else None
    value = _plain(found[2]).get("config") if found else None
    return value if isinstance(value, dict) else {}


def remove(text: str | None, name: str, path: Path) -> str | None:
    """The text without the row of this id, or ``None`` if there should be no file."""
    if text is None or name not in text:
        return text
    while _find(_parse(text, path), name):
        text = _cut(text, name, path)
    return None if text == f"{_CREATED}[]\n" else text


def _parse(text: str, path: Path) -> Any:
    try:
        root = YAML(typ="safe", pure=True).compose(text)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        raise MemoError(f"{path} is not valid YAML{where}. Mend it and try again.") from None
    if isinstance(root, ScalarNode) and not root.value:
        return None
    if root is not None and not isinstance(root, SequenceNode):
        raise MemoError(f"{path} must hold a list of patches. Mend it and try again.")
    return root


def _plain(node: Any) -> Any:
    if isinstance(node, SequenceNode):
        return [_plain(item) for item in node.value]
    if isinstance(node, MappingNode):
        return {str(_plain(key)): _plain(value) for key, value in node.value}
    return node.value


def _holds(found: Json, row: Json) -> bool:
    """The user may have added keys, such as ``disabled``."""
    return all(found.get(key) == value for key, value in row.items())


def _verify(text: str, expected: list[Any], path: Path) -> None:
    """A broken patch file stops the host from booting, so no splice is taken on trust."""
    try:
        root = _parse(text, path)
    except MemoError:
        root = None
    if root is None or _plain(root) != expected:
        raise MemoError(f"Cannot edit {path} safely. Write it as a plain list and try again.")


def _find(root: Any, name: str) -> tuple[Any, Any, Any] | None:
    """The patch, its list of inserted rows, and the row with this id."""
    for patch in root.value if root else ():
        for key, rows in patch.value if isinstance(patch, MappingNode) else ():
            if key.value == "insert" and isinstance(rows, SequenceNode):
                for row in rows.value:
                    if isinstance(row, MappingNode) and _plain(row).get("id") == name:
                        return patch, rows, row
    return None


def _end(node: Any) -> int:
    """Where a node's own text ends. A block's mark lies beyond the comments that follow it."""
    if isinstance(node, ScalarNode) or node.flow_style:
        return int(node.end_mark.index)
    return _end(node.value[-1] if isinstance(node, SequenceNode) else node.value[-1][1])


def _line_start(text: str, index: int) -> int:
    return text.rfind("\n", 0, index) + 1 or int(text.startswith("\ufeff"))


def _line_end(text: str, index: int) -> int:
    return text.find("\n", index - 1) + 1 or len(text)


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _block(row: Json, indent: int, newline: str) -> str:
    fields = [f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in row.items()]
    lines = ["- insert:", f"    - {fields[0]}", *(f"      {field}" for field in fields[1:])]
    return "".join(" " * indent + line + newline for line in lines)


def _append(text: str, root: Any, row: Json) -> str:
    newline = _newline(text)
    if root is not None and root.flow_style:
        start, end = _line_start(text, root.start_mark.index), _line_end(text, _end(root))
        if text[start:end].strip() == "[]":
            return text[:start] + _block(row, 0, newline) + text[end:]
        at = _end(root.value[-1]) if root.value else _end(root) - 1
        item = json.dumps({"insert": [row]}, ensure_ascii=False)
        return text[:at] + (", " if root.value else "") + item + text[at:]
    at = _line_end(text, _end(root)) if root else len(text)
    before = text[:at] if text[:at].endswith("\n") or not at else text[:at] + newline
    return before + _block(row, root.start_mark.column if root else 0, newline) + text[at:]


def _cut(text: str, name: str, path: Path) -> str:
    root = _parse(text, path)
    found = _find(root, name)
    assert found is not None
    patch, rows, row = found
    alone = len(rows.value) == 1 and len(patch.value) == 1
    parent, item = (root, patch) if alone else (rows, row)
    result = _without(text, parent, item)
    parent.value.remove(item)
    _verify(result, _plain(root), path)
    return result


def _without(text: str, parent: Any, item: Any) -> str:
    start, end = item.start_mark.index, _end(item)
    if parent.flow_style:
        if comma := re.search(r",\s*\Z", text[:start]):
            return text[: comma.start()] + text[end:]
        return text[:start] + re.sub(r"\A\s*,", "", text[end:])
    dash = text.rfind("-", 0, start)
    start = _line_start(text, dash)
    # A file without a list stops the host from booting.
    empty = f"{text[start:dash]}[]{_newline(text)}" if len(parent.value) == 1 else ""
    return text[:start] + empty + text[_line_end(text, end) :]
