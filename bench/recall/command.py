"""``python -m bench recall``: how often each system finds the session that holds the answer."""

import json
import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from bench.recall import coding, coding_report, coding_systems, report
from bench.recall.report import Json
from bench.recall.sets import SETS, Trial, trials
from bench.recall.systems import Config, Outcomes, ask_memo, ask_peer, with_meaning
from bench.recall.tasks import Task, gathered

_PEERS = ("fts5", "bm25s", "tantivy")
_SYSTEMS = ("memo", "df-proxy", *_PEERS)
_REPORTED = ("longmemeval", "pooled", "locomo", "locomo-zh")
_SETS = (*SETS, "coding")


def declare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "data",
        type=Path,
        nargs="?",
        default=Path(),
        help="folder of longmemeval/, locomo/ and coding/",
    )
    add(
        "--longmemeval",
        type=Path,
        metavar="FILE",
        help="upstream's S or M file. Only the set longmemeval runs, unless --sets names more",
    )
    add(
        "--coding",
        type=Path,
        metavar="DIR",
        help="another history, laid out like coding/. Only that set runs, unless --sets names more",
    )
    add("--sets", nargs="+", choices=_SETS, metavar="SET", help=f"of: {', '.join(_SETS)}")
    add(
        "--systems",
        nargs="+",
        choices=(*_SYSTEMS, "meaning"),
        default=_SYSTEMS,
        metavar="SYSTEM",
        help=f"of: {', '.join(_SYSTEMS)}, and meaning, which is slow and runs only if named",
    )
    add(
        "--limit",
        type=_positive,
        metavar="N",
        help="only the first N haystacks, and N questions of each conversation or coding kind",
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
    sets: dict[str, Json] = {}
    for name, path in paths.items():
        if name != "coding":
            sets[name] = _chat(name, path, configs, args)
            print(report.markdown(name, sets[name]), flush=True)
        elif configs or "fts5" in args.systems:
            sets[name] = _coding(path, configs, args)
            print(coding_report.markdown(sets[name]), flush=True)
    if not sets:
        raise SystemExit("The set coding is for memo, df-proxy and fts5. Add one to --systems.")
    if args.json:
        text = json.dumps({"limit": args.limit, "sets": sets}, ensure_ascii=False, indent=1)
        args.json.write_text(text + "\n", encoding="utf-8")
    if args.chart:
        from bench.recall.chart import draw

        draw(_charted(sets), args.chart)


def _chat(name: str, path: Path, configs: dict[str, Config], args: Namespace) -> Json:
    peers = [peer for peer in _PEERS if peer in args.systems]
    outcomes, parts = measure(trials(SETS[name], path, args.limit), configs, peers, args.jobs)
    if not any(outcomes.values()):
        raise SystemExit(f"{path} holds no questions. Is it in upstream's format?")
    summary = {"file": path.name} | report.summarize(outcomes, parts)
    if args.misses:
        summary["misses"] = report.misses(outcomes[_lead(summary)])
    return summary


def _coding(folder: Path, configs: dict[str, Config], args: Namespace) -> Json:
    every = coding.questions(folder)
    if not any(question.gold for question in every):
        raise SystemExit(f"{folder} holds no questions that have an answer.")
    half_of = {each.id: half for half, part in coding.split(every).items() for each in part}
    asked = list(coding_systems.first_of_each_kind(every, args.limit))
    fts5 = "fts5" in args.systems
    outcomes, sizes = coding_systems.measure(folder, asked, configs, fts5, args.jobs)
    summary = {"file": folder.resolve().name} | coding_report.summarize(outcomes, half_of, sizes)
    if args.misses:
        summary["misses"] = report.misses(coding_report.answerable(outcomes[_lead(summary)]))
    return summary


def _charted(sets: dict[str, Json]) -> dict[str, Json]:
    """The coding set has other systems than the chat sets, so it is drawn only when alone."""
    return {name: summary for name, summary in sets.items() if name != "coding"} or sets


def _lead(summary: Json) -> str:
    return next(iter(summary["reported"].values()))


def _paths(args: Namespace) -> dict[str, Path]:
    folder = args.coding or args.data / "coding"
    # Pooling holds a whole file in memory, which is too much to do unasked with M.
    named = [name for name in ("longmemeval", "coding") if getattr(args, name)]
    names = args.sets or named or [*_REPORTED, *(["coding"] if folder.is_dir() else [])]
    given = dict.fromkeys(("longmemeval", "pooled"), args.longmemeval) | {"coding": folder}
    paths = {name: given.get(name) or SETS[name].path(args.data) for name in names}
    for name, path in paths.items():
        for file in [path / each for each in coding.FILES] if name == "coding" else [path]:
            if not file.is_file():
                raise SystemExit(
                    f"The set {name} needs {file}. Put it there, or choose other --sets."
                )
    return paths


def _configs(args: Namespace) -> dict[str, Config]:
    configs: dict[str, Config] = {}
    if "memo" in args.systems:
        for off in _switched_off(args.without, args.ablate):
            name = f"memo without {', '.join(off)}" if off else "memo"
            configs[name] = {"disabled_signals": off} if off else {}
    elif args.without or args.ablate:
        raise SystemExit("--without and --ablate change Memo's ranker. Add memo to --systems.")
    if "meaning" in args.systems:
        configs["memo, meaning"] = with_meaning() | {"disabled_signals": args.without}
    if "df-proxy" in args.systems:
        configs["df-proxy"] = {"ranker": "df-proxy"}
    return configs


def _switched_off(without: list[str], ablate: bool) -> list[list[str]]:
    """The signals that are off in each run of Memo."""
    if not without and not ablate:
        return [[]]
    from memo_plugin.rank.weights import PASSAGE, SESSION

    names = SESSION | PASSAGE
    if unknown := [name for name in without if name not in names]:
        raise SystemExit(f"There is no signal {unknown[0]}. The signals: {', '.join(names)}.")
    return [without, *([*without, name] for name in names if ablate and name not in without)]


def measure(
    chosen: Iterable[Trial], configs: dict[str, Config], peers: list[str], jobs: int = 1
) -> tuple[Outcomes, dict[str, str]]:
    """Every system's outcomes, and the part of each history that has one."""
    parts: dict[str, str] = {}

    def tasks() -> Iterator[Task]:
        for trial in chosen:
            if trial.part:
                parts[trial.history.name] = trial.part
            if configs:
                yield partial(ask_memo, trial, configs)
            yield from (partial(ask_peer, trial, name) for name in peers)

    return gathered(tasks(), jobs), parts
