"""A page's text as PDFium gives it, with the place of each character.

Asking about every character would take several times as long as the extraction. So the boxes of
whole runs are looked at first, and single characters only where those show something to mend.
"""

from ctypes import byref, c_double
from functools import cached_property
from typing import Any, NamedTuple

from pypdfium2 import raw

#: PDFium's mark for a hyphen at which a line broke.
BREAK = "\ufffe"
_LONG_LINE = 55


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def height(self) -> float:
        return self.top - self.bottom


class Layer:
    def __init__(self, textpage: Any) -> None:
        self._page = textpage.raw
        self.text: str = textpage.get_text_range()
        self.size: int = textpage.count_chars()
        self.run_count: int = raw.FPDFText_CountRects(self._page, 0, -1)
        self._numbers = [c_double() for _ in range(4)]
        self._into = [byref(one) for one in self._numbers]
        #: The run that was last looked for, and its first character.
        self._last = 0, 0

    @property
    def is_plain(self) -> bool:
        """Whether each line is a single run, and too long to be a cell or a column."""
        lines = self.text.count("\n") + self.text.count(BREAK) + 1
        return self.run_count <= lines < self.size / _LONG_LINE

    @cached_property
    def runs(self) -> list[Box]:
        """A run is what one command drew. They are in the order of the text."""
        page, into, (left, top, right, bottom) = self._page, self._into, self._numbers
        found = []
        # PDFium gives the boxes of the characters that it counted last.
        for at in range(raw.FPDFText_CountRects(page, 0, -1)):
            raw.FPDFText_GetRect(page, at, *into)
            found.append(Box(left.value, top.value, right.value, bottom.value))
        return found

    @cached_property
    def signs(self) -> list[str]:
        """Each character under PDFium's number for it. Change the text by changing these."""
        if len(self.text) == self.size:
            return list(self.text)
        codes = (raw.FPDFText_GetUnicode(self._page, at) for at in range(self.size))
        return [BREAK if one == 2 else chr(one) if 8 < one < 0x110000 else "" for one in codes]

    def mended(self, order: list[slice]) -> str:
        if not order and "signs" not in vars(self):
            return self.text
        text = "\n".join("".join(self.signs[one]).strip() for one in order or [slice(None)])
        # PDFium may count the halves of a surrogate pair as two characters.
        return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")

    def unbreak(self, start: int, end: int, instead: str) -> None:
        """Replace this white space, if it has a line end."""
        if "\n" in self.signs[start:end]:
            self.signs[start:end] = [instead, *[""] * (end - start - 1)]

    def start(self, run: int) -> int:
        """The number of a run's first character. It is quickest for runs in rising order."""
        if run >= self.run_count:
            return self.size
        known, base = self._last if self._last[0] <= run else (0, 0)

        def is_reached(at: int) -> bool:
            return bool(raw.FPDFText_CountRects(self._page, base, at - base + 1) > run - known)

        low = high = base
        while high < self.size - 1 and not is_reached(high):
            low, high = high + 1, min(self.size - 1, 2 * high - base + 4)
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if is_reached(middle) else (middle + 1, high)
        self._last = run, low
        return low

    def box(self, at: int) -> Box:
        left, top, right, bottom = self._into
        raw.FPDFText_GetCharBox(self._page, at, left, right, bottom, top)
        return Box(*[one.value for one in self._numbers])

    def origin(self, at: int) -> tuple[float, float]:
        """Where a character begins on its baseline."""
        raw.FPDFText_GetCharOrigin(self._page, at, *self._into[:2])
        return self._numbers[0].value, self._numbers[1].value

    def font_size(self, at: int) -> float:
        """As printed. It is 0 for text that is turned."""
        matrix = raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(self._page, at, matrix)
        if abs(matrix.b) >= matrix.a / 100:
            return 0
        return float(abs(raw.FPDFText_GetFontSize(self._page, at) * matrix.d))
