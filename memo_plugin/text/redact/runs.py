"""Long stretches of key characters, which are far quicker to find than any key in them."""

from collections.abc import Iterator

from memo_plugin.text.redact.spans import Span, compiled

#: The shortest key that a provider issues.
_SHORTEST = b"x" * 14
_SHAPE = bytes(
    ord("x") if bytes([byte]).isalnum() or byte in b"_-+/=.:~%|" else ord(" ")
    for byte in range(256)
)
# Nearly all long runs in prose are words, compounds of words, or the rules of a table.
# In talk about code they are paths and names in camel case.
_WORDS = (
    r"[-.:/|=~_]*+(?:[A-Za-z][a-z]{0,17}+(?:(?<=[a-z]{2})[A-Z][a-z]{2,15}+)*+(?:[-.:/|_]++|$))*+"
)


def long_runs(text: str) -> Iterator[Span]:
    shape = text.encode("ascii", "replace").translate(_SHAPE) + b" "
    start = shape.find(_SHORTEST)
    while start >= 0:
        end = shape.find(b" ", start)
        if not compiled(_WORDS).fullmatch(text, start, end):
            yield start, end
        start = shape.find(_SHORTEST, end)
