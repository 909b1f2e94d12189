"""Finds near-duplicate groups, so that the runs of one nightly job do not fill a list of hits."""

from functools import cache

import numpy as np

from memo_plugin.index.snapshot import LENGTH
from memo_plugin.rank.selection import Selection
from memo_plugin.text import terms

#: The share of their length and of their words that two copies have in common.
_SIMILARITY = 0.8
_COMPARED_CHARS = 5000


def separate(selection: Selection, order: list[int], enough: int) -> tuple[list[int], list[int]]:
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
