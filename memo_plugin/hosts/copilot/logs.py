"""Where Copilot CLI keeps its sessions: a folder for each, with its events and its title."""

import os
from collections.abc import Iterator
from pathlib import Path

from memo_plugin.hosts.readers.folders import log_of
from memo_plugin.model import Detector, Json, Log, Source, Tail, Transcript


def _logs(home: Path) -> Iterator[Log]:
    state = home / "session-state"
    for name in os.listdir(state):
        # Renaming a session changes only this file.
        about = log_of(state / name / "workspace.yaml", name)
        events = log_of(state / name / "events.jsonl", name, f" {about.token}" if about else "")
        if events:
            events.session = name
            yield events


def _read(log: Log, cursor: Json) -> Iterator[Transcript]:
    from memo_plugin.hosts.copilot.reader import read

    return read(log, cursor)


def _tail(log: Log, now: int) -> Tail:
    from memo_plugin.hosts.copilot.caller import tail

    return tail(log, now)


SOURCE = Source(
    name="copilot",
    folder="~/.copilot",
    variable="COPILOT_HOME",
    logs=_logs,
    read=_read,
    resume=("copilot", "--resume", "{id}"),
    detector=Detector(tail=_tail),
)
