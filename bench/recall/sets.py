"""The benchmark's sets: which file each reads, and how its histories are put together."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Literal

from bench.recall import data
from bench.recall.data import History, Question

# Enough earlier questions that one of them has nothing to do with a haystack.
_REMEMBERED = 16

STRANGERS = 8


@dataclass(frozen=True)
class Set:
    file: str
    kind: Literal["haystacks", "pooled", "conversations"]
    chinese: bool = False

    def path(self, folder: Path) -> Path:
        """Upstream's plain file does as well as a compressed one."""
        plain = folder / self.file
        return plain if plain.exists() else folder / f"{self.file}.xz"


SETS = {
    "longmemeval": Set("longmemeval/s-report-120.json", "haystacks"),
    "pooled": Set("longmemeval/s-report-120.json", "pooled"),
    "locomo": Set("locomo/locomo10.json", "conversations"),
    "locomo-zh": Set("locomo/locomo10-zh.json", "conversations", chinese=True),
    "longmemeval-tune": Set("longmemeval/s-tune-40.json", "haystacks"),
    "pooled-tune": Set("longmemeval/s-tune-40.json", "pooled"),
}


@dataclass
class Trial:
    history: History
    chinese: bool = False
    #: "tuned" or "untouched", in a set that has both.
    part: str | None = None
    #: Whether to measure confidence, which needs a store that was made for a single question.
    haystack: bool = False
    #: Questions that this history does not answer. One alone would leave the figure to luck.
    strangers: tuple[Question, ...] = ()


def trials(chosen: Set, path: Path, limit: int | None = None) -> Iterator[Trial]:
    """``limit`` counts haystacks, or the questions of each conversation."""
    if chosen.kind == "conversations":
        for place, history in enumerate(data.locomo(path)):
            part = "tuned" if place < data.TUNED_CONVERSATIONS else "untouched"
            yield Trial(replace(history, questions=history.questions[:limit]), chosen.chinese, part)
    elif chosen.kind == "pooled":
        yield Trial(data.pooled(islice(data.longmemeval(path), limit)))
    else:
        yield from _haystacks(islice(data.longmemeval(path), limit))


def _haystacks(histories: Iterator[History]) -> Iterator[Trial]:
    earlier: deque[Question] = deque(maxlen=_REMEMBERED)
    for history in histories:
        (own,), held = history.questions, {session.id for session in history.sessions}
        # Asked at this history's own time, so that "last week" points into it.
        strangers = (replace(other, now=own.now) for other in earlier if not other.gold & held)
        yield Trial(history, haystack=True, strangers=tuple(islice(strangers, STRANGERS)))
        earlier.appendleft(own)
