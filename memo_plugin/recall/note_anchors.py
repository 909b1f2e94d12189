"""Ties a new note to the code that its ``about`` names."""

import os
import re
from contextlib import suppress

from memo_plugin.code import anchors
from memo_plugin.errors import MemoError
from memo_plugin.recall import worktree
from memo_plugin.recall.context import Context

#: Saving a note must not wait for a first index.
_SECONDS = 2.0
#: A name with more definitions than this is a topic rather than a symbol.
_MOST_PLACES = 5
_SYMBOL = re.compile(r"(?:(?P<path>.+\.\w+)(?:::|[:#]))??(?P<name>[\w$#]+(?:(?:\.|::)[\w$#]+)*)")


def tie(context: Context, about: list[str]) -> tuple[dict[str, str], list[str]]:
    """The anchors, and warnings. The note is saved whatever becomes of the code index."""
    made: dict[str, str] = {}
    try:
        files = {thing: path for thing in about if (path := _file(context, thing))}
        for thing, path in files.items():
            made[thing] = context.anchors.make(context.root, [(path, "")])
        names = [thing for thing in about if thing not in files and _parts(thing)]
        # A folder that is no project has no code to tie a note to, and that is no fault.
        with suppress(MemoError):
            if names and not _symbols(context, names, set(files.values()), made):
                return made, ["The code is still being indexed, so this note may never go stale"]
    except Exception as error:
        return made, [f"The note is saved, but not tied to the code ({type(error).__name__})"]
    return made, []


def _parts(thing: str) -> re.Match[str] | None:
    return _SYMBOL.fullmatch(thing.removesuffix("()"))


def _file(context: Context, thing: str) -> str | None:
    path = anchors.relative(context.root, thing, context.caller.cwd)
    return path if path and os.path.isfile(os.path.join(context.root, path)) else None


def _symbols(context: Context, things: list[str], files: set[str], made: dict[str, str]) -> bool:
    """Returns whether the index sufficed."""
    from memo_plugin.code.resolve.analysis import Analysis

    tree = worktree.tree(context, _SECONDS)
    analysis = Analysis.of(tree)
    for thing in things:
        if parts := _parts(thing):
            found = analysis.find(parts["name"], parts["path"])
            # A file that the note also names says which namesake is meant.
            found = [one for one in found if one.path in files] or found
            places = sorted({(one.path, analysis.definition(one).qualified) for one in found})
            if len(places) <= _MOST_PLACES and (mark := context.anchors.make(context.root, places)):
                made[thing] = mark
    return not tree.indexing or made.keys() >= set(things)
