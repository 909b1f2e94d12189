"""The frame around every view, the overview of what the home holds, and its projects."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from memo_plugin import __version__
from memo_plugin.context import Context
from memo_plugin.doctor import findings
from memo_plugin.errors import Invalid, MemoError
from memo_plugin.model import Json
from memo_plugin.projects import listing, relinks
from memo_plugin.store import withheld
from memo_plugin.store.projects import project
from memo_plugin.tools.replies import as_json
from memo_plugin.web.backend import Actions, Backend, Body


class State(Body):
    #: Read the hosts' logs now.
    sync: bool = False


class Session(Body):
    id: str


def state(backend: Backend, body: State) -> Json:
    sync, stats = backend.syncing(now=body.sync), backend.call("memo_stats", {}, "")
    context = backend.context()
    projects = sorted(backend.projects().items(), key=lambda row: (-row[1], row[0]))
    counts = {name: stats.get(name, 0) for name in ("sessions", "messages", "notes", "documents")}
    return counts | {
        "version": __version__,
        "here": backend.here,
        "projects": [{"path": path, "sessions": sessions} for path, sessions in projects],
        "hosts": sorted(stats["hosts"]),
        "tally": context.settings.tally,
        "paused": context.paused,
        "revision": _revision(context, [counts, stats["index"], projects]),
        "sync": sync,
    }


def _revision(context: Context, counted: object) -> str:
    """It differs once what a view shows may have changed, whichever process changed it.

    The archive is judged by its counts, since its file is also written when nothing is new.
    """
    home = context.home
    files = (home.notes, home.withheld, home.config, home.dismissed, home.document_index)
    return withheld.fingerprint(repr(counted), *map(_stamp, files))


def _stamp(path: Path) -> str:
    with suppress(FileNotFoundError):
        status = path.stat()
        return f"{status.st_mtime_ns} {status.st_size}"
    return ""


def forgotten(backend: Backend, body: Session) -> Json:
    """Whether a session that cannot be opened is only hidden, and so can be brought back."""
    return {"forgotten": backend.context().sessions.is_hidden(body.id)}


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


class Relink(Body):
    old: Annotated[str, Meta(min_length=1)]
    new: str


def projects(backend: Backend, body: Body) -> listing.Report:
    context = backend.context()
    return listing.listed(context.sessions, context.notebook)


def relink(backend: Backend, body: Relink) -> Json:
    """Only a project that is still listed, since the page may have stood open meanwhile."""
    context = backend.context(body.old)
    if not os.path.isabs(os.path.expanduser(body.new)):
        raise Invalid(
            f"{body.new!r:.200} is not a whole path.",
            culprit=body.new,
            hint=f"Write it out, as in {backend.here}.",
        )
    moved: Json = as_json(relinks.relink_project(context.note_writer, body.old, body.new))
    return moved | {"project": project(body.new)}


ACTIONS: Actions = {
    "state": (State, state),
    "forgotten": (Session, forgotten),
    "overview": (Body, overview),
    "doctor": (Body, doctor),
    "projects": (Body, projects),
    "relink": (Relink, relink),
}
