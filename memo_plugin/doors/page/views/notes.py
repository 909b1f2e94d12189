"""The notes, and hiding and restoring anything."""

from msgspec import field

from memo_plugin.doors.page import markup
from memo_plugin.doors.page.backend import Actions, Backend, Body
from memo_plugin.model import Json
from memo_plugin.recall import hiding
from memo_plugin.upkeep import note_list


class Remember(Body):
    #: The arguments of ``memo_remember``, which checks them.
    note: Json = field(default_factory=dict)


class Named(Body):
    id: str


def notes(backend: Backend, body: Body) -> Json:
    """Each trail newest first, and the trails by their latest change."""
    context = backend.context(body.project)
    listed = note_list.notes(context, scope=body.scope, replaced=True, hidden=True)
    book = context.notebook.read()
    trails: dict[str, list[Json]] = {}
    for note in listed:
        note["body"] = markup.markdown(note["text"])
        trails.setdefault(book.trail(book.by_id[note["id"]])[0].id, []).append(note)
    return {"trails": list(trails.values()), "warnings": context.notebook.warnings()}


def remember(backend: Backend, body: Remember) -> Json:
    return backend.call("memo_remember", body.note, body.project)


def forget(backend: Backend, body: Named) -> Json:
    named = hiding.identify(backend.context(), body.id)
    return backend.call("memo_forget", named | {"scope": "all"}, "")


def restore(backend: Backend, body: Named) -> Json:
    hiding.restore(backend.context(), body.id)
    return {"ok": True}


ACTIONS: Actions = {
    "notes": (Body, notes),
    "remember": (Remember, remember),
    "forget": (Named, forget),
    "restore": (Named, restore),
}
