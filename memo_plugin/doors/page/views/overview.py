"""What the memory holds, and how it is doing."""

from collections import Counter

import msgspec

from memo_plugin import __version__
from memo_plugin.doors.page.backend import Actions, Backend, Body
from memo_plugin.model import Json
from memo_plugin.text.times import day
from memo_plugin.upkeep import feedback
from memo_plugin.upkeep.doctor import findings


class State(Body):
    #: Read the hosts' logs now.
    sync: bool = False


def state(backend: Backend, body: State) -> Json:
    """What the frame around every view shows."""
    sync, stats = backend.syncing(now=body.sync), backend.call("memo_stats", {}, "")
    projects = sorted(backend.projects().items(), key=lambda row: (-row[1], row[0]))
    return {
        "version": __version__,
        "here": backend.here,
        "projects": [{"path": path, "sessions": sessions} for path, sessions in projects],
        "hosts": sorted(stats["hosts"]),
        "sessions": stats["sessions"],
        "tally": feedback.is_on(backend.context()),
        "sync": sync,
    }


def overview(backend: Backend, body: Body) -> Json:
    context = backend.context(body.project)
    with context.history.archive.reading() as reader:
        sessions = reader.numbered(context.scope(body.scope).sessions(reader)).values()
    begun = Counter((day(one.created), one.source) for one in sessions if one.created)
    activity = [{"date": date, "host": host, "sessions": n} for (date, host), n in begun.items()]
    activity.sort(key=lambda row: str(row["date"]))
    return backend.call("memo_stats", {}, body.project) | {"activity": activity}


def doctor(backend: Backend, body: Body) -> Json:
    """Apart from the overview, since it reads the whole archive."""
    return {"findings": msgspec.to_builtins(findings(backend.context()))}


ACTIONS: Actions = {"state": (State, state), "overview": (Body, overview), "doctor": (Body, doctor)}
