import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from pyroaring import BitMap

from memo_plugin.index.folder import MAX_SEGMENTS, Index
from memo_plugin.index.snapshot import Snapshot
from memo_plugin.index.texts import Document
from memo_plugin.rank.corpus import Corpus
from memo_plugin.rank.ranking import Options, rank
from memo_plugin.text import terms

WORDS = ["walnut", "queues", "queue", "the", "parse_header", "缓存过期", "café", "v2.1", "c++", "?"]
texts = st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join)
steps = st.one_of(
    st.tuples(st.just("append"), st.lists(st.tuples(st.integers(1, 5), texts), max_size=14)),
    st.tuples(st.just("remove"), st.lists(st.integers(0, 60), max_size=4)),
    st.tuples(st.sampled_from(["merge", "purge", "reopen"]), st.none()),
)


def test_large_segments_are_merged_when_a_bulk_ends_and_small_ones_wait(tmp_path, monkeypatch):
    monkeypatch.setattr("memo_plugin.index.folder._LARGE_BYTES", 5000)
    index = Index(tmp_path / "index", "test", tmp_path)

    def add(words, most):
        text = " ".join(f"w{n}" for n in range(words))
        index.append(lambda start: (start + 1, [Document(start, 1, start, 0, 1, text)]))
        index.compact(BitMap, most)
        return len(index.manifest().segments)

    assert [add(2000, 128), add(2000, 128), add(2000, MAX_SEGMENTS)] == [1, 2, 1]
    assert [add(1, MAX_SEGMENTS) for _ in range(8)] == [2, 3, 4, 5, 6, 7, 8, 2]


def answers(snapshot, documents):
    by_number = {document.number: document for document in documents}
    corpus = Corpus(snapshot, lambda doc: by_number[doc].text)
    return [
        [
            (
                hit.group,
                hit.score,
                hit.phrase,
                [(by_number[one.passage.doc].seq, one.passage[1:]) for one in hit.passages],
            )
            for hit in rank(corpus, query, Options()).hits
        ]
        for query in [*WORDS, "walnut queue header", '"the queue"', "缓存 cafe"]
    ]


@settings(max_examples=60)
@given(st.lists(steps, min_size=3, max_size=14))
def test_any_history_searches_like_a_fresh_build(history):
    with tempfile.TemporaryDirectory() as folder:
        index = Index(Path(folder, "index"), "test", Path(folder))
        documents, dead = [], BitMap()
        for action, detail in history:
            if action == "append":
                for group, text in detail:
                    seq = sum(document.group == group for document in documents)
                    documents.append(Document(len(documents), group, seq, seq % 2, group, text))
                index.append(lambda start: (len(documents), documents[start:]))
            elif action == "remove":
                dead.update(number for number in detail if number < len(documents))
            elif action == "merge":
                index.compact(dead.copy, 1)
            elif action == "purge":
                index.purge(dead)
            else:
                index = Index(Path(folder, "index"), "test", Path(folder))
            alive = [document for document in documents if document.number not in dead]
            # A fresh build meets the sessions in another order, under other numbers.
            regrouped = sorted(alive, key=lambda document: -document.group)
            fresh = [document._replace(number=n) for n, document in enumerate(regrouped)]
            grown = index.snapshot(dead.copy)
            assert answers(grown, alive) == answers(Snapshot.of(fresh), fresh)


@settings(max_examples=150)
@given(st.lists(st.one_of(texts, st.text("aB1 ._-'’+#é缓存,\n", max_size=20)), max_size=12))
def test_postings_hold_exactly_the_tokens(contents):
    snapshot = Snapshot.of([Document(n, 1, n, 0, 0, text) for n, text in enumerate(contents)])
    expected = {}
    for number, text in enumerate(contents):
        for token in terms.tokens(text):
            counts = expected.setdefault(token.term, {})
            counts[number] = counts.get(number, 0) + 1
    stored = {term: dict(zip(*snapshot.postings(term), strict=True)) for term in snapshot.terms("")}
    assert stored == expected


def test_many_small_appends_leave_few_segments(load, memo, found, home):
    for n in range(40):
        load(**{f"s{n}": [f"walnut number{n}"]})
        assert memo.call("memo_stats")["index"]["segments"] <= MAX_SEGMENTS
    assert len(found("walnut", limit=50)) == 40
    assert len(list((home / "index").iterdir())) <= MAX_SEGMENTS + 1
