"""Splits a batch of texts into chunks without making a Python object for each occurrence.

A chunk is a run of the bytes that words are made of. One of up to 16 bytes is two machine words, so
numpy can find the equal ones. Only the distinct chunks, a thirtieth of all, are then tokenized.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

from memo_plugin.text import terms

_SHORT = 16
_KEPT_BYTES = np.array([2 ** (8 * size) - 1 for size in range(9)], np.uint64)
_HASH_MULTIPLIERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)


def analyse(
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
