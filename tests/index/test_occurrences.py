"""A snapshot keeps the terms that were searched for, within a limit."""

import numpy as np

from memo_plugin.index import snapshot
from memo_plugin.index.snapshot import Snapshot
from memo_plugin.index.texts import Document


def indexed(*texts):
    return Snapshot.of([Document(at, at + 1, 0, 1, 0, text) for at, text in enumerate(texts)])


def test_a_term_is_read_once():
    index = indexed("pool", "cach pool")
    assert index.occurrences("pool") is index.occurrences("pool")


def test_the_next_snapshot_does_not_see_removed_documents():
    index = indexed("pool", "cach pool")
    assert index.occurrences("pool").present.tolist() == [False, True, True]
    assert not index.without(np.array([0])).occurrences("pool").present[1]


def test_terms_are_forgotten_at_the_limit(monkeypatch):
    monkeypatch.setattr(snapshot, "_RECENT_BYTES", 10_000)
    index = indexed("pool")
    first = index.occurrences("pool")
    for number in range(100):
        index.occurrences(f"term{number}")
    again = index.occurrences("pool")
    assert again is not first
    assert again.passages.tolist() == [0]
