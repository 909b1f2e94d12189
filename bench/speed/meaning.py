"""What meaning costs, beside the default, on the pooled history."""

from argparse import ArgumentParser, Namespace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.recall import data, report
from bench.recall.sets import SETS
from bench.recall.systems import Config, configure, with_meaning
from bench.speed import phases
from bench.speed.phases import Json

_WARM_UP = 5
#: The most that each figure may be.
TARGETS = {
    "Warm search, over the default's": 60,
    "Import, over the default's": 2,
    "Peak memory, MB": 450,
    "Vectors, over the text": 0.5,
}


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("--limit", type=int, metavar="N", help="pool only the first N haystacks")


def _serving(home: Path, file: Path, questions: list[data.Question]) -> Json:
    """A host's process both imports and searches, so its memory is measured over both."""
    imported = phases.importing("memo", home, file)
    return imported | phases.searching("memo", home, questions[:_WARM_UP], questions)


def _measure(config: Config, file: Path, questions: list[data.Question]) -> Json:
    with TemporaryDirectory(prefix="memo-bench-") as folder:
        home = Path(folder)
        configure(home, config)
        figures = phases.apart(_serving, home, file, questions)
        return figures | {"vectors": sum(one.stat().st_size for one in home.glob("vectors/*"))}


def run(args: Namespace) -> int:
    config = with_meaning()
    history = data.pooled(islice(data.longmemeval(SETS["pooled"].path(args.data)), args.limit))
    size = sum(len(text.encode()) for one in history.sessions for _, text in one.messages)
    with TemporaryDirectory(prefix="memo-bench-") as folder:
        file = Path(folder, "history.jsonl")
        data.write_import(history.sessions, file)
        default, meaning = (_measure(each, file, history.questions) for each in ({}, config))
    keys = ("p50_ms", "p95_ms", "seconds", "peak_mb")
    rows = [
        [name, *(f"{figures[key] or 0:.1f}" for key in keys)]
        for name, figures in (("memo", default), ("memo, meaning", meaning))
    ]
    print(f"{size / 1e6:.1f} MB of text, {meaning['vectors'] / 1e6:.1f} MB of vectors.\n")
    print(report.table(["System", "Search p50, ms", "p95, ms", "Import, s", "Peak MB"], rows))
    measured = (
        meaning["p50_ms"] / default["p50_ms"],
        meaning["seconds"] / default["seconds"],
        meaning["peak_mb"] or 0,
        meaning["vectors"] / size,
    )
    results = list(zip(TARGETS, measured, TARGETS.values(), strict=True))
    rows = [[name, f"{value:.2f}", str(most)] for name, value, most in results]
    print("\n" + report.table(["Figure", "Measured", "At most"], rows))
    return int(any(value > most for _, value, most in results))
