"""The start hook, with notes and the last session's digest, against ``import numpy``."""

import json
import os
import statistics
import subprocess
import sys
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.recall import coding

TARGET = 2.5


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("--notes", type=int, default=500, help="how many decisions are stored")
    parser.add_argument("--rounds", type=int, default=30)


def _run(arguments: list[str], given: bytes) -> tuple[float, bytes]:
    # An installed package has its bytecode.
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    start = time.perf_counter()
    done = subprocess.run([sys.executable, *arguments], input=given, capture_output=True, env=env)
    return 1000 * (time.perf_counter() - start), done.stdout


def _write_session(logs: Path, project: str) -> None:
    log = logs / "claude-code/projects/shop/last.jsonl"
    log.parent.mkdir(parents=True)
    with log.open("w", encoding="utf-8") as file:
        for number in range(200):
            role = ("user", "assistant")[number % 2]
            row = {"type": role, "uuid": str(number), "cwd": project, "sessionId": "last"}
            row["timestamp"] = f"2026-05-08T10:{number // 60:02}:{number % 60:02}Z"
            said = {"role": role, "content": f"Move queue {number} to the ledger's database"}
            print(json.dumps(row | {"message": said}), file=file)


def run(args: Namespace) -> int:
    with TemporaryDirectory() as folder, TemporaryDirectory() as project:
        home = Path(folder, "home")
        _write_session(Path(folder), project)
        # The hook reads the hosts' logs, so it must not see the user's.
        with coding.opened(home, Path(folder)) as memo:
            for number in range(args.notes):
                note = {"text": f"Service {number} keeps its queue in Postgres", "kind": "decision"}
                memo.call("memo_remember", note, cwd=project)
            event = json.dumps({"cwd": project}).encode()
            hook = ["-P", "-m", "memo_plugin.hosts.hook", "start", str(home), "claude-code"]
            if b"The last session" not in _run(hook, event)[1]:
                raise SystemExit("The hook gave no digest, so there is nothing to time.")
            peer = ["-c", "import numpy"]
            pairs = [(_run(hook, event)[0], _run(peer, b"")[0]) for _ in range(args.rounds)]
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    print(f"Start hook {ours:.0f} ms, importing numpy {theirs:.0f} ms: {ours / theirs:.1f} times.")
    print(f"The target is at most {TARGET}.")
    return int(ours / theirs > TARGET)
