"""Qwen Code's logs: ``projects/<project>/chats/<id>.jsonl``, and ``subagents/<parent id>/``."""

import os
from collections.abc import Iterator
from pathlib import Path

from memo_plugin.hosts.readers.folders import log_of, walk
from memo_plugin.model import Detector, Json, Log, Source, Tail, Transcript


def logs(folder: Path) -> list[Log]:
    """A log's key is its project and its session, so that archiving it changes nothing."""
    root, found = os.path.join(folder, "projects"), []
    for project in os.listdir(root):
        for session, entry in _sessions(os.path.join(root, project)).items():
            if log := log_of(entry, f"{project}/{session}.jsonl"):
                log.session = session
                found.append(log)
    return found


def _sessions(project: str) -> dict[str, os.DirEntry[str]]:
    found = {}
    for entry in walk(os.path.join(project, "chats"), depth=1):
        # Files such as <id>.ledger.jsonl lie beside the logs.
        name, _, suffix = entry.name.partition(".")
        if name and suffix == "jsonl":
            found[name] = entry
    for entry in walk(os.path.join(project, "subagents"), depth=1):
        if entry.name.startswith("agent-") and entry.name.endswith(".jsonl"):
            parent = os.path.basename(os.path.dirname(entry.path))
            found[f"{parent}.{entry.name.removesuffix('.jsonl')}"] = entry
    return found


def read(log: Log, cursor: Json) -> Iterator[Transcript]:
    from memo_plugin.hosts.qwen.reader import Reader

    if log.path is not None and log.session:
        yield Reader(log.session).read(log, log.path, cursor)


def tail(log: Log, now: int) -> Tail:
    from memo_plugin.hosts.qwen import caller

    return caller.tail(log, now)


def _moved_home() -> list[Path]:
    """``QWEN_HOME`` moves the settings, and the logs with them unless those have their own."""
    return [Path(home)] if (home := os.environ.get("QWEN_HOME")) else []


SOURCE = Source(
    name="qwen",
    folder="~/.qwen",
    variable="QWEN_RUNTIME_DIR",
    more_folders=_moved_home,
    logs=logs,
    read=read,
    resume=("qwen", "--resume", "{id}"),
    detector=Detector(tail=tail),
)
