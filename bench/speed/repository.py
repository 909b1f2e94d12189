"""A warm search in a history's repository, against the same search outside any repository."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from statistics import median
from time import perf_counter

from bench.answers.scoring import questions
from bench.recall import coding
from bench.speed.phases import Json, apart
from bench.speed.processes import ms_since

TARGET = 2
_WARM_UPS = 5


def declare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("history", type=Path, help="a folder with history.tar.xz and answers.jsonl")
    add("repo", type=Path, help="the history's git repository, which is only read")
    add("--copies", type=int, default=1, help="store each session so many times")


def _searching(home: Path, logs: Path, cwd: Path, scope: str, asked: list[str]) -> Json:
    """Each question is asked once, so that no answer comes from a cache of its own making."""
    times, marked = [], 0
    with coding.opened(home, logs) as memo:
        for text in asked:
            start = perf_counter()
            reply = memo.call("memo_search", {"query": text, "scope": scope}, cwd=cwd)
            times.append(ms_since(start))
            marked += any("landed" in hit for hit in reply["sessions"])
    return {"p50_ms": median(times[_WARM_UPS:]), "marked": marked}


def run(args: Namespace) -> int:
    asked = [one.text for one in questions(args.history) if one.form == "query"]
    with coding.placed(args.history, args.repo, args.copies) as (logs, root):
        home, start = root.parent / "home", perf_counter()
        with coding.opened(home, logs) as memo:
            report = memo.sync()
        print(f"{report['sessions']:,} sessions, synced in {ms_since(start) / 1000:.1f} s.")
        places = [(root, "project"), (root.parent, "all")]
        rounds = [
            [apart(_searching, home, logs, *place, asked) for place in places] for _ in range(3)
        ]
    if not rounds[-1][0]["marked"]:
        raise SystemExit("No hit says whether it landed, so the repository was not used.")
    inside, outside = (median(one["p50_ms"] for one in side) for side in zip(*rounds, strict=True))
    ratio = inside / outside
    print(f"In the repository {inside:.1f} ms, outside {outside:.1f} ms: {ratio:.2f} times.")
    print(f"The target is at most {TARGET}.")
    return int(ratio > TARGET)
