"""What only the text can tell: where the query's terms stand. It is read for few documents."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from memo_plugin.rank import phrases
from memo_plugin.rank.corpus import KIND_WEIGHTS, USER, Corpus
from memo_plugin.rank.evidence import Evidence
from memo_plugin.rank.query import NEAR, Query
from memo_plugin.text import intents
from memo_plugin.text.matches import Match, Matcher, densest, passage

#: What a reason is for is usually named just before its cue, and sometimes just after.
_BEFORE_CHARS, _AFTER_CHARS = 200, 160
#: Of a snippet, this much goes to what follows the cue.
_ANSWER_SHARE = 0.55


class Reason(NamedTuple):
    """A cue such as "because", and how much of the question stands around it."""

    weight: float
    start: int

    def span(self, chars: int) -> tuple[int, int]:
        after = int(chars * _ANSWER_SHARE)
        return max(0, self.start - (chars - after) // 2), self.start + after


def best(text: str, matches: Sequence[Match], weights: Sequence[float]) -> Reason:
    """The weight is 0 if the text gives no reason near any word of the question."""
    found, starts = Reason(0.0, 0), [match.start for match in matches]
    for start, end in intents.reason_cues(text):
        near = matches[
            bisect_left(starts, start - _BEFORE_CHARS) : bisect_left(starts, end + _AFTER_CHARS)
        ]
        # A question that has "instead of" in it must not find its reason in those very words.
        concepts = sorted({match.concept for match in near if not start <= match.start < end})
        if (weight := sum(weights[concept] for concept in concepts)) > found.weight:
            found = Reason(weight, start)
    return found


#: Documents, each with the concepts that the index says it holds. Often that settles a signal,
#: and the text need not be read.
DocConcepts = dict[int, list[int]]

# People say what a session is about; an assistant's long answers touch on everything.
_NON_USER_WEIGHT = 0.5
#: A longer sentence is judged by its densest part of this length.
_SENTENCE_CHARS = 300
_REASON_SHARE = 0.7
# Only a Latin stop needs a space after it. A pattern that opens with one set is searched faster.
_SENTENCE_END = re.compile(r"[.!?\n。！？](?:(?<![.!?])|\s)")


class TextEvidence:
    """Finds one query's matches in the documents of a corpus, and remembers them."""

    def __init__(self, corpus: Corpus, query: Query, quotes: phrases.Quotes) -> None:
        self.corpus, self.query, self._quotes = corpus, query, quotes
        self._size = len(query.concepts)
        whole = sum(concept.weight for concept in query.concepts)
        #: The concepts' weights, which sum to 1.
        self.weights = [concept.weight / whole for concept in query.concepts]
        # A near term is numbered as one more concept, which only a snippet takes notice of.
        numbers = {concept.term: at for at, concept in enumerate(query.concepts)}
        for at, concept in enumerate(query.concepts):
            numbers = dict.fromkeys(concept.near, at + self._size) | numbers
        self._matcher = Matcher(numbers)
        self._kinds = corpus.snapshot.columns.kind
        #: Once it is gathered, a document is searched only for the terms that the index gives it.
        self.evidence: Evidence | None = None
        self._matches: dict[int, list[Match]] = {}
        self._exact_matches: dict[int, list[Match]] = {}
        self._sentence_matches: dict[int, list[tuple[list[int], list[Match]]]] = {}
        self._reasons: dict[int, Reason] = {}
        self._holds_question: dict[int, bool] = {}
        # A joined token is no word of its own: "max pool" holds the question "max_pool".
        self._needed = {at for at, concept in enumerate(query.concepts) if not concept.token.joined}
        self._may_be_phrase = all(concept.token.joined for concept in query.absent)

    def _all_matches(self, doc: int) -> list[Match]:
        if doc not in self._matches:
            known, held = self.evidence, None
            if known and doc in known.row_of:
                held = known.terms(known.row_of[doc])
            self._matches[doc] = self._matcher.find(self.corpus.text(doc), held)
        return self._matches[doc]

    def exact_matches(self, doc: int) -> list[Match]:
        """The matches of the concepts' own terms, in order, without those of near terms."""
        if doc not in self._exact_matches:
            matches = self._all_matches(doc)
            self._exact_matches[doc] = [match for match in matches if match.concept < self._size]
        return self._exact_matches[doc]

    def role_weight(self, doc: int) -> float:
        """What a match in a document counts for, given who wrote it."""
        by_user = self._kinds.item(doc) == USER
        return 1.0 if by_user else _NON_USER_WEIGHT * self.kind_weight(doc)

    def kind_weight(self, doc: int) -> float:
        return float(KIND_WEIGHTS.item(self._kinds.item(doc)))

    def _sentences(self, doc: int) -> list[tuple[list[int], list[Match]]]:
        """The concepts and the matches of each sentence that has any."""
        if doc not in self._sentence_matches:
            text, end = self.corpus.text(doc), -1
            sentences: list[list[Match]] = []
            for match in self.exact_matches(doc):
                if match.start >= end:
                    stop = _SENTENCE_END.search(text, match.end)
                    end = stop.end() if stop else len(text)
                    sentences.append([match])
                else:
                    sentences[-1].append(match)
            self._sentence_matches[doc] = [
                (sorted({m.concept for m in one}) if len(one) > 1 else [one[0].concept], one)
                for one in sentences
            ]
        return self._sentence_matches[doc]

    def best_sentence_weight(self, doc: int, weights: Sequence[float]) -> float:
        """The most weight that one sentence of a document holds."""
        best = 0.0
        for concepts, matches in self._sentences(doc):
            held = sum(map(weights.__getitem__, concepts))
            if held <= best:
                continue
            if len(matches) > 1 and matches[-1].end - matches[0].start > _SENTENCE_CHARS:
                held = densest(matches, weights, _SENTENCE_CHARS)[0]
            best = max(best, held)
        return best

    def is_phrase(self, doc: int, concepts: list[int]) -> bool:
        """Whether a document holds a quoted phrase or, without quotes, the whole question."""
        if self.query.required:
            return doc in self._quotes.docs
        if not (self._may_be_phrase and self._needed.issubset(concepts)):
            return False
        if doc not in self._holds_question:
            self._holds_question[doc] = phrases.holds(self.corpus.text(doc), self.query.wording)
        return self._holds_question[doc]

    def reason(self, doc: int) -> Reason:
        if doc not in self._reasons:
            text, matches = self.corpus.text(doc), self.exact_matches(doc)
            self._reasons[doc] = best(text, matches, self.weights)
        return self._reasons[doc]

    def snippet(self, doc: int, chars: int, *, why: bool = False) -> str:
        """The passage of at most ``chars`` characters that shows the most of the query.

        With ``why``, a passage that gives a reason is worth one that shows somewhat more.
        """
        text = self.corpus.text(doc)
        if len(text) <= chars:
            return passage(text, 0, 0, chars)
        weights = self.weights + [weight * NEAR / 2 for weight in self.weights]
        most, start, end = densest(self._all_matches(doc), weights, chars - 2)  # less the ellipses
        if why and (reason := self.reason(doc)).weight > _REASON_SHARE * most:
            start, end = reason.span(chars)
        shown = passage(text, start, end, chars)
        if doc in self._quotes.docs or self._holds_question.get(doc):
            return phrases.showing(text, self.query.required or [self.query.wording], shown, chars)
        return shown
