"""Go's imports. A package is a folder, whose files see each other's names."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from memo_plugin.code.languages.common import Imported, Layout, field, joined, upwards
from memo_plugin.model import Files

#: The package clause, after the comments that may stand before it.
_CLAUSE = re.compile(r"(?>\s|//[^\n]*|/\*.*?\*/)*+package\s+(\w+)", re.DOTALL)


def imports(node: Any) -> Iterator[Imported]:
    path, alias = field(node, "path")[1:-1], field(node, "name")
    last = re.sub(r"[/.]v\d+$", "", path).rpartition("/")[2]
    yield (path, "*", None) if alias == "." else (path, None, alias or last)


class Go(Layout):
    """This resolver finds a Go package's files, by the module paths in ``go.mod``."""

    def __init__(self, files: Files) -> None:
        super().__init__(files)
        self._siblings: dict[str, list[str]] = {}
        self._clauses: dict[str, str] = {}

    @cached_property
    def _modules(self) -> dict[str, str]:
        named = (
            (re.search(r'(?m)^module\s+"?([^\s"]+)', self.read(p)), p)
            for p in self.ending("go.mod")
        )
        return {found[1]: upwards(path)[0] for found, path in named if found}

    def _package(self, folder: str) -> list[str]:
        return [path for path in self.folders.get(folder, ()) if path.endswith(".go")]

    def locate(self, module: str, importer: str) -> list[str] | None:
        for name in sorted(self._modules, key=len, reverse=True):
            if f"{module}/".startswith(f"{name}/"):
                found = self._package(joined(self._modules[name], module[len(name) + 1 :]))
                return [path for path in found if not path.endswith("_test.go")] or None
        if "std" in self._modules:  # The standard library's import paths do not name its module.
            found = self._package(joined(self._modules["std"], module))
            return [path for path in found if not path.endswith("_test.go")]
        if self._modules or "\0" in module:
            return []
        tails = [
            folder for folder in self.folders if folder and f"/{module}".endswith(f"/{folder}")
        ]
        return self._package(max(tails, key=len)) if tails else None

    def siblings(self, path: str) -> list[str]:
        """Only tests see a test file's names, and ``package shop_test`` is a package apart."""
        if path not in self._siblings:
            in_test, own = path.endswith("_test.go"), self._clause(path)
            self._siblings[path] = [
                other
                for other in self._package(upwards(path)[0])
                if (in_test or not other.endswith("_test.go")) and self._clause(other) == own
            ]
        return self._siblings[path]

    def _clause(self, path: str) -> str:
        if path not in self._clauses:
            found = _CLAUSE.match(self.read(path))
            self._clauses[path] = found[1] if found else ""
        return self._clauses[path]
