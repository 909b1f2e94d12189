"""What a reader sees: some segments, and the columns of all their documents."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from io import BytesIO
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from pyroaring import AbstractBitMap, FrozenBitMap

from memo_plugin.index.build import build
from memo_plugin.index.segment import Columns, Passages, Segment
from memo_plugin.index.texts import Document
from memo_plugin.model import MessageKind

#: Rows of ``Snapshot.totals``: a group's documents and their length, then those of the user alone,
#: and its passages.
DOCS, LENGTH, USER_DOCS, USER_LENGTH, PASSAGES = range(5)
_Table = TypeVar("_Table", Columns, Passages)
_NEVER = np.iinfo(np.int64).max
#: How much memory a snapshot may give to the terms that were searched for.
_RECENT_BYTES = 48_000_000
#: What an entry takes besides its arrays' data.
_ENTRY_BYTES = 600


class Occurrences(NamedTuple):
    """Where a term occurs, whatever the scope. Searches share these arrays, and only read them."""

    passages: NDArray[np.intp]
    counts: NDArray[np.uint8]
    #: The group of each of the passages.
    groups: NDArray[np.intp]
    #: For every group, whether it is one of those.
    present: NDArray[np.bool_]


class _Recent:
    """Forgets the terms that were not searched for longest, once it is full."""

    def __init__(self) -> None:
        self._found: OrderedDict[str, Occurrences] = OrderedDict()
        self._size, self._lock = 0, threading.Lock()

    def get(self, term: str) -> Occurrences | None:
        with self._lock:
            if found := self._found.get(term):
                self._found.move_to_end(term)
            return found

    def keep(self, term: str, found: Occurrences) -> None:
        with self._lock:
            if self._found.setdefault(term, found) is found:
                self._size += _bytes(found)
            while self._size > _RECENT_BYTES:
                self._size -= _bytes(self._found.popitem(last=False)[1])


def _bytes(found: Occurrences) -> int:
    return _ENTRY_BYTES + sum([part.nbytes for part in found])


@dataclass(frozen=True)
class Snapshot:
    """The index as it stood at one moment, and never changes.

    Making the next one costs what was added and a few numbers per group, not per document.
    """

    segments: tuple[Segment, ...] = ()
    #: Indexed by document number. Documents that are removed or left out are in group 0.
    columns: Columns = field(default_factory=lambda: Columns.blank(0))
    #: Indexed by the number of a passage, which counts on from one segment to the next.
    passages: Passages = field(default_factory=lambda: Passages.blank(0))
    #: Indexed by group, as are the times of each group's first and last documents.
    totals: NDArray[np.int64] = field(default_factory=lambda: np.zeros((5, 1), np.int64))
    first: NDArray[np.int64] = field(default_factory=lambda: np.full(1, _NEVER))
    last: NDArray[np.int64] = field(default_factory=lambda: np.full(1, -_NEVER))
    dead: AbstractBitMap = field(default_factory=FrozenBitMap)
    #: The columns with room to grow. Older snapshots see only their own part of it.
    _buffer: Columns = field(default_factory=lambda: Columns.blank(0))
    _passage_buffer: Passages = field(default_factory=lambda: Passages.blank(0))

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
        """The passages that hold a term, in order, and how often each does."""
        holders, counts, first = [np.zeros(0, np.intp)], [], 0
        for part in self.segments:
            if found := part.postings(term):
                # Indexing with anything narrower would convert it again at each use.
                holders.append(np.add(np.frombuffer(found[0], np.uint32), first, dtype=np.intp))
                counts.append(found[1])
            first += part.passages
        whole = holders[1] if len(holders) == 2 else np.concatenate(holders)
        return whole, np.frombuffer(b"".join(counts), np.uint8)

    def documents(self, term: str) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The documents that hold a term, in order, and how often each does."""
        holders, counts = self.postings(term)
        docs = self.passages.doc[holders].astype(np.intp)
        firsts = np.flatnonzero(np.diff(docs, prepend=-1))
        return docs[firsts], np.add.reduceat(counts, firsts, dtype=np.intp)

    def documents_of(self, chosen: NDArray[np.bool_]) -> NDArray[np.intp]:
        """The documents of some groups. It costs what those have, and a little for each run."""
        starts, sizes, groups = self._runs
        runs = chosen.take(groups).nonzero()[0]
        return ranges(starts[runs], sizes[runs])

    @cached_property
    def _runs(self) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]:
        starts = _runs(self.columns.group)[: self.end]
        return starts, np.diff(starts, append=self.end), self.columns.group[starts].astype(np.intp)

    @cached_property
    def _recent(self) -> _Recent:
        return _Recent()

    def occurrences(self, term: str) -> Occurrences:
        """A term's postings with their groups. They are kept, since questions share many words."""
        found = self._recent.get(term)
        if found is None:
            holders, counts = self.postings(term)
            # The numbers are known to be in range, and wrapping is faster than checking them.
            groups = self.columns.group.take(
                self.passages.doc.take(holders, mode="wrap"), mode="wrap"
            ).astype(np.intp)
            present = np.zeros(len(self.first), bool)
            present[groups] = True
            found = Occurrences(holders, counts, groups, present)
            self._recent.keep(term, found)
        return found

    def terms(self, prefix: str) -> set[str]:
        return {term for part in self.segments for term in part.terms(prefix)}

    def advanced(self, segments: Sequence[Segment], dead: AbstractBitMap) -> "Snapshot":
        """The snapshot after appends, merges and removals. Only the newest may be advanced."""
        grown = self
        if segments and segments[-1].end > self.end:
            grown = self._grown(segments)
        gone = np.frombuffer((dead - self.dead).to_array(), np.uint32)
        grown = grown.without(gone[gone < grown.end].astype(np.intp))
        seen = FrozenBitMap(dead & FrozenBitMap(range(grown.end)))
        return replace(grown, segments=tuple(segments), dead=seen)

    def _grown(self, segments: Sequence[Segment]) -> "Snapshot":
        start, end = self.end, segments[-1].end
        known, total = len(self.passages.doc), sum(part.passages for part in segments)
        buffer = _with_room(self._buffer, start, end)
        passages, last = _with_room(self._passage_buffer, known, total), 0
        for part in segments:
            first, last = last, last + part.passages
            if part.start >= start:
                part.columns((_slice(buffer, part.start, part.end), _slice(passages, first, last)))
            elif part.end > start:
                # A merge has joined what is known to what is new.
                of_documents, of_passages = part.columns()
                for column, values in zip(buffer, of_documents, strict=True):
                    column[start : part.end] = values[start - part.start :]
                for column, values in zip(passages, of_passages, strict=True):
                    column[known:last] = values[known - first :]
        added = _slice(buffer, start, end)
        more = max(0, int(added.group.max()) + 1 - len(self.first))
        totals = np.concatenate([self.totals, np.zeros((5, more), np.int64)], axis=1)
        earliest = np.concatenate([self.first, np.full(more, _NEVER)])
        latest = np.concatenate([self.last, np.full(more, -_NEVER)])
        _add_to_totals(totals, added, 1)
        runs = _runs(added.group)
        np.minimum.at(earliest, added.group[runs], np.minimum.reduceat(added.time, runs))
        np.maximum.at(latest, added.group[runs], np.maximum.reduceat(added.time, runs))
        return replace(
            self,
            columns=_slice(buffer, 0, end),
            passages=_slice(passages, 0, total),
            totals=totals,
            first=earliest,
            last=latest,
            _buffer=buffer,
            _passage_buffer=passages,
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


def ranges(starts: NDArray[np.intp], sizes: NDArray[np.intp]) -> NDArray[np.intp]:
    """The numbers of some ranges, one after another."""
    ends = np.cumsum(sizes)
    return np.asarray(
        np.repeat(starts - ends + sizes, sizes) + np.arange(ends[-1] if len(ends) else 0)
    )


def _slice(table: _Table, start: int, end: int) -> _Table:
    return type(table)(*(column[start:end] for column in table))


def _with_room(table: _Table, used: int, size: int) -> _Table:
    if size <= len(table[0]):
        return table
    larger = table.blank(size + size // 8 + 1024)
    for new, old in zip(larger, table, strict=True):
        new[:used] = old[:used]
    return larger


def _runs(group: NDArray[np.int32]) -> NDArray[np.intp]:
    """Where each run of one group's documents begins. Summing by runs first is much faster."""
    return np.flatnonzero(np.concatenate([[True], group[1:] != group[:-1]]))


def _add_to_totals(totals: NDArray[np.int64], columns: Columns, sign: int) -> None:
    starts, by_user = _runs(columns.group), columns.kind == MessageKind.USER
    groups = columns.group[starts]
    np.add.at(totals[DOCS], groups, sign * np.diff(starts, append=len(by_user)))
    rows = {LENGTH: columns.length, USER_DOCS: by_user, USER_LENGTH: columns.length * by_user}
    rows[PASSAGES] = columns.parts
    for row, values in rows.items():
        np.add.at(totals[row], groups, sign * np.add.reduceat(values, starts, dtype=np.int64))
    totals[:, 0] = 0  # group 0 holds the numbers that have no document
