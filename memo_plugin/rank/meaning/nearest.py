"""Compares the question with every stored vector in scope."""

import math
from collections.abc import Iterable

import numpy as np

from memo_plugin.index.vectors import Rows
from memo_plugin.rank.corpus import KIND_WEIGHTS, Corpus, Floats

#: For each byte, its eight bits as -1 or 1.
_SIGNS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).astype(np.float32) * 2 - 1


def cosines(rows: Rows, question: Floats) -> Floats:
    """Estimates each passage's cosine with a unit vector, from the passage's signs alone."""
    # A coordinate of a unit vector is this large on average.
    magnitude = np.float32(math.sqrt(2 / math.pi / len(question)))
    tables = (question * magnitude).reshape(-1, 8) @ _SIGNS.T
    total = np.zeros(len(rows), np.float32)
    for table, column in zip(tables, rows["signs"].T, strict=True):
        total += table.take(column)
    return total


class Nearest:
    """How near each document and group of a corpus is to the question, by its best passage."""

    def __init__(self, corpus: Corpus, stored: Iterable[Rows], question: Floats) -> None:
        columns = corpus.snapshot.columns
        near = np.zeros(corpus.snapshot.end, np.float32)
        for rows in stored:
            # A document that is removed, veiled or out of its time is in group 0, as for words.
            seen = rows[: np.searchsorted(rows["doc"], len(near))]
            seen = seen[corpus.allowed[columns.group[seen["doc"]]]]
            np.maximum.at(near, seen["doc"], cosines(seen, question))
        near *= KIND_WEIGHTS[columns.kind] * ~columns.rewound
        self._docs = np.flatnonzero(near > 0)
        self._near, self._groups = near[self._docs], columns.group[self._docs]
        self._times, self._last = columns.time[self._docs], corpus.snapshot.last
        self._best = np.zeros(len(corpus.allowed), np.float32)
        np.maximum.at(self._best, self._groups, self._near)

    def groups(self, most: int) -> list[int]:
        """The nearest groups. Of two that are as near, the more recent comes first."""
        found = np.flatnonzero(self._best)
        order = np.lexsort((-self._last[found], -self._best[found]))
        return list(found[order[:most]].tolist())

    def mean(self, group: int, size: int) -> float:
        """The mean over a group's nearest documents. A topic recurs, so missing ones count as 0."""
        return min(1.0, float(np.sort(self._near[self._groups == group])[-size:].sum()) / size)

    def docs(self, group: int, most: int) -> list[int]:
        """One group's nearest documents."""
        own = np.flatnonzero(self._groups == group)
        order = np.lexsort((self._times[own], -self._near[own]))
        return list(self._docs[own[order[:most]]].tolist())
