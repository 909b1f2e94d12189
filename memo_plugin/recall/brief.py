"""What a session is told at its start: the project's last handoff and current decisions.

Every session waits for this, so it loads neither the plugins nor the index.
"""

from collections.abc import Sequence

from memo_plugin import settings
from memo_plugin.notes.log import Note
from memo_plugin.notes.notebook import Notebook
from memo_plugin.recall.hook_text import ROOM, clipped
from memo_plugin.store import projects, repositories
from memo_plugin.store.home import Home
from memo_plugin.text.redact import storable

_STANDING = ("decision", "constraint", "preference", "rejected")
_HANDOFF_CHARS, _NOTE_CHARS, _MORE_CHARS = 600, 240, 50


def brief(home: Home, cwd: str) -> str:
    chosen = settings.load(home.config)
    project = repositories.Project(projects.project(cwd), repositories.read(home))
    if projects.within(chosen.excluded_projects, project.path, cwd):
        return ""
    # The project's own come before the global ones, and newer before older.
    notes = Notebook(home).read().current(project)[::-1]
    notes.sort(key=lambda note: note.project is None)
    handoffs = [note for note in notes if note.kind == "handoff"]
    standing = [note for note in notes if note.kind in _STANDING]
    rows = [_row(note, _HANDOFF_CHARS, chosen.redact_patterns) for note in handoffs[:1]]
    for shown, note in enumerate(standing):
        row = _row(note, _NOTE_CHARS, chosen.redact_patterns)
        if len("\n".join([*rows, row])) > ROOM - _MORE_CHARS:
            rows.append(f"{len(standing) - shown} more are found by memo_search.")
            break
        rows.append(row)
    return "\n".join(rows)


def _row(note: Note, chars: int, patterns: Sequence[str]) -> str:
    label = clipped(f"{note.kind} {note.id}", 40)
    return f"- [{label}] {clipped(storable(note.text, patterns), chars)}"
