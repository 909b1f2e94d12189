"""Kills writers at seeded random points, and checks what they leave behind.

A rehearsal on a copy of the home counts a job's calls to the file system and SQLite. The job is
then killed at one of them: at once, or a moment later, which lands inside a commit or a vacuum.
"""

import json
import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import threading
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from random import Random

from memo_plugin.app import Engine
from memo_plugin.model import Caller, Json, Log, Message, Source, Transcript
from memo_plugin.sessions import history, importer, sync
from memo_plugin.store.memory import Selection
from memo_plugin.upkeep import erasure

_CALLS = {"execute", "executescript", "open", "write", "flush", "fsync", "replace", "unlink"}
_WORDS = ["walnut", "ledger", "queue", "parser", "cache", "socket", "lantern", "缓存过期", "retry"]
_SESSIONS, _MESSAGES, _KILLS = 10, 6, 2
#: So small that a job has many batches and merges.
_BATCH_CHARS = 700
_ERASED = ("old1", "old4", "old7")

Say = Callable[[str], object]


def _texts(session: str) -> list[str]:
    random = Random(session)
    return [" ".join([*random.choices(_WORDS, k=6), f"mark{session}"]) for _ in range(_MESSAGES)]


def _time(session: str, seq: int) -> int:
    return 1_778_000_000_000 + Random(session).randrange(10**9) + seq * 1000


def _import(engine: Engine, prefix: str) -> None:
    rows = [
        {"session": session, "role": "user", "text": text, "time": _time(session, seq)}
        for session in (f"{prefix}{number}" for number in range(_SESSIONS))
        for seq, text in enumerate(_texts(session))
    ]
    path = engine.home.path.with_suffix(".jsonl")
    path.write_text("\n".join(map(json.dumps, rows)))
    engine.import_sessions(path)


def _read(log: Log, cursor: Json) -> Iterator[Transcript]:
    for seq, text in list(enumerate(_texts(log.key)))[cursor.get("done", 0) :]:
        said = Message(role="user", text=text, time=_time(log.key, seq), id=str(seq))
        yield Transcript(session=log.key, messages=[said], cursor={"done": seq + 1})


def _open(home: Path) -> Engine:
    engine = Engine(home)
    engine.plugins.sources.clear()  # the logs of whoever runs this stay out
    return engine


def _call(engine: Engine, tool: str, **arguments: object) -> Json:
    now = datetime(2026, 6, 1, tzinfo=UTC)
    return engine.call(tool, arguments, Caller(cwd=str(engine.home.path.parent), now=now))


def _importing(engine: Engine, say: Say) -> None:
    _import(engine, "new")


def _syncing(engine: Engine, say: Say) -> None:
    logs = [Log(key=f"log{number}", token="1") for number in range(_SESSIONS)]
    folder = str(engine.home.path.parent)
    engine.plugins.sources["made"] = Source(
        name="made", logs=lambda _: logs, read=_read, folder=folder
    )
    engine.sync()


def _merging(engine: Engine, say: Say) -> None:
    engine.history.index.discard()
    engine.history.catch_up()
    engine.history.index.compact(engine.history.dead, 1)


def _erasing(engine: Engine, say: Say) -> None:
    context = engine.context()
    for name in _ERASED:
        notes = [note.id for note in engine.notebook.read().all if note.text == f"mark{name}"]
        for chosen in (name, *notes):
            erasure.erase(context, Selection(id=chosen))
        say(f"erased {name}")


def _noting(engine: Engine, say: Say) -> None:
    for number in range(8):
        _call(engine, "memo_remember", text=f"fact{number}", scope="global")
        say(f"noted fact{number}")


JOBS = {
    "import": _importing,
    "sync": _syncing,
    "merge": _merging,
    "erase": _erasing,
    "note": _noting,
}


def _work(home: Path, job: str, fatal: int, delay: float) -> None:
    """Runs in a child, which dies at its ``fatal``-th call. Its word goes to a file beside home."""
    history.BATCH_CHARS = importer.BATCH_CHARS = sync.BATCH_CHARS = _BATCH_CHARS
    said = os.open(home.with_suffix(".said"), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    kill, calls = (os.getpid(), signal.SIGKILL), 0

    def watch(frame: object, event: str, function: Callable[..., object]) -> None:
        nonlocal calls
        if event == "c_call" and function.__name__ in _CALLS:
            calls += 1
            if calls == fatal:
                threading.Timer(delay, os.kill, kill).start() if delay else os.kill(*kill)

    with _open(home) as engine:
        sys.setprofile(watch)
        JOBS[job](engine, lambda line: os.write(said, f"{line}\n".encode()))
    sys.setprofile(None)
    home.with_suffix(".calls").write_text(str(calls))


def _spawn(home: Path, job: str, fatal: int = 0, delay: float = 0) -> bool:
    """Whether the child was killed."""
    child = multiprocessing.get_context("fork").Process(
        target=_work, args=(home, job, fatal, delay)
    )
    child.start()
    child.join()
    if child.exitcode not in (0, -signal.SIGKILL):
        raise RuntimeError(f"The {job} job failed by itself, with status {child.exitcode}.")
    return child.exitcode != 0


def _answers(engine: Engine) -> list[Json]:
    replies = [_call(engine, "memo_search", query=word, limit=50) for word in ["", *_WORDS]]
    # A note's id is random.
    return [reply | {"notes": sorted(note["text"] for note in reply["notes"])} for reply in replies]


def _broken_promises(home: Path) -> Iterator[str]:
    with _open(home) as engine:
        notes = {note.text for note in engine.notebook.read().current(None)}
        if "kept" not in notes:
            yield "an earlier note is lost"
        if not _call(engine, "memo_search", query="markold0")["sessions"]:
            yield "an earlier session is lost"
        for verb, name in map(str.split, home.with_suffix(".said").read_text().splitlines()):
            if verb == "noted" and name not in notes:
                yield f"the acknowledged note {name} is lost"
            if verb == "erased":
                hits = _call(engine, "memo_search", query=f'"mark{name}"')["sessions"]
                if f"mark{name}" in notes or name in [hit["sessionId"] for hit in hits]:
                    yield f"{name} is back after its erasure"


def _recovery_faults(home: Path, job: str, expected: list[Json]) -> Iterator[str]:
    with _open(home) as engine:
        if job != "sync":
            engine.sync()
        if job == "merge":
            # Killed while discarding, it leaves no index, and the next reply rightly says so.
            engine.history.news_for_reader()
        else:
            JOBS[job](engine, lambda line: None)
        if job == "erase":
            _import(engine, "old")  # must not bring back what was erased
        if _answers(engine) != expected:
            yield "searches differ from those of a fresh build"
        segments = {entry.name for entry in engine.history.index.manifest().segments}
    strays = [*home.rglob("*.tmp"), *(p for p in home.rglob("*.segment") if p.name not in segments)]
    if strays:
        yield f"{strays[0].name} is left behind"


def trial(job: str, seed: int, folder: Path) -> tuple[int, list[str]]:
    """Kill one job twice in a row. Returns how many kills landed, and the faults found."""
    random, home, fresh = Random(f"{job} {seed}"), folder / "home", folder / "fresh"
    with _open(home) as engine:
        _import(engine, "old")
        for text in ("kept", *(f"mark{name}" for name in _ERASED)):
            _call(engine, "memo_remember", text=text, scope="global")
    shutil.copytree(home, fresh)
    _spawn(fresh, job)
    shutil.rmtree(fresh / "index")
    with _open(fresh) as engine:
        _call(engine, "memo_search")  # builds the index anew, and says so
        expected = _answers(engine)
    calls, kills, faults = int(fresh.with_suffix(".calls").read_text()), 0, []
    for _ in range(_KILLS):
        fatal = random.randint(1, calls)
        kills += _spawn(home, job, fatal, random.choice([0, random.uniform(0, 0.002)]))
        calls = max(1, calls - fatal)
        # On a copy, since a search mends the index, and the next writer should meet it as it is.
        shutil.copytree(home, seen := folder / "seen")
        shutil.copy(home.with_suffix(".said"), seen.with_suffix(".said"))
        faults += _broken_promises(seen)
        shutil.rmtree(seen)
    return kills, [*faults, *_recovery_faults(home, job, expected)]


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("--rounds", type=int, default=200, help="how many (default: 200)")
    parser.add_argument("--seed", type=int, default=0, help="the first round's (default: 0)")


def run(args: Namespace) -> int:
    kills = failed = 0
    for seed in range(args.seed, args.seed + args.rounds):
        job = list(JOBS)[seed % len(JOBS)]
        with tempfile.TemporaryDirectory() as folder:
            landed, faults = trial(job, seed, Path(folder))
        kills, failed = kills + landed, failed + bool(faults)
        for fault in faults:
            print(f"{job}, seed {seed}: {fault}", flush=True)
    print(f"{args.rounds} rounds, {kills} kills, {failed} rounds with faults")
    return int(failed > 0)
