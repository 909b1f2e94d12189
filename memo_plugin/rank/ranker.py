"""Ranks a corpus's groups, or one group's documents, for a question.

Three passes narrow the field: a cheap score over all postings, the index's signals for a pool of
groups, and the text's signals for the first few of those.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, cached_property
from itertools import islice

import numpy as np

from memo_plugin.index.snapshot import LENGTH
from memo_plugin.model import MessageKind
from memo_plugin.rank import confidence, phrases, signals
from memo_plugin.rank.corpus import Corpus, Floats
from memo_plugin.rank.evidence import Evidence, gather, promise
from memo_plugin.rank.query import parse
from memo_plugin.rank.reading import FROM_TEXT, Held, Reading
from memo_plugin.rank.weights import WEIGHTS
from memo_plugin.text import chinese, english, terms

#: How many groups get the index's signals (more than any ``limit``), and how many the text's.
POOL, READ = 64, 12
#: How many of a group's documents are read for its signals, and how many are shown.
READ_DOCS, EVENTS = 2, 3
_TIES = 8
_DATED = 0.4
_ALIKE = 0.8
_LATER_DOCS = 24


@dataclass
class Hit:
    group: int
    score: float
    #: The documents to show, best first.
    docs: list[int]
    phrase: bool = False
    #: Each signal's value, before its weight.
    signals: dict[str, float] = field(default_factory=dict)


@cache
def _revision() -> re.Pattern[str]:
    return re.compile(rf"\b(?:{english.REVISIONS})\b|{chinese.REVISIONS}")


@cache
def _revision_cues() -> frozenset[bytes]:
    """A word of each phrase. Looking these up is ten times faster than the search."""
    return frozenset(
        max(phrase.split(), key=len).encode() for phrase in english.REVISIONS.split("|")
    )


class Ranking:
    """One question against one corpus."""

    def __init__(
        self,
        corpus: Corpus,
        question: str,
        now: datetime | None = None,
        disabled: Collection[str] = (),
    ) -> None:
        self.corpus = corpus
        self.query = parse(question, corpus, now)
        self.weights = {name: weight for name, weight in WEIGHTS.items() if name not in disabled}
        #: How well the best hit is borne out, once there is one.
        self.support = 0.0
        self._quotes = phrases.Quotes(corpus, self.query.required)
        self._reading = Reading(corpus, self.query)
        self.snippet = self._reading.snippet

    @property
    def cut_short(self) -> bool:
        return self._quotes.exhausted

    def _candidates(self) -> list[int]:
        possible, snapshot = self._quotes.possible, self.corpus.snapshot
        if np.count_nonzero(possible) <= POOL:
            return [int(group) for group in np.flatnonzero(possible)]
        scores = promise(self.corpus, self.query)
        floor = 0.0 if self.query.required else max(1e-9, _highest(scores, 8 * POOL))
        if self.query.periods and "date" in self.weights:
            # Only the groups that the date could lift to the floor.
            some = np.flatnonzero(scores > max(0.0, floor - _DATED))
            first, last = snapshot.first[some], snapshot.last[some]
            scores[some] += _DATED * signals.closeness(first, last, self.query.periods)
        groups = np.flatnonzero((scores >= floor) & possible)
        groups = groups[np.lexsort((-snapshot.last[groups], -scores[groups]))]
        if self.query.required:
            return list(groups.tolist())
        # Copies of one session score alike, and must not crowd every other out of the pool.
        ordered, crowding = scores[groups], np.zeros(len(groups), bool)
        crowding[_TIES:] = ordered[_TIES:] == ordered[:-_TIES]
        return [*groups[~crowding][:POOL].tolist(), *groups[crowding][:POOL].tolist()]

    def _table(self, groups: list[int], each: int) -> "_Table | None":
        if self.query.required:
            groups = self._quotes.confirm(groups, POOL, each)
        chosen = np.zeros(len(self.corpus.allowed), bool)
        chosen[groups[:POOL]] = True
        quoted = np.array(sorted(self._quotes.docs), np.intp)
        evidence = gather(self.corpus, self.query, chosen, quoted)
        return _Table(evidence, self._quotes.docs) if len(evidence.docs) else None

    def groups(self, limit: int) -> list[Hit]:
        table = self._table(self._candidates(), EVENTS) if self.query.concepts else None
        if table is None:
            return []
        evidence = table.evidence
        values = {name: signal(evidence) for name, signal in signals.FROM_INDEX.items()}
        scores = np.zeros(len(evidence.groups), np.float32)
        for name, value in values.items():
            scores += np.float32(self.weights.get(name, 0)) * value
        order = np.lexsort((-self.corpus.snapshot.last[evidence.groups], -scores)).tolist()
        distinct, copies = table.distinct(order, max(limit, READ))
        hits, listed = {}, {name: value.tolist() for name, value in values.items()}
        for place, at in enumerate((distinct + copies)[: max(limit, READ)]):
            found = {name: column[at] for name, column in listed.items()}
            hits[at] = Hit(
                int(evidence.groups[at]), float(scores[at]), table.best(at), False, found
            )
            self._read(hits[at], table.closest(at), scored=place < READ)
        ranked = sorted(hits, key=lambda at: (at in copies, -hits[at].score))[:limit]
        leaders = {at: table.closest(at) for at in ranked[:3]}
        self.support = confidence.support(evidence, self._reading, leaders)
        for at in ranked[:3]:
            hits[at].docs = table.with_last_word(at, hits[at].docs)
        return [hits[at] for at in ranked]

    def _read(self, hit: Hit, docs: Held, *, scored: bool) -> None:
        exact = [doc for doc in docs if self._is_phrase(doc, docs[doc])]
        hit.docs = list(dict.fromkeys([*exact, *hit.docs]))[:EVENTS]
        hit.phrase = bool(exact)
        hit.signals |= dict.fromkeys(FROM_TEXT, 0.0)
        if scored:
            hit.signals["sentence"] = self._reading.sentence(docs)
            hit.signals["adjacency"] = self._reading.adjacency(docs)
            hit.signals["phrase"] = float(hit.phrase and len(self.query.wording) > 1)
            hit.score += sum(self.weights.get(name, 0) * hit.signals[name] for name in FROM_TEXT)

    def shares(self, hit: Hit) -> dict[str, float]:
        """Each signal's part of a hit's score, the largest first."""
        parts = {name: self.weights.get(name, 0) * value for name, value in hit.signals.items()}
        order = sorted(filter(parts.__getitem__, parts), key=parts.__getitem__, reverse=True)
        return {name: round(parts[name] / sum(parts.values()), 3) for name in order}

    def _is_phrase(self, doc: int, concepts: list[int]) -> bool:
        if self.query.required:
            return doc in self._quotes.docs
        return self._reading.is_phrase(doc, concepts)

    def documents(self, group: int, limit: int) -> list[Hit]:
        """One group's best documents."""
        possible = group < len(self._quotes.possible) and self._quotes.possible[group]
        table = self._table([group], limit) if possible and self.query.concepts else None
        if table is None:
            return []
        docs = table.held(table.best_rows(0, limit))
        self.support = confidence.support(table.evidence, self._reading, {0: table.closest(0)})
        hits = [Hit(group, 0.0, [doc], self._is_phrase(doc, docs[doc])) for doc in docs]
        return [hit for hit in hits if hit.phrase or not self.query.required]


def _close(one: int, other: int) -> bool:
    return _ALIKE * one <= other and _ALIKE * other <= one


def _highest(scores: Floats, place: int) -> float:
    """The score at a place from the top, or 0."""
    for floor in (scores.max() / 4, scores.max() / 16, 0):
        above = scores[scores > floor]  # far fewer than all, and partitioning equals is slow
        if len(above) > place:
            return float(np.partition(above, -place)[-place])
    return 0.0


@dataclass
class _Table:
    """Chooses among the rows of the evidence."""

    evidence: Evidence
    quoted: set[int]
    _closest: dict[int, Held] = field(default_factory=dict)

    @cached_property
    def _scores(self) -> list[float]:
        scores = signals.row_scores(self.evidence)
        # A title is a poor snippet, and a document with a quoted phrase is the best.
        scores[self.evidence.kinds == MessageKind.TITLE] *= 1e-3
        if self.quoted:
            scores += 10 * np.isin(self.evidence.docs, list(self.quoted))
        return list(scores.tolist())

    @cached_property
    def _likeness(self) -> list[float]:
        scores = signals.likeness(self.evidence)
        if self.quoted:
            scores += 10 * np.isin(self.evidence.docs, list(self.quoted))
        return list(scores.tolist())

    @cached_property
    def _docs(self) -> list[int]:
        return list(self.evidence.docs.tolist())

    def closest(self, at: int) -> Held:
        """The documents that are most like the question, whether or not they answer it."""
        if at not in self._closest:
            rows = sorted(self.evidence.rows(at), key=self._likeness.__getitem__, reverse=True)
            self._closest[at] = self.held(rows[:READ_DOCS])
        return self._closest[at]

    def held(self, rows: list[int]) -> Held:
        counts = self.evidence.counts
        return {self._docs[row]: counts[row].nonzero()[0].tolist() for row in rows}

    def best_rows(self, at: int, most: int) -> list[int]:
        return sorted(self.evidence.rows(at), key=self._scores.__getitem__, reverse=True)[:most]

    def best(self, at: int) -> list[int]:
        return [self._docs[row] for row in self.best_rows(at, EVENTS)]

    def distinct(self, order: list[int], enough: int) -> tuple[list[int], list[int]]:
        """Groups in order, apart from those that nearly repeat an earlier one."""
        corpus = self.evidence.corpus
        sizes = corpus.snapshot.totals[LENGTH, self.evidence.groups].tolist()
        matched = np.logical_or.reduceat(self.evidence.counts > 0, self.evidence.starts).tolist()

        @cache
        def length(at: int) -> int:
            return sum([int(corpus.snapshot.columns.length[doc]) for doc in self.closest(at)])

        @cache
        def words(at: int) -> set[bytes]:
            texts = (corpus.text(doc)[:5000] for doc in self.closest(at))
            return {word for text in texts for word in terms.shingles(text)}

        def alike(one: int, other: int) -> bool:
            return (
                matched[one] == matched[other]
                and _close(sizes[one], sizes[other])
                and _close(length(one), length(other))
                and len(words(one) & words(other))
                >= _ALIKE * max(map(len, map(words, (one, other))))
            )

        kept: list[int] = []
        copies: list[int] = []
        for at in order:
            (copies if any(alike(at, other) for other in kept) else kept).append(at)
            if len(kept) == enough:
                break
        return kept, copies

    def with_last_word(self, at: int, docs: list[int]) -> list[int]:
        """Make room for the later message that is likeliest to have changed the answer."""
        evidence, scores = self.evidence, self._scores
        rows = evidence.rows(at)
        numbers = evidence.docs[rows.start : rows.stop].tolist()
        best = rows.start + numbers.index(docs[0])
        later = list(range(rows.stop - 1, best, -1))
        later = [row for row in later if scores[row] >= scores[best] / 6][:_LATER_DOCS]

        def revises(row: int) -> bool:
            text = evidence.corpus.text(int(evidence.docs[row]))
            head = text[:300].lower()
            cued = not (
                head.isascii() and _revision_cues().isdisjoint(terms.chunks(head.replace(".", " ")))
            )
            return cued and _revision().search(head) is not None

        substantial = (row for row in later if scores[row] >= 0.7 * scores[best])
        chosen = [*islice(filter(revises, later), 1), *islice(substantial, 1)]
        return list(dict.fromkeys([docs[0], *evidence.docs[chosen].tolist(), *docs]))[:EVENTS]
