"""Chooses documents within a group: those to read for the text's signals, and those to show."""

import re
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import islice

import numpy as np

from memo_plugin.index.snapshot import LENGTH
from memo_plugin.model import MessageKind
from memo_plugin.rank.bm25 import saturation
from memo_plugin.rank.corpus import COMMAND, TITLE, USER, Floats
from memo_plugin.rank.evidence import Evidence
from memo_plugin.rank.text_evidence import DocConcepts, TextEvidence
from memo_plugin.text import terms, wordlists

#: How many of a group's documents are read for its signals, and how many are shown.
READ_DOCS, SHOWN_DOCS = 2, 3
#: More than any score, so that a document with a quoted phrase comes before all others.
_QUOTE_BONUS = 10
#: What a message counts for once the person has taken it back.
_REWOUND = 0.25
#: How many messages are searched for a reason.
_REASON_DOCS = 8
#: What a message's own rare words count for, beside the words of the exchange around it.
_FULLNESS = 2.5
#: How many later messages are searched for a revision, and how far into each.
_REVISION_DOCS, _REVISION_CHARS = 24, 300


def _similarity_scores(evidence: Evidence) -> Floats:
    """Each message's own BM25, counted a second time if it is the user's."""
    return evidence.weighted_sum(saturation(evidence.normalized_counts) + evidence.user_scores)


def _answer_scores(evidence: Evidence) -> Floats:
    """How well each message answers the question.

    A reply seldom repeats the words that it replies to, so it is credited with those of the message
    before it: in full if that ends in a question, and otherwise with a third.
    """
    counts, present = evidence.normalized_counts, evidence.present
    context = 0.3 * evidence.preceding(counts) + 0.2 * evidence.following(counts)
    asks = evidence.corpus.snapshot.columns.asks[evidence.docs]
    asked = evidence.preceding(present * np.where(asks, 1, 1 / 3).astype(np.float32)[:, None])
    own = saturation(counts + context) + 0.5 * evidence.user_scores + 0.5 * present
    exchange = evidence.weighted_sum(np.asarray(own + np.maximum(0, asked - present), np.float32))
    return exchange + np.float32(_FULLNESS) * evidence.message_scores


@dataclass
class Selection:
    """Orders the documents of each group. ``at`` is always a group's place in the evidence."""

    evidence: Evidence
    #: The documents that hold a quoted phrase.
    quoted: set[int] = field(default_factory=set)
    _closest: dict[int, DocConcepts] = field(default_factory=dict)

    @cached_property
    def _answer(self) -> list[float]:
        scores = _answer_scores(self.evidence)
        # A title makes a poor snippet, so it is shown only for want of another match.
        scores[self.evidence.kinds == TITLE] *= 1e-3
        scores[self.evidence.rewound] *= _REWOUND
        return self._with_quote_bonus(scores)

    @cached_property
    def _similarity(self) -> list[float]:
        scores = _similarity_scores(self.evidence)
        scores[self.evidence.rewound] *= _REWOUND
        return self._with_quote_bonus(scores)

    @cached_property
    def _fullness(self) -> list[float]:
        return list((self.evidence.message_scores * ~self.evidence.rewound).tolist())

    @cached_property
    def _docs(self) -> list[int]:
        return list(self.evidence.docs.tolist())

    @cached_property
    def _kinds(self) -> list[int]:
        return list(self.evidence.kinds.tolist())

    def _with_quote_bonus(self, scores: Floats) -> list[float]:
        if self.quoted:
            scores += _QUOTE_BONUS * np.isin(self.evidence.docs, list(self.quoted))
        return list(scores.tolist())

    def concepts(self, rows: list[int]) -> DocConcepts:
        """The documents of some rows, each with the concepts that it holds."""
        counts = self.evidence.counts
        return {self._docs[row]: counts[row].nonzero()[0].tolist() for row in rows}

    def closest(self, at: int) -> DocConcepts:
        """The documents that are most like the question, whether or not they answer it."""
        if at not in self._closest:
            rows = sorted(self.evidence.rows(at), key=self._similarity.__getitem__, reverse=True)
            fullest = max(rows, key=self._fullness.__getitem__)
            self._closest[at] = self.concepts([*rows[:READ_DOCS], fullest])
        return self._closest[at]

    def answer_rows(self, at: int, most: int) -> list[int]:
        """The rows that answer the question best, best first."""
        return sorted(self.evidence.rows(at), key=self._answer.__getitem__, reverse=True)[:most]

    def answers(self, at: int) -> list[int]:
        """The documents to show for a group, best first."""
        return [self._docs[row] for row in self.answer_rows(at, SHOWN_DOCS)]

    def reasoned(self, at: int, text: TextEvidence) -> list[int]:
        """The documents to show for a question that asks why, best first."""
        evidence = self.evidence

        def score(row: int) -> float:
            doc = self._docs[row]
            # A commit's message is written to say why, with or without a "because".
            is_commit = self._kinds[row] == MessageKind.COMMIT
            reason = max(text.reason(doc).weight, is_commit * self._fullness[row])
            return self._answer[row] + text.kind_weight(doc) * reason * (not evidence.rewound[row])

        best = sorted(self.answer_rows(at, _REASON_DOCS), key=score, reverse=True)
        return [self._docs[row] for row in best[:SHOWN_DOCS]]

    def with_revision(self, at: int, docs: list[int]) -> list[int]:
        """``docs``, with room made for the later messages that may have changed the answer.

        Those are the last that goes back on something, and the person's last that matches about
        as well. An agent says "updated" in every other message, so its own must match well too.
        """
        rows, scores, text = self.evidence.rows(at), self._answer, self.evidence.corpus.text
        best = self.evidence.row_of[docs[0]]
        kinds = self._kinds
        later = [row for row in range(rows.stop - 1, best, -1) if kinds[row] != COMMAND]
        typed = {row for row in later if kinds[row] == USER}
        close = [row for row in later if scores[row] >= scores[best] / (6 if row in typed else 1.5)]
        revising = (row for row in close[:_REVISION_DOCS] if _revises(text(self._docs[row])))
        substantial = (row for row in close if row in typed and scores[row] >= 0.7 * scores[best])
        chosen = [self._docs[row] for row in (*islice(revising, 1), *islice(substantial, 1))]
        return list(dict.fromkeys([docs[0], *chosen, *docs]))[:SHOWN_DOCS]


def _revises(text: str) -> bool:
    """Whether a message opens by going back on something, as with "actually" or "instead"."""
    head = text[:_REVISION_CHARS].lower()
    if head.isascii() and _revision_cues().isdisjoint(terms.chunks(head.replace(".", " "))):
        return False
    return _revision_pattern().search(head) is not None


@cache
def _revision_pattern() -> re.Pattern[str]:
    return re.compile(rf"\b(?:{wordlists.ENGLISH_REVISIONS})\b|{wordlists.CHINESE_REVISIONS}")


@cache
def _revision_cues() -> frozenset[bytes]:
    """The longest word of each English phrase of revision.

    A text with none of them cannot match the pattern, and looking them up is ten times faster.
    """
    return frozenset(
        max(phrase.split(), key=len).encode() for phrase in wordlists.ENGLISH_REVISIONS.split("|")
    )


#: The share of their length and of their words that two copies have in common.
_SIMILARITY = 0.8
_COMPARED_CHARS = 5000


def without_copies(
    selection: Selection, order: list[int], enough: int
) -> tuple[list[int], list[int]]:
    """Split groups, given as places in the evidence, into distinct ones and copies of those.

    Both lists keep the order. It stops once there are ``enough`` distinct groups.
    """
    evidence, corpus = selection.evidence, selection.evidence.corpus
    sizes = corpus.snapshot.totals[LENGTH, evidence.groups].tolist()
    matched = np.logical_or.reduceat(evidence.counts > 0, evidence.starts).tolist()

    @cache
    def length(at: int) -> int:
        return sum([int(corpus.snapshot.columns.length[doc]) for doc in selection.closest(at)])

    @cache
    def words(at: int) -> set[bytes]:
        texts = (corpus.text(doc)[:_COMPARED_CHARS] for doc in selection.closest(at))
        return set[bytes]().union(*map(terms.shingles, texts))

    def alike(one: int, other: int) -> bool:
        # The cheap tests come first, so that the text is seldom read.
        if not (_close(sizes[one], sizes[other]) and _close(length(one), length(other))):
            return False
        shared = words(one) & words(other)
        return len(shared) >= _SIMILARITY * max(len(words(one)), len(words(other)))

    distinct: list[int] = []
    copies: list[int] = []
    # Copies match the same concepts, so only such groups are compared.
    by_concepts: dict[tuple[bool, ...], list[int]] = {}
    for at in order:
        rivals = by_concepts.setdefault(tuple(matched[at]), [])
        if any(alike(at, other) for other in rivals):
            copies.append(at)
        else:
            distinct.append(at)
            rivals.append(at)
        if len(distinct) == enough:
            break
    return distinct, copies


def _close(one: int, other: int) -> bool:
    return _SIMILARITY * one <= other and _SIMILARITY * other <= one
