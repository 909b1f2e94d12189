"""Claude Code's logs on disk: ``projects/<project>/<id>.jsonl``, and ``<id>/subagents/``."""

import os
from collections.abc import Iterator
from pathlib import Path

from memo_plugin.hosts.claude_code import caller
from memo_plugin.hosts.readers.folders import entries, is_folder, log_of, walk
from memo_plugin.model import Detector, Json, Log, Source, Transcript


def logs(folder: Path) -> list[Log]:
    """List the transcripts without opening one. A log's key is its path below ``projects``."""
    root = os.path.join(folder, "projects")
    found = (
        log_of(entry, entry.path[len(root) + 1 :].replace(os.sep, "/"))
        for project in os.listdir(root)
        for entry in _transcripts(os.path.join(root, project))
    )
    listed = [log for log in found if log]
    for log in listed:
        name = log.key.rpartition("/")[2].removesuffix(".jsonl")
        log.session = None if name.startswith("agent-") else name
    return listed


def read(log: Log, cursor: Json) -> Iterator[Transcript]:
    from memo_plugin.hosts.claude_code.reader import Reader

    if log.path is not None:
        # <project>/<session>/subagents/...
        parts = log.key.split("/")
        yield from Reader(log.path, parts[1] if len(parts) > 3 else None).read(log.path, cursor)


def _transcripts(project: str) -> Iterator[os.DirEntry[str]]:
    for entry in entries(project):
        if entry.name.endswith(".jsonl") and not entry.name.startswith("."):
            yield entry
        elif is_folder(entry):
            for inner in walk(os.path.join(entry.path, "subagents")):
                if inner.name.startswith("agent-") and inner.name.endswith(".jsonl"):
                    yield inner


SOURCE = Source(
    name="claude-code",
    folder="~/.claude",
    variable="CLAUDE_CONFIG_DIR",
    logs=logs,
    read=read,
    version=4,
    expires=True,
    resume=("claude", "--resume", "{id}"),
    detector=Detector(
        tail=caller.tail, call_id=caller.call_id, project_variable="CLAUDE_PROJECT_DIR"
    ),
)
