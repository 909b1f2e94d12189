"""How a hit and a note look in a terminal."""

from memo_plugin.cli.terminal import clean, highlight, line, paint, wrap
from memo_plugin.model import Json
from memo_plugin.text.plural import count

_BASES = {
    "line": "This session wrote the line",
    "lines": "This session wrote its lines",
    "commit": "This session made the commit",
    "subject": "This session made it before a rebase, or without printing its hash",
}


def session_hit(hit: Json, query: str, resume: str | None = None) -> list[str]:
    where = "  ".join(
        filter(None, [member(hit), hit.get("host"), hit.get("branch"), hit.get("project")])
    )
    lines = [heading(hit.get("title") or "Untitled", hit.get("date"), hit["sessionId"], where)]
    for message in sorted([hit, *hit.get("events", [])], key=lambda one: one.get("seq", 0)):
        if message.get("snippet") and "error" not in hit:
            speaker = message.get("role", "") + (" (rewound)" if message.get("rewound") else "")
            lines += passage(f"[{message.get('seq', 0)}] {speaker}: ", message["snippet"], query)
            if later := message.get("reversedBy"):
                lines.append("    " + paint(line(f"This was later reversed: {later}"), "warning"))
    lines += _work(hit, query)
    for old in hit.get("replacedNotes", []):
        marker = f"This session's note {old['id']} was later replaced by {old['replacedBy']}."
        lines.append(f"  {paint(line(marker), 'warning')}")
    if why := hit.get("why"):
        lines.append("  " + paint(", ".join(f"{name} {why[name]:.0%}" for name in why), "dim"))
    return [*lines, f"  {resume}"] if resume else lines


def member(hit: Json) -> str:
    """Whose session it is. Empty for one's own."""
    return line(f"by {hit['member']}") if "member" in hit else ""


def heading(title: str, date: str | None, name: str, rest: str) -> str:
    parts = paint(line(title), "bold"), date, paint(line(name), "name"), paint(line(rest), "dim")
    return "  ".join(filter(None, parts))


def passage(label: str, text: str, query: str) -> list[str]:
    first, *rest = wrap(label + line(text), indent=4)
    head = paint(first[: len(label)], "dim") + highlight(first[len(label) :], query)
    return [f"  {head}", *(f"    {highlight(row, query)}" for row in rest)]


def origin(found: Json) -> list[list[str]]:
    """The commit, and then each session."""
    name = found.get("commit", "")[:10]
    first = [heading(found.get("subject", "Not committed"), found["date"], name, "")]
    if said := _BASES.get(found["basis"]):
        first.append(paint(f"  {said}:", "dim"))
    return [first, *(session_hit(hit, "") for hit in found["sessions"])]


def failure(error: Json, label: str = "") -> list[str]:
    status = paint(f"exit {error['exit']}" if error.get("exit") else "failed", "error")
    rows = [f"    {paint('|', 'dim')} {row}" for row in clean(error["text"]).split("\n") if row]
    return [f"  {paint(label, 'dim')}$ {line(error['command'])}  {status}", *rows]


def _work(hit: Json, query: str) -> list[str]:
    lines = failure(hit["error"], f"[{hit['seq']}] ") if "error" in hit else []
    if fix := hit.get("fix"):
        after = ", after:" if fix["commands"] or fix["files"] else ", with no change on record."
        lines.append("  " + paint(f"[{fix['seq']}] It then passed{after}", "good"))
        lines += [f"    $ {line(command)}" for command in fix["commands"]]
        if fix["files"]:
            lines.append(f"    edits to {line(', '.join(fix['files']))}")
    if hit.get("matched") == "line":
        lines.append("  " + paint(line(f"It wrote this in {hit['edited']}."), "good"))
    if "outcome" in hit:
        lines += passage("ended: ", hit["outcome"], query)
    if "folded" in hit:
        lines.append("  " + paint(f"And {count(hit['folded'], 'earlier session')} like it.", "dim"))
    if "landed" in hit:
        lines.append("  " + landed(hit["landed"]))
    if "drift" in hit:
        gone = ", ".join(hit["drift"]["gone"])
        lines.append("  " + paint(line(f"No longer in the code: {gone}"), "warning"))
    return lines


_LANDED = {
    "kept": "Its work is in this branch",
    "partly": "Some of its work is in this branch",
    "removed": "Its lines have since been removed",
    "never": "Its work never reached this branch",
}


def landed(verdict: Json) -> str:
    commit = f" ({verdict['commit'][:8]})" if "commit" in verdict else ""
    said = f"{_LANDED[verdict['status']]}{commit}."
    return paint(said, "dim" if verdict["status"] == "kept" else "warning")


def note_heading(note: Json) -> str:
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


def whole_note(note: Json) -> str:
    rows = [f"  {row}".rstrip() for row in clean(note["text"]).split("\n")]
    return "\n".join([note_heading(note), *rows])


def link(linked: Json) -> str:
    arrow = "→" if linked["direction"] == "out" else "←"
    state = " (replaced)" if "replacedBy" in linked else " (expired)" if "expired" in linked else ""
    return f"  {arrow} {linked['type']} {brief_note(linked['id'], linked['text'])}{state}"


def brief_note(note_id: str, text: str) -> str:
    text = line(text)
    return f"{paint(line(note_id), 'name')}: {text[:100]}{'…' if len(text) > 100 else ''}"
