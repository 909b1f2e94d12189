"""The default ranker, which orders a corpus's groups, or one group's documents, for a question.

Three passes narrow the field: a cheap score over all postings, the index's signals for a pool of
groups, and the text's signals for the first few of those.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

import numpy as np

from memo_plugin.index.snapshot import DOCS, LENGTH
from memo_plugin.rank import bm25, confidence, phrases, signals
from memo_plugin.rank.corpus import Corpus, Floats, Mask, picked
from memo_plugin.rank.evidence import Evidence, gather
from memo_plugin.rank.query import Query, matching_groups
from memo_plugin.rank.selection import SHOWN_DOCS, Selection, without_copies
from memo_plugin.rank.text_evidence import DocConcepts, TextEvidence
from memo_plugin.rank.weights import WEIGHTS
from memo_plugin.text import intents

#: How many groups get the index's signals. It is more than any ``limit``.
POOL = 64
#: How many of those get the text's signals too.
RERANK_DEPTH = 12
#: How many of the first hits decide the confidence, and are searched for a later revision.
LEADERS = 3


@dataclass
class Hit:
    """A group that matches the question, with the documents that show why."""

    group: int
    score: float
    #: The documents to show, best first.
    docs: list[int]
    #: Whether one of them holds the question, or a quote in it, word for word.
    phrase: bool = False
    #: Each signal's value, before its weight.
    signals: dict[str, float] = field(default_factory=dict)
    #: It repeats a better hit, as the runs of one nightly job do.
    is_copy: bool = False
    #: It shares no word with the question, and only its vectors nominated it.
    by_meaning: bool = False


#: The hits, best first, and how well the first is borne out.
Scored = tuple[list[Hit], float]


class Ranker:
    """Ranks one corpus for one query. Another ranker overrides ``groups``."""

    def __init__(self, corpus: Corpus, query: Query, disabled: Collection[str]) -> None:
        self.corpus, self.query = corpus, query
        self.weights = {name: weight for name, weight in WEIGHTS.items() if name not in disabled}
        self._asks_why = intents.asks_why(query.text) and not query.required
        self._quotes = phrases.Quotes(corpus, self.query.required)
        self._quotes.possible &= matching_groups(self.query, corpus)
        self._text = TextEvidence(corpus, self.query, self._quotes)

    @property
    def cut_short(self) -> bool:
        """Whether the check for quoted phrases stopped before it had read all that it should."""
        return self._quotes.exhausted

    def groups(self, limit: int) -> Scored:
        if not self.query.concepts:
            return [], 0.0
        candidates = _candidates(
            self.corpus, self.query, self._quotes.possible, POOL, use_dates="date" in self.weights
        )
        evidence = self._gather(candidates, SHOWN_DOCS)
        if not len(evidence.docs):
            return [], 0.0
        selection = Selection(evidence, self._quotes.docs)
        values = {name: signal(evidence) for name, signal in signals.FROM_INDEX.items()}
        scores = np.zeros(len(evidence.groups), np.float32)
        for name, value in values.items():
            scores += np.float32(self.weights.get(name, 0)) * value
        # Of two groups that score the same, the more recent comes first.
        order = np.lexsort((-self.corpus.snapshot.last[evidence.groups], -scores)).tolist()
        depth = max(limit, RERANK_DEPTH)
        distinct, copies = without_copies(selection, order, depth)

        listed = {name: value.tolist() for name, value in values.items()}
        hits: dict[int, Hit] = {}
        for place, at in enumerate((distinct + copies)[:depth]):
            hit = hits[at] = Hit(int(evidence.groups[at]), float(scores[at]), selection.answers(at))
            hit.is_copy = at in copies
            hit.signals = {name: column[at] for name, column in listed.items()}
            self._put_phrases_first(hit, selection.closest(at))
            if place < RERANK_DEPTH:
                self._add_text_signals(hit, selection.closest(at))
            else:
                hit.signals |= dict.fromkeys(signals.FROM_TEXT, 0.0)

        ranked = sorted(hits, key=lambda at: (hits[at].is_copy, -hits[at].score))[:limit]
        rivals = [hits[at].score for at in distinct[:RERANK_DEPTH]]
        support = self._support(selection, ranked[:LEADERS], confidence.chance(rivals))
        for at in ranked[:LEADERS]:
            if self._asks_why and not hits[at].phrase:
                hits[at].docs = selection.reasoned(at, self._text)
            hits[at].docs = selection.with_revision(at, hits[at].docs)
        return [hits[at] for at in ranked], support

    def documents(self, group: int, limit: int) -> Scored:
        """One group's best documents, each as a hit."""
        possible = group < len(self._quotes.possible) and self._quotes.possible[group]
        if not (possible and self.query.concepts):
            return [], 0.0
        evidence = self._gather([group], limit)
        if not len(evidence.docs):
            return [], 0.0
        selection = Selection(evidence, self._quotes.docs)
        docs = selection.concepts(selection.answer_rows(0, limit))
        support = self._support(selection, [0])
        hits = [Hit(group, 0.0, [doc], self._text.is_phrase(doc, docs[doc])) for doc in docs]
        return [hit for hit in hits if hit.phrase or not self.query.required], support

    def snippet(self, doc: int, chars: int) -> str:
        """The passage of a document that shows the most of the question."""
        return self._text.snippet(doc, chars, why=self._asks_why)

    def _gather(self, groups: list[int], docs_per_quote: int) -> Evidence:
        """The evidence for the first groups that hold every quoted phrase."""
        if self.query.required:
            groups = self._quotes.confirm(groups, POOL, docs_per_quote)
        evidence = gather(self.corpus, self.query, groups[:POOL], self._quotes.docs)
        self._text.evidence = evidence
        return evidence

    def _put_phrases_first(self, hit: Hit, docs: DocConcepts) -> None:
        exact = [doc for doc in docs if self._text.is_phrase(doc, docs[doc])]
        rewound = self.corpus.snapshot.columns.rewound
        standing = [doc for doc in exact if not rewound[doc]]
        hit.docs = list(dict.fromkeys([*standing, *hit.docs]))[:SHOWN_DOCS]
        hit.phrase = bool(exact)

    def _add_text_signals(self, hit: Hit, docs: DocConcepts) -> None:
        values = {name: signal(self._text, docs) for name, signal in signals.FROM_TEXT.items()}
        hit.signals |= values
        hit.score += sum(self.weights.get(name, 0) * value for name, value in values.items())

    def _support(self, selection: Selection, leaders: Iterable[int], chance: float = 1.0) -> float:
        """The leading groups are given as places in the evidence."""
        closest = {at: selection.closest(at) for at in leaders}
        return confidence.support(selection.evidence, self._text, closest, chance)


#: A term in more groups than this is common.
_COMMON = 5000
#: What a group earns for holding every concept somewhere, and for being of a date that is asked.
_COVERAGE_BONUS, _DATE_BONUS = 0.25, 0.4
#: How many groups with the very same score keep their place.
_MAX_TIES = 8


def _candidates(
    corpus: Corpus, query: Query, possible: Mask, pool: int, *, use_dates: bool
) -> list[int]:
    """Those of the ``possible`` groups that are worth scoring, with the best ``pool`` first.

    A query with quotes gets them all, since any number may fail the check of their text.
    """
    snapshot = corpus.snapshot
    if np.count_nonzero(possible) <= pool:
        return [int(group) for group in np.flatnonzero(possible)]
    scores = first_pass_scores(corpus, query)
    floor = 0.0 if query.required else max(1e-9, _nth_highest(scores, _MAX_TIES * pool))
    if query.periods and use_dates:
        # Proximity is costly, so it is computed only for groups that it could lift to the floor.
        some = np.flatnonzero(scores > max(0.0, floor - _DATE_BONUS))
        first, last = snapshot.first[some], snapshot.last[some]
        scores[some] += _DATE_BONUS * signals.time_proximity(first, last, query.periods)
    groups = np.flatnonzero((scores >= floor) & possible)
    groups = groups[np.lexsort((-snapshot.last[groups], -scores[groups]))]
    if query.required:
        return list(groups.tolist())
    # Copies of one session score alike, and must not crowd every other out of the pool.
    ordered, crowding = scores[groups], np.zeros(len(groups), bool)
    crowding[_MAX_TIES:] = ordered[_MAX_TIES:] == ordered[:-_MAX_TIES]
    return [*groups[~crowding][:pool].tolist(), *groups[crowding][:pool].tolist()]


def first_pass_scores(corpus: Corpus, query: Query) -> Floats:
    """A cheap score for every group: its best document's BM25, and the concepts it holds at all."""
    columns, totals = corpus.snapshot.columns, corpus.totals
    scores = np.zeros(corpus.snapshot.end, np.float32)
    covered = np.zeros(len(corpus.allowed), np.float32)
    average = bm25.average_length(totals[LENGTH], totals[DOCS])
    whole = sum(concept.weight for concept in query.concepts)
    heaviest = max(concept.weight for concept in query.concepts)
    for concept in query.concepts:
        postings, share = corpus.postings(concept.term), concept.weight / whole
        present = postings.present
        for term in concept.near:
            present = present | corpus.postings(term).present
        covered += present * np.float32(_COVERAGE_BONUS * share)
        # A common, light term costs the most and says the least. The second pass still counts it.
        if postings.frequency > _COMMON and concept.weight < heaviest / 3:
            continue
        counts, lengths = postings.counts.astype(np.float32), picked(columns.length, postings.docs)
        np.add.at(scores, postings.docs, bm25.term_scores(counts, lengths, average, share))
    best = np.zeros(len(corpus.allowed), np.float32)
    # A score under a quarter of the best is dropped, so at first only those above are grouped.
    # If the best document proves to be out of scope, the bar is lower and all are needed.
    for floor in (scores.max() / 4, 0):
        docs = (scores > floor).nonzero()[0]
        np.maximum.at(best, picked(columns.group, docs).astype(np.intp), picked(scores, docs))
        best *= corpus.allowed
        if best.max() / 4 >= floor:
            break
    best *= best > best.max() / 4  # multiplying by a mask is faster than assigning through it
    return (best + covered) * corpus.allowed


def _nth_highest(scores: Floats, place: int) -> float:
    """The score at a place from the top, or 0 if too few are positive."""
    # Partitioning many equal scores is slow, so the high ones are tried alone first.
    highest = scores.max()
    for floor in (highest / 4, highest / 16, 0):
        above = scores.compress(scores > floor)
        if len(above) > place:
            return float(np.partition(above, -place)[-place])
    return 0.0
