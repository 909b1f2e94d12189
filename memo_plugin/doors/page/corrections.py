"""What a person corrects on the page: notes, hidden things and the tally."""

from msgspec import field

from memo_plugin.doors.page import markup
from memo_plugin.doors.page.backend import Asked, Desk
from memo_plugin.model import Json
from memo_plugin.tools import forget as forgetting
from memo_plugin.upkeep import feedback, note_list

_SEARCHES = 200


class Remember(Asked):
    #: The arguments of ``memo_remember``, which checks them.
    note: Json = field(default_factory=dict)


class Named(Asked):
    id: str


class Switch(Asked):
    on: bool


class Judge(Named):
    verdict: str
    session_id: str | None = None


def notes(desk: Desk, asked: Asked) -> Json:
    """Each trail newest first, and the trails by their latest change."""
    context = desk.context(asked.project)
    listed = note_list.notes(context, scope=asked.scope, replaced=True, hidden=True)
    book = context.notebook.read()
    trails: dict[str, list[Json]] = {}
    for note in listed:
        note["body"] = markup.markdown(note["text"])
        trails.setdefault(book.trail(book.by_id[note["id"]])[0].id, []).append(note)
    return {"trails": list(trails.values()), "warnings": context.notebook.warnings()}


def remember(desk: Desk, asked: Remember) -> Json:
    return desk.call("memo_remember", asked.note, asked.project)


def forget(desk: Desk, asked: Named) -> Json:
    named = forgetting.identify(desk.context(), asked.id)
    return desk.call("memo_forget", named | {"scope": "all"}, "")


def restore(desk: Desk, asked: Named) -> Json:
    forgetting.restore(desk.context(), asked.id)
    return {"ok": True}


def tally(desk: Desk, asked: Asked) -> Json:
    context = desk.context()
    return {"on": feedback.is_on(context), "searches": feedback.searches(context, _SEARCHES)}


def switch(desk: Desk, asked: Switch) -> Json:
    feedback.switch(desk.context(), asked.on)
    return {"ok": True}


def judge(desk: Desk, asked: Judge) -> Json:
    feedback.judge(desk.context(), asked.id, asked.verdict, asked.session_id)
    return {"ok": True}
