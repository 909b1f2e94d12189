"""Ranks a corpus's groups, or one group's documents, for a question."""

from dataclasses import dataclass, field

import numpy as np

from memo_plugin.rank import phrases
from memo_plugin.rank.corpus import TITLE, Corpus, Floats
from memo_plugin.rank.evidence import Evidence, gather, promise, saturated
from memo_plugin.rank.query import parse
from memo_plugin.text.matches import Match, Matcher, densest, passage

#: How many groups are scored in full. It exceeds the largest ``limit``.
POOL = 64
EVENTS = 3


@dataclass
class Hit:
    group: int
    score: float
    #: The best documents, best first.
    docs: list[int]
    phrase: bool = False
    signals: dict[str, float] = field(default_factory=dict)


class Ranking:
    """One question against one corpus."""

    def __init__(self, corpus: Corpus, question: str) -> None:
        self.corpus = corpus
        self.query = parse(question, corpus)
        self._quotes = phrases.Quotes(corpus, self.query.required)
        concepts = self.query.concepts
        self._matcher = Matcher({concept.term: at for at, concept in enumerate(concepts)})
        self._matches: dict[int, list[Match]] = {}

    @property
    def cut_short(self) -> bool:
        return self._quotes.exhausted

    def _evidence(self, groups: list[int], each: int) -> Evidence | None:
        if self.query.required:
            groups = self._quotes.confirm(groups, POOL, each)
        chosen = np.zeros(len(self.corpus.allowed), bool)
        chosen[groups[:POOL]] = True
        quoted = np.array(sorted(self._quotes.docs), np.intp)
        evidence = gather(self.corpus, self.query, chosen, quoted)
        return evidence if len(evidence.docs) else None

    def _candidates(self) -> list[int]:
        possible = self._quotes.possible
        if np.count_nonzero(possible) <= POOL:
            return [int(group) for group in np.flatnonzero(possible)]
        scores = promise(self.corpus, self.query) * possible
        if self.query.required:
            groups = np.flatnonzero(possible)
        else:
            groups = np.flatnonzero(scores >= max(1e-9, np.partition(scores, -POOL)[-POOL]))
        order = np.lexsort((-self.corpus.snapshot.last[groups], -scores[groups]))
        return [int(group) for group in groups[order]]

    def _row_scores(self, evidence: Evidence) -> Floats:
        scores = evidence.weigh(saturated(evidence.weighed))
        # A title is a poor snippet, and a document with a quoted phrase is the best.
        scores[evidence.kinds == TITLE] *= 1e-3
        if self._quotes.docs:
            scores += np.isin(evidence.docs, list(self._quotes.docs))
        return scores

    def groups(self, limit: int) -> list[Hit]:
        evidence = self._evidence(self._candidates(), EVENTS) if self.query.concepts else None
        if evidence is None:
            return []
        scores = evidence.best(evidence.weigh(saturated(evidence.windows(evidence.weighed))))
        rows = self._row_scores(evidence)
        ends = [*evidence.starts[1:], len(rows)]
        hits = []
        for at in np.lexsort((-self.corpus.snapshot.last[evidence.groups], -scores))[:limit]:
            start = evidence.starts[at]
            best = start + np.argsort(-rows[start : ends[at]], kind="stable")[:EVENTS]
            docs = evidence.docs[best].tolist()
            exact = [doc for doc in docs if self._is_phrase(doc)]
            docs = exact + [doc for doc in docs if doc not in exact]
            hits.append(Hit(int(evidence.groups[at]), float(scores[at]), docs, bool(exact)))
        return hits

    def documents(self, group: int, limit: int) -> list[Hit]:
        """One group's best documents."""
        possible = group < len(self._quotes.possible) and self._quotes.possible[group]
        evidence = self._evidence([group], limit) if possible and self.query.concepts else None
        if evidence is None:
            return []
        scores = self._row_scores(evidence)
        best = [(int(evidence.docs[at]), at) for at in np.argsort(-scores, kind="stable")[:limit]]
        hits = [Hit(group, float(scores[at]), [doc], self._is_phrase(doc)) for doc, at in best]
        return [hit for hit in hits if hit.phrase or not self.query.required]

    def matches(self, doc: int) -> list[Match]:
        if doc not in self._matches:
            self._matches[doc] = self._matcher.find(self.corpus.text(doc))
        return self._matches[doc]

    def _is_phrase(self, doc: int) -> bool:
        if self.query.required:
            return doc in self._quotes.docs
        held = {match.concept for match in self.matches(doc)}
        concepts = enumerate(self.query.concepts)
        complete = all(at in held or concept.token.joined for at, concept in concepts)
        return complete and phrases.holds(self.corpus.text(doc), self.query.wording)

    def snippet(self, doc: int, chars: int) -> str:
        weights = [concept.weight for concept in self.query.concepts]
        _, start, end = densest(self.matches(doc), weights, chars - 2)
        return passage(self.corpus.text(doc), start, end, chars)
