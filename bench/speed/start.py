"""New processes in a real repository, on a synced home, against ``import numpy``."""

import json
import subprocess
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any, NamedTuple

import psutil

from bench.recall import coding
from bench.speed.processes import MEMO, beside_numpy, environment, ms_since, timed

REPLY_TARGET, SEARCH_TARGET, MEGABYTES_TARGET = 3, 2.5, 70
_HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "claude-code", "version": "1"},
}


class _Start(NamedTuple):
    """Milliseconds from the launch, and what is resident after the reply."""

    listed: float
    replied: float
    megabytes: float


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("history", type=Path, help="a folder with history.tar.xz")
    parser.add_argument("repo", type=Path, help="the history's git repository, which is only read")
    parser.add_argument("--rounds", type=int, default=20, help="each asks another question")


def _serve(query: str, env: Mapping[str, str], root: Path) -> _Start:
    """The client searches as soon as it has the tools, so none of the start is hidden."""
    start, pipe = perf_counter(), subprocess.PIPE
    with subprocess.Popen([MEMO, "mcp"], stdin=pipe, stdout=pipe, env=env, cwd=root) as server:

        def send(**message: object) -> Any:
            server.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
            server.stdin.flush()
            return json.loads(server.stdout.readline())["result"] if "id" in message else None

        send(id=0, method="initialize", params=_HELLO)
        send(method="notifications/initialized")
        send(id=1, method="tools/list")
        listed = ms_since(start)
        call = {"name": "memo_search", "arguments": {"query": query}}
        reply = send(id=2, method="tools/call", params=call).get("structuredContent", {})
        replied, resident = ms_since(start), psutil.Process(server.pid).memory_info().rss
    if not reply.get("sessions") or "indexing" in reply:
        raise SystemExit(f"The search for {query!r} gave no whole reply, so it was not timed.")
    return _Start(listed, replied, resident / 1e6)


def _show(what: str, ours: float, numpy: float, target: float | None = None) -> bool:
    """Returns whether the target is missed."""
    aim = f" The target is at most {target}." if target else ""
    print(f"{what}: {ours:.0f} ms, importing numpy {numpy:.0f} ms: {ours / numpy:.1f} times.{aim}")
    return target is not None and ours / numpy > target


def run(args: Namespace) -> int:
    asked = [one.text for one in coding.questions(args.history) if one.type == "why"]
    starts: list[_Start] = []
    with (
        coding.placed(args.history, args.repo) as (logs, root),
        environment(root.parent / "home", logs) as env,
    ):

        def serve(at: int) -> float:
            starts.append(_serve(asked[at % len(asked)], env, root))
            return starts[-1].replied

        def search(at: int) -> float:
            return timed([MEMO, "search", asked[at % len(asked)]], env, root)[0]

        timed([MEMO, "sync"], env, root)
        replied, numpy = beside_numpy(serve, env, args.rounds)
        searched = beside_numpy(search, env, args.rounds)
    listed, _, megabytes = map(median, zip(*starts[1:], strict=True))
    missed = [
        _show("memo mcp, to the list of tools", listed, numpy),
        _show("memo mcp, to the first search's reply", replied, numpy, REPLY_TARGET),
        _show("memo search", *searched, SEARCH_TARGET),
    ]
    print(f"memo mcp then holds {megabytes:.0f} MB. The target is at most {MEGABYTES_TARGET}.")
    return int(any(missed) or megabytes > MEGABYTES_TARGET)
