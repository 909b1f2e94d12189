"""Edits TOML.

Whole tables are added and cut as lines, because tomlkit counts the comments that follow a table
as part of it and would delete them with it. tomlkit is slow to import, and every search loads
this module, so each function imports what it uses.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from memo_plugin.hosts.config.splice import Config, Keys, Unreadable, add_lines, cut_lines

if TYPE_CHECKING:
    from tomlkit import TOMLDocument


class Toml(Config):
    """A configuration file in TOML, as Codex's is."""

    format = "TOML"

    def _load(self, text: str) -> Any:
        import tomlkit

        try:
            return tomlkit.parse(text).unwrap()
        except tomlkit.exceptions.TOMLKitError as error:
            raise Unreadable(getattr(error, "line", None)) from None

    def _seed(self) -> str:
        return ""

    def _span(self, keys: Keys) -> None:
        return None

    def _insert(self, keys: Keys, value: Any) -> str:
        import tomlkit

        if not isinstance(value, dict) or isinstance(
            self._open(keys)[1], tomlkit.items.InlineTable
        ):
            return self._replace(keys, value)
        for key in reversed(keys):
            value = {key: value}
        lines = tomlkit.dumps(value).removesuffix("\n").split("\n")
        if self.text:
            lines.insert(0, "")  # a blank line sets the table apart
        return add_lines(self.text, len(self.text), lines, self.newline)

    def _replace(self, keys: Keys, value: Any) -> str:
        import tomlkit

        document, parent = self._open(keys)
        if isinstance(value, dict):
            table = tomlkit.inline_table()
            table.update(value)
            value = table
        parent[keys[-1]] = value
        return document.as_string()

    def _cut(self, keys: Keys) -> str:
        import tomlkit

        document, parent = self._open(keys)
        if isinstance(parent, tomlkit.items.InlineTable):
            del parent[str(keys[-1])]
            return document.as_string()
        text = self.text
        for start, end in reversed(list(_spans(text, keys))):
            text = cut_lines(text, start, end)
        return text

    def _open(self, keys: Keys) -> tuple["TOMLDocument", Any]:
        """The document, and the table in it that holds the last key."""
        import tomlkit

        document = tomlkit.parse(self.text)
        parent: Any = document
        for key in keys[:-1]:
            parent = parent[key]
        return document, parent


def _spans(text: str, keys: Keys) -> Iterator[tuple[int, int]]:
    """The lines that define what is under the keys, each header with a blank line above it."""
    table: Keys = ()
    blank = None
    for start, end, data in _statements(text):
        line = text[start:end].strip()
        header = line.startswith("[")
        if header:
            table = _key_path(data)
        if data and (table if header else table + _key_path(data))[: len(keys)] == keys:
            yield (blank if header and blank is not None else start), end
        blank = None if line else start


def _statements(text: str) -> Iterator[tuple[int, int, Any]]:
    """A statement is the fewest lines that parse, so a header inside a string is not one."""
    import tomlkit

    start = 0
    for line in re.finditer(r"[^\n]*\n|[^\n]+", text):
        try:
            data = tomlkit.parse(text[start : line.end()]).unwrap()
        except tomlkit.exceptions.TOMLKitError:
            continue
        yield start, line.end(), data
        start = line.end()


def _key_path(data: Any) -> Keys:
    if isinstance(data, dict) and len(data) == 1:
        [(key, inner)] = data.items()
        return (key, *_key_path(inner))
    return ()
