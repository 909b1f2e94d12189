"""A file's text as coloured lines, in the nodes of ``markup``."""

from functools import cache

from pygments.lexers import get_lexer_for_filename
from pygments.token import _TokenType
from pygments.util import ClassNotFound

from memo_plugin.web.markup import COLOURS, Node

#: Lexers are slow on large files, and some far slower still on one long line.
_COLOURED_CHARS, _COLOURED_LINE_CHARS = 400_000, 2000


def lines(text: str, path: str) -> list[list[Node]]:
    rows = text.split("\n") if text else []
    plain: list[list[Node]] = [[row] for row in rows]
    if not text or len(text) > _COLOURED_CHARS or max(map(len, rows)) > _COLOURED_LINE_CHARS:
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
    return next((name for family, name in COLOURS.items() if kind in family), None)


def _extend(line: list[Node], piece: str, colour: str | None) -> None:
    if colour and piece:
        line.append(["span", {"class": f"code-{colour}"}, piece])
    elif line and isinstance(line[-1], str):
        line[-1] += piece
    elif piece:
        line.append(piece)
