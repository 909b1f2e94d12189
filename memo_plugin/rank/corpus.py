"""The documents that one search may see."""

from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from memo_plugin.index.snapshot import Snapshot
from memo_plugin.index.texts import TEXT
from memo_plugin.model import MessageKind

Floats = NDArray[np.float32]
Numbers = NDArray[np.intp]
Mask = NDArray[np.bool_]

#: What a word counts for in a document, by the number of its kind.
KIND_WEIGHTS = np.ones(TEXT + 1, np.float32)
KIND_WEIGHTS[list(MessageKind)] = [kind.weight for kind in MessageKind]
# NumPy compares with a plain number ten times faster than with a member of an enum.
USER, TITLE, COMMAND = map(int, (MessageKind.USER, MessageKind.TITLE, MessageKind.COMMAND))


def floats(values: ArrayLike) -> Floats:
    return np.asarray(values, np.float32)


def picked(column: NDArray[Any], places: Numbers) -> NDArray[Any]:
    """``column[places]`` for places known to be in range. Not checking them saves a third."""
    return column.take(places, mode="wrap")


class Postings:
    """Holds one term's passages, and which of their groups the search may see."""

    def __init__(self, corpus: "Corpus", term: str) -> None:
        self.passages, self.counts, self.groups, present = corpus.snapshot.occurrences(term)
        anywhere = np.count_nonzero(present)
        self.present = present & corpus.allowed
        #: How many allowed groups hold the term. This stands for BM25's document frequency.
        self.frequency = int(np.count_nonzero(self.present))
        # None if every group that holds the term is allowed, so that nothing need be filtered.
        self._allowed = None if anywhere == self.frequency else corpus.allowed

    @cached_property
    def holders(self) -> int:
        """How many passages of the allowed groups hold the term."""
        if self._allowed is None:
            return len(self.passages)
        return int(np.count_nonzero(picked(self._allowed, self.groups)))

    @cached_property
    def occurrences(self) -> int:
        """How often the term occurs in the allowed groups."""
        counts = self.counts
        if self._allowed is not None:
            counts = counts * self._allowed.take(self.groups)
        return int(counts.sum(dtype=np.uint32))


class Corpus:
    """A snapshot narrowed to some groups. Every statistic counts those alone.

    A group is what is ranked: a session, a note or a unit of code. Its documents are its texts,
    such as a session's messages, and ``text`` reads one by its number.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        text: Callable[[int], str],
        allowed: Mask | None = None,
        edited: Callable[[int], Iterable[str]] = lambda group: (),
        voice: int = USER,
    ) -> None:
        #: The kind of document that says what a group is about: a prompt, or in code a name.
        self.voice = voice
        self.snapshot = snapshot
        #: The paths of the files that a group edited.
        self.edited = edited
        self.text = lru_cache(maxsize=128)(text)
        self.allowed: Mask = (
            snapshot.filled.copy() if allowed is None else snapshot.filled & allowed
        )
        self.size = int(np.count_nonzero(self.allowed))
        self._postings: dict[str, Postings] = {}

    def only(self, groups: Iterable[int]) -> "Corpus":
        return Corpus(
            self.snapshot, self.text, self.allowed & self._mask(groups), self.edited, self.voice
        )

    def without(self, groups: Iterable[int]) -> "Corpus":
        return Corpus(
            self.snapshot, self.text, self.allowed & ~self._mask(groups), self.edited, self.voice
        )

    def _mask(self, groups: Iterable[int]) -> Mask:
        mask = np.zeros_like(self.allowed)
        mask[[group for group in groups if group < len(mask)]] = True
        return mask

    @cached_property
    def totals(self) -> list[int]:
        """The snapshot's totals, summed over the allowed groups."""
        left_out = self.snapshot.totals[:, np.flatnonzero(~self.allowed)]
        return [int(total) for total in self.snapshot.sums - left_out.sum(axis=1)]

    def postings(self, term: str) -> Postings:
        if term not in self._postings:
            self._postings[term] = Postings(self, term)
        return self._postings[term]

    def known_terms(self, candidates: Iterable[str], most: int | None = None) -> list[str]:
        """Those of some terms that an allowed group holds."""
        found = (term for term in dict.fromkeys(candidates) if self.postings(term).frequency)
        return list(islice(found, most))

    def commonest_first(self, term: str) -> tuple[int, str]:
        """A sort key that puts the terms of the most groups first."""
        return -self.postings(term).frequency, term

    def examples(self, term: str, most: int = 5) -> list[int]:
        """The shortest allowed documents that hold a term."""
        postings, columns = self.postings(term), self.snapshot.columns
        docs = np.unique(
            self.snapshot.passages.doc[postings.passages[self.allowed[postings.groups]]]
        )
        order = np.lexsort((columns.time[docs], columns.length[docs]))
        return [int(doc) for doc in docs[order[:most]]]

    def release(self, term: str) -> None:
        """Free a term's postings, which a long query would otherwise pile up."""
        self._postings.pop(term, None)
