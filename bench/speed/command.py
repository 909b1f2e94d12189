"""``python -m bench speed``: time, disk and memory of Memo and its peers as a history grows."""

import json
import shutil
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from itertools import cycle
from operator import itemgetter
from pathlib import Path
from random import Random

from bench.recall import data
from bench.recall.data import History, Question, Session
from bench.recall.sets import SETS
from bench.speed import phases, report
from bench.speed.history import generate, read_import
from bench.speed.phases import Json, apart

_SYSTEMS = ("memo", "fts5", "tantivy", "bm25s")
_SIZES = ("pooled", "million")
_WARM_UPS = 10
_STARTS = 15


def declare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("data", type=Path, help="folder of longmemeval/")
    add(
        "--work",
        type=Path,
        required=True,
        metavar="DIR",
        help="room for about 8 GB. A SIZE.jsonl found there is reused; stores/ is built anew",
    )
    add(
        "--sizes",
        nargs="+",
        type=_size,
        default=_SIZES,
        metavar="SIZE",
        help="pooled, million, or a number of messages to generate",
    )
    add(
        "--systems",
        nargs="+",
        type=_system,
        default=_SYSTEMS,
        metavar="SYSTEM",
        help=f"of: {', '.join(_SYSTEMS)}. With a size, as in bm25s@pooled, at that size only",
    )
    add("--questions", type=_positive, metavar="N", help="a seeded sample, the same for all")
    add(
        "--rounds",
        type=_positive,
        default=5,
        metavar="N",
        help="how many new processes of each system get the questions (default: 5)",
    )
    add("--json", type=Path, metavar="FILE", help="write every measure")


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a positive number")
    return int(text)


def _size(text: str) -> str:
    return text if text in _SIZES else str(_positive(text))


def _system(text: str) -> str:
    name, at, size = text.partition("@")
    if name not in _SYSTEMS:
        raise ArgumentTypeError(f"{name!r} is none of: {', '.join(_SYSTEMS)}")
    return f"{name}@{_size(size)}" if at else name


@dataclass
class _Script:
    """What every system is put through."""

    questions: list[Question]
    warm_up: list[Question]
    #: A user's and an assistant's message, and the question that follows them.
    turns: list[tuple[list[tuple[str, str]], Question]]


def _pooled(folder: Path, name: str) -> History:
    path = SETS[name].path(folder)
    if not path.exists():
        raise SystemExit(f"There is no {path}. Name the folder that holds longmemeval/.")
    return data.pooled(data.longmemeval(path))


def _script(real: History, other: History, limit: int | None) -> _Script:
    """Turns and their questions come from ``other``, so that no system has met them."""
    random, now = Random(0), real.questions[0].now
    questions = random.sample(
        real.questions, min(limit or len(real.questions), len(real.questions))
    )
    known = {session.id for session in real.sessions}
    unseen = [session.messages for session in other.sessions if session.id not in known]
    pairs = [said[:2] for said in unseen if [role for role, _ in said[:2]] == ["user", "assistant"]]
    random.shuffle(pairs)
    openings = (" ".join(pair[0][1].split()[:15]) for pair in pairs[-_WARM_UPS:])
    warm_up = [Question(text, "warm-up", now, set()) for text in openings]
    return _Script(questions, warm_up, list(zip(cycle(pairs), other.questions[:limit])))


def _history(real: History, size: str, work: Path) -> Path:
    file, partial = work / f"{size}.jsonl", work / f"{size}.part"
    if not file.exists():
        sessions = real.sessions
        if size != "pooled":
            sessions = generate(sessions, 1_000_000 if size == "million" else int(size))
        data.write_import(sessions, partial)
        partial.replace(file)
    return file


def _survey(file: Path) -> tuple[Json, Session]:
    """The file's size and last session. Reading it also caches it for whichever system is first."""
    messages = size = 0
    for session in read_import(file):
        messages += len(session.messages)
        size += sum(len(text.encode()) for _, text in session.messages)
    return {"messages": messages, "text_mb": size / 1e6}, session


def _searches(folders: dict[str, Path], script: _Script, rounds: int) -> dict[str, Json]:
    """Each system's middle round. They take turns, so that a slow minute falls on no single one."""
    runs: dict[str, list[Json]] = {system: [] for system in folders}
    for _ in range(rounds):
        for system, folder in folders.items():
            run = apart(phases.searching, system, folder, script.warm_up, script.questions)
            runs[system].append(run)
    return {
        system: sorted(measured, key=itemgetter("p50_ms"))[rounds // 2]
        for system, measured in runs.items()
    }


def _measure(
    folders: dict[str, Path], file: Path, last: Session, script: _Script, rounds: int
) -> Iterator[tuple[str, str, Json]]:
    for system, folder in folders.items():
        if folder.exists():
            shutil.rmtree(folder)
        yield system, "import", apart(phases.importing, system, folder, file)
    for system, measures in _searches(folders, script, rounds).items():
        yield system, "search", measures
    turns = [
        (Session(last.id, last.time + timedelta(minutes=minutes), said), question)
        for minutes, (said, question) in enumerate(script.turns, 1)
    ]
    for system, folder in folders.items():
        if system == "memo":
            yield system, "start", phases.starting(folder, script.questions[:_STARTS])
        # bm25s cannot add to an index.
        if system != "bm25s":
            yield system, "turn", apart(phases.turning, system, folder, script.warm_up, turns)


def _at_size(size: str, file: Path, args: Namespace, script: _Script) -> Json:
    facts, last = _survey(file)
    systems: Json = {name: {} for name in _SYSTEMS if {name, f"{name}@{size}"} & {*args.systems}}
    folders = {system: file.parent / "stores" / f"{size}-{system}" for system in systems}
    for system, phase, measures in _measure(folders, file, last, script, args.rounds):
        if phase == "import":
            measures["us_per_message"] = 1e6 * measures["seconds"] / facts["messages"]
        systems[system][phase] = measures
        print(report.line(f"{size}, {system}, {phase}", measures), flush=True)
    return facts | {"systems": systems}


def run(args: Namespace) -> None:
    real, work = _pooled(args.data, "pooled"), args.work.resolve()
    script = _script(real, _pooled(args.data, "pooled-tune"), args.questions)
    work.mkdir(parents=True, exist_ok=True)
    results: Json = {"questions": len(script.questions), "sizes": {}}
    for size in args.sizes:
        results["sizes"][size] = _at_size(size, _history(real, size, work), args, script)
        rows = report.rows(results["sizes"])
        results["targets"] = [row._asdict() | {"holds": row.holds} for row in rows]
        # After each size, so that a long run that is cut short leaves something.
        if args.json:
            args.json.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")
    print(f"\n{report.markdown(results)}")
