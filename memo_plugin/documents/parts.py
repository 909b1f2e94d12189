"""Redacts a document as one text, and only then cuts it into parts.

A private span or a key may run over a page's end, where neither page alone would show it.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from memo_plugin.documents import cutting
from memo_plugin.store.documents import Part
from memo_plugin.text import unicode
from memo_plugin.text.patterns import lazy
from memo_plugin.text.redact import PLACEHOLDER, PRIVATE, sanitize

_LABEL_CHARS = 200
_MARKS = lazy(f"{re.escape(PLACEHOLDER)}|{re.escape(PRIVATE)}")


def prepared(
    title: str | None, sections: Sequence[Part], patterns: Sequence[str], path: str | None = None
) -> tuple[str, list[Part]]:
    """The title and the parts to store. The title is empty if none is left."""
    fields, previous = [], None
    for section in sections:
        # A heading that several pages share is not repeated, since that would interrupt the text.
        fields += [section.heading if section.heading != previous else None, section.text]
        previous = section.heading
    texts = [unicode.clean(field) + "\n" if field else "" for field in fields]
    clean = _redacted_together(texts, patterns)
    found: list[Part] = []
    heading, previous = "", None
    for section, above, text in zip(sections, clean[::2], clean[1::2], strict=True):
        if section.heading != previous:
            heading, previous = label(above, patterns), section.heading
        text = text.removesuffix("\n")
        if text.strip() or above.strip():
            found += cutting.cut(
                Part(text if text.strip() else "", heading or None, section.page), path
            )
    # A title is often taken from the text, where it may have stood within a private span.
    if title and any(
        title in old and title not in new for old, new in zip(texts, clean, strict=True)
    ):
        title = None
    return label(title or "", patterns), found


def label(text: str, patterns: Sequence[str]) -> str:
    """A title or a heading, redacted, as one short line."""
    return " ".join(sanitize(text, patterns).split())[:_LABEL_CHARS]


def rejoined(parts: Sequence[Part]) -> list[Part]:
    """The sections that some parts were cut from."""
    runs: list[list[Part]] = []
    for part in parts:
        if part.continues and runs:
            runs[-1].append(part)
        else:
            runs.append([part])
    return [Part("".join(one.text for one in run), run[0].heading, run[0].page) for run in runs]


def _redacted_together(texts: list[str], patterns: Sequence[str]) -> list[str]:
    """Redact some texts as one, and divide the result where they met.

    Only the redacted text is handed out, so a misjudged border could reveal nothing.
    """
    whole = "".join(texts)
    clean = sanitize(whole, patterns)
    if clean == whole:
        return texts
    # For each stretch between two marks: where it began, where it now begins, and its length.
    stretches, old, new = [], 0, 0
    for mark in [*_MARKS.finditer(clean), None]:
        kept = clean[new : mark.start() if mark else None]
        old = max(old, whole.find(kept, old) if mark else len(whole) - len(kept))
        stretches.append((old, new, len(kept)))
        old, new = old + len(kept), mark.end() if mark else len(clean)
    starts, borders = [old for old, _, _ in stretches], [0]
    for border in accumulate(map(len, texts[:-1])):
        at = max(0, bisect_right(starts, border) - 1)
        old, new, length = stretches[at]
        if border <= old + length:
            borders.append(new + max(0, border - old))
        else:  # within what a mark replaced, and the mark stays where that began
            borders.append(stretches[at + 1][1] if at + 1 < len(stretches) else len(clean))
    return [clean[start:end] for start, end in zip(borders, [*borders[1:], None], strict=True)]
