"""The XML parts of a DOCX, in either of its dialects: Transitional and Strict."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from io import BytesIO
from typing import Any
from urllib.parse import unquote

from memo_plugin.documents.readers.outline import check_unpacked
from memo_plugin.errors import Invalid

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
# Strict has the same elements, in other namespaces.
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/(\w+)(?=[\"'])")


class Package:
    def __init__(self, data: bytes) -> None:
        self._archive = zipfile.ZipFile(BytesIO(data))
        members = self._archive.infolist()
        if any(member.flag_bits & 1 for member in members):
            raise Invalid("is encrypted. Save a copy without the password.")
        self._total, self._markup = sum(member.file_size for member in members), 0
        markup = (one.file_size for one in members if one.filename.endswith((".xml", ".rels")))
        check_unpacked(self._total, sum(markup))
        # Names are compared without case, and some programs write them with backslashes.
        self._members = {one.filename.replace("\\", "/").lower(): one for one in members}

    def linked(self, source: str, kind: str) -> list[str]:
        """The parts of a kind that a part links to. The package itself is the part ``""``."""
        folder, name = posixpath.split(source)
        links = posixpath.join(folder, "_rels", f"{name}.rels")
        targets = (
            posixpath.normpath(posixpath.join("/", folder, unquote(link.get("Target", ""))))
            for link in (self.xml(links) if links in self._members else ())
            if link.get("Type", "").endswith(f"/{kind}")
        )
        names = (target.lstrip("/").lower() for target in targets)
        return [name for name in dict.fromkeys(names) if name in self._members]

    def each(self, source: str, kind: str) -> Iterator[Any]:
        return map(self.xml, self.linked(source, kind))

    def xml(self, name: str) -> Any:
        from lxml import etree  # slow to import

        member = self._members[name]
        self._markup += member.file_size
        check_unpacked(self._total, self._markup)
        with self._archive.open(member) as file:
            data = file.read(member.file_size)  # it may be larger than it claims
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        root = etree.fromstring(
            _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/\2", data), parser
        )
        etree.strip_elements(root, etree.Entity, with_tail=False)
        return root


def value(element: Any, *path: str) -> str | None:
    """The setting at ``path``. One that is present with no value is switched on."""
    for name in path:
        if (element := next(element.iterchildren(W + name), None)) is None:
            return None
    return str(element.get(f"{W}val", "1"))


def number(element: Any, *path: str, default: int) -> int:
    text = value(element, *path) or ""
    return int(text) if re.fullmatch("[0-9]{1,9}", text) else default


def is_on(setting: str | None) -> bool:
    return setting in ("1", "true", "on")
