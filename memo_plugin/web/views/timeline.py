"""The report of a period, with the periods of work before and after it."""

from datetime import date, timedelta
from typing import Annotated

from msgspec import Meta

from memo_plugin.model import Json
from memo_plugin.report import days_worked, report
from memo_plugin.search.question import narrowed
from memo_plugin.text import times
from memo_plugin.tools.replies import as_json
from memo_plugin.web.backend import WORDING, Actions, Backend, Body


class Period(Body):
    since: str = ""
    until: str = ""
    #: Without those: so many days up to the last work, however long ago that was. 0 is all.
    days: Annotated[int, Meta(ge=0, le=3660)] = 7


def timeline(backend: Backend, body: Period) -> Json:
    context = backend.context(body.project)
    asked = narrowed(context, body.scope, since=body.since, until=body.until)
    if not (worked := days_worked(context, asked)):
        return {"projects": []}
    since, until = (one if one is None else times.day(one) for one in (asked.since, asked.until))
    if asked.timeless and body.days:
        since = str(date.fromisoformat(worked[-1]) - timedelta(body.days - 1))
    since = since or min(worked[0], until or worked[0])
    until = until or (worked[-1] if since <= worked[-1] else max(since, times.day(context.now)))
    found = report(context, narrowed(context, body.scope, since=since, until=until))
    reply: Json = as_json(found, WORDING)
    for project, shown in zip(found.projects, reply["projects"], strict=True):
        for work, row in zip(project.sessions, shown["sessions"], strict=True):
            row["state"] = work.state
    return reply | {
        "days": {
            "since": since,
            "until": until,
            "before": max((day for day in worked if day < since), default=None),
            "after": min((day for day in worked if day > until), default=None),
        }
    }


ACTIONS: Actions = {"timeline": (Period, timeline)}
