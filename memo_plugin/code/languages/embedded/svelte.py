"""The code of a Svelte component."""

import re
from collections.abc import Iterator

from memo_plugin.code.languages.embedded import markup
from memo_plugin.code.languages.embedded.markup import Piece, Tag

_NEXT = re.compile(r"<!--|[<{]")
_BLOCK_END = re.compile(r"\{\s*/[a-z]+\s*\}")
_KEYWORD = re.compile(r"\s*(:else\s+if\b|[#:@][a-z]+)")
_BINDS = {"#each": re.compile(r"\sas\s(?!const\b)"), "#await": re.compile(r"\s(?:then|catch)\b")}
#: These directives name a function, whatever their value.
_CALLING = ("use", "transition", "in", "out", "animate")
#: Without a value, these stand for the variable of the same name.
_SHORTHAND = ("bind", "class", "style")


def script(data: bytes) -> bytes:
    return markup.rewritten(data, lambda text: list(_pieces(text)))


def _pieces(text: str) -> Iterator[Piece]:
    at = 0
    while found := _NEXT.search(text, at):
        at = found.end()
        if found[0] == "<!--":
            at = markup.after(text, "-->", at)
        elif found[0] == "{":
            if not _BLOCK_END.match(text, found.start()):
                at = markup.closing_brace(text, found.start())
                yield from _braced(found.end(), text[found.end() : at])
        elif tag := markup.read_tag(text, found.start(), braces=True):
            at = tag.end
            if tag.name in ("script", "style") or (tag.name == "template" and tag.get("lang")):
                body = markup.content(text, tag)
                at += len(body)
                if tag.name != "style":
                    yield from markup.script_block(tag, body)
            else:
                yield from _tag(tag)


def _braced(at: int, code: str) -> Iterator[Piece]:
    """What stands in a pair of braces: an expression, or the head of a block."""
    keyword = ""
    if found := _KEYWORD.match(code):
        keyword, at, code = found[1], at + found.end(), code[found.end() :]
    if keyword == "#snippet":
        yield at, f";function {markup.without_comments(code)}{{}}"
    elif keyword == "@const":
        yield at, f";{{const {markup.without_comments(code)}}}"
    elif keyword in (":then", ":catch"):
        yield at, markup.pattern(code)
    elif keyword in _BINDS and (word := _BINDS[keyword].search(code)):
        yield at, markup.expression(code[: word.start()])
        bound, opening, key = code[word.end() :].partition("(")
        if "=" in bound:  # The bracket belongs to a default value, and not to the key.
            yield at + word.end(), markup.strings(code[word.end() :])
            return
        yield at + word.end(), markup.pattern(bound)
        if opening:
            yield at + word.end() + len(bound), markup.expression(opening + key)
    elif code.strip():
        yield at, markup.expression(code)


def _tag(tag: Tag) -> Iterator[Piece]:
    is_component = tag.name[0].isupper() or "." in tag.name
    if is_component:
        yield tag.start, markup.expression(tag.name)
    for name, at, value, value_at in tag.attributes:
        directive, _, target = name.partition("|")[0].rpartition(":")
        if directive in _CALLING or (directive in _SHORTHAND and value is None):
            yield at, markup.expression(target)
        if is_component and directive in ("", "bind"):
            yield at, markup.key(target)
        yield from _interpolated(value_at, value or "")


def _interpolated(start: int, value: str) -> Iterator[Piece]:
    end = 0
    while (opening := value.find("{", end)) >= 0:
        end = markup.closing_brace(value, opening)
        yield from _braced(start + opening + 1, value[opening + 1 : end])
