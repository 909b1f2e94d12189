"""The recorded searches, and a person's verdicts on them."""

from memo_plugin.model import Json
from memo_plugin.search import feedback
from memo_plugin.web.backend import Actions, Backend, Body

_SEARCHES = 200


class Switch(Body):
    on: bool


class Judge(Body):
    id: str
    verdict: str
    session_id: str | None = None


def tally(backend: Backend, body: Body) -> Json:
    context = backend.context()
    status = {"on": context.settings.tally, "paused": context.paused}
    return status | {"searches": feedback.searches(context.sessions, _SEARCHES)}


def switch(backend: Backend, body: Switch) -> Json:
    backend.engine.home.switch("tally", body.on)
    return {"ok": True}


def judge(backend: Backend, body: Judge) -> Json:
    judged = feedback.judge(backend.context().sessions, body.id, body.verdict, body.session_id)
    return {"ok": True, "record": judged}


ACTIONS: Actions = {
    "tally": (Body, tally),
    "switch": (Switch, switch),
    "judge": (Judge, judge),
}
