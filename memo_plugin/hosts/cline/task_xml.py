"""Calls that are written as XML in the text of a reply."""

import re
from typing import NamedTuple

from memo_plugin.model import Json

#: Every tool's name has an underscore, which the tags of HTML lack.
_CALL = re.compile(r"(?m)^[ \t]*<([a-z]+(?:_[a-z]+)+)>(?=\s*<)")
#: These hold a file's text, which may itself have any tag, so they are taken out first.
_BULKY = ("args", "content", "diff", "input", "patch")
_PLAIN = ("command", "path", "search", "replace", "result", "response", "question")


class Use(NamedTuple):
    """A call of a tool."""

    id: str
    name: str
    arguments: Json
    time: int | None


def inside(text: str, tag: str, *, outermost: bool = False) -> str | None:
    _, opened, rest = text.partition(f"<{tag}>")
    inner, closed, _ = (rest.rpartition if outermost else rest.partition)(f"</{tag}>")
    return inner if opened and closed else None


def split_call(text: str) -> tuple[str, str | None, Json]:
    """The prose, and the name and arguments of the call that follows. Only one call is ever run."""
    if not (found := _CALL.search(text)):
        return text, None, {}
    body, arguments = text[found.end() :].partition(f"</{found[1]}>")[0], {}
    for name in (*_BULKY, *_PLAIN):
        if (value := inside(body, name, outermost=name in _BULKY)) is not None:
            arguments[name] = value.strip("\r\n")
            body = body.replace(f"<{name}>{value}</{name}>", "", 1)
    return text[: found.start()], found[1], arguments
