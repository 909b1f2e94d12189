"""Goose's sessions on disk: ``sessions/sessions.db``, and before 1.10 ``sessions/<id>.jsonl``."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from memo_plugin.hosts.readers.folders import log_of
from memo_plugin.model import Detector, Json, Log, Source, Tail, Transcript

_DATABASE = "sessions.db"
_FOLDERS = {"win32": "~/AppData/Roaming/Block/goose"}


def logs(folder: Path) -> list[Log]:
    # On Windows and under GOOSE_PATH_ROOT, the data is one level further down.
    root = folder / ("data/sessions" if "data" in os.listdir(folder) else "sessions")
    names = os.listdir(root)
    if _DATABASE in names:
        # Goose copied the older files into it, and leaves a file when its session is deleted.
        from memo_plugin.hosts.goose import database

        return database.logs(root / _DATABASE)
    found = (log_of(root / name, name[:-6]) for name in names if name.endswith(".jsonl"))
    return [log for log in found if log]


def read(log: Log, cursor: Json) -> Iterator[Transcript]:
    from memo_plugin.hosts.goose import database, reader

    if log.path is None:
        return
    if log.path.name != _DATABASE:
        yield reader.from_file(log.path, log.key).transcript(log, cursor, blank=True)
    elif found := database.session(log.path, log.key):
        yield reader.conversation(log.key, *found).transcript(log, cursor, blank=True)


def _tail(log: Log, now: int) -> Tail:
    from memo_plugin.hosts.goose import database, reader

    if log.path is None or log.path.name != _DATABASE:
        return Tail()
    return reader.tail(database.last_messages(log.path, log.key))


def _session_id(meta: Json) -> str | None:
    id = meta.get("agent-session-id")
    return id if isinstance(id, str) else None


def _moved() -> list[Path]:
    windows = sys.platform in _FOLDERS
    variable, name = ("APPDATA", "Block/goose") if windows else ("XDG_DATA_HOME", "goose")
    return [Path(base, name)] if (base := os.environ.get(variable)) else []


SOURCE = Source(
    name="goose",
    folder=_FOLDERS.get(sys.platform, "~/.local/share/goose"),
    variable="GOOSE_PATH_ROOT",
    more_folders=_moved,
    logs=logs,
    read=read,
    resume=("goose", "session", "--resume", "--session-id", "{id}"),
    detector=Detector(tail=_tail, session_id=_session_id),
)
