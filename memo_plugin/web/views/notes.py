"""The notes, the queue of those to review, and hiding and restoring anything."""

from typing import Annotated

from msgspec import Meta, field
from msgspec.structs import asdict

from memo_plugin.errors import Invalid
from memo_plugin.model import Json
from memo_plugin.notes import anchoring, links
from memo_plugin.notes.review.queue import KINDS, ItemView, Queue, act
from memo_plugin.notes.views import NoteView, ProjectNotes
from memo_plugin.privacy import hiding
from memo_plugin.tools import declarations
from memo_plugin.tools.replies import as_json
from memo_plugin.web import markup
from memo_plugin.web.backend import ALL, Actions, Backend, Body


class Remember(Body):
    #: The arguments of ``memo_remember``, which checks them.
    note: Json = field(default_factory=dict)


class Save(Body):
    #: All that the editor holds, so that an emptied field stays empty.
    note: declarations.Remember


class Named(Body):
    id: str


class Forget(Named):
    #: The page shows this note as current, so it must still be.
    current: bool = False


def card(notes: ProjectNotes, view: NoteView) -> Json:
    """A note with what its card needs."""
    note = notes.notebook.read().by_id[view.id]
    subjects = [] if view.replaced_by else anchoring.subjects(notes, note)
    return {**as_json(view), "body": markup.typed(view.text), "subjects": subjects}


def notes(backend: Backend, body: Body) -> Json:
    """Each trail newest first, and the trails by their latest change. A rival has its own."""
    context = backend.context(body.project)
    listed = context.notes.listed(scope=body.scope, replaced=True, hidden=True)
    book = context.notebook.read()
    cards = {view.id: card(context.notes, view) for view in listed}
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
    saved = context.note_writer.remember(**asdict(body.note), inherit=False)
    reply: Json = as_json(saved, context.wording)
    if saved.duplicate:
        return reply
    book = context.notebook.read()
    old = book.by_id.get(saved.note.replaces or "")
    if old and not body.note.replaces:
        reply["displaced"] = context.notes.shown([old], book)[0].brief()
    return reply | {"untied": anchoring.untied(book, saved.note.id)}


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


class Listing(Body):
    limit: Annotated[int, Meta(ge=1)] = 20


class Settle(Body):
    id: str
    action: str
    text: str = ""
    note_id: str | None = None


def _projects(backend: Backend, chosen: str) -> list[str]:
    if chosen != ALL:
        return [chosen or backend.here]
    return list(dict.fromkeys([backend.here, *backend.projects()]))


def queue(backend: Backend, body: Listing) -> Json:
    """An item of the global notes is in every project's queue, and is listed once."""
    contexts = {path: backend.context(path) for path in _projects(backend, body.project)}
    found: dict[str, tuple[ItemView, str]] = {}
    for path, context in contexts.items():
        for item in Queue(context.notes, context.sessions).items().items:
            found.setdefault(item.id, (item, path))
    items = []
    for item, path in sorted(found.values(), key=lambda row: KINDS.index(row[0].kind))[
        : body.limit
    ]:
        notes = contexts[path].notes
        cards = [card(notes, one) for one in notes.with_uses(item.notes)]
        items.append(as_json(item) | {"project": path, "notes": cards})
    return {"items": items, "total": len(found), "warnings": backend.context().notebook.warnings()}


def settle(backend: Backend, body: Settle) -> Json:
    context = backend.context(body.project)
    done = act(context.note_writer, body.id, body.action, text=body.text, note_id=body.note_id)
    reply: Json = as_json(done, context.wording)
    if done.note:
        reply["untied"] = anchoring.untied(context.notebook.read(), done.note.id)
    return reply


ACTIONS: Actions = {
    "notes": (Body, notes),
    "remember": (Remember, remember),
    "save": (Save, save),
    "forget": (Forget, forget),
    "restore": (Named, restore),
    "review": (Listing, queue),
    "settle": (Settle, settle),
}
