"""What the memory holds, and how it is doing."""

from memo_plugin.context import Context
from memo_plugin.doctor import findings
from memo_plugin.errors import MemoError
from memo_plugin.model import Json
from memo_plugin.web.backend import Actions, Backend, Body


def overview(backend: Backend, body: Body) -> Json:
    context = backend.context(body.project)
    begun = context.sessions.begun(body.scope)
    activity = [{"date": date, "host": host, "sessions": n} for (date, host), n in begun.items()]
    activity.sort(key=lambda row: str(row["date"]))
    stats = backend.call("memo_stats", {}, body.project)
    return stats | {"activity": activity, "team": _team(context)}


def _team(context: Context) -> Json | None:
    if not context.home.membership.exists():
        return None
    from memo_plugin.team import sharing

    try:
        return sharing.status(context)
    except MemoError as error:  # the rest of the overview is still true
        return {"problem": str(error)}


def doctor(backend: Backend, body: Body) -> Json:
    """Apart from the overview, since it reads the whole archive."""
    return {"findings": findings(backend.context())}


ACTIONS: Actions = {"overview": (Body, overview), "doctor": (Body, doctor)}
