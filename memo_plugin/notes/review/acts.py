"""What a person may do about an item. Nothing here erases: a forgotten note is only hidden."""

from msgspec.structs import replace

from memo_plugin.errors import Invalid, NotFound
from memo_plugin.notes import links
from memo_plugin.notes.log import Note
from memo_plugin.notes.review.items import Dismissals, Item
from memo_plugin.notes.review.queue import Queue
from memo_plugin.notes.saving import NoteWriter, Saved, new_id
from memo_plugin.notes.trails import Notes
from memo_plugin.notes.views import NoteView
from memo_plugin.results import Caveats


class Settled(Caveats, kw_only=True):
    ok: bool
    id: str
    action: str
    #: The note that was saved, and the id of the one that was hidden.
    note: NoteView | None = None
    hidden: str | None = None


def act(
    writer: NoteWriter, name: str, action: str, *, text: str = "", note_id: str | None = None
) -> Settled:
    """``replace`` needs ``text``. To ``forget`` one of two notes, name it in ``note_id``."""
    item = Queue(writer.notes, writer.sessions).find(name)
    if item is None:
        raise NotFound(
            f"No item {name[:80]!r} waits for review. It is settled, or has changed.", culprit=name
        )
    if action not in item.actions:
        raise Invalid(
            f"{item.id} takes {', '.join(item.actions)}, and not {action[:80]!r}.", culprit=action
        )
    done, saved = Settled(ok=True, id=item.id, action=action), None
    if action == "forget":
        done.hidden = _drop(writer, item, _chosen(item, note_id))
    elif action == "replace" and item.notes:
        saved = writer.remember(text, replaces=item.notes[-1].id)
        if len(item.notes) > 1:  # a note replaces only one other, so the older is hidden
            done.hidden = _drop(writer, item, item.notes[0])
    elif action == "keep" and item.kind in ("stale", "expired", "confirm"):
        saved = _renew(writer, item.notes[0])
    else:
        if action == "replace" and item.error:
            saved = writer.remember(text, evidence=item.error.evidence)
        Dismissals(writer.notes.view.home).add([item.id])
    if saved:
        done.note, done.warnings = saved.note, saved.warnings
    return done


def _chosen(item: Item, note_id: str | None) -> Note:
    found = [note for note in item.notes if note_id in (None, note.id)]
    if len(found) != 1:
        names = " or ".join(note.id for note in item.notes)
        raise Invalid(f"Say which note of {item.id} to forget: {names}.", culprit=item.id)
    return found[0]


def _drop(writer: NoteWriter, item: Item, note: Note) -> str:
    """Hiding a colleague's note is local, so one that loses to a rival is ended for all."""
    is_theirs = note.member is not None and item.kind == "conflict"
    if is_theirs and writer.notes.notebook.read().rivals(note):
        writer.retire(note)
    writer.set_hidden(note.id, True)
    return note.id


def _renew(writer: NoteWriter, old: Note) -> Saved:
    """Save the same words as the person's own, tied to the code and the notes of today."""
    notes, now = writer.notes.notebook.read(), writer.notes.view.now
    note = replace(old, id=new_id(), time=now, author="person")
    note.replaces, note.rival, note.member = old.id, False, None
    note.links = list(dict.fromkeys(filter(None, (_renewed(notes, one, now) for one in old.links))))
    if writer.notes.staleness(old):
        note.anchors = {}
    if notes.is_expired(old, now):
        note.expires = None
    return writer.save(note)


def _renewed(notes: Notes, link: str, now: int) -> str | None:
    """A link that the note rests on moves to its target's successor, or goes if none holds."""
    kind, name = links.split(link)
    if kind not in ("depends", "because"):
        return link
    target = notes.by_id.get(name)
    standing = notes.standing(target) if target else None
    return f"{kind}:{standing.id}" if standing and not notes.is_expired(standing, now) else None
