"""How near the question is to each stored vector, and to each passage of a message."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from memo_plugin.index.vectors import Rows
from memo_plugin.model import MessageKind
from memo_plugin.rank.bm25 import idf
from memo_plugin.rank.corpus import KIND_WEIGHTS, Corpus, Floats
from memo_plugin.rank.encoders.word_vectors import PASSAGE_WORDS, WordVectors, is_readable, unit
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
            # A document that is removed, withheld or out of its time is in group 0, as for words.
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


#: A short question is read with at least this many words of its reply.
_REPLY_WORDS = 10
#: A message of this many words needs nothing from the one before it.
_ENOUGH_WORDS = 24
#: A command's words are mostly paths and flags.
_COMMAND_WEIGHT = 0.5
#: The cross-encoder reads no further than this anyway.
_MAX_CHARS = 700


@dataclass(frozen=True)
class Passage:
    """A span of one document."""

    doc: int
    start: int
    end: int
    #: What the cross-encoder reads. For a short message it includes some of its neighbours.
    text: str
    #: The cosine of the span alone with the question.
    cosine: float
    #: By this it is decided which of a group's passages are reread.
    likeness: float


class Passages:
    """Cuts the documents of a corpus into overlapping passages, for one question."""

    def __init__(self, corpus: Corpus, model: WordVectors, question: QuestionVectors) -> None:
        self._corpus, self._model, self._question = corpus, model, question
        self._columns = corpus.snapshot.columns

    def best(self, doc: int) -> Passage | None:
        """``None`` if the models can read nothing in the document."""
        text = self._corpus.text(doc)
        words = self._model.words(text) if is_readable(text) else []
        if not words:
            return None
        vectors = self._model.of_words([word.text for word in words])
        stride = PASSAGE_WORDS // 2
        firsts = range(0, max(1, len(words) - stride), stride)
        first = max(firsts, key=lambda at: self._likeness(vectors[at : at + PASSAGE_WORDS]))
        stop = first + PASSAGE_WORDS
        start = words[first].start if first else 0
        end = words[stop - 1].end if stop < len(words) else len(text)
        read, vectors = text[start:end][:_MAX_CHARS], vectors[first:stop]
        cosine, weight = self._question.cosine(vectors), 1.0
        if self._columns.kind[doc] == MessageKind.COMMAND:
            weight = _COMMAND_WEIGHT
        elif len(words) < PASSAGE_WORDS:
            read = self._in_context(doc, read, len(words))
            vectors = self._model.of_words([word.text for word in self._model.words(read)])
        return Passage(doc, start, end, read, cosine, weight * self._likeness(vectors))

    def _likeness(self, words: Floats) -> float:
        return self._question.cosine(words) + self._question.coverage(words)

    def _in_context(self, doc: int, text: str, size: int) -> str:
        """A short message, with the reply that it asks for and the end of what it replies to."""
        if self._columns.asks[doc] and (after := self._neighbour(doc, 1)):
            words = self._model.words(after)[: max(_REPLY_WORDS, PASSAGE_WORDS - size)]
            if words:
                text, size = f"{text} {after[: words[-1].end][:_MAX_CHARS]}", size + len(words)
        if size < _ENOUGH_WORDS and (before := self._neighbour(doc, -1)):
            before = before[-_MAX_CHARS:]
            words, room = self._model.words(before), PASSAGE_WORDS - size
            text = f"{before[words[-room].start if len(words) > room else 0 :]} {text}"
        return text

    def _neighbour(self, doc: int, step: int) -> str:
        """The text of the next or the previous message, if the search may see it."""
        columns, other = self._columns, doc + step
        if not 0 <= other < len(columns.group) or columns.group[other] != columns.group[doc]:
            return ""
        spoken = columns.kind[other] not in (MessageKind.COMMAND, MessageKind.TITLE)
        if not spoken or columns.rewound[other] or columns.seq[other] != columns.seq[doc] + step:
            return ""
        text = self._corpus.text(other)
        return text if is_readable(text) else ""
