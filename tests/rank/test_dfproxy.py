import math
from datetime import UTC, datetime
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memo_plugin.index.snapshot import Snapshot
from memo_plugin.index.texts import Document
from memo_plugin.rank.corpus import Corpus
from memo_plugin.rank.dfproxy import best_groups, kept, tokens
from memo_plugin.rank.ranker import Ranker
from memo_plugin.rank.ranking import Options, rank


def corpus_of(sessions, allowed=None):
    """Sessions are groups from 1, oldest first. Each is a message or a list of them."""
    documents = []
    for group, said in enumerate(sessions, 1):
        for seq, text in enumerate([said] if isinstance(said, str) else said):
            documents.append(Document(len(documents), group, seq, 0, len(documents), text))
    return Corpus(Snapshot.of(documents), lambda doc: documents[doc].text, allowed)


def groups(sessions, question, limit=10):
    return [hit.group for hit in best_groups(corpus_of(sessions), question, limit)]


def test_the_query_keeps_eight_tokens_with_content_words_first():
    assert kept("Is the 连接池 of a Pool_size pool?") == [
        "pool",
        "size",
        "连接池",
        "is",
        "the",
        "of",
    ]
    assert kept("the " + " ".join(f"w{n}" for n in range(9))) == [f"w{n}" for n in range(8)]


def test_nothing_is_stemmed_or_split():
    sessions = ["pools", "connectionPool", "the pool", "连接池满了", "连接池 满了"]
    assert groups(sessions, "pool") == [3]
    assert groups(sessions, "连接池") == [5]
    assert groups(sessions, "?!") == []


def test_tokens_and_pairs_have_their_weights():
    corpus = corpus_of([["pool", "redis pool"], "pool", "other"])
    first, second = best_groups(corpus, "the redis pool", 5)
    redis, pool = math.log(4 / 2), math.log(4 / 3)
    assert first.score == pytest.approx(4 * redis + 4 * pool + len("redis pool") * redis)
    assert first.docs == [1, 0]
    assert second.score == pytest.approx(4 * pool)


def test_frequency_stops_at_fifty():
    [hit] = best_groups(corpus_of(["pool"] * 70), "pool", 1)
    assert hit.score == pytest.approx(4 * math.log(71 / 51))


def test_the_whole_question_comes_first():
    hits = best_groups(corpus_of(["size of a pool", "size pool of", "other"]), "size of a pool", 5)
    assert [(hit.group, hit.phrase) for hit in hits] == [(1, True), (2, False)]
    assert hits[0].score < hits[1].score


@pytest.mark.parametrize("word", ["don't", "it's", "we'd", "i'm", "we'll", "we're", "we've"])
def test_a_contraction_is_found_whole(word):
    hits = best_groups(corpus_of([f"{word} pool", f"pool {word}"]), f"{word} pool", 5)
    assert [(hit.group, hit.phrase) for hit in hits] == [(1, True), (2, False)]


def test_counts_go_on_where_the_index_stops():
    assert groups(["pool " * 300, "pool " * 260], "pool", 1) == [1]


def test_hidden_sessions_are_neither_found_nor_counted():
    corpus = corpus_of(["pool", "pool", "other"], np.array([False, True, False, True]))
    [hit] = best_groups(corpus, "pool", 5)
    assert (hit.group, hit.score) == (1, pytest.approx(4 * math.log(3 / 2)))


def test_as_a_ranker_it_replaces_only_the_order_of_groups(monkeypatch):
    corpus = corpus_of(["pools", ["lunch", "word " * 50 + "the pool is full"]])

    def ranked(**options):
        return rank(
            corpus, "pool yesterday", Options(5, datetime(2026, 6, 10, tzinfo=UTC), **options)
        )

    default = ranked()
    monkeypatch.delattr(Ranker, "groups")
    found = ranked(ranker="df-proxy")
    [hit] = found.hits
    [best] = best_groups(corpus, "pool yesterday", 5)
    assert (hit.group, hit.score, [hit.doc]) == best[:3]
    assert default.query.periods
    assert (found.query.periods, found.shares(hit), found.cut_short) == ([], {}, False)
    assert "the pool is full" in found.snippet(hit.passages[0].passage, 80)
    assert [one.doc for one in ranked(ranker="df-proxy", within=1).hits] == [0]


@pytest.mark.parametrize(
    ("question", "found", "supported"),
    [
        ("pools", [1], True),
        ("pool", [], False),
        ("the pool", [2], False),
        ("the zebra", [2], False),
    ],
)
def test_its_support_is_that_of_its_own_hits(question, found, supported):
    ranking = rank(corpus_of(["pools", "the lunch"]), question, Options(5, ranker="df-proxy"))
    assert [hit.group for hit in ranking.hits] == found
    assert (ranking.support > 0) == supported


def brute_force(corpus, question, limit):
    columns = corpus.snapshot.columns

    def holders(phrase):
        found = []
        for doc in range(corpus.snapshot.end):
            words, count, at = tokens(corpus.text(doc)), 0, 0
            while at < len(words):
                here = words[at : at + len(phrase)] == phrase
                count, at = count + here, at + (len(phrase) if here else 1)
            if count:
                found.append((-count, columns.length[doc], -doc, int(columns.group[doc])))
        return list(dict.fromkeys(group for *_, group in sorted(found)))

    wanted, sums = kept(question), {}
    idf = {one: math.log((corpus.size + 1) / (1 + len(holders([one])))) for one in wanted}
    weights = [([one], 4 * idf[one]) for one in wanted]
    weights += [([a, b], (len(a + b) + 1) * max(idf[a], idf[b])) for a, b in pairwise(wanted)]
    for phrase, weight in weights:
        for group in holders(phrase)[: max(limit, 8)]:
            sums[group] = sums.get(group, 0) + weight
    ordered = sorted(sums, key=lambda group: (-round(sums[group], 9), -group))
    return list(dict.fromkeys(holders(tokens(question)) + ordered))[:limit]


WORDS = "pool pools Pool_size maxPool the a ran run don't we'll v2.10 连接 连接池"
TEXTS = st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=6).map(" ".join)
SESSIONS = st.lists(st.lists(TEXTS, min_size=1, max_size=3), min_size=12, max_size=25)


@settings(max_examples=50)
@given(SESSIONS, TEXTS, st.integers(1, 10))
def test_it_agrees_with_reading_everything(sessions, question, limit):
    assert groups(sessions, question, limit) == brute_force(corpus_of(sessions), question, limit)
