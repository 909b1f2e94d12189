"""Python functions that return an argument, or something that they get from one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memo_plugin.code.parse.extract import PARAMETER, RETURNED
from memo_plugin.code.parse.facts import Definition, Span
from memo_plugin.code.resolve import syntax
from memo_plugin.code.resolve.meanings import File
from memo_plugin.text.unicode import from_utf8

_KEYWORD = re.compile(rb"\s*(\w+)\s*=(?!=)")


class Relay(NamedTuple):
    """A relay is the way from a parameter to a function's result."""

    parameter: str
    #: As in a chain. A number takes that item of a tuple.
    steps: tuple[str | int, ...]


def relays(file: File, function: Definition) -> list[Relay]:
    names = file.facts.scopes[function.body].names
    followed: set[int] = set()

    def follow(span: Span, later: tuple[str | int, ...]) -> Iterator[Relay]:
        chain = syntax.chain(file.code, *span)
        if not chain or chain.obscure or chain.root != "name":
            return
        name, steps = file.text(chain.span), (*chain.steps, *later)
        for binding in names.get(name, ()):
            if binding.member == PARAMETER:
                yield Relay(name, steps)
            elif binding.value and binding.at < span[0] and binding.at not in followed:
                followed.add(binding.at)
                item = (binding.position,) if binding.position >= 0 else ()
                if len(followed) < 50:
                    yield from follow(binding.value, (*item, *steps))

    returned = (one.value for one in names.get(RETURNED, ()) if one.value)
    return [relay for span in returned for relay in follow(span, ())]


def argument(
    home: File, function: Definition, parameter: str, code: bytes, call: Span
) -> Span | None:
    """What a call passes for a parameter. ``call`` is the inside of its parentheses."""
    opening = home.code.find(b"(", function.at)
    declared = syntax.items(
        home.code, opening + 1, syntax.closing(home.code, opening, function.end) - 1
    )
    names = [re.split("[:=]", from_utf8(home.code[slice(*one)]))[0].strip() for one in declared]
    positional = [name for name in names if name != "/"]
    if function.kind == "method" and positional[:1] in (["self"], ["cls"]):
        del positional[0]
    counted = True
    for index, (start, end) in enumerate(syntax.items(code, *call)):
        if keyword := _KEYWORD.match(code, start, end):
            if keyword[1] == parameter.encode():
                return keyword.end(), end
            continue
        name = positional[index] if index < len(positional) else "*"
        # After a star on either side, a place no longer tells the parameter.
        counted &= not name.startswith("*") and not code[start:end].lstrip().startswith(b"*")
        if counted and name == parameter:
            return start, end
    return None
