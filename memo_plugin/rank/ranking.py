"""The one way to rank: a pure function of a corpus, a question and options."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Literal

from memo_plugin.rank import weights
from memo_plugin.rank.corpus import Corpus
from memo_plugin.rank.query import Query, has_loose_words, parse, unquoted
from memo_plugin.rank.ranker import Hit, Ranker
from memo_plugin.rank.reading import Passage

if TYPE_CHECKING:
    from memo_plugin.rank.meaning.ranker import Models

#: What ``disabled_signals`` may name. Those of meaning are spelled out, so no model is imported.
SIGNALS = (*(weights.SESSION | weights.PASSAGE), "vectors", "reread")


@dataclass(frozen=True)
class Options:
    limit: int = 10
    #: What the question's dates count from. Without it they are ordinary words.
    now: datetime | None = None
    #: The signals to leave out.
    disabled: Collection[str] = ()
    #: Terms that are no typos, even if this corpus lacks them.
    spelled_right: Collection[str] = ()
    #: The question is still being typed, so its last word may be the start of another.
    unfinished: bool = False
    #: Rank this group's documents, in place of the corpus's groups.
    within: int | None = None
    ranker: Literal["default", "df-proxy"] = "default"
    #: With these, the default ranker also goes by meaning.
    models: "Models | None" = None


@dataclass(frozen=True)
class Ranked:
    """The hits, best first, with what it takes to show and to judge them."""

    hits: list[Hit]
    #: How well the top of the first hit bears out the question.
    support: float
    query: Query
    #: The check for quoted phrases stopped before it had read all that it should.
    cut_short: bool
    weights: Mapping[str, float]
    #: A passage as it is shown: whole, or within a length that is given.
    snippet: Callable[[Passage, int | None], str]

    def shares(self, hit: Hit) -> dict[str, float]:
        """Each signal's part of a hit's score, the largest first."""
        parts = {name: self.weights.get(name, 0) * value for name, value in hit.signals.items()}
        order = sorted((name for name in parts if parts[name] > 0), key=lambda name: -parts[name])
        return {name: round(parts[name] / sum(map(parts.__getitem__, order)), 3) for name in order}


def rank(corpus: Corpus, question: str, options: Options) -> Ranked:
    """It changes none of its arguments, and reads nothing but the corpus."""
    query = parse(
        question, corpus, options.now, options.spelled_right, unfinished=options.unfinished
    )
    ranker = _ranker(corpus, query, options)
    if options.within is None:
        hits, support = ranker.groups(options.limit)
    else:
        hits, support = ranker.documents(options.within, options.limit)
    if not hits and query.required and has_loose_words(question):
        # In a pasted line the quotes are part of the text, and require nothing.
        return rank(corpus, unquoted(question), options)
    return Ranked(hits, support, query, ranker.cut_short, ranker.weights, ranker.reader.snippet)


def _ranker(corpus: Corpus, query: Query, options: Options) -> Ranker:
    # The others are imported here, since every search starts a process and few use them.
    if options.ranker == "df-proxy":
        from memo_plugin.rank.dfproxy import DfProxyRanker

        return DfProxyRanker(corpus, query, options.disabled)
    if options.models:
        from memo_plugin.rank.meaning.ranker import MeaningRanker

        return MeaningRanker(corpus, query, options.disabled, options.models)
    return Ranker(corpus, query, options.disabled)
