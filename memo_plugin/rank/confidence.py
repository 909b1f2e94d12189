"""Whether the best hit answers the question, or is merely the best of nothing."""

import math
from functools import cache
from typing import Literal

import numpy as np

from memo_plugin.index.snapshot import LENGTH
from memo_plugin.rank.bm25 import idf
from memo_plugin.rank.evidence import Evidence
from memo_plugin.rank.query import Concept, Query, burstiness
from memo_plugin.rank.text_evidence import DocConcepts, TextEvidence
from memo_plugin.rank.weights import STRONG
from memo_plugin.text import terms, wordlists

Confidence = Literal["strong", "weak", "none"]

# A few sessions cannot tell a rare word from a common one, so IDF is smoothed with this many more.
_PRIOR_SESSIONS = 30
# What a word that the history lacks weighs against a hit. A small history lacks most words by
# chance, while a word that a large one lacks was never the topic.
_ABSENCE_WHEN_SMALL, _ABSENCE_WHEN_LARGE = 1.0, 3.6
#: A history of this many terms is halfway between small and large.
_HALFWAY_TERMS = 5000
_SMALL_HISTORY_BONUS = 0.5
#: Supports that are well above and well below the bar for ``strong``.
_CERTAIN, _DOUBTFUL = 2.0, 0.1
#: A first hit with at least this chance of being right loses no support to its rivals.
_CLEAR_LEAD = 0.4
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
    return concept.token.term in _stems(wordlists.ENGLISH_RECALLING + wordlists.CHINESE_RECALLING)


def _emphasis(concept: Concept) -> float:
    if concept.fragment:
        return 0
    light = _is_framing(concept) or concept.token.term in _stems(wordlists.ENGLISH_DATING)
    return concept.emphasis * (_FRAMING if light else 1)


def _absent_weight(concept: Concept, largeness: float) -> float:
    """What a word weighs that the history lacks. ``largeness`` is from 0 to 1."""
    # A name is never lacking by chance, however small the history.
    telling = 1 if concept.named else largeness
    return _emphasis(concept) * (
        _ABSENCE_WHEN_SMALL + telling * (_ABSENCE_WHEN_LARGE - _ABSENCE_WHEN_SMALL)
    )


def chance(scores: list[float]) -> float:
    """How likely the best of some hits is to be the right one. The weights are fitted to this."""
    return 1 / sum(math.exp(score - max(scores)) for score in scores)


def support(
    evidence: Evidence, text: TextEvidence, leaders: dict[int, DocConcepts], likely: float
) -> float:
    """The share of the whole question, absent words included, that a leading group bears out.

    ``leaders`` has the best documents of the first few groups, by their place in the evidence.
    It counts for less if the first hit is not ``likely`` to be the one that was meant.
    """
    corpus, query = evidence.corpus, evidence.query
    if asks_only_when(query):
        # "Last week" in an old message is not about last week.
        first = evidence.groups[next(iter(leaders))]
        began, ended = corpus.snapshot.first[first], corpus.snapshot.last[first]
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
    docs = {doc: concepts for best in leaders.values() for doc, concepts in best.items()}

    # Four measures of how much of the question is borne out are averaged.
    in_group = max(_in_group(evidence, at, weights) for at in leaders)
    in_two_messages = (evidence.pair_scores * weights).sum(axis=1).max()
    in_sentence, in_sentence_by_role = _in_sentence(text, docs, weights)
    held = (in_group + in_sentence_by_role + in_two_messages + in_sentence) / 4
    # No passage holds every word of a long question, so the same share of one counts for more.
    share = float(held / whole * max(1, whole) ** _LENGTH_POWER)
    # In a small history fewer words match by chance, so each match says more.
    share *= 1 + _SMALL_HISTORY_BONUS * (1 - largeness)
    share *= min(1.0, likely / _CLEAR_LEAD) ** 0.5
    return max(share, _CERTAIN) if _topic_in_one_sentence(query, text, docs) else share


def _in_group(evidence: Evidence, at: int, weights: list[float]) -> float:
    """The weight that a group's messages hold between them."""
    rows = slice(evidence.rows(at).start, evidence.rows(at).stop)
    role_weights = np.where(evidence.by_user[rows, None], 1, _NON_USER_WEIGHT)
    return float(((evidence.present[rows] * role_weights).max(axis=0) * weights).sum())


def _in_sentence(
    text: TextEvidence, docs: DocConcepts, weights: list[float]
) -> tuple[float, float]:
    """The most weight that one sentence holds, and the same with regard to who wrote it."""
    best = best_by_role = 0.0
    for doc, concepts in docs.items():
        # No sentence holds more than its document, so the text is read only if it could win.
        ceiling, role_weight = sum([weights[at] for at in concepts]), text.role_weight(doc)
        if ceiling > best or ceiling * role_weight > best_by_role:
            weight = text.best_sentence_weight(doc, weights)
            best, best_by_role = max(best, weight), max(best_by_role, weight * role_weight)
    return best, best_by_role


def asks_only_when(query: Query) -> bool:
    """Whether a question names a time and no topic, as "what did we do last week?" does."""
    spans = [range(*period.span) for period in query.periods]
    return bool(spans) and all(
        _is_framing(concept) or any(concept.token.start in span for span in spans)
        for concept in query.concepts
        if not concept.fragment
    )


def _topic_in_one_sentence(query: Query, text: TextEvidence, docs: DocConcepts) -> bool:
    """Every word of the topic within one sentence leaves no doubt, whoever said it."""
    if not all(concept.token.joined or _is_framing(concept) for concept in query.absent):
        return False
    topic = [float(not (_is_framing(concept) or concept.fragment)) for concept in query.concepts]
    whole = sum(topic)
    holders = (doc for doc in docs if sum([topic[at] for at in docs[doc]]) == whole)
    return any(topic) and any(text.best_sentence_weight(doc, topic) == whole for doc in holders)


def grade(best_support: float, anything_found: bool) -> Confidence:
    """The confidence that a reply states, given the highest ``support`` of its rankings."""
    if not anything_found:
        return "none"
    return "strong" if best_support >= STRONG else "weak"
