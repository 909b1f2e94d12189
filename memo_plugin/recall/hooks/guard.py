"""What an edit changes, and the constraints that it falls under."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memo_plugin.code import anchors, scripts
from memo_plugin.code.checkout import Checkout
from memo_plugin.notes.applying import Target, applying_to
from memo_plugin.notes.views import ProjectNotes
from memo_plugin.recall.hooks.text import Row, note_row
from memo_plugin.text.edits import Change

NOTE_CHARS = 300
_MOST_SHOWN, _MOST_BYTES = 3, 2 * 2**20


def targets(checkout: Checkout, edits: list[Change]) -> Iterator[Target]:
    """For each edit within the project, its file and the innermost definitions that it changes."""
    for change in edits:
        if path := anchors.relative(
            checkout.root, os.path.join(checkout.view.caller.cwd, change.path)
        ):
            names: list[str] = []
            with suppress(Exception):  # a file that cannot be parsed still counts as a file
                names = _touched(checkout, path, change)
            yield Target([path], names)


def constraints(notes: ProjectNotes, edits: list[Change]) -> list[Row]:
    """Those to ask the person about, under the setting ``guard = "ask"``. Newest first."""
    if notes.view.settings.guard != "ask" or notes.view.excluded:
        return []
    standing = [
        note for note in reversed(notes.current()) if note.kind == "constraint" and note.about
    ]
    if not standing:
        return []
    met = {note.id for one in targets(notes.checkout, edits) for note in applying_to(notes, one)}
    return [
        note_row(view, NOTE_CHARS) for view in notes.shown(one for one in standing if one.id in met)
    ]


def question(rows: list[Row]) -> str:
    """What the person is shown."""
    lines = ["Memo: this edit falls under a constraint.", *(row.text for row in rows[:_MOST_SHOWN])]
    if len(rows) > _MOST_SHOWN:
        lines.append(f"`memo notes` lists {len(rows) - _MOST_SHOWN} more.")
    return "\n".join(lines)


def _touched(checkout: Checkout, path: str, change: Change) -> list[str]:
    from memo_plugin.code.extract import extract  # it loads the parsers

    file, language = Path(checkout.root, path), anchors.language_of(path, checkout.languages())
    if not language or not file.is_file() or file.stat().st_size > _MOST_BYTES:
        return []
    source = scripts.code_of(language, file.read_bytes())
    if scripts.is_foreign(source):
        return []
    start, end = _everywhere(file, change).span(source) or (0, -1)
    definitions = extract(language, source).definitions
    hit = [one for one in definitions if one.start <= end and start <= one.end]
    hit = [one for one in hit if one.kind != "field" or source.count(b".", one.start, one.at) == 0]
    outer = {one.qualified.rpartition(".")[0] for one in hit}
    return list(dict.fromkeys(one.qualified for one in hit if one.qualified not in outer))


def _everywhere(file: Path, change: Change) -> Change:
    """Hosts take text that occurs more than once only to replace it all, from first to last."""
    source = file.read_bytes().decode(errors="replace") if change.old else ""
    if change.old and source.count(change.old) > 1:
        return Change(change.path, None, source.replace(change.old, change.new))
    return change
