"""What is in the queue, the most pressing first."""

from collections.abc import Iterator, Mapping

from memo_plugin.code import anchors
from memo_plugin.model import Json
from memo_plugin.notes import links
from memo_plugin.notes.log import Note
from memo_plugin.notes.trails import Notes
from memo_plugin.notes.uses import Use, Uses
from memo_plugin.recall import note_views
from memo_plugin.recall.context import Context
from memo_plugin.recall.dismissals import Dismissals
from memo_plugin.text.times import day
from memo_plugin.upkeep.review import conflicts, errors
from memo_plugin.upkeep.review.model import Item, copies, item_id

KINDS = ("conflict", "stale", "expired", "confirm", "error", "unused")
_USES_TO_CONFIRM = 5
_UNUSED_MS = 180 * 86_400_000


def items(context: Context, limit: int | None = None) -> Json:
    """The first items of the caller's project and of the global notes, and how many there are."""
    found = [one for kind in KINDS for one in _of_kind(context, kind)]
    return {"items": [_shown(context, one) for one in found[:limit]], "total": len(found)}


def item(context: Context, name: str) -> Json | None:
    """An item as it stands now. ``None`` once it is settled, as by acting on another."""
    found = find(context, name)
    return _shown(context, found) if found else None


def find(context: Context, name: str) -> Item | None:
    kind = name.partition("-")[0]
    return next((one for one in _of_kind(context, kind) if one.id == name), None)


def _of_kind(context: Context, kind: str) -> Iterator[Item]:
    dismissed = Dismissals(context.home).read()
    found = errors.find(context, dismissed) if kind == "error" else _of_notes(context, kind)
    return (one for one in found if one.id not in dismissed)


def _of_notes(context: Context, kind: str) -> Iterator[Item]:
    notes = context.notebook.read()
    current = [note for note in notes.shown(context.project) if not notes.successor(note)]
    current.sort(key=lambda note: note.time)
    live = [note for note in current if not notes.is_expired(note, context.now)]
    if kind == "conflict":
        yield from conflicts.find(notes, live)
    elif kind == "stale":
        yield from filter(None, (_stale(context, notes, note) for note in live))
    elif kind == "expired":
        for note in current:
            if notes.is_expired(note, context.now):
                reason = f"It expired on {day(note.expires or 0)}"
                yield Item(item_id(kind, note.id, note.expires), reason, (note,))
    else:
        uses = Uses(context.home).read()
        found = (_by_use(notes, note, uses, context.now) for note in live if note.member is None)
        yield from (one for one in found if one and one.kind == kind)


def _stale(context: Context, notes: Notes, note: Note) -> Item | None:
    changed, shaken = note_views.staleness(context, note), links.shaken(notes, note, context.now)
    if not (changed or shaken):
        return None
    code = _code_now(context, note) if changed else []
    reason = "; ".join(filter(None, (changed, shaken)))
    return Item(item_id("stale", note.id, code, shaken), reason, (note,))


def _code_now(context: Context, note: Note) -> list[str]:
    """Fingerprints of the code that a note is tied to, so that a further change asks again."""
    places = sorted(place for anchor in note.anchors.values() for place in anchors.places(anchor))
    try:
        rows = context.anchors.make(context.root, places).split("\n")
    except OSError:
        return []
    # A symbol's own fingerprint stays the same while the rest of its file changes.
    return [own or whole for whole, own, *_ in (row.split("\t") for row in rows if row)]


def _by_use(notes: Notes, note: Note, uses: Mapping[str, Use], now: int) -> Item | None:
    names = copies(notes, note)
    own = [uses[name] for name in names if name in uses]
    count, last = sum(use.count for use in own), max([note.time, *(use.last for use in own)])
    if last < now - _UNUSED_MS:
        return Item(item_id("unused", note.id, last), f"No use since {day(last)}", (note,))
    if note.author == "agent" and note.kind != "handoff" and count >= _USES_TO_CONFIRM:
        reason = f"An agent wrote it, and it has been returned {count} times"
        return Item(item_id("confirm", names[-1]), reason, (note,))
    return None


def _shown(context: Context, one: Item) -> Json:
    notes = context.notebook.read()
    fields: Json = {"id": one.id, "kind": one.kind, "reason": one.reason, "actions": one.actions}
    fields["notes"] = [note_views.shown(context, notes, note) for note in one.notes]
    return fields | ({"error": one.error} if one.error else {})
