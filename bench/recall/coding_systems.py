"""Puts a coding history's questions to Memo and to FTS5."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.recall import coding, coding_answers, coding_text
from bench.recall.coding import CodingQuestion
from bench.recall.metrics import Outcome
from bench.recall.systems import Config, Outcomes, configure
from bench.recall.tasks import Task, gathered

#: Each FTS5 index, and whether it holds tools' input and output.
_INDEXES = {"fts5, conversation": False, "fts5, everything": True}


def measure(
    folder: Path, asked: list[CodingQuestion], configs: dict[str, Config], fts5: bool, jobs: int = 1
) -> tuple[Outcomes, dict[str, int]]:
    """Every system's outcomes, and the bytes of the logs and of Memo's home."""
    with coding.unpacked(folder) as logs, TemporaryDirectory(prefix="memo-bench-") as parent:
        home, sizes = Path(parent, "home"), {"logs": _size(logs)}
        tasks: list[Task] = []
        if configs:
            with coding.opened(home, logs) as memo:
                for warning in memo.sync().get("warnings", ()):
                    print(f"Memo warns: {warning}", flush=True)
            sizes["home"] = _size(home)
            tasks.append(partial(_ask_memo, folder, logs, asked, home, configs))
        if fts5:
            tasks += (partial(_ask_fts5, folder, logs, asked, name) for name in _INDEXES)
        return gathered(tasks, jobs), sizes


def first_of_each_kind(asked: list[CodingQuestion], limit: int | None) -> Iterator[CodingQuestion]:
    seen: Counter[str] = Counter()
    for question in asked:
        seen[question.type] += 1
        if limit is None or seen[question.type] <= limit:
            yield question


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def _ask_memo(
    folder: Path, logs: Path, asked: list[CodingQuestion], home: Path, configs: dict[str, Config]
) -> Outcomes:
    outcomes: Outcomes = {name: [] for name in configs}
    thread_of = coding.threads(folder)
    labelled = coding_answers.labelled(asked, thread_of)
    for name, config in configs.items():
        configure(home, config)
        with coding.opened(home, logs) as memo:
            if config.get("meaning"):
                memo.sync()  # makes the vectors
            for each in asked:
                # From a folder of no project, so that it does not matter where this is run.
                arguments = {"query": each.text, "scope": "all"}
                reply = memo.call("memo_search", arguments, cwd=logs, now=each.now)
                hits = (hit["sessionId"] for hit in reply["sessions"])
                found, strong = coding.as_threads(hits, thread_of), reply["confidence"] == "strong"
                outcome = Outcome(each.id, each, found, strong=strong)
                if answers := labelled.get(each.id):
                    outcome.answer_shown = coding_answers.shown(answers, reply["sessions"])
                    outcome.answer_leads = coding_answers.leads(answers, reply["sessions"])
                outcomes[name].append(outcome)
    return outcomes


def _ask_fts5(folder: Path, logs: Path, asked: list[CodingQuestion], name: str) -> Outcomes:
    from bench.peers import UNITS, Fts5

    outcomes: Outcomes = {}
    listed, thread_of = coding.sessions(folder), coding.threads(folder)
    for unit in UNITS:
        answers = outcomes[f"{name} ({unit}s)"] = []
        with TemporaryDirectory(prefix="memo-bench-") as index, Fts5(Path(index), unit) as peer:
            peer.build(coding_text.read(logs, row, tools=_INDEXES[name]) for row in listed)
            for each in asked:
                hits = (hit.session for hit in peer.search(each.text))
                answers.append(Outcome(each.id, each, coding.as_threads(hits, thread_of)))
    return outcomes
