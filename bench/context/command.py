"""``python -m bench context [REPO]``: given a commit's subject, is a changed file named?"""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import mean, stdev
from tempfile import TemporaryDirectory

from bench.context import baseline, replay
from bench.context.replay import Commit
from memo_plugin import Memo
from memo_plugin.tools.declarations import CONTEXT_CHARS

MEMO, SAME_CHARS, SAME_FILES = "memo_context", "BM25, as many characters", "BM25, as many files"
#: The files that each system named for one commit.
Named = dict[str, list[str]]


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "repo", nargs="?", type=Path, default=Path(), help="a git repository, which is only read"
    )
    parser.add_argument("--commits", type=int, default=100, help="how many to sample (100)")
    parser.add_argument("--seed", type=int, default=0, help="of the sample (0)")


def run(args: Namespace) -> None:
    commits = replay.sample(args.repo, max(0, args.commits), args.seed)
    if not commits:
        raise SystemExit(f"No commit to replay: none in {args.repo} changes an existing file.")
    print(report(commits, list(answers(args.repo, commits))))


def answers(repository: Path, commits: list[Commit]) -> Iterator[Named]:
    with TemporaryDirectory() as scratch:
        copy = Path(scratch, "copy")
        replay.work_copy(repository, copy)
        with Memo(Path(scratch, "home")) as memo, closing(baseline.Files(copy)) as peer:
            for commit in commits:
                peer.update(replay.check_out(copy, commit.parent))
                arguments = {"task": commit.subject}
                while "indexing" in (reply := memo.call(MEMO, arguments, cwd=copy)):
                    pass  # each call waits for the index
                assert len(json.dumps(reply, ensure_ascii=False)) <= CONTEXT_CHARS
                code = [found["path"] for found in reply["code"]]
                named = code + [found["path"] for found in reply["tests"]]
                ranked = peer.ranked(commit.subject)
                paths = [path for path, _ in ranked]
                yield {
                    MEMO: named,
                    SAME_CHARS: baseline.filling(ranked, CONTEXT_CHARS),
                    SAME_FILES: paths[: len(named)],
                    "memo_context, first 3 of `code`": code[:3],
                    "BM25, first 3": paths[:3],
                }


def report(commits: list[Commit], named: list[Named]) -> str:
    hits = {
        system: [
            100 * (not commit.changed.isdisjoint(one[system]))
            for commit, one in zip(commits, named, strict=True)
        ]
        for system in named[0]
    }
    lines = [f"| {len(commits)} commits | Names a changed file | Files named |", "| --- " * 3 + "|"]
    for system, column in hits.items():
        files = mean(len(one[system]) for one in named)
        lines.append(f"| {system} | {mean(column):.0f}% | {files:.1f} |")
    lines.append("")
    for peer in (SAME_CHARS, SAME_FILES):
        leads = [ours - theirs for ours, theirs in zip(hits[MEMO], hits[peer], strict=True)]
        error = f" ± {1.96 * stdev(leads) / len(leads) ** 0.5:.0f}" if len(leads) > 1 else ""
        lines.append(f"Lead over {peer}: {mean(leads):+.0f}{error} points")
    return "\n".join(lines)
