"""What the memory holds, and how it is doing."""

from collections import Counter

import msgspec

from memo_plugin import __version__
from memo_plugin.doors.page.backend import Asked, Desk
from memo_plugin.model import Json
from memo_plugin.text.times import day
from memo_plugin.upkeep import doctor as checkup
from memo_plugin.upkeep import feedback


class State(Asked):
    #: Read the hosts' logs now.
    sync: bool = False


def state(desk: Desk, asked: State) -> Json:
    """What the frame around every view shows."""
    sync, stats = desk.syncing(now=asked.sync), desk.call("memo_stats", {}, "")
    projects = sorted(desk.projects().items(), key=lambda row: (-row[1], row[0]))
    return {
        "version": __version__,
        "here": desk.here,
        "projects": [{"path": path, "sessions": sessions} for path, sessions in projects],
        "hosts": sorted(stats["hosts"]),
        "sessions": stats["sessions"],
        "tally": feedback.is_on(desk.context()),
        "sync": sync,
    }


def overview(desk: Desk, asked: Asked) -> Json:
    context = desk.context(asked.project)
    with context.history.archive.reading() as reader:
        sessions = reader.numbered(context.scope(asked.scope).sessions(reader)).values()
    begun = Counter((day(one.created), one.source) for one in sessions if one.created)
    activity = [{"date": date, "host": host, "sessions": n} for (date, host), n in begun.items()]
    activity.sort(key=lambda row: str(row["date"]))
    return desk.call("memo_stats", {}, asked.project) | {"activity": activity}


def doctor(desk: Desk, asked: Asked) -> Json:
    """Apart from the overview, since it reads the whole archive."""
    return {"findings": msgspec.to_builtins(checkup.findings(desk.context(), desk.engine.plugins))}
