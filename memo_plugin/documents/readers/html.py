"""The text that an HTML page shows. Style sheets are not applied, but inline styles are."""

import re
from collections import Counter
from html.parser import HTMLParser

from memo_plugin.documents.readers.outline import PRIVATE_TAG, Outline, Parsed, row

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_CELLS = {"td", "th"}
_UNSEEN = {"script", "style", "template", "noscript", "iframe", "datalist", "title", "desc"}
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source"}
_VOID |= {"param", "track", "wbr"}
_BLOCKS = {"address", "article", "aside", "blockquote", "details", "div", "dl", "fieldset"}
_BLOCKS |= {"figure", "footer", "form", "header", "hr", "main", "nav", "ol", "p", "pre"}
_BLOCKS |= {"section", "table", "ul", *_HEADINGS}
_LINES = {"br", "caption", "dd", "dt", "figcaption", "legend", "li", "option", "summary", "tr"}
_ROW_GROUPS = {"thead", "tbody", "tfoot"}
#: End tags are optional for some elements. This is what each start tag ends.
_ENDS = {
    **dict.fromkeys(_BLOCKS, ("p",)),
    **dict.fromkeys(_CELLS, ("td", "th")),
    **dict.fromkeys(_ROW_GROUPS, ("td", "th", "tr", *_ROW_GROUPS)),
    **dict.fromkeys(("dd", "dt"), ("dd", "dt")),
    "tr": ("td", "th", "tr"),
    "li": ("li",),
    "option": ("option",),
}
#: A start tag ends nothing outside the list or table that it is in.
_SCOPES = {"table", "ul", "ol", "dl"}
#: How far up an element with no end tag is looked for, which keeps the cost linear.
_REACH = 16
_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)", re.I)


def parse(text: str) -> Parsed:
    page = _Page()
    page.feed(text)
    # Browsers show nothing of an unfinished tag, and older Pythons take quadratic time over it.
    if page.rawdata.startswith("<"):
        return page.parsed(["The page ends in a tag or comment that is never closed or read."])
    page.close()
    return page.parsed([])


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self._outline = Outline()
        self._title: list[str] = []
        #: The open elements, each with whether it is shown.
        self._stack: list[tuple[str, bool]] = []
        self._open = Counter[str]()
        self._line: list[str] = []
        self._lines: list[str] = []
        self._cells: list[str] = []
        self._level = 0

    def parsed(self, warnings: list[str]) -> Parsed:
        while self._stack:
            self._pop()
        self._end_block()
        return self._outline.parsed("".join(self._title), warnings)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "private":
            self._line.append("<private>")
            return
        self._end_implied(tag)
        given = dict(attrs)
        hidden = tag in _UNSEEN or "hidden" in given or _HIDING.search(given.get("style") or "")
        shown = self._shown() and not hidden
        if shown:
            self._break(tag)
            if tag in _HEADINGS and not self._in_cell():
                self._level = _HEADINGS[tag]
        if tag not in _VOID:
            self._stack.append((tag, shown))
            self._open[tag] += 1

    def handle_endtag(self, tag: str) -> None:
        if tag == "private":
            self._line.append("</private>")
        elif self._open[tag]:
            while self._pop() != tag:
                pass

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag != "private":
            super().handle_startendtag(tag, attrs)

    def handle_comment(self, data: str) -> None:
        # An author may put the tags in comments, to keep the page valid.
        if PRIVATE_TAG.fullmatch(data.strip()):
            self._line.append(data.strip())

    def handle_data(self, data: str) -> None:
        if self._shown():
            self._line.append(data)
        elif self._open["title"] and not self._open["svg"]:
            self._title.append(data)

    def _shown(self) -> bool:
        return not self._stack or self._stack[-1][1]

    def _in_cell(self) -> bool:
        return bool(self._open["td"] or self._open["th"])

    def _end_implied(self, tag: str) -> None:
        if tag not in _ENDS:
            return
        count = 0
        for depth, (name, _) in enumerate(reversed(self._stack[-_REACH:]), 1):
            if name in _SCOPES:
                break
            if name in _ENDS[tag]:
                count = depth
        for _ in range(count):
            self._pop()

    def _pop(self) -> str:
        tag, shown = self._stack.pop()
        if shown and tag == "pre":
            self._break(tag)
        self._open[tag] -= 1
        if shown and tag in _CELLS and not self._in_cell():
            self._cells.append("".join(self._line))
            self._line.clear()
        elif shown:
            self._break(tag)
        return tag

    def _break(self, tag: str) -> None:
        """Part what comes before one of this element's tags from what follows."""
        if tag in _BLOCKS or tag in _LINES or tag in _CELLS:
            if self._in_cell() or (self._level and tag not in _HEADINGS):
                self._line.append(" ")
            elif tag in _BLOCKS:
                self._end_block()
            elif tag not in _CELLS:
                self._end_line()

    def _end_line(self) -> None:
        text = "".join(self._line)
        text = text.strip("\n") if self._open["pre"] else " ".join(text.split())
        self._lines += filter(None, [row(self._cells), text])
        self._line.clear()
        self._cells.clear()

    def _end_block(self) -> None:
        self._end_line()
        text = "\n".join(self._lines)
        if self._level:
            self._outline.heading(self._level, text)
        else:
            self._outline.text(text)
        self._lines.clear()
        self._level = 0
