"""Adds and removes one row of a ``cordis.patch.yml``, leaving every other byte as it was.

The file is a list of patches, and a patch's ``insert`` is a list of rows, each with an ``id``.
"""

from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple

from memo_plugin.errors import MemoError
from memo_plugin.hosts.config.splice import Unreadable
from memo_plugin.hosts.config.yaml import NotAList, YamlList
from memo_plugin.model import Json

#: Heads a file that setup created, so that uninstalling can delete it again.
_CREATED = "# Patches for every profile of the DeepSeek Harness.\n"


class _Found(NamedTuple):
    row: Json
    #: The patch's position in the file, and the row's position in the patch.
    patch: int
    position: int


def add(text: str | None, row: Json, path: Path) -> str:
    """The text with this row inserted, in place of any other with its id."""
    text = _CREATED if text is None else text
    while found := _find(patches := _parse(text, path), row["id"]):
        # The user may have added keys, such as ``disabled``, which must stay.
        if all(found.row.get(key) == value for key, value in row.items()):
            return text
        text = _cut(patches, found, path)
    patch = {"insert": [row]}
    return _verified(patches.appended(patch), [*patches.items, patch], path)


def config(text: str | None, name: str, path: Path) -> Json:
    """The config of the row with this id, if there is one."""
    found = _find(_parse(text, path), name) if text else None
    value = found.row.get("config") if found else None
    return value if isinstance(value, dict) else {}


def remove(text: str | None, name: str, path: Path) -> str | None:
    """The text without the row of this id, or ``None`` if there should be no file."""
    if text is None or name not in text:
        return text
    while found := _find(patches := _parse(text, path), name):
        text = _cut(patches, found, path)
    return None if text == f"{_CREATED}[]\n" else text


def _parse(text: str, path: Path) -> YamlList:
    try:
        return YamlList(text)
    except Unreadable as error:
        where = f" at line {error.line}" if error.line else ""
        raise MemoError(f"{path} is not valid YAML{where}. Mend it and try again.") from None
    except NotAList:
        raise MemoError(f"{path} must hold a list of patches. Mend it and try again.") from None


def _find(patches: YamlList, name: str) -> _Found | None:
    for number, patch in enumerate(patches.items):
        if isinstance(patch, dict) and isinstance(patch.get("insert"), list):
            for position, row in enumerate(patch["insert"]):
                if isinstance(row, dict) and row.get("id") == name:
                    return _Found(row, number, position)
    return None


def _cut(patches: YamlList, found: _Found, path: Path) -> str:
    """The text without a row, and without its patch if that holds nothing else."""
    expected = deepcopy(patches.items)
    del expected[found.patch]["insert"][found.position]
    if expected[found.patch] == {"insert": []}:
        del expected[found.patch]
        return _verified(patches.without((found.patch,)), expected, path)
    return _verified(patches.without((found.patch, "insert", found.position)), expected, path)


def _verified(text: str, expected: list[Any], path: Path) -> str:
    """A file that is broken or has no list stops the host from booting, so each edit is checked."""
    with suppress(Unreadable, NotAList):
        patches = YamlList(text)
        if patches.written and patches.items == expected:
            return text
    raise MemoError(f"Cannot edit {path} safely. Write it as a plain list and try again.")
