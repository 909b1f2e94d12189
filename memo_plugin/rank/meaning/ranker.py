"""The default ranker, with what two models add.

``vectors`` is how near a passage is to the question. By it, passages that share no word with the
question are nominated too. ``reread`` is what a cross-encoder makes of the best passages, whole.
It sees much of what the other signals saw, so their sum, the ``prior``, then counts for less.
"""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from memo_plugin.index.vectors import Rows
from memo_plugin.rank.corpus import Corpus
from memo_plugin.rank.encoders.word_vectors import WordVectors, is_readable
from memo_plugin.rank.evidence import Layout
from memo_plugin.rank.meaning import weights
from memo_plugin.rank.meaning.nearness import QuestionVectors, nearest
from memo_plugin.rank.query import Query
from memo_plugin.rank.ranker import POOL, Ranker
from memo_plugin.rank.reading import Passage
from memo_plugin.rank.scoring import Scored, scored
from memo_plugin.text.passages import tidied

#: How many of the nearest documents may be nominated.
_NOMINEES = 12
#: A longer document is a paste, and only its start has vectors.
_MOST_PASSAGES = 64
#: Unrelated passages seldom have a higher cosine than this.
_LEAST_COSINE = 0.15
#: How many passages are reread, and how many nominees beside them. That takes most of the time.
REREAD, _REREAD_NOMINEES = 24, 3
#: The logits lie within about this distance of 0.
_RANGE = 11.5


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
        for own, more in ((self.passage_weights, weights.PASSAGE), (self.weights, weights.SESSION)):
            own.update({name: weight for name, weight in more.items() if name not in disabled})
        self._models = models
        self._vectors = QuestionVectors(query.text, corpus, models.words)

    def passages(
        self, groups: list[int], quoted: int, least: int, within: int | None = None
    ) -> tuple[Layout, list[Scored]]:
        english = self.query.language is None and is_readable(self.query.text)
        if not english or self._vectors.is_empty:
            return super().passages(groups, quoted, least)
        if nominees := self._nominees(within):
            owners = self.corpus.snapshot.columns.group[[one.doc for one in nominees.values()]]
            layout = Layout(self.corpus, [*groups[:POOL], *owners.tolist()])
            found = scored(self.reader, layout, self.passage_weights, least, nominated=nominees)
        else:
            layout, found = super().passages(groups, quoted, least)
        readable = [one for one in found if is_readable(one.reading.text)]
        if "vectors" in self.weights:
            self._add(found, "vectors", {one: self._cosine(one.reading.text) for one in readable})
        reader = self._models.reader
        if reader and readable and "reread" in self.weights:
            for one in found:
                one.signals["prior"] = one.score
            readable.sort(key=lambda one: -one.score)
            # A nominee has no score from words, so it could never lead without this chance.
            later = [one for one in readable[REREAD:] if one.passage in nominees.values()]
            logits = {
                one: reader(self.query.text, tidied(one.reading.text))
                for one in (*readable[:REREAD], *later[:_REREAD_NOMINEES])
            }
            self._add(found, "reread", {one: 0.5 + logits[one] / (2 * _RANGE) for one in logits})
        return layout, found

    def _add(self, found: list[Scored], name: str, values: dict[Scored, float]) -> None:
        """Give each passage a signal, and put them in order again.

        One that the models cannot read is not overtaken for that, and gets the best value. One
        that was not worth reading gets the worst.
        """
        least, most = min(values.values(), default=0), max(values.values(), default=0)
        for one in found:
            unknown = least if is_readable(one.reading.text) else most
            one.signals[name] = max(0.0, values.get(one, unknown))
            one.weigh(self.passage_weights)
        found.sort(key=lambda one: -one.score)

    def _cosine(self, text: str) -> float:
        model = self._models.words
        return self._vectors.cosine(model.of_words([word.text for word in model.words(text)]))

    def _nominees(self, within: int | None) -> dict[int, Passage]:
        """The nearest passage of each of the nearest documents, by its number."""
        # A quote asks for its very words. After a date, the room goes to that time's sessions.
        if "vectors" not in self.weights or self.query.required or self.query.periods:
            return {}
        corpus = self.corpus if within is None else self.corpus.only([within])
        nominees = {}
        for doc in nearest(corpus, self._models.stored, self._vectors.whole, _NOMINEES):
            # The stored signs give only an estimate, so each document is checked in its text.
            own = dict(list(Passage.all_of(corpus, doc).items())[:_MOST_PASSAGES])
            cosines = {number: self._cosine(one.text(corpus)) for number, one in own.items()}
            best = max(cosines, key=cosines.__getitem__)
            if cosines[best] >= _LEAST_COSINE:
                nominees[best] = own[best]
        return nominees
