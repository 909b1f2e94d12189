"""The signals whose weighted sum is a group's score. Each is pure, and from 0 to 1.

To add one, write its function, list it in ``FROM_INDEX`` or ``FROM_TEXT``, and give it a first
weight in ``weights.py`` for ``python -m bench fit`` to refine. The function's name is the signal's
name in ``disabled_signals`` and in explained hits, so a released one must keep it.
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import PureWindowsPath

import numpy as np

from memo_plugin.index.snapshot import USER_LENGTH
from memo_plugin.rank.bm25 import average_length, length_norm, saturation
from memo_plugin.rank.corpus import Floats, Numbers
from memo_plugin.rank.evidence import Evidence
from memo_plugin.rank.query import NEAR
from memo_plugin.rank.text_evidence import DocConcepts, TextEvidence
from memo_plugin.text import terms
from memo_plugin.text.dates.periods import Period

_DAY = 86_400_000
# People speak of a day after it, so proximity fades slowly after a period and quickly before it.
_DAYS_BEFORE, _DAYS_AFTER_SOON, _DAYS_AFTER = 1.5, 3, 20
#: Two matches this far apart are not adjacent, whatever stands between them.
_GAP_CHARS = 40
_STRETCH_MESSAGES = 8
#: People seldom type a longer prompt than this.
_TYPED_TERMS = 100
#: A session whose files' names hold this many terms gets half the credit for any one of them.
_MANY_PATH_TERMS = 30


def window(evidence: Evidence) -> Floats:
    """BM25 of the best two adjacent messages. The square root favours the first matches."""
    return np.sqrt(evidence.group_max(evidence.weighted_sum(evidence.pair_scores)))


def stretch(evidence: Evidence) -> Floats:
    """BM25 of the best eight adjacent messages, since an agent answers in many short ones."""
    counts = evidence.stretches(evidence.normalized_counts, _STRETCH_MESSAGES)
    return evidence.group_max(evidence.weighted_sum(saturation(counts)))


def message(evidence: Evidence) -> Floats:
    """BM25 of the best single message, with its words weighed by how few messages hold them."""
    return evidence.group_max(evidence.message_scores)


def coverage(evidence: Evidence) -> Floats:
    """How much of the question the best three adjacent messages hold, near terms included."""
    present = evidence.present
    around = np.maximum(evidence.preceding(present), evidence.following(present))
    return evidence.group_max(evidence.weighted_sum(np.maximum(present, around)))


def speaker(evidence: Evidence) -> Floats:
    """BM25 over all that the user said in the session. A pasted plan or log counts for little."""
    corpus, by_user = evidence.corpus, evidence.by_user[:, None]
    typed = evidence.typed(_TYPED_TERMS)[:, None]
    counts = np.add.reduceat(evidence.counts * by_user * typed, evidence.starts)
    near = np.logical_or.reduceat(evidence.near & by_user, evidence.starts)
    lengths = corpus.snapshot.totals[USER_LENGTH, evidence.groups]
    norms = length_norm(lengths, average_length(corpus.totals[USER_LENGTH], corpus.size))
    return evidence.weighted_sum(saturation((counts + near * np.float32(NEAR)) / norms[:, None]))


def prompt(evidence: Evidence) -> Floats:
    """BM25 of the user's best single message."""
    return evidence.group_max(evidence.weighted_sum(evidence.user_scores))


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


def date(evidence: Evidence) -> Floats:
    """How near a matching message is to a date that the question names."""
    if not evidence.query.periods:
        return np.zeros(len(evidence.groups), np.float32)
    times = evidence.corpus.snapshot.columns.time[evidence.docs]
    return evidence.group_max(time_proximity(times, times, evidence.query.periods))


def sentence(text: TextEvidence, docs: DocConcepts) -> float:
    """How much of the question one sentence holds."""
    best = 0.0
    for doc, concepts in docs.items():
        role_weight = text.role_weight(doc)
        # No sentence holds more than its document, so the text is read only if it could win.
        ceiling = role_weight * sum([text.weights[concept] for concept in concepts])
        if ceiling <= best:
            continue
        if len(concepts) == 1:
            best = ceiling
        else:
            best = max(best, role_weight * text.best_sentence_weight(doc, text.weights))
    return best


def adjacency(text: TextEvidence, docs: DocConcepts) -> float:
    """How much of the question stands in its own order, with only stop words between."""
    # For each concept, the highest kind weight of a document that has it beside its neighbour.
    paired = [0.0] * len(text.weights)
    for doc, concepts in docs.items():
        if len(concepts) < 2:
            continue
        kind_weight = text.kind_weight(doc)
        neighbours = (one for one, other in pairwise(concepts) if other == one + 1)
        if all(min(paired[one : one + 2]) >= kind_weight for one in neighbours):
            continue  # reading this document could raise nothing
        content = text.corpus.text(doc)
        for one, other in pairwise(text.exact_matches(doc)):
            if (
                other.concept == one.concept + 1
                and other.start - one.end < _GAP_CHARS
                and terms.STOPS.issuperset(terms.wording(content[one.end : other.start]))
            ):
                for concept in (one.concept, other.concept):
                    paired[concept] = max(paired[concept], kind_weight)
    return sum(credit * weight for credit, weight in zip(paired, text.weights, strict=True))


def files(text: TextEvidence, docs: DocConcepts) -> float:
    """How much of the question is in the names of the files that the session edited."""
    group = int(text.corpus.snapshot.columns.group[next(iter(docs))])
    held = {term for path in text.corpus.edited(group) for term in _path_terms(path)}
    if not held:
        return 0.0
    concepts = zip(text.query.concepts, text.weights, strict=True)
    named = sum(weight for concept, weight in concepts if concept.term in held)
    return named / (1 + len(held) / _MANY_PATH_TERMS)


@lru_cache(maxsize=4096)
def _path_terms(path: str) -> list[str]:
    """Those of the file and its folder. The folders above are the same for the whole project."""
    return [token.term for token in terms.tokens(" ".join(PureWindowsPath(path).parts[-2:]))]


def phrase(text: TextEvidence, docs: DocConcepts) -> float:
    """Whether a document holds the question, or a quote in it, word for word."""
    several_words = len(text.query.wording) > 1
    return float(several_words and any(text.is_phrase(doc, docs[doc]) for doc in docs))


#: The signals that need only the index. Each scores all the candidate groups at once.
FROM_INDEX: dict[str, Callable[[Evidence], Floats]] = {
    signal.__name__: signal
    for signal in (window, stretch, message, coverage, speaker, prompt, date)
}
#: The signals that need the text. Each scores one leading group, by a few of its documents.
FROM_TEXT: dict[str, Callable[[TextEvidence, DocConcepts], float]] = {
    signal.__name__: signal for signal in (sentence, adjacency, phrase, files)
}
NAMES = (*FROM_INDEX, *FROM_TEXT)
