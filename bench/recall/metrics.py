"""From ranked sessions to scores with 95% intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import fmean, stdev

from bench.recall.data import Question

#: Ranks past this count for nothing.
DEPTH = 10
_Z = 1.959964


@dataclass
class Outcome:
    """One system's answer to one question."""

    history: str
    question: Question
    found: list[str]
    #: Whether the reply shows a turn that holds the answer. The rest are None where not measured.
    evidence: bool | None = None
    #: Whether the confidence was "strong": for this question, and the share of other haystacks'.
    strong_own: bool | None = None
    strong_other: float | None = None
    #: Whether it was "strong", in a set that also has questions with no answer.
    strong: bool | None = None
    #: Whether a message labelled as the answer is in the reply, and is the first hit's own.
    answer_shown: bool | None = None
    answer_leads: bool | None = None

    @property
    def rank(self) -> int | None:
        """The place of the first gold session, from 1."""
        places = enumerate(self.found[:DEPTH], 1)
        return next((place for place, name in places if name in self.question.gold), None)


@dataclass(frozen=True)
class Estimate:
    """A value from 0 to 1, its 95% interval, and how many questions it rests on."""

    value: float
    low: float
    high: float
    n: int


def share(flags: Sequence[bool]) -> Estimate:
    """Wilson's interval, which unlike the normal one stays honest near 100%."""
    n, value = len(flags), fmean(flags)
    pull = _Z**2 / n
    middle = (value + pull / 2) / (1 + pull)
    half = _Z * sqrt((value * (1 - value) + pull / 4) / n) / (1 + pull)
    # Rounding must not leave a share of 0 or 1 outside its own interval.
    low, high = min(value, middle - half), max(value, middle + half)
    return Estimate(value, max(0.0, low), min(1.0, high), n)


def mean(values: Sequence[float]) -> Estimate:
    """The normal interval, for values from 0 to 1."""
    n, value = len(values), fmean(values)
    half = _Z * stdev(values) / sqrt(n) if n > 1 else 1.0
    return Estimate(value, max(0.0, value - half), min(1.0, value + half), n)


def scores(outcomes: Sequence[Outcome]) -> dict[str, Estimate]:
    ranks = [outcome.rank for outcome in outcomes]
    result = {f"hit@{k}": share([bool(rank and rank <= k) for rank in ranks]) for k in (1, 5, 10)}
    result["all@5"] = share([each.question.gold <= set(each.found[:5]) for each in outcomes])
    result["MRR"] = mean([1 / rank if rank else 0.0 for rank in ranks])
    for name in ("evidence", "strong_own", "strong_other"):
        flags = [getattr(outcome, name) for outcome in outcomes]
        if measured := [flag for flag in flags if flag is not None]:
            result[name] = share(measured)
    return result
