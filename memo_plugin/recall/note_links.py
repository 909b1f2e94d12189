"""A note's links in both directions, as a reply shows them."""

from memo_plugin.model import Json
from memo_plugin.notes import links
from memo_plugin.notes.log import Note
from memo_plugin.notes.trails import Notes
from memo_plugin.recall import note_views
from memo_plugin.recall.context import Context

_MOST_EACH_WAY, _CHARS = 10, 120
_FIELDS = ("id", "kind", "replacedBy", "expired")


def both_ways(context: Context, notes: Notes, note: Note, seen: set[str]) -> list[Json]:
    """``seen`` has the ids of the notes that the caller may see."""
    found = []
    for direction, linked in (("out", links.outgoing), ("in", links.incoming)):
        visible = [link for link in linked(notes, note) if link.note.id in seen]
        for kind, other in visible[-_MOST_EACH_WAY:]:
            view = note_views.shown(context, notes, other)
            text = view["text"][:_CHARS] + ("…" if len(view["text"]) > _CHARS else "")
            fields = {name: view[name] for name in _FIELDS if name in view}
            found.append({"type": kind, "direction": direction, **fields, "text": text})
    return found
