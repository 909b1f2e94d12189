"""``python -m bench origins HISTORY REPO``: does ``memo why`` name the right session, or none?

The evidence for a session is checked against the text of its log, without Memo's hashes.
"""

import json
import random
import re
import subprocess
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from statistics import median

from bench.recall import coding
from memo_plugin import Memo


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("history", type=Path, help="a folder with history.tar.xz and its questions")
    parser.add_argument("repo", type=Path, help="the history's git repository, which is only read")
    parser.add_argument("--lines", type=int, default=200, help="how many to sample (200)")
    parser.add_argument("--commits", type=int, default=100, help="how many to sample (100)")
    parser.add_argument("--seed", type=int, default=0, help="of the samples (0)")
    parser.add_argument("--misses", action="store_true", help="list each miss and each false claim")


def git(root: Path, *arguments: str) -> str:
    done = subprocess.run(["git", *arguments], cwd=root, check=True, capture_output=True)
    return done.stdout.decode(errors="replace")


def _bare(text: str) -> str:
    return re.sub(r"[\s,]+", "", text)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)


class Evidence:
    """What the logs hold: the text that each session gave to its tools, and what they printed."""

    def __init__(self, history: Path, logs: Path) -> None:
        self._files = {row["id"]: logs / row["file"] for row in coding.sessions(history)}
        self._read = cache(self._texts)

    def _texts(self, session: str) -> tuple[str, str]:
        given, printed = [], []
        for row in map(json.loads, self._files[session].read_bytes().splitlines()):
            blocks = row.get("message", {}).get("content")
            for block in blocks if isinstance(blocks, list) else ():
                given += _strings(block.get("input"))
                printed += _strings(block.get("content"))
            # An edit may give a part of a line, and then its result has the line.
            if isinstance(edit := row.get("toolUseResult"), dict) and edit.get("oldString"):
                rows = (edit.get("originalFile") or "").split("\n")
                old, new = edit["oldString"], edit["newString"]
                given += [row.replace(old, new) for row in rows if old in row]
                hunks = _strings(edit.get("structuredPatch"))
                given += [row[1:] for row in hunks if row.startswith("+")]
        return _bare("\n".join(given)), "\n".join(printed)

    def wrote(self, session: str, line: str) -> bool:
        return _bare(line) in self._read(session)[0]

    def made(self, session: str, origin: dict) -> bool:
        given, printed = self._read(session)
        subject = _bare(origin["subject"])
        return origin["commit"][:7] in printed or subject in given or subject in _bare(printed)


class Trial:
    """Asks about one history, in a copy of its repository."""

    def __init__(self, memo: Memo, root: Path, evidence: Evidence) -> None:
        self._memo, self._root, self._evidence = memo, root, evidence
        self.seconds: list[float] = []
        self.misses: list[str] = []

    def _why(self, **arguments: object) -> tuple[dict, list[str]]:
        began = time.perf_counter()
        [origin] = self._memo.call("memo_impact", arguments, cwd=self._root)["origins"]
        self.seconds.append(time.perf_counter() - began)
        return origin, [hit["sessionId"] for hit in origin["sessions"]]

    def blame(self, history: Path) -> list[str]:
        rows = map(json.loads, (history / "questions.jsonl").read_bytes().splitlines())
        asked = [row for row in rows if row["kind"] == "blame"]
        thread_of, named, right = coding.threads(history), 0, 0
        for row in asked:
            origin, found = self._why(path=row["path"], line=row["line"])
            is_right = bool(found) and thread_of[found[0]] in map(thread_of.get, row["gold"])
            named, right = named + bool(found), right + is_right
            if not is_right:
                commits = f"{origin.get('commit', '')[:7]} for {row['origin'][:7]}"
                self.misses.append(f"{row['id']}: {origin['basis']} {found[:1]}, {commits}")
        return [_share(named, len(asked)), _share(right, named)]

    def lines(self, chance: random.Random, count: int) -> list[str]:
        listed = git(self._root, "grep", "-Inz", "[[:alnum:]]").split("\n")
        rows = [row.split("\0", 2) for row in listed if row.count("\0") > 1]
        named = false = 0
        for path, number, text in chance.sample(rows, min(count, len(rows))):
            origin, found = self._why(path=path, line=int(number))
            named += bool(found)
            for session in found:
                if origin["basis"] == "line":
                    holds = self._evidence.wrote(session, text)
                else:
                    holds = self._evidence.made(session, origin)
                if not holds:
                    false += 1
                    self.misses.append(f"{path}:{number}: no evidence in {session}")
        return [_share(named, min(count, len(rows))), str(false)]

    def commits(self, chance: random.Random, count: int) -> list[str]:
        names = git(self._root, "rev-list", "--no-merges", "HEAD").split()
        named = false = 0
        for name in chance.sample(names, min(count, len(names))):
            origin, found = self._why(commit=name)
            named += bool(found)
            added = self._new_lines(name) if found else []
            for session in found:
                wrote = any(self._evidence.wrote(session, line) for line in added)
                if not (wrote or self._evidence.made(session, origin)):
                    false += 1
                    self.misses.append(f"{name[:10]}: no evidence in {session}")
        return [_share(named, min(count, len(names))), str(false)]

    def _new_lines(self, name: str) -> list[str]:
        """The lines that a commit added, and that its files did not hold before."""
        patch = git(self._root, "show", "--format=", "-U100000", name)
        found: list[str] = []
        for section in patch.split("\ndiff --git "):
            body = section.partition("\n@@")[2].split("\n")
            before = {_bare(row[1:]) for row in body if row[:1] in " -"}
            found += [row[1:] for row in body if row[:1] == "+" and _bare(row[1:]) not in before]
        return [line for line in found if re.search(r"\w", line)]


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / max(1, whole):.0%})"


_COLUMNS = (
    *("History", "`blame` lines with a session", "Of those, right"),
    *("Random lines with a session", "Without evidence"),
    *("Random commits with a session", "Without evidence", "Median time"),
)


def run(args: Namespace) -> None:
    chance = random.Random(args.seed)
    with coding.placed(args.history, args.repo) as (logs, root):
        scratch = root.parent
        with coding.opened(Path(scratch, "home"), logs) as memo:
            memo.sync()
            trial = Trial(memo, root, Evidence(args.history, logs))
            cells = [args.repo.resolve().name, *trial.blame(args.history)]
            cells += [*trial.lines(chance, args.lines), *trial.commits(chance, args.commits)]
    for row in (_COLUMNS, ["---"] * len(_COLUMNS), [*cells, f"{median(trial.seconds):.2f} s"]):
        print(f"| {' | '.join(row)} |")
    if args.misses:
        print("", *trial.misses, sep="\n")
