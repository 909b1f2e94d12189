"""Splits a batch of texts into chunks without making a Python object for each occurrence.

A chunk of up to 16 bytes is two machine words, so numpy can tell equal ones apart. Only the
distinct chunks, a thirtieth of all, then pass through the tokenizer.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

from memo_plugin.text import terms

_SHORT = 16
_KEPT_BYTES = np.array([2 ** (8 * size) - 1 for size in range(9)], np.uint64)
_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)


def analyse(
    texts: Sequence[str],
) -> tuple[list[tuple[str, ...]], NDArray[np.int32], NDArray[np.intp]]:
    """Each distinct chunk's terms, which of those each occurrence is, and each text's count."""
    encoded = [text.encode("utf-8", "replace") for text in texts]
    bounds = np.cumsum([1, *(len(text) + 1 for text in encoded)])
    data = b" ".join([b"", *encoded, b" " * _SHORT]).translate(terms.SPACED)
    del encoded
    solid = np.frombuffer(data, np.uint8) != ord(" ")
    edges = np.flatnonzero(solid[1:] != solid[:-1]) + 1
    starts, ends = edges[0::2].copy(), edges[1::2].copy()
    del solid, edges
    twins = _twins(data, starts, ends - starts)

    def cut(places: NDArray[np.intp]) -> list[bytes]:
        spans = zip(starts[places].tolist(), ends[places].tolist(), strict=True)
        return [data[start:end] for start, end in spans]

    firsts = np.flatnonzero(twins == np.arange(len(twins), dtype=np.int32))
    numbers = np.zeros(len(twins), np.int32)
    numbers[firsts] = np.arange(len(firsts))
    ids, rest = numbers[twins], np.flatnonzero(twins < 0)
    others: defaultdict[bytes, int] = defaultdict(count(len(firsts)).__next__)
    ids[rest] = list(map(others.__getitem__, cut(rest)))
    analysed = [*map(terms.short_chunk_terms, cut(firsts)), *map(terms.chunk_terms, others)]
    return analysed, ids, np.diff(np.searchsorted(starts, bounds))


def _twins(data: bytes, starts: NDArray[np.intp], sizes: NDArray[np.intp]) -> NDArray[np.int32]:
    """For each chunk, one equal chunk that stands for it; -1 if it is long or lost a collision."""
    words = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    head, tail = words[starts], np.zeros(len(starts), np.uint64)
    head &= _KEPT_BYTES[np.minimum(sizes, 8)]
    longer = np.flatnonzero(sizes > 8)
    tail[longer] = words[starts[longer] + 8] & _KEPT_BYTES[np.minimum(sizes[longer] - 8, 8)]
    too_long = longer[sizes[longer] > _SHORT]
    head[too_long] = 0  # no real chunk begins so, and none is taken for these
    bits = min(20, len(starts).bit_length() + 2)
    slots = head * _MIXERS[0]
    slots[longer] ^= tail[longer] * _MIXERS[1]
    slots >>= np.uint64(64 - bits)
    table = np.zeros(2**bits, np.int32)
    table[slots.view(np.int64)] = np.arange(len(starts), dtype=np.int32)
    twins: NDArray[np.int32] = table[slots.view(np.int64)]
    twins[(head[twins] != head) | (tail[twins] != tail)] = -1
    twins[too_long] = -1
    return twins
