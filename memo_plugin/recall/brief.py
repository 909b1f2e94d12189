"""What a session is told at its start: the project's last handoff and current decisions.

Every session waits for this, and importing msgspec would take longer than all the rest. So it has
a small reader of ``notes.jsonl`` of its own, which a test holds to the real one.
"""

import json
import os
from typing import Any

from memo_plugin.recall.hook_text import ROOM, clipped
from memo_plugin.store import projects

Line = dict[str, Any]

_STANDING = ("decision", "constraint", "preference", "rejected")
_HANDOFF_CHARS, _NOTE_CHARS, _MORE_CHARS = 600, 240, 50


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return b""


def current(data: bytes) -> list[Line]:
    """The notes that are neither replaced nor forgotten, oldest first."""
    notes: dict[object, Line] = {}
    trails: dict[object, object] = {}
    last: dict[object, Line] = {}
    for number, raw in enumerate(data.removeprefix(b"\xef\xbb\xbf").split(b"\n")):
        try:
            line = json.loads(raw)
            if line.get("v", 1) > 1:
                continue
            if target := notes.get(line.get("hide") or line.get("show")):
                target["hidden"] = "hide" in line
            for note in notes.values() if line.get("moved") else ():
                note["project"] = line["moved"].get(note.get("project"), note.get("project"))
            name = line.get("id") or number
            if (line.get("erased") or line["text"].strip()) and name not in notes:
                notes[name] = line
                trail = trails[name] = trails.get(line.get("replaces"), name)
                old = last.get(trail, line)
                if old.get("id") == line.get("replaces") or old.get("time", 0) <= line.get(
                    "time", 0
                ):
                    last.pop(trail, None)
                    last[trail] = line
        except (ValueError, KeyError, TypeError, AttributeError):
            continue
    return [note for note in last.values() if not (note.get("hidden") or note.get("erased"))]


def _row(note: Line, chars: int) -> str:
    text = note["text"]
    if "author" not in note:  # written by hand, so never redacted
        from memo_plugin.text.redact import storable

        text = storable(text)
    label = clipped(" ".join(str(note[part]) for part in ("kind", "id") if note.get(part)), 40)
    return f"- [{label}] {clipped(text, chars)}"


def _is_excluded(home: str, *folders: str) -> bool:
    path = os.path.join(home, "config.toml")
    if b"excluded_projects" not in _read(path):
        return False
    import tomllib

    settings = tomllib.loads(_read(path).decode("utf-8-sig"))
    return projects.within(settings.get("excluded_projects", ()), *folders)


def brief(home: str, cwd: str) -> str:
    project = projects.project(cwd)
    if _is_excluded(home, project, cwd):
        return ""
    notes = current(_read(os.path.join(home, "notes.jsonl")))[::-1]
    # The project's own come before the global ones, and newer before older.
    notes = [note for place in (project, None) for note in notes if note.get("project") == place]
    handoffs = [note for note in notes if str(note.get("kind")).lower() == "handoff"]
    standing = [note for note in notes if str(note.get("kind")).lower() in _STANDING]
    rows = [_row(note, _HANDOFF_CHARS) for note in handoffs[:1]]
    for shown, note in enumerate(standing):
        row = _row(note, _NOTE_CHARS)
        if len("\n".join([*rows, row])) > ROOM - _MORE_CHARS:
            rows.append(f"{len(standing) - shown} more are found by memo_search.")
            break
        rows.append(row)
    return "\n".join(rows)
