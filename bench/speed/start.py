"""``memo mcp`` from launch to the list of tools, against a bare start of Python."""

import json
import os
import statistics
import subprocess
import sys
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

TARGET = 8
_HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "bench", "version": "1"},
}
_OPENING = (
    {"id": 0, "method": "initialize", "params": _HELLO},
    {"method": "notifications/initialized"},
    {"id": 1, "method": "tools/list"},
)


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("--rounds", type=int, default=20)


def _listing(arguments: list[str], env: dict[str, str]) -> float:
    command = [sys.executable, "-P", "-m", "memo_plugin", "mcp", *arguments]
    start = time.perf_counter()
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env
    ) as server:
        for message in _OPENING:
            server.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
            server.stdin.flush()
            reply = server.stdout.readline() if "id" in message else b""
        took = time.perf_counter() - start
        server.kill()
    if b'"memo_search"' not in reply:
        raise SystemExit("The server listed no tools, so there is nothing to time.")
    return 1000 * took


def _bare(env: dict[str, str]) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", "pass"], env=env, check=True)
    return 1000 * (time.perf_counter() - start)


def run(args: Namespace) -> int:
    ratios = []
    with TemporaryDirectory() as user:
        # The server reads the hosts' logs, so it must not see the user's.
        env = {"PATH": os.environ["PATH"], "HOME": user, "USERPROFILE": user}
        used = Path(user, "used")
        used.mkdir()
        (used / "config.toml").write_text("tally = true\n")
        cases = {
            "With no options": lambda _: [],
            "As registered, in a new home": lambda n: ["--home", f"{user}/{n}", "--host", "codex"],
            "As registered, with settings": lambda _: ["--home", str(used), "--host", "codex"],
        }
        _listing([], env)  # an installed package has its bytecode
        for name, arguments in cases.items():
            pairs = [(_listing(arguments(n), env), _bare(env)) for n in range(args.rounds)]
            ours, theirs = map(statistics.median, zip(*pairs, strict=True))
            ratios.append(ours / theirs)
            print(f"{name}: {ours:.0f} ms, bare Python {theirs:.0f} ms: {ratios[-1]:.1f} times.")
    print(f"The target is at most {TARGET}.")
    return int(max(ratios) > TARGET)
