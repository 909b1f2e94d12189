"""Cuts a text into passages, which are what is ranked and shown. No cut falls inside a sentence.

The index stores where they begin, so a change to ``starts`` needs a new ``layout.VERSION``.
"""

from memo_plugin.text.patterns import lazy

#: A passage is about a paragraph: enough for a claim and its reason.
USUAL_CHARS = 420
#: A rest this short stays with the passage before it, and a heading this early with its own.
_STUB_CHARS = 120
#: A longer sentence is a log or a blob, and is cut between words after all.
_LONGEST_CHARS = 1200

_TITLE = r"(?:#{1,6} |\*\*[^\n*]{2,80}\*\*:?\n)"
_HEADING = lazy(_TITLE)
_BEFORE_HEADING = lazy(rf"\n(?={_TITLE})")
_STOP = r"(?:[.!?](?<!\n\d\.)(?<!e\.g\.)(?<!i\.e\.)[*\"')]*\s+|[。！？；]\s*)"
#: Where a passage may end, the best place first. Each finds the last such place. A line that ends
#: in a colon announces the next, and the lines of a wrapped paragraph are one sentence. A search
#: that begins with a line break skips from one to the next, and so looks behind it only then.
_ENDS = [
    lazy(f"(?s){end}")
    for end in (
        r".+\n(?<![:：\n]\n)\n+",
        r".+\n(?<![:：\n]\n)\n*(?=[-*+|•] |\d+[.)] |```)",
        f".*{_STOP}",
        r".*\n(?![a-z])",
    )
]
_NEXT_END = lazy(rf"{_STOP}|\n(?![a-z])")
_LAST_SPACE = lazy(r"(?s).*[\s，,]")

#: Rules, the borders of boxes and the signatures of commits say nothing.
_DECORATION = lazy(r"\n(?:[ \t`|:]*[-=_*─━═][-=_*─━═|: \t`]{2,}|Co-[Aa]uthored-[Bb]y: .*)(?![^\n])")
_BORDER = lazy(" ?[─━═]{3,}")


def starts(text: str) -> list[int]:
    """Where each passage begins. The first begins at 0, and together they are the whole text."""
    # A CJK character takes three bytes, and says as much as two letters or more.
    size = len(text) if text.isascii() else len(text.encode(errors="replace"))
    usual = 2 * USUAL_CHARS * len(text) // max(1, size + len(text))
    found = [0]
    while len(text) - found[-1] > usual + _STUB_CHARS:
        found.append(_end(text, found[-1], usual))
    return found if found[-1] < len(text) or not text else found[:-1]


def _end(text: str, start: int, usual: int) -> int:
    stop = start + usual
    if heading := _BEFORE_HEADING.search(text, start + _STUB_CHARS, stop):
        return heading.end()
    for pattern in _ENDS:
        if found := pattern.match(text, start + usual // 3, stop):
            return found.end()
    longest = start + _LONGEST_CHARS
    if found := _NEXT_END.search(text, stop, longest):
        return found.end()
    if len(text) <= longest:
        return len(text)
    found = _LAST_SPACE.match(text, start + usual // 2, stop)
    return found.end() if found else stop


def is_heading(passage: str) -> bool:
    return _HEADING.match(passage) is not None


def tidied(text: str) -> str:
    """As a reply shows it: with its line breaks, but no blank lines, indentation or rules."""
    text = _DECORATION.sub("\n", f"\n{text}")
    if "─" in text or "━" in text or "═" in text:
        text = _BORDER.sub("", text)
    return "\n".join(filter(None, map(" ".join, map(str.split, text.split("\n")))))


def ending(text: str, chars: int) -> int:
    """Where the last whole sentences that fit begin, or else the last one however long."""
    last, length = max(0, len(text) - _LONGEST_CHARS), len(text.rstrip())
    ends = [found.end() for found in _NEXT_END.finditer(text, last) if found.end() < length]
    fitting = (at for at in [0, *ends] if length - at <= chars)
    return next(fitting, ends[-1] if ends else starts(text)[-1])
