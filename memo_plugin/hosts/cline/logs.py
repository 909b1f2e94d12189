"""Cline's logs on disk: ``sessions/<id>/*.messages.json``, and the editor's older ``tasks/``."""

import os
from collections.abc import Iterator
from pathlib import Path

from memo_plugin.hosts.cline import task_logs as tasks
from memo_plugin.hosts.readers.folders import chosen, entries, log_of
from memo_plugin.model import Detector, Json, Log, Source, Tail, Transcript

EXTENSION = "saoudrizwan.claude-dev"
MESSAGES = ".messages.json"


def own_folder() -> Path:
    return chosen("CLINE_DIR") or Path.home() / ".cline"


def data_folder() -> Path:
    return chosen("CLINE_DATA_DIR") or own_folder() / "data"


def _folders() -> list[Path]:
    found = [data_folder(), *filter(os.path.isdir, tasks.storages(EXTENSION))]
    if sessions := chosen("CLINE_SESSION_DATA_DIR"):
        found.append(sessions.parent if sessions.name == "sessions" else sessions)
    return found


def _logs(folder: Path) -> list[Log]:
    names = os.listdir(folder)
    sessions = chosen("CLINE_SESSION_DATA_DIR")
    if "sessions" not in names and sessions and sessions.resolve() == folder:
        return list(_sessions(folder))
    return [*_sessions(folder / "sessions"), *tasks.logs(folder)]


def _sessions(folder: Path) -> Iterator[Log]:
    """A session's folder also holds the messages of its subagents."""
    for session in entries(folder):
        found = {entry.name: entry for entry in entries(session.path)}
        # A new title or summary changes only these.
        beside = (found.get(session.name + end) for end in (".json", ".compaction.json"))
        extra = "".join(f" {log.token}" for one in beside if one and (log := log_of(one, "")))
        for name, entry in found.items():
            key, leads = f"sessions/{session.name}/{name}", name == session.name + MESSAGES
            if name.endswith(MESSAGES) and (log := log_of(entry, key, extra if leads else "")):
                log.session = session.name if leads else None
                yield log


def _read(log: Log, cursor: Json) -> Iterator[Transcript]:
    if log.key.startswith("tasks/"):
        yield from tasks.read(log, cursor)
    elif log.path is not None:
        from memo_plugin.hosts.cline.reader import transcript

        yield transcript(log, log.path, cursor)


def _tail(log: Log, now: int) -> Tail:
    from memo_plugin.hosts.cline.caller import tail

    return tail(log)


SOURCE = Source(
    name="cline",
    folder="~/.cline/data",
    variable="CLINE_DATA_DIR",
    more_folders=_folders,
    logs=_logs,
    read=_read,
    resume=("cline", "--id", "{id}"),
    detector=Detector(tail=_tail),
)
