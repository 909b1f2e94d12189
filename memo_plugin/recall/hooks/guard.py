"""The constraints that an edit falls under, for the setting ``guard = "ask"``."""

import os
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

from memo_plugin.code import anchors
from memo_plugin.notes.log import Note
from memo_plugin.recall import code_history, note_views
from memo_plugin.recall.context import Context
from memo_plugin.recall.hooks.text import Row, clipped
from memo_plugin.text.edits import Change
from memo_plugin.text.redact import storable

_NOTE_CHARS, _MOST_SHOWN = 300, 3


def constraints(context: Context, edits: list[Change]) -> list[Row]:
    """Those in force about an edited symbol, its file or a folder above it, newest first."""
    if context.settings.guard != "ask" or context.excluded:
        return []
    standing = [
        note
        for note in reversed(context.notebook.read().current(context.project))
        if note.kind == "constraint" and note.about
        if note.expires is None or context.now < note.expires
    ]
    if not standing:
        return []
    met: set[str] = set()
    for change in edits:
        if path := anchors.relative(context.root, os.path.join(context.caller.cwd, change.path)):
            names = _symbols(context, path, change)
            met.update(note["id"] for note in code_history.notes(context, names, [path]))
            met.update(note.id for note in standing if _is_above(context, note, path))
    return [_row(context, note) for note in standing if note.id in met]


def question(rows: list[Row]) -> str:
    """What the person is shown."""
    lines = ["Memo: this edit falls under a constraint.", *(row.text for row in rows[:_MOST_SHOWN])]
    if len(rows) > _MOST_SHOWN:
        lines.append(f"`memo notes` lists {len(rows) - _MOST_SHOWN} more.")
    return "\n".join(lines)


def _symbols(context: Context, path: str, change: Change) -> list[str]:
    """With those around them, since a constraint on a class holds for its methods."""
    from memo_plugin.recall.hooks.edit_warning import touched  # it loads the parsers

    with suppress(Exception):  # a file that cannot be parsed is still guarded as a file
        names = touched(context, path, _everywhere(Path(context.root, path), change))
        return [one for name in names for one in accumulate(name.split("."), "{}.{}".format)]
    return []


def _everywhere(file: Path, change: Change) -> Change:
    """Hosts take text that occurs more than once only to replace it all, from first to last."""
    source = file.read_bytes().decode(errors="replace") if change.old else ""
    if change.old and source.count(change.old) > 1:
        return Change(change.path, None, source.replace(change.old, change.new))
    return change


def _is_above(context: Context, note: Note, path: str) -> bool:
    places = (anchors.relative(context.root, thing, note.folder) for thing in note.about)
    return any(place == "." or f"{path}/".startswith(f"{place}/") for place in places if place)


def _row(context: Context, note: Note) -> Row:
    text = clipped(storable(note.text, context.settings.redact_patterns), _NOTE_CHARS)
    if stale := note_views.staleness(context, note):
        text += f" (stale: {clipped(stale, 80)})"
    row = f"- [constraint {clipped(note.id, 40)}{note_views.credit(note.member)}] {text}"
    # It is shown in a terminal, where a control character could rewrite the question.
    return Row("".join(filter(str.isprintable, row)), note.id)
