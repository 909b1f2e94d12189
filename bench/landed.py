"""``python -m bench landed HISTORY REPO``: are verdicts right, and does the edit hook help?"""

import json
import shutil
import subprocess
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from bench.answers import command as answers
from bench.answers.scoring import Outcome, questions, written
from bench.origins import git
from bench.recall import coding
from memo_plugin import Memo
from memo_plugin.hooks.told import Told
from memo_plugin.model import Caller
from memo_plugin.reminders import editing
from memo_plugin.text.edits import Change, changes


def declare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("history", type=Path, help="a folder with history.tar.xz and landed.jsonl")
    add("repo", type=Path, help="the history's git repository, which is only read")
    add("--answers", action="store_true", help="also ask answers.jsonl, with and without verdicts")
    add("--hook", type=int, metavar="N", help="instead, replay the edits of every Nth session")


def run(args: Namespace) -> None:
    with coding.placed(args.history, args.repo) as (logs, root):
        scratch = root.parent
        with coding.opened(Path(scratch, "home"), Path(scratch) if args.hook else logs) as memo:
            if args.hook:
                _replay(memo, root, logs, args)
                return
            memo.sync()
            _agreement(memo, root, args.history)
            if args.answers:
                _answers(memo, root, args.history)


def _agreement(memo: Memo, root: Path, history: Path) -> None:
    pairs: Counter[tuple[str, str]] = Counter()
    for row in map(json.loads, (history / "landed.jsonl").read_bytes().splitlines()):
        asked = {"sessionId": row["session"], "digest": True}
        landed = memo.call("memo_read", asked, cwd=root)["digest"].get("landed", {})
        pairs[row["status"], landed.get("status", "nothing")] += 1
    right = sum(count for (label, said), count in pairs.items() if label == said)
    print(f"{right} of {pairs.total()} agree")
    for (label, said), count in sorted(pairs.items()):
        print(f"  labelled {label}, said {said}: {count}")


def _answers(memo: Memo, root: Path, history: Path) -> None:
    """From outside the repository, no hit has a verdict."""
    outcomes: dict[str, list[Outcome]] = {"outside": [], "inside": []}
    for one in questions(history):
        for name, folder in zip(outcomes, (root.parent, root), strict=True):
            reply = memo.call("memo_search", {"query": one.text, "scope": "all"}, cwd=folder)
            outcomes[name].append(Outcome(one, written(reply), reply["confidence"] == "strong"))
    print(answers.table(outcomes))


def _replay(memo: Memo, root: Path, logs: Path, args: Namespace) -> None:
    """Each session meets the logs of those that began before it, and the code of its time."""
    rows = {
        one["file"]: [json.loads(line) for line in (logs / one["file"]).read_bytes().splitlines()]
        for one in coding.sessions(args.history)
    }
    times = {
        name: min(r["timestamp"] for r in own if "timestamp" in r) for name, own in rows.items()
    }
    edits = spoken = 0
    for at, name in enumerate(sorted(times, key=times.__getitem__)):
        own = list(_edits(rows[name])) if at % args.hook == 0 else []
        if own and _check_out(root, own[0][0]):
            memo.sync()
            for row, change in own:
                file = Path(change.path)
                source = file.read_bytes() if file.is_file() else b""
                if file.is_relative_to(root) and (change.old or "").encode() in source:
                    said = _said(memo, root, row, change)
                    edits, spoken = edits + 1, spoken + bool(said)
                    if said:
                        print(f"## Edit {edits}, {row['timestamp']}, {file.name}", *said, sep="\n")
                        print(f"<< {change.old!r:.300}\n>> {change.new!r:.300}", flush=True)
                    file.parent.mkdir(parents=True, exist_ok=True)
                    file.write_bytes(change.applied(source))
        (root.parent / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(logs / name, root.parent / name)
    print(f"The hook spoke at {spoken} of {edits} edits")


def _edits(rows: list[dict[str, Any]]) -> Iterator[tuple[dict[str, Any], Change]]:
    for row in rows:
        blocks = row.get("message", {}).get("content")
        for block in blocks if isinstance(blocks, list) else ():
            if block.get("name") in ("Edit", "MultiEdit", "Write"):
                yield from ((row, change) for change in changes(block["input"]))


def _check_out(root: Path, row: dict[str, Any]) -> bool:
    """The last commit before an edit, on any branch, as the branch that the session was on."""
    with suppress(subprocess.CalledProcessError):
        commit = git(root, "rev-list", "-1", "--remotes", f"--before={row['timestamp']}").strip()
        git(root, "checkout", "-qfB", row.get("gitBranch") or "main", commit)
        git(root, "clean", "-qfdx")
        return True
    return False


def _said(memo: Memo, root: Path, row: dict[str, Any], change: Change) -> list[str]:
    """Without the hook's deadline, so that the machine's load decides nothing."""
    now = datetime.fromisoformat(row["timestamp"])
    context = memo._engine.context(Caller(cwd=str(root), now=now))
    context.checkout.tree()
    told = Told(context.home.path, "claude-code", row["sessionId"], None)
    rows = [*editing.precedents(context, [change], 60), *editing.rows(context, [change], told)]
    rows = [one for one in rows if one.subject and one.subject not in told]
    told.add([one.subject for one in rows if one.subject])
    return [one.text for one in rows if one.text]
