"""A table as lines, in which every cell stays in its column."""

from collections.abc import Iterable
from typing import NamedTuple

from memo_plugin.documents.cutting import PART_CHARS
from memo_plugin.documents.readers.outline import check_characters
from memo_plugin.text.redact import PRIVATE_TAG

#: Stands for a spanning cell whose text is too long to repeat, or may be private.
_SAME = "(same)"
_REPEATED_CHARS = 200
#: Browsers have the same limit.
_WIDEST_SPAN = 1000


class Cell(NamedTuple):
    text: str
    columns: int = 1
    rows: int = 1


class Table:
    """A cell that spans is repeated in each place that it covers, so a row can be read alone."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        #: By column: the text that reaches down from above, and the row that it ends before.
        self._hanging: dict[int, tuple[str, int]] = {}
        self._rows = self._characters = 0
        #: The line that follows the header, the header's width, and whether the file names it so.
        self._body = self._width = 0
        self._has_header = self._has_private = False

    def line(self, text: str) -> None:
        """Text that is in no cell, such as a caption."""
        if text:
            self._has_private |= bool(PRIVATE_TAG.search(text))
            self._lines.append(text)

    def row(self, cells: Iterable[Cell], *, is_header: bool = False) -> None:
        texts: list[str] = []
        own = 0
        for cell in cells:
            self._fill(texts)
            text = " ".join(cell.text.split()).replace("|", "\\|")
            self._has_private |= bool(PRIVATE_TAG.search(text))
            start, own = len(texts), own + 1
            texts += [text, *[self._again(text)] * (min(cell.columns, _WIDEST_SPAN) - 1)]
            if cell.rows > 1:
                below = text, self._rows + cell.rows
                self._hanging |= dict.fromkeys(range(start, len(texts)), below)
            check_characters(self._characters + len(texts) * 3)
        self._hanging = {at: one for at, one in self._hanging.items() if one[1] > self._rows}
        is_banner = own <= 1 and not self._hanging
        for column in range(len(texts), max(self._hanging, default=-1) + 1):
            texts.append(self._again(self._hanging.get(column, ("", 0))[0]))
        self._rows += 1
        self._characters += sum(map(len, texts)) + len(texts) * 3
        check_characters(self._characters)
        if not any(texts):
            return
        self._lines.append(texts[0] if is_banner else " | ".join(texts))
        if not is_banner and (not self._body or (is_header and self._body == len(self._lines) - 1)):
            self._body, self._width = len(self._lines), len(texts)
            self._has_header |= is_header

    def end_group(self) -> None:
        """No cell spans past the end of a group of rows."""
        self._hanging.clear()

    def text(self) -> str:
        """With Markdown's rule below the header, by which the table's later parts get it too.

        Few files name a header, so the first row serves as one in a table that may be cut.
        """
        lines = [*self._lines]
        if 0 < self._body < len(lines) and (self._has_header or self._characters > PART_CHARS // 2):
            lines.insert(self._body, " | ".join(["---"] * self._width))
        return "\n".join(lines)

    def _fill(self, texts: list[str]) -> None:
        while (above := self._hanging.get(len(texts))) and above[1] > self._rows:
            texts.append(self._again(above[0]))

    def _again(self, text: str) -> str:
        return _SAME if text and (self._has_private or len(text) > _REPEATED_CHARS) else text
