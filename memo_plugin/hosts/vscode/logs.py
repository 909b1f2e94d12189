"""Where VS Code keeps its chats: a file for each, in the storage of the window that it was in."""

import os
from collections.abc import Iterator
from pathlib import Path

from memo_plugin.hosts.readers.folders import editor_editions, entries, log_of
from memo_plugin.model import Json, Log, Source, Transcript


def _logs(user: Path) -> list[Log]:
    os.stat(user)
    folders = [f"{one.path}/chatSessions" for one in entries(user / "workspaceStorage")]
    profiles = [str(user), *(one.path for one in entries(user / "profiles"))]
    folders += [f"{profile}/globalStorage/emptyWindowChatSessions" for profile in profiles]
    found: dict[str, Log] = {}
    for folder in folders:
        # The older .json may stay beside the .jsonl that took its place, which sorts after it.
        for entry in sorted(entries(folder), key=lambda one: one.name):
            session, suffix = os.path.splitext(entry.name)
            if suffix not in (".json", ".jsonl") or not (log := log_of(entry, session)):
                continue
            log.session = session
            # Saving a workspace copies its chats to the new one, where they go on.
            rival = found.get(session)
            if not rival or rival.modified <= log.modified or rival.path == Path(entry.path[:-1]):
                found[session] = log
    return list(found.values())


def _read(log: Log, cursor: Json) -> Iterator[Transcript]:
    from memo_plugin.hosts.vscode.reader import read

    yield read(log, cursor)


SOURCE = Source(
    name="vscode",
    folder="~/.vscode-server/data/User",
    more_folders=editor_editions,
    logs=_logs,
    read=_read,
    # It keeps only a workspace's latest chats.
    expires=True,
)
