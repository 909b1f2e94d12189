"""The parts of BM25, as pure functions.

A term's score in a text is ``idf * saturation(count / length_norm)``. The source is
Robertson and Zaragoza, "The Probabilistic Relevance Framework: BM25 and Beyond" (2009).
"""

import math

import numpy as np

from memo_plugin.rank.corpus import Floats, Numbers

#: The count at which a term earns half of the most that it can.
K1 = 1.2
#: How much a text's length counts against it, from 0 (not at all) to 1 (in proportion).
B = 0.7


def idf(frequency: int, size: int) -> float:
    """The inverse document frequency of a term that ``frequency`` of ``size`` texts hold.

    This is Lucene's form, which stays positive for a term that every text holds.
    """
    return math.log(1 + (size - frequency + 0.5) / (frequency + 0.5))


def average_length(total: int, count: int) -> float:
    """The mean length of ``count`` texts. It is at least 1, so that it can be divided by."""
    return max(1.0, total / max(1, count))


def length_norm(lengths: Numbers, average: float, b: float = B) -> Floats:
    """What a term's count is divided by, so that a long text does not win by length alone."""
    return np.asarray(1 - b + b * lengths / average, np.float32)


def saturation(counts: Floats) -> Floats:
    """Makes each repeat of a term worth less than the one before.

    The usual factor ``K1 + 1`` is left out. The result is then from 0 to 1, which makes every
    signal a share of the query's weight.
    """
    return counts / (counts + np.float32(K1))


def term_scores(counts: Floats, lengths: Numbers, average: float, weight: float) -> Floats:
    """``weight * saturation(counts / length_norm(lengths, average))``, written over ``counts``.

    The first pass runs this over whole posting lists, so it is multiplied out to need one division
    and one temporary array.
    """
    divisor = np.multiply(lengths, np.float32(K1 * B / average), dtype=np.float32)
    divisor += counts
    divisor += np.float32(K1 * (1 - B))
    counts *= np.float32(weight)
    counts /= divisor
    return counts
