"""The signals that the index alone gives. Each is pure, and from 0 to 1 for each group."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from memo_plugin.index.snapshot import USER_LENGTH
from memo_plugin.model import MessageKind
from memo_plugin.rank.bm25 import average_length, length_norm, saturation
from memo_plugin.rank.corpus import Floats, Numbers
from memo_plugin.rank.evidence import Evidence
from memo_plugin.rank.query import NEAR
from memo_plugin.text.dates.periods import Period

_DAY = 86_400_000
# People speak of a day after it, so closeness fades slowly after a period and quickly before it.
_DAYS_BEFORE, _DAYS_AFTER_SOON, _DAYS_AFTER = 1.5, 3, 20


def window(evidence: Evidence) -> Floats:
    """BM25 of the best two adjacent messages. The root gives a first match its due."""
    pairs = evidence.weighed + evidence.following(evidence.weighed)
    return np.sqrt(evidence.best(evidence.weigh(saturation(pairs))))


def coverage(evidence: Evidence) -> Floats:
    """How much of the question the best three adjacent messages hold, near terms included."""
    present = evidence.present
    around = np.maximum(evidence.preceding(present), evidence.following(present))
    return evidence.best(evidence.weigh(np.maximum(present, around)))


def speaker(evidence: Evidence) -> Floats:
    """BM25 over all that the person said in the session."""
    corpus, own = evidence.corpus, (evidence.kinds == MessageKind.USER)[:, None]
    counts = np.add.reduceat(evidence.counts * own, evidence.starts)
    near = np.logical_or.reduceat(evidence.near & own, evidence.starts)
    lengths = corpus.snapshot.totals[USER_LENGTH, evidence.groups]
    norms = length_norm(lengths, average_length(corpus.totals[USER_LENGTH], corpus.size))
    return evidence.weigh(saturation((counts + near * np.float32(NEAR)) / norms[:, None]))


def prompt(evidence: Evidence) -> Floats:
    """BM25 of the person's best single message."""
    return evidence.best(evidence.weigh(saturation(evidence.prompts)))


def closeness(first: Numbers, last: Numbers, periods: Sequence[Period]) -> Floats:
    """How near spans of time are to any of some periods. A long period says less."""
    best = np.zeros(len(first), np.float32)
    for period in periods:
        early = np.maximum(0, period.start / _DAY - last / _DAY)
        late = np.maximum(0, first / _DAY - period.end / _DAY)
        fading = (np.exp(-late / _DAYS_AFTER_SOON) + 2 * np.exp(-late / _DAYS_AFTER)) / 3
        vagueness = 1 + math.log1p((period.end - period.start) / _DAY / 30)
        best = np.maximum(best, (np.exp(-early / _DAYS_BEFORE) * fading / vagueness).astype("f4"))
    return best


def date(evidence: Evidence) -> Floats:
    """How near a matching message is to a date that the question names."""
    times = evidence.corpus.snapshot.columns.time[evidence.docs]
    return evidence.best(closeness(times, times, evidence.query.periods))


FROM_INDEX: dict[str, Callable[[Evidence], Floats]] = {
    signal.__name__: signal for signal in (window, coverage, speaker, prompt, date)
}


def likeness(evidence: Evidence) -> Floats:
    """Each message's own BM25, and again if it is the person's."""
    return evidence.weigh(saturation(evidence.weighed) + saturation(evidence.prompts))


def row_scores(evidence: Evidence) -> Floats:
    """How well each message answers. A reply seldom repeats the words that it replies to."""
    weighed, present = evidence.weighed, evidence.present
    context = 0.3 * evidence.preceding(weighed) + 0.2 * evidence.following(weighed)
    asks = evidence.corpus.snapshot.columns.asks[evidence.docs]
    raised = evidence.preceding(present * np.where(asks, 1, 1 / 3).astype(np.float32)[:, None])
    own = saturation(weighed + context) + 0.5 * saturation(evidence.prompts) + 0.5 * present
    return evidence.weigh(np.asarray(own + np.maximum(0, raised - present), np.float32))
