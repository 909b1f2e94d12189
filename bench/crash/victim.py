"""Takes a job's steps in a forked child, which dies at a chosen call to SQLite or the disk.

It dies at once, or a moment later, which lands inside a commit or a vacuum. A fork inherits the
imports and the loaded models, which would otherwise cost far more than the work.
"""

import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from bench.crash.jobs import Step
from bench.crash.site import Site
from memo_plugin.documents import library
from memo_plugin.index import vectors as vector_files
from memo_plugin.search import meaning
from memo_plugin.sessions import history
from memo_plugin.sessions.ingest import importer, reading

_CALLS = {"execute", "executemany", "open", "write", "flush", "fsync", "replace", "unlink"}
#: So small that a job has many batches, files and merges.
_SIZES = (
    (history, "BATCH_CHARS", 500),
    (importer, "BATCH_CHARS", 500),
    (reading, "BATCH_CHARS", 300),
    (library, "_BATCH", 2),
    (meaning, "_BATCH_CHARS", 300),
    (vector_files, "_FULL_ROWS", 12),
)


class Outcome(NamedTuple):
    """What became of a child."""

    killed: bool
    #: For each step that it acknowledged, how many calls it had made by then.
    calls: list[int]


def _work(
    site: Site, home: Path, steps: Sequence[Step], fatal: int, delay: float, out: int
) -> None:
    for module, name, size in _SIZES:
        getattr(module, name)  # a renamed constant must not pass unnoticed
        setattr(module, name, size)
    kill, calls = (os.getpid(), signal.SIGKILL), 0

    def watch(frame: object, event: str, function: Callable[..., object]) -> None:
        nonlocal calls
        if event != "c_call" or function.__name__ not in _CALLS:
            return
        if isinstance(getattr(function, "__self__", None), str | bytes):  # their own ``replace``
            return
        calls += 1
        if calls == fatal and delay:
            threading.Timer(delay, os.kill, kill).start()
        elif calls == fatal:
            os.kill(*kill)

    sys.setprofile(watch)
    with site.open(home) as engine:
        for step in steps:
            step.run(engine)
            os.write(out, f"{calls}\n".encode())


def run(site: Site, home: Path, steps: Sequence[Step], fatal: int = 0, delay: float = 0) -> Outcome:
    """Without ``fatal``, the child lives to the end."""
    heard, said = os.pipe()
    if not (child := os.fork()):
        try:
            _work(site, home, steps, fatal, delay, said)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    os.close(said)
    with open(heard) as pipe:
        calls = list(map(int, pipe))
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status not in (0, -signal.SIGKILL):
        raise RuntimeError(f"The writer failed by itself, with status {status}.")
    return Outcome(status != 0, calls)
