"""The default ranker, with two further signals.

``vectors`` is how near a group's nearest messages are to the question. By it, groups that share no
word with the question are nominated too. ``reread`` is what a cross-encoder makes of the best
passages of the leading groups.
"""

import math
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import NamedTuple

from memo_plugin.index.vectors import Rows
from memo_plugin.model import MessageKind
from memo_plugin.rank.corpus import Corpus
from memo_plugin.rank.encoders.word_vectors import WordVectors, is_readable
from memo_plugin.rank.meaning.nearness import Nearest, Passage, Passages, QuestionVectors
from memo_plugin.rank.meaning.weights import WEIGHTS
from memo_plugin.rank.query import Query
from memo_plugin.rank.ranker import LEADERS, Hit, Ranker, Scored
from memo_plugin.rank.selection import SHOWN_DOCS
from memo_plugin.text.matches import passage

#: How many hits are taken from the default ranker.
_DEPTH = 30
#: How many of the nearest groups may be nominated.
_NOMINEES = 6
#: Unrelated passages seldom have a higher cosine than this.
_LEAST_COSINE = 0.15
#: How many of a group's nearest documents make its signal, and are searched for passages.
_NEAR_DOCS = 3
#: How many hits are reread, and how many passages of each. That takes most of a search's time.
REREAD_HITS, _REREAD_PASSAGES = 7, 3
#: A support that is well below the bar for ``strong``.
_DOUBTFUL = 0.5


class Models(NamedTuple):
    """What a search by meaning stands on."""

    words: WordVectors
    #: The vectors of the corpus's documents, in their order.
    stored: Sequence[Rows]
    #: Gives the logit for a question and a passage. ``None`` if there is no cross-encoder.
    reader: Callable[[str, str], float] | None


class MeaningRanker(Ranker):
    """Ranks one corpus for one query, by its words and by its meaning."""

    def __init__(
        self, corpus: Corpus, query: Query, disabled: Collection[str], models: Models
    ) -> None:
        super().__init__(corpus, query, disabled)
        self.weights |= {name: weight for name, weight in WEIGHTS.items() if name not in disabled}
        self._models = models
        self._vectors = QuestionVectors(query.text, corpus, models.words)
        self._passages = Passages(corpus, models.words, self._vectors)
        #: The passages of the documents that are shown for their meaning, not for their words.
        self._chosen: dict[int, Passage] = {}

    def groups(self, limit: int) -> Scored:
        if not self._applies():
            return super().groups(limit)
        by_words, support = super().groups(max(limit, _DEPTH))
        distinct = [hit for hit in by_words if not hit.is_copy]
        # The models can add nothing to these, so they keep their places and are not overtaken.
        unreadable = {
            place: hit
            for place, hit in enumerate(distinct)
            if not is_readable(self.corpus.text(hit.docs[0]))
        }
        hits = [hit for place, hit in enumerate(distinct) if place not in unreadable]
        nominees = self._nominees(by_words)
        if "vectors" in self.weights:
            for hit in (*hits, *nominees):
                self._set(hit, "vectors", self._nearest.mean(hit.group, _NEAR_DOCS))
        self._reread(hits, nominees)
        ranked = _best_first([*hits, *nominees])
        for place, hit in unreadable.items():
            ranked.insert(place, hit)
        if ranked and ranked[0] not in by_words[:LEADERS]:
            # The support was found in the words' leaders, and says nothing of another first hit.
            support = min(support, _DOUBTFUL)
        return [*ranked, *(hit for hit in by_words if hit.is_copy)][:limit], support

    def documents(self, group: int, limit: int) -> Scored:
        """The documents that match by words, and then those that are only near."""
        hits, support = super().documents(group, limit)
        if self._applies() and self._nominates() and group < len(self.corpus.allowed):
            shown = {hit.docs[0] for hit in hits}
            near = [doc for doc in self._nearest.docs(group, limit) if doc not in shown]
            for doc in self._near_enough(near):
                nearness = {"vectors": self._chosen[doc].cosine}
                hits.append(Hit(group, 0.0, [doc], signals=nearness, by_meaning=True))
        return hits[:limit], support

    def snippet(self, doc: int, chars: int) -> str:
        by_words, chosen = super().snippet(doc, chars), self._chosen.get(doc)
        if chosen is None:
            return by_words
        text = self.corpus.text(doc)
        # A passage is longer than most snippets, and the words know best which part of it to show.
        middle = by_words[len(by_words) // 3 : -len(by_words) // 3]
        if middle in " ".join(text[chosen.start : chosen.end].split()):
            return by_words
        return passage(text, chosen.start, chosen.end, chars)

    def _applies(self) -> bool:
        wanted = not WEIGHTS.keys().isdisjoint(self.weights)
        english = self.query.language is None and is_readable(self.query.text)
        return wanted and english and not self._vectors.is_empty

    def _nominates(self) -> bool:
        """A quote asks for its very words. After a date, the room goes to that time's sessions."""
        return "vectors" in self.weights and not (self.query.required or self.query.periods)

    @cached_property
    def _nearest(self) -> Nearest:
        stored = self._models.stored if "vectors" in self.weights else ()
        return Nearest(self.corpus, stored, self._vectors.whole)

    def _set(self, hit: Hit, name: str, value: float) -> None:
        hit.score += self.weights[name] * (value - hit.signals.get(name, 0))
        hit.signals[name] = value

    def _nominees(self, by_words: list[Hit]) -> list[Hit]:
        """The nearest groups that the words did not find."""
        if not self._nominates():
            return []
        known = {hit.group for hit in by_words}
        seen = {self.corpus.text(doc) for hit in by_words for doc in hit.docs[:1]}
        nominees = []
        for group in self._nearest.groups(_NOMINEES):
            docs = (
                [] if group in known else self._near_enough(self._nearest.docs(group, SHOWN_DOCS))
            )
            # A fork repeats its original's messages, and adds nothing by being shown for one.
            if docs and self.corpus.text(docs[0]) not in seen:
                seen.add(self.corpus.text(docs[0]))
                nominees.append(Hit(group, 0.0, docs, by_meaning=True))
        return nominees

    def _near_enough(self, docs: list[int]) -> list[int]:
        """The stored signs give only an estimate, so each document is checked in its text."""
        found = filter(None, map(self._passages.best, docs))
        near = [one for one in found if one.cosine >= _LEAST_COSINE]
        near.sort(key=lambda one: -one.cosine)
        self._chosen |= {one.doc: one for one in near}
        return [one.doc for one in near]

    def _reread(self, hits: list[Hit], nominees: list[Hit]) -> None:
        reader = self._models.reader
        if reader is None or "reread" not in self.weights:
            return
        leaders = _best_first([*hits, *nominees])[:REREAD_HITS]
        # A nominee has no score from words, so it could never lead without this chance.
        leaders += [hit for hit in _best_first(nominees)[:1] if hit not in leaders]
        for hit in leaders:
            passages = self._worth_reading(hit)
            logits = {doc: reader(self.query.text, one.text) for doc, one in passages.items()}
            self._set(hit, "reread", _reread_signal(logits.values()))
            rivals = {doc: logit for doc, logit in logits.items() if self._may_lead(doc)}
            best = _better(rivals, logits.get(hit.docs[0]))
            if best is not None and not hit.phrase:
                hit.docs = list(dict.fromkeys([best, *hit.docs]))[:SHOWN_DOCS]
                self._chosen[best] = passages[best]

    def _worth_reading(self, hit: Hit) -> dict[int, Passage]:
        """A hit's most promising passages, by document."""
        docs = dict.fromkeys([*hit.docs, *self._nearest.docs(hit.group, _NEAR_DOCS)])
        found = sorted(filter(None, map(self._passages.best, docs)), key=lambda one: -one.likeness)
        return {one.doc: one for one in found[:_REREAD_PASSAGES]}

    def _may_lead(self, doc: int) -> bool:
        """Whether a message can be an answer. A prompt that asks what we ask is not one."""
        columns = self.corpus.snapshot.columns
        if columns.rewound[doc] or columns.kind[doc] in (MessageKind.TITLE, MessageKind.COMMAND):
            return False
        answered = doc + 1 < len(columns.kind) and columns.kind[doc + 1] == MessageKind.ASSISTANT
        return not (columns.kind[doc] == MessageKind.USER and columns.asks[doc] and answered)


def _best_first(hits: list[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: -hit.score)


#: The logits lie within about this distance of 0.
_RANGE = 11.5
#: The higher this is, the more a second good passage adds to the best one.
_SOFTNESS = 3.0
#: By how many logits a passage must beat the one that the words chose, to be shown in its place.
_MARGIN = 1.0


def _reread_signal(logits: Collection[float]) -> float:
    """A soft maximum of the logits, from 0 to 1."""
    if not logits:
        return 0.0
    odds = sum(math.exp(logit / _SOFTNESS) for logit in logits)
    return min(1.0, max(0.0, 0.5 + _SOFTNESS * math.log(odds) / (2 * _RANGE)))


def _better(rivals: dict[int, float], shown: float | None) -> int | None:
    """The document that answers clearly better than the one shown, if there is any.

    ``shown`` is that one's logit. If it was not read, a rival must be at least a fair match.
    """
    bar = (-_RANGE / 2 if shown is None else shown) + _MARGIN
    return max((doc for doc in rivals if rivals[doc] > bar), key=rivals.__getitem__, default=None)
