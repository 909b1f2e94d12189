import math

import numpy as np
import pytest

from memo_plugin.rank import bm25


def test_a_term_that_every_text_holds_still_counts():
    assert bm25.idf(1, 10) == pytest.approx(math.log(11 / 1.5))
    assert 0 < bm25.idf(10, 10) < bm25.idf(9, 10)


def test_an_empty_collection_has_a_length_to_divide_by():
    assert bm25.average_length(0, 0) == 1


def test_the_first_pass_uses_the_same_formula_as_the_signals():
    counts, lengths = np.array([1, 2, 7, 255], np.float32), np.array([0, 40, 13, 90_000])
    expected = 0.4 * bm25.saturation(counts / bm25.length_norm(lengths, 40))
    assert bm25.term_scores(counts, lengths, 40, 0.4) == pytest.approx(expected, rel=1e-5)
