"""Whether the best hit answers the question, or is merely the best of nothing."""

from functools import cache
from typing import Literal

import numpy as np

from memo_plugin.index.snapshot import LENGTH
from memo_plugin.model import MessageKind
from memo_plugin.rank.bm25 import idf, saturation
from memo_plugin.rank.evidence import Evidence
from memo_plugin.rank.query import Concept, Query, burstiness
from memo_plugin.rank.reading import Held, Reading
from memo_plugin.rank.weights import STRONG
from memo_plugin.text import english, terms

Confidence = Literal["strong", "weak", "none"]

# Three sessions cannot tell a rare word from a common one, so some imagined ones join them.
_IMAGINED_SESSIONS = 30
# A small history lacks most words by chance. One that a large history lacks was never the topic.
_ABSENCE_WHEN_SMALL, _ABSENCE_WHEN_LARGE, _HALFWAY_TERMS = 1.0, 3.6, 5000
_SMALL_HISTORY_BONUS, _CERTAIN = 0.5, 2.0
_FRAMING, _NOT_THE_PERSON, _LENGTH_POWER = 0.3, 0.3, 0.25


@cache
def _stems(words: str) -> frozenset[str]:
    return frozenset(map(terms.stem, words.split()))


def _frames(concept: Concept) -> bool:
    return concept.token.term in _stems(english.RECALLING)


def _emphasis(concept: Concept) -> float:
    light = _frames(concept) or concept.token.term in _stems(english.DATING)
    return concept.emphasis * (_FRAMING if light else 1)


def _absence(concept: Concept, largeness: float) -> float:
    """A name is never lacking by chance, however small the history."""
    telling = 1 if concept.named else largeness
    return _emphasis(concept) * (
        _ABSENCE_WHEN_SMALL + telling * (_ABSENCE_WHEN_LARGE - _ABSENCE_WHEN_SMALL)
    )


def support(evidence: Evidence, reading: Reading, leaders: dict[int, Held]) -> float:
    """The share of the whole question, absent words included, that a leading group bears out.

    ``leaders`` has the best documents of the first few groups, by their place in the evidence.
    """
    corpus, query = evidence.corpus, evidence.query
    size = corpus.size + _IMAGINED_SESSIONS
    weights = [
        idf(corpus.postings(concept.term).frequency, size)
        / idf(0, size)
        * burstiness(corpus, concept.term)
        * _emphasis(concept)
        for concept in query.concepts
    ]
    largeness = corpus.totals[LENGTH] / (corpus.totals[LENGTH] + _HALFWAY_TERMS)
    absent = [concept for concept in query.absent if not concept.token.joined]
    whole = sum(weights) + sum(_absence(concept, largeness) for concept in absent)
    voices = np.where(evidence.kinds == MessageKind.USER, 1, _NOT_THE_PERSON)[:, None]
    said = (np.maximum.reduceat(evidence.present * voices, evidence.starts) * weights).sum(axis=1)
    docs = [doc for best in leaders.values() for doc in best]
    sentences = [(reading.fullest(doc, weights), reading.voice(doc)) for doc in docs]
    held = said[list(leaders)].max() + max(weight * voice for weight, voice in sentences)
    fullest = max(weight for weight, _ in sentences)
    pairs = saturation(evidence.weighed + evidence.following(evidence.weighed))
    held += (pairs * weights).sum(axis=1).max()
    # No passage holds every word of a long question, and half of one is more than chance.
    share = float((held + fullest) / 4 / whole * max(1, whole) ** _LENGTH_POWER)
    # A small history offers chance fewer matches, so each says more.
    share *= 1 + _SMALL_HISTORY_BONUS * (1 - largeness)
    return max(share, _CERTAIN) if _settled(query, reading, docs) else share


def _settled(query: Query, reading: Reading, docs: list[int]) -> bool:
    """Every word of the topic within one sentence leaves no doubt, whoever said it."""
    if not all(concept.token.joined or _frames(concept) for concept in query.absent):
        return False
    topic = [float(not _frames(concept)) for concept in query.concepts]
    return any(topic) and any(reading.fullest(doc, topic) == sum(topic) for doc in docs)


def grade(best_support: float, anything_found: bool) -> Confidence:
    return "none" if not anything_found else "strong" if best_support >= STRONG else "weak"
