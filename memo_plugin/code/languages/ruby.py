"""Ruby's ``require``. It binds no name: every file sees every constant, as autoloading has it."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from memo_plugin.code.languages.common import Imported, Layout, field, joined, text, upwards


def imports(node: Any) -> Iterator[Imported]:
    arguments = node.child_by_field_name("arguments").named_children
    path = next(text(one)[1:-1] for one in arguments if one.type == "string")
    yield f"./{path}" if field(node, "method") == "require_relative" else path, None, None


class Ruby(Layout):
    """This resolver finds the file that is required."""

    @cached_property
    def _all(self) -> list[str]:
        return sorted(path for path in self.files.paths if path.endswith((".rb", ".rake")))

    def locate(self, module: str, importer: str) -> list[str] | None:
        path = module.removesuffix(".rb") + ".rb"
        if module.startswith("."):
            return self.existing(joined(upwards(importer)[0], path)) or None
        # The load path is not known, but it nearly always holds a gem's `lib`.
        return self.ending(f"lib/{path}") or self.ending(path)

    def siblings(self, path: str) -> list[str]:
        return self._all
