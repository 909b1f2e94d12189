"""What only the text can tell: where the query's terms stand. It is read for few passages."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from memo_plugin.rank import phrases
from memo_plugin.rank.corpus import Corpus
from memo_plugin.rank.query import NEAR, Query
from memo_plugin.text import intents, passages, terms
from memo_plugin.text.matches import Match, Matcher, densest, passage
from memo_plugin.text.patterns import lazy

#: A longer sentence is judged by its densest part of this length.
_SENTENCE_CHARS = 300
#: A restatement has at most this share of new words, not counting so many of its words.
_NEW_SHARE, _SHORT_WORDS, _FEW_WORDS = 0.5, 15, 4
_ALIKE = 0.8
_KEPT_CHARS = 1500
# Only a Latin stop needs a space after it. A pattern that opens with one set is searched faster.
_SENTENCE_END = lazy(r"[.!?\n。！？](?:(?<![.!?])|\s)")


class Passage(NamedTuple):
    """A span of one document."""

    doc: int
    start: int
    #: ``None`` at the document's end.
    end: int | None

    @classmethod
    def numbered(cls, corpus: Corpus, number: int) -> "Passage":
        docs, starts = corpus.snapshot.passages.doc, corpus.snapshot.passages.start
        doc = docs.item(number)
        goes_on = number + 1 < len(docs) and docs.item(number + 1) == doc
        return cls(doc, starts.item(number), starts.item(number + 1) if goes_on else None)

    @classmethod
    def all_of(cls, corpus: Corpus, doc: int) -> dict[int, "Passage"]:
        """A document's passages by their numbers."""
        first = int(corpus.snapshot.passages.doc.searchsorted(np.int32(doc)))
        numbers = range(first, first + corpus.snapshot.columns.parts.item(doc))
        return {number: cls.numbered(corpus, number) for number in numbers}

    def text(self, corpus: Corpus) -> str:
        return corpus.text(self.doc)[self.start : self.end]


class Reader:
    """Finds one query's matches in the passages of a corpus."""

    def __init__(self, corpus: Corpus, query: Query) -> None:
        self.corpus, self.query = corpus, query
        whole = sum(concept.weight for concept in query.concepts)
        #: The concepts' weights, which sum to 1.
        self.weights = [concept.weight / whole for concept in query.concepts]
        self.matcher = Matcher({concept.term: at for at, concept in enumerate(query.concepts)})
        self.asks_why = intents.asks_why(query.text)
        # A joined token is no word of its own: "max pool" holds the question "max_pool".
        self.needed = {at for at, concept in enumerate(query.concepts) if not concept.token.joined}

    def snippet(self, span: Passage, chars: int | None) -> str:
        """A passage whole or, if that is more than ``chars``, its part with most of the query."""
        text = passages.tidied(span.text(self.corpus))
        if chars is None or len(text) <= chars:
            return text
        # A near term is numbered as one more concept.
        concepts, size = self.query.concepts, len(self.weights)
        numbers = {term: at + size for at, one in enumerate(concepts) for term in one.near}
        found = Matcher(numbers | {one.term: at for at, one in enumerate(concepts)}).find(text)
        weights = self.weights + [weight * NEAR / 2 for weight in self.weights]
        _, start, end = densest(found, weights, chars - 2)  # less the ellipses
        wanted = self.query.required or [self.query.wording]
        return phrases.showing(text, wanted, passage(text, start, end, chars), chars)


class Wording:
    """What a passage's text is like, whatever the question."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.words = terms.shingles(text.lower().replace(".", " "))
        self.distinct = frozenset(self.words)
        self.reasons = intents.count_reasons(text)
        #: The signals that depend on this alone, once they are known.
        self.signals: dict[str, float] = {}


#: Questions about one project keep coming back to the same passages.
_recent_wording = lru_cache(maxsize=1024)(Wording)


class Reading:
    """One passage with the query's terms in it. The index gives it the concepts ``held``."""

    def __init__(self, reader: Reader, passage: Passage, held: Sequence[int]) -> None:
        self._reader, self.held = reader, held
        self.query, self.weights, self.asks_why = reader.query, reader.weights, reader.asks_why
        self.text = passage.text(reader.corpus)
        self.wording = (
            _recent_wording(self.text) if len(self.text) <= _KEPT_CHARS else Wording(self.text)
        )
        self._wording = self.wording.distinct
        sought = [reader.query.concepts[at].term for at in held]
        self.matches = reader.matcher.find(self.text, sought) if held else []

    def repeats(self, others: Iterable["Reading"]) -> bool:
        """Whether it says little that one of the others does not.

        In a short one any word is news, and so is a number that is nearly all that differs.
        """
        own = self._wording
        least = len(own) - max(0, _NEW_SHARE * (len(own) - _SHORT_WORDS))
        for other in others:
            if len(other._wording) >= least and len(own & other._wording) >= least:
                new = own - other._wording
                if len(new) > _FEW_WORDS or not any(map(bytes.isdigit, new)):
                    return True
        return False

    def resembles(self, other: "Reading") -> bool:
        """Whether the two come from one template."""
        own, theirs = self._wording, other._wording
        least = _ALIKE * max(len(own), len(theirs))
        return min(len(own), len(theirs)) >= least and len(own & theirs) >= least

    def _sentences(self) -> list[list[Match]]:
        """The matches of each sentence that has any."""
        sentences: list[list[Match]] = []
        end = -1
        for match in self.matches:
            if match.start >= end:
                stop = _SENTENCE_END.search(self.text, match.end)
                end = stop.end() if stop else len(self.text)
                sentences.append([])
            sentences[-1].append(match)
        return sentences

    def in_one_sentence(self, weights: Sequence[float]) -> float:
        """The most weight that one sentence holds."""
        concepts = {match.concept for match in self.matches}
        if len(concepts) < 2:
            return max([weights[at] for at in concepts], default=0.0)
        best = 0.0
        for matches in self._sentences():
            held = sum([weights[at] for at in sorted({match.concept for match in matches})])
            if held > best and matches[-1].end - matches[0].start > _SENTENCE_CHARS:
                held = densest(matches, weights, _SENTENCE_CHARS)[0]
            best = max(best, held)
        return best

    @property
    def holds_question(self) -> bool:
        """Whether it holds the whole question, word for word."""
        query = self.query
        return (
            self._reader.needed.issubset(self.held)
            and all(concept.token.joined for concept in query.absent)
            and phrases.holds(self.text, query.wording)
        )
