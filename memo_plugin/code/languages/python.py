"""Python's imports."""

from collections.abc import Iterator
from typing import Any

from memo_plugin.code.languages.common import Imported, Layout, field, joined, text, upwards

_ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")


def imports(node: Any) -> Iterator[Imported]:
    source = "".join(field(node, "module_name").split())
    for entry in node.children_by_field_name("name"):
        name, alias = field(entry, "name") or text(entry), field(entry, "alias")
        if source:
            yield source, name, alias or name
        elif alias or "." not in name:
            yield name, None, alias or name
        else:
            top = name.partition(".")[0]
            yield top, None, top
            yield name, None, None
    if any(child.type == "wildcard_import" for child in node.children):
        yield source, "*", None


class Python(Layout):
    """This resolver finds a Python module's file, and the files that hold pytest's fixtures."""

    def locate(self, module: str, importer: str) -> list[str] | None:
        name = module.lstrip(".")
        tail, dots, folders = name.replace(".", "/"), len(module) - len(name), upwards(importer)
        if dots:
            base = joined(folders[min(dots, len(folders)) - 1], tail)
            found = self.existing(*((base + ending).lstrip("/") for ending in _ENDINGS))
            return found or ([] if base in self.folders else None)
        # The import path is not known. Any folder that is no package may be on it.
        roots = {
            path[: -len(tail + ending)].rstrip("/"): path
            for ending in reversed(_ENDINGS)
            for path in self.ending(tail + ending)
        }
        usable = [root for root in roots if not root or not self.existing(f"{root}/__init__.py")]
        nearest = [root for root in folders if root in usable][:1]
        if usable:
            return [roots[root] for root in nearest or usable]
        # A script in a package can import its neighbours, and the project itself may be a package.
        inner = tail.partition("/")[2]
        rooted = (
            inner and self.existing("__init__.py") and self.existing(*(inner + e for e in _ENDINGS))
        )
        return None if folders[0] in roots or rooted else []

    def providers(self, path: str) -> list[str]:
        """Where pytest looks for the fixtures of a file."""
        name = path.rpartition("/")[2]
        if not (name.startswith(("test", "conftest")) or name.endswith("_test.py")):
            return []
        above = (joined(folder, "conftest.py") for folder in upwards(path))
        return [path, *(other for other in above if other in self.files.paths)]
