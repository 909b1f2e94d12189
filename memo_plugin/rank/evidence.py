"""What the index knows of the candidates: a table of their matching documents, by concept."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from memo_plugin.index.segment import Columns
from memo_plugin.index.snapshot import DOCS, LENGTH, USER_DOCS, USER_LENGTH
from memo_plugin.rank import bm25
from memo_plugin.rank.corpus import (
    COMMAND,
    KIND_WEIGHTS,
    USER,
    Corpus,
    Floats,
    Mask,
    Numbers,
    picked,
)
from memo_plugin.rank.query import NEAR, Query

_MESSAGE_B = 0.3
_LONG_PASTE_TERMS = 300
_GRAINS = np.float32(2**16)
#: Further than any two messages of one conversation are from each other.
_FAR = 2**32


@dataclass
class Evidence:
    """A table with a row for each matching document and a column for each concept of the query.

    Rows are ordered by group and then by seq, with a group's commands last.
    An argument named ``at`` is a place in ``groups``.
    """

    corpus: Corpus
    query: Query
    groups: Numbers
    #: Each group's first row.
    starts: Numbers
    docs: Numbers
    #: Rows by concepts: how often the term occurs, and whether a near term does.
    counts: Floats
    near: Mask
    #: Each row's place in its conversation. Those of different groups are far apart.
    places: Numbers
    #: The concepts' weights, which sum to 1.
    weights: Floats

    @cached_property
    def kinds(self) -> Numbers:
        return self.corpus.snapshot.columns.kind[self.docs].astype(np.intp)

    @cached_property
    def lengths(self) -> Numbers:
        return self.corpus.snapshot.columns.length[self.docs]

    @cached_property
    def by_user(self) -> Mask:
        return np.asarray(self.kinds == USER)

    @cached_property
    def row_of(self) -> dict[int, int]:
        """Each document's row."""
        return dict(zip(self.docs.tolist(), range(len(self.docs)), strict=True))

    def terms(self, row: int) -> list[str]:
        """The query's terms that a row's document may hold. It holds no other."""
        found = []
        cells = self.counts[row].tolist(), self.near[row].tolist()
        for concept, count, near in zip(self.query.concepts, *cells, strict=True):
            if count:
                found.append(concept.term)
            if near:
                found += concept.near
        return found

    @cached_property
    def next_is_adjacent(self) -> Mask:
        """For each row but the last, whether the next is the very next thing said in its group."""
        return np.asarray(self.places[1:] - self.places[:-1] == 1)

    @cached_property
    def message_weights(self) -> Floats:
        """The concepts' weights by how few messages hold them.

        A long session holds most of its project's words, so counting sessions makes few look rare.
        """
        corpus, weights = self.corpus, []
        for concept in self.query.concepts:
            holders = corpus.postings(concept.term).holders
            weights.append(bm25.idf(holders, corpus.totals[DOCS]) * concept.emphasis)
        return np.asarray(np.array(weights) / sum(weights), np.float32)

    @cached_property
    def message_scores(self) -> Floats:
        """Each message's BM25 by those weights. An explanation is long, so length costs little."""
        totals, lengths = self.corpus.totals, self.lengths
        average = bm25.average_length(totals[LENGTH], totals[DOCS])
        norms = bm25.length_norm(lengths, average, _MESSAGE_B)
        counts = np.where(self.counts > 0, self.counts, self.near * np.float32(NEAR / 2))
        factors = KIND_WEIGHTS[self.kinds] * self.typed(_LONG_PASTE_TERMS) / norms
        scores = bm25.saturation(counts * factors[:, None]) * self.message_weights
        return np.asarray(scores.sum(axis=1), np.float32)

    def typed(self, most: int) -> Floats:
        """1 for each row, but less for a prompt of over ``most`` terms, which was pasted."""
        shares = most / np.maximum(most, self.lengths, dtype="f4")
        return np.where(self.by_user, shares, np.float32(1))

    @cached_property
    def rewound(self) -> Mask:
        return self.corpus.snapshot.columns.rewound[self.docs]

    @cached_property
    def present(self) -> Floats:
        """1 for a concept's term and less for a near one, multiplied by the kind's weight."""
        held = np.where(self.counts > 0, np.float32(1), self.near * np.float32(NEAR))
        return np.asarray(held * KIND_WEIGHTS[self.kinds][:, None], np.float32)

    @cached_property
    def normalized_counts(self) -> Floats:
        """The counts, over each document's length norm and times its kind's weight."""
        totals, lengths = self.corpus.totals, self.lengths
        norms = bm25.length_norm(lengths, bm25.average_length(totals[LENGTH], totals[DOCS]))
        factors = KIND_WEIGHTS[self.kinds] / norms
        return np.asarray(self.counts * factors[:, None], np.float32)

    @cached_property
    def user_counts(self) -> Floats:
        """The normalized counts of the user's messages, and 0 for the others.

        They are measured against their own average length, since they are far shorter than replies.
        """
        totals, lengths = self.corpus.totals, self.lengths
        average = bm25.average_length(totals[USER_LENGTH], totals[USER_DOCS])
        factors = self.by_user / bm25.length_norm(lengths, average)
        return np.asarray(self.counts * factors[:, None], np.float32)

    @cached_property
    def pair_scores(self) -> Floats:
        """The saturated counts of each message taken together with the next."""
        return bm25.saturation(self.normalized_counts + self.following(self.normalized_counts))

    @cached_property
    def user_scores(self) -> Floats:
        """The saturated counts of the user's messages."""
        return bm25.saturation(self.user_counts)

    def rows(self, at: int) -> range:
        """The rows of one group."""
        return range(self._bounds[at], self._bounds[at + 1])

    @cached_property
    def _bounds(self) -> list[int]:
        return [*self.starts.tolist(), len(self.docs)]

    def group_max(self, rows: Floats) -> Floats:
        """Each group's highest value."""
        return np.maximum.reduceat(rows, self.starts)

    def following(self, table: Floats) -> Floats:
        """For each row, the values of the very next message."""
        shifted = np.zeros(table.shape, table.dtype)
        shifted[:-1] = table[1:] * self.next_is_adjacent[:, None]
        return shifted

    def preceding(self, table: Floats) -> Floats:
        """For each row, the values of the message just before it."""
        shifted = np.zeros(table.shape, table.dtype)
        shifted[1:] = table[:-1] * self.next_is_adjacent[:, None]
        return shifted

    def stretches(self, table: Floats, messages: int) -> Floats:
        """For each row, the sum of the values of so many messages from there on."""
        ends = np.searchsorted(self.places, self.places + messages)
        # Whole numbers add up exactly, so that a sum does not depend on the rows before it.
        totals = np.zeros((len(table) + 1, table.shape[1]), np.int64)
        np.cumsum((table * _GRAINS).astype(np.int64), axis=0, out=totals[1:])
        return (totals[ends] - totals[:-1]).astype(np.float32) / _GRAINS

    def weighted_sum(self, table: Floats) -> Floats:
        """Each row's values, summed by the concepts' weights."""
        # Not a matrix product, whose rounding depends on a row's place in the table.
        return np.asarray((table * self.weights).sum(axis=1), np.float32)


def gather(
    corpus: Corpus, query: Query, wanted: Sequence[int], also: Collection[int] = ()
) -> Evidence:
    """The table for some groups. ``also`` names documents that get a row in any case."""
    columns = corpus.snapshot.columns
    chosen = np.zeros(len(corpus.allowed), bool)
    chosen[list(wanted)] = True
    extra = np.array(list(also), np.intp)
    holders, times, cells = [], [], []
    size = len(query.concepts)
    for at, concept in enumerate(query.concepts):
        for term in (concept.term, *concept.near):
            postings = corpus.postings(term)
            keep = picked(chosen, postings.groups).nonzero()[0]
            holders.append(postings.docs[keep])
            times.append(postings.counts[keep])
            cells.append(at if term == concept.term else size + at)
    holding = np.concatenate(holders)
    docs = np.concatenate([extra[chosen[columns.group[extra]]], holding])
    # Sorting and dropping repeats gives each document one row.
    docs.sort()
    docs = docs[_changes(docs)]
    # All terms are entered at once, with the near ones in a second set of columns.
    table = np.zeros((len(docs), 2 * size), np.uint8)
    cell = np.array(cells).repeat([len(part) for part in holders])
    table[docs.searchsorted(holding), cell] = np.concatenate(times)
    places = _places(columns, chosen, docs)
    order = np.argsort(places, kind="stable")
    docs, places = docs[order], places[order]
    groups = columns.group[docs].astype(np.intp)
    table = table.take(order, axis=0)
    counts, near = table[:, :size].astype(np.float32), table[:, size:] > 0
    weights = np.array([concept.weight for concept in query.concepts], np.float32)
    starts, shares = _changes(groups).nonzero()[0], weights / weights.sum()
    return Evidence(corpus, query, groups[starts], starts, docs, counts, near, places, shares)


def _changes(values: Numbers) -> Mask:
    """Which values differ from the one before."""
    changes = np.ones(len(values), bool)
    changes[1:] = values[1:] != values[:-1]
    return changes


def _places(columns: Columns, chosen: Mask, docs: Numbers) -> Numbers:
    """An agent runs many commands between a question and its answer, so they take up no room."""

    def keys(some: Numbers) -> Numbers:
        return np.asarray(columns.group[some].astype(np.intp) * 2 * _FAR + columns.seq[some])

    places = keys(docs)
    commands = np.flatnonzero(columns.kind == COMMAND)
    if not len(commands):
        return places
    commands = np.sort(keys(commands[chosen[columns.group[commands]]]))
    said = places - np.searchsorted(commands, places)
    return np.where(columns.kind[docs] == COMMAND, places + _FAR, said)
