"""What Codex keeps beside its rollouts: the threads' names, and which threads it imported."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import msgspec

from memo_plugin.hosts.readers.fields import moment
from memo_plugin.model import Origin


class Title(NamedTuple):
    """A thread's name, and the times between which it was given."""

    text: str
    after: int | None
    before: int


class _Name(msgspec.Struct):
    id: str
    thread_name: str
    updated_at: object = None


class _Import(msgspec.Struct):
    source_path: str = ""
    imported_thread_id: str = ""


class _Imports(msgspec.Struct):
    records: list[_Import] = []


def titles(folder: Path) -> dict[str, Title]:
    path = folder / "session_index.jsonl"
    with suppress(OSError):
        stat = path.stat()
        return _read_titles(path, stat.st_size, stat.st_mtime_ns)
    return {}


@lru_cache(maxsize=4)
def _read_titles(path: Path, size: int, modified: int) -> dict[str, Title]:
    decode, found = msgspec.json.Decoder(_Name).decode, {}
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for line in file:
            try:
                name = decode(line)
            except (msgspec.DecodeError, RecursionError):
                continue
            time = moment(name.updated_at)
            found[name.id] = Title(name.thread_name.strip(), time, time or modified // 10**6)
    return found


def imports(folder: Path) -> dict[str, Origin]:
    """By thread, the session of Claude Code that it is a copy of."""
    path = folder / "external_agent_session_imports.json"
    with suppress(OSError, ValueError, msgspec.DecodeError, RecursionError):
        stat = path.stat()
        return _read_imports(path, stat.st_size, stat.st_mtime_ns)
    return {}


@lru_cache(maxsize=4)
def _read_imports(path: Path, size: int, modified: int) -> dict[str, Origin]:
    return {
        # A Windows path takes either separator.
        one.imported_thread_id: Origin(
            source="claude-code", session=PureWindowsPath(one.source_path).stem
        )
        for one in msgspec.json.decode(path.read_bytes(), type=_Imports).records
    }
