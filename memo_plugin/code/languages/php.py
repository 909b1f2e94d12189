"""PHP's ``use`` and ``require``. A namespace is what files declare it to be, wherever they lie."""

import re
from collections.abc import Iterator
from typing import Any

from memo_plugin.code.languages.common import Imported, Layout, field, joined, text, upwards

_FILE = re.compile(r"""["']/?([^"']+\.php)["']""")


def imports(node: Any) -> Iterator[Imported]:
    if node.type != "namespace_use_declaration":
        if found := _FILE.search(text(node)):
            yield f"./{found[1]}", None, None
        return
    group = node.child_by_field_name("body")
    prefix = next((text(one) for one in node.named_children if one.type == "namespace_name"), "")
    for clause in (group or node).named_children:
        if clause.type == "namespace_use_clause":
            path = f"{prefix} {text(clause.named_children[0])}"
            *namespace, name = re.findall(r"\w+", path) or [""]
            yield ".".join(namespace), name, field(clause, "alias") or name


class Php(Layout):
    """This resolver finds the file that is required."""

    def locate(self, module: str, importer: str) -> list[str] | None:
        if not module.startswith("./"):
            return None
        beside = self.existing(joined(upwards(importer)[0], module))
        return beside or self.ending(joined(module)) or None
