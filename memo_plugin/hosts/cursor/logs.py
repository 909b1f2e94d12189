"""Cursor's chats on disk: in the editor's database, and in ``projects/*/agent-transcripts``.

The two share ids. Only the database has times and results, so a chat that it holds is read from it.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from memo_plugin.hosts.readers.folders import applications, log_of, walk
from memo_plugin.model import Json, Log, Source, Transcript

_DATABASE = "state.vscdb"


def logs(folder: Path) -> list[Log]:
    """``folder`` is either Cursor's own, or the editor's ``globalStorage``."""
    if _DATABASE in os.listdir(folder):
        from memo_plugin.hosts.cursor import database

        return database.logs(folder / _DATABASE)
    found = _transcripts(folder / "projects")
    if found and (path := _storage() / _DATABASE).exists():
        from memo_plugin.hosts.cursor import database

        for id in database.holding(path, found):
            del found[id]
    return list(found.values())


def read(log: Log, cursor: Json) -> Iterator[Transcript]:
    from memo_plugin.hosts.cursor import chats, transcripts

    if log.path is not None:
        reader = chats if log.path.name == _DATABASE else transcripts
        yield reader.read(log.path, log, cursor)


def _transcripts(projects: Path) -> dict[str, Log]:
    """A chat that was opened in several projects has a file in each, and the newest counts."""
    found: dict[str, Log] = {}
    for project in os.listdir(projects):
        for entry in walk(projects / project / "agent-transcripts"):
            id, suffix = os.path.splitext(entry.name)
            log = log_of(entry, id) if suffix == ".jsonl" and not id.startswith(".") else None
            if log and (id not in found or found[id].modified < log.modified):
                log.session, found[id] = id, log
    return found


def _storage() -> Path:
    return applications() / "Cursor" / "User" / "globalStorage"


SOURCE = Source(
    name="cursor",
    folder="~/.cursor",
    variable="CURSOR_CONFIG_DIR",
    more_folders=lambda: [_storage()],
    logs=logs,
    read=read,
    resume=("cursor-agent", "--resume", "{id}"),
)
