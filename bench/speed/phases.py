"""What is timed. Each phase gets a new process, so this module imports little."""

import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, suppress
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

from bench.recall.data import Question, Session, write_import

Json = dict[str, Any]


class _Memo:
    def __init__(self, folder: Path) -> None:
        from memo_plugin import Memo

        self._memo = Memo(folder)
        self.close = self._memo.close

    def build(self, file: Path) -> None:
        report = self._memo.import_sessions(file)
        if report["bad"] or not report["messages"]:
            raise ValueError(f"Memo did not take all of {file}: {report}")

    add = build

    def search(self, question: Question) -> list[Any]:
        reply = self._memo.call("memo_search", {"query": question.text}, now=question.now)
        return reply["sessions"]


class _Peer:
    def __init__(self, name: str, folder: Path) -> None:
        from bench.peers import PEERS
        from bench.speed.history import read_import

        self._peer, self._read = PEERS[name](folder), read_import
        self.close = self._peer.close

    def build(self, file: Path) -> None:
        self._peer.build(self._read(file))

    def add(self, file: Path) -> None:
        for session in self._read(file):
            self._peer.add(session)

    def search(self, question: Question) -> list[Any]:
        return self._peer.search(question.text, snippets=True)


def _open(system: str, folder: Path) -> _Memo | _Peer:
    return _Memo(folder) if system == "memo" else _Peer(system, folder)


def apart(phase: Callable[..., Json], *arguments: Any) -> Json:
    """Run a phase in a new interpreter, and add that process's peak memory."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_watched, phase, *arguments).result()


def _watched(phase: Callable[..., Json], *arguments: Any) -> Json:
    return phase(*arguments) | {"peak_mb": _peak_mb()}


def _peak_mb() -> float | None:
    """Linux only. ``ru_maxrss`` would not do: a child inherits its parent's."""
    with suppress(FileNotFoundError):
        for line in Path("/proc/self/status").read_text().splitlines():
            if line.startswith("VmHWM:"):
                return int(line.split()[1]) * 1024 / 1e6
    return None


def _ms_since(start: float) -> float:
    return 1000 * (perf_counter() - start)


def _percentile(values: list[float], percent: int) -> float:
    """By nearest rank."""
    return sorted(values)[-(-len(values) * percent // 100) - 1]


def importing(system: str, folder: Path, file: Path) -> Json:
    """Closing is timed too, so that no work can be put off until then."""
    with closing(_open(system, folder)) as store:
        start = perf_counter()
        store.build(file)
    seconds = perf_counter() - start
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    return {"seconds": seconds, "disk_mb": size / 1e6}


def searching(
    system: str, folder: Path, warm_up: list[Question], questions: list[Question]
) -> Json:
    times, hits = [], 0
    with closing(_open(system, folder)) as store:
        for question in warm_up:
            store.search(question)
        for question in questions:
            start = perf_counter()
            hits += len(store.search(question))
            times.append(_ms_since(start))
    # The hits show up a system that is quick because it finds nothing.
    return {
        "p50_ms": median(times),
        "p95_ms": _percentile(times, 95),
        "mean_hits": hits / len(times),
        "each_ms": times,
    }


def turning(
    system: str, folder: Path, warm_up: list[Question], turns: list[tuple[Session, Question]]
) -> Json:
    times = []
    with closing(_open(system, folder)) as store, TemporaryDirectory() as scratch:
        file = Path(scratch, "turn.jsonl")
        for question in warm_up:
            store.search(question)
        for turn, question in turns:
            write_import([turn], file)
            start = perf_counter()
            store.add(file)
            store.search(question)
            times.append(_ms_since(start))
    return {"p50_ms": median(times), "max_ms": max(times), "each_ms": times}


def starting(home: Path, questions: list[Question]) -> Json:
    """``memo search`` and a bare import of numpy by turns, so that both meet the same load."""
    memo = shutil.which("memo", path=sysconfig.get_path("scripts")) or "memo"
    searches, imports = [], []
    with TemporaryDirectory() as user:
        kept = {"PATH", "PYTHONPATH", "LANG", "SYSTEMROOT"}
        env = {name: value for name, value in os.environ.items() if name in kept}
        env |= dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), user)
        # An installed package has its bytecode. The first pair writes it, and is not counted.
        env |= {"MEMO_HOME": str(home), "PYTHONPYCACHEPREFIX": str(Path(user, "bytecode"))}
        for text in ["warming up", *(question.text for question in questions)]:
            searches.append(_process_ms([memo, "search", "--", text], env))
            imports.append(_process_ms([sys.executable, "-c", "import numpy"], env))
    return {"search_ms": median(searches[1:]), "numpy_ms": median(imports[1:])}


def _process_ms(command: list[str], env: dict[str, str]) -> float:
    start = perf_counter()
    subprocess.run(
        command,
        env=env,
        cwd=env["HOME"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        check=True,
    )
    return _ms_since(start)
