"""What Vue and Svelte share: reading tags, and writing a component's code on its own lines.

A script is copied as it is. Each expression of the template becomes a statement, so that its
names resolve as any others do.
"""

import json
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

#: A piece of code, and where in the file it begins.
Piece = tuple[int, str]

WORD = re.compile(r"(?<![\w$])[A-Za-z_$][\w$]*")
#: Strings and comments, whose brackets count for nothing.
LITERAL = r"""(?<!\\)(?:"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'|`(?:\\.|[^`\\])*+`)"""
_COMMENT = re.compile(rf"({LITERAL})|(?<!\\)//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_BRACE = re.compile(rf"{LITERAL}|(?<!\\)//[^\n]*|/\*.*?(?:\*/|\Z)|[{{}}]", re.DOTALL)
_TAG_NAME = re.compile(r"<([A-Za-z][\w.:-]*)")
_GAP = re.compile(r"(?:\s|/(?!>))*")
_NAME = re.compile(r"([^\s=>/]+|=)(\s*=\s*)?")
_VALUE_END = {'"': re.compile(r'["{]'), "'": re.compile(r"['{]"), "": re.compile(r"[\s>{]|/>")}
_READABLE = ("", "js", "jsx", "javascript", "ts", "tsx", "typescript")


class Attribute(NamedTuple):
    """An attribute of a tag. Svelte's ``{name}`` is one with a value and no name."""

    name: str
    at: int
    value: str | None = None
    value_at: int = 0


class Tag(NamedTuple):
    """An opening tag."""

    name: str
    start: int
    end: int
    attributes: list[Attribute]
    #: It closes itself, and so has no content.
    empty: bool

    def get(self, name: str) -> str:
        return next((one.value or "" for one in self.attributes if one.name == name), "")


def closing_brace(text: str, opening: int) -> int:
    depth = 0
    for token in _BRACE.finditer(text, opening):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if not depth:
            return token.start()
    return len(text)


def _value_end(text: str, at: int, quote: str, *, braces: bool) -> int:
    while found := _VALUE_END[quote].search(text, at):
        if found[0] != "{":
            return found.start()
        at = closing_brace(text, found.start()) + 1 if braces else found.end()
    return len(text)


def read_tag(text: str, start: int, *, braces: bool) -> Tag | None:
    """With ``braces``, an expression in braces may hold quotes, spaces and ``>``."""
    opening = _TAG_NAME.match(text, start)
    if not opening:
        return None
    at, attributes = opening.end(), []
    while at < len(text):
        gap = _GAP.match(text, at)
        at = gap.end() if gap else at
        if braces and text.startswith("{", at):
            end = closing_brace(text, at) + 1
            attributes.append(Attribute("", at, text[at:end], at))
        elif (name := _NAME.match(text, at)) is None:
            break
        elif name[2]:
            quote = text[name.end()] if text.startswith(("'", '"'), name.end()) else ""
            first = name.end() + len(quote)
            last = _value_end(text, first, quote, braces=braces)
            attributes.append(Attribute(name[1], at, text[first:last], first))
            end = last + len(quote)
        else:
            attributes.append(Attribute(name[1], at))
            end = name.end()
        at = end
    empty = text.startswith("/>", at)
    return Tag(opening[1], start, at + (2 if empty else 1), attributes, empty)


def content(text: str, tag: Tag) -> str:
    """What an element holds, for those such as ``script`` whose content is not markup."""
    if tag.empty:
        return ""
    closing = re.compile(rf"</{re.escape(tag.name)}\s*>").search(text, tag.end)
    return text[tag.end : closing.start() if closing else len(text)]


def after(text: str, closing: str, start: int) -> int:
    found = text.find(closing, start)
    return len(text) if found < 0 else found + len(closing)


def script_block(tag: Tag, body: str) -> Iterator[Piece]:
    if source := tag.get("src"):
        yield tag.start, f"import {json.dumps(source)};"
    if tag.get("lang").lower() in _READABLE and "json" not in tag.get("type"):
        yield tag.end, body
    else:
        yield tag.end, strings(body)


def without_comments(code: str) -> str:
    """A comment at an expression's end would swallow the bracket that is put after it."""
    return _COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), code)


def expression(code: str) -> str:
    return f";[{without_comments(code)}];"


def pattern(code: str) -> str:
    """Names that a loop or a slot binds, which may have types and default values."""
    return f";(({without_comments(code)})=>0);"


def strings(code: str) -> str:
    """Code that no grammar here reads. Its words stay, as strings, and so are possible uses."""
    lines = (WORD.findall(line) for line in code.split("\n"))
    return "\n".join(f";{json.dumps(words)};" if words else "" for words in lines)


def camel(name: str) -> str:
    first, *rest = name.split("-")
    return first + "".join(part[:1].upper() + part[1:] for part in rest)


def key(name: str) -> str:
    """A component's attribute, which may be the name of a field among its properties."""
    return f";[{{{name}:0}}];" if WORD.fullmatch(name) else ""


def rewritten(data: bytes, pieces: Callable[[str], list[Piece]]) -> bytes:
    """The pieces of a file, each on the line on which it begins there."""
    text = data.decode("utf-8-sig", "surrogateescape")
    parts, done, line, written = [], 0, 0, 0
    for at, code in sorted(pieces(text), key=lambda piece: piece[0]):
        line, done = line + text.count("\n", done, at), at
        parts += ["\n" * (line - written), code]
        written = max(line, written) + code.count("\n")
    return "".join([*parts, "\n"]).encode("utf-8", "surrogateescape")
