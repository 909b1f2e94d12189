"""Colour codes and backslash continuations, which can stand anywhere in or around a secret."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator

from memo_plugin.text.redact.spans import Span, compiled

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


def has_interruptions(text: str) -> bool:
    possible = "\x1b" in text or "\\" in text or "\x9b" in text
    if not possible and "[" in text:
        possible = compiled(r"\[[\d;]{0,40}+[mK]").search(text) is not None
    return possible and compiled(_INTERRUPTION).search(text) is not None


def through_interruptions(text: str, find: Callable[[str], Iterator[Span]]) -> Iterator[Span]:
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
