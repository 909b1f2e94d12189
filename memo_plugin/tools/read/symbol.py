"""``memo_read`` of a symbol: its source as it is now."""

from memo_plugin.code.resolve.analysis import Analysis
from memo_plugin.code.resolve.meanings import Symbol
from memo_plugin.code.worktree.tree import Tree
from memo_plugin.errors import MemoError
from memo_plugin.model import Json
from memo_plugin.recall import replies, worktree
from memo_plugin.recall.context import Context
from memo_plugin.text.redact import redact

_NAMED = 8


def read_symbol(
    context: Context, name: str, given_path: str | None, offset: int, room: int, chars: int | None
) -> Json:
    path, most = worktree.path(context, given_path), room
    tree = worktree.tree(context)
    analysis = Analysis.of(tree)
    symbols = _one(tree, analysis, name, path)
    path, source = symbols[0].path, tree.source(symbols[0].path)
    # Overloads, and a property's getter and setter, are one symbol in several pieces.
    pieces = sorted(map(analysis.definition, symbols), key=lambda one: one.start)
    text = "\n\n".join(_text(source, one.start, one.end) for one in pieces)
    # Before it is paged, so that no secret escapes in halves.
    text, first = redact(text, context.settings.redact_patterns), pieces[0]
    head: Json = {"path": path, **tree.place(path, first.line)}
    head |= {"symbol": first.qualified, "kind": first.kind}
    head["firstLine"] = tree.place(path, first.first_line)["line"]
    head["lastLine"] = tree.place(path, pieces[-1].last_line)["line"]
    worktree.admit(head, tree)
    head.pop("skipped", None)
    while True:
        reply: Json = head | {"code": text[offset : offset + room]}
        if offset + room < len(text):
            reply["next"] = {"symbol": first.qualified, "path": path, "offset": offset + room}
            reply["next"]["maxChars"] = most
        if room < 10 or replies.fits(reply, chars):
            return reply
        room = room * 4 // 5


def _text(source: bytes, start: int, end: int) -> str:
    """With the first line's indentation, so that it lines up with the others."""
    margin = source.rfind(b"\n", 0, start) + 1
    return source[start if source[margin:start].strip() else margin : end].decode(errors="replace")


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
        raise MemoError(
            f"`symbol`: {name} has {len(groups)} definitions, such as {listed}. "
            "Pass one with its `path`."
        )
    if progress := tree.indexing:
        mend = f"Only {progress[0]} of {progress[1]} files are indexed; ask again soon."
    elif path and (others := analysis.find(name)):
        mend = f"It is defined in {others[0].path}."
    elif near := worktree.near(tree, name):
        mend = f"Did you mean {', '.join(near)}?"
    else:
        mend = 'Look for it with memo_search and kind: "code".'
    raise MemoError(f"`symbol`: no definition of {name} is in {path or 'this project'}. {mend}")
