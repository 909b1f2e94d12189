"""One immutable segment: the passages of a range of document numbers, and their postings.

    (postings of up to 128 terms, their dictionary block)...  columns  footer  trailer

A term's postings are a roaring bitmap of passages, then one byte of frequency for each. Passages
are numbered from 0 in each segment, in the order of their documents. Every part has a CRC-32, since
a flipped bit in a bitmap silently gives another set. Files are read, never mapped: a truncated
mapping kills the process, and mapped pages count as its memory.
"""

import os
import struct
import threading
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, islice
from typing import Any, BinaryIO, NamedTuple, TypeVar
from zlib import crc32

import msgspec
import numpy as np
import zstandard
from numpy.typing import NDArray
from pyroaring import BitMap

from memo_plugin.errors import Damaged

_TRAILER = struct.Struct("<II4s")
_MAGIC = b"MEMO"
_BLOCK_TERMS = 128
_CACHED_BLOCKS = 1024
# Up to this many passages are stored as plain numbers. Most terms are that rare, and a bitmap's
# header alone takes 16 bytes.
_PLAIN_IDS = 8
_T = TypeVar("_T")

#: A term, its passages as 32-bit numbers in order, and a byte of frequency for each.
Entry = tuple[str, bytes, bytes]


class Columns(NamedTuple):
    """The columns hold what ranking needs to know of each document, one array for each fact."""

    #: 0 means that no document has this number.
    group: NDArray[Any]
    #: The document's place in its group.
    seq: NDArray[Any]
    kind: NDArray[Any]
    #: How many terms it has, without stop words.
    length: NDArray[Any]
    time: NDArray[Any]
    #: Whether the text ends in a question.
    asks: NDArray[Any]
    #: Whether the person took the message back.
    rewound: NDArray[Any]
    #: How many passages it has.
    parts: NDArray[Any]

    @classmethod
    def blank(cls, size: int) -> "Columns":
        kinds = "<i4", "<i4", "u1", "<i4", "<i8", "?", "?", "<i4"
        return cls(*(np.zeros(size, kind) for kind in kinds))


class Passages(NamedTuple):
    """Likewise for each passage. Those of a removed document keep their numbers."""

    doc: NDArray[Any]
    #: Where it begins in its document's text.
    start: NDArray[Any]
    length: NDArray[Any]
    #: Whether it opens with a heading.
    headed: NDArray[Any]

    @classmethod
    def blank(cls, size: int) -> "Passages":
        return cls(*(np.zeros(size, kind) for kind in ("<i4", "<i4", "<u2", "?")))


class _Part(msgspec.Struct, array_like=True, gc=False):
    offset: int
    size: int
    checksum: int


class _Block(msgspec.Struct, array_like=True, gc=False):
    terms: list[str]
    counts: list[int]
    #: Where each term's postings begin, and where the last one's end.
    offsets: list[int]
    checksums: list[int]


class _Footer(msgspec.Struct, array_like=True):
    start: int
    end: int
    #: The first term of each block, by which a term's block is found.
    firsts: list[str]
    blocks: list[_Part]
    columns: list[_Part]
    passages: int


def write(
    file: BinaryIO, start: int, columns: Columns, passages: Passages, entries: Iterable[Entry]
) -> None:
    """Write entries, given in the order of their terms."""
    compressor = zstandard.ZstdCompressor(level=1)

    def put(data: bytes) -> _Part:
        data = compressor.compress(data)
        part = _Part(file.tell(), len(data), crc32(data))
        file.write(data)
        return part

    footer = _Footer(start, start + len(columns.group), [], [], [], len(passages.doc))
    entries = iter(entries)
    while batch := list(islice(entries, _BLOCK_TERMS)):
        postings = [
            (docs if len(counts) <= _PLAIN_IDS else BitMap(array("I", docs)).serialize()) + counts
            for _, docs, counts in batch
        ]
        sizes = [file.tell(), *map(len, postings)]
        file.write(b"".join(postings))
        terms, counts = [entry[0] for entry in batch], [len(entry[2]) for entry in batch]
        footer.firsts.append(terms[0])
        block = _Block(terms, counts, sizes, list(map(crc32, postings)))
        footer.blocks.append(put(msgspec.msgpack.encode(block)))
    footer.columns = [put(column.tobytes()) for column in (*columns, *passages)]
    part = put(msgspec.msgpack.encode(footer))
    file.write(_TRAILER.pack(part.size, part.checksum, _MAGIC))


class Segment:
    """Reads a segment. Any thread may; damage raises ``Damaged`` and never gives wrong postings."""

    def __init__(self, file: BinaryIO, name: str = "in memory") -> None:
        self._file = file
        self._lock = threading.Lock()
        self._blocks: dict[int, _Block] = {}
        self.name = name
        self.size = file.seek(0, os.SEEK_END)
        body = self.size - _TRAILER.size
        size, checksum, magic = _TRAILER.unpack(self._read(body, _TRAILER.size))
        if magic != _MAGIC:
            raise self._damaged()
        self._footer = self._decode(_Part(body - size, size, checksum), _Footer)
        self.start, self.end = self._footer.start, self._footer.end
        self.passages = self._footer.passages

    def __del__(self) -> None:
        # Snapshots in other threads may outlive the index's own hold on a merged segment.
        self._file.close()

    def _damaged(self) -> Damaged:
        return Damaged(f"Index segment {self.name} is damaged.", culprit=self.name)

    def _read(self, offset: int, size: int) -> bytes:
        if offset < 0:
            raise self._damaged()
        with self._lock:
            self._file.seek(offset)
            data = self._file.read(size)
        if len(data) != size:
            raise self._damaged()
        return data

    def _checked(self, part: _Part) -> bytes:
        data = self._read(part.offset, part.size)
        if not data or crc32(data) != part.checksum:
            raise self._damaged()
        return data

    def _decode(self, part: _Part, kind: type[_T]) -> _T:
        return msgspec.msgpack.decode(zstandard.decompress(self._checked(part)), type=kind)

    def _load(self, number: int) -> _Block:
        block = self._decode(self._footer.blocks[number], _Block)
        # Sizes are what is stored, since they compress and offsets do not.
        block.offsets = list(accumulate(block.offsets))
        return block

    def _block(self, number: int) -> _Block:
        block = self._blocks.get(number)
        if block is None:
            if len(self._blocks) >= _CACHED_BLOCKS:
                self._blocks = {}
            block = self._blocks[number] = self._load(number)
        return block

    def _postings(self, data: bytes, count: int, checksum: int) -> tuple[bytes, bytes]:
        if crc32(data) != checksum:
            raise self._damaged()
        docs = data[:-count]
        if count > _PLAIN_IDS:
            docs = BitMap.deserialize(docs).to_array().tobytes()
        return docs, data[-count:]

    def postings(self, term: str) -> tuple[bytes, bytes] | None:
        number = bisect_right(self._footer.firsts, term) - 1
        if number < 0:
            return None
        block = self._block(number)
        at = bisect_left(block.terms, term)
        if at == len(block.terms) or block.terms[at] != term:
            return None
        data = self._read(block.offsets[at], block.offsets[at + 1] - block.offsets[at])
        return self._postings(data, block.counts[at], block.checksums[at])

    def terms(self, prefix: str) -> Iterator[str]:
        """The terms that begin with ``prefix``, in order."""
        firsts, beyond = self._footer.firsts, prefix + "\U0010ffff"
        for number in range(max(0, bisect_right(firsts, prefix) - 1), bisect_left(firsts, beyond)):
            terms = self._block(number).terms
            yield from terms[bisect_left(terms, prefix) : bisect_left(terms, beyond)]

    def entries(self) -> Iterator[Entry]:
        for number in range(len(self._footer.blocks)):
            block = self._load(number)
            base = block.offsets[0]
            data = self._read(base, block.offsets[-1] - base)
            for at, term in enumerate(block.terms):
                piece = data[block.offsets[at] - base : block.offsets[at + 1] - base]
                yield term, *self._postings(piece, block.counts[at], block.checksums[at])

    def columns(self, into: tuple[Columns, Passages] | None = None) -> tuple[Columns, Passages]:
        """Unpacking ``into`` their final place spares a new process megabytes of copying."""
        columns, passages = into or (
            Columns.blank(self.end - self.start),
            Passages.blank(self.passages),
        )
        for part, column in zip(self._footer.columns, (*columns, *passages), strict=True):
            reader = zstandard.ZstdDecompressor().stream_reader(self._checked(part))
            reader.readinto(column.view("u1").data)
        return columns, passages

    def verify(self) -> None:
        """Check every byte."""
        for number in range(len(self._footer.blocks)):
            block = self._load(number)
            base = block.offsets[0]
            data = memoryview(self._read(base, block.offsets[-1] - base))
            spans = zip(block.offsets, block.offsets[1:], strict=False)
            if [crc32(data[start - base : end - base]) for start, end in spans] != block.checksums:
                raise self._damaged()
        self.columns()
