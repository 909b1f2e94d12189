"""A project's coding history: its questions, their two halves, and its logs in a Memo home.

The folder holds ``history.tar.xz`` (``claude-code/`` and ``codex/``), ``sessions.jsonl`` and
``questions.jsonl``.
"""

import json
import os
import re
import shutil
import subprocess
import tarfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from hashlib import blake2b
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from bench.recall.data import Question
from bench.recall.metrics import DEPTH
from memo_plugin import Memo

#: Where the logs of a history say that its repository was.
_RECORDED = re.compile(rb"/work-history/[\w-]+")
_ID = re.compile(rb"(-4[0-9a-f]{3}-[0-9a-f]{4}-|toolu_|msg_)\w\w")
FILES = ("history.tar.xz", "sessions.jsonl", "questions.jsonl")
KINDS = ("why", "commit, no leak", "commit, leak", "error", "blame", "absent")
HALVES = ("tuned", "untouched")


@dataclass(kw_only=True)
class CodingQuestion(Question):
    """``type`` is one of ``KINDS``, and ``gold`` holds threads."""

    id: str
    #: The commit that gave the gold, if one did.
    origin: str | None


def _rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]


def sessions(folder: Path) -> list[dict[str, Any]]:
    """Each session's ``id``, ``host``, ``thread`` and ``file``."""
    return _rows(folder / "sessions.jsonl")


def threads(folder: Path) -> dict[str, str]:
    """The thread of each session. A forked subagent's is the session that it came from."""
    return {row["id"]: row["thread"] for row in sessions(folder)}


def as_threads(found: Iterable[str], thread_of: dict[str, str]) -> list[str]:
    """The threads of the first ten sessions, without repeats."""
    return list(dict.fromkeys(thread_of.get(name, name) for name in list(found)[:DEPTH]))


def questions(folder: Path) -> list[CodingQuestion]:
    thread_of = threads(folder)
    return [
        CodingQuestion(
            text=row["query"],
            type=_kind(row),
            now=datetime.fromisoformat(row["now"]),
            gold={thread_of.get(name, name) for name in row["gold"]},
            id=row["id"],
            origin=row.get("origin"),
        )
        for row in _rows(folder / "questions.jsonl")
    ]


def _kind(row: dict[str, Any]) -> str:
    if row["kind"] != "commit":
        return row["kind"]
    return "commit, leak" if row.get("leak") else "commit, no leak"


def split(asked: list[CodingQuestion]) -> dict[str, list[CodingQuestion]]:
    """The questions of each of ``HALVES``. Pass them all, since a subset splits otherwise.

    The questions of one commit stay together, or tuning on one would give away the others. Each
    such group, largest first, joins the half that has fewer questions of its kinds.
    """
    groups: dict[str, list[CodingQuestion]] = {}
    for question in asked:
        groups.setdefault(question.origin or question.id, []).append(question)
    counts: dict[str, Counter[str]] = {half: Counter() for half in HALVES}
    half_of: dict[str, str] = {}
    for key in sorted(groups, key=lambda key: (-len(groups[key]), blake2b(key.encode()).digest())):
        kinds = [question.type for question in groups[key]]
        loads = {half: sum(counts[half][kind] for kind in kinds) for half in HALVES}
        half_of[key] = min(HALVES, key=loads.__getitem__)
        counts[half_of[key]].update(kinds)
    return {
        half: [each for each in asked if half_of[each.origin or each.id] == half] for half in HALVES
    }


@contextmanager
def unpacked(folder: Path) -> Iterator[Path]:
    """The hosts' logs, in a temporary folder."""
    with TemporaryDirectory(prefix="memo-bench-") as logs:
        with tarfile.open(folder / "history.tar.xz") as archive:
            archive.extractall(logs, filter="data")
        yield Path(logs)


@contextmanager
def placed(folder: Path, repository: Path, copies: int = 1) -> Iterator[tuple[Path, Path]]:
    """The logs, and beside them a temporary clone of their repository, in which they took place."""
    with unpacked(folder) as logs, TemporaryDirectory(prefix="memo-bench-") as scratch:
        root = Path(scratch).resolve() / "copy"
        subprocess.run(["git", "clone", "-q", "--shared", repository.resolve(), root], check=True)
        for log in logs.rglob("*.jsonl"):
            before = log.stat()
            log.write_bytes(_RECORDED.sub(root.as_posix().encode(), log.read_bytes()))
            os.utime(log, ns=(before.st_atime_ns, before.st_mtime_ns))
        for log in list(logs.rglob("*.jsonl")):
            for number in range(1, copies):
                _copy(logs, log, number)
        yield logs, root


def _copy(logs: Path, log: Path, number: int) -> None:
    """The same work again, as another session's. Two characters of every id are changed."""

    def renamed(data: bytes) -> bytes:
        return _ID.sub(lambda start: b"%b%02x" % (start[1], number), data)

    copy = logs / renamed(log.relative_to(logs).as_posix().encode()).decode()
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.write_bytes(renamed(log.read_bytes()))
    shutil.copystat(log, copy)


@contextmanager
def opened(home: Path, logs: Path) -> Iterator[Memo]:
    """A Memo that sees these logs and none of the user's. It changes ``os.environ`` meanwhile."""
    with TemporaryDirectory(prefix="memo-bench-") as empty:
        places = dict.fromkeys(("HOME", "USERPROFILE", "DSH_HOME"), empty)
        places["CLAUDE_CONFIG_DIR"] = str(logs / "claude-code")
        places["CODEX_HOME"] = str(logs / "codex")
        with patch.dict(os.environ, places), Memo(home) as memo:
            yield memo
