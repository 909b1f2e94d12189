"""Saving a note and then searching, in an open server, at ten times the notes."""

import json
import random
import statistics
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Generator, Iterable
from contextlib import closing
from itertools import accumulate, count
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.recall import coding
from memo_plugin import Memo
from memo_plugin.model import Json

TARGET = 2.0
_DAY = 86_400_000
_COMMONEST = ["the", "to", "a", "of", "in", "is", "and", "for", "we", "it", "on", "not", "with"]


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("--notes", type=int, default=5000, help="how many the smaller home has")
    parser.add_argument("--rounds", type=int, default=100)


class _Writer:
    """Makes up notes from 30,000 words, whose frequencies follow Zipf's law."""

    def __init__(self) -> None:
        self.random = random.Random(1)
        syllables = [first + second for first in "bcdfgklmnprstvz" for second in "aeiou"]
        made = ("".join(self.random.choices(syllables, k=3 + at % 2)) for at in range(30_000))
        self._words = [*_COMMONEST, *made]
        self._weights = list(accumulate(1 / rank for rank in range(1, len(self._words) + 1)))

    def text(self) -> str:
        size = self.random.randint(8, 40)
        return " ".join(self.random.choices(self._words, cum_weights=self._weights, k=size))

    def note(self, at: int, project: str, now: int) -> Json:
        note: Json = {"v": 1, "id": f"n{at}", "time": now - 90 * _DAY + at, "author": "agent"}
        note |= {"text": self.text(), "project": None if at % 20 == 0 else project}
        earlier = f"n{self.random.randrange(at or 1)}"
        extras: list[Json] = [
            {"replaces": earlier},
            {"links": [f"because:{earlier}"]},
            {"expires": now + self.random.randint(-30, 30) * _DAY},
            {"hidden": True},
            {"tags": ["storage"], "about": [f"topic {at % 200}"]},
            {},
        ]
        return note | self.random.choices(extras, [10, 10, 5, 3, 20, 52])[0]


def _round(memo: Memo, project: str, text: str, query: str) -> tuple[float, float]:
    """In CPU time, since waiting for the disk is the same at any size and would flatter."""
    start = time.process_time()
    memo.call("memo_remember", {"text": text}, cwd=project)
    saved = time.process_time()
    found = memo.call("memo_search", {"query": query}, cwd=project)["notes"]
    if query == text and not found:
        raise SystemExit(f"No note was found for {query!r}, so there is nothing to time.")
    return saved - start, time.process_time() - saved


def _rounds(size: int, folder: Path) -> Generator[tuple[float, float], None, None]:
    writer, now = _Writer(), int(time.time() * 1000)
    home, project = folder / f"home{size}", str(folder / "project")
    with coding.opened(home, folder) as memo:
        memo.call("memo_remember", {"text": "The first note"}, cwd=project)
        lines = (json.dumps(writer.note(at, project, now)) + "\n" for at in range(size))
        (home / "notes.jsonl").write_text("".join(lines), "utf-8")
        writer.random.seed(2)
        text = writer.text()
        _round(memo, project, text, text)  # it builds the indexes, as a server does once
        for at in count():
            text = writer.text()
            # Every other question is on something else, which no note answers well.
            words = (writer.text() if at % 2 else text).split()
            yield _round(memo, project, text, " ".join(writer.random.sample(words, 6)))


def _medians(times: Iterable[tuple[float, float]]) -> list[float]:
    """The milliseconds of saving, of searching, and of both."""
    rows = [(saving, searching, saving + searching) for saving, searching in times]
    return [1000 * statistics.median(column) for column in zip(*rows, strict=True)]


def run(args: Namespace) -> int:
    with TemporaryDirectory() as made:
        folder = Path(made).resolve()
        (folder / "project").mkdir()
        with (
            closing(_rounds(args.notes, folder)) as smaller,
            closing(_rounds(10 * args.notes, folder)) as larger,
        ):
            # The homes take turns, so that a busy machine slows both alike.
            pairs = [(next(smaller), next(larger)) for _ in range(args.rounds)]
    few, many = map(_medians, zip(*pairs, strict=True))
    for name, small, large in zip(("Saving", "Searching", "Both"), few, many, strict=True):
        print(
            f"{name}: {small:.2f} ms at {args.notes:,} notes, {large:.2f} ms at "
            f"{10 * args.notes:,}: {large / small:.1f} times."
        )
    print(f"The target is at most {TARGET}.")
    return int(any(large / small > TARGET for small, large in zip(few, many, strict=True)))
