"""Where Aider keeps its history: one Markdown file at the top of each working tree."""

import os
from collections.abc import Iterator
from pathlib import Path

from memo_plugin.hosts.readers.folders import log_of
from memo_plugin.model import Json, Log, Source, Transcript

_NAME = ".aider.chat.history.md"


def _logs(path: Path) -> list[Log]:
    """This source's "folder" is the file itself, since that is what Aider's variable names."""
    os.stat(path)
    log = log_of(path, str(path))
    return [log] if log else []


def _read(log: Log, cursor: Json) -> Iterator[Transcript]:
    from memo_plugin.hosts.aider.reader import read

    assert log.path
    # A file that was moved elsewhere does not tell which project it is about.
    return read(log, log.path, cursor, str(log.path.parent) if log.path.name == _NAME else None)


SOURCE = Source(
    name="aider",
    folder=f"~/{_NAME}",
    variable="AIDER_CHAT_HISTORY_FILE",
    in_project=_NAME,
    logs=_logs,
    read=_read,
    # The file goes with a clone or a worktree, or by `git clean`, when nobody means to forget.
    expires=True,
    resume=("aider", "--restore-chat-history"),
)
