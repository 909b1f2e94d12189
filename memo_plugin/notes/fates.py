"""What has become of each piece of code that a note is tied to, and where it has moved.

Following a move needs the code index, so a search only says that the code is gone from its file.
"""

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from memo_plugin.code import anchors
from memo_plugin.code.anchors import Place
from memo_plugin.code.checkout import last_name
from memo_plugin.errors import MemoError
from memo_plugin.notes import links
from memo_plugin.notes.log import Note
from memo_plugin.notes.views import ProjectNotes

_MOST_CANDIDATES = 200


class Fate(NamedTuple):
    """Some code that is no longer as it was. ``thing`` is the entry of ``about`` that named it."""

    thing: str
    place: Place
    reason: str
    #: Where it is now: its old place, another one, or nowhere.
    now: Place | None


def of(notes: ProjectNotes, note: Note) -> list[Fate]:
    root = notes.root_of(note) if note.anchors else None
    return list(_fates(notes, root, note)) if root else []


def staleness(notes: ProjectNotes, note: Note) -> str | None:
    """Every reason why a note is stale, since confirming it vouches for all of them."""
    shaken = links.shaken(notes.notebook.read(), note, notes.view.now)
    reasons = dict.fromkeys([*(fate.reason for fate in of(notes, note)), shaken])
    return "; ".join(filter(None, reasons)) or None


def followed(notes: ProjectNotes, old: Note, about: list[str]) -> list[str]:
    """``about`` for a note that replaces ``old``, with the new path of whatever has moved."""
    renamed = {}
    for thing, place, _, now in of(notes, old):
        if now and now != place:
            path, name = now
            spelled = thing.removesuffix("()").replace("::", ".")
            if not f".{name}".endswith(f".{spelled}"):  # a bare name finds it anywhere
                renamed[thing] = f"{path}::{name}" if name else path
    return list(dict.fromkeys(renamed.get(thing, thing) for thing in about))


def _fates(notes: ProjectNotes, root: str, note: Note) -> Iterator[Fate]:
    checkout = notes.checkout
    for thing, anchor in note.anchors.items():
        for place, own in anchors.split(anchor).items():
            if reason := checkout.anchors.outdated(root, own):
                fate = Fate(thing, place, reason, place)
                if not checkout.anchors.exists(root, place):
                    fate = fate._replace(now=None)
                    # Only the caller's own project has an index at hand.
                    with suppress(MemoError, OSError):
                        fate = _moved(notes, fate, anchor) if root == checkout.root else fate
                yield fate


def _moved(notes: ProjectNotes, fate: Fate, anchor: str) -> Fate:
    """Only the very same code counts as moved. A namesake is named as one."""
    (path, name), tied = fate.place, anchors.split(anchor)
    places = [(other, name) for other in _candidates(notes, path, name)[:_MOST_CANDIDATES]]
    made = notes.checkout.anchors.make(notes.view.root, [one for one in places if one not in tied])
    found, wanted = anchors.split(made), anchors.fingerprints(tied[fate.place])
    same = [place for place, own in found.items() if anchors.fingerprints(own) == wanted]
    if len(same) == 1:
        what = f"{name} has moved from {path}" if name else f"{path} has moved"
        return fate._replace(reason=f"{what} to {same[0][0]}", now=same[0])
    if name and len(found) == 1:
        [place] = found
        reason = f"{name} is no longer in {path}, and the one in {place[0]} differs from it"
        return fate._replace(reason=reason, now=place)
    return fate


def _candidates(notes: ProjectNotes, path: str, name: str) -> list[str]:
    """A file is sought under its old name, and in its old folder."""
    tree = notes.tree
    if name:
        return sorted(tree.defining(last_name(name)))
    folder, file = posixpath.split(path)
    paths = [(one, *posixpath.split(one)) for one in sorted(tree.paths)]
    namesakes = [one for one, _, own in paths if own == file]
    return namesakes + [one for one, parent, _ in paths if parent == folder]
