"""dsh-memo's ``df-proxy`` ranking, kept as the reference that others are measured against.

Its tokens are unstemmed and the index is stemmed, so postings name candidates and the text decides.
"""

import math
import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from memo_plugin.rank import confidence, phrases
from memo_plugin.rank.corpus import Corpus, Numbers
from memo_plugin.rank.evidence import Layout
from memo_plugin.rank.ranker import Found, Hit, Ranker
from memo_plugin.rank.reading import Passage, Reading
from memo_plugin.rank.scoring import Scored, scored
from memo_plugin.text import terms

MAX_TOKENS = 8
MAX_FREQUENCY = 50
TOKEN_WEIGHT = 4
#: The fewest sessions that receive a token's weight.
MIN_WINNERS = 8
_SHOWN = 3
#: Where the index stops counting a term in one document.
_SATURATED = 255
_UNBOUNDED = 1 << 40
#: What follows an apostrophe, as in "we'll" and "don't", is no term of the index.
_CLITICS = frozenset({"ll", "re", "ve", "s", "d", "m", "t"})
_ALPHANUMERIC = bytes(byte if byte < 128 and chr(byte).isalnum() else 32 for byte in range(256))

Phrase = tuple[str, ...]


class Best(NamedTuple):
    """A session as df-proxy ranks it, with its messages that matched, best first."""

    group: int
    score: float
    docs: list[int]
    phrase: bool


class _Message(NamedTuple):
    """Sorts best first: most occurrences, then shortest, then newest."""

    minus_count: int
    length: int
    minus_time: int
    group: int
    seq: int
    doc: int


@cache
def _token() -> re.Pattern[str]:
    return re.compile("[a-z0-9]+|[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af]+")


def tokens(text: str) -> list[str]:
    if text.isascii():
        return text.encode().lower().translate(_ALPHANUMERIC).decode().split()
    return _token().findall(text.lower())


def kept(question: str) -> list[str]:
    """The tokens searched for: content words, then Han runs, then stop words."""
    distinct = [token for token in dict.fromkeys(tokens(question)) if len(token) > 1]
    distinct.sort(key=lambda token: (token in terms.STOPS, not token.isascii()))
    return distinct[:MAX_TOKENS]


class _Finder:
    """Finds phrases, and reads no more text than it must."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._columns = corpus.snapshot.columns
        self._texts: dict[int, str] = {}

    def _count(self, phrase: Phrase, doc: int) -> int:
        if doc not in self._texts:
            # Two spaces apart, so that neighbouring occurrences need not share one.
            self._texts[doc] = f" {'  '.join(tokens(self._corpus.text(doc)))} "
        return self._texts[doc].count(f" {'  '.join(phrase)} ")

    def _ceiling(self, token: str) -> Numbers:
        """For each document, a count that the token's own cannot exceed."""
        ceiling = np.zeros(self._corpus.snapshot.end, np.intp)
        if token in _CLITICS:
            ceiling[:] = _UNBOUNDED
        elif not token.isascii():
            ceiling[phrases.candidates(self._corpus, [token])] = _UNBOUNDED
        else:
            # The "don" of "don't" is indexed as "dont".
            words = [token]
            if token.endswith("n"):
                words.append(token + "t")
            for word in words:
                docs, counts = self._corpus.snapshot.documents(terms.stem(word))
                ceiling[docs] += np.where(counts < _SATURATED, counts, _UNBOUNDED)
        return ceiling

    def _candidates(self, phrase: Phrase) -> Iterator[_Message]:
        """Messages that may hold the phrase, each as good as it could be, best first."""
        ceiling = self._corpus.allowed[self._columns.group] * np.intp(_UNBOUNDED)
        for token in dict.fromkeys(phrase):
            np.minimum(ceiling, self._ceiling(token), out=ceiling)
            if not ceiling.any():
                break
        docs, columns = np.flatnonzero(ceiling), self._columns
        keys = [
            -ceiling[docs],
            columns.length[docs],
            -columns.time[docs],
            columns.group[docs],
            columns.seq[docs],
            docs,
        ]
        order = np.lexsort(keys[::-1])
        return map(_Message._make, zip(*(key[order].tolist() for key in keys), strict=True))

    def frequency(self, token: str) -> int:
        groups: set[int] = set()
        for candidate in self._candidates((token,)):
            if candidate.group not in groups and self._count((token,), candidate.doc):
                groups.add(candidate.group)
                if len(groups) == MAX_FREQUENCY:
                    break
        return len(groups)

    def best(self, phrase: Phrase, most: int) -> list[_Message]:
        """The best message of each of the ``most`` best sessions."""
        leaders: dict[int, _Message] = {}
        worst = None
        for candidate in self._candidates(phrase):
            if worst and worst < candidate:
                break
            rival = leaders.get(candidate.group)
            if (rival and rival < candidate) or not (count := self._count(phrase, candidate.doc)):
                continue
            message = candidate._replace(minus_count=-count)
            leaders[message.group] = min(message, rival or message)
            if len(leaders) > most:
                del leaders[max(leaders.values()).group]
            if len(leaders) == most:
                worst = max(leaders.values())
        return sorted(leaders.values())


def _weights(finder: _Finder, wanted: list[str], sessions: int) -> dict[Phrase, float]:
    idf = {token: math.log((sessions + 1) / (1 + finder.frequency(token))) for token in wanted}
    weights: dict[Phrase, float] = {(token,): TOKEN_WEIGHT * idf[token] for token in wanted}
    for one, other in pairwise(wanted):
        weights[one, other] = len(f"{one} {other}") * max(idf[one], idf[other])
    return weights


def best_groups(corpus: Corpus, question: str, limit: int) -> list[Best]:
    """The ``limit`` best sessions: those with the whole question in them, then by summed weight."""
    whole = tuple(tokens(question))
    if not whole or limit < 1:
        return []
    finder = _Finder(corpus)
    credits: dict[int, dict[int, float]] = {}
    sums: dict[int, float] = {}
    for phrase, weight in _weights(finder, kept(question), corpus.size).items():
        for message in finder.best(phrase, max(limit, MIN_WINNERS)):
            sums[message.group] = sums.get(message.group, 0) + weight
            docs = credits.setdefault(message.group, {})
            docs[message.doc] = docs.get(message.doc, 0) + weight
    exact = {message.group: message.doc for message in finder.best(whole, limit)}
    others = sorted(
        sums.keys() - exact.keys(),
        # Rounded, so that equal weights added in another order still tie.
        key=lambda group: (-round(sums[group], 9), -int(corpus.snapshot.last[group]), group),
    )
    hits = []
    for group in [*exact, *others][:limit]:
        docs = credits.get(group, {})
        if group in exact:
            docs[exact[group]] = math.inf
        best_first = sorted(docs, key=docs.__getitem__, reverse=True)
        hits.append(Best(group, sums.get(group, 0.0), best_first, group in exact))
    return hits


class DfProxyRanker(Ranker):
    """The search within a group, and the choice among a message's passages, are the default's."""

    def groups(self, limit: int) -> Found:
        # This ranking knows no dates, so a search must not add a period's sessions to its hits.
        self.query.periods = []
        best = best_groups(self.corpus, self.query.text, limit)
        layout = Layout(self.corpus, [one.group for one in best])
        read = []
        if best and self.query.concepts:
            read = scored(self.reader, layout, self.passage_weights, limit)
        hits = [
            Hit(one.group, one.score, [self._shown(one, doc, read) for doc in one.docs[:_SHOWN]])
            for one in best
        ]
        # A hit that matched only stop words was not read, and supports nothing.
        first = [one for one in read if one.group == best[0].group]
        return hits, confidence.support(self.reader, first, read)

    def _shown(self, best: Best, doc: int, read: list[Scored]) -> Scored:
        passages = list(Passage.all_of(self.corpus, doc).values())
        passage = next((one.passage for one in read if one.passage.doc == doc), passages[0])
        reading = Reading(self.reader, passage, ())
        score = -best.docs.index(doc)
        return Scored(passage, best.group, reading, {}, score, best.phrase, fresh=True)
