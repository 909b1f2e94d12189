"""C's and C++'s includes, each of which brings in all of a header's names."""

from collections.abc import Iterator
from typing import Any

from memo_plugin.code.languages.common import Imported, Layout, field, joined, upwards


def imports(node: Any) -> Iterator[Imported]:
    yield field(node, "path")[1:-1], "*", None


class C(Layout):
    """This resolver finds the headers that a C or C++ file includes."""

    def locate(self, module: str, importer: str) -> list[str] | None:
        # The include path is not known, so a header that is not beside the file may be anywhere.
        return self.existing(joined(upwards(importer)[0], module)) or self.ending(module)
