"""The picker in a pseudo-terminal: its first screen, and how it keeps up with typing."""

import re
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from pathlib import Path
from statistics import median, quantiles

from bench.recall import coding
from bench.speed.processes import MEMO, beside_numpy, environment, ms_since, timed
from bench.terminal import ESCAPE, Terminal

TARGET = 4
#: A quick typist's pace.
_KEY_SECONDS = 0.08
_TYPED = ("why did the deploy fail", "best way to store photos", "recipe with lentils")
_LISTED = re.compile(r"^> \d{4}-\d\d-\d\d ", re.MULTILINE)


def declare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("history", type=Path, help="a folder with history.tar.xz")
    add("repo", type=Path, help="the history's git repository, which is only read")
    add("--large", type=Path, metavar="HOME", help="also type in this home, as `speed` leaves one")
    add("--rounds", type=int, default=10)


def run(args: Namespace) -> int:
    with (
        coding.placed(args.history, args.repo) as (logs, root),
        environment(root.parent / "home", logs) as env,
    ):
        timed([MEMO, "sync"], env, root)
        ours, theirs = beside_numpy(lambda _: _first_screen(env, root), env, args.rounds)
        ratio = ours / theirs
        print(f"First screen {ours:.0f} ms, importing numpy {theirs:.0f} ms: {ratio:.1f} times.")
        print(f"The target is at most {TARGET}.")
        print(f"Typing: {_typing(env, root)}")
    if args.large:
        with environment(args.large.resolve()) as env:
            _first_screen(env, Path(env["HOME"]))
            print(f"Typing in the large home: {_typing(env, Path(env['HOME']))}")
    return int(ratio > TARGET)


def _first_screen(env: Mapping[str, str], root: Path) -> float:
    """Until sessions are listed. An empty frame does not count."""
    start = time.perf_counter()
    with Terminal([MEMO], env, root) as terminal:
        terminal.wait(lambda: _LISTED.search(terminal.text))
        took = ms_since(start)
        terminal.type(ESCAPE).end()
    return took


def _typing(env: Mapping[str, str], root: Path) -> str:
    echoes, answers = [], []
    for text in _TYPED:
        with Terminal([MEMO], env, root) as terminal:
            terminal.wait(lambda: _LISTED.search(terminal.text))
            for typed, key in enumerate(text, 1):
                time.sleep(_KEY_SECONDS)
                start = time.perf_counter()
                terminal.type(key).wait(lambda n=typed: terminal.screen.cursor.x == 2 + n)
                echoes.append(ms_since(start))
            terminal.wait(lambda: "searching" not in terminal.rows[1])
            answers.append(ms_since(start))
            terminal.type(ESCAPE).end()
    return (
        f"a key shows in {median(echoes):.0f} ms (p95 {quantiles(echoes, n=20)[-1]:.0f}), "
        f"and the hits {median(answers):.0f} ms after the last."
    )
