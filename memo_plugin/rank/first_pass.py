"""The first pass: a cheap score over all postings picks the groups that are worth laying out."""

import numpy as np

from memo_plugin.index.snapshot import LENGTH, PASSAGES
from memo_plugin.rank import bm25, signals
from memo_plugin.rank.corpus import Corpus, Floats, Mask, picked
from memo_plugin.rank.query import Query

#: A term in more groups than this is common.
_COMMON = 5000
#: What a group earns for holding every concept somewhere, and for being of a date that is asked.
_COVERAGE_BONUS, _DATE_BONUS = 0.25, 0.4
#: How many groups with the very same score keep their place.
_MAX_TIES = 8


def candidates(
    corpus: Corpus, query: Query, possible: Mask, pool: int, *, use_dates: bool
) -> list[int]:
    """Those of the ``possible`` groups that are worth scoring, with the best ``pool`` first.

    A query with quotes gets them all, since any number may fail the check of their text.
    """
    snapshot = corpus.snapshot
    if np.count_nonzero(possible) <= pool:
        return [int(group) for group in np.flatnonzero(possible)]
    scores = _scores(corpus, query)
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


def _scores(corpus: Corpus, query: Query) -> Floats:
    """A cheap score for every group: its best passage's BM25, and the concepts it holds at all."""
    columns, passages, totals = corpus.snapshot.columns, corpus.snapshot.passages, corpus.totals
    scores = np.zeros(corpus.snapshot.passages.doc.size, np.float32)
    covered = np.zeros(len(corpus.allowed), np.float32)
    average = bm25.average_length(totals[LENGTH], totals[PASSAGES])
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
        counts, lengths = (
            postings.counts.astype(np.float32),
            picked(passages.length, postings.passages),
        )
        np.add.at(scores, postings.passages, bm25.term_scores(counts, lengths, average, share))
    best = np.zeros(len(corpus.allowed), np.float32)
    # A score under a quarter of the best is dropped, so at first only those above are grouped.
    # If the best passage proves to be out of scope, the bar is lower and all are needed.
    for floor in (scores.max() / 4, 0):
        docs = (scores > floor).nonzero()[0]
        np.maximum.at(
            best,
            picked(columns.group, picked(passages.doc, docs)).astype(np.intp),
            picked(scores, docs),
        )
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
