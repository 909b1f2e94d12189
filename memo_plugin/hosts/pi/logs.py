"""Finds pi's logs: ``sessions/--<folder>--/<time>_<id>.jsonl``."""

import os
from collections.abc import Iterator
from pathlib import Path

from memo_plugin.hosts.pi.names import session_in
from memo_plugin.hosts.readers import folders
from memo_plugin.model import Detector, Json, Log, Source, Tail, Transcript


def _session_folders() -> list[Path]:
    """A folder that this variable names holds the logs directly."""
    chosen = os.environ.get("PI_CODING_AGENT_SESSION_DIR")
    return [Path(chosen).expanduser().resolve()] if chosen else []


def _logs(root: Path) -> Iterator[Log]:
    folder = root if root in _session_folders() else root / "sessions"
    os.stat(folder)
    for entry in folders.walk(folder, depth=1):
        if entry.name.endswith(".jsonl") and (log := folders.log_of(entry, entry.name)):
            log.session = session_in(entry.name)
            yield log


def _read(log: Log, cursor: Json) -> Iterator[Transcript]:
    from memo_plugin.hosts.pi.reader import read

    return read(log, cursor)


def _tail(log: Log, now: int) -> Tail:
    from memo_plugin.hosts.pi.caller import tail

    return tail(log, now)


SOURCE = Source(
    name="pi",
    logs=_logs,
    read=_read,
    folder="~/.pi/agent",
    variable="PI_CODING_AGENT_DIR",
    more_folders=_session_folders,
    resume=("pi", "--session", "{id}"),
    detector=Detector(tail=_tail),
)
