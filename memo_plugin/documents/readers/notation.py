"""How plain text shows what a page shows by position or by a line: `10^6`, `H₂O`, `~~40~~`.

A reader wraps each run of text with ``marked``. ``spelled`` then sees whole stretches, however
many runs they were made of, and what follows them.
"""

import re
from collections.abc import Iterable

# Unicode keeps these noncharacters for a program's own use. Each is closed by the next one up.
RAISED, LOWERED, STRUCK = "\ufdd0", "\ufdd2", "\ufdd4"
_MARK = re.compile("[\ufdd0-\ufdd5]")
_SEAM = re.compile("\ufdd1\ufdd0|\ufdd3\ufdd2|\ufdd5\ufdd4")
_INNERMOST = re.compile("([\ufdd0\ufdd2\ufdd4])([^\ufdd0-\ufdd5]*)[\ufdd1\ufdd3\ufdd5]")
_SIMPLE = re.compile(r"[-+−]?(?:\d+(?:[.,]\d+)*|[^\W\d_]+)|\([^()]*\)")
_ORDINAL = re.compile(r"\d(?:st|nd|rd|th)")
_LOW_DIGITS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
#: Marks nest no deeper than this.
DEPTH = 6


def closing(mark: str) -> str:
    return chr(ord(mark) + 1)


def marked(text: str, marks: Iterable[str]) -> str:
    """The innermost mark comes first."""
    for mark in marks:
        text = f"{mark}{text}{closing(mark)}"
    return text


def spelled(text: str) -> str:
    if text.isascii() or not _MARK.search(text):
        return text
    for _ in range(DEPTH):
        text = _SEAM.sub("", text)
    for _ in range(DEPTH):
        text = _INNERMOST.sub(_stretch, text)
    return _MARK.sub("", text)


def grouped(text: str) -> str:
    """In brackets, unless it is one number or one name."""
    return text if _SIMPLE.fullmatch(text) else f"({text})"


def _stretch(found: re.Match[str]) -> str:
    mark, whole = found.groups()
    text = whole.strip()
    if not text:
        return whole
    before, _, after = whole.partition(text)
    previous = found.string[found.start() - 1 : found.start()]
    following = (after or found.string[found.end() : found.end() + 1])[:1]
    if mark == STRUCK:
        text = f"~~{text}~~"
    elif mark == LOWERED and text.isascii() and text.isdigit():
        text = text.translate(_LOW_DIGITS)
    elif not _is_plain(text, previous):
        sign = "^" if mark == RAISED else "_"
        text = sign + (f"({text})" if following.isalnum() else grouped(text))
    return before + text + after


def _is_plain(text: str, previous: str) -> bool:
    """Whether it means the same on the line, as "®", "[3]" and the end of "2nd" do."""
    return text[0] == "[" or text in "®™©†‡′″°" or bool(_ORDINAL.fullmatch(previous + text))
