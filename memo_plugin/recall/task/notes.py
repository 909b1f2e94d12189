"""The notes that apply to a task, by its words or by the code that it will likely change."""

from collections.abc import Sequence

from memo_plugin.code import anchors
from memo_plugin.code.search.excerpts import Excerpt
from memo_plugin.model import Json
from memo_plugin.notes.log import Note
from memo_plugin.recall import note_views
from memo_plugin.recall.context import Context

#: The kinds that bind come first.
_PRECEDENCE = {"constraint": 0, "decision": 1, "rejected": 1}


def applying(context: Context, matching: list[Json], code: Sequence[Excerpt]) -> list[Json]:
    """``matching`` is what a search for the task found. Only current notes are given."""
    notes = context.notebook.read()
    current = {
        note.id: note
        for note in reversed(notes.current(context.project))
        if note.expires is None or note.expires > context.now
    }
    found = {hit["id"]: hit for hit in matching if hit["id"] in current}
    for excerpt in code:
        for note in current.values():
            if note.id not in found and _is_about(note, excerpt):
                found[note.id] = note_views.shown(context, notes, note)
    return sorted(found.values(), key=lambda note: _PRECEDENCE.get(note["kind"], 2))


def _is_about(note: Note, excerpt: Excerpt) -> bool:
    """Whether it names the symbol, its file, a folder above it, or anything else in the file."""
    tied = {path for anchor in note.anchors.values() for path, _ in anchors.places(anchor)}
    if excerpt.path in tied:
        return True
    loose = [thing.removeprefix("./") for thing in note.about if not note.anchors.get(thing)]
    return any(
        f"{excerpt.path}/".startswith(f"{thing.rstrip('/')}/") or thing == excerpt.symbol
        for thing in loose
    )
