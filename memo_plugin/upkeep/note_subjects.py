"""What each entry of a note's ``about`` stands for in the code of today."""

import os
import re

from memo_plugin.code import anchors
from memo_plugin.model import Json
from memo_plugin.notes.log import Note, redacted
from memo_plugin.recall.context import Context

_IN_FILE = re.compile(r"(?P<path>.+\.\w+)(?:::|[:#])(?P<name>.+)")


def subjects(context: Context, note: Note) -> list[Json]:
    """Each has its ``name``. A file adds ``path``, a definition ``symbol``, and a topic nothing.

    ``gone`` marks what the note was tied to and is no longer there.
    """
    root = context.root if note.project and note.project in context.project else note.project
    note = redacted(note, context.settings.redact_patterns)
    if root is None or not os.path.isdir(root):
        return [{"name": thing} for thing in note.about]
    return [
        {"name": thing} | _place(context, root, thing, note.anchors.get(thing, ""))
        for thing in note.about
    ]


def untied(context: Context, note_id: str) -> list[str]:
    """What a note is still about, but is not tied to as the note that it replaced was."""
    notes = context.notebook.read().by_id
    note = notes[note_id]
    old = notes.get(note.replaces or "")
    lost = old.anchors.keys() - note.anchors.keys() if old else set()
    return [thing for thing in note.about if thing in lost]


def _place(context: Context, root: str, thing: str, anchor: str) -> Json:
    places = sorted(anchors.places(anchor))
    if not places:
        return _loose(root, thing)
    # An anchor that is up to date spares parsing its files.
    if context.anchors.outdated(root, anchor):
        places = [place for place in places if _exists(context, root, place)]
    if not places:
        return {"gone": True}
    path, qualified = places[0]
    return {"path": path} | ({"symbol": qualified} if qualified else {})


def _exists(context: Context, root: str, place: tuple[str, str]) -> bool:
    try:
        return bool(context.anchors.make(root, [place]))
    except OSError:
        return False


def _loose(root: str, thing: str) -> Json:
    """Without a tie nothing vouches for a symbol, but a file can be seen to be there."""
    named = _IN_FILE.fullmatch(thing)
    path = anchors.relative(root, named["path"] if named else thing)
    return {"path": path} if path and os.path.isfile(os.path.join(root, path)) else {}
