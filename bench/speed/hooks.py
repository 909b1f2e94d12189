"""The start hook against a bare Python start."""

import json
import os
import statistics
import subprocess
import sys
import time
from argparse import ArgumentParser, Namespace
from tempfile import TemporaryDirectory

from memo_plugin import Memo

TARGET = 4


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("--notes", type=int, default=500, help="how many decisions are stored")
    parser.add_argument("--rounds", type=int, default=30)


def _run(arguments: list[str], given: bytes) -> tuple[float, bytes]:
    # An installed package has its bytecode.
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    start = time.perf_counter()
    done = subprocess.run([sys.executable, *arguments], input=given, capture_output=True, env=env)
    return 1000 * (time.perf_counter() - start), done.stdout


def run(args: Namespace) -> int:
    with TemporaryDirectory() as home, TemporaryDirectory() as project:
        with Memo(home) as memo:
            for number in range(args.notes):
                note = {"text": f"Service {number} keeps its queue in Postgres", "kind": "decision"}
                memo.call("memo_remember", note, cwd=project)
        event = json.dumps({"cwd": project}).encode()
        hook = ["-P", "-m", "memo_plugin.hosts.hook", "start", home, "claude-code"]
        if b"Postgres" not in _run(hook, event)[1]:
            raise SystemExit("The hook gave no brief, so there is nothing to time.")
        pairs = [(_run(hook, event)[0], _run(["-c", "pass"], b"")[0]) for _ in range(args.rounds)]
    ours, bare = map(statistics.median, zip(*pairs, strict=True))
    print(f"Start hook {ours:.0f} ms, bare Python {bare:.0f} ms: {ours / bare:.1f} times.")
    print(f"The target is at most {TARGET}.")
    return int(ours / bare > TARGET)
