"""Swift's imports. The files of a module see each other's names."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from memo_plugin.code.languages.common import Imported, Layout, text

_TARGET = re.compile(r"(?:^|/)(?:Sources|Tests)/([^/]+)/")


def imports(node: Any) -> Iterator[Imported]:
    path = next((child for child in node.named_children if child.type == "identifier"), None)
    module, _, name = text(path).partition(".")
    yield (module, name, name) if name else (module, "*", None)


class Swift(Layout):
    """This resolver takes a module to be a folder in a package's ``Sources`` or ``Tests``.

    Xcode's project files are not read, so all the files outside packages count as one module.
    """

    @cached_property
    def _modules(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in sorted(self.files.paths):
            if path.endswith(".swift"):
                found.setdefault(self._module(path), []).append(path)
        return found

    def _module(self, path: str) -> str:
        for target in _TARGET.finditer(path):
            if f"{path[: target.start()]}/Package.swift".lstrip("/") in self.files.paths:
                return target[1]
        return ""

    def locate(self, module: str, importer: str) -> list[str] | None:
        return self._modules.get(module)

    def siblings(self, path: str) -> list[str]:
        return self._modules.get(self._module(path), [])
