"""Spells words as they are typed, where a PDF draws them otherwise."""

import gzip
import re
import unicodedata
from functools import cache
from importlib.resources import files
from itertools import groupby

from memo_plugin.documents.readers.pdf.layer import BREAK, Layer

#: TeX draws an accent and its letter apart.
_ACCENTS = dict(
    zip(
        "¨ˆ˜ˇ˘˚˝¸¯˙˛´`",
        "\u0308\u0302\u0303\u030c\u0306\u030a\u030b\u0327\u0304\u0307\u0328\u0301\u0300",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
#: These also serve as quotation marks, so they count only when they are drawn over the letter.
_QUOTES = "´`"
_HEBREW_AND_ARABIC = "\u05b0-\u05bd\u05d0-\u05ea\u0621-\u065f\u066e-\u06d3"
_RIGHT_TO_LEFT = re.compile(f"[{_HEBREW_AND_ARABIC}]{{2,}}")
_MENDABLE = re.compile(f"[{''.join(_ACCENTS)}{_HEBREW_AND_ARABIC}]")
#: The two that nearly every font has: lam with alef, and "Allah".
_LIGATURE = re.compile("\u0644[\u0622\u0623\u0625\u0627]|\u0627?\u0644\u0644\u0647")
_WORD_END = re.compile(r"[\w-]*$")
_WORD_START = re.compile(r"[\w-]*")
_LONGEST_WORD = 60
_PUNCTUATION = ".,;:!?()[]\"'“”‘’`"


def mend_letters(layer: Layer) -> None:
    text = layer.text
    if "=" in text and ("6=" in text or "=6" in text):
        _negate(layer)
    if text.isascii() or not _MENDABLE.search(text):
        return
    text = "".join(sign or " " for sign in layer.signs)
    for accent in _ACCENT.finditer(text):
        _attach(layer, accent.start())
    for word in _RIGHT_TO_LEFT.finditer(text):
        _order(layer, *word.span())


def _negate(layer: Layer) -> None:
    """TeX draws "≠" as a stroke over "=", and its font keeps the stroke in the place of "6"."""
    for pair in re.finditer("6=|=6", "".join(sign or " " for sign in layer.signs)):
        one, other = layer.box(pair.start()), layer.box(pair.start() + 1)
        if one.left < (other.left + other.right) / 2 < one.right:
            layer.signs[slice(*pair.span())] = "≠", ""


def _attach(layer: Layer, at: int) -> None:
    signs, box = layer.signs, layer.box(at)
    middle = (box.left + box.right) / 2
    beside = [one for one in (at + 1, at - 1) if 0 <= one < layer.size and signs[one].isalpha()]
    under = [one for one in beside if layer.box(one).left < middle < layer.box(one).right]
    if signs[at] not in _QUOTES and at + 1 in beside:
        under.append(at + 1)
    for one in under[:1]:
        letter = unicodedata.normalize("NFC", signs[one].replace("ı", "i") + _ACCENTS[signs[at]])
        if len(letter) == 1:
            signs[one], signs[at] = letter, ""


def _order(layer: Layer, start: int, end: int) -> None:
    """Put a word's glyphs from right to left, and the letters of each ligature in their order.

    PDFium leaves some words as they were drawn. It turns the others round letter by letter, also
    within one glyph, unless the font gives the ligature a code point of its own.
    """
    glyphs = [
        (box.left + box.right, "".join(layer.signs[at] for at in places))
        for box, places in groupby(range(start, end), layer.box)
    ]
    if glyphs[0][0] < glyphs[-1][0] and layer.font_size(start):
        letters = [text for _, text in reversed(glyphs)]
    else:
        letters = [text if _LIGATURE.fullmatch(text) else text[::-1] for _, text in glyphs]
    layer.signs[start:end] = "".join(letters)


class Hyphens:
    """Decides whether the hyphen at a line's end is the word's own, or the typesetter's."""

    def __init__(self, pages: list[str]) -> None:
        self._pages = pages
        self._words: set[str] | None = None

    def mended(self, text: str) -> str:
        first, *pieces = text.split(BREAK)
        kept = [first]
        for piece in pieces:
            piece = piece.lstrip()
            before = _WORD_END.search(kept[-1][-_LONGEST_WORD:])
            after = _WORD_START.match(piece, 0, _LONGEST_WORD)
            kept += ["-" if not (before and after) or self._is_own(before[0], after[0]) else ""]
            kept.append(piece)
        return "".join(kept)

    def _is_own(self, before: str, after: str) -> bool:
        left, right = before.rpartition("-")[2], after.partition("-")[0]
        if not (left.isalpha() and right.isalpha()) or (right[0].isupper() and not left.isupper()):
            return True
        if len(left) == 1 or (left.isupper() and right.islower()):
            return True
        if self._words is None:
            chunks = set().union(*map(str.split, self._pages))
            self._words = {chunk.strip(_PUNCTUATION).lower() for chunk in chunks}
        whole = (left + right).lower()
        if f"{before}-{after}".lower() in self._words:
            return whole not in self._words
        if whole in self._words or _is_english(whole):
            return False
        halves = left.lower(), right.lower()
        return "-" in before + after or all(map(_is_english, halves))


def _is_english(word: str) -> bool:
    return word.encode() in _english()


@cache
def _english() -> frozenset[bytes]:
    """The keys of a JSON object of counts. The library's own loader takes five times as long."""
    packed = (files("spellchecker") / "resources" / "en.json.gz").read_bytes()
    return frozenset(gzip.decompress(packed).split(b'"')[1::2])
