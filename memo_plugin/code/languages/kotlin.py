"""Kotlin's imports. A package is what files declare it to be, wherever they lie."""

from collections.abc import Iterator
from typing import Any

from memo_plugin.code.languages.common import Imported, text
from memo_plugin.code.languages.java import dotted


def imports(node: Any) -> Iterator[Imported]:
    parts = {child.type: child for child in node.named_children}
    path = "".join(text(parts.get("identifier")).replace("`", "").split())
    if "wildcard_import" in parts:
        path += ".*"
    alias = parts.get("import_alias")
    yield from dotted(path, text(alias.children[-1]) if alias else None)
