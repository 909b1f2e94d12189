"""Making segments: from documents, and from other segments.

Texts are split into chunks, the runs of the bytes that words are made of, without a Python object
for each occurrence. A chunk of up to 16 bytes is two machine words, so numpy can find the equal
ones. Only the distinct chunks, a thirtieth of all, are then tokenized.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, count, groupby, islice, pairwise, repeat
from operator import itemgetter
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from pyroaring import AbstractBitMap

from memo_plugin.index import segment
from memo_plugin.index.segment import Columns, Entry, Passages, Segment
from memo_plugin.index.texts import Document
from memo_plugin.text import passages as cutting
from memo_plugin.text import terms

_SHORT = 16
_RENUMBERED_AT_ONCE = 128
_KEPT_BYTES = np.array([2 ** (8 * size) - 1 for size in range(9)], np.uint64)
_HASH_MULTIPLIERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)


def build(file: BinaryIO, start: int, end: int, documents: Sequence[Document]) -> None:
    """Write the segment for the numbers from ``start`` to ``end``, of which some may be unused.

    The documents are given in the order of their numbers.
    """
    columns = Columns.blank(end - start)
    places = np.array([document.number - start for document in documents], np.int64)
    for name in ("group", "seq", "kind", "time", "rewound"):
        getattr(columns, name)[places] = [getattr(document, name) for document in documents]
    columns.asks[places] = [doc.text[-20:].rstrip().endswith(("?", "？")) for doc in documents]
    starts = [cutting.starts(document.text) for document in documents]
    columns.parts[places] = list(map(len, starts))
    texts = [
        document.text[first:last]
        for document, own in zip(documents, starts, strict=True)
        for first, last in pairwise([*own, None])
    ]
    passages = Passages.blank(len(texts))
    passages.doc[:] = np.repeat(places + start, columns.parts[places])
    passages.start[:] = list(chain.from_iterable(starts))
    passages.headed[:] = list(map(cutting.is_heading, texts))
    vocabulary, pairs = _occurrences(texts)
    # Equal pairs are neighbours, and the length of a run of them is the term's frequency.
    firsts = np.flatnonzero(np.diff(pairs, prepend=-1))
    counts = np.diff(firsts, append=len(pairs))
    pairs = pairs[firsts]
    term_ids, holders = pairs >> 32, pairs & 0xFFFFFFFF
    # Stop words do not count towards a document's length.
    content = np.array([term not in terms.STOPS for term in vocabulary], bool)
    passages.length[:] = np.bincount(holders, counts * content[term_ids], len(texts))
    columns.length[:] = np.bincount(passages.doc - start, passages.length, end - start)
    bounds = np.searchsorted(term_ids, np.arange(len(vocabulary) + 1)).tolist()
    numbers = holders.astype(np.uint32).tobytes()
    frequencies = np.minimum(counts, 255).astype(np.uint8).tobytes()
    entries = (
        (term, numbers[4 * first : 4 * last], frequencies[first:last])
        for term, first, last in zip(vocabulary, bounds, bounds[1:], strict=False)
    )
    segment.write(file, start, columns, passages, entries)


def _occurrences(texts: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """The sorted terms, and ``term << 32 | text`` for every occurrence, sorted."""
    analysed, ids, sizes = _chunked(texts)
    expanded = list(chain.from_iterable(analysed))
    vocabulary = sorted(set(expanded))
    numbers = dict(zip(vocabulary, count(), strict=False))
    shifted = np.array(list(map(numbers.__getitem__, expanded)), np.int64) << 32
    widths = np.array(list(map(len, analysed)), np.int32)
    width = widths[ids]
    # ``shifted`` has each distinct chunk's terms in a row. Every occurrence of a chunk is
    # expanded to the places of those terms, without a loop in Python.
    at = np.repeat(np.cumsum(widths, dtype=np.int32)[ids] - np.cumsum(width, dtype=np.int32), width)
    at += np.arange(len(at), dtype=np.int32)
    pairs = shifted[at]
    pairs |= np.repeat(np.repeat(np.arange(len(texts), dtype=np.int32), sizes), width)
    pairs.sort()
    return vocabulary, pairs


def merge(file: BinaryIO, segments: Sequence[Segment], dead: AbstractBitMap) -> None:
    """Write neighbouring segments as one, without the dead documents. It streams, term by term."""
    start = segments[0].start
    columns = Columns.blank(segments[-1].end - start)
    firsts = [0, *accumulate(part.passages for part in segments)]
    passages = Passages.blank(firsts[-1])
    for part, (first, last) in zip(segments, pairwise(firsts), strict=True):
        own = Columns(*(column[part.start - start : part.end - start] for column in columns))
        part.columns((own, Passages(*(column[first:last] for column in passages))))
    gone = np.frombuffer(dead.to_array(), np.uint32).astype(np.int64) - start
    gone = gone[(gone >= 0) & (gone < len(columns.group))]
    purging = bool(columns.group[gone].any())
    for column in columns:
        column[gone] = 0
    alive = (columns.group > 0)[passages.doc - start]
    for column in passages[1:]:
        column[~alive] = 0
    segment.write(file, start, columns, passages, _merged(segments, alive if purging else None))


def _renumbered(part: Segment, first: int) -> Iterator[tuple[str, int, bytes, bytes]]:
    """Its entries, each with ``first`` after the term, so that they sort in the segments' order."""
    entries = part.entries()
    # Most terms are in few passages, and numpy takes longer to start than those take.
    while batch := list(islice(entries, _RENUMBERED_AT_ONCE)):
        names, holders, counts = zip(*batch, strict=True)
        moved = (np.frombuffer(b"".join(holders), np.uint32) + np.uint32(first)).tobytes()
        bounds = [0, *accumulate(map(len, holders))]
        pieces = map(moved.__getitem__, map(slice, bounds, bounds[1:]))
        del batch, holders
        yield from zip(names, repeat(first), pieces, counts)


def _merged(segments: Sequence[Segment], alive: np.ndarray | None) -> Iterator[Entry]:
    firsts = accumulate((part.passages for part in segments), initial=0)
    entries = heapq.merge(*map(_renumbered, segments, firsts))
    for term, same in groupby(entries, itemgetter(0)):
        _, _, doc_parts, count_parts = zip(*same, strict=True)
        docs, counts = b"".join(doc_parts), b"".join(count_parts)
        if alive is not None:
            numbers = np.frombuffer(docs, np.uint32)
            keep = alive[numbers]
            docs, counts = numbers[keep].tobytes(), np.frombuffer(counts, np.uint8)[keep].tobytes()
        if counts:
            yield term, docs, counts


def _chunked(
    texts: Sequence[str],
) -> tuple[list[tuple[str, ...]], NDArray[np.int32], NDArray[np.intp]]:
    """Each distinct chunk's terms, which of those each occurrence is, and each text's count."""
    encoded = [text.encode("utf-8", "replace") for text in texts]
    bounds = np.cumsum([1, *(len(text) + 1 for text in encoded)])
    data = terms.spaced(b" ".join([b"", *encoded, b" " * _SHORT]))
    del encoded
    in_chunk = np.frombuffer(data, np.uint8) != ord(" ")
    edges = np.flatnonzero(in_chunk[1:] != in_chunk[:-1]) + 1
    starts, ends = edges[0::2].copy(), edges[1::2].copy()
    del in_chunk, edges
    representatives = _representatives(data, starts, ends - starts)

    def cut(places: NDArray[np.intp]) -> list[bytes]:
        spans = zip(starts[places].tolist(), ends[places].tolist(), strict=True)
        return [data[start:end] for start, end in spans]

    firsts = np.flatnonzero(representatives == np.arange(len(representatives), dtype=np.int32))
    numbers = np.zeros(len(representatives), np.int32)
    numbers[firsts] = np.arange(len(firsts))
    ids, rest = numbers[representatives], np.flatnonzero(representatives < 0)
    # The chunks without a representative are numbered by a dict, which is slower but exact.
    others: defaultdict[bytes, int] = defaultdict(count(len(firsts)).__next__)
    ids[rest] = list(map(others.__getitem__, cut(rest)))
    analysed = [*map(terms.short_chunk_terms, cut(firsts)), *map(terms.chunk_terms, others)]
    return analysed, ids, np.diff(np.searchsorted(starts, bounds))


def _representatives(
    data: bytes, starts: NDArray[np.intp], sizes: NDArray[np.intp]
) -> NDArray[np.int32]:
    """For each chunk, one equal chunk that stands for it; -1 if it is long or lost a collision."""
    # A view with an 8-byte word at every byte, so that one lookup reads a chunk's beginning.
    words = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    head, tail = words[starts], np.zeros(len(starts), np.uint64)
    head &= _KEPT_BYTES[np.minimum(sizes, 8)]
    longer = np.flatnonzero(sizes > 8)
    tail[longer] = words[starts[longer] + 8] & _KEPT_BYTES[np.minimum(sizes[longer] - 8, 8)]
    too_long = longer[sizes[longer] > _SHORT]
    head[too_long] = 0  # no chunk begins with zeros, so no short one can equal these
    # A hash table without probing: the last chunk written to a slot stands for those equal to it.
    bits = min(20, len(starts).bit_length() + 2)
    slots = head * _HASH_MULTIPLIERS[0]
    slots[longer] ^= tail[longer] * _HASH_MULTIPLIERS[1]
    slots >>= np.uint64(64 - bits)
    table = np.zeros(2**bits, np.int32)
    table[slots.view(np.int64)] = np.arange(len(starts), dtype=np.int32)
    representatives: NDArray[np.int32] = table[slots.view(np.int64)]
    representatives[(head[representatives] != head) | (tail[representatives] != tail)] = -1
    representatives[too_long] = -1
    return representatives
