"""A new member's first sync against a local import, and a sync with nothing new at two sizes.

Every member is a real home that imports its part of the history and shares it with `memo team`.
"""

import io
import json
import os
import subprocess
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack, chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from unittest.mock import patch

from bench import postgres
from bench.recall import data
from bench.recall.data import Session
from bench.recall.sets import SETS
from bench.speed.history import generate
from bench.speed.phases import Json, apart
from memo_plugin import Memo
from memo_plugin.cli import main

TARGET_RATIO, TARGET_MB = 1.5, 400
#: "The same" cost, with room for a machine's noise.
TARGET_IDLE = 1.25
_IDLE_ROUNDS = 41


def declare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("data", type=Path, help="folder of longmemeval/")
    add("--members", type=int, default=20)
    add("--messages", type=int, default=500_000)
    add("--chars", type=int, default=300, help="messages are cut to this length (default: 300)")


def _memo(folder: Path, *words: object) -> Json:
    """Run a command in a member's clone."""
    printed, said = io.StringIO(), io.StringIO()
    with chdir(folder / "shop"), redirect_stdout(printed), redirect_stderr(said):
        status = main([*map(str, words), "--json", "--home", str(folder / "home")])
    if status:
        raise SystemExit(f"memo {words[0]} failed: {said.getvalue()[-500:]}")
    return json.loads(printed.getvalue())


def _member(work: Path, owner: str, team: str, name: str) -> Path:
    folder = work / team / name
    subprocess.run(["git", "init", "-q", folder / "shop"], check=True)
    remote = ["git", "remote", "add", "origin", "https://example.test/shop.git"]
    subprocess.run(remote, cwd=folder / "shop", check=True)
    _memo(folder, "team", "init", owner, "--name", team)
    _memo(folder, "team", "join", _memo(folder, "team", "invite", owner, team, name)["url"])
    return folder


def _write(sessions: list[Session], folder: Path, chars: int) -> Path:
    with (folder / "history.jsonl").open("w", encoding="utf-8") as file:
        for session in sessions:
            head = {"session": session.id, "time": session.time.isoformat()}
            head["cwd"] = str(folder / "shop")
            for role, text in session.messages:
                print(json.dumps(head | {"role": role, "text": text[:chars]}), file=file)
    return folder / "history.jsonl"


def _timed(folder: Path, *words: object) -> Json:
    start = perf_counter()
    _memo(folder, *words)
    return {"seconds": perf_counter() - start, "messages": _memo(folder, "stats")["messages"]}


def _send(folder: Path) -> None:
    """Share, but receive nothing: twenty replicas would only make the setting up take longer."""
    with patch("memo_plugin.team.sync.Exchange._receive"):
        _memo(folder, "team", "share", "--sessions", "--yes")


def _fill(work: Path, owner: str, team: str, sessions: list[Session], args: Namespace) -> None:
    for number in range(args.members):
        folder = _member(work, owner, team, f"member{number}")
        _memo(folder, "import", _write(sessions[number :: args.members], folder, args.chars))
        _send(folder)


def _idle(folders: list[Path]) -> Iterator[float]:
    """The homes take turns, so that a slow moment falls on each."""
    with ExitStack() as stack:
        memos = [stack.enter_context(Memo(folder / "home")) for folder in folders]
        times: list[list[float]] = [[] for _ in memos]
        for _ in range(_IDLE_ROUNDS):
            for memo, taken in zip(memos, times, strict=True):
                start = perf_counter()
                if warnings := memo.sync()["warnings"]:
                    raise SystemExit(warnings[0])
                taken.append(1000 * (perf_counter() - start))
    return map(median, times)


def run(args: Namespace) -> int:
    binaries = postgres.find_binaries()
    if binaries is None:
        raise SystemExit("This needs PostgreSQL's server programs.")
    real = data.pooled(data.longmemeval(SETS["pooled"].path(args.data))).sessions
    sessions = list(generate(real, args.messages))
    share = "team", "share", "--sessions", "--yes"
    with (
        TemporaryDirectory() as folder,
        postgres.running(binaries) as server,
        # A sync reads the hosts' logs, so it must not see the user's.
        patch.dict(os.environ, {"HOME": folder, "PATH": os.environ["PATH"]}, clear=True),
    ):
        work, owners = Path(folder), [server.database(), server.database()]
        _fill(work, owners[0], "small", sessions[::10], args)
        _fill(work, owners[1], "large", sessions, args)
        small = _member(work, owners[0], "small", "new")
        _memo(small, *share)
        large, alone = (_member(work, owners[1], "large", name) for name in ("new", "alone"))
        synced = apart(_timed, large, *share)
        imported = apart(_timed, alone, "import", _write(sessions, alone, args.chars))
        idle_small, idle_large = _idle([small, large])
    if synced["messages"] != imported["messages"]:
        raise SystemExit(f"The new member has {synced['messages']:,} of {imported['messages']:,}.")
    ratio, growth = synced["seconds"] / imported["seconds"], idle_large / idle_small
    print(f"{args.members} members share {synced['messages']:,} messages.")
    print(
        f"A first sync {synced['seconds']:.1f} s, an import {imported['seconds']:.1f} s:", end=" "
    )
    print(f"{ratio:.2f} times, in {synced['peak_mb']:.0f} MB.")
    print(f"Nothing new: {idle_large:.1f} ms, and {idle_small:.1f} at a tenth: {growth:.2f} times.")
    print(f"The targets are at most {TARGET_RATIO} times, {TARGET_MB} MB and {TARGET_IDLE} times.")
    return int(ratio > TARGET_RATIO or synced["peak_mb"] > TARGET_MB or growth > TARGET_IDLE)
