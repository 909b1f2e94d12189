"""Rust's ``use`` and ``mod``. A module's place follows from its file's."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from memo_plugin.code.languages.common import Imported, Layout, field, joined, text, upwards

_ROOTS = ("lib.rs", "main.rs")


def imports(node: Any) -> Iterator[Imported]:
    if node.type == "mod_item":
        yield f"self::{field(node, 'name')}", None, field(node, "name")
        return
    inline, outer = False, node.parent
    while outer is not None:
        if outer.type == "mod_item":
            inline = True
        outer = outer.parent
    for parts, alias in _paths(node.child_by_field_name("argument"), []):
        # Within `mod tests { ... }`, `super` is still this file.
        if inline and parts[0] == "super":
            parts = ["self", *parts[1:]]
        if parts[-1] == "self" and len(parts) > 1:
            parts = parts[:-1]
        if len(parts) == 1:
            yield parts[0], None, alias or parts[0]
        else:
            yield "::".join(parts[:-1]), parts[-1], None if parts[-1] == "*" else alias or parts[-1]


def _paths(node: Any, prefix: list[str]) -> Iterator[tuple[list[str], str]]:
    def split(path: str) -> list[str]:
        return [*prefix, *filter(None, "".join(path.split()).split("::"))]

    if node is None or node.is_extra:
        return
    if node.type == "use_list":
        for child in node.named_children:
            yield from _paths(child, prefix)
    elif node.type == "scoped_use_list":
        yield from _paths(node.child_by_field_name("list"), split(field(node, "path")))
    elif node.type == "use_as_clause":
        yield split(field(node, "path")), field(node, "alias")
    elif parts := split(text(node)):
        yield parts, ""


class Rust(Layout):
    """This resolver finds a Rust module's file, in any crate of the project."""

    @cached_property
    def _crates(self) -> dict[str, str]:
        pattern = re.compile(r'(?m)^name\s*=\s*"([^"]+)"')
        named = ((pattern.search(self.read(path)), path) for path in self.ending("Cargo.toml"))
        return {n[1].replace("-", "_"): joined(upwards(path)[0], "src") for n, path in named if n}

    def _file(self, base: str) -> list[str]:
        return self.existing(f"{base}.rs", *(joined(base, name) for name in ("mod.rs", *_ROOTS)))

    def locate(self, module: str, importer: str) -> list[str] | None:
        first, *rest = parts = module.split("::")
        folders, name = upwards(importer), importer.rpartition("/")[2]
        own = folders[0] if name in ("mod.rs", *_ROOTS) else importer.removesuffix(".rs")
        if first == "crate":
            roots = (f for f in folders if self.existing(*(joined(f, root) for root in _ROOTS)))
            base = next(roots, folders[0])
        elif first in ("self", "super"):
            base, rest = own, [part for part in parts if part != "self"]
        elif first in self._crates:
            base = self._crates[first]
        elif self._file(joined(own, first)):
            base, rest = own, parts
        else:
            # Another crate, or else a type or a module that an import brought into scope.
            return [] if first in ("std", "core", "alloc") else None
        steps = (".." if part == "super" else part for part in rest)
        return ([importer] if module == "self" else self._file(joined(base, *steps))) or None
