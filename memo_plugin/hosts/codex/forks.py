"""Places a Codex rollout among the others: whose subagent it is, and whose turns it copied."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from memo_plugin.hosts.codex.reader import Reader
from memo_plugin.hosts.readers.fields import moment, string
from memo_plugin.hosts.readers.jsonl import first_row
from memo_plugin.model import Json, Origin

#: The rollouts on disk, by thread.
Threads = dict[str, list[Path]]


class _Header(NamedTuple):
    cwd: str | None = None
    created: int | None = None
    parent: str | None = None
    forked: str | None = None
    #: The ordinal of a subagent's first record of its own.
    start: int = 0
    #: The host runs the thread for itself, over copies of other threads.
    chore: bool = False
    review: bool = False
    #: What a subagent was called. Its task is encrypted, so it has no prompt to take a title from.
    name: str | None = None
    remote: str | None = None
    branch: str | None = None
    commit: str | None = None


class _Marks(Reader):
    """Collects the marks by which a copy of a rollout's messages would be known."""

    def __init__(self, path: Path, found: set[str]) -> None:
        super().__init__(path, "")
        self._found = found

    def has_original(self, *marks: str | None) -> bool:
        self._found.update(filter(None, marks))
        return True


def reader(path: Path, key: str, threads: Callable[[], Threads]) -> Reader:
    header, threads = _header(path), cache(threads)
    thread, _, reverted = key.partition("_")

    def originals() -> set[str]:
        paths = _origins(path, header.forked, threads()) if header.forked else []
        if reverted:
            paths += [other for other in threads().get(thread, ()) if other.name < path.name]
        found: set[str] = set()
        for other in paths:
            with suppress(OSError):
                for _ in _Marks(other, found).read(other, {}):
                    pass
        return found

    rows = Reader(path, thread, originals)
    rows.root, rows.created, rows.parent = header.cwd, header.created, header.parent
    rows.remote, rows.commit, rows.first_branch = header.remote, header.commit, header.branch
    rows.chore, rows.review = header.chore, header.review
    rows.entitle(header.name or "", header.created)
    if header.forked:
        rows.descend_from(Origin(session=header.forked))
        rows.orphan = header.forked not in threads()
    if header.start and (header.forked or header.parent) in threads():
        rows.start = header.start
    return rows


def _origins(path: Path, forked: str, threads: Threads) -> list[Path]:
    """Without the original, the earliest of its forks keeps the turns that they share."""
    if forked in threads:
        return [other for other in threads[forked] if other != path]
    siblings = []
    for other in (other for paths in threads.values() for other in paths):
        with suppress(OSError):
            if other.name < path.name and _header(other).forked == forked:
                siblings.append(other)
    return siblings


def _header(path: Path) -> _Header:
    stat = path.stat()
    return _read_header(path, stat.st_size, stat.st_mtime_ns)


@lru_cache(maxsize=8192)
def _read_header(path: Path, *_version: int) -> _Header:
    match first_row(path):
        case {"type": "session_meta", "payload": dict(meta)}:
            return _described(meta)
    return _Header()


def _described(meta: Json) -> _Header:
    parent, start = meta.get("parent_thread_id"), meta.get("subagent_history_start_ordinal")
    chore, git = False, meta["git"] if isinstance(meta.get("git"), dict) else {}
    match meta.get("source"):
        case {"subagent": {"thread_spawn": {"parent_thread_id": str(spawner)}}}:
            parent = parent or spawner
        case {"subagent": "compact" | "memory_consolidation" | {"other": "guardian"}}:
            chore = True
    return _Header(
        cwd=string(meta.get("cwd")),
        created=moment(meta.get("timestamp")),
        parent=string(parent),
        forked=string(meta.get("forked_from_id")),
        start=start if isinstance(start, int) else 0,
        chore=chore,
        review=meta.get("source") == {"subagent": "review"},
        name=(string(meta.get("agent_path")) or "").rpartition("/")[2] if parent else None,
        remote=string(git.get("repository_url")),
        branch=string(git.get("branch")),
        commit=string(git.get("commit_hash")),
    )
