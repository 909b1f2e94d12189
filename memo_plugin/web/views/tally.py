"""The recorded searches, and the verdicts on them."""

from memo_plugin.model import Json
from memo_plugin.search import feedback
from memo_plugin.web.backend import Actions, Backend, Body

_SEARCHES = 200


class Switch(Body):
    on: bool


class Named(Body):
    id: str


class Judge(Named):
    verdict: str


class Point(Named):
    #: ``None`` takes the right session back.
    session_id: str | None


def tally(backend: Backend, body: Body) -> Json:
    context = backend.context()
    status = {"on": context.settings.tally, "paused": context.paused}
    return status | {"searches": feedback.searches(context.sessions, _SEARCHES)}


def switch(backend: Backend, body: Switch) -> Json:
    backend.engine.home.switch("tally", body.on)
    return {"ok": True}


def judge(backend: Backend, body: Judge) -> feedback.Recorded:
    return feedback.judge(backend.context().sessions, body.id, body.verdict)


def point(backend: Backend, body: Point) -> feedback.Recorded:
    return feedback.point(backend.context().sessions, body.id, body.session_id)


def retract(backend: Backend, body: Named) -> feedback.Recorded:
    return feedback.retract(backend.context().sessions, body.id)


ACTIONS: Actions = {
    "tally": (Body, tally),
    "switch": (Switch, switch),
    "judge": (Judge, judge),
    "point": (Point, point),
    "retract": (Named, retract),
}
