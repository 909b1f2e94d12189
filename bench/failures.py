"""``python -m bench failures HISTORY…``: are a history's failures held, and found when pasted?

The failures are read from Claude Code's logs here, by patterns that share nothing with Memo's.
"""

import json
import random
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from bench.recall import coding
from memo_plugin import Memo
from memo_plugin.actions import fixes, hints
from memo_plugin.actions.timeline import Timeline
from memo_plugin.sessions.history import History
from memo_plugin.store import action_table
from memo_plugin.store.action_table import StoredAction
from memo_plugin.store.archive import Reader
from memo_plugin.store.home import Home

_CHECK = re.compile(
    r"(?m)(?:^|[;&(] *)(?:\w+=\S+ +|timeout \d+ |npx )*(?:(?:go|cargo|dotnet|swift|mvn|gradle|make"
    r"|mise|npm|pnpm|yarn) (?:run |--filter \S+ )?(?:test|build|lint|vet|check|clippy|typecheck)"
    r"|golangci-lint run|pytest|vitest|jest|tsc|eslint|mypy|ruff|rspec)\b"
)
_ERROR = re.compile(
    r"--- FAIL|^\W*FAIL\b|FAILED|^panic:|^error(?:\[E\d+\])?:|error TS\d|\.go:\d+:\d+: |ELIFECYCLE"
    r"|panicked at|\b[1-9]\d* failed|task failed|ERR_PNPM|npm error"
)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
#: A shorter line is a runner's verdict, which nobody would paste alone.
_FEWEST_CHARS = 40


class Run(NamedTuple):
    session: str
    command: str
    output: str
    status_failed: bool

    def errors(self) -> list[str]:
        return [line.strip() for line in self.output.split("\n") if _ERROR.search(line)]


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("histories", nargs="+", type=Path, help="folders laid out as `coding/` is")
    parser.add_argument(
        "--show", type=int, default=0, help="print this many fixes and hints of each"
    )
    parser.add_argument("--seed", type=int, default=0, help="of that sample (0)")


def run(args: Namespace) -> None:
    rows = [
        "| History | Failures held | Those with status 0 | `error` questions | Pasted failures |",
        "| --- " * 5 + "|",
    ]
    for folder in args.histories:
        with (
            coding.unpacked(folder) as logs,
            TemporaryDirectory() as home,
            coding.opened(Path(home), logs) as memo,
        ):
            memo.sync()
            with closing(History(Home(Path(home)))) as history, history.archive.reading() as reader:
                stored = [one for one in action_table.everything(reader) if one.failure]
                if args.show:
                    _show(reader, stored, args.show, random.Random(args.seed))
            rows.append(_measured(folder, memo, list(_runs(folder, logs)), stored))
    print("\n".join(rows))


def _runs(folder: Path, logs: Path) -> Iterator[Run]:
    for session in coding.sessions(folder):
        commands = {}
        for line in (logs / session["file"]).read_bytes().splitlines():
            content = (
                json.loads(line).get("message", {}).get("content") if b'"tool_use' in line else ""
            )
            for block in content if isinstance(content, list) else ():
                if block.get("name") == "Bash":
                    commands[block["id"]] = block["input"].get("command", "")
                elif command := commands.get(block.get("tool_use_id")):
                    text = block.get("content") or ""
                    if isinstance(text, list):
                        text = "\n".join(part.get("text", "") for part in text)
                    failed = text.startswith("Exit code")
                    yield Run(session["thread"], command, _COLOUR.sub("", text), failed)


def _measured(folder: Path, memo: Memo, runs: list[Run], stored: list[StoredAction]) -> str:
    checks = (one for one in runs if _CHECK.search(one.command.partition("<<")[0]))
    failures = {one[1:]: one for one in checks if one.status_failed or one.errors()}.values()
    piped = [one for one in failures if not one.status_failed]
    thread_of = coding.threads(folder)

    def is_held(failure: Run) -> bool:
        lines = failure.errors() or failure.output.strip().split("\n")[1:]
        own = (one for one in stored if failure.command.strip().startswith(one.text[:60]))
        return any(line.strip() in one.failure for one in own for line in lines if line.strip())

    def finds(query: str, gold: set[str]) -> bool:
        hits = memo.call("memo_search", {"query": query, "scope": "all"})["sessions"]
        return bool(hits) and thread_of.get(hits[0]["sessionId"]) in gold

    asked = [finds(one.text, one.gold) for one in coding.questions(folder) if one.type == "error"]
    firsts = ([line for line in one.errors() if len(line) >= _FEWEST_CHARS][:1] for one in failures)
    pasted = [
        finds(line, {one.session for one in runs if line in one.output})
        for line in sorted({line for first in firsts for line in first})
    ]
    columns = [list(map(is_held, failures)), list(map(is_held, piped)), asked, pasted]
    return f"| {folder.name} | {' | '.join(map(_share, columns))} |"


def _share(marks: list[bool]) -> str:
    return f"{sum(marks) / len(marks):.1%} of {len(marks)}" if marks else "none"


def _show(reader: Reader, stored: list[StoredAction], count: int, chance: random.Random) -> None:
    """Each failure is given the hint that the fixes before it would have given."""
    sessions = reader.numbered({one.session for one in stored})
    timelines = {number: Timeline(reader, session) for number, session in sessions.items()}
    mended = {
        one.number: fix for one in stored if (fix := fixes.fix_of(timelines[one.session], one))
    }
    fixed, hinted = [], []
    for now in stored:

        def is_earlier(one: StoredAction, now: StoredAction = now) -> bool:
            return one.number in mended and mended[one.number].passed.time < now.time

        if fix := mended.get(now.number):
            fixed.append(f"FIX {_failure(now)}\n{_fix(fix)}")
        if hint := hints.find(reader, now.text, now.failure, is_earlier):
            hinted.append(
                f"HINT {_failure(now)}\n  was {_failure(hint.match.action)}\n{_fix(hint.fix)}"
            )
    print(f"{len(stored)} failures, {len(fixed)} fixes, {len(hinted)} hints")
    for told in (fixed, hinted):
        print("\n".join(chance.sample(told, min(count, len(told)))))


def _failure(action: StoredAction) -> str:
    lines = Run("", "", action.failure, True).errors() or action.failure.split("\n")
    return f"{action.text[:130]!r}: {' / '.join(lines[:2])[:200]}"


def _fix(fix: fixes.Fix) -> str:
    files = [Path(path).name for path in fix.files]
    return f"  passed {fix.passed.text[:130]!r} after {fix.commands} {files}"
