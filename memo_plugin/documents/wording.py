"""Keeps a word whole, whatever a typesetter put inside it."""

import re
from functools import cache

from memo_plugin.text import terms
from memo_plugin.text.patterns import lazy

#: The soft hyphen, the space of no width, and the two joiners that only forbid a break.
_INVISIBLE = "\xad\u200b\u2060\ufeff"
# Markdown is stored as written, with the HTML that it allows.
_BREAK_HINT = lazy(r"&(?:shy|#173|#x[aA][dD]);|<wbr ?/?>")
_HYPHENATED = lazy(r"-\n(?<=[^\W\d_]-\n)[ \t]*(?=[^\W\d_])")


def visible(text: str) -> str:
    for sign in "" if text.isascii() else _INVISIBLE:
        text = text.replace(sign, "")
    return text


def unbroken(text: str) -> str:
    """The text to index. A word with a hyphen is found both whole and by its halves."""
    text = visible(text)
    if "&" in text or "<wbr" in text:
        text = _BREAK_HINT.sub("", text)
    text = _HYPHENATED.sub("-", text)
    return _unspaced_line_end().sub("", text) if terms.may_hold_cjk(text) else text


def splits_word(text: str, at: int) -> bool:
    """Whether the line end at this place may lie within a word."""
    return bool(
        (at and _HYPHENATED.match(text, at - 1))
        or (not text[at - 1 : at].isascii() and _unspaced_line_end().match(text, at))
    )


@cache
def _unspaced_line_end() -> re.Pattern[str]:
    letter = terms.unspaced().pattern.removesuffix("+")
    return re.compile(rf"\n(?<={letter}\n)[ \t]*(?={letter})")
