"""Time the first index against parsing alone, and a warm answer against ``git grep -w``."""

import shutil
import statistics
import sysconfig
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from tree_sitter_language_pack import get_parser

from bench.impact.oracles.python import Modules
from bench.impact.packages import track
from bench.impact.scoring import Json, git_grep, impact, sample
from memo_plugin import Memo, MemoError

LINES = 500_000
QUESTIONS = 60
ROUNDS = 5


def assemble(work: Path) -> Path:
    """A git tree of the running Python's library, filled up to size with that library's tests."""
    root, library = work / "library", Path(sysconfig.get_path("stdlib"))
    if (root / ".git").exists():
        return root
    paths = [file.relative_to(library) for file in library.rglob("*.py")]
    own = [path for path in paths if path.parts[0] not in ("site-packages", "dist-packages")]
    lines = 0
    for path in sorted(own, key=lambda path: (path.parts[0] == "test", path)):
        if lines >= LINES:
            break
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(library / path, root / path)
        lines += (root / path).read_bytes().count(b"\n")
    track(root)
    return root


def _seconds(action: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


def _parse(files: list[Path]) -> None:
    parser = get_parser("python")
    for file in files:
        parser.parse(file.read_bytes())


def _first_index(root: Path, symbol: str) -> float:
    with TemporaryDirectory() as home, Memo(home) as memo:
        return _seconds(impact, memo, root, symbol)


def _symbols(root: Path, files: list[Path]) -> list[str]:
    modules, symbols = Modules(root), set()
    for file in sample(files, 3 * QUESTIONS):
        path = file.relative_to(root).as_posix()
        if module := modules[path]:
            symbols |= {f"{path}::{name}" for name in module.definitions.values()}
    return sample(symbols, QUESTIONS + 1)


def _spread(values: list[float]) -> Json:
    p95 = statistics.quantiles(values, n=20, method="inclusive")[-1]
    return {"median": statistics.median(values), "p95": p95}


def _warm(memo: Memo, root: Path, symbols: list[str]) -> Iterator[tuple[float, float]]:
    """Memo's time and grep's, taken in turns so that other load on the machine falls on both."""
    for symbol in symbols:
        try:
            ours = _seconds(impact, memo, root, symbol)
        except MemoError:
            continue  # A quick refusal is not a quick answer.
        yield ours, _seconds(git_grep, root, symbol)


def measure(root: Path) -> Json:
    files = sorted(root.rglob("*.py"))
    # Counting also reads every file, so that neither side pays for a cold disk.
    lines = sum(file.read_bytes().count(b"\n") for file in files)
    first, *symbols = _symbols(root, files)
    rounds = [(_seconds(_parse, files), _first_index(root, first)) for _ in range(ROUNDS)]
    parsing, indexing = sorted(rounds, key=lambda pair: pair[1] / pair[0])[ROUNDS // 2]
    with TemporaryDirectory() as home, Memo(home) as memo:
        impact(memo, root, first)
        pairs = list(_warm(memo, root, symbols))
    return {
        "files": len(files),
        "lines": lines,
        "questions": len(pairs),
        "refused": len(symbols) - len(pairs),
        "parsing": parsing,
        "indexing": indexing,
        "memo": _spread([ours for ours, _ in pairs]),
        "grep": _spread([theirs for _, theirs in pairs]),
        "ratio": _spread([ours / theirs for ours, theirs in pairs]),
    }
