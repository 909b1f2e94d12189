"""Entries of a note's ``about`` that seem meant as code, and name none.

A topic names no code either, so an entry is doubted only for its shape, for being nearly a
definition's or a file's name, or for taking the place of one that was tied.
"""

import os
import posixpath
from difflib import get_close_matches
from typing import TYPE_CHECKING

from memo_plugin.code import anchors
from memo_plugin.code.checkout import Checkout, last_name
from memo_plugin.errors import MemoError
from memo_plugin.notes.log import Note
from memo_plugin.notes.views import ProjectNotes
from memo_plugin.text.patterns import lazy

if TYPE_CHECKING:
    from memo_plugin.code.worktree.tree import Tree

_CODE = lazy(r"\w_\w|::|\(\)$|/.*\.\w+$")
#: How alike a slip of the finger leaves two names.
_NEAR = 0.8


def doubts(notes: ProjectNotes, about: list[str], tied: set[str], old: Note | None) -> list[str]:
    """A sentence for each. ``tied`` are the entries that have an anchor, ``old`` is replaced."""
    loose = [one for one in about if one not in tied and not (old and one in old.about)]
    loose = [one for one in loose if " " not in one and not _is_on_disk(notes.checkout, one)]
    if not loose:
        return []
    try:
        tree = notes.tree
    except (MemoError, OSError):  # a folder that is no project has no code to mistype
        return []
    if tree.indexing or not tree.paths:
        return []
    # One tie fewer, and a new entry that has none: the one was meant to stand for the other.
    displaces = bool(old and len(tied) < len(old.anchors) and old.anchors.keys() - set(about))
    return list(filter(None, (_doubt(tree, thing, displaces) for thing in loose)))


def _is_on_disk(checkout: Checkout, thing: str) -> bool:
    path = anchors.relative(checkout.root, thing, checkout.view.caller.cwd)
    return path is None or os.path.exists(os.path.join(checkout.root, path))


def _doubt(tree: "Tree", thing: str, displaces: bool) -> str | None:
    word = thing.removesuffix("()")
    # Such a word may be a table, a setting or a library's function, or have too many definitions.
    if word.isidentifier() and (tree.defining(word) or (not displaces and tree.mentioning(word))):
        return None
    near = _near(tree, word)
    if not (near or displaces or _CODE.search(thing)):
        return None
    guess = f" Did you mean {' or '.join(f'`{one}`' for one in near)}?" if near else ""
    return f"`{thing}` names no file or definition here, so the note is not tied to it.{guess}"


def _near(tree: "Tree", word: str) -> list[str]:
    suffix = posixpath.splitext(word)[1]
    if files := [path for path in sorted(tree.paths) if suffix and path.endswith(suffix)]:
        name = posixpath.basename(word)
        close = get_close_matches(name, set(map(posixpath.basename, files)), 1, _NEAR)
        return [path for path in files if posixpath.basename(path) in close][:2]
    name = last_name(word)
    close = get_close_matches(name, list(tree.names()), 2, _NEAR)
    if name != word:
        return close
    # The topic "rates" is no misspelling of the function `rate`.
    forms = {name.casefold(), f"{name.casefold()}s", name.casefold().removesuffix("s")}
    return [] if name.isalpha() and not forms.isdisjoint(map(str.casefold, close)) else close
