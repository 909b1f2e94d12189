"""From postings to a small table: the promising groups' matching documents, by concept."""

from dataclasses import dataclass

import numpy as np

from memo_plugin.index.snapshot import DOCS, LENGTH
from memo_plugin.rank.corpus import KIND_WEIGHTS, Corpus, Floats, Mask, Numbers
from memo_plugin.rank.query import Query

# BM25's saturation and length normalisation (Robertson and Zaragoza, 2009).
K1 = 1.2
B = 0.5


def saturated(counts: Floats) -> Floats:
    """From 0 to 1, so that every signal is a share of the query's weight."""
    return counts / (counts + np.float32(K1))


def average_length(corpus: Corpus) -> float:
    return max(1.0, corpus.totals[LENGTH] / max(1, corpus.totals[DOCS]))


def promise(corpus: Corpus, query: Query) -> Floats:
    """A cheap score for every group: its best document's BM25, and the terms it holds anywhere."""
    columns = corpus.snapshot.columns
    scores = np.zeros(corpus.snapshot.end, np.float32)
    covered = np.zeros(len(corpus.allowed), np.float32)
    slope = np.float32(K1 * B / average_length(corpus))
    lists = [corpus.postings(concept.term) for concept in query.concepts]
    for concept, postings in zip(query.concepts, lists, strict=True):
        counts = postings.counts.astype(np.float32)
        damping = columns.length[postings.docs].astype(np.float32) * slope + counts
        damping += np.float32(K1 * (1 - B))
        np.add.at(scores, postings.docs, counts * np.float32(concept.weight) / damping)
        covered += postings.present * np.float32(0.25 * concept.weight)
    best = np.zeros(len(corpus.allowed), np.float32)
    for postings in lists:
        np.maximum.at(best, postings.groups, scores[postings.docs])
    return (best + covered) * corpus.allowed


@dataclass
class Evidence:
    """One row per matching document, ordered by group and then by seq."""

    groups: Numbers
    #: Each group's first row.
    starts: Numbers
    docs: Numbers
    kinds: Numbers
    #: Rows by concepts: occurrences, and the same after weighing the document's length and kind.
    counts: Floats
    weighed: Floats
    #: Whether the next row is the very next message of the same group.
    joined: Mask
    #: The concepts' weights, which sum to 1.
    weights: Floats

    def best(self, rows: Floats) -> Floats:
        """Each group's highest value."""
        return np.maximum.reduceat(rows, self.starts)

    def windows(self, table: Floats) -> Floats:
        """Each row together with the message that follows it."""
        summed = table.copy()
        summed[:-1] += table[1:] * self.joined[:-1, None]
        return summed

    def weigh(self, table: Floats) -> Floats:
        # Not a matrix product, whose rounding depends on a row's place in the table.
        return np.asarray((table * self.weights).sum(axis=1), np.float32)


def gather(corpus: Corpus, query: Query, chosen: Mask, also: Numbers) -> Evidence:
    """The table for the chosen groups. ``also`` names documents that get a row in any case."""
    columns = corpus.snapshot.columns
    found = []
    for concept in query.concepts:
        postings = corpus.postings(concept.term)
        keep = np.flatnonzero(chosen[postings.groups])
        found.append((postings.docs[keep], postings.counts[keep]))
    docs = np.concatenate([also[chosen[columns.group[also]]], *(docs for docs, _ in found)])
    docs.sort()
    docs = docs[np.diff(docs, prepend=-1) > 0]
    counts = np.zeros((len(docs), len(found)), np.float32)
    for concept_at, (holding, times) in enumerate(found):
        counts[np.searchsorted(docs, holding), concept_at] = times
    order = np.lexsort((columns.seq[docs], columns.group[docs]))
    docs, counts = docs[order], counts[order]
    groups, kinds = columns.group[docs].astype(np.intp), columns.kind[docs].astype(np.intp)
    changes = np.diff(groups, prepend=-1) != 0
    joined = np.zeros(len(docs), bool)
    joined[:-1] = ~changes[1:] & (np.diff(columns.seq[docs]) == 1)
    lengths = 1 - B + B * columns.length[docs] / average_length(corpus)
    weighed = counts * (KIND_WEIGHTS[kinds] / lengths).astype(np.float32)[:, None]
    weights = np.array([concept.weight for concept in query.concepts], np.float32)
    starts = np.flatnonzero(changes)
    return Evidence(
        groups[starts], starts, docs, kinds, counts, weighed, joined, weights / weights.sum()
    )
