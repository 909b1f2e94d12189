"""What a person may do about an item. Nothing here erases: a forgotten note is only hidden."""

import os

from msgspec.structs import replace

from memo_plugin.errors import MemoError
from memo_plugin.model import Json
from memo_plugin.notes import links, log
from memo_plugin.notes.log import Note
from memo_plugin.notes.trails import Notes
from memo_plugin.recall import note_anchors, note_views, replies
from memo_plugin.recall.context import Context
from memo_plugin.recall.dismissals import Dismissals
from memo_plugin.store import withheld
from memo_plugin.upkeep.review import queue
from memo_plugin.upkeep.review.model import Item


def act(
    context: Context, name: str, action: str, *, text: str = "", note_id: str | None = None
) -> Json:
    """``replace`` needs ``text``. To ``forget`` one of two notes, name it in ``note_id``."""
    item = queue.find(context, name)
    if item is None:
        raise MemoError(f"No item {name[:80]!r} waits for review. It is settled, or has changed.")
    if action not in item.actions:
        raise MemoError(f"{item.id} takes {', '.join(item.actions)}, and not {action[:80]!r}.")
    reply: Json = {"ok": True, "id": item.id, "action": action}
    if action == "replace":
        return reply | _replace(context, item, text)
    if action == "forget":
        return reply | _drop(context, item, _chosen(item, note_id))
    if action == "keep" and item.kind in ("stale", "expired", "confirm"):
        return reply | _renew(context, item.notes[0])
    Dismissals(context.home).add([item.id])
    return reply


def _chosen(item: Item, note_id: str | None) -> Note:
    found = [note for note in item.notes if note_id in (None, note.id)]
    if len(found) != 1:
        names = " or ".join(note.id for note in item.notes)
        raise MemoError(f"Say which note of {item.id} to forget: {names}.")
    return found[0]


def _drop(context: Context, item: Item, note: Note) -> Json:
    """Hiding a colleague's note is local, so one that loses to a rival is replaced by nothing."""
    if note.member is not None and item.kind == "conflict" and context.notebook.read().rivals(note):
        end = replace(note, id="n" + os.urandom(5).hex(), time=context.now, replaces=note.id)
        context.notebook.add(log.emptied(replace(end, member=None)), lambda note, notes: None)
    context.notebook.record({"hide": note.id}, context.now)
    return {"hidden": note.id}


def _replace(context: Context, item: Item, text: str) -> Json:
    if not text.strip():
        raise MemoError("The new note's text is empty. Say what to remember.")
    source = {"evidence": item.error["evidence"]} if item.error else {"replaces": item.notes[-1].id}
    saved = context.call("memo_remember", {"text": text} | source)
    reply = {name: saved[name] for name in ("note", "warnings") if name in saved}
    if item.error:
        Dismissals(context.home).add([item.id])
    # A note replaces only one other, so the older of a pair is hidden.
    return reply | (_drop(context, item, item.notes[0]) if len(item.notes) > 1 else {})


def _renew(context: Context, old: Note) -> Json:
    """Save the same words as the person's own, tied to the code and the notes of today."""
    if withheld.read(context.home).paused:
        raise MemoError("Memo is paused, so nothing is saved. Run `memo resume` first.")
    note = replace(old, id="n" + os.urandom(5).hex(), time=context.now, author="person")
    note.replaces, note.rival, note.member = old.id, False, None
    warnings: list[str] = []
    if note_views.staleness(context, old):
        note.anchors, warnings = note_anchors.tie(context, old.about)

    def prepare(note: Note, notes: Notes) -> None:
        if notes.successor(old):
            raise MemoError(f"The note {old.id} has just been replaced. Review again.")
        renewed = (_renewed(notes, link, context.now) for link in old.links)
        note.links = list(dict.fromkeys(filter(None, renewed)))
        if notes.is_expired(old, context.now):
            note.expires = None

    context.notebook.add(note, prepare)
    reply: Json = {"note": note_views.shown(context, context.notebook.read(), note)}
    replies.warn(reply, *warnings)
    return reply


def _renewed(notes: Notes, link: str, now: int) -> str | None:
    """A link that the note rests on moves to its target's successor, or goes if none holds."""
    kind, name = links.split(link)
    if kind not in ("depends", "because"):
        return link
    target = notes.by_id.get(name)
    standing = notes.standing(target) if target else None
    return f"{kind}:{standing.id}" if standing and not notes.is_expired(standing, now) else None
