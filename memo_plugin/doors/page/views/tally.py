"""The recorded searches, and a person's verdicts on them."""

from memo_plugin.doors.page.backend import Actions, Backend, Body
from memo_plugin.model import Json
from memo_plugin.upkeep import feedback

_SEARCHES = 200


class Switch(Body):
    on: bool


class Judge(Body):
    id: str
    verdict: str
    session_id: str | None = None


def tally(backend: Backend, body: Body) -> Json:
    context = backend.context()
    return {"on": feedback.is_on(context), "searches": feedback.searches(context, _SEARCHES)}


def switch(backend: Backend, body: Switch) -> Json:
    feedback.switch(backend.context(), body.on)
    return {"ok": True}


def judge(backend: Backend, body: Judge) -> Json:
    feedback.judge(backend.context(), body.id, body.verdict, body.session_id)
    return {"ok": True}


ACTIONS: Actions = {
    "tally": (Body, tally),
    "switch": (Switch, switch),
    "judge": (Judge, judge),
}
