"""``python -m bench impact WORK_DIR``: how complete, exact and fast ``memo_impact`` is."""

import argparse
import json
import linecache
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.impact import coverage, scoring, speed
from bench.impact.oracles import Oracle, Place
from bench.impact.packages import PACKAGES, Package, lacking, opened, versioned
from bench.impact.scoring import Answer, Json
from bench.recall.report import table
from memo_plugin import Memo

_MEASURES = {
    "found": "In `callers` or `possible` (target 100)",
    "resolved": "In `callers` (85)",
    "agreed": "`callers` that agree, of all (95)",
    "agreed_of_answered": "Of those answered",
    "confirmed": "Agree or traced, of all",
}
_COVERAGE = {
    "listed": "Uses in `callers` or `possible` (target 100, or explained)",
    "resolved": "Uses in `callers` (85)",
    "resolved_or_dispatched": "Uses in `callers`, or `possible` by dynamic dispatch",
    "dispatch_listed": "Uses through an interface that are listed for its implementers",
    "implementations_listed": "Implementers in `implementations`",
    "implementations_agreed": "`implementations` that agree",
}
_LEGEND = (
    "Percent (lines). Uses are traced calls in Python, and the compiler's references in "
    "TypeScript and Go. Agreement is with jedi or the compiler. "
    "A line for which it has no answer counts "
    'as wrong in "of all", and is left out of "of those answered". Every line that grep finds is '
    "taken as a caller; its agreement is measured on a seeded sample."
)


def declare(parser: argparse.ArgumentParser) -> None:
    names = [*(package.name for package in PACKAGES), "speed"]
    parser.add_argument("work", type=Path, metavar="WORK_DIR", help="keeps sources and oracles")
    parser.add_argument("--only", nargs="+", choices=names, default=names, help="run these parts")
    parser.add_argument("--json", action="store_true", help="print JSON, not Markdown")
    parser.add_argument(
        "--before",
        type=Path,
        metavar="FILE",
        help="the --json output of an earlier run, to show how the `possible` lists have grown",
    )
    parser.add_argument(
        "--misses",
        action="store_true",
        help="list missed, merely possible and disputed lines, except in held-out packages",
    )


def run(args: argparse.Namespace) -> None:
    work, results = args.work.resolve(), {}
    before = json.loads(args.before.read_text(encoding="utf-8")) if args.before else {}
    for package in (each for each in PACKAGES if each.name in args.only):
        if reason := lacking(package):
            result, parts = {"skipped": reason}, [f"## {package.name}", f"Skipped. {reason}"]
        else:
            result = _measure(package, work, args.misses and not package.held_out)
            parts = list(_accuracy(package, result, before.get(package.name, {})))
        results[package.name] = result
        if not args.json:
            print(*parts, sep="\n\n", end="\n\n")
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
        every = {each: scoring.ask_memo(memo, root, each) for each in coverage.symbols(oracle)}
        asked = {each: every[each] for each in scoring.sample(oracle.uses, scoring.SYMBOLS)}
        words = {symbol: scoring.ask_grep(root, symbol) for symbol in asked}
        systems = {
            "Memo": scoring.score(oracle, asked),
            "git grep -w": scoring.score(oracle, words, scoring.GREP_LINES),
        }
        if oracle.traced:
            systems["jedi"] = scoring.score_judge(oracle, asked)
        result = {
            "version": versioned(package).version,
            "held_out": package.held_out,
            "used": len(oracle.uses),
            "asked": len(asked),
            "refused": [symbol for symbol, answer in every.items() if answer.refused],
            "coverage": coverage.score(oracle, every),
            "systems": systems,
        }
        if with_misses:
            # A compiler has already judged every line, while jedi is asked line by line.
            judged = asked if oracle.traced else {each: every[each] for each in oracle.uses}
            result["misses"] = _misses(root, oracle, every, judged)
    return result


def _misses(
    root: Path, oracle: Oracle, every: dict[str, Answer], judged: dict[str, Answer]
) -> list[Json]:
    found = {(*each, "") for each in scoring.disputes(oracle, judged)}
    return [_miss(root, *each) for each in sorted(found.union(coverage.shortfalls(oracle, every)))]


def _miss(root: Path, kind: str, symbol: str, place: Place, cause: str) -> Json:
    path, line = place
    source = linecache.getline(str(root / path), line).strip()
    miss = {"kind": kind, "symbol": symbol, "path": path, "line": line, "source": source}
    return miss | {"cause": cause}


def _share(part: int = 0, whole: int = 0) -> str:
    return f"{100 * part / whole:.1f} ({part:,}/{whole:,})" if whole else ""


def _coverage(scores: Json, before: Json) -> str:
    rows = [[label, _share(*scores[key])] for key, label in _COVERAGE.items() if scores[key][1]]
    length = f"{scores['possible_length']:,}"
    if earlier := before.get("possible_length"):
        length += f" ({scores['possible_length'] / earlier - 1:+.1%} from {earlier:,})"
    rows.append(["Lines in all `possible` lists", length])
    for key, label in (("missed_by_cause", "Missed"), ("possible_by_reason", "Only possible")):
        rows += ([f"{label}: {cause}", f"{count:,}"] for cause, count in scores[key].items())
    return table(["Measure", "Memo"], rows)


def _accuracy(package: Package, result: Json, before: Json) -> Iterator[str]:
    held_out = ", held out" if package.held_out else ""
    yield f"## {package.name} {result['version']} ({package.language}{held_out})"
    yield (
        f"Asked about all {result['used']} symbols in use. "
        f"Refused by Memo, and counted as missed: {len(result['refused'])}."
    )
    yield _coverage(result["coverage"], before.get("coverage", {}))
    yield f"On a seeded sample of {result['asked']} of them:"
    systems = result["systems"]
    keys = [key for key in _MEASURES if key in systems["Memo"]]
    rows = ([name, *(_share(*row.get(key, ())) for key in keys)] for name, row in systems.items())
    yield table(["System", *map(_MEASURES.get, keys)], rows)
    if misses := result.get("misses"):
        form = "- {kind}: {symbol} at {path}:{line}: `{source}`"
        yield "\n".join(
            form.format_map(miss) + (f" ({miss['cause']})" if miss["cause"] else "")
            for miss in misses
        )


def _speed(result: Json) -> Iterator[str]:
    yield f"## Speed ({result['lines']:,} lines in {result['files']:,} files)"
    ours, theirs = result["indexing"], result["parsing"]
    rows = [
        ["First index", f"{ours:.2f} s", f"parsing, {theirs:.2f} s", f"{ours / theirs:.2f}", "4"]
    ]
    for key, target in (("median", "3"), ("p95", "5")):
        ours, theirs, ratio = (result[side][key] for side in ("memo", "grep", "ratio"))
        times = f"{1000 * ours:.0f} ms", f"`git grep -w`, {1000 * theirs:.0f} ms"
        rows.append([f"Warm answer, {key}", *times, f"{ratio:.2f}", target])
    yield table(["Measure", "Memo", "Baseline", "Ratio", "Target, at most"], rows)
    yield (
        f"{result['questions']} symbols, each asked once; {result['refused']} more were refused. "
        "Warm ratios are taken symbol by symbol."
    )
