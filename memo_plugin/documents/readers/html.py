"""The text that an HTML page shows. Style sheets are not applied, but inline styles are."""

import re
from typing import Any

from memo_plugin.documents.readers.outline import Outline, Parsed, row
from memo_plugin.text.redact import PRIVATE_TAG
from memo_plugin.text.unicode import clean

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_CELLS = {"td", "th"}
_UNSEEN = {"script", "style", "template", "noscript", "iframe", "datalist", "title", "desc"}
_BLOCKS = {"address", "article", "aside", "blockquote", "details", "div", "dl", "fieldset"}
_BLOCKS |= {"figure", "footer", "form", "header", "hr", "main", "nav", "ol", "p", "pre"}
_BLOCKS |= {"section", "table", "ul", *_HEADINGS}
_LINES = {"br", "caption", "dd", "dt", "figcaption", "legend", "li", "option", "summary", "tr"}
_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)", re.I)
# An author may put the tags in comments, to keep the page valid.
_PRIVATE = re.compile(r"(?ai)<!--\s*<(/?)private>\s*-->|<(/?)private(?:\s[^<>]*)?(?<!/)>")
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
    page = _Page()
    for event, element in etree.iterwalk(root, ("start", "end")):
        (page.start if event == "start" else page.end)(element)
    unread = "The page ends in a tag or comment that is never closed, or nests too deeply to read."
    return page.outline.parsed(
        root.xpath("string(//title[not(ancestor::svg)])"),
        [] if root.xpath(f"//{_END}") else [unread],
    )


class _Page:
    """Takes the elements in reading order, and gathers their text into lines and blocks."""

    def __init__(self) -> None:
        self.outline = Outline()
        #: How many of the open elements are hidden, are cells, and keep their white space.
        self._hidden = self._in_cells = self._in_pre = 0
        self._line: list[str] = []
        self._lines: list[str] = []
        self._cells: list[str] = []
        self._level = 0

    def start(self, element: Any) -> None:
        tag, style = element.tag, element.get("style", "")
        if self._hidden or tag in _UNSEEN or "hidden" in element.attrib or _HIDING.search(style):
            self._hidden += 1
        else:
            self._break(tag)
            self._in_cells += tag in _CELLS
            self._in_pre += tag == "pre"
            if tag in _HEADINGS and not self._in_cells:
                self._level = _HEADINGS[tag]
        self._text(element.text)

    def end(self, element: Any) -> None:
        tag = element.tag
        if self._hidden:
            self._hidden -= 1
        else:
            self._in_cells -= tag in _CELLS
            if tag in _CELLS and not self._in_cells:
                self._cells.append("".join(self._line))
                self._line.clear()
            else:
                self._break(tag)
            self._in_pre -= tag == "pre"
        self._text(element.tail)
        if element.getparent() is None:
            self._end_block()

    def _text(self, text: str | None) -> None:
        if text and self._hidden:
            self._line += (tag[0] for tag in PRIVATE_TAG.finditer(text))
        elif text:
            self._line.append(text)

    def _break(self, tag: str) -> None:
        """Part what comes before one of this element's tags from what follows."""
        if tag in _BLOCKS or tag in _LINES or tag in _CELLS:
            if self._in_cells or (self._level and tag not in _HEADINGS):
                self._line.append(" ")
            elif tag in _BLOCKS:
                self._end_block()
            elif tag not in _CELLS:
                self._end_line()

    def _end_line(self) -> None:
        text = "".join(self._line)
        text = text.strip("\n") if self._in_pre else " ".join(text.split())
        self._lines += filter(None, [row(self._cells), text])
        self._line.clear()
        self._cells.clear()

    def _end_block(self) -> None:
        self._end_line()
        text = "\n".join(self._lines)
        if self._level:
            self.outline.heading(self._level, text)
        else:
            self.outline.text(text)
        self._lines.clear()
        self._level = 0
