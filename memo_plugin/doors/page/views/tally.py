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
    status = {"on": feedback.is_on(context), "paused": feedback.is_paused(context)}
    return status | {"searches": feedback.searches(context, _SEARCHES)}


def switch(backend: Backend, body: Switch) -> Json:
    feedback.switch(backend.context(), body.on)
    return {"ok": True}


def judge(backend: Backend, body: Judge) -> Json:
    judged = feedback.judge(backend.context(), body.id, body.verdict, body.session_id)
    return {"ok": True, "record": judged}


ACTIONS: Actions = {
    "tally": (Body, tally),
    "switch": (Switch, switch),
    "judge": (Judge, judge),
}
