"""The question as vectors."""

import numpy as np

from memo_plugin.rank.bm25 import idf
from memo_plugin.rank.corpus import Corpus, Floats
from memo_plugin.rank.encoders.word_vectors import WordVectors, unit
from memo_plugin.text import terms, wordlists

_MAX_WORDS = 64
# Keeps a word that every session holds from counting for nothing in a small history.
_IDF_FLOOR = 0.2
_FRAMING = frozenset(map(terms.stem, wordlists.ENGLISH_RECALLING.split()))


class QuestionVectors:
    """A vector for each word of a question, and one for the whole. Rare words weigh more."""

    def __init__(self, text: str, corpus: Corpus, model: WordVectors) -> None:
        words = [word.text for word in model.words(text)[:_MAX_WORDS]]
        # "What did we decide about X?" is about X, and would otherwise be near every decision.
        words = [word for word in words if _term(word) not in _FRAMING] or words
        vectors = model.of_words(words)
        rarities = np.array([_rarity(word, corpus) for word in words], np.float32)
        self.is_empty = not words
        self.whole = unit((vectors * np.sqrt(rarities)[:, None]).sum(axis=0))
        self._words = unit(vectors)
        # The model gives a longer vector to a word that says more.
        weights = rarities * np.sqrt(np.linalg.norm(vectors, axis=1))
        self._shares = weights / max(weights.sum(), 1e-9)

    def cosine(self, words: Floats) -> float:
        """How near a passage is as a whole. It is given as its words' vectors."""
        return float(unit(words.sum(axis=0)) @ self.whole)

    def coverage(self, words: Floats) -> float:
        """How much of the question a passage holds, if a word may stand for a similar one."""
        nearest = (unit(words) @ self._words.T).max(axis=0, initial=0)
        return float(nearest @ self._shares)


def _term(word: bytes) -> str:
    return terms.stem(terms.fold(word.decode("latin-1")))


def _rarity(word: bytes, corpus: Corpus) -> float:
    frequency = corpus.postings(_term(word)).frequency
    return idf(max(1, frequency), max(1, corpus.size)) + _IDF_FLOOR
