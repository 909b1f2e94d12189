"""How near the question is to each stored vector."""

import math
from collections.abc import Iterable

import numpy as np

from memo_plugin.index.vectors import Rows
from memo_plugin.rank.bm25 import idf
from memo_plugin.rank.corpus import KIND_WEIGHTS, Corpus, Floats
from memo_plugin.rank.encoders.word_vectors import WordVectors, unit
from memo_plugin.text import terms, wordlists

_MAX_WORDS = 64
# Keeps a word that every session holds from counting for nothing in a small history.
_IDF_FLOOR = 0.2
_FRAMING = frozenset(map(terms.stem, wordlists.ENGLISH_RECALLING.split()))


class QuestionVectors:
    """The vector of a question. Rare words weigh more."""

    def __init__(self, text: str, corpus: Corpus, model: WordVectors) -> None:
        words = [word.text for word in model.words(text)[:_MAX_WORDS]]
        # "What did we decide about X?" is about X, and would otherwise be near every decision.
        words = [word for word in words if _term(word) not in _FRAMING] or words
        vectors = model.of_words(words)
        rarities = np.array([_rarity(word, corpus) for word in words], np.float32)
        self.is_empty = not words
        self.whole = unit((vectors * np.sqrt(rarities)[:, None]).sum(axis=0))

    def cosine(self, words: Floats) -> float:
        """How near a passage is as a whole. It is given as its words' vectors."""
        return float(unit(words.sum(axis=0)) @ self.whole)


def _term(word: bytes) -> str:
    return terms.stem(terms.fold(word.decode("latin-1")))


def _rarity(word: bytes, corpus: Corpus) -> float:
    frequency = corpus.postings(_term(word)).frequency
    return idf(max(1, frequency), max(1, corpus.size)) + _IDF_FLOOR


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


def nearest(corpus: Corpus, stored: Iterable[Rows], question: Floats, most: int) -> list[int]:
    """The documents with the nearest vectors. Of two that are as near, the later comes first."""
    columns = corpus.snapshot.columns
    near = np.zeros(corpus.snapshot.end, np.float32)
    for rows in stored:
        # A document that is removed, withheld or out of its time is in group 0, as for words.
        seen = rows[: np.searchsorted(rows["doc"], len(near))]
        seen = seen[corpus.allowed[columns.group[seen["doc"]]]]
        np.maximum.at(near, seen["doc"], cosines(seen, question))
    near *= KIND_WEIGHTS[columns.kind] * ~columns.rewound
    docs = np.flatnonzero(near > 0)
    return list(docs[np.lexsort((-columns.time[docs], -near[docs]))[:most]].tolist())
