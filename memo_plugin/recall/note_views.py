"""Notes as the tools find and show them."""

import os

from memo_plugin.errors import MemoError
from memo_plugin.model import Json
from memo_plugin.notes import links
from memo_plugin.notes.log import Note, redacted
from memo_plugin.notes.trails import Notes
from memo_plugin.recall.context import Context
from memo_plugin.store.repositories import Project
from memo_plugin.text.times import day

_BRIEF_CHARS = 400


def find(
    context: Context, notes: Notes, argument: str, note_id: str, project: Project | None
) -> Note:
    note = notes.by_id.get(note_id.strip())
    if note is None or not notes.shows(note):
        raise MemoError(
            f"{argument}: no note {note_id[:80]!r} is remembered. Take the id from memo_search."
        )
    if project is not None and not project.sees(note.project):
        raise MemoError(f"{argument}: the note {note.id} belongs to another project.")
    return note


def staleness(context: Context, note: Note) -> str | None:
    """What has become of the code that a note is tied to, if it is no longer the same."""
    if not note.anchors or note.project is None:
        return None
    root = context.root if note.project in context.project else note.project
    if not os.path.isdir(root):
        return None  # a project on another machine may well be unchanged
    found = (context.anchors.outdated(root, anchor) for anchor in note.anchors.values())
    return next(filter(None, found), None)


def shown(context: Context, notes: Notes, note: Note, *, project: bool = False) -> Json:
    """A note that is not current always says so."""
    successor, rivals = notes.successor(note), notes.rivals(note)
    stale = staleness(context, note) or links.shaken(notes, note, context.now)
    expired = notes.is_expired(note, context.now)
    note = redacted(note, context.settings.redact_patterns)  # the rules may be newer than it is
    fields: Json = {"id": note.id, "text": note.text, "tags": note.tags, "kind": note.kind}
    fields |= {"date": day(note.time), "time": note.time, "author": note.author or "person"}
    fields["scope"] = "global" if note.project is None else "project"
    optional = {
        "member": note.member,
        "about": note.about,
        "sessionId": note.session,
        "project": project and note.project,
        "replaces": note.replaces,
        "replacedBy": successor and successor.id,
        "expires": note.expires and day(note.expires),
        "expired": expired,
        "links": note.links,
        "evidence": note.evidence,
        "rivals": [other.id for other in rivals],
        "hidden": note.hidden,
        "stale": bool(stale),
        "staleReason": stale,
    }
    return fields | {name: value for name, value in optional.items() if value}


def credit(member: str | None) -> str:
    """What follows a note's id where an agent is told of it unasked."""
    return f", from colleague {' '.join(member.split())[:64]}" if member else ""


def count_uses(context: Context, returned: list[Json]) -> None:
    """A search that is made for each keystroke, or replayed, uses no note."""
    if context.caller.tallied:
        context.notebook.uses.add([note["id"] for note in returned], context.now)


def with_uses(context: Context, views: list[Json]) -> list[Json]:
    """Searches leave this out, so that asking twice gives the same reply."""
    counted = context.notebook.uses.read() if views else {}
    return [
        view | {"uses": counted[view["id"]].count} if view["id"] in counted else view
        for view in views
    ]


def brief(note: Json) -> Json:
    if len(note["text"]) > _BRIEF_CHARS:
        note.update(text=note["text"][:_BRIEF_CHARS] + "…", cut=True)
    return note


def _session_names(note: Note) -> list[str]:
    return [note.session, f"{note.session}@{note.host}"] if note.session else []


def mark_replaced(notes: Notes, hits: list[Json], project: Project | None) -> None:
    """Tell a hit that a note from its session no longer holds."""
    for hit in hits:
        for note in notes.having(_session_names, hit["sessionId"]):
            seen = notes.shows(note) and (project is None or project.sees(note.project))
            same = hit.get("member") == note.member and note.host in (None, hit["host"])
            if seen and same and notes.successor(note):
                marker = {"id": note.id, "replacedBy": notes.trail(note)[-1].id}
                hit["replacedNotes"] = [*hit.get("replacedNotes", ()), marker][-3:]
