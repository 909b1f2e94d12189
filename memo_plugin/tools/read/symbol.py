"""``memo_read`` of a symbol: its source as it is now."""

from collections.abc import Iterator

from memo_plugin.code.checkout import Checkout, caveats_of, near_names
from memo_plugin.code.resolve.analysis import Analysis
from memo_plugin.code.resolve.meanings import Symbol
from memo_plugin.code.worktree.tree import Tree
from memo_plugin.errors import Argument, Hint, Invalid, NotFound
from memo_plugin.model import Json
from memo_plugin.results import Caveats
from memo_plugin.text.redact import redact
from memo_plugin.text.unicode import from_utf8
from memo_plugin.tools.replies import Paging, shrinking

_NAMED = 8


class _Source(Caveats, kw_only=True):
    path: str
    line: int
    cell: int | None = None
    symbol: str
    kind: str
    first_line: int
    last_line: int
    code: str
    next: Json | None = None


def drafts(
    checkout: Checkout, name: str, given_path: str | None, paging: Paging
) -> Iterator[_Source]:
    path = checkout.path(given_path)
    tree = checkout.tree()
    analysis = Analysis.of(tree)
    symbols = _one(tree, analysis, name, path)
    path, source = symbols[0].path, tree.source(symbols[0].path)
    # Overloads, and a property's getter and setter, are one symbol in several pieces.
    pieces = sorted(map(analysis.definition, symbols), key=lambda one: one.start)
    text = "\n\n".join(_text(source, one.start, one.end) for one in pieces)
    # Before it is paged, so that no secret escapes in halves.
    text, first = redact(text, checkout.view.settings.redact_patterns), pieces[0]
    where = tree.place(path, first.line)
    page = _Source(
        path=path,
        line=where["line"],
        cell=where.get("cell"),
        symbol=first.qualified,
        kind=first.kind,
        first_line=tree.place(path, first.first_line)["line"],
        last_line=tree.place(path, pieces[-1].last_line)["line"],
        code="",
    )
    page.absorb(caveats_of(tree, skipped=False))
    for room in shrinking(paging.chars, 10):
        end = paging.offset + room
        page.code = text[paging.offset : end]
        if end < len(text):
            page.next = paging.next(symbol=first.qualified, path=path, offset=end)
        yield page


def _text(source: bytes, start: int, end: int) -> str:
    """With the first line's indentation, so that it lines up with the others."""
    margin = source.rfind(b"\n", 0, start) + 1
    return from_utf8(source[start if source[margin:start].strip() else margin : end])


def _one(tree: Tree, analysis: Analysis, name: str, path: str | None) -> list[Symbol]:
    groups: dict[tuple[str, str], list[Symbol]] = {}
    for symbol in analysis.find(name, path):
        groups.setdefault((symbol.path, analysis.definition(symbol).qualified), []).append(symbol)
    if path and (path, name) in groups:
        return groups[path, name]
    if len(groups) == 1:
        return next(iter(groups.values()))
    if groups:
        listed = ", ".join(f"{qualified} in {file}" for file, qualified in list(groups)[:_NAMED])
        raise Invalid(
            f"{name} has {len(groups)} definitions, such as {listed}.",
            culprit=name,
            hint=("Give one with its ", Argument("path"), "."),
        )
    mend: str | Hint = Hint.SEARCH_CODE
    if progress := tree.indexing:
        mend = f"Only {progress[0]} of {progress[1]} files are indexed; ask again soon."
    elif path and (others := analysis.find(name)):
        mend = f"It is defined in {others[0].path}."
    elif near := near_names(tree, name):
        mend = f"Did you mean {', '.join(near)}?"
    raise NotFound(
        f"No definition of {name} is in {path or 'this project'}.", culprit=name, hint=mend
    )
