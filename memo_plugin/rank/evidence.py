"""What the index knows of the candidates: their passages in order, and each concept's counts.

Put in the order of its conversation, everything around a passage is a range of rows: its
neighbours, its message, its turn and its session. A count over any range is the difference of two
running sums, so only the passages' own postings are stored. The order is made for each search, from
the candidates' rows alone, so it does not matter that growing sessions are stored in turns.
"""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from memo_plugin.index.snapshot import DOCS, LENGTH, PASSAGES, ranges
from memo_plugin.rank import bm25
from memo_plugin.rank.corpus import (
    COMMAND,
    KIND_WEIGHTS,
    TITLE,
    USER,
    Corpus,
    Floats,
    Mask,
    Numbers,
    floats,
    picked,
)
from memo_plugin.rank.query import Query

#: Counts are whole numbers, so that no sum depends on the rows before it. An occurrence of the
#: term itself is worth this many, and any near term one.
_EXACT = 3
_PASSAGE_B = 0.4


class Span(NamedTuple):
    """For each of some rows, a range of rows."""

    start: Numbers
    end: Numbers


class Layout:
    """The passages of some groups, one row each, by group and then in the order of their saying.

    An agent runs many commands between a question and its answer, so they stand last in a group.
    """

    def __init__(self, corpus: Corpus, groups: Sequence[int]) -> None:
        snapshot, columns = corpus.snapshot, corpus.snapshot.columns
        self.chosen = np.zeros(len(corpus.allowed), bool)
        self.chosen[list(groups)] = True
        docs = snapshot.documents_of(self.chosen)
        kinds, owners = columns.kind[docs], columns.group[docs].astype(np.intp)
        order = np.argsort(
            ((2 * owners + (kinds == COMMAND)) << 32) + columns.seq[docs], kind="stable"
        )
        #: These have a value for each message.
        self.docs, self.kinds, self.owners = docs[order], kinds[order], owners[order]
        parts = columns.parts[self.docs].astype(np.intp)
        self.bounds = np.concatenate([[0], np.cumsum(parts)])
        #: These have one for each row: the passage's number, and the place of its message.
        self.passages = ranges(snapshot.passages.doc.searchsorted(self.docs.astype("i4")), parts)
        self.message_of = np.repeat(np.arange(len(parts)), parts)
        self.lengths = picked(snapshot.passages.length, self.passages)
        self.opens_group = _changes(self.owners)
        # A title and each command stand alone, and a prompt begins a turn.
        alone = (self.kinds == COMMAND) | (self.kinds == TITLE)
        self.opens_turn = self.opens_group | alone | (self.kinds == USER)
        self.opens_turn[1:] |= alone[:-1]
        self.opens_talk = self.opens_group | alone
        self.opens_talk[1:] |= alone[:-1]

    def __len__(self) -> int:
        return len(self.passages)

    def spans(self, opens: Mask, messages: Numbers) -> Span:
        """For some messages, the places of the first and past the last that belong with each."""
        firsts = np.append(opens.nonzero()[0], len(opens))
        at = firsts.searchsorted(messages, "right")
        return Span(firsts[at - 1], firsts[at])

    def rows(self, messages: Span) -> Span:
        return Span(self.bounds[messages.start], self.bounds[messages.end])


class Evidence:
    """The counts of a query's concepts in a layout, and the rows that are worth scoring."""

    def __init__(self, corpus: Corpus, query: Query, layout: Layout) -> None:
        self.corpus, self.query, self.layout = corpus, query, layout
        self.counts = _counts(corpus, query, layout)
        topical = np.array([concept.weight for concept in query.concepts])
        rare = np.array(
            [
                bm25.idf(corpus.postings(concept.term).holders, corpus.totals[PASSAGES])
                * concept.emphasis
                for concept in query.concepts
            ]
        )
        #: The concepts' weights by how few groups hold them, and by how few passages. A long
        #: session holds most of its project's words, so counting sessions makes few look rare.
        self.topical: Floats = (topical / topical.sum()).astype(np.float32)
        self.rare: Floats = (rare / rare.sum()).astype(np.float32)
        self.mixed: Floats = (self.topical + self.rare) / 2
        self.passage_length = bm25.average_length(corpus.totals[LENGTH], corpus.totals[PASSAGES])
        self.message_length = bm25.average_length(corpus.totals[LENGTH], corpus.totals[DOCS])

    def promising(self, most: int, passages: Collection[int] = ()) -> Numbers:
        """The rows whose words, with those around, say the most, and each group's best.

        Those of ``passages`` are among them in any case.
        """
        layout = self.layout
        matching = np.flatnonzero(self.counts.any(axis=1))
        norms = bm25.length_norm(layout.lengths[matching], self.passage_length, _PASSAGE_B)
        own = np.zeros(len(layout), np.float32)
        own[matching] = weighed(
            bm25.saturation(
                np.divide(self.counts[matching], _EXACT * norms[:, None], dtype=np.float32)
            ),
            self.mixed,
        )
        own *= KIND_WEIGHTS[layout.kinds][layout.message_of]
        messages = np.arange(len(layout.docs))
        best = np.maximum.reduceat(own, layout.bounds[:-1])
        turn = layout.spans(layout.opens_turn, messages).start
        # A reply seldom repeats the words that it replies to, and nor does the prompt after it.
        before = np.concatenate([[0], best[:-1]]) * ~layout.opens_talk
        scores = own + (0.3 * np.maximum(best[turn], before) + 0.2 * best)[
            layout.message_of
        ].astype(np.float32)
        # That alone makes an answer only of a prompt, or of a reply's opening.
        opens = np.zeros(len(layout), bool)
        opens[layout.bounds[:-1]] = True
        scores *= (own > 0) | (best[layout.message_of] > 0) | opens
        wanted = scores > 0
        if np.count_nonzero(wanted) > most:
            wanted = scores > np.partition(scores, -most - 1)[-most - 1]
        firsts = layout.bounds[layout.opens_group.nonzero()[0]]
        top = np.repeat(np.maximum.reduceat(scores, firsts), np.diff(firsts, append=len(layout)))
        leading = ((scores == top) & (scores > 0)).nonzero()[0]
        # Of a group's equal rows, as in a log that repeats itself, the first stands for all.
        wanted[leading[_changes(layout.owners[layout.message_of[leading]])]] = True
        if passages:
            wanted |= np.isin(layout.passages, list(passages))
        return np.flatnonzero(wanted)

    @cached_property
    def sums(self) -> NDArray[np.int32]:
        return _running(self.counts)

    @cached_property
    def length_sums(self) -> NDArray[np.int32]:
        return _running(self.layout.lengths)


class Candidates:
    """Some rows of the evidence, with the counts in and around each."""

    def __init__(self, evidence: Evidence, rows: Numbers) -> None:
        layout, columns = evidence.layout, evidence.corpus.snapshot.columns
        self.evidence, self.layout, self.rows = evidence, layout, rows
        self.messages = layout.message_of[rows]
        self.docs, self.kinds = layout.docs[self.messages], layout.kinds[self.messages]
        self.groups = layout.owners[self.messages]
        self.lengths, self.message_lengths = layout.lengths[rows], columns.length[self.docs]
        #: Where the rows of each group begin, and for each row its group's place among those.
        opens = _changes(self.groups)
        self.starts, self.group_of = opens.nonzero()[0], np.cumsum(opens) - 1
        #: As places of messages: the turn, and the talk without its commands.
        self.turn = layout.spans(layout.opens_turn, self.messages)
        self.talk = layout.spans(layout.opens_talk, self.messages)
        self._factors = KIND_WEIGHTS[self.kinds][:, None] / _EXACT
        self._inner = self.counts(Span(rows, rows + 1))

    def __len__(self) -> int:
        return len(self.rows)

    def counts(self, span: Span) -> Floats:
        sums = self.evidence.sums
        counts = sums.take(span.end, axis=0) - sums.take(span.start, axis=0)
        return floats(np.multiply(counts, self._factors, dtype="f4"))

    def length(self, span: Span) -> Numbers:
        sums = self.evidence.length_sums
        return np.asarray(sums[span.end] - sums[span.start])

    def normalized(self, span: Span, average: float, b: float = bm25.B) -> Floats:
        return self.counts(span) / bm25.length_norm(self.length(span), average, b)[:, None]

    def messages_around(self, before: int, after: int) -> Span:
        """The rows of so many messages before each row's own, of that, and of so many after."""
        start = np.maximum(self.messages - before, self.talk.start)
        return self.layout.rows(
            Span(start, np.minimum(np.maximum(self.messages + after + 1, start), self.talk.end))
        )

    def rows_around(self, reach: int) -> Span:
        talk = self.layout.rows(self.talk)
        return Span(
            np.maximum(self.rows - reach, talk.start), np.minimum(self.rows + reach + 1, talk.end)
        )

    def group_counts(self, shares: NDArray[Any]) -> Floats:
        """The counts in each row's whole group, given the share that each message counts for."""
        layout, sums = self.layout, self.evidence.sums
        messages = shares.nonzero()[0]
        counts = sums.take(layout.bounds[messages + 1], axis=0) - sums.take(
            layout.bounds[messages], axis=0
        )
        totals = np.zeros((np.count_nonzero(layout.opens_group), counts.shape[1]), np.float32)
        places = np.cumsum(layout.opens_group) - 1
        firsts = _changes(places[messages]).nonzero()[0]
        totals[places[messages[firsts]]] = np.add.reduceat(
            counts * (shares[messages, None] / _EXACT), firsts
        )
        return floats(totals[places[self.messages]])

    def best_in_group(self, values: Floats) -> Floats:
        return floats(np.maximum.reduceat(values, self.starts)[self.group_of])

    @cached_property
    def present(self) -> Floats:
        """1 for a concept's term in the passage itself, and less for a near one."""
        return floats(np.minimum(self._inner, KIND_WEIGHTS[self.kinds][:, None]))

    @cached_property
    def own(self) -> Floats:
        norms = bm25.length_norm(self.lengths, self.evidence.passage_length, _PASSAGE_B)
        return self._inner / norms[:, None]

    @cached_property
    def heading(self) -> Floats:
        """The counts of the passage that opens its section, or else its message."""
        layout, headed = self.layout, self.evidence.corpus.snapshot.passages.headed
        openers = np.append(-1, picked(headed, layout.passages).nonzero()[0])
        opener = openers[openers.searchsorted(self.rows, "right") - 1]
        opener = np.maximum(opener, layout.bounds[self.messages])
        return floats(np.minimum(self.counts(Span(opener, opener + (opener < self.rows))), 1))

    @cached_property
    def prompt(self) -> Floats:
        """The counts of the prompt that began its turn, unless it is part of that."""
        first = self.turn.start
        is_reply = (self.layout.kinds[first] == USER) & (first < self.messages)
        return self.normalized(
            self.layout.rows(Span(first, first + is_reply)), self.evidence.passage_length
        )

    @cached_property
    def previous(self) -> Floats:
        """The counts of the message before its own."""
        return self.normalized(self.messages_around(1, -1), self.evidence.message_length)

    @cached_property
    def message(self) -> Floats:
        return self.normalized(self.messages_around(0, 0), self.evidence.message_length)

    @cached_property
    def neighbours(self) -> Floats:
        return self.counts(self.rows_around(2)) - self._inner

    @cached_property
    def in_context(self) -> Floats:
        return floats(self.own + 0.4 * self.heading + 0.35 * self.prompt + 0.2 * self.neighbours)


def weighed(table: Floats, weights: Floats) -> Floats:
    """Each row's values, summed by the concepts' weights."""
    # Not a matrix product, whose rounding depends on a row's place in the table.
    return floats((table * weights).sum(axis=1))


def _counts(corpus: Corpus, query: Query, layout: Layout) -> NDArray[np.int16]:
    table = np.zeros((len(layout), len(query.concepts)), np.int16)
    # Only the places that are written are read, so the rest of it is never even touched.
    row_of = np.empty(len(corpus.snapshot.passages.doc), np.int32)
    row_of[layout.passages] = np.arange(len(layout), dtype=np.int32)
    for at, concept in enumerate(query.concepts):
        for term in (*concept.near, concept.term):
            postings = corpus.postings(term)
            kept = picked(layout.chosen, postings.groups).nonzero()[0]
            exact = postings.counts[kept] * np.int16(_EXACT)
            table[row_of[postings.passages[kept]], at] = exact if term == concept.term else 1
    return table


def _running(values: NDArray[np.integer]) -> NDArray[np.int32]:
    sums = np.zeros((len(values) + 1, *values.shape[1:]), np.int32)
    np.cumsum(values, axis=0, dtype=np.int32, out=sums[1:])
    return sums


def _changes(values: Numbers) -> Mask:
    """Which values differ from the one before."""
    changes = np.ones(len(values), bool)
    changes[1:] = values[1:] != values[:-1]
    return changes
