"""Whether the answer is at the top of the reply, or that is merely the best of nothing."""

import math
from functools import cache
from typing import Literal

from memo_plugin.index.snapshot import LENGTH
from memo_plugin.rank import weights as fitted
from memo_plugin.rank.bm25 import idf
from memo_plugin.rank.query import Concept, Query, burstiness
from memo_plugin.rank.reading import Reader
from memo_plugin.rank.scoring import Scored
from memo_plugin.text import terms, wordlists

Confidence = Literal["strong", "weak", "none"]

# A few sessions cannot tell a rare word from a common one, so IDF is smoothed with this many more.
_PRIOR_SESSIONS = 30
# What a word that the history lacks weighs against a hit. A small history lacks most words by
# chance, while a word that a large one lacks was never the topic.
_ABSENCE_WHEN_SMALL, _ABSENCE_WHEN_LARGE = 1.0, 3.6
#: A history of this many terms is halfway between small and large.
_HALFWAY_TERMS = 5000
_SMALL_HISTORY_BONUS = 0.6
#: Supports that are well above and well below the bar for ``strong``.
_CERTAIN, _DOUBTFUL = 3.0, 0.1
#: The ``context`` of a passage of the usual length that has each word once.
_USUAL_CONTEXT = 0.45
#: What a word such as "remember" or "earlier" counts for, since an answer need not repeat it.
_FRAMING = 0.3
#: So many passages are the top of a reply, and so many of those must bear the question out.
_TOP, _BEST = 5, 3
_LENGTH_POWER, _CHANCE_POWER = 0.5, 1.2


@cache
def _stems(words: str) -> frozenset[str]:
    return frozenset(map(terms.stem, words.split()))


def is_framing(concept: Concept) -> bool:
    """Whether a word only frames a question about the past, as "discuss" does."""
    return concept.token.term in _stems(wordlists.ENGLISH_RECALLING + wordlists.CHINESE_RECALLING)


def _emphasis(concept: Concept) -> float:
    if concept.fragment:
        return 0
    light = is_framing(concept) or concept.token.term in _stems(wordlists.ENGLISH_DATING)
    return concept.emphasis * (_FRAMING if light else 1)


def _absent_weight(concept: Concept, largeness: float) -> float:
    """What a word weighs that the history lacks. ``largeness`` is from 0 to 1."""
    # A name is never lacking by chance, however small the history.
    telling = 1 if concept.named else largeness
    return _emphasis(concept) * (
        _ABSENCE_WHEN_SMALL + telling * (_ABSENCE_WHEN_LARGE - _ABSENCE_WHEN_SMALL)
    )


def support(reader: Reader, first: list[Scored], every: list[Scored]) -> float:
    """How surely the answer is at the top: in the best passages of the ``first`` hit.

    That is the share of the whole question, absent words included, that they bear out. It counts
    for less if some others among ``every`` passage are as likely to be the answer.
    """
    corpus, query, top = reader.corpus, reader.query, first[:_BEST]
    if not top:
        return 0.0
    if asks_only_when(query):
        # "Last week" in an old message is not about last week.
        began, ended = corpus.snapshot.first[top[0].group], corpus.snapshot.last[top[0].group]
        then = any(began < period.end and period.start <= ended for period in query.periods)
        return _CERTAIN if then else _DOUBTFUL
    size = corpus.size + _PRIOR_SESSIONS
    weights = [
        idf(corpus.postings(concept.term).frequency, size)
        / idf(0, size)
        * burstiness(corpus, concept.term)
        * _emphasis(concept)
        for concept in query.concepts
    ]
    largeness = corpus.totals[LENGTH] / (corpus.totals[LENGTH] + _HALFWAY_TERMS)
    absent = [concept for concept in query.absent if not concept.token.joined]
    whole = sum(weights) + sum(_absent_weight(concept, largeness) for concept in absent)
    held = [{match.concept for match in one.reading.matches} for one in top]
    in_top = sum([weights[at] for at in sorted(set[int]().union(*held))])
    in_passage = max(sum([weights[at] for at in sorted(own)]) for own in held)
    in_sentence = max(one.reading.in_one_sentence(weights) for one in top)
    if not whole:
        return 0.0
    # No passage holds every word of a long question, so the same share of one counts for more.
    share = (in_top + in_passage + in_sentence) / 3 / whole * max(1, sum(weights)) ** _LENGTH_POWER
    # In a small history fewer words match by chance, so each match says more.
    share *= 1 + _SMALL_HISTORY_BONUS * (1 - largeness)
    # Words that are all there, but once and in passing, are a near miss as often as an answer.
    share *= top[0].signals["context"] / _USUAL_CONTEXT
    if _topic_in_one_sentence(query, top):
        share = max(share, _CERTAIN)
    return float(share * _chance(first[:_TOP], every) ** _CHANCE_POWER)


def _chance(top: list[Scored], every: list[Scored]) -> float:
    """How likely the answer is among some passages. The weights are fitted to this."""
    if len(every) <= _BEST:  # all of them are at the top
        return 1.0
    best = max(one.score for one in every)
    chances = {one: math.exp(one.score - best) for one in every}
    return sum([chances[one] for one in top]) / sum(chances.values())


def asks_only_when(query: Query) -> bool:
    """Whether a question names a time and no topic, as "what did we do last week?" does."""
    spans = [range(*period.span) for period in query.periods]
    return bool(spans) and all(
        is_framing(concept) or any(concept.token.start in span for span in spans)
        for concept in query.concepts
        if not concept.fragment
    )


def _topic_in_one_sentence(query: Query, top: list[Scored]) -> bool:
    """Every word of the topic within one sentence leaves no doubt, whoever said it."""
    if not all(concept.token.joined or is_framing(concept) for concept in query.absent):
        return False
    topic = [float(not (is_framing(concept) or concept.fragment)) for concept in query.concepts]
    return any(topic) and any(one.reading.in_one_sentence(topic) == sum(topic) for one in top)


def grade(best_support: float, anything_found: bool) -> Confidence:
    """The confidence that a reply states, given the highest ``support`` of its rankings."""
    if not anything_found:
        return "none"
    return "strong" if best_support >= fitted.STRONG else "weak"
