"""What is timed. Each phase gets a new process, so this module imports little."""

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
from bench.speed.processes import MEMO, beside_numpy, environment, ms_since, timed

Json = dict[str, Any]


class _Memo:
    def __init__(self, folder: Path) -> None:
        from memo_plugin import Memo

        self._memo, self._folder = Memo(folder), folder
        self.close = self._memo.close

    def build(self, file: Path) -> None:
        report = self._memo.import_sessions(file)
        if report["bad"] or not report["messages"]:
            raise ValueError(f"Memo did not take all of {file}: {report}")

    add = build

    def search(self, question: Question) -> list[Any]:
        # Not from the current folder, whose repository would be searched too.
        asked = {"query": question.text}
        return self._memo.call("memo_search", asked, cwd=self._folder, now=question.now)["sessions"]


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
            times.append(ms_since(start))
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
            times.append(ms_since(start))
    return {"p50_ms": median(times), "max_ms": max(times), "each_ms": times}


def starting(home: Path, questions: list[Question]) -> Json:
    with environment(home) as env:
        texts = ["warming up", *(question.text for question in questions)]
        ours, theirs = beside_numpy(
            lambda at: timed([MEMO, "search", "--", texts[at]], env)[0], env, len(questions)
        )
    return {"search_ms": ours, "numpy_ms": theirs}
