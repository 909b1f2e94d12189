"""``python -m bench recall``: how often each system finds the session that holds the answer."""

import json
import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from bench.recall import report
from bench.recall.report import Json
from bench.recall.sets import SETS, Trial, trials
from bench.recall.systems import Config, Outcomes, ask_memo, ask_peer

_PEERS = ("fts5", "bm25s", "tantivy")
_SYSTEMS = ("memo", "df-proxy", *_PEERS)
_REPORTED = ("longmemeval", "pooled", "locomo", "locomo-zh")

Task = Callable[[], Outcomes]


def declare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("data", type=Path, nargs="?", default=Path(), help="folder of longmemeval/ and locomo/")
    add(
        "--longmemeval",
        type=Path,
        metavar="FILE",
        help="upstream's S or M file. Only the set longmemeval runs, unless --sets names more",
    )
    add("--sets", nargs="+", choices=SETS, metavar="SET", help=f"of: {', '.join(SETS)}")
    add(
        "--systems",
        nargs="+",
        choices=_SYSTEMS,
        default=_SYSTEMS,
        metavar="SYSTEM",
        help=f"of: {', '.join(_SYSTEMS)}",
    )
    add(
        "--limit",
        type=_positive,
        metavar="N",
        help="only the first N haystacks, and the first N questions of each conversation",
    )
    add("--without", action="append", default=[], metavar="SIGNAL", help="switch off; repeatable")
    add("--ablate", action="store_true", help="also run Memo with each signal off in turn")
    add("--misses", action="store_true", help="list the first system's misses at rank 1")
    add("--json", type=Path, metavar="FILE", help="write every score, with both runs of each peer")
    add("--chart", type=Path, metavar="FILE.svg", help="draw hit@1")
    add(
        "--jobs", type=_positive, default=min(8, os.cpu_count() or 1), metavar="N", help="processes"
    )


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def run(args: Namespace) -> None:
    paths, configs = _paths(args), _configs(args)
    for output in filter(None, (args.json, args.chart)):
        output.parent.mkdir(parents=True, exist_ok=True)
    peers, sets = [name for name in _PEERS if name in args.systems], {}
    for name, path in paths.items():
        outcomes, parts = measure(trials(SETS[name], path, args.limit), configs, peers, args.jobs)
        if not any(outcomes.values()):
            raise SystemExit(f"{path} holds no questions. Is it in upstream's format?")
        sets[name] = {"file": path.name} | report.summarize(outcomes, parts)
        if args.misses:
            sets[name]["misses"] = report.misses(outcomes[_lead(sets[name])])
        print(report.markdown(name, sets[name]), flush=True)
    if args.json:
        text = json.dumps({"limit": args.limit, "sets": sets}, ensure_ascii=False, indent=1)
        args.json.write_text(text + "\n", encoding="utf-8")
    if args.chart:
        from bench.recall.chart import draw

        draw(sets, args.chart)


def _lead(summary: Json) -> str:
    return next(iter(summary["reported"].values()))


def _paths(args: Namespace) -> dict[str, Path]:
    # Pooling holds a whole file in memory, which is too much to do unasked with M.
    names = args.sets or (["longmemeval"] if args.longmemeval else _REPORTED)
    given = dict.fromkeys(("longmemeval", "pooled"), args.longmemeval)
    paths = {name: given.get(name) or SETS[name].path(args.data) for name in names}
    for name, path in paths.items():
        if not path.is_file():
            raise SystemExit(f"The set {name} needs {path}. Put it there, or choose other --sets.")
    return paths


def _configs(args: Namespace) -> dict[str, Config]:
    configs: dict[str, Config] = {}
    if "memo" in args.systems:
        for off in _switched_off(args.without, args.ablate):
            name = f"memo without {', '.join(off)}" if off else "memo"
            configs[name] = {"disabled_signals": off} if off else {}
    elif args.without or args.ablate:
        raise SystemExit("--without and --ablate change Memo's ranker. Add memo to --systems.")
    if "df-proxy" in args.systems:
        configs["df-proxy"] = {"ranker": "df-proxy"}
    return configs


def _switched_off(without: list[str], ablate: bool) -> list[list[str]]:
    """The signals that are off in each run of Memo."""
    if not without and not ablate:
        return [[]]
    from memo_plugin.rank.weights import WEIGHTS

    if unknown := [name for name in without if name not in WEIGHTS]:
        raise SystemExit(f"There is no signal {unknown[0]}. The signals: {', '.join(WEIGHTS)}.")
    return [without, *([*without, name] for name in WEIGHTS if ablate and name not in without)]


def measure(
    chosen: Iterable[Trial], configs: dict[str, Config], peers: list[str], jobs: int = 1
) -> tuple[Outcomes, dict[str, str]]:
    """Every system's outcomes, and the part of each history that has one."""
    outcomes: Outcomes = {}
    parts: dict[str, str] = {}

    def tasks() -> Iterator[Task]:
        for trial in chosen:
            if trial.part:
                parts[trial.history.name] = trial.part
            if configs:
                yield partial(ask_memo, trial, configs)
            yield from (partial(ask_peer, trial, name) for name in peers)

    for result in _results(tasks(), jobs):
        for name, answers in result.items():
            outcomes.setdefault(name, []).extend(answers)
    return outcomes, parts


def _results(tasks: Iterator[Task], jobs: int) -> Iterator[Outcomes]:
    """In order. ``Executor.map`` would read every task at once, and so all of LongMemEval-M."""
    if jobs == 1:
        yield from (task() for task in tasks)
        return
    # A forked child could inherit a lock that one of tantivy's threads holds.
    with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
        waiting: deque[Future[Outcomes]] = deque()
        for task in tasks:
            waiting.append(pool.submit(task))
            if len(waiting) > 4 * jobs:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
