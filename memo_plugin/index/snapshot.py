"""What a reader sees: some segments, and the columns of all their documents."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from io import BytesIO
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pyroaring import AbstractBitMap, FrozenBitMap

from memo_plugin.index.build import Document, build
from memo_plugin.index.segment import Columns, Segment
from memo_plugin.model import MessageKind

#: Rows of ``Snapshot.totals``: a group's documents and their length, then those of the user alone.
DOCS, LENGTH, USER_DOCS, USER_LENGTH = range(4)
_NEVER = np.iinfo(np.int64).max
#: How much memory a snapshot may give to the terms that were searched for.
_RECENT_BYTES = 48_000_000
#: What an entry takes besides its arrays' data.
_ENTRY_BYTES = 600


class Occurrences(NamedTuple):
    """Where a term occurs, whatever the scope. Searches share these arrays, and only read them."""

    docs: NDArray[np.intp]
    counts: NDArray[np.uint8]
    #: The group of each of the documents.
    groups: NDArray[np.intp]
    #: For every group, whether it is one of those.
    present: NDArray[np.bool_]


class _Recent(dict[str, Occurrences]):
    """Forgets everything when it is full. The common terms, which cost most, soon come back."""

    size = 0

    def keep(self, term: str, found: Occurrences) -> None:
        size = _ENTRY_BYTES + sum([part.nbytes for part in found])
        if self.size + size > _RECENT_BYTES:
            self.clear()
            self.size = 0
        self[term] = found
        self.size += size


@dataclass(frozen=True)
class Snapshot:
    """The index as it stood at one moment, and never changes.

    Making the next one costs what was added and a few numbers per group, not per document.
    """

    segments: tuple[Segment, ...] = ()
    #: Indexed by document number. Documents that are removed or left out are in group 0.
    columns: Columns = field(default_factory=lambda: Columns.blank(0))
    #: Indexed by group, as are the times of each group's first and last documents.
    totals: NDArray[np.int64] = field(default_factory=lambda: np.zeros((4, 1), np.int64))
    first: NDArray[np.int64] = field(default_factory=lambda: np.full(1, _NEVER))
    last: NDArray[np.int64] = field(default_factory=lambda: np.full(1, -_NEVER))
    dead: AbstractBitMap = field(default_factory=FrozenBitMap)
    #: The columns with room to grow. Older snapshots see only their own part of it.
    _buffer: Columns = field(default_factory=lambda: Columns.blank(0))

    @classmethod
    def of(cls, documents: Sequence[Document]) -> "Snapshot":
        """Index a few documents, numbered from 0, in memory."""
        file = BytesIO()
        build(file, 0, len(documents), documents)
        return cls().advanced([Segment(file)], FrozenBitMap())

    @property
    def end(self) -> int:
        return len(self.columns.group)

    @cached_property
    def sums(self) -> NDArray[np.int64]:
        """The totals of all groups together."""
        return np.asarray(self.totals.sum(axis=1), np.int64)

    @cached_property
    def filled(self) -> NDArray[np.bool_]:
        """Which groups have a document."""
        return np.asarray(self.totals[DOCS] > 0, bool)

    def postings(self, term: str) -> tuple[NDArray[np.intp], NDArray[np.uint8]]:
        """The documents that hold a term, in order, and how often each does."""
        found = [postings for part in self.segments if (postings := part.postings(term))]
        docs = np.frombuffer(b"".join([docs for docs, _ in found]), np.uint32)
        # Indexing with anything narrower would convert it again at each use.
        return docs.astype(np.intp), np.frombuffer(b"".join([tf for _, tf in found]), np.uint8)

    @cached_property
    def _recent(self) -> _Recent:
        return _Recent()

    def occurrences(self, term: str) -> Occurrences:
        """A term's postings with their groups. They are kept, since questions share many words."""
        found = self._recent.get(term)
        if found is None:
            docs, counts = self.postings(term)
            # The numbers are known to be in range, and wrapping is faster than checking them.
            groups = self.columns.group.take(docs, mode="wrap").astype(np.intp)
            present = np.zeros(len(self.first), bool)
            present[groups] = True
            found = Occurrences(docs, counts, groups, present)
            self._recent.keep(term, found)
        return found

    def terms(self, prefix: str) -> set[str]:
        return {term for part in self.segments for term in part.terms(prefix)}

    def advanced(self, segments: Sequence[Segment], dead: AbstractBitMap) -> "Snapshot":
        """The snapshot after appends, merges and removals. Only the newest may be advanced."""
        grown = self
        if segments and segments[-1].end > self.end:
            grown = self._grown([part for part in segments if part.end > self.end])
        gone = np.frombuffer((dead - self.dead).to_array(), np.uint32)
        grown = grown.without(gone[gone < grown.end].astype(np.intp))
        seen = FrozenBitMap(dead & FrozenBitMap(range(grown.end)))
        return replace(grown, segments=tuple(segments), dead=seen)

    def _grown(self, segments: Sequence[Segment]) -> "Snapshot":
        start, end, buffer = self.end, segments[-1].end, self._buffer
        if end > len(buffer.group):
            buffer = Columns.blank(end + end // 8 + 1024)
            for new, old in zip(buffer, self.columns, strict=True):
                new[:start] = old
        for part in segments:
            if part.start >= start:
                part.columns(Columns(*(column[part.start : part.end] for column in buffer)))
                continue
            for column, values in zip(buffer, part.columns(), strict=True):
                column[start : part.end] = values[start - part.start :]
        added = Columns(*(column[start:end] for column in buffer))
        more = max(0, int(added.group.max()) + 1 - len(self.first))
        totals = np.concatenate([self.totals, np.zeros((4, more), np.int64)], axis=1)
        earliest = np.concatenate([self.first, np.full(more, _NEVER)])
        latest = np.concatenate([self.last, np.full(more, -_NEVER)])
        _add_to_totals(totals, added, 1)
        runs = _runs(added.group)
        np.minimum.at(earliest, added.group[runs], np.minimum.reduceat(added.time, runs))
        np.maximum.at(latest, added.group[runs], np.maximum.reduceat(added.time, runs))
        columns = Columns(*(column[:end] for column in buffer))
        return replace(
            self, columns=columns, totals=totals, first=earliest, last=latest, _buffer=buffer
        )

    def without(self, docs: NDArray[np.intp]) -> "Snapshot":
        """The same, as if these documents had never been added."""
        docs = docs[self.columns.group[docs] > 0]
        if not len(docs):
            return self
        totals, group = self.totals.copy(), self._buffer.group.copy()
        _add_to_totals(totals, Columns(*(column[docs] for column in self.columns)), -1)
        group[docs] = 0
        columns = self.columns._replace(group=group[: self.end])
        return replace(
            self, columns=columns, totals=totals, _buffer=self._buffer._replace(group=group)
        )


def _runs(group: NDArray[np.int32]) -> NDArray[np.intp]:
    """Where each run of one group's documents begins. Summing by runs first is much faster."""
    return np.flatnonzero(np.concatenate([[True], group[1:] != group[:-1]]))


def _add_to_totals(totals: NDArray[np.int64], columns: Columns, sign: int) -> None:
    starts, by_user = _runs(columns.group), columns.kind == MessageKind.USER
    groups = columns.group[starts]
    np.add.at(totals[DOCS], groups, sign * np.diff(starts, append=len(by_user)))
    rows = {LENGTH: columns.length, USER_DOCS: by_user, USER_LENGTH: columns.length * by_user}
    for row, values in rows.items():
        np.add.at(totals[row], groups, sign * np.add.reduceat(values, starts, dtype=np.int64))
    totals[:, 0] = 0  # group 0 holds the numbers that have no document
