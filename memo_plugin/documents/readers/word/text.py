"""The text of a DOCX's paragraphs and tables, with tracked changes accepted."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from memo_plugin.documents.readers import equations, notation
from memo_plugin.documents.readers.tables import Cell, Table
from memo_plugin.documents.readers.word.package import MATH, W, is_on, number, value
from memo_plugin.documents.readers.word.styles import Numbering, Styles
from memo_plugin.text.redact import PRIVATE_TAG

# A fallback repeats its neighbour for older programs.
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_SKIPPED = {_FALLBACK, *(W + name for name in ("del", "moveFrom", "pPr", "rPr", "sdtPr"))}
_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_POSITIONS = {"superscript": notation.RAISED, "subscript": notation.LOWERED}
#: By the name of an element, in any namespace.
_NOT_READ = {
    "blip": "picture",
    "imagedata": "picture",
    "chart": "chart",
    "relIds": "diagram",
    "OLEObject": "embedded object",
    "altChunk": "embedded document",
    "rt": "pronunciation guide",
}
_SYMBOL_FONTS = {"Symbol", "Webdings", "Wingdings", "Wingdings 2", "Wingdings 3"}
#: Raised or lowered by this many half points, text is off the line.
_SHIFT = 4


def children(element: Any, *names: str) -> Iterator[Any]:
    """The outermost elements of these names, whatever they are wrapped in."""
    tags = [W + name for name in names]
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag not in _SKIPPED:
            yield from children(child, *names)


class Text:
    """Give it the blocks in reading order."""

    def __init__(
        self, styles: Styles, numbering: Numbering, symbols: Mapping[tuple[str, int], int]
    ) -> None:
        self._styles, self._numbering, self._symbols = styles, numbering, symbols
        self.unread: Counter[str] = Counter()
        #: The footnotes and endnotes that were referred to, by kind and id: the number of each, and
        #: whether its reference lies in a private span.
        self.notes: dict[tuple[str, str], tuple[int, bool]] = {}
        self._paragraph_style: str | None = None
        self._font = ""
        #: The text that was met since the private spans were last counted, and how many were open.
        self._met: list[str] = []
        self._open_spans = 0

    def of(self, element: Any) -> str:
        tag = element.tag
        name = tag.rpartition("}")[2]
        if name == "t":
            text = element.text or ""
            self._met.append(text)
            if self._font in _SYMBOL_FONTS and not PRIVATE_TAG.search(text):
                return "".join(self._symbol(self._font, ord(sign), sign) for sign in text)
            return str(text)
        if tag in _SKIPPED:
            return ""
        if name in _NOT_READ:
            self.unread[_NOT_READ[name]] += 1
            return ""
        if tag.startswith(MATH):
            return equations.of_office_math(element, self.of)
        if name == "docPr" and (described := element.get("descr", "").strip()):
            return f" [Picture: {described}] "
        if tag.startswith(W) and (own := self._own(element, name)) is not None:
            return own
        return self._within(element)

    def _within(self, element: Any) -> str:
        return "".join([self.of(child) for child in element])

    def _own(self, element: Any, name: str) -> str | None:
        match name:
            case "r":
                return self._run(element)
            case "p":
                return self._paragraph(element)
            case "tbl":
                return self._table(element)
            case "txbxContent":
                return f"\n{self._within(element)}"
            case "sym":
                code = element.get(f"{W}char", "")
                known = int(code, 16) if re.fullmatch("[0-9A-Fa-f]{1,4}", code) else 0
                return self._symbol(element.get(f"{W}font", ""), known, "")
            case "checkBox":
                return "☒" if is_on(value(element, "checked") or value(element, "default")) else "☐"
            case "ddList":
                entries = [one.get(f"{W}val", "") for one in element.iterfind(f"{W}listEntry")]
                return "".join(entries[number(element, "result", default=0) :][:1])
            case "footnoteReference" | "endnoteReference":
                key = name.removesuffix("Reference"), element.get(f"{W}id", "")
                label, _ = self.notes.setdefault(key, (len(self.notes) + 1, self._is_private()))
                return f"[^{label}]"
        return _SIGNS.get(name)

    def _is_private(self) -> bool:
        for tag in PRIVATE_TAG.finditer("".join(self._met)):
            self._open_spans = max(0, self._open_spans + (-1 if tag[1] else 1))
        self._met.clear()
        return self._open_spans > 0

    def _paragraph(self, paragraph: Any) -> str:
        outer, self._paragraph_style = self._paragraph_style, value(paragraph, "pPr", "pStyle")
        is_deleted = value(paragraph, "pPr", "rPr", "del") or value(
            paragraph, "pPr", "rPr", "moveFrom"
        )
        label = "" if is_deleted else self._numbering.label(paragraph)
        text = notation.spelled(self._within(paragraph))
        self._paragraph_style = outer
        return f"{label}{text}\n" if text.strip() else "\n"

    def _run(self, run: Any) -> str:
        look = self._styles.of_run(run, self._paragraph_style)
        if is_on(look.get("vanish")):
            written = "".join(run.itertext(f"{W}t"))
            self.unread["hidden text run"] += bool(written.strip())
            self._met.append(tags := "".join(tag[0] for tag in PRIVATE_TAG.finditer(written)))
            return tags
        self._font = look.get("rFonts", "")
        text = self._within(run)
        self._font = ""
        marks = _POSITIONS.get(look.get("vertAlign", ""), "")
        shift = re.fullmatch("(-?)([0-9]{1,4})", look.get("position", ""))
        if not marks and shift and int(shift[2]) >= _SHIFT:
            marks = notation.LOWERED if shift[1] else notation.RAISED
        if is_on(look.get("strike")) or is_on(look.get("dstrike")):
            marks += notation.STRUCK
        return notation.marked(text, marks) if text else ""

    def _symbol(self, font: str, code: int, otherwise: str) -> str:
        """These fonts draw signs in the places of letters, or of those codes plus F000."""
        if known := self._symbols.get((font, code - 0xF000 if code >= 0xF000 else code)):
            return chr(known)
        if otherwise:
            return otherwise
        if font not in _SYMBOL_FONTS and 0x20 <= code < 0xD800:
            return chr(code)
        self.unread["symbol"] += 1
        return "\ufffd"

    def _table(self, element: Any) -> str:
        rows: list[list[Cell]] = []
        headers: list[bool] = []
        #: By column, the row and the place of the cell that a merged one continues.
        above: dict[int, tuple[int, int]] = {}
        for row in children(element, "tr"):
            if value(row, "trPr", "del"):
                continue
            column = number(row, "trPr", "gridBefore", default=0)
            cells = [Cell("", column)] if column else []
            for cell in children(row, "tc"):
                width = number(cell, "tcPr", "gridSpan", default=1)
                if value(cell, "tcPr", "vMerge") in ("1", "continue") and column in above:
                    line, place = above[column]
                    rows[line][place] = rows[line][place]._replace(rows=len(rows) - line + 1)
                else:
                    above[column] = len(rows), len(cells)
                    cells.append(Cell(self._within(cell), width))
                column += max(width, 1)
            rows.append(cells)
            headers.append(is_on(value(row, "trPr", "tblHeader")))
        table = Table()
        for cells, is_header in zip(rows, headers, strict=True):
            table.row(cells, is_header=is_header)
        return table.text() + "\n"
