"""Tasks on disk: ``tasks/<id>/api_conversation_history.json`` in an extension's storage."""

from collections.abc import Iterator
from pathlib import Path

from memo_plugin.hosts.readers.folders import editor_profiles, entries, log_of
from memo_plugin.model import Json, Log, Transcript

HISTORY = "api_conversation_history.json"


def storages(extension: str) -> list[Path]:
    """Where an extension would keep its files in each edition of VS Code."""
    return [profile / "globalStorage" / extension for profile in editor_profiles()]


def logs(storage: Path) -> Iterator[Log]:
    for task in entries(storage / "tasks"):
        if log := log_of(Path(task.path, HISTORY), f"tasks/{task.name}"):
            log.session = task.name
            yield log


def read(log: Log, cursor: Json) -> Iterator[Transcript]:
    from memo_plugin.hosts.cline.task_reader import transcript

    if log.path is not None:
        yield transcript(log, log.path, cursor)
