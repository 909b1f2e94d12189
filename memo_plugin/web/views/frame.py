"""What the frame around every view shows."""

from contextlib import suppress
from pathlib import Path

from memo_plugin import __version__
from memo_plugin.context import Context
from memo_plugin.model import Json
from memo_plugin.store import withheld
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


ACTIONS: Actions = {"state": (State, state), "forgotten": (Session, forgotten)}
