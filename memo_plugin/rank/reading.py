"""The signals that need the text, which is read for the leading groups only."""

import re
from collections.abc import Sequence
from itertools import pairwise

from memo_plugin.model import MessageKind
from memo_plugin.rank import phrases
from memo_plugin.rank.corpus import KIND_WEIGHTS, Corpus
from memo_plugin.rank.query import NEAR, Query
from memo_plugin.text import terms
from memo_plugin.text.matches import Match, Matcher, densest, passage

#: Documents, each with the concepts that the index says it holds. Often that settles a signal,
#: and the text need not be read.
Held = dict[int, list[int]]

FROM_TEXT = ("sentence", "adjacency", "phrase")
# People say what a session is about; an assistant's long answers touch on everything.
_NOT_THE_PERSON = 0.5
_SENTENCE_CHARS, _GAP_CHARS = 300, 40
_SENTENCE_END = re.compile(r"[.!?]\s|[\n。！？]")


class Reading:
    """One query's matches in the text of a corpus."""

    def __init__(self, corpus: Corpus, query: Query) -> None:
        self._corpus, self._query = corpus, query
        self._size = len(query.concepts)
        whole = sum(concept.weight for concept in query.concepts)
        self.weights = [concept.weight / whole for concept in query.concepts]
        # A near term is numbered as one more concept, which only a snippet takes notice of.
        numbers = {concept.term: at for at, concept in enumerate(query.concepts)}
        for at, concept in enumerate(query.concepts):
            numbers = dict.fromkeys(concept.near, at + self._size) | numbers
        self._matcher = Matcher(numbers)
        self._matches: dict[int, list[Match]] = {}
        self._exact_matches: dict[int, list[Match]] = {}
        self._parted: dict[int, list[list[Match]]] = {}
        self._needed = {at for at, concept in enumerate(query.concepts) if not concept.token.joined}
        self._may_be_phrase = all(concept.token.joined for concept in query.absent)

    def _all(self, doc: int) -> list[Match]:
        if doc not in self._matches:
            self._matches[doc] = self._matcher.find(self._corpus.text(doc))
        return self._matches[doc]

    def _exact(self, doc: int) -> list[Match]:
        if doc not in self._exact_matches:
            matches = self._all(doc)
            self._exact_matches[doc] = [match for match in matches if match[2] < self._size]
        return self._exact_matches[doc]

    def voice(self, doc: int) -> float:
        kind = self._corpus.snapshot.columns.kind[doc]
        return 1.0 if kind == MessageKind.USER else _NOT_THE_PERSON * float(KIND_WEIGHTS[kind])

    def _sentences(self, doc: int) -> list[list[Match]]:
        """The matches, parted where a sentence ends."""
        if doc not in self._parted:
            text, sentences, end = self._corpus.text(doc), [], -1
            for match in self._exact(doc):
                if match.start >= end:
                    stop = _SENTENCE_END.search(text, match.end)
                    end = stop.end() if stop else len(text)
                    sentences.append([match])
                else:
                    sentences[-1].append(match)
            self._parted[doc] = sentences
        return self._parted[doc]

    def fullest(self, doc: int, weights: Sequence[float]) -> float:
        """The most weight that one sentence of a document holds."""
        best = 0.0
        for matches in self._sentences(doc):
            held = weights[matches[0][2]]
            if len(matches) > 1:
                held = sum([weights[concept] for concept in sorted({m[2] for m in matches})])
                if held > best and matches[-1].end - matches[0].start > _SENTENCE_CHARS:
                    held = densest(matches, weights, _SENTENCE_CHARS)[0]
            if held > best:
                best = held
        return best

    def sentence(self, docs: Held) -> float:
        """How much of the question one sentence holds."""
        best = 0.0
        for doc, concepts in docs.items():
            most = self.voice(doc) * sum([self.weights[concept] for concept in concepts])
            if most > best:
                single = len(concepts) == 1
                best = (
                    most if single else max(best, self.voice(doc) * self.fullest(doc, self.weights))
                )
        return best

    def adjacency(self, docs: Held) -> float:
        """How much of the question stands in its own order, with only stop words between."""
        paired = [0.0] * self._size
        for doc, concepts in docs.items():
            voice = self.voice(doc)
            neighbours = (one for one, other in pairwise(concepts) if other == one + 1)
            if all(min(paired[one : one + 2]) >= voice for one in neighbours):
                continue
            text = self._corpus.text(doc)
            for one, other in pairwise(self._exact(doc)):
                if (
                    other.concept == one.concept + 1
                    and other.start - one.end < _GAP_CHARS
                    and terms.STOPS.issuperset(terms.wording(text[one.end : other.start]))
                ):
                    for concept in (one.concept, other.concept):
                        paired[concept] = max(paired[concept], voice)
        return sum(voice * weight for voice, weight in zip(paired, self.weights, strict=True))

    def is_phrase(self, doc: int, concepts: list[int]) -> bool:
        """Whether a document holds the whole question, word for word."""
        return (
            self._may_be_phrase
            and self._needed.issubset(concepts)
            and phrases.holds(self._corpus.text(doc), self._query.wording)
        )

    def snippet(self, doc: int, chars: int) -> str:
        text = self._corpus.text(doc)
        if len(text) <= chars:
            return passage(text, 0, 0, chars)
        weights = self.weights + [weight * NEAR / 2 for weight in self.weights]
        _, start, end = densest(self._all(doc), weights, chars - 2)
        return passage(text, start, end, chars)
