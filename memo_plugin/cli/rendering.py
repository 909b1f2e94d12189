"""How a hit and a note look in a terminal."""

import sys
from datetime import datetime
from typing import NamedTuple

from memo_plugin.cli.terminal import clean, clip, highlight, line, paint, size, width, wrap
from memo_plugin.model import Json
from memo_plugin.sessions.showing import event
from memo_plugin.store.records import Stored
from memo_plugin.text.plural import count
from memo_plugin.tools.replies import as_json

_TITLE_COLUMNS, _REST_COLUMNS = 44, 6
_BASES = {
    "line": "This session wrote the line",
    "lines": "This session wrote its lines",
    "commit": "This session made the commit",
    "subject": "This session made it before a rebase, or without printing its hash",
}


_DOUBTS = {"removed": "since removed", "never": "not landed"}


class Summary(NamedTuple):
    """A hit in one line. ``name`` is what another command takes."""

    name: str
    date: str
    title: str
    text: str
    #: Why it may no longer hold.
    doubt: str = ""


class Entry(NamedTuple):
    """A hit of any kind, in parts that a small screen can leave out."""

    heading: str
    #: The best first, each with its place in its conversation.
    passages: list[tuple[int, list[str]]]
    ending: list[str]
    summary: Summary

    def rows(self, passages: int | None = None) -> list[str]:
        shown = sorted(self.passages[:passages], key=lambda one: one[0])
        return [self.heading, *(row for _, rows in shown for row in rows), *self.ending]


def session_hit(hit: Json, query: str) -> list[str]:
    return session_entry(hit, query).rows()


def session_entry(hit: Json, query: str) -> Entry:
    where = "  ".join(
        filter(None, [member(hit), hit.get("host"), hit.get("branch"), hit.get("project")])
    )
    title, messages = hit.get("title") or "Untitled", [hit, *hit.get("events", [])]
    said = [one for one in messages if one.get("snippet") and "error" not in hit]
    ending = work(hit, query)
    for old in hit.get("replacedNotes", []):
        marker = f"This session's note {old['id']} was later replaced by {old['replacedBy']}."
        ending.append(f"  {paint(line(marker), 'warning')}")
    if why := hit.get("why"):
        ending.append("  " + paint(", ".join(f"{name} {why[name]:.0%}" for name in why), "dim"))
    ending += [f"  {hit['resume']}"] if "resume" in hit else []
    status = hit.get("landed", {}).get("status")
    return Entry(
        heading(title, hit.get("date"), hit["sessionId"], where),
        [(one.get("seq", 0), _said(one, query)) for one in said],
        ending,
        Summary(
            f"{hit['sessionId']}:{hit.get('seq', 0)}",
            hit.get("date") or "",
            title,
            hit["error"]["text"] if "error" in hit else hit.get("snippet", ""),
            "reversed" if "reversedBy" in hit else _DOUBTS.get(status, ""),
        ),
    )


def _said(message: Json, query: str) -> list[str]:
    role = message.get("role", "") + (" (rewound)" if message.get("rewound") else "")
    lines = passage(f"[{message.get('seq', 0)}] {role}: ", message["snippet"], query)
    if later := message.get("reversedBy"):
        lines.append("    " + paint(line(f"This was later reversed: {later}"), "warning"))
    return lines


def messages(stored: list[Stored]) -> list[Json]:
    """As ``memo_read`` gives them."""
    return [as_json(event(one, "")) | {"text": one.text} for one in stored]


def speaker(message: Json) -> str:
    label = paint(f"[{message['seq']}] {message['role']}", "bold")
    if message.get("rewound"):
        label += " " + paint("(rewound)", "warning")
    minute = f"{datetime.fromtimestamp(message['time'] // 1000):%Y-%m-%d %H:%M}"
    return f"{label}  {paint(minute, 'dim')}"


def rows(text: str) -> list[str]:
    """A message with its own line breaks, and on a terminal with those that the width needs."""
    return [row for one in clean(text).rstrip().split("\n") for row in wrap(one, 0)]


def member(hit: Json) -> str:
    """Whose session it is. Empty for one's own."""
    return line(f"by {hit['member']}") if "member" in hit else ""


def heading(title: str, date: str | None, name: str, rest: str) -> str:
    """On a terminal it is one row, in which the title and the rest give way to the name."""
    title, name, rest = line(title), line(name), line(rest)
    if sys.stdout.isatty():
        room = size().columns - width(f"  {date or ''}  {name}")
        title = clip(title, max(room - width(rest) - 2, min(room, _TITLE_COLUMNS)))
        rest = clip(rest, left) if (left := room - width(title) - 2) >= _REST_COLUMNS else ""
    parts = paint(title, "bold"), date, paint(name, "name"), paint(rest, "dim")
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


def work(hit: Json, query: str) -> list[str]:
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
