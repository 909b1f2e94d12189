"""The notes, and hiding and restoring anything."""

from msgspec import field

from memo_plugin.doors.page import markup
from memo_plugin.doors.page.backend import Actions, Backend, Body
from memo_plugin.errors import MemoError
from memo_plugin.model import Json
from memo_plugin.notes import links
from memo_plugin.recall import hiding, note_views
from memo_plugin.recall.context import Context
from memo_plugin.recall.vault import keeper
from memo_plugin.tools import remember as tool
from memo_plugin.upkeep import note_list, note_subjects


class Remember(Body):
    #: The arguments of ``memo_remember``, which checks them.
    note: Json = field(default_factory=dict)


class Save(Body):
    #: All that the editor holds, so that an emptied field stays empty.
    note: tool.Remember


class Named(Body):
    id: str


class Forget(Named):
    #: The page shows this note as current, so it must still be.
    current: bool = False


def card(context: Context, view: Json) -> Json:
    """A note with what its card needs."""
    note = context.notebook.read().by_id[view["id"]]
    subjects = [] if "replacedBy" in view else note_subjects.subjects(context, note)
    return view | {"body": markup.typed(view["text"]), "subjects": subjects}


def notes(backend: Backend, body: Body) -> Json:
    """Each trail newest first, and the trails by their latest change. A rival has its own."""
    context = backend.context(body.project)
    listed = note_list.notes(context, scope=body.scope, replaced=True, hidden=True)
    book = context.notebook.read()
    cards = {view["id"]: card(context, view) for view in listed}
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
    reply = tool.remember(context, body.note, whole=True)
    keeper.keep(context)
    if reply.get("duplicate"):
        return reply
    book = context.notebook.read()
    old = book.by_id.get(reply["note"].get("replaces", ""))
    if old and not body.note.replaces:
        reply["displaced"] = note_views.brief(note_views.shown(context, book, old))
    return reply | {"untied": note_subjects.untied(context, reply["note"]["id"])}


def forget(backend: Backend, body: Forget) -> Json:
    context = backend.context()
    named, book = hiding.identify(context, body.id), context.notebook.read()
    if body.current and "noteId" in named and book.successor(book.by_id[body.id]):
        raise MemoError("That note was replaced meanwhile, so nothing was forgotten.")
    return backend.call("memo_forget", named | {"scope": "all"}, "")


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
