"""Timing new processes, in a place where they see none of the user's files."""

import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

MEMO = shutil.which("memo", path=sysconfig.get_path("scripts")) or "memo"


@contextmanager
def environment(home: Path, logs: Path | None = None) -> Iterator[dict[str, str]]:
    """An installed package has its bytecode, so these processes may write theirs."""
    with TemporaryDirectory(prefix="memo-bench-") as user:
        kept = {"PATH", "PYTHONPATH", "LANG", "SYSTEMROOT"}
        env = {name: value for name, value in os.environ.items() if name in kept}
        env |= dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), user)
        if logs:
            env |= {
                "CLAUDE_CONFIG_DIR": str(logs / "claude-code"),
                "CODEX_HOME": str(logs / "codex"),
            }
        yield env | {"MEMO_HOME": str(home), "PYTHONPYCACHEPREFIX": str(Path(user, "bytecode"))}


def ms_since(start: float) -> float:
    return 1000 * (perf_counter() - start)


def timed(
    words: Sequence[str], env: Mapping[str, str], cwd: Path | None = None, given: bytes = b""
) -> tuple[float, bytes]:
    """A process's milliseconds, and what it printed."""
    start = perf_counter()
    done = subprocess.run(
        words, env=env, cwd=cwd or env["HOME"], input=given, capture_output=True, check=True
    )
    return ms_since(start), done.stdout


def beside_numpy(
    measure: Callable[[int], float], env: Mapping[str, str], rounds: int
) -> tuple[float, float]:
    """The medians of a measure and of importing numpy, taken in turn to meet the same load.

    A further first round writes the bytecode and whatever is derived, and is not counted.
    """
    numpy = [sys.executable, "-c", "import numpy"]
    pairs = [(measure(at), timed(numpy, env)[0]) for at in range(rounds + 1)]
    ours, theirs = map(median, zip(*pairs[1:], strict=True))
    return ours, theirs
