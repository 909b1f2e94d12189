"""The little of expressions and types that resolving needs, read alike in every language.

tree-sitter has already said where each begins and ends, and strings and comments are blanked, so
what is left is names, dots and brackets. Anything else is reported as not understood.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memo_plugin.code.facts import Span
from memo_plugin.text.unicode import from_utf8

WORD = re.compile(rb"[A-Za-z_$#\x80-\xff][\w$\x80-\xff]*")
#: Ruby's names, such as ``@total`` and ``empty?``.
MARKED_WORD = re.compile(rb"@{0,2}[A-Za-z_$\x80-\xff][\w\x80-\xff]*(?:[?!](?!=))?")
_SPACE = re.compile(rb"(?:\s|\\(?!\w))*")
_PREFIX = re.compile(rb"(?:[\s\\&*]|(?:await|new|mut|typeof)\b|try[?!]?\s)*")
_LITERAL = re.compile(rb"""[A-Za-z]{0,2}(\"\"\"|'''|["'`])[^"'`]*\1|\d[\w.]*\w|\d""")
_DOT = re.compile(rb"(?:(?:[?&]|!!)?\.|\??->|::|\\)[\s\\]*")
_OTHERWISE = re.compile(rb"or\b|\|\||\?\?|if\b.*?\belse\b", re.DOTALL)
_CAST = re.compile(rb"(?:as|satisfies)\b")
_BRACKET = re.compile(rb"[][(){}]")
_COMMA_OR_OPENING = re.compile(rb"[,([{]")
_TYPE_SIGN = re.compile(rb"[=-]>|[][(){}<>,|&+]|\b(?:extends|implements)\b")
_TYPE_NOISE = re.compile(
    rb"""(?:[\s:&*"'?!\\]|(?:some|any|inout)\s+(?=[A-Z])|\[\d*\]|(?:const|mut|dyn|impl|readonly|typeof|struct|class|public|private"""
    rb"|protected|virtual|final)\b)*"
)
_TYPE_NAME = re.compile(rb"[\w$\x80-\xff]+(?:(?:\.|::|\\)[\w$\x80-\xff]+)*")
#: Swift's ``[Item]`` and Go's ``map[string]Item``.
_COLLECTION = re.compile(rb"\[([A-Za-z_][\w.]*)\]\??\s*\Z|map\[[\w.]+\](.+)")
_MADE = re.compile(rb"(?:make\()?((?:\[\d*\]|map\[[\w.]+\])\*?[\w.]+)(?=[{,)])")
_NAMED_RESULT = re.compile(rb"\s*(?!(?:chan|func|struct|interface)\b)\w+\s+(?=\S)")
_LONGEST = 20_000

CALL, INDEX = "()", "[]"


class Chain(NamedTuple):
    """A name, a literal or a parenthesis, and the steps applied to it."""

    #: "name", "literal", "group", or "type" after Go's assertion ``value.(Type)``.
    root: str
    span: Span
    #: Members' names, ``CALL`` and ``INDEX``.
    steps: list[str]
    #: What follows: a type that it is cast to, an alternative value, or something not understood.
    cast: Span | None = None
    otherwise: Span | None = None
    obscure: bool = False
    #: The inside of each call's parentheses, by its place among the steps.
    calls: dict[int, Span] | None = None


def _after(pattern: re.Pattern[bytes], text: bytes, at: int, end: int) -> int:
    found = pattern.match(text, at, end)
    return found.end() if found else at


def closing(text: bytes, at: int, end: int) -> int:
    """Just past the bracket that closes the one at ``at``."""
    depth = 0
    for bracket in _BRACKET.finditer(text, at, end):
        depth += 1 if bracket[0] in b"([{" else -1
        if not depth:
            return bracket.end()
    return end


def _closing_angle(text: bytes, at: int, end: int) -> int | None:
    depth = 0
    for sign in _TYPE_SIGN.finditer(text, at, end):
        if sign[0] == b"<":
            depth += 1
        elif sign[0] == b">":
            depth -= 1
        if not depth:
            return sign.end()
    return None


def chain(text: bytes, start: int, end: int, word: re.Pattern[bytes] = WORD) -> Chain | None:
    at = _after(_PREFIX, text, start, end)
    if at >= end or end - at > _LONGEST:
        return None
    if found := _LITERAL.match(text, at, end):
        root, span, at = "literal", found.span(), found.end()
    elif found := word.match(text, at, end):
        root, span, at = "name", found.span(), found.end()
    elif text[at] in b"([{":
        closed = closing(text, at, end)
        root = "group" if text[at] == ord("(") else "literal"
        span, at = (at + 1, closed - 1), closed
    else:
        return None
    steps: list[str] = []
    calls: dict[int, Span] = {}
    while (at := _after(_SPACE, text, at, end)) < end:
        if dot := _DOT.match(text, at, end):
            at = dot.end()
            if dot[0] == b"." and text[at : at + 1] == b"(" and word is WORD:
                closed = closing(text, at, end)
                root, span, steps, at = "type", (at + 1, closed - 1), [], closed
            elif name := word.match(text, at, end):
                steps.append(from_utf8(name[0]))
                at = name.end()
        elif text[at] in b"([{":
            opening, at = at, closing(text, at, end)
            if text[opening] == ord("("):
                calls[len(steps)] = opening + 1, at - 1
            steps.append(INDEX if text[opening] == ord("[") else CALL)
        elif text[at] == ord("<") and (past := _closing_angle(text, at, end)):
            at = past
        elif found := _OTHERWISE.match(text, at, end):
            return Chain(root, span, steps, otherwise=(found.end(), end))
        elif found := _CAST.match(text, at, end):
            return Chain(root, span, steps, cast=(found.end(), end))
        elif text[at] in b"!?" and text[at + 1 : min(at + 2, end)] in b".([!":
            at += 1
        else:
            return Chain(root, span, steps, obscure=True)
    return Chain(root, span, steps, calls=calls)


def items(text: bytes, start: int, end: int) -> list[Span]:
    """The entries of a list that commas divide, such as a tuple or a call's arguments."""
    found, at = [], start
    while sign := _COMMA_OR_OPENING.search(text, at, end):
        if sign[0] == b",":
            found.append((start, sign.start()))
            start = at = sign.end()
        else:
            at = closing(text, sign.start(), end)
    return [*found, (start, end)] if text[start:end].strip() else found


class Type(NamedTuple):
    """A type is read from an annotation as a name and its generic arguments."""

    #: Empty where the type is not a name, such as a function's.
    name: Span
    arguments: list[Span]
    array: bool = False


def _parts(text: bytes, start: int, end: int, separators: tuple[bytes, ...]) -> Iterator[Span]:
    depth = 0
    for sign in _TYPE_SIGN.finditer(text, start, end):
        if sign[0] in (b"(", b"[", b"{", b"<"):
            depth += 1
        elif sign[0] in (b")", b"]", b"}", b">"):
            depth -= 1
        if not depth and sign[0] in separators:
            yield start, sign.start()
            start = sign.end()
    yield start, end


def types(text: bytes, start: int, end: int) -> Iterator[Type]:
    """The alternatives of a union, or the entries of a list of bases."""
    start = _after(_SPACE, text, start, end)
    if text[start : start + 1] == b"(" and closing(text, start, end) == end:
        start, end = start + 1, end - 1
    for first, last in _parts(
        text, start, end, (b",", b"|", b"&", b"+", b"extends", b"implements")
    ):
        at = _after(_TYPE_NOISE, text, first, last)
        if many := _COLLECTION.match(text, at, last):
            element = many.span(1) if many[1] else many.span(2)
            yield Type((at, at) if b"[" in text[first:at] else element, [], array=True)
            continue
        name = _TYPE_NAME.match(text, at, last)
        rest = text[name.end() if name else at : last].rstrip(b" \t\r\n\"'*")
        if not name or b"=" in rest[:2]:
            if rest and not name:
                yield Type((at, at), [])
            continue
        array = b"[" in text[first:at] or rest.endswith(b"[]")
        inner = (name.end() + 1, name.end() + len(rest) - 1)
        generic = rest[:1] in (b"[", b"<") and not array
        yield Type(name.span(), list(_parts(text, *inner, (b",",))) if generic else [], array)


def results(text: bytes, start: int, end: int) -> list[Span]:
    """The type of each of a Go function's results, as in ``(low, high *Rate, err error)``."""
    if text[start : start + 1] != b"(":
        return [(start, end)]
    found: list[Span] = []
    shared = None
    for first, last in reversed(items(text, start + 1, end - 1)):
        if name := _NAMED_RESULT.match(text, first, last):
            shared = name.end(), last
        found.insert(0, shared or (first, last))
    return found


def made(text: bytes, start: int, end: int) -> Span | None:
    """The type of the slice or map that a Go expression makes, if it does no more than that."""
    found = _MADE.match(text, start, end)
    if found is None:
        return None
    opening = found.end() if found.start(1) == start else found.start(1) - 1
    return found.span(1) if closing(text, opening, end) == end else None
