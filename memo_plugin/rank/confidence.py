"""Whether the best hit answers the question, or is merely the best of nothing."""

from functools import cache
from typing import Literal

import numpy as np

from memo_plugin.index.snapshot import LENGTH
from memo_plugin.model import MessageKind
from memo_plugin.rank.bm25 import idf, saturation
from memo_plugin.rank.evidence import Evidence
from memo_plugin.rank.query import Concept, Query, burstiness
from memo_plugin.rank.text_evidence import DocConcepts, TextEvidence
from memo_plugin.rank.weights import STRONG
from memo_plugin.text import english, terms

Confidence = Literal["strong", "weak", "none"]

# A few sessions cannot tell a rare word from a common one, so IDF is smoothed with this many more.
_PRIOR_SESSIONS = 30
# What a word that the history lacks weighs against a hit. A small history lacks most words by
# chance, while a word that a large one lacks was never the topic.
_ABSENCE_WHEN_SMALL, _ABSENCE_WHEN_LARGE = 1.0, 3.6
#: A history of this many terms is halfway between small and large.
_HALFWAY_TERMS = 5000
_SMALL_HISTORY_BONUS = 0.5
#: A support that is well above the bar for ``strong``.
_CERTAIN = 2.0
#: What a word such as "remember" or "earlier" counts for, since an answer need not repeat it.
_FRAMING = 0.3
#: What a word counts for if someone other than the user said it.
_NON_USER_WEIGHT = 0.3
_LENGTH_POWER = 0.25


@cache
def _stems(words: str) -> frozenset[str]:
    return frozenset(map(terms.stem, words.split()))


def _is_framing(concept: Concept) -> bool:
    """Whether a word only frames a question about the past, as "discuss" does."""
    return concept.token.term in _stems(english.RECALLING)


def _emphasis(concept: Concept) -> float:
    light = _is_framing(concept) or concept.token.term in _stems(english.DATING)
    return concept.emphasis * (_FRAMING if light else 1)


def _absent_weight(concept: Concept, largeness: float) -> float:
    """What a word weighs that the history lacks. ``largeness`` is from 0 to 1."""
    # A name is never lacking by chance, however small the history.
    telling = 1 if concept.named else largeness
    return _emphasis(concept) * (
        _ABSENCE_WHEN_SMALL + telling * (_ABSENCE_WHEN_LARGE - _ABSENCE_WHEN_SMALL)
    )


def support(evidence: Evidence, text: TextEvidence, leaders: dict[int, DocConcepts]) -> float:
    """The share of the whole question, absent words included, that a leading group bears out.

    ``leaders`` has the best documents of the first few groups, by their place in the evidence.
    """
    corpus, query = evidence.corpus, evidence.query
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
    role_weights = np.where(evidence.kinds == MessageKind.USER, 1, _NON_USER_WEIGHT)[:, None]
    by_group = (evidence.group_max(evidence.present * role_weights) * weights).sum(axis=1)
    docs = [doc for best in leaders.values() for doc in best]
    sentences = [(text.best_sentence_weight(doc, weights), text.role_weight(doc)) for doc in docs]
    pairs = saturation(evidence.normalized_counts + evidence.following(evidence.normalized_counts))

    # Four measures of how much of the question is borne out are averaged.
    in_group = by_group[list(leaders)].max()
    in_sentence_by_role = max(weight * role_weight for weight, role_weight in sentences)
    in_two_messages = (pairs * weights).sum(axis=1).max()
    in_sentence = max(weight for weight, _ in sentences)
    held = (in_group + in_sentence_by_role + in_two_messages + in_sentence) / 4
    # No passage holds every word of a long question, so the same share of one counts for more.
    share = float(held / whole * max(1, whole) ** _LENGTH_POWER)
    # In a small history fewer words match by chance, so each match says more.
    share *= 1 + _SMALL_HISTORY_BONUS * (1 - largeness)
    return max(share, _CERTAIN) if _topic_in_one_sentence(query, text, docs) else share


def _topic_in_one_sentence(query: Query, text: TextEvidence, docs: list[int]) -> bool:
    """Every word of the topic within one sentence leaves no doubt, whoever said it."""
    if not all(concept.token.joined or _is_framing(concept) for concept in query.absent):
        return False
    topic = [float(not _is_framing(concept)) for concept in query.concepts]
    return any(topic) and any(text.best_sentence_weight(doc, topic) == sum(topic) for doc in docs)


def grade(best_support: float, anything_found: bool) -> Confidence:
    """The confidence that a reply states, given the highest ``support`` of its rankings."""
    if not anything_found:
        return "none"
    return "strong" if best_support >= STRONG else "weak"
