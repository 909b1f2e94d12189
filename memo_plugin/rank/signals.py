"""The signals that need only the index. Each is pure, and scores all candidate passages at once.

To add one, write its function, list it in ``FROM_INDEX``, and give it a first weight in
``weights.py`` for ``python -m bench fit`` to refine. The function's name is the signal's name in
``disabled_signals`` and in explained hits.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from memo_plugin.index.snapshot import LENGTH, USER_LENGTH
from memo_plugin.model import MessageKind
from memo_plugin.rank.bm25 import average_length, length_norm, saturation
from memo_plugin.rank.corpus import COMMAND, TITLE, USER, Floats, Numbers, floats
from memo_plugin.rank.evidence import Candidates, Span, weighed
from memo_plugin.text.dates.periods import Period

_DAY = 86_400_000
# People speak of a day after it, so proximity fades slowly after a period and quickly before it.
_DAYS_BEFORE, _DAYS_AFTER_SOON, _DAYS_AFTER = 1.5, 3, 20
#: People seldom type a longer prompt than this.
_TYPED_TERMS = 100
#: A passage of fewer terms is a stub.
_FULL_TERMS = 32
#: What a word counts for if it stands only near the passage.
_NEARBY = 0.7
_TURN_MESSAGES = 4


def context(found: Candidates) -> Floats:
    """BM25 of the passage, with its heading, its turn's prompt and its neighbours."""
    return weighed(saturation(found.in_context), found.evidence.mixed)


def coverage(found: Candidates) -> Floats:
    """How much of the question is in the passage, or else in that context."""
    around = np.maximum(np.maximum(found.heading, found.neighbours), 2 * found.prompt)
    held = np.maximum(found.present, _NEARBY * np.minimum(around, 1))
    return weighed(held, found.evidence.mixed)


def turn(found: Candidates) -> Floats:
    """BM25 of the whole turn, since an agent answers in many short messages."""
    average = _TURN_MESSAGES * found.evidence.message_length
    counts = found.normalized(found.layout.rows(found.turn), average)
    return weighed(saturation(counts), found.evidence.rare)


def message(found: Candidates) -> Floats:
    """BM25 of its message. It weighs against a passage that owes its context to the rest of it."""
    return weighed(saturation(found.message), found.evidence.rare)


def previous(found: Candidates) -> Floats:
    """BM25 of the message before. It weighs against a passage that only follows the topic."""
    return weighed(saturation(found.previous), found.evidence.rare)


def continuation(found: Candidates) -> Floats:
    """BM25 of the passage that it carries on. The details follow the line that names the topic."""
    start = np.maximum(found.rows - 1, found.layout.bounds[found.messages])
    counts = found.normalized(Span(start, found.rows), found.evidence.passage_length)
    return weighed(saturation(counts), found.evidence.rare)


def asked(found: Candidates) -> Floats:
    """The question's words that it lacks, and that were just asked. A reply seldom repeats them."""
    before = found.layout.docs[np.maximum(found.messages - 1, 0)]
    asks = found.evidence.corpus.snapshot.columns.asks[before]
    lacking = np.minimum(found.counts(found.messages_around(1, -1)), 1) - found.present
    return weighed(np.maximum(lacking, 0) * asks[:, None], found.evidence.topical)


def window(found: Candidates) -> Floats:
    """BM25 of the session's best two adjacent messages. The root favours the first matches."""
    bounds, evidence = found.layout.bounds, found.evidence
    after = Span(bounds[found.messages + 1], bounds[np.minimum(found.messages + 2, found.talk.end)])
    pairs = (
        weighed(saturation(found.message + other), evidence.topical)
        for other in (found.previous, found.normalized(after, evidence.message_length))
    )
    return floats(np.sqrt(found.best_in_group(np.maximum(*pairs))))


def speaker(found: Candidates) -> Floats:
    """BM25 over all that the person typed in the session. A pasted log counts for little."""
    corpus, layout = found.evidence.corpus, found.layout
    lengths = np.maximum(corpus.snapshot.columns.length[layout.docs], _TYPED_TERMS)
    own = layout.kinds == corpus.voice
    counts = found.group_counts(own * (_TYPED_TERMS / lengths))
    average = average_length(corpus.totals[USER_LENGTH], corpus.size)
    norms = length_norm(corpus.snapshot.totals[USER_LENGTH, found.groups], average)
    return weighed(saturation(counts / norms[:, None]), found.evidence.topical)


def title(found: Candidates) -> Floats:
    """How much of the question is in the session's title."""
    counts = found.group_counts(found.layout.kinds == TITLE)
    return weighed(np.minimum(counts, 1), found.evidence.topical)


def sprawl(found: Candidates) -> Floats:
    """How long the session is beside the others. A long one holds any words by chance."""
    corpus = found.evidence.corpus
    average = average_length(corpus.totals[LENGTH], corpus.size)
    return floats(np.log1p(corpus.snapshot.totals[LENGTH, found.groups] / average))


def time_proximity(first: Numbers, last: Numbers, periods: Sequence[Period]) -> Floats:
    """How near spans of time are to any of some periods. A long period says less."""
    best = np.zeros(len(first), np.float32)
    for period in periods:
        early = np.maximum(0, period.start / _DAY - last / _DAY)
        late = np.maximum(0, first / _DAY - period.end / _DAY)
        fading = (np.exp(-late / _DAYS_AFTER_SOON) + 2 * np.exp(-late / _DAYS_AFTER)) / 3
        vagueness = 1 + math.log1p((period.end - period.start) / _DAY / 30)
        best = np.maximum(best, (np.exp(-early / _DAYS_BEFORE) * fading / vagueness).astype("f4"))
    return best


def date(found: Candidates) -> Floats:
    """How near it was said to a date that the question names."""
    times = found.evidence.corpus.snapshot.columns.time[found.docs]
    return time_proximity(times, times, found.evidence.query.periods)


def fullness(found: Candidates) -> Floats:
    return floats(np.minimum(found.lengths / _FULL_TERMS, 1))


def opening(found: Candidates) -> Floats:
    """Whether it opens its message, where people and agents put the point."""
    return floats(found.rows == found.layout.bounds[found.messages])


def prompt(found: Candidates) -> Floats:
    """Whether the person said it."""
    return floats(found.kinds == USER)


def paste(found: Candidates) -> Floats:
    """How surely it is part of a prompt too long to have been typed."""
    excess = np.log(np.maximum(found.message_lengths / _TYPED_TERMS, 1), dtype=np.float32) / 3
    return floats(np.minimum(excess, 1) * prompt(found))


def commit(found: Candidates) -> Floats:
    """Whether it is of a commit's message, which is written to say what was done and why."""
    return floats(found.kinds == int(MessageKind.COMMIT))


def command(found: Candidates) -> Floats:
    return floats(found.kinds == COMMAND)


def rewound(found: Candidates) -> Floats:
    """Whether the person took it back."""
    return floats(found.evidence.corpus.snapshot.columns.rewound[found.docs])


FROM_INDEX: dict[str, Callable[[Candidates], Floats]] = {
    signal.__name__: signal
    for signal in (
        *(context, coverage, turn, message, previous, continuation, asked),
        *(window, speaker, title, sprawl, date),
        *(fullness, opening, prompt, paste, commit, command, rewound),
    )
}
