"""Secrets and private spans are replaced before any text is written.

Every rule stands behind a substring test, since most messages hold nothing like a secret and one
big regular expression is ten times slower.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from memo_plugin.text.redact.assignments import assigned
from memo_plugin.text.redact.interruptions import has_interruptions, through_interruptions
from memo_plugin.text.redact.key_blocks import key_blocks
from memo_plugin.text.redact.manifests import manifest_secrets
from memo_plugin.text.redact.nearby import near_telling_word
from memo_plugin.text.redact.places import placed
from memo_plugin.text.redact.provider_names import beside_provider
from memo_plugin.text.redact.runs import long_runs
from memo_plugin.text.redact.shapes import provider_keys
from memo_plugin.text.redact.spans import MARK, Span, compiled
from memo_plugin.text.unicode import clean

__all__ = ["MARK", "PRIVATE", "PRIVATE_TAG", "VERSION", "redact", "storable"]

#: Raise it when the rules catch more, so that opening a home redacts its text again.
VERSION = 2
PRIVATE = "[private]"
PRIVATE_TAG = re.compile(r"(?ai)<(/?)private>")

_MARKS = f"{re.escape(MARK)}|{re.escape(PRIVATE)}"
#: A user's pattern might find something new after every pass.
_MOST_PASSES = 8


def _secrets(text: str) -> Iterator[Span]:
    if has_interruptions(text):
        return through_interruptions(text, _plain_secrets)
    return _plain_secrets(text)


def _plain_secrets(text: str) -> Iterator[Span]:
    # The dotted capital I alone grows when lowered, which would shift every span after it.
    lower = text.replace("İ", "I").lower()
    for run in long_runs(text):
        yield from provider_keys(text, run)
        yield from beside_provider(text, lower, run)
        yield from near_telling_word(text, run)
    if "K" in text and "PRIVATE KEY" in text:
        yield from key_blocks(text)
    if ":" in text and "Secret" in text:
        yield from manifest_secrets(text)
    yield from placed(text, lower)
    yield from assigned(text, lower)


def _cuts(mark: Span, start: int, end: int) -> bool:
    return mark == (start, end) or mark[0] < start < mark[1] or mark[0] < end < mark[1]


def _own(text: str, patterns: Sequence[str]) -> Iterator[Span]:
    """What the user's patterns match, short of the marks, which must survive a second pass."""
    for pattern in patterns:
        for found in compiled(pattern).finditer(text):
            start, end = found.span()
            marks = compiled(_MARKS).finditer(text, max(0, start - len(MARK)), end + len(MARK))
            if not any(_cuts(mark.span(), start, end) for mark in marks):
                yield start, end


def _marked(text: str, spans: Iterable[Span], keep_lines: bool) -> str:
    pieces, done = [], 0
    for start, end in sorted(span for span in spans if span[1] > span[0]):
        if start >= done:
            pieces += [text[done:start], MARK]
        if keep_lines:
            pieces.append(f"\n{MARK}" * text.count("\n", max(start, done), end))
        done = max(done, end)
    return "".join([*pieces, text[done:]]) if pieces else text


def redact(text: str, patterns: Sequence[str] = (), *, keep_lines: bool = False) -> str:
    """Replace secrets with ``[redacted]``, and ``<private>`` spans with ``[private]``.

    ``patterns`` are the user's own regular expressions, whose matches count as secrets. With
    ``keep_lines``, each line of a span gets a mark, so that the lines after it keep their numbers.
    """
    if not text:
        return text
    if "<" in text:
        text = _without_private(text, keep_lines)
    # A mark can uncover a secret that was glued to another, so passes go on until nothing changes.
    for _ in range(_MOST_PASSES):
        spans = [*_secrets(text), *_own(text, patterns)]
        if not spans:
            break
        before, text = text, _marked(text, spans, keep_lines)
        if text == before:
            break
    return text


def _without_private(text: str, keep_lines: bool) -> str:
    """Spans may nest, and one that is never closed runs to the end."""
    pieces, depth, done, opened = [], 0, 0, 0

    def mark(end: int) -> str:
        return PRIVATE + (f"\n{PRIVATE}" * text.count("\n", opened, end) if keep_lines else "")

    for tag in PRIVATE_TAG.finditer(text):
        if not tag[1]:
            if not depth:
                opened = tag.start()
                pieces.append(text[done:opened])
            depth += 1
        elif depth:
            depth -= 1
            done = tag.end()
            if not depth:
                pieces.append(mark(done))
    return "".join(pieces) + (mark(len(text)) if depth else text[done:])


def storable(text: str, patterns: Sequence[str] = ()) -> str:
    """Redacted, and free of the lone surrogates that JSON allows and UTF-8 does not."""
    return redact(clean(text), patterns)
