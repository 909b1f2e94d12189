import math
import random
from datetime import UTC, datetime
from itertools import chain

import pytest

from memo_plugin import Memo
from memo_plugin.doctor import findings
from memo_plugin.index.snapshot import Snapshot
from memo_plugin.index.texts import Document
from memo_plugin.rank.corpus import Corpus
from memo_plugin.rank.ranker import POOL
from memo_plugin.rank.ranking import Options, rank
from memo_plugin.rank.signals import FROM_INDEX
from memo_plugin.rank.text_signals import FROM_TEXT
from memo_plugin.rank.weights import PASSAGE, SESSION

DAY = 86_400_000
NOW = datetime(2026, 6, 10, 12, tzinfo=UTC)  # a Wednesday
WORDS = [f"w{n}" for n in range(40)]


def brute_force(sessions, query):
    """The documented signals, by loops over plain words. Each message is one passage, by turns."""
    messages = [message for session in sessions for message in session]
    prompts = [message for session in sessions for message in session[::2]]
    weights = {}
    for word in query:
        holding = sum(any(word in message for message in session) for session in sessions)
        repeats = (sum(message.count(word) for message in messages) + 1) / (holding + 1)
        rarity = math.log(1 + (len(sessions) - holding + 0.5) / (holding + 0.5)) + 0.2
        weights[word] = rarity * min(repeats, 6) ** 0.7 * bool(holding)
    weights = {word: weight / sum(weights.values()) for word, weight in weights.items()}

    def bm25(texts, average, weights=weights):
        def count(word):
            return sum(text.count(word) / (0.3 + 0.7 * len(text) / average) for text in texts)

        return sum(weight * count(word) / (count(word) + 1.2) for word, weight in weights.items())

    rare = {}
    for word in query:
        holding = sum(word in message for message in messages)
        rare[word] = math.log(1 + (len(messages) - holding + 0.5) / (holding + 0.5)) * bool(holding)
    rare = {word: weight / sum(rare.values()) for word, weight in rare.items()}
    average, said = sum(map(len, messages)) / len(messages), sum(map(len, prompts))

    def normal(word, text, b=0.7):
        return text.count(word) / (1 - b + b * len(text) / average)

    def context(session, n, word):
        opener, prompt = n - 1, session[n - 1] if n % 2 else []
        near = sum(text.count(word) for text in session[max(0, opener - 1) : n + 3])
        count = normal(word, session[n], 0.4) + 0.35 * normal(word, prompt)
        count += 0.2 * (near - session[n].count(word))
        return (weights[word] + rare[word]) / 2 * count / (count + 1.2)

    for session in sessions:
        places = range(len(session))
        yield [
            {
                "context": sum(context(session, n, word) for word in query),
                "message": bm25([session[n]], average, rare),
                "previous": bm25(session[max(0, n - 1) : n], average, rare),
                "turn": bm25([[*chain(*session[n - n % 2 : n - n % 2 + 2])]], 4 * average, rare),
                "window": max(bm25(session[m : m + 2], average) for m in places) ** 0.5,
                "speaker": bm25([[*chain(*session[::2])]], said / len(sessions)),
            }
            for n in places
        ]


def corpus_of(sessions):
    rows = [(g, seq, text) for g, one in enumerate(sessions, 1) for seq, text in enumerate(one)]
    documents = [Document(n, g, s, s % 2, g, " ".join(t)) for n, (g, s, t) in enumerate(rows)]
    return Corpus(Snapshot.of(documents), lambda doc: documents[doc].text)


def outline(ranked):
    return [
        (hit.group, hit.score, [(one.passage, one.score, one.companions) for one in hit.passages])
        for hit in ranked.hits
    ]


def hits_of(sessions, query, **options):
    return rank(corpus_of(sessions), " ".join(query), Options(**options)).hits


@pytest.mark.parametrize("seed", range(5))
def test_ranking_depends_on_its_arguments_alone(seed):
    rng = random.Random(seed)
    sessions = [[rng.choices(WORDS, k=12) for _ in range(4)] for _ in range(30)]
    questions = [" ".join(rng.sample(WORDS, 3)) for _ in range(6)] + ['"w1 w2"', 'a = "w9 none"']
    shared = corpus_of(sessions)
    allowed = shared.allowed.copy()
    for question in rng.sample(questions * 2, 2 * len(questions)):
        options = Options(within=rng.choice([None, 3]))
        again, fresh = rank(shared, question, options), rank(corpus_of(sessions), question, options)
        assert (outline(again), again.support) == (outline(fresh), fresh.support)
    assert (shared.allowed == allowed).all()


@pytest.mark.parametrize("seed", range(20))
def test_the_fast_scorer_agrees_with_brute_force(seed):
    rng = random.Random(seed)
    sessions = [
        [rng.choices(WORDS, k=rng.randint(4, 25)) for _ in range(rng.randint(1, 12))]
        for _ in range(rng.choice([5, 40, 3 * POOL]))
    ]
    query = rng.sample(WORDS, rng.randint(1, 5))
    expected = list(brute_force(sessions, query))
    corpus = corpus_of(sessions)
    hits = rank(corpus, " ".join(query), Options()).hits
    assert hits
    for hit in hits:
        for one in hit.passages:
            signals = expected[hit.group - 1][corpus.snapshot.columns.seq[one.passage.doc]]
            assert {name: one.signals[name] for name in signals} == pytest.approx(signals, abs=1e-5)
            assert one.score == pytest.approx(sum(w * one.signals[n] for n, w in PASSAGE.items()))
        assert hit.score == pytest.approx(sum(w * hit.signals[n] for n, w in SESSION.items()))


def test_the_signals_of_the_text():
    sessions = [[["w1", "of", "the", "w2", "w9", "w3"]], [["w2", "w1.", "w3"]]]
    together, apart = (hit.passages[0].signals for hit in hits_of(sessions, ["w1", "w2", "w3"]))
    assert (together["sentence"], together["adjacency"]) == pytest.approx((1, 2 / 3))
    assert (apart["sentence"], apart["adjacency"]) == pytest.approx((2 / 3, 0))


@pytest.mark.parametrize("messages", [1, 2000])
def test_a_short_answer_beats_a_million_words(load, found, messages):
    rng = random.Random(1)
    words = rng.choices([f"x{n}" for n in range(5000)], k=1_000_000)
    for place, word in enumerate(["walnut", "queue", "retries", "timeout"] * 10):
        words[place * 24_000] = word
    size = len(words) // messages
    answer = "The walnut queue retries seven times before its timeout. " + "Some more words. " * 17
    load(giant=[" ".join(words[at : at + size]) for at in range(0, len(words), size)])
    load(short=[answer])
    assert found("how many retries before the walnut queue timeout") == ["short", "giant"]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("the deploy in April", "d55"),
        ("the deploy three weeks ago", "d21"),
        ("上周五 deploy", "d5"),
        ("the deploy in 2019", "d1"),
    ],
)
def test_a_date_boosts_and_never_filters(load, found, question, expected):
    for days in (1, 5, 21, 55, 200):
        load(time=int(NOW.timestamp() * 1000) - days * DAY, **{f"d{days}": [f"deploy no{days}"]})
    hits = found(question, now=NOW)
    assert (hits[0], len(hits)) == (expected, 5)


def test_a_date_alone_lists_that_days_sessions(load, search):
    for days in (1, 5):
        load(time=int(NOW.timestamp() * 1000) - days * DAY, **{f"d{days}": ["walnut"]})
    hits = search("what did we do yesterday?", now=NOW)["sessions"]
    assert [(hit["sessionId"], hit["mode"]) for hit in hits] == [("d1", "recent")]


def test_a_typo_is_recovered_and_stated(load, search):
    load(cwd="/shop", a=["the connection pool is full"], b=["a pool table"])
    load(cwd="/other", c=["zanzibar"])
    reply = search("conection pool", cwd="/shop")
    assert reply["sessions"][0]["sessionId"] == "a"
    assert reply["corrections"] == {"conection": "connection"}
    assert "corrections" not in search("connection pool", cwd="/shop")
    foreign = search("zanzibr", cwd="/shop")
    assert (foreign["sessions"], foreign["confidence"]) == ([], "none")
    assert "zanzibar" not in str(foreign)


def test_a_synonym_weighs_less_than_the_word(load, found):
    load(exact=["the db is slow"], synonym=["the database is slow"], neither=["the bus is slow"])
    assert found("slow db") == ["exact", "synonym", "neither"]
    assert found("slow database") == ["synonym", "exact", "neither"]
    load(auth=["authentication broke"])
    assert found("auth") == ["auth"]


def test_a_snippet_is_the_densest_passage_cut_between_words(load, search):
    words = [f"filler{n}" for n in range(300)]
    words[10], words[150:153] = "walnut", ["walnut", "queue", "retries"]
    load(a=[" ".join(words)])
    for chars in (80, 131, 240):
        snippet = search("walnut queue retries", snippetChars=chars)["sessions"][0]["snippet"]
        assert "walnut queue retries" in snippet
        assert chars - 30 < len(snippet) <= chars
        assert set(snippet.strip("…").split()) <= set(words)


@pytest.mark.parametrize(
    "change", ["Actually, make the timeout a minute.", "The cache timeout is 60 seconds."]
)
def test_a_later_change_is_shown(load, search, change):
    early = ["The cache timeout is 30 seconds.", "Yes, cache timeout 30 seconds."] * 3
    load(a=[*early, "lunch", "ok", change, "done", "bye"])
    [hit] = search("cache timeout")["sessions"]
    assert change in [one["snippet"] for one in (hit, *hit["events"])]


@pytest.mark.parametrize("copies", [15, 300])
def test_copies_do_not_fill_the_list(load, found, copies):
    text = "nightly backup job ran and the backup job finished with no errors on host number {}"
    load(**{f"copy{n}": [text.format(n)] for n in range(copies)})
    load(other=["we talked of lunch, of many other things, and then of moving the backup job"])
    assert "other" in found("backup job")[:2]


TOPICS = [
    "We chose Postgres for the ledger because refunds need serializable transactions.",
    *(f"The {noun} service logs a warning about its retry policy." for noun in WORDS[:9]),
]


@pytest.mark.parametrize("size", [1, 3, 10])
def test_confidence_in_a_small_history(load, search, remember, size):
    load(**{f"s{n}": [text] for n, text in enumerate(TOPICS[:size])})
    expected = {
        "why did we pick Postgres?": "strong",
        "what database does the ledger use for refunds and transactions?": "strong",
        "how do we rotate the kubernetes certificates of the ledger cluster?": "weak",
        "what did we decide about Postgres?": "strong",
        "is the Postgres ledger on Heroku?": "weak",
        "kubernetes ingress": "none",
    }
    assert {question: search(question)["confidence"] for question in expected} == expected
    remember("The kubernetes ingress is nginx")
    assert search("kubernetes ingress")["confidence"] == "strong"


def test_the_settings_choose_the_ranker(load, home, found):
    load(a=["deploying"], b=["deploy"])
    assert set(found("deploy")) == {"a", "b"}
    (home / "config.toml").write_text('ranker = "df-proxy"')
    with Memo(home) as memo:
        hits = memo.call("memo_search", {"query": "deploy"})["sessions"]
    assert [hit["sessionId"] for hit in hits] == ["b"]


def test_a_signal_that_is_gone_stops_nothing_and_the_doctor_names_it(load, home, found, memo):
    load(a=["deploy"])
    (home / "config.toml").write_text('disabled_signals = ["stretch", "date"]')
    assert found("deploy") == ["a"]
    lines = [one.text for one in findings(memo._engine.context()) if one.subject == "settings"]
    assert len(lines) == 1 and "'stretch'" in lines[0]


def test_every_signal_has_a_weight():
    further = {"topic", "phrase", "passages", "files"}
    assert {*FROM_INDEX, *FROM_TEXT, *further} == {*PASSAGE, *SESSION}
