"""Java's imports. Folders are taken to follow the packages, as the build tools require."""

import re
from collections.abc import Iterator
from typing import Any

from memo_plugin.code.languages.common import Imported, Layout, text, upwards


def imports(node: Any) -> Iterator[Imported]:
    path = "".join(re.sub(r"^import\s+(static\s+)?|;", "", text(node)).split())
    yield from dotted(path)


def dotted(path: str, alias: str | None = None) -> Iterator[Imported]:
    """An import such as ``shop.Cart.empty``, which also uses the types on the way."""
    *parts, name = path.split(".")
    yield ".".join(parts), name, None if name == "*" else alias or name
    for index, part in enumerate(parts):
        if part[:1].isupper():
            yield ".".join(parts[:index]), part, None


class Java(Layout):
    """This resolver finds the files of a Java class or package."""

    def _package(self, tail: str) -> list[str]:
        folders = (folder for folder in self.folders if f"/{folder}".endswith(f"/{tail}"))
        return [path for f in folders for path in self.folders[f] if path.endswith(".java")]

    def locate(self, module: str, importer: str) -> list[str] | None:
        tail = module.replace(".", "/")
        found = self.ending(f"{tail}.java") or self._package(tail)
        return found or ([] if module.startswith(("java.", "javax.")) else None)

    def siblings(self, path: str) -> list[str]:
        """A package's tests lie in another tree than its code."""
        folder = upwards(path)[0]
        tail = f"/{folder}".rpartition("/java/")[2].lstrip("/")
        return self._package(tail) if tail else self.folders[folder]
