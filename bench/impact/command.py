"""``python -m bench impact WORK_DIR``: how complete, exact and fast ``memo_impact`` is."""

import argparse
import json
import linecache
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.impact import scoring, speed
from bench.impact.oracles import Place
from bench.impact.packages import PACKAGES, Package, opened
from bench.impact.scoring import Json
from bench.recall.report import table
from memo_plugin import Memo

_MEASURES = {
    "found": "In `callers` or `possible` (target 99)",
    "resolved": "In `callers` (75)",
    "agreed": "`callers` that agree, of all (95)",
    "agreed_of_answered": "Of those answered",
    "confirmed": "Agree or traced, of all",
}
_LEGEND = (
    "Percent (lines). Uses are traced calls in Python, and the compiler's references in "
    "TypeScript. Agreement is with jedi or the compiler. A line for which it has no answer counts "
    'as wrong in "of all", and is left out of "of those answered". Every line that grep finds is '
    "taken as a caller; its agreement is measured on a seeded sample."
)


def declare(parser: argparse.ArgumentParser) -> None:
    names = [*(package.name for package in PACKAGES), "speed"]
    parser.add_argument("work", type=Path, metavar="WORK_DIR", help="keeps sources and oracles")
    parser.add_argument("--only", nargs="+", choices=names, default=names, help="run these parts")
    parser.add_argument("--json", action="store_true", help="print JSON, not Markdown")
    parser.add_argument(
        "--misses",
        action="store_true",
        help="list missed, merely possible and disputed lines, except in held-out packages",
    )


def run(args: argparse.Namespace) -> None:
    work, results = args.work.resolve(), {}
    for package in PACKAGES:
        if package.name in args.only:
            results[package.name] = _measure(package, work, args.misses and not package.held_out)
            if not args.json:
                print(*_accuracy(package, results[package.name]), sep="\n\n", end="\n\n")
    if results and not args.json:
        print(_LEGEND, end="\n\n")
    if "speed" in args.only:
        results["speed"] = speed.measure(speed.assemble(work))
        if not args.json:
            print(*_speed(results["speed"]), sep="\n\n")
    if args.json:
        print(json.dumps(results, indent=2))


def _measure(package: Package, work: Path, with_misses: bool) -> Json:
    with opened(package, work) as (root, oracle), TemporaryDirectory() as home, Memo(home) as memo:
        symbols = scoring.sample(oracle.uses, scoring.SYMBOLS)
        asked = {symbol: scoring.ask_memo(memo, root, symbol) for symbol in symbols}
        words = {symbol: scoring.ask_grep(root, symbol) for symbol in asked}
        systems = {
            "Memo": scoring.score(oracle, asked),
            "git grep -w": scoring.score(oracle, words, scoring.GREP_LINES),
        }
        if oracle.traced:
            systems["jedi"] = scoring.score_judge(oracle, asked)
        result = {
            "version": package.version,
            "held_out": package.held_out,
            "used": len(oracle.uses),
            "asked": len(asked),
            "refused": [symbol for symbol, answer in asked.items() if answer.refused],
            "systems": systems,
        }
        if with_misses:
            result["misses"] = [
                _miss(root, *each) for each in sorted(scoring.misses(oracle, asked))
            ]
    return result


def _miss(root: Path, kind: str, symbol: str, place: Place) -> Json:
    path, line = place
    source = linecache.getline(str(root / path), line).strip()
    return {"kind": kind, "symbol": symbol, "path": path, "line": line, "source": source}


def _share(part: int = 0, whole: int = 0) -> str:
    return f"{100 * part / whole:.1f} ({part:,}/{whole:,})" if whole else ""


def _accuracy(package: Package, result: Json) -> Iterator[str]:
    held_out = ", held out" if package.held_out else ""
    yield f"## {package.name} {package.version} ({package.language}{held_out})"
    yield (
        f"Asked about {result['asked']} of the {result['used']} symbols in use. "
        f"Refused by Memo, and counted as missed: {len(result['refused'])}."
    )
    systems = result["systems"]
    keys = [key for key in _MEASURES if key in systems["Memo"]]
    rows = ([name, *(_share(*row.get(key, ())) for key in keys)] for name, row in systems.items())
    yield table(["System", *map(_MEASURES.get, keys)], rows)
    if misses := result.get("misses"):
        form = "- {kind}: {symbol} at {path}:{line}: `{source}`"
        yield "\n".join(map(form.format_map, misses))


def _speed(result: Json) -> Iterator[str]:
    yield f"## Speed ({result['lines']:,} lines in {result['files']:,} files)"
    ours, theirs = result["indexing"], result["parsing"]
    rows = [
        ["First index", f"{ours:.2f} s", f"parsing, {theirs:.2f} s", f"{ours / theirs:.2f}", "4"]
    ]
    for key in ("median", "p95"):
        ours, theirs, ratio = (result[side][key] for side in ("memo", "grep", "ratio"))
        times = f"{1000 * ours:.0f} ms", f"`git grep -w`, {1000 * theirs:.0f} ms"
        rows.append([f"Warm answer, {key}", *times, f"{ratio:.2f}", "3"])
    yield table(["Measure", "Memo", "Baseline", "Ratio", "Target, at most"], rows)
    yield (
        f"{result['questions']} symbols, each asked once; {result['refused']} more were refused. "
        "Warm ratios are taken symbol by symbol."
    )
