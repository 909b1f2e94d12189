"""Continue's logs on disk: ``sessions/<id>.json``, beside their list in ``sessions.json``."""

import os
from collections.abc import Iterator
from pathlib import Path

from memo_plugin.hosts.readers.folders import log_of
from memo_plugin.model import Detector, Json, Log, Source, Tail, Transcript

_LIST = "sessions.json"


def _logs(folder: Path) -> list[Log]:
    found = []
    for name in os.listdir(folder / "sessions"):
        is_session = name.endswith(".json") and name != _LIST and not name.startswith(".")
        if is_session and (log := log_of(folder / "sessions" / name, name)):
            log.session = name.removesuffix(".json")
            found.append(log)
    return found


def _read(log: Log, cursor: Json) -> Iterator[Transcript]:
    from memo_plugin.hosts.continue_.reader import transcript

    if log.path is not None:
        yield transcript(log, log.path, cursor)


def _tail(log: Log, now: int) -> Tail:
    from memo_plugin.hosts.continue_.reader import tail

    return tail(log)


SOURCE = Source(
    name="continue",
    folder="~/.continue",
    variable="CONTINUE_GLOBAL_DIR",
    logs=_logs,
    read=_read,
    # --resume takes no id, so a fork is the only way to go on with a given session.
    resume=("cn", "--fork", "{id}"),
    detector=Detector(tail=_tail),
)
