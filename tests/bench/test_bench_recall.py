import json
from datetime import datetime
from xml.etree import ElementTree

import pytest

from bench.__main__ import main
from bench.peers import PEERS, UNITS
from bench.recall import command, metrics
from bench.recall.data import Question, Session
from bench.recall.sets import SETS, trials

#: Per set: the slice's ``--limit``, and the least that Memo may score on it, in percent.
FLOORS = {
    "longmemeval-tune": (12, {"hit@1": 83, "hit@5": 100}),
    "locomo": (30, {"hit@1": 61, "hit@5": 87, "evidence": 70}),
    "locomo-zh": (20, {"hit@1": 52, "hit@5": 84, "evidence": 63}),
}

NOW = datetime(2023, 6, 1)
FACTS = ["I adopted a greyhound", "My kayak is yellow", "We planted tomatoes"]
ASKED = ["Which greyhound did I adopt?", "What colour are my kayaks?", "Any vegetables?"]
FACTS_ZH = ["我领养了一只小狗", "我的自行车是黄色的", "我们种了西红柿"]
ASKED_ZH = ["谁领养了小狗？", "自行车是什么颜色？", "蔬菜呢？"]


@pytest.mark.parametrize("name", FLOORS)
def test_recall_has_not_dropped(shared, name):
    limit, floors = FLOORS[name]
    chosen = trials(SETS[name], SETS[name].path(shared), limit)
    outcomes, _ = command.measure(chosen, {"memo": {}}, [])
    scores = metrics.scores(outcomes["memo"])
    reached = {measure: round(100 * scores[measure].value, 1) for measure in floors}
    assert all(reached[measure] >= floors[measure] for measure in floors), reached


def outcome(gold, found, **measured):
    return metrics.Outcome("h", Question("?", "type", NOW, set(gold)), list(found), **measured)


def test_scores_match_a_count_by_hand():
    scores = metrics.scores(
        [
            outcome("a", "abc", evidence=True),
            outcome("bf", "abcdef", evidence=False),
            outcome("ec", "abcde"),
            outcome("j", "abcdefghij"),
            outcome("k", "abcdefghijk"),
        ]
    )
    assert {name: score.value for name, score in scores.items()} == pytest.approx(
        {
            "hit@1": 1 / 5,
            "hit@5": 3 / 5,
            "hit@10": 4 / 5,
            "all@5": 2 / 5,
            "MRR": (1 + 1 / 2 + 1 / 3 + 1 / 10) / 5,
            "evidence": 1 / 2,
        }
    )


@pytest.mark.parametrize(
    ("hits", "low", "high"), [(0, 0, 0.2775), (8, 0.4902, 0.9433), (10, 0.7225, 1)]
)
def test_shares_have_wilson_intervals(hits, low, high):
    share = metrics.share([place < hits for place in range(10)])
    assert (share.low, share.high) == pytest.approx((low, high), abs=1e-4)


def test_means_have_normal_intervals():
    mean = metrics.mean([0.25, 0.75] * 8)
    assert (mean.low, mean.high) == pytest.approx((0.3735, 0.6265), abs=1e-4)


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize("name", PEERS)
def test_a_peer_stems_drops_stop_words_and_reopens(tmp_path, name, unit):
    sessions = (Session(f"s{n}", NOW, [("user", fact)]) for n, fact in enumerate(FACTS))
    with PEERS[name](tmp_path / name, unit) as peer:
        peer.build(sessions)
    with PEERS[name](tmp_path / name, unit) as peer:
        (found,) = peer.search('Did we "paint" a kayak\'s hull, OR NOT?', snippets=True)
        assert found.session == "s1" and "kayak" in found.snippet
        assert peer.search("planting") == [("s2", None)]
        assert peer.search("is my") == peer.search("zebra") == []


@pytest.mark.parametrize("name", PEERS)
def test_one_long_session_does_not_crowd_out_the_others(tmp_path, name):
    others = [Session(f"s{n}", NOW, [("user", "kayak trip next summer")]) for n in range(12)]
    with PEERS[name](tmp_path / name, "message") as peer:
        peer.build([*others, Session("long", NOW, [("user", "kayak")] * 300)])
        found = [hit.session for hit in peer.search("kayak")]
    assert found[0] == "long" and len(set(found)) == 10


@pytest.mark.parametrize("name", [name for name, peer in PEERS.items() if peer.incremental])
def test_a_peer_finds_what_is_added(tmp_path, name):
    with PEERS[name](tmp_path / name) as peer:
        peer.build([Session("old", NOW, [("user", FACTS[0])])])
        peer.add(Session("new", NOW, [("user", FACTS[1])]))
        assert {hit.session for hit in peer.search("greyhound kayak")} == {"old", "new"}


def haystack(number, gold=None):
    turns = [{"role": "user", "content": FACTS[number], "has_answer": True}]
    gold = gold or f"answer_{number}"
    return {
        "question_id": f"q{number}",
        "question_type": "unworded" if number == 2 else "worded",
        "question": ASKED[number],
        "question_date": "2023/06/01 (Thu) 10:00",
        "answer_session_ids": [gold],
        "haystack_session_ids": ["filler", gold],
        "haystack_dates": ["2023/05/01 (Mon) 10:00", "2023/05/02 (Tue) 10:00"],
        "haystack_sessions": [[{"role": "user", "content": "Hello there"}], turns],
    }


def conversation(number, facts, asked, date):
    talk, questions = {}, []
    for n, (fact, question) in enumerate(zip(facts, asked, strict=True), 1):
        talk[f"session_{n}"] = [{"speaker": "Ann", "dia_id": f"D{n}:1", "text": fact}]
        talk[f"session_{n}_date_time"] = date
        questions.append({"question": question, "evidence": [f"D{n}:1"], "category": 4})
    return {"sample_id": f"conv-{number}", "conversation": talk, "qa": questions}


@pytest.fixture
def folder(tmp_path):
    """In every set, two questions in three share words with their answer."""
    files = {
        "longmemeval": [haystack(n) for n in range(3)],
        "locomo": [conversation(n, FACTS, ASKED, "1:56 pm on 8 May, 2023") for n in range(6)],
        "locomo-zh": [conversation(0, FACTS_ZH, ASKED_ZH, "2023年5月8日下午1:56")],
    }
    for name, items in files.items():
        path = tmp_path / "data" / SETS[name].file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(items))
    return tmp_path / "data"


@pytest.fixture
def bench(folder, tmp_path):
    def bench(*options):
        path = tmp_path / "scores.json"
        main(["recall", str(folder), "--jobs", "1", "--json", str(path), *map(str, options)])
        return json.loads(path.read_bytes())["sets"]

    return bench


def test_every_system_runs_on_every_set(bench, tmp_path, capsys):
    sets = bench("--misses", "--chart", tmp_path / "chart.svg")
    assert list(sets) == ["longmemeval", "pooled", "locomo", "locomo-zh"]
    for summary in sets.values():
        assert list(summary["reported"]) == ["memo", "df-proxy", *PEERS]
        for label, system in summary["systems"].items():
            if label != "df-proxy":
                assert system["parts"]["all"]["hit@1"]["value"] == pytest.approx(2 / 3), label
    parts = sets["locomo"]["systems"]["memo"]["parts"]
    counts = {part: scores["hit@1"]["n"] for part, scores in parts.items()}
    assert counts == {"all": 18, "tuned": 15, "untouched": 3}
    assert parts["all"]["evidence"]["value"] == pytest.approx(2 / 3)
    scores = sets["longmemeval"]["systems"]["memo"]["parts"]["all"]
    assert (scores["strong_other"]["value"], scores["strong_other"]["n"]) == (0, 2)
    assert [miss["question"] for miss in sets["pooled"]["misses"]] == [ASKED[2]]
    printed = capsys.readouterr().out
    assert "| memo | 66.7 (20.8–93.9) |" in printed and "| worded (2) | 100.0" in printed
    assert {"tantivy", "66.7"} <= set(
        ElementTree.parse(tmp_path / "chart.svg").getroot().itertext()
    )
    assert (tmp_path / "chart.svg").stat().st_size < 60_000


def test_a_given_file_is_not_pooled_and_processes_change_nothing(bench, folder):
    options = "--longmemeval", folder / SETS["longmemeval"].file, "--systems", "memo", "--limit", 2
    sets = bench(*options)
    assert list(sets) == ["longmemeval"]
    assert sets["longmemeval"]["systems"]["memo"]["parts"]["all"]["hit@1"]["n"] == 2
    assert bench(*options, "--jobs", 2) == sets


def test_a_stranger_has_no_answer_in_the_haystack(tmp_path):
    path = tmp_path / "s.json"
    path.write_text(json.dumps([haystack(0), haystack(1), haystack(2, gold="answer_1")]))
    strangers = [trial.strangers for trial in trials(SETS["longmemeval"], path)]
    assert [[other.text for other in each] for each in strangers] == [[], ASKED[:1], ASKED[:1]]


def test_ablation_switches_off_each_signal(bench):
    from memo_plugin.rank.weights import PASSAGE, SESSION

    first, *rest = SESSION | PASSAGE
    sets = bench("--sets", "pooled", "--systems", "memo", "--without", first, "--ablate")
    names = [f"memo without {first}", *(f"memo without {first}, {name}" for name in rest)]
    assert list(sets["pooled"]["systems"]) == names


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        (["--sets", "pooled-tune"], "s-tune-40"),
        (["--without", "luck"], "no signal luck"),
        (["--ablate", "--systems", "fts5"], "Add memo"),
    ],
)
def test_mistakes_are_explained(bench, options, advice):
    with pytest.raises(SystemExit, match=advice):
        bench(*options)
