"""Stored text as a tree of harmless elements. The page builds them one by one, and parses no HTML.

A node is a string, or ``[tag, attributes, *children]``.
"""

import re
from collections.abc import Iterable
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Generic, Keyword, Name, Number, String
from pygments.util import ClassNotFound

from memo_plugin.text.matches import highlights

Node = str | list[Any]

_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_PARSER.disable("image")
_SCHEMES = ("http://", "https://", "mailto:")
_CODE_SPAN = re.compile(r"(?<![`\w])`([^`\s](?:[^`]{0,120}[^`\s])?)`(?!`)")
_LINK = re.compile(r"(?<![\w!\]])\[([^][]{1,200})]\([^\s()]{1,400}\)")
# Bold, fences and headings. The stars of `a ** b`, `2**8` and `**/*.py` stay.
_DECORATION = re.compile(
    r"(?<![\w*/])\*\*(?=[^\s*/])|(?<=[^\s*/])\*\*(?![\w*/])|```\w*|(?<![^\s…])#{2,6} "
)
#: Some lexers are slow on long input.
_COLOURED_CHARS = 8000
COLOURS = {
    Comment: "comment",
    Keyword: "keyword",
    String: "string",
    Number: "number",
    Name.Function: "name",
    Name.Class: "name",
    Name.Tag: "name",
    Generic.Inserted: "string",
    Generic.Deleted: "deleted",
}


def marked(text: str, query: str) -> list[Node]:
    """Plain text, with the query's words marked."""
    if not query:
        return [text]
    nodes: list[Node] = []
    at = 0
    for start, end in highlights(text, query):
        nodes += [text[at:start], ["mark", {}, text[start:end]]]
        at = end
    return [*nodes, text[at:]]


def snippet(text: str, role: str | None, query: str) -> list[Node]:
    """One line cut out of Markdown. Its marks may have lost their partners, so it is not parsed."""
    if role == "command":
        return [["code", {}, *marked(text, query)]]
    nodes: list[Node] = []
    for at, piece in enumerate(_CODE_SPAN.split(text)):
        if at % 2:
            nodes.append(["code", {}, *marked(piece, query)])
        else:
            nodes += marked(_DECORATION.sub("", _LINK.sub(r"\1", piece)), query)
    return nodes


def markdown(text: str, query: str = "") -> list[Node]:
    return _tree(_PARSER.parse(text), query)


def code(text: str, language: str, query: str = "") -> Node:
    return ["pre", {}, ["code", {}, *_coloured(text.rstrip("\n"), language, query)]]


def _coloured(text: str, language: str, query: str) -> list[Node]:
    if not language or len(text) > _COLOURED_CHARS:
        return marked(text, query)
    try:
        lexer = get_lexer_by_name(language, stripnl=False, ensurenl=False)
    except ClassNotFound:
        return marked(text, query)
    nodes: list[Node] = []
    for kind, piece in lexer.get_tokens(text):
        colour = next((name for family, name in COLOURS.items() if kind in family), None)
        inner = marked(piece, query if len(piece.strip()) > 1 else "")
        nodes += [["span", {"class": f"code-{colour}"}, *inner]] if colour else inner
    return nodes


def _tree(tokens: Iterable[Token], query: str) -> list[Node]:
    stack: list[list[Any]] = [[]]
    for token in tokens:
        if token.hidden:
            continue
        if token.nesting > 0:
            stack[-1].append(element := _opened(token))
            stack.append(element)
        elif token.nesting < 0:
            stack.pop()
        else:
            stack[-1] += _leaf(token, query)
    return stack[0]


def _opened(token: Token) -> list[Any]:
    if token.tag == "a":
        address = str(token.attrs.get("href", ""))
        if not address.lower().startswith(_SCHEMES):
            return ["span", {"title": address}]
        rel = "noopener noreferrer"
        return ["a", {"href": address, "title": address, "target": "_blank", "rel": rel}]
    if token.type == "heading_open":  # below the page's own headings
        return ["h3" if token.tag in ("h1", "h2") else "h4", {}]
    return [token.tag, {"start": token.attrs["start"]} if "start" in token.attrs else {}]


def _leaf(token: Token, query: str) -> list[Node]:
    match token.type:
        case "inline":
            return _tree(token.children or (), query)
        case "fence" | "code_block":
            return [code(token.content, next(iter(token.info.split()), ""), query)]
        case "code_inline":
            return [["code", {}, *marked(token.content, query)]]
        case "softbreak" | "hardbreak" | "hr":
            return [[token.tag, {}]]
    return marked(token.content, query)
