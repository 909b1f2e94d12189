"""Ties a new note to the code that its ``about`` names."""

import os
import re
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from memo_plugin.code import anchors
from memo_plugin.errors import MemoError
from memo_plugin.recall import worktree
from memo_plugin.recall.context import Context

if TYPE_CHECKING:
    from memo_plugin.code.worktree.tree import Tree

#: Saving a note must not wait for a first index.
_SECONDS = 2.0
#: How long the files that are not indexed by then are searched for the name.
_SCAN_SECONDS = 10.0
#: A name with more definitions than this is a topic rather than a symbol.
_MOST_PLACES = 5
_SYMBOL = re.compile(r"(?:(?P<path>.+\.\w+)(?:::|[:#]))?(?P<name>[\w$#]+(?:(?:\.|::)[\w$#]+)*)")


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
    """Returns whether all the code was seen."""
    from memo_plugin.code.resolve.analysis import Analysis

    tree = worktree.tree(context, _SECONDS)
    analysis, whole = Analysis.of(tree), True
    for thing in things:
        parts = _parts(thing)
        assert parts is not None
        name, path = parts["name"], parts["path"] and _file(context, parts["path"])
        if parts["path"] and not path:  # as in tax.Rate::apply, where no part is a file
            name = thing.removesuffix("()")
        found = {
            (one.path, analysis.definition(one).qualified) for one in analysis.find(name, path)
        }
        if tree.indexing:
            waiting = [path] if path else sorted(tree.paths - tree.entries.keys())
            whole &= _find_unindexed(context, tree, waiting, name, found) or bool(found)
        # A file that the note also names says which namesake is meant.
        places = sorted([one for one in found if one[0] in files] or found)
        if len(places) <= _MOST_PLACES and (mark := context.anchors.make(context.root, places)):
            made[thing] = mark
    return whole


def _find_unindexed(
    context: Context, tree: "Tree", paths: list[str], name: str, found: set[tuple[str, str]]
) -> bool:
    """Parse only the files that hold the word, and say whether there was time to see them all."""
    dotted, deadline = name.replace("::", "."), time.monotonic() + _SCAN_SECONDS
    word = worktree.last_name(name).encode()
    for path in paths:
        if time.monotonic() > deadline:
            return False
        if tree.language(path) and word in tree.source(path):
            module = os.path.splitext(path)[0].replace("/", ".")
            names = context.anchors.defined(context.root, path)
            found.update((path, one) for one in names if f".{module}.{one}".endswith(f".{dotted}"))
    return True
