"""How a note looks in a terminal."""

from memo_plugin.cli.shared.terminal import clean, line, paint
from memo_plugin.model import Json


def heading(note: Json) -> str:
    kind = note.get("kind", "fact")
    title = "Note" if kind == "fact" else f"Note ({kind})"
    details = [" ".join(f"#{tag}" for tag in note.get("tags", []))]
    if note.get("about"):
        details.append(f"about {', '.join(note['about'])}")
    details += [f"{name} {note[name]}" for name in ("evidence", "uses") if name in note]
    if "expires" in note and not note.get("expired"):
        details.append(f"until {note['expires']}")
    details.append("global" if note.get("scope") == "global" else note.get("project", ""))
    parts = [
        paint(line(title), "bold"),
        note.get("date"),
        paint(line(note["id"]), "name"),
        note.get("member") and line(f"from {note['member']}"),
        *(paint(line(detail), "dim") for detail in details),
        note.get("replacedBy") and paint(line(f"replaced by {note['replacedBy']}"), "warning"),
        note.get("stale") and paint(line(f"stale: {note['staleReason']}"), "warning"),
        note.get("expired") and paint(f"expired {note['expires']}", "warning"),
        note.get("rivals") and paint(line(f"rival of {', '.join(note['rivals'])}"), "warning"),
        note.get("hidden") and paint("hidden", "warning"),
    ]
    return "  ".join(filter(None, parts))


def whole(note: Json) -> str:
    rows = [f"  {row}".rstrip() for row in clean(note["text"]).split("\n")]
    return "\n".join([heading(note), *rows])


def link(linked: Json) -> str:
    arrow = "→" if linked["direction"] == "out" else "←"
    state = " (replaced)" if "replacedBy" in linked else " (expired)" if "expired" in linked else ""
    return f"  {arrow} {linked['type']} {brief(linked['id'], linked['text'])}{state}"


def brief(note_id: str, text: str) -> str:
    text = line(text)
    return f"{paint(line(note_id), 'name')}: {text[:100]}{'…' if len(text) > 100 else ''}"
