"""Phrase matching. The index holds no positions, so it names candidates and their text decides."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import reduce

import numpy as np

from memo_plugin.rank.corpus import Corpus, Numbers
from memo_plugin.text import terms
from memo_plugin.text.matches import passage

#: How much text one search reads to check quotes before it says that it stopped.
BUDGET_CHARS = 20_000_000
#: Fetching a document takes time however short it is, so each is charged this much more.
_FETCH_CHARS = 2000
_NOT_ALPHANUMERIC = bytes(byte for byte in range(128) if not chr(byte).isalnum())


def holds(text: str, phrase: list[str]) -> bool:
    """Whether a text has these words in a row, whatever their case and punctuation."""
    # Most texts fail this first test, which is many times faster than parting them into words.
    if _letters("".join(phrase)) not in _letters(terms.fold(text)):
        return False
    return f" {' '.join(phrase)} " in f" {' '.join(terms.wording(text))} "


def _letters(text: str) -> bytes:
    """The ASCII letters and digits alone."""
    return text.encode("ascii", "ignore").translate(None, _NOT_ALPHANUMERIC)


def showing(text: str, phrases: list[list[str]], snippet: str, chars: int) -> str:
    """A snippet if it shows one of the phrases, and otherwise a passage of the text that does."""
    if any(holds(snippet, phrase) for phrase in phrases):
        return snippet
    spans = (span for phrase in phrases if (span := _locate(text, phrase)))
    return next((passage(text, start, end, chars) for start, end in spans), snippet)


def _locate(text: str, phrase: list[str]) -> tuple[int, int] | None:
    """The span of the first place where a text holds a phrase."""
    before, found, _ = f" {' '.join(terms.wording(text))} ".partition(f" {' '.join(phrase)} ")
    if not found:
        return None
    first = len(before.split())
    last = _word_start(text, first + len(phrase) - 1)
    return _word_start(text, first), last + len(phrase[-1])


def _word_start(text: str, number: int) -> int:
    """Where a word begins. Folding moves offsets, so this counts the words of ever closer cuts."""
    return bisect_left(range(len(text)), number + 1, key=lambda at: _count_words(text[: at + 1]))


def _count_words(text: str) -> int:
    return len(terms.wording(text))


def candidates(corpus: Corpus, phrase: list[str]) -> Numbers:
    """The documents that hold all of a phrase's words."""
    wanted = dict.fromkeys(token.term for word in phrase[:40] for token in terms.tokens(word))
    lists = sorted((corpus.snapshot.documents(term)[0] for term in wanted), key=len)
    if not lists:
        return np.zeros(0, np.intp)
    return reduce(lambda one, other: one[np.isin(one, other, assume_unique=True)], lists)


class Quotes:
    """Checks which groups hold every quoted phrase."""

    def __init__(self, corpus: Corpus, phrases: list[list[str]]) -> None:
        self._corpus = corpus
        self._candidates = []
        self._budget = BUDGET_CHARS
        #: The groups in which, for each phrase, some document has all of its words.
        self.possible = corpus.allowed.copy()
        #: The documents found to hold one of the phrases.
        self.docs: set[int] = set()
        for phrase in phrases:
            docs = candidates(corpus, phrase)
            groups = corpus.snapshot.columns.group[docs]
            self._candidates.append((phrase, docs, groups))
            self.possible &= np.bincount(groups, minlength=len(self.possible)) > 0

    @property
    def exhausted(self) -> bool:
        return self._budget <= 0

    def confirm(self, groups: Iterable[int], most: int, each: int) -> list[int]:
        """The first ``most`` groups that pass, with up to ``each`` documents noted per phrase."""
        passed: list[int] = []
        for group in groups:
            if len(passed) == most or self.exhausted:
                break
            if all(
                self._find(phrase, docs[owners == group], each)
                for phrase, docs, owners in self._candidates
            ):
                passed.append(group)
        return passed

    def _find(self, phrase: list[str], docs: Numbers, most: int) -> bool:
        """Note the first ``most`` of the documents that hold a phrase. False if none does."""
        found = 0
        for doc in docs[np.argsort(self._corpus.snapshot.columns.seq[docs])].tolist():
            text = self._corpus.text(doc)
            self._budget -= len(text) + _FETCH_CHARS
            if holds(text, phrase):
                self.docs.add(doc)
                found += 1
            if found == most or self.exhausted:
                break
        return found > 0
