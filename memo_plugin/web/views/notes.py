"""The notes, and hiding and restoring anything."""

from msgspec import field
from msgspec.structs import asdict

from memo_plugin.errors import Invalid
from memo_plugin.model import Json
from memo_plugin.notes import anchoring, fates, links
from memo_plugin.notes.log import listed
from memo_plugin.notes.views import NoteView, ProjectNotes
from memo_plugin.privacy import hiding
from memo_plugin.tools import declarations
from memo_plugin.tools.replies import as_json
from memo_plugin.web import markup
from memo_plugin.web.backend import Actions, Backend, Body


class Remember(Body):
    #: The arguments of ``memo_remember``, which checks them.
    note: Json = field(default_factory=dict)


class Save(Body):
    #: All that the editor holds, so that an emptied field stays empty.
    note: declarations.Remember
    #: The person has read the doubts about what it is about.
    anyway: bool = False


class Named(Body):
    id: str


class Forget(Named):
    #: The page shows this note as current, so it must still be.
    current: bool = False


def card(notes: ProjectNotes, view: NoteView) -> Json:
    """A note with what its card needs."""
    note = notes.notebook.read().by_id[view.id]
    subjects = [] if view.replaced_by else anchoring.subjects(notes, note)
    if view.stale and not view.replaced_by:
        view.stale_reason = fates.staleness(notes, note)
    return {**as_json(view), "body": markup.typed(view.text), "subjects": subjects}


def notes(backend: Backend, body: Body) -> Json:
    """Each trail newest first, and the trails by their latest change. A rival has its own."""
    context = backend.context(body.project)
    views = context.notes.listed(scope=body.scope, replaced=True, hidden=True)
    book = context.notebook.read()
    cards = {view.id: card(context.notes, view) for view in views}
    trails: dict[str, list[Json]] = {}
    for name, shown in cards.items():
        note = book.by_id[name]
        trail = book.trail(note)
        if note.links:
            shown["renewedLinks"] = list(links.renewed(book, note, context.now))
        if trail[-1].id not in trails:
            trails[trail[-1].id] = [cards[one.id] for one in reversed(trail) if one.id in cards]
    return {"trails": list(trails.values()), "warnings": context.notebook.warnings()}


def remember(backend: Backend, body: Remember) -> Json:
    return backend.call("memo_remember", body.note, body.project)


def save(backend: Backend, body: Save) -> Json:
    context = backend.context(body.project)
    if not body.anyway and (doubts := _doubts(context.notes, body.note)):
        return {"doubts": doubts}
    saved = context.note_writer.remember(**asdict(body.note), inherit=False)
    reply: Json = as_json(saved, context.wording)
    if saved.duplicate:
        return reply
    book = context.notebook.read()
    old = book.by_id.get(saved.note.replaces or "")
    if old and not body.note.replaces:
        reply["displaced"] = context.notes.shown([old], book)[0].brief()
    return reply


def _doubts(notes: ProjectNotes, asked: declarations.Remember) -> list[str]:
    """A slip in replacing a note that is tied to code would cut that tie, so it is asked about."""
    old = notes.notebook.read().by_id.get(asked.replaces or "")
    if not (old and old.anchors) or asked.scope == "global":
        return []
    about = fates.followed(notes, old, listed(asked.about))
    return list(anchoring.tie(notes, about, old).doubts)


def forget(backend: Backend, body: Forget) -> Json:
    context = backend.context()
    kind, book = hiding.identify(context, body.id), context.notebook.read()
    if body.current and kind == "note" and book.successor(book.by_id[body.id]):
        raise Invalid(
            "That note was replaced meanwhile, so nothing was forgotten.", culprit=body.id
        )
    hiding.hide(context, kind, body.id, "all")
    return {"ok": True}


def restore(backend: Backend, body: Named) -> Json:
    hiding.restore(backend.context(), body.id)
    return {"ok": True}


ACTIONS: Actions = {
    "notes": (Body, notes),
    "remember": (Remember, remember),
    "save": (Save, save),
    "forget": (Forget, forget),
    "restore": (Named, restore),
}
