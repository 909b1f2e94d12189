"""Ties a note to the code that its ``about`` names, and says what each tie leads to today."""

import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from memo_plugin.code import anchors
from memo_plugin.code.anchors import Place
from memo_plugin.code.checkout import Checkout, last_name
from memo_plugin.errors import MemoError
from memo_plugin.notes import fates, misnamed
from memo_plugin.notes.log import Note, redacted
from memo_plugin.notes.views import ProjectNotes
from memo_plugin.results import Result
from memo_plugin.text.patterns import lazy

if TYPE_CHECKING:
    from memo_plugin.code.worktree.tree import Tree

#: How long the files that are not yet indexed are searched for the name.
_SCAN_SECONDS = 10.0
#: A name with more definitions than this is a topic rather than a symbol.
_MOST_PLACES = 5
_SYMBOL = lazy(r"(?:(?P<path>.+\.\w+)(?:::|[:#]))?(?P<name>[\w$#]+(?:(?:\.|::)[\w$#]+)*)")


class Ties(NamedTuple):
    anchors: dict[str, str]
    warnings: Sequence[str] = ()
    #: A sentence for each entry that seems to be mistyped.
    doubts: Sequence[str] = ()


def tie(notes: ProjectNotes, about: list[str], old: Note | None) -> Ties:
    """``old`` is the note to replace. The note is saved whatever becomes of the code index."""
    checkout, made = notes.checkout, dict[str, str]()
    try:
        files = {thing: path for thing in about if (path := checkout.file(thing))}
        for thing, path in files.items():
            made[thing] = checkout.anchors.make(checkout.root, [(path, "")])
        names = [thing for thing in about if thing not in files and _parts(thing)]
        # A folder that is no project has no code to tie a note to, and that is no fault.
        with suppress(MemoError):
            if names and not _symbols(notes, names, set(files.values()), made):
                return Ties(
                    made, ["The code is still being indexed, so this note may never go stale"]
                )
        return Ties(made, doubts=misnamed.doubts(notes, about, set(made), old))
    except Exception as error:
        return Ties(made, [f"The note is saved, but not tied to the code ({type(error).__name__})"])


def _parts(thing: str) -> re.Match[str] | None:
    return _SYMBOL.fullmatch(thing.removesuffix("()"))


def _symbols(notes: ProjectNotes, things: list[str], files: set[str], made: dict[str, str]) -> bool:
    """Returns whether all the code was seen."""
    from memo_plugin.code.resolve.analysis import Analysis

    checkout, tree = notes.checkout, notes.tree
    analysis, whole = Analysis.of(tree), True
    for thing in things:
        parts = _parts(thing)
        assert parts is not None
        name, path = parts["name"], parts["path"] and checkout.file(parts["path"])
        if parts["path"] and not path:  # as in tax.Rate::apply, where no part is a file
            name = thing.removesuffix("()")
        found = {
            (one.path, analysis.definition(one).qualified) for one in analysis.find(name, path)
        }
        if tree.indexing:
            waiting = [path] if path else sorted(tree.paths - tree.entries.keys())
            whole &= _find_unindexed(checkout, tree, waiting, name, found) or bool(found)
        # A file that the note also names says which namesake is meant.
        places = sorted([one for one in found if one[0] in files] or found)
        if len(places) <= _MOST_PLACES and (anchor := checkout.anchors.make(checkout.root, places)):
            made[thing] = anchor
    return whole


def _find_unindexed(
    checkout: Checkout, tree: "Tree", paths: list[str], name: str, found: set[tuple[str, str]]
) -> bool:
    """Parse only the files that hold the word, and say whether there was time to see them all."""
    dotted, deadline = name.replace("::", "."), time.monotonic() + _SCAN_SECONDS
    word = last_name(name).encode()
    for path in paths:
        if time.monotonic() > deadline:
            return False
        if tree.language(path) and word in tree.source(path):
            module = os.path.splitext(path)[0].replace("/", ".")
            names = checkout.anchors.defined(checkout.root, path)
            found.update((path, one) for one in names if f".{module}.{one}".endswith(f".{dotted}"))
    return True


class Subject(Result):
    """An entry of ``about``. A file has a ``path``, and a definition a ``symbol`` too."""

    name: str
    path: str | None = None
    symbol: str | None = None
    #: The note was tied to it, and it is no longer there.
    gone: bool = False


def subjects(notes: ProjectNotes, note: Note) -> list[Subject]:
    root, note = notes.root_of(note), redacted(note, notes.view.settings.redact_patterns)
    if root is None:
        return [Subject(thing) for thing in note.about]
    now = {fate.place: fate.now for fate in fates.of(notes, note)}
    return [_subject(root, thing, note.anchors.get(thing, ""), now) for thing in note.about]


def untied(note: Note, old: Note | None) -> list[str]:
    """A warning of what a note is still about, but is not tied to as the one it replaces was."""
    lost = old.anchors.keys() - note.anchors.keys() if old else set()
    names = ", ".join(f"`{thing}`" for thing in note.about if thing in lost)
    said = f"The note is no longer tied to {names}, and will not go stale when that changes."
    return [said] if names else []


def _subject(root: str, thing: str, anchor: str, now: dict[Place, Place | None]) -> Subject:
    tied = sorted(anchors.places(anchor))
    if not tied:
        # Without a tie nothing vouches for a symbol, but a file can be seen to be there.
        named = _parts(thing)
        path = anchors.relative(root, (named and named["path"]) or thing)
        return Subject(thing, path if path and os.path.isfile(os.path.join(root, path)) else None)
    place = next(filter(None, (now.get(one, one) for one in tied)), None)
    return Subject(thing, place[0], place[1] or None) if place else Subject(thing, gone=True)
