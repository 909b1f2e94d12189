"""The text of a DOCX, with tracked changes accepted and hidden text left out.

python-docx opens the package. Its paragraphs omit insertions, content controls and text boxes,
so the XML that it parsed is walked here.
"""

import re
import zipfile
from collections.abc import Iterator
from io import BytesIO
from typing import Any

from memo_plugin.documents.readers.outline import Outline, Parsed, check_unpacked, row
from memo_plugin.errors import Invalid, MemoError, Unavailable

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_MATH_TEXT = "{http://schemas.openxmlformats.org/officeDocument/2006/math}t"
# A fallback repeats its neighbour for older programs.
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_SKIPPED = {f"{_W}del", f"{_W}moveFrom", f"{_W}pPr", f"{_W}rPr", _FALLBACK}
_SIGNS = {f"{_W}tab": "\t", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
#: Office keeps both encrypted documents and old .doc files in this container.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_HEADING_STYLE = re.compile(r"heading ([1-9])|title", re.I)


def parse(data: bytes) -> Parsed:
    try:
        import docx
    except ImportError:
        raise Unavailable(
            "is a DOCX, which needs an extra: pip install 'memo-plugin[documents]'"
        ) from None

    if data.startswith(_COMPOUND_FILE):
        raise Invalid("is encrypted, or is an old .doc. Save it as DOCX without a password.")
    try:
        _check_archive(data)
        document = docx.Document(BytesIO(data))
        levels = _heading_levels(document.styles.element)
        notes = list(_notes(document))
        title = _title(document)
    except MemoError:
        raise
    except Exception:  # zipfile, zlib, lxml and python-docx share no class of error
        raise Invalid("is damaged, or is not a DOCX. Save it again from its editor.") from None

    outline = Outline()
    for block in _children(document.element, "p", "tbl"):
        if (level := _level(block, levels)) is not None:
            outline.heading(level, _text(block))
        else:
            outline.text(_text(block))
    if notes:
        outline.heading(2, "Notes")
        outline.text("\n".join(notes))
    parsed = outline.parsed(title)
    if not parsed.sections and document.element.find(f".//{_W}drawing") is not None:
        raise Invalid("is scanned: it holds pictures, not text. Run OCR on it first.")
    return parsed


def _check_archive(data: bytes) -> None:
    with zipfile.ZipFile(BytesIO(data)) as archive:
        members = archive.infolist()
        if any(member.flag_bits & 1 for member in members):
            raise Invalid("is encrypted. Save a copy without the password.")
        markup = [member for member in members if member.filename.endswith((".xml", ".rels"))]
        check_unpacked(
            sum(member.file_size for member in members), sum(member.file_size for member in markup)
        )
        # This unpacks in small steps, and stops at a member that is larger than it claims.
        if damaged := archive.testzip():
            raise zipfile.BadZipFile(damaged)


def _title(document: Any) -> str | None:
    # Asked for properties that the file lacks, python-docx makes up a title.
    if any(
        link.reltype.endswith("/core-properties") for link in document.part.package.rels.values()
    ):
        return str(document.core_properties.title)
    return None


def _notes(document: Any) -> Iterator[str]:
    """The footnotes and endnotes."""
    from docx.oxml.parser import parse_xml

    for link in document.part.rels.values():
        if link.reltype.endswith(("/footnotes", "/endnotes")):
            texts = (_text(note).strip() for note in parse_xml(link.target_part.blob))
            yield from filter(None, texts)


def _heading_levels(styles: Any) -> dict[str | None, int]:
    """The levels by style id. Ids are translated with Word, but the built-in names are not."""
    levels: dict[str | None, int] = {}
    for style in styles.iterfind(f"{_W}style"):
        if named := _HEADING_STYLE.fullmatch(_value(style, "name") or ""):
            levels[style.get(f"{_W}styleId", "")] = int(named[1] or 0)
        elif (level := _outline_level(style)) is not None:
            levels[style.get(f"{_W}styleId", "")] = level
    return levels


def _level(block: Any, levels: dict[str | None, int]) -> int | None:
    return levels.get(_value(block, "pPr", "pStyle"), _outline_level(block))


def _outline_level(element: Any) -> int | None:
    # Levels count from 0, and 9 is body text.
    value = _value(element, "pPr", "outlineLvl") or ""
    return int(value) + 1 if re.fullmatch("[0-8]", value) else None


def _value(element: Any, *path: str) -> str | None:
    """The setting at ``path``. One that is present with no value is switched on."""
    found = element.find("/".join(_W + name for name in path))
    return None if found is None else str(found.get(f"{_W}val", "1"))


def _children(element: Any, *names: str) -> Iterator[Any]:
    """The outermost elements of these names, whatever they are wrapped in."""
    tags = [_W + name for name in names]
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag not in _SKIPPED:
            yield from _children(child, *names)


def _text(element: Any) -> str:
    tag = element.tag
    if tag in (f"{_W}t", _MATH_TEXT):
        return element.text or ""
    if tag in _SIGNS:
        return _SIGNS[tag]
    if tag in _SKIPPED or (tag == f"{_W}r" and _value(element, "rPr", "vanish") in ("1", "true")):
        return ""
    if tag == f"{_W}tbl":
        rows = (row(map(_text, _children(line, "tc"))) for line in _children(element, "tr"))
        return "\n".join(filter(None, rows)) + "\n"
    text = "".join([_text(child) for child in element])
    if tag == f"{_W}txbxContent":
        return f"\n{text}"
    return f"{text}\n" if tag == f"{_W}p" else text
