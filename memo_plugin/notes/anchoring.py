"""Ties a note to the code that its ``about`` names, and says what each tie leads to today."""

import os
import re
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from memo_plugin.code import anchors
from memo_plugin.code.checkout import Checkout, last_name
from memo_plugin.errors import MemoError
from memo_plugin.notes.log import Note, redacted
from memo_plugin.notes.trails import Notes
from memo_plugin.notes.views import ProjectNotes
from memo_plugin.results import Result
from memo_plugin.text.patterns import lazy

if TYPE_CHECKING:
    from memo_plugin.code.worktree.tree import Tree

#: Saving a note must not wait for a first index.
_SECONDS = 2.0
#: How long the files that are not indexed by then are searched for the name.
_SCAN_SECONDS = 10.0
#: A name with more definitions than this is a topic rather than a symbol.
_MOST_PLACES = 5
_SYMBOL = lazy(r"(?:(?P<path>.+\.\w+)(?:::|[:#]))?(?P<name>[\w$#]+(?:(?:\.|::)[\w$#]+)*)")


def tie(checkout: Checkout, about: list[str]) -> tuple[dict[str, str], list[str]]:
    """The anchors, and warnings. The note is saved whatever becomes of the code index."""
    made: dict[str, str] = {}
    try:
        files = {thing: path for thing in about if (path := checkout.file(thing))}
        for thing, path in files.items():
            made[thing] = checkout.anchors.make(checkout.root, [(path, "")])
        names = [thing for thing in about if thing not in files and _parts(thing)]
        # A folder that is no project has no code to tie a note to, and that is no fault.
        with suppress(MemoError):
            if names and not _symbols(checkout, names, set(files.values()), made):
                return made, ["The code is still being indexed, so this note may never go stale"]
    except Exception as error:
        return made, [f"The note is saved, but not tied to the code ({type(error).__name__})"]
    return made, []


def _parts(thing: str) -> re.Match[str] | None:
    return _SYMBOL.fullmatch(thing.removesuffix("()"))


def _symbols(checkout: Checkout, things: list[str], files: set[str], made: dict[str, str]) -> bool:
    """Returns whether all the code was seen."""
    from memo_plugin.code.resolve.analysis import Analysis

    tree = checkout.tree(_SECONDS)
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
    return [
        _subject(notes.checkout, root, thing, note.anchors.get(thing, "")) for thing in note.about
    ]


def untied(notes: Notes, note_id: str) -> list[str]:
    """What a note is still about, but is not tied to as the note that it replaced was."""
    note = notes.by_id[note_id]
    old = notes.by_id.get(note.replaces or "")
    lost = old.anchors.keys() - note.anchors.keys() if old else set()
    return [thing for thing in note.about if thing in lost]


def _subject(checkout: Checkout, root: str, thing: str, anchor: str) -> Subject:
    places = sorted(anchors.places(anchor))
    if not places:
        # Without a tie nothing vouches for a symbol, but a file can be seen to be there.
        named = _parts(thing)
        path = anchors.relative(root, (named and named["path"]) or thing)
        return Subject(thing, path if path and os.path.isfile(os.path.join(root, path)) else None)
    # An anchor that is up to date spares parsing its files.
    if checkout.anchors.outdated(root, anchor):
        places = [place for place in places if _exists(checkout, root, place)]
    return (
        Subject(thing, places[0][0], places[0][1] or None) if places else Subject(thing, gone=True)
    )


def _exists(checkout: Checkout, root: str, place: tuple[str, str]) -> bool:
    try:
        return bool(checkout.anchors.make(root, [place]))
    except OSError:
        return False
