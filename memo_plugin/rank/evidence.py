"""From postings to a small table: the promising groups' matching documents, by concept."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from memo_plugin.index.snapshot import DOCS, LENGTH, USER_DOCS, USER_LENGTH
from memo_plugin.model import MessageKind
from memo_plugin.rank import bm25
from memo_plugin.rank.corpus import KIND_WEIGHTS, Corpus, Floats, Mask, Numbers, picked
from memo_plugin.rank.query import NEAR, Query

#: A term in more groups than this is common.
_COMMON = 5000


def promise(corpus: Corpus, query: Query) -> Floats:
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
        covered += present * np.float32(0.25 * share)
        # The longest lists say the least, and the pool's scoring will count them in any case.
        if postings.frequency > _COMMON and concept.weight < heaviest / 3:
            continue
        counts, lengths = postings.counts.astype(np.float32), picked(columns.length, postings.docs)
        np.add.at(scores, postings.docs, bm25.term_scores(counts, lengths, average, share))
    best = np.zeros(len(corpus.allowed), np.float32)
    # Folding only the better documents into their groups is enough, if those are in scope.
    for floor in (scores.max() / 4, 0):
        docs = np.flatnonzero(scores > floor)
        np.maximum.at(best, picked(columns.group, docs).astype(np.intp), picked(scores, docs))
        best *= corpus.allowed
        if best.max() / 4 >= floor:
            break
    best *= best > best.max() / 4
    return (best + covered) * corpus.allowed


@dataclass
class Evidence:
    """One row per matching document, ordered by group and then by seq."""

    corpus: Corpus
    query: Query
    groups: Numbers
    #: Each group's first row.
    starts: Numbers
    docs: Numbers
    #: Rows by concepts: how often the term occurs, and whether a near term does.
    counts: Floats
    near: Mask
    #: Whether the next row is the very next message of the same group.
    joined: Mask
    #: The concepts' weights, which sum to 1.
    weights: Floats

    @cached_property
    def kinds(self) -> Numbers:
        return self.corpus.snapshot.columns.kind[self.docs].astype(np.intp)

    @cached_property
    def present(self) -> Floats:
        held = np.where(self.counts > 0, np.float32(1), self.near * np.float32(NEAR))
        return np.asarray(held * KIND_WEIGHTS[self.kinds][:, None], np.float32)

    @cached_property
    def weighed(self) -> Floats:
        """The counts, after each document's length and kind."""
        totals, lengths = self.corpus.totals, self.corpus.snapshot.columns.length[self.docs]
        norms = bm25.length_norm(lengths, bm25.average_length(totals[LENGTH], totals[DOCS]))
        factors = KIND_WEIGHTS[self.kinds] / norms
        return np.asarray(self.counts * factors[:, None], np.float32)

    @cached_property
    def prompts(self) -> Floats:
        """Likewise, for the person's messages alone, which are far shorter than the others."""
        totals, lengths = self.corpus.totals, self.corpus.snapshot.columns.length[self.docs]
        average = bm25.average_length(totals[USER_LENGTH], totals[USER_DOCS])
        factors = (self.kinds == MessageKind.USER) / bm25.length_norm(lengths, average)
        return np.asarray(self.counts * factors[:, None], np.float32)

    def rows(self, at: int) -> range:
        return range(self._bounds[at], self._bounds[at + 1])

    @cached_property
    def _bounds(self) -> list[int]:
        return [*self.starts.tolist(), len(self.docs)]

    def best(self, rows: Floats) -> Floats:
        """Each group's highest value."""
        return np.maximum.reduceat(rows, self.starts)

    def following(self, table: Floats) -> Floats:
        """For each row, the values of the very next message."""
        shifted = np.zeros_like(table)
        shifted[:-1] = table[1:] * self.joined[:-1, None]
        return shifted

    def preceding(self, table: Floats) -> Floats:
        shifted = np.zeros_like(table)
        shifted[1:] = table[:-1] * self.joined[:-1, None]
        return shifted

    def weigh(self, table: Floats) -> Floats:
        # Not a matrix product, whose rounding depends on a row's place in the table.
        return np.asarray((table * self.weights).sum(axis=1), np.float32)


def gather(corpus: Corpus, query: Query, chosen: Mask, also: Numbers) -> Evidence:
    """The table for the chosen groups. ``also`` names documents that get a row in any case."""
    columns = corpus.snapshot.columns
    found = []
    for at, concept in enumerate(query.concepts):
        for term in (concept.term, *concept.near):
            postings = corpus.postings(term)
            keep = np.flatnonzero(picked(chosen, postings.groups))
            found.append((postings.docs[keep], postings.counts[keep], at, term == concept.term))
    docs = np.concatenate([also[chosen[columns.group[also]]], *(part[0] for part in found)])
    docs.sort()
    docs = docs[np.diff(docs, prepend=-1) > 0]
    counts = np.zeros((len(docs), len(query.concepts)), np.float32)
    near = np.zeros(counts.shape, bool)
    for holding, times, at, exact in found:
        (counts if exact else near)[np.searchsorted(docs, holding), at] = times
    order = np.lexsort((columns.seq[docs], columns.group[docs]))
    docs = docs[order]
    groups = columns.group[docs].astype(np.intp)
    changes = np.diff(groups, prepend=-1) != 0
    joined = np.zeros(len(docs), bool)
    joined[:-1] = ~changes[1:] & (np.diff(columns.seq[docs]) == 1)
    weights = np.array([concept.weight for concept in query.concepts], np.float32)
    starts, shares = np.flatnonzero(changes), weights / weights.sum()
    return Evidence(
        corpus, query, groups[starts], starts, docs, counts[order], near[order], joined, shares
    )
