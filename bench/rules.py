"""``python -m bench rules HISTORY…``: how many of the labelled rules does ``memo rules`` list?

A line states a rule if its own words overlap a labelled quote from the session that it cites first.
What it only counts as "like it" earns nothing.
"""

import json
from argparse import ArgumentParser, Namespace
from collections import Counter
from datetime import datetime
from difflib import SequenceMatcher
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bench.recall import coding
from memo_plugin.app import Engine
from memo_plugin.model import Caller
from memo_plugin.notes import rules

_DEPTHS = (10, 30, 100)
#: The share of the shorter of a line and a quote that they must have in common, in one piece.
_OVERLAP = 0.6


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("histories", nargs="+", type=Path, help="folders laid out as `coding/` is")
    parser.add_argument("--show", type=int, default=0, help="print this many lines of each")


def run(args: Namespace) -> None:
    rows = [
        "| History | Rules | Found in 10 / 30 / 100 lines | Those lines that state one |",
        "| --- " * 4 + "|",
    ]
    for folder in args.histories:
        path, proposals = folder / "rules.jsonl", _proposed(folder)
        lines = path.read_text("utf-8").splitlines() if path.exists() else []
        labels, threads = list(map(json.loads, lines)), coding.threads(folder)
        stated = [_stated(one, labels, threads) for one in proposals]
        for one, own in list(zip(proposals, stated, strict=True))[: args.show]:
            print(f"{'+' if own else ' '} {one.sessions:>2} {one.text}")
        found = " / ".join(str(len(set[str]().union(*stated[:depth]))) for depth in _DEPTHS)
        right = " / ".join(str(sum(map(bool, stated[:depth]))) for depth in _DEPTHS)
        if labels:
            rows.append(f"| {folder.name} | {len(labels)} | {found} | {right} |")
    print("\n".join(rows))


def _proposed(folder: Path) -> list[rules.Proposal]:
    with (
        coding.unpacked(folder) as logs,
        TemporaryDirectory() as home,
        coding.opened(Path(home), logs),
        Engine(home) as engine,
    ):
        engine.sync()
        with engine.history.archive.reading() as reader:
            [(project, _)] = Counter(one.project for one in reader.sessions()).most_common(1)
        context = engine.context(Caller(cwd=project or home, now=datetime.now().astimezone()))
        return rules.propose(context.notes, context.sessions, max(_DEPTHS)).rules


def _stated(one: rules.Proposal, labels: list[Any], threads: dict[str, str]) -> set[str]:
    session = one.evidence[0].rpartition(":")[0]
    return {
        label["rule"]
        for label in labels
        for said in label["said"]
        if threads.get(said["session"]) == threads.get(session, session)
        if _overlaps(one.text, " ".join(said["quote"].split()))
    }


def _overlaps(line: str, quote: str) -> bool:
    common = SequenceMatcher(None, line, quote, autojunk=False).find_longest_match()
    return common.size >= _OVERLAP * min(len(line), len(quote))
