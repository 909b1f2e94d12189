"""The text that an HTML page shows.

Inline styles are applied. Of its style sheets, only a plain class that raises, lowers or strikes
out text is, since word processors export their formatting so.
"""

import re
from collections import Counter
from typing import Any

from memo_plugin.documents.readers import equations, notation, numerals
from memo_plugin.documents.readers.notation import LOWERED, RAISED, STRUCK
from memo_plugin.documents.readers.outline import (
    CHARACTERS,
    Outline,
    Parsed,
    check_characters,
    left_out,
)
from memo_plugin.documents.readers.tables import Cell, Table
from memo_plugin.text.redact import PRIVATE_TAG
from memo_plugin.text.unicode import clean

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_CELLS = {"td", "th"}
_GROUPS = {"thead", "tbody", "tfoot"}
_UNSEEN = {"script", "style", "template", "noscript", "iframe", "datalist", "title", "desc"}
_UNSEEN |= {"rt", "rp", "rtc"}
_BLOCKS = {"address", "article", "aside", "blockquote", "details", "div", "dl", "fieldset"}
_BLOCKS |= {"figure", "footer", "form", "header", "hr", "main", "nav", "ol", "p", "pre"}
_BLOCKS |= {"section", "table", "ul", *_HEADINGS}
_LINES = {"br", "caption", "dd", "dt", "figcaption", "legend", "li", "option", "summary", "tr"}
_LINES |= {"text", "textarea"}
_BREAKING = _BLOCKS | _LINES | _CELLS | _GROUPS
_MARKS = {"sup": RAISED, "sub": LOWERED, "del": STRUCK, "s": STRUCK, "strike": STRUCK}
_STYLES = {
    RAISED: re.compile(r"vertical-align\s*:\s*super", re.I),
    LOWERED: re.compile(r"vertical-align\s*:\s*sub", re.I),
    STRUCK: re.compile(r"text-decoration(?:-line)?\s*:[\w\s]*line-through", re.I),
}
_NOT_READ = {"iframe": "frame", "frame": "frame", "rt": "pronunciation guide"}
_NOT_READ |= dict.fromkeys(("object", "embed", "video", "audio"), "embedded object")
_NUMERALS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)", re.I)
# An author may put the tags in comments, to keep the page valid.
_PRIVATE = re.compile(r"(?ai)<(?:!--\s*<(/?)private>\s*-->|(/?)private(?:\s[^<>]*)?(?<!/)>)")
# Browsers show what follows these, and the parser would drop it.
_PAGE_END = re.compile(r"(?ai)</(?:body|html)\s*>")
#: An element that is put last. The parser does not say when it has stopped short.
_END = "memo-end"


def parse(text: str) -> Parsed:
    from lxml import etree  # slow to import

    # The tags become text, since a private span need not nest within the elements around it.
    text = _PRIVATE.sub(r"&lt;\1\2private&gt;", _PAGE_END.sub("", clean(text)))
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    root = etree.fromstring(f"{text}<{_END}>".encode(), parser)
    if root is None:
        return Outline().parsed()
    if len(text) > CHARACTERS:
        _check_length(root)
    page = _Page(_marking_classes(root))
    for event, element in etree.iterwalk(root, ("start", "end")):
        (page.start if event == "start" else page.end)(element)
    warnings = left_out(page.unread)
    if next(root.iter(_END), None) is None:
        warnings.append(
            "The page ends in a tag or comment that is never closed, or nests too deeply to read."
        )
    return page.outline.parsed(root.xpath("string(//title[not(ancestor::svg)])"), warnings)


def _is_hidden(element: Any) -> bool:
    if element.tag in _UNSEEN:
        return True
    return bool(element.attrib) and bool(
        "hidden" in element.attrib
        or _HIDING.search(element.get("style", ""))
        # KaTeX draws an equation a second time, in an order that only its style sheet mends.
        or element.get("class") == "katex-html"
    )


def _check_length(root: Any) -> None:
    """Refuse a page that is surely too long, which lxml counts far sooner than it is walked."""
    # The bar between two cells takes at least two characters more than the page has there.
    length = "string-length(normalize-space()) + 2 * (count(.//td) - count(.//tr))"
    shown = root.xpath(length)
    for element in [*root.iter(*_UNSEEN, "math"), *root.xpath("//*[@hidden or @style]")]:
        if shown <= CHARACTERS:
            return
        if element.tag == "math" or _is_hidden(element):
            shown -= element.xpath(length) + 2
    check_characters(shown)


def _marking_classes(root: Any) -> dict[str, list[str]]:
    found = {}
    for sheet in root.iter("style"):
        for rule in (sheet.text or "").split("}"):
            selectors, _, style = rule.partition("{")
            if marks := _styled(style):
                for selector in selectors.split(","):
                    if name := re.fullmatch(r"\s*(?:span)?\.([\w-]+)\s*", selector):
                        found[name[1]] = marks
    return found


def _styled(style: str) -> list[str]:
    return [mark for mark, pattern in _STYLES.items() if pattern.search(style)] if style else []


def _is_in_head(cell: Any) -> bool:
    group = cell.getparent().getparent()
    return group is not None and group.tag == "thead"


def _number(element: Any, name: str, default: int) -> int:
    digits = re.match(r"\s*(-?[0-9]{1,9})", element.get(name, ""))
    return int(digits[1]) if digits else default


class _Page:
    """Takes the elements in reading order, and gathers their text into lines and blocks."""

    def __init__(self, classes: dict[str, list[str]]) -> None:
        self.outline = Outline()
        self.unread: Counter[str] = Counter()
        self._classes = classes
        #: How many of the open elements are hidden, are cells, and keep their white space.
        self._hidden = self._in_cells = self._in_pre = 0
        #: For each open element, the marks of its text.
        self._marks = [""]
        #: For each open list, the number of its next item.
        self._numbers: list[int] = []
        self._label = ""
        self._line: list[str] = []
        self._lines: list[str] = []
        self._table: Table | None = None
        self._cells: list[Cell] = []
        self._is_header = True
        self._level = 0

    def start(self, element: Any) -> None:
        tag = element.tag
        if tag in _NOT_READ and not self._hidden:
            self.unread[_NOT_READ[tag]] += 1
        if self._hidden or _is_hidden(element):
            self._hidden += 1
        elif tag == "math":
            # With a private tag in it, its text is better left in the order that it was written.
            written = "".join(element.itertext())
            if not PRIVATE_TAG.search(written):
                self._text(equations.of_mathml(element))
                self._hidden += 1
        if not self._hidden:
            self._open(element, tag)
        self._text(element.text)

    def _open(self, element: Any, tag: str) -> None:
        if tag in _BREAKING:
            self._break(tag)
            self._in_cells += tag in _CELLS
            self._in_pre += tag == "pre"
        self._marks.append(self._marks_of(element))
        if tag in _HEADINGS and not self._in_cells:
            self._level = _HEADINGS[tag]
        elif tag == "ol":
            first = len(element.findall("li")) if "reversed" in element.attrib else 1
            self._numbers.append(_number(element, "start", first))
        elif tag == "li" and (parent := element.getparent()).tag == "ol":
            number = _number(element, "value", self._numbers[-1])
            self._numbers[-1] = number + (-1 if "reversed" in parent.attrib else 1)
            self._label += numerals.written(number, _NUMERALS.get(parent.get("type"), "")) + ". "
        elif tag == "img" and element.get("alt") != "":
            self.unread["picture"] += 1
            if described := element.get("alt", "").strip():
                self._text(f" [Picture: {described}] ")
        elif tag == "input":
            kind = element.get("type", "").lower()
            if kind in ("checkbox", "radio"):
                self._text("☒ " if "checked" in element.attrib else "☐ ")
            elif kind not in ("hidden", "password"):
                self._text(f" {element.get('value', '')} ")

    def _marks_of(self, element: Any) -> str:
        marks = self._marks[-1]
        own = _MARKS.get(element.tag, "")
        if element.attrib:
            own += "".join(_styled(element.get("style", "")))
            for name in element.get("class", "").split():
                own += "".join(self._classes.get(name, ()))
        if not own:
            return marks
        position = own.replace(STRUCK, "")[:1] if element.tag not in _BREAKING else ""
        shifts = (position + marks.removesuffix(STRUCK))[: notation.DEPTH - 1]
        return shifts + (STRUCK if STRUCK in own + marks else "")

    def end(self, element: Any) -> None:
        tag = element.tag
        if self._hidden:
            self._hidden -= 1
        else:
            self._marks.pop()
            if tag in _BREAKING:
                self._close(element, tag)
        self._text(element.tail)
        if element.getparent() is None:
            self._end_block()

    def _close(self, element: Any, tag: str) -> None:
        self._in_cells -= tag in _CELLS
        if tag in _CELLS and not self._in_cells:
            text = notation.spelled("".join(self._line))
            # A span of no rows reaches to the end of the group.
            rows = _number(element, "rowspan", 1) or CHARACTERS
            self._cells.append(Cell(text, _number(element, "colspan", 1), rows))
            if tag == "td" and text.strip() and not _is_in_head(element):
                self._is_header = False
            self._line.clear()
        else:
            self._break(tag)
        self._in_pre -= tag == "pre"
        if tag == "li":
            self._label = ""
        elif tag == "ol":
            self._numbers.pop()

    def _text(self, text: str | None) -> None:
        if text and self._hidden:
            self._line += (tag[0] for tag in PRIVATE_TAG.finditer(text))
        elif text:
            if self._label and text.strip():
                self._line.append(self._label)
                self._label = ""
            marks = self._marks[-1]
            self._line.append(notation.marked(text, marks) if marks else text)

    def _break(self, tag: str) -> None:
        """Part what comes before one of this element's tags from what follows."""
        if self._in_cells or (self._level and tag not in _HEADINGS):
            self._line.append(" ")
        elif self._in_pre and tag != "pre":
            if self._line and not self._line[-1].endswith("\n"):
                self._line.append("\n")
        elif tag in _BLOCKS:
            self._end_block()
        elif tag not in _CELLS:
            self._end_line()
            if tag in _GROUPS and self._table:
                self._table.end_group()

    def _end_line(self) -> None:
        if self._cells:
            self._table = self._table or Table()
            self._table.row(self._cells, is_header=self._is_header)
            self._cells.clear()
            self._is_header = True
        if self._line:
            text = notation.spelled("".join(self._line))
            self._line.clear()
            text = text.strip("\n") if self._in_pre else " ".join(text.split())
            if self._table:
                self._table.line(text)
            elif text:
                self._lines.append(text)

    def _end_block(self) -> None:
        self._end_line()
        if self._table:
            self._lines.append(self._table.text())
        text = "\n".join(self._lines)
        if self._level:
            self.outline.heading(self._level, text)
        elif self._in_pre and text.strip():
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", text))])
            self.outline.text(f"{fence}\n{text}\n{fence}")
        else:
            self.outline.text(text)
        self._lines.clear()
        self._table, self._level = None, 0
