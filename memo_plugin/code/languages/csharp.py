"""C#'s ``using``. A namespace is what files declare it to be, wherever they lie."""

import re
from collections.abc import Iterator
from typing import Any

from memo_plugin.code.languages.common import Imported, field, text


def imports(node: Any) -> Iterator[Imported]:
    target = text([child for child in node.named_children if not child.is_extra][-1])
    path, *arguments = re.findall(r"[\w.]+", target.replace("global::", "")) or [""]
    namespace, _, name = path.rpartition(".")
    if alias := field(node, "name"):
        yield namespace, name, alias
    else:
        yield path, "*", None
        if any(child.type == "static" for child in node.children):
            yield namespace, name, None
    for argument in arguments:  # as in `using Carts = List<Shop.Cart>`
        namespace, _, name = argument.rpartition(".")
        yield namespace, name, None
