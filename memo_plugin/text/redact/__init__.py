"""Secrets and private spans are replaced before any text is written.

Every rule stands behind a substring test, since most messages hold nothing like a secret and one
big regular expression is ten times slower.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

from memo_plugin.text.patterns import lazy
from memo_plugin.text.redact.assignments import assigned
from memo_plugin.text.redact.clients import PROGRAMS, after_one_dash, given_to_clients
from memo_plugin.text.redact.keys import beside_provider, long_runs, near_keyword, provider_keys
from memo_plugin.text.redact.logins import KEYWORDS, in_logins, in_rows
from memo_plugin.text.redact.places import bare_key, key_blocks, manifest_secrets, placed
from memo_plugin.text.redact.values import PLACEHOLDER, Span, compiled
from memo_plugin.text.unicode import clean

__all__ = ["PLACEHOLDER", "PRIVATE", "PRIVATE_TAG", "VERSION", "redact", "sanitize"]

#: Raise it when the rules catch more, so that opening a home redacts its text again.
VERSION = 3
PRIVATE = "[private]"
PRIVATE_TAG = lazy(r"(?ai)<(/?)private>")

_PLACEHOLDERS = f"{re.escape(PLACEHOLDER)}|{re.escape(PRIVATE)}"
#: A user's pattern might find something new after every pass.
_MOST_PASSES = 8
_REMEMBERED_CHARS = 300
_TELLING = frozenset(word.encode() for word in PROGRAMS | KEYWORDS)
#: Makes a space of whatever parts words.
_WORDS = bytes(byte if bytes([byte]).isalnum() or byte in b"_-" else 32 for byte in range(256))


def _secrets(text: str) -> Iterator[Span]:
    if _has_interruptions(text):
        return _through_interruptions(text, _plain_secrets)
    return _plain_secrets(text)


@lru_cache(maxsize=2048)
def _is_harmless(text: str) -> bool:
    """A command comes as a message and as an action, and paths and branches again and again."""
    return next(_secrets(text), None) is None


def _plain_secrets(text: str) -> Iterator[Span]:
    # The dotted capital I alone grows when lowered, which would shift every span after it.
    lower = text.replace("İ", "I").lower()
    for run in long_runs(text):
        yield from provider_keys(text, run)
        yield from beside_provider(text, lower, run)
        yield from near_keyword(text, lower, run)
        yield from bare_key(text, run)
    if "K" in text and "PRIVATE KEY" in text:
        yield from key_blocks(text)
    if ":" in text and "Secret" in text:
        yield from manifest_secrets(text)
    yield from placed(text, lower)
    yield from assigned(text, lower)
    if ":" in text:
        yield from in_rows(text)
    if "-" in text and ("pass" in lower or "-pwd" in lower):
        yield from after_one_dash(text)
    # One look-up for each word is far quicker than one search for each of these.
    if telling := _TELLING.intersection(lower.encode("ascii", "replace").translate(_WORDS).split()):
        words = {word.decode() for word in telling}
        yield from given_to_clients(text, lower, words)
        yield from in_logins(text, lower, words)


def _cuts(span: Span, start: int, end: int) -> bool:
    return span == (start, end) or span[0] < start < span[1] or span[0] < end < span[1]


def _own(text: str, patterns: Sequence[str]) -> Iterator[Span]:
    """What the user's patterns match, but for placeholders, which must survive a second pass."""
    for pattern in patterns:
        for found in compiled(pattern).finditer(text):
            start, end = found.span()
            reach = max(0, start - len(PLACEHOLDER)), end + len(PLACEHOLDER)
            near = compiled(_PLACEHOLDERS).finditer(text, *reach)
            if not any(_cuts(one.span(), start, end) for one in near):
                yield start, end


def _replaced(text: str, spans: Iterable[Span], keep_lines: bool) -> str:
    pieces, done = [], 0
    for start, end in sorted(span for span in spans if span[1] > span[0]):
        if start >= done:
            pieces += [text[done:start], PLACEHOLDER]
        if keep_lines:
            pieces.append(f"\n{PLACEHOLDER}" * text.count("\n", max(start, done), end))
        done = max(done, end)
    return "".join([*pieces, text[done:]]) if pieces else text


def redact(text: str, patterns: Sequence[str] = (), *, keep_lines: bool = False) -> str:
    """Replace secrets with ``[redacted]``, and ``<private>`` spans with ``[private]``.

    ``patterns`` are the user's own regular expressions, whose matches count as secrets. With
    ``keep_lines``, each line of a span is replaced, so that the lines after it keep their numbers.
    """
    if not text:
        return text
    if "<" in text:
        text = _without_private(text, keep_lines)
    if not patterns and len(text) <= _REMEMBERED_CHARS and _is_harmless(text):
        return text
    # A pass can uncover a secret that was glued to another, so they go on until nothing changes.
    for done in range(_MOST_PASSES):
        # What a pass uncovers lies beside what it replaced.
        marks = [found.start() for found in compiled(_PLACEHOLDERS).finditer(text)] if done else []
        spans = [*(_near(marks, text, _secrets) if done else _secrets(text)), *_own(text, patterns)]
        if not spans:
            break
        before, text = text, _replaced(text, spans, keep_lines)
        if text == before:
            break
    return text


def _without_private(text: str, keep_lines: bool) -> str:
    """Spans may nest, and one that is never closed runs to the end."""
    pieces, depth, done, opened = [], 0, 0, 0

    def placeholder(end: int) -> str:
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
                pieces.append(placeholder(done))
    return "".join(pieces) + (placeholder(len(text)) if depth else text[done:])


def sanitize(text: str, patterns: Sequence[str] = ()) -> str:
    """Redacted, and free of the lone surrogates that JSON allows and UTF-8 does not."""
    return redact(clean(text), patterns)


# The escape character itself, and the ways in which scripts, JSON and pagers spell it.
_ESCAPE = r"(?:\x1b|␛|\^\[|\\{1,2}(?:e|0?33|x1[bB]|u001[bB]))"
_COLOUR = (
    rf"(?:{_ESCAPE}\[|\x9b)[0-9;:?]{{0,40}}+[A-Za-z]|{_ESCAPE}\(B"
    # Copying from a terminal often drops the escape character and keeps the rest.
    r"|\[(?:[01]|\d\d)(?:;\d{1,3}){0,9}m(?!\])"
)
# The second form is a continuation inside a JSON string.
_CONTINUATION = r"(?:\\\r?\n|(?<!\\)\\\\(?:\\r)?\\n)[ \t]*+"
# The lookahead lists the first characters of all the above, and rules out most places at once.
_INTERRUPTION = rf"(?=[\x1b␛^\\\x9b\[])(?:{_COLOUR}|{_CONTINUATION})"
#: How far from an interruption a secret may reach. A private key is the longest.
_REACH = 16_000


def _has_interruptions(text: str) -> bool:
    possible = "\x1b" in text or "\\" in text or "\x9b" in text
    if not possible and "[" in text:
        possible = compiled(r"\[[\d;]{0,40}+[mK]").search(text) is not None
    return possible and compiled(_INTERRUPTION).search(text) is not None


def _through_interruptions(text: str, find: Callable[[str], Iterator[Span]]) -> Iterator[Span]:
    """What ``find`` sees when the interruptions are spaces, and when they are not there.

    Both are needed, since one may be all that parts two words, or may fall in the middle of one.
    """
    spaced, joined, done = [], [], 0
    # Where each was in the joined text, and how many characters had been removed by then.
    places, removed = [], [0]
    for found in compiled(_INTERRUPTION).finditer(text):
        before, done = text[done : found.start()], found.end()
        spaced += [before, " " * len(found[0])]
        joined.append(before)
        places.append(found.start() - removed[-1])
        removed.append(removed[-1] + len(found[0]))
    yield from find("".join([*spaced, text[done:]]))
    for start, end in _near(places, "".join([*joined, text[done:]]), find):
        # Those at a secret's edges stay, so that colours are still switched off again.
        yield start + removed[bisect_right(places, start)], end + removed[bisect_left(places, end)]


def _near(places: list[int], text: str, find: Callable[[str], Iterator[Span]]) -> Iterator[Span]:
    """What ``find`` sees in the whole lines around some places."""
    windows: list[list[int]] = []
    for place in places:
        if not windows or place - _REACH > windows[-1][1]:
            start = windows[-1][1] if windows else 0
            windows.append([max(start, text.rfind("\n", start, max(0, place - _REACH)) + 1), 0])
        if place + _REACH > windows[-1][1]:
            end = text.find("\n", place + _REACH)
            windows[-1][1] = end if end >= 0 else len(text) + _REACH
    for first, last in windows:
        yield from ((first + start, first + end) for start, end in find(text[first:last]))
