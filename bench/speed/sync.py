"""A first sync: of real logs, until the newest can be searched, and of many logs against few."""

import json
import os
import tarfile
import uuid
from argparse import ArgumentParser, Namespace
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import orjson

from bench.recall import coding
from bench.speed import phases
from memo_plugin.app import Engine
from memo_plugin.model import Json

TARGET_SHARE = 1 / 20
TARGET_MB = 150
TARGET_GROWTH = 1.5
FEW, MANY = 500, 5000
_MONTH_SECONDS = 30 * 86_400
_START = datetime(2026, 1, 1, tzinfo=UTC).timestamp()


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the folder that holds coding/history.tar.xz")
    parser.add_argument("--rounds", type=int, default=3, help="the quickest of these counts")


def _parse(logs: Path) -> Json:
    start = perf_counter()
    for path in logs.rglob("*.jsonl"):
        with path.open("rb") as file:
            for line in file:
                orjson.loads(line)
    return {"seconds": perf_counter() - start}


def _sync(logs: Path) -> Json:
    """``first`` is when the index first held messages. They must then be found by a search."""
    first: list[float] = []
    with TemporaryDirectory() as folder, coding.opened(Path(folder, "home"), logs) as memo:

        def watch(done: int, total: int) -> None:
            nonlocal start
            if not first and engine.history.index.manifest().end:
                first.append(perf_counter() - start)
                if not memo.call("memo_search", {"scope": "all"})["sessions"]:
                    raise SystemExit("The index held messages, but a search found none.")
                start = perf_counter() - first[0]  # the search is no part of the sync

        start = perf_counter()
        with Engine(Path(folder, "home")) as engine:
            report = engine.sync(progress=watch)
        seconds = perf_counter() - start
    if report["warnings"] or report["sessions"] != len(list(logs.rglob("*.jsonl"))):
        raise SystemExit(f"The sync did not store every log, so its time means nothing: {report}")
    return {"seconds": seconds, "first": first[0]}


def write_project(folder: Path, count: int) -> None:
    """Claude Code transcripts of one turn each, spread over a month and dated as their rows."""
    folder.mkdir(parents=True)
    for number in range(count):
        session, time = str(uuid.uuid4()), _START + _MONTH_SECONDS * number / count
        path = folder / f"{session}.jsonl"
        with path.open("w", encoding="utf-8") as file:
            for role in ("user", "assistant"):
                row = {"type": role, "uuid": str(uuid.uuid4()), "sessionId": session}
                row |= {"cwd": "/shop", "timestamp": datetime.fromtimestamp(time, UTC).isoformat()}
                said = {"role": role, "content": f"Move queue {number} to the ledger's database"}
                print(json.dumps(row | {"message": said}), file=file)
        os.utime(path, (time, time))


def _ms_per_log(count: int, rounds: int) -> float:
    """Less what a sync of one log takes, which would flatter the larger count."""
    seconds: list[float] = []
    for logs in (1, count + 1):
        with TemporaryDirectory() as folder:
            write_project(Path(folder, "claude-code/projects/shop"), logs)
            seconds.append(min(phases.apart(_sync, Path(folder))["seconds"] for _ in range(rounds)))
    return 1000 * (seconds[1] - seconds[0]) / count


def run(args: Namespace) -> int:
    history = args.data / "coding/history.tar.xz"
    if not history.is_file():
        raise SystemExit(f"{history} is missing. Give the folder that holds coding/.")
    with TemporaryDirectory() as folder:
        with tarfile.open(history) as archive:
            archive.extractall(folder, filter="data")
        logs = Path(folder)
        pairs = [(phases.apart(_sync, logs), _parse(logs)) for _ in range(args.rounds)]
    ours, theirs = (min(one["seconds"] for one in side) for side in zip(*pairs, strict=True))
    ratio, peak = ours / theirs, max(synced["peak_mb"] or 0 for synced, _ in pairs)
    print(f"First sync {ours:.2f} s, orjson {theirs:.2f} s: {ratio:.1f} times, in {peak:.0f} MB.")
    print(f"The target is at most {TARGET_MB} MB.")
    first = min(synced["first"] for synced, _ in pairs)
    print(f"The newest sessions can be searched after {first:.2f} s: 1/{ours / first:.0f} of it.")
    print(f"The target is at most 1/{1 / TARGET_SHARE:.0f}.")
    few, many = _ms_per_log(FEW, args.rounds), _ms_per_log(MANY, args.rounds)
    print(f"A log among {MANY} {many:.2f} ms, among {FEW} {few:.2f} ms: {many / few:.2f} times.")
    print(f"The target is at most {TARGET_GROWTH}.")
    return int(first / ours > TARGET_SHARE or peak > TARGET_MB or many / few > TARGET_GROWTH)
