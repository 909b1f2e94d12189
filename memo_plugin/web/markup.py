"""Stored text as a tree of harmless elements. The page builds them one by one, and parses no HTML.

A node is a string, or ``[tag, attributes, *children]``.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.token import Comment, Generic, Keyword, Name, Number, String, _TokenType
from pygments.util import ClassNotFound

from memo_plugin.text import failures
from memo_plugin.text.matches import highlights

Node = str | list[Any]

#: The roles whose text is Markdown. A person's text only looks like it.
AGENT_ROLES = ("assistant", "summary")

_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
# A reference would vanish, and joining would drop the backslash of `C:\me\.config`.
_PARSER.disable(["image", "reference", "text_join"])
_SCHEMES = ("http://", "https://", "mailto:")
_CODE_SPAN = re.compile(r"(?<![`\w])`([^`\s](?:[^`]{0,120}[^`\s])?)`(?!`)")
_BOLD_CODE = re.compile(r"(?<![^\s…(])\*\*(?=`\w)|(?<=[\w)]`)\*\*(?![^\s…:,.)])")
_FENCED = re.compile(r"^```(\w*)\n((?:(?!```)[^\n]*\n)*)```$\n?", re.MULTILINE)
_FENCE = re.compile(r"```+\w*")
_HEADING = re.compile(r"#{1,6} (.+)")
_CELL_BORDER = re.compile(r"(?<= )\|(?= )")
_TICKED = re.compile(r"(`[^`\n]+`)")
_WORD = re.compile(r"[^\W_]+")
_LINK = re.compile(r"(?<![\w!\]])\[([^][]{1,200})]\([^\s()]{1,400}\)")
# Bold, fences and headings. The stars of `a ** b`, `2**8` and `**/*.py` stay.
_DECORATION = re.compile(
    r"(?<![\w*/])\*\*(?=[^\s*/])|(?<=[^\s*/])\*\*(?![\w*/])|```\w*|(?<![^\s…])#{2,6} "
)
#: Some lexers are slow on long input.
_COLOURED_CHARS = 8000
_COLOURS = {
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


def failure(output: str, query: str) -> list[Node]:
    """A command's output, with the lines marked that a pasted error has too.

    Marking a paste's words would mark nearly all of it, so that is only for other queries.
    """
    if not (sought := set(pasted_lines(output, query))):
        return marked(output, query)
    return [["mark", {}, one] if one in sought else one for one in re.split("(\n)", output)]


def pasted_lines(output: str, query: str) -> list[str]:
    """The lines that tell of an error and are in the query, but for their paths and numbers."""
    pasted = {failures.words(line) for line in query.split("\n") if failures.is_salient(line)}
    pasted.discard(())
    return [line for line in output.split("\n") if failures.words(line) in pasted]


def typed(text: str, query: str = "") -> list[Node]:
    """What a person wrote, to the character. Code is set in its own face and keeps its ticks."""
    nodes: list[Node] = []
    at = 0
    for fence in _FENCED.finditer(text):
        opening, closing = text[fence.start() : fence.start(2)], text[fence.end(2) : fence.end()]
        inner = [_syntax(opening), *_coloured(fence[2], fence[1], query), _syntax(closing)]
        nodes += [*_ticked(text[at : fence.start()], query), ["pre", {}, ["code", {}, *inner]]]
        at = fence.end()
    return [["span", {"class": "typed"}, *nodes, *_ticked(text[at:], query)]]


def _ticked(text: str, query: str) -> list[Node]:
    nodes: list[Node] = []
    for at, piece in enumerate(_TICKED.split(text)):
        inner = marked(piece, query)
        nodes += [["span", {"class": "ticked"}, *inner]] if at % 2 else inner
    return nodes


def _syntax(text: str) -> Node:
    return ["span", {"class": "muted"}, text]


def snippet(text: str, role: str | None, query: str) -> list[Node]:
    """One line cut out of a message. Marks may have lost their partners, so it is not parsed."""
    if role == "command":
        return [["code", {}, *marked(text, query)]]
    if role not in AGENT_ROLES:
        return marked(text, query)
    nodes: list[Node] = []
    for at, piece in enumerate(_CODE_SPAN.split(_BOLD_CODE.sub("", text))):
        if at % 2:
            nodes.append(["code", {}, *marked(piece, query)])
        else:
            nodes += marked(_DECORATION.sub("", _LINK.sub(r"\1", piece)), query)
    return nodes


def passage(text: str, role: str, query: str, *, fenced: bool = False) -> list[Node]:
    """Lines out of a message, which have lost the blank lines and rules that Markdown needs.

    ``fenced`` says that they begin within a block of code.
    """
    if role not in AGENT_ROLES:
        return [["p", {}, *snippet(text, role, query)]]
    nodes: list[Node] = []
    for kind, own in groupby(_classified(text, fenced), key=lambda line: line[0]):
        lines = [line for _, line in own]
        if kind == "code":
            nodes.append(code("\n".join(lines), "", query))
        elif kind == "row":
            nodes.append(["table", {}, *(_row(line, role, query) for line in lines)])
        elif kind != "fence":
            nodes += [["p", {"class": kind}, *snippet(line, role, query)] for line in lines]
    return nodes


def _classified(text: str, fenced: bool) -> Iterator[tuple[str, str]]:
    """Each line's kind, and its text less the mark that says so."""
    for line in text.split("\n"):
        if _FENCE.fullmatch(line):
            fenced = not fenced
            yield "fence", ""
        elif fenced:
            yield "code", line
        elif heading := _HEADING.fullmatch(line):
            yield "title", heading[1]
        elif line.startswith(("- ", "* ")):
            yield "item", line[2:]
        else:
            yield "row" if line.count("|") > 2 and line[0] == line[-1] == "|" else "line", line


def _row(line: str, role: str, query: str) -> Node:
    cells = _CELL_BORDER.split(line[1:-1])
    return ["tr", {}, *(["td", {}, *snippet(cell, role, query)] for cell in cells)]


def markdown(text: str, query: str = "") -> list[Node]:
    """What an agent wrote. If parsing would drop some of it, it is shown as typed."""
    tokens = _PARSER.parse(text)
    return typed(text, query) if _drops_words(text, tokens) else _tree(tokens, query)


def _drops_words(text: str, tokens: list[Token]) -> bool:
    """Markdown ignores a row's surplus cells, and whatever is nested too deeply."""
    kept = " ".join(f"{token.info} {token.content}" for token in tokens)
    return bool(Counter(_WORD.findall(text)) - Counter(_WORD.findall(kept)))


def code(text: str, language: str, query: str = "") -> Node:
    return ["pre", {}, ["code", {}, *_coloured(text.rstrip("\n"), language, query)]]


def _coloured(text: str, language: str, query: str) -> list[Node]:
    if not language or len(text) > _COLOURED_CHARS:
        return marked(text, query)
    try:
        lexer = get_lexer_by_name(language, stripnl=False, ensurenl=False)
    except ClassNotFound:
        return marked(text, query)
    pieces = list(lexer.get_tokens(text))
    # Lexers change line ends, and those for consoles drop a last line that has none.
    if "".join(piece for _, piece in pieces) != text:
        return marked(text, query)
    nodes: list[Node] = []
    for kind, piece in pieces:
        colour = next((name for family, name in _COLOURS.items() if kind in family), None)
        inner = marked(piece, query if len(piece.strip()) > 1 else "")
        nodes += [["span", {"class": f"code-{colour}"}, *inner]] if colour else inner
    return nodes


def _tree(tokens: Sequence[Token], query: str) -> list[Node]:
    stack: list[list[Any]] = [[]]
    starts: list[int] = []
    for at, token in enumerate(tokens):
        if token.hidden:
            continue
        if token.nesting > 0:
            stack.append(_opened(token))
            starts.append(at)
        elif token.nesting < 0:
            element, start = stack.pop(), starts.pop()
            if token.type in ("em_close", "strong_close") and _is_code(tokens, start, at):
                stack[-1] += [token.markup, *element[2:], token.markup]
            elif token.type == "link_close":
                stack[-1] += _link(tokens[start], element[2:])
            else:
                stack[-1].append(element)
        else:
            stack[-1] += _leaf(token, query)
    return stack[0]


def _is_code(tokens: Sequence[Token], start: int, end: int) -> bool:
    """Whether emphasis marks are part of a name, a glob or a product: ``__init__``, ``2*3*4``."""

    def text(at: int) -> str:
        return tokens[at].content if 0 <= at < len(tokens) and tokens[at].type == "text" else ""

    if tokens[start].markup[0] == "_":
        return True
    before, after = text(start - 1)[-1:], text(end + 1)[:1]
    is_glued = any(char.isascii() and char.isalnum() for char in before + after)
    return is_glued or before == "/" or text(end - 1).endswith("/")


def _link(token: Token, label: list[Node]) -> list[Node]:
    """Only a web address is a link. Any other stays in sight, as in ``handlers[name](event)``."""
    address, title = str(token.attrs["href"]), token.attrs.get("title")
    titled = f' "{title}"' if title else ""
    if address.lower().startswith(_SCHEMES):
        opens = {"href": address, "title": address, "target": "_blank"}
        return [["a", opens | {"rel": "noopener noreferrer"}, *label], titled]
    if token.markup == "autolink":
        return ["<", *label, ">"]
    return [_syntax("["), *label, _syntax(f"]({unquote(address)}{titled})")]


def _opened(token: Token) -> list[Any]:
    match token.type:
        case "heading_open":  # below the page's own headings
            return ["h3" if token.tag in ("h1", "h2") else "h4", {}]
        case "list_item_open" if token.info:  # a browser would count by itself
            return ["li", {"value": token.info}]
        case "list_item_open" if token.markup == "+":  # it may be a line of a diff
            return ["li", {"class": "plus"}]
    return [token.tag, {}]


def _leaf(token: Token, query: str) -> list[Node]:
    match token.type:
        case "inline":
            return _tree(token.children or (), query)
        case "fence" | "code_block":
            words = token.info.split()
            block = code(token.content, next(iter(words), ""), query)
            # More than a language's name, as in ```12:20:src/tax.py, says something.
            says_more = len(words) > 1 or not all(map(str.isalnum, words))
            return [["p", {"class": "muted small"}, token.info], block] if says_more else [block]
        case "code_inline":
            return [["code", {}, *marked(token.content, query)]]
        case "text_special":  # an escape or an entity
            return [token.markup]
        case "softbreak" | "hardbreak" | "hr":
            return [[token.tag, {}]]
    return marked(token.content, query)


#: Lexers are slow on large files, and some far slower still on one long line.
_COLOURED_FILE_CHARS, _COLOURED_LINE_CHARS = 400_000, 2000


def source_lines(text: str, path: str) -> list[list[Node]]:
    rows = text.split("\n") if text else []
    plain: list[list[Node]] = [[row] for row in rows]
    if not text or len(text) > _COLOURED_FILE_CHARS or max(map(len, rows)) > _COLOURED_LINE_CHARS:
        return plain
    try:
        lexer = get_lexer_for_filename(path)
    except ClassNotFound:
        return plain
    found: list[list[Node]] = [[]]
    # The usual get_tokens would take a lone carriage return for a line's end, and git does not.
    for _, kind, token in lexer.get_tokens_unprocessed(f"{text}\n"):
        for at, piece in enumerate(token.split("\n")):
            if at:
                found.append([])
            _extend(found[-1], piece, _colour(kind))
    return found[:-1] if len(found) == len(rows) + 1 else plain


@cache
def _colour(kind: _TokenType) -> str | None:
    return next((name for family, name in _COLOURS.items() if kind in family), None)


def _extend(line: list[Node], piece: str, colour: str | None) -> None:
    if colour and piece:
        line.append(["span", {"class": f"code-{colour}"}, piece])
    elif line and isinstance(line[-1], str):
        line[-1] += piece
    elif piece:
        line.append(piece)
