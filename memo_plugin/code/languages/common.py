"""What the resolvers share."""

import posixpath
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from memo_plugin.model import Files
from memo_plugin.text.unicode import from_utf8

#: A module, the name taken from it, and the name bound.
Imported = tuple[str, str | None, str | None]


def grammar(name: str) -> Callable[[], Any]:
    def load() -> Any:
        from tree_sitter_language_pack import get_language

        return get_language(name)  # type: ignore[arg-type]

    return load


def queries(*names: str) -> tuple[Path, ...]:
    return tuple(Path(__file__).with_name(f"{name}.scm") for name in names)


def text(node: Any) -> str:
    return "" if node is None else from_utf8(node.text)


def field(node: Any, name: str) -> str:
    return text(node.child_by_field_name(name))


def joined(*parts: str) -> str:
    """A path within the project, whose top is the empty string."""
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


def upwards(path: str) -> list[str]:
    """The folders that hold a file, the nearest first."""
    parts = path.split("/")[:-1]
    return ["/".join(parts[:size]) for size in range(len(parts), -1, -1)]


class Layout:
    """The base of a resolver, and finds files by their paths.

    By default, a file sees no names of its siblings.
    """

    def __init__(self, files: Files) -> None:
        self.files = files

    @cached_property
    def folders(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in sorted(self.files.paths):
            found.setdefault(path.rpartition("/")[0], []).append(path)
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in sorted(self.files.paths):
            found.setdefault(path.rpartition("/")[2], []).append(path)
        return found

    def ending(self, tail: str) -> list[str]:
        """The files whose path ends with these whole parts."""
        named = self._by_name.get(tail.rpartition("/")[2], ())
        return [path for path in named if f"/{path}".endswith(f"/{tail}")]

    def existing(self, *paths: str) -> list[str]:
        return [path for path in paths if path in self.files.paths][:1]

    def read(self, path: str) -> str:
        return from_utf8(self.files.source(path))

    def siblings(self, path: str) -> list[str]:
        return []


class Declared(Layout):
    """The resolver of a language whose imports name only packages that files declare."""

    def locate(self, module: str, importer: str) -> list[str] | None:
        return None
