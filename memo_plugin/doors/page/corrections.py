"""What a person corrects on the page: notes, hidden things and the tally."""

from msgspec import field

from memo_plugin.doors.page import markup
from memo_plugin.doors.page.backend import Backend, Body
from memo_plugin.model import Json
from memo_plugin.recall import hiding
from memo_plugin.upkeep import feedback, note_list

_SEARCHES = 200


class Remember(Body):
    #: The arguments of ``memo_remember``, which checks them.
    note: Json = field(default_factory=dict)


class Named(Body):
    id: str


class Switch(Body):
    on: bool


class Judge(Named):
    verdict: str
    session_id: str | None = None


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


def tally(backend: Backend, body: Body) -> Json:
    context = backend.context()
    return {"on": feedback.is_on(context), "searches": feedback.searches(context, _SEARCHES)}


def switch(backend: Backend, body: Switch) -> Json:
    feedback.switch(backend.context(), body.on)
    return {"ok": True}


def judge(backend: Backend, body: Judge) -> Json:
    feedback.judge(backend.context(), body.id, body.verdict, body.session_id)
    return {"ok": True}
