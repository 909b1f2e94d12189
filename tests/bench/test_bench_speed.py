import json
import re
from datetime import datetime
from random import Random

import pytest

from bench.__main__ import main
from bench.recall.data import Session, write_import
from bench.recall.sets import SETS
from bench.speed.history import generate, read_import
from bench.speed.report import Row
from memo_plugin import Memo

TOPICS = ["garden", "violin", "harbour", "pottery", "glacier", "bicycle"]


def talk(seed):
    random = Random(seed)

    def sentence():
        rare = "".join(random.choices("bdgklmnprt", k=8))
        return f" We spoke of the {random.choice(TOPICS)} and {rare}."

    return [("user", sentence()), ("assistant", sentence() + sentence()), ("user", "Thanks")]


@pytest.fixture
def real():
    return [Session(f"s{n}", datetime(2023, 5, 1 + n), talk(n)) for n in range(20)]


def texts(sessions):
    return [text for session in sessions for _, text in session.messages]


def test_generated_messages_are_distinct_seeded_and_shaped_like_the_real_ones(real):
    made = list(generate(real, 601))
    assert len(texts(made)) == len(set(texts(made))) == 601
    assert len({session.id for session in made}) == len(made) == 201
    roles = {tuple(role for role, _ in session.messages) for session in made[:-1]}
    assert roles == {("user", "assistant", "user")}
    mean = sum(map(len, texts(real))) / 60
    assert sum(map(len, texts(made))) / 601 == pytest.approx(mean, rel=0.1)
    assert (made[-1].time - made[0].time).days > 1000
    assert made == list(generate(real, 601)) != list(generate(real, 601, seed=1))


def test_the_vocabulary_keeps_growing(real):
    def words(messages):
        return len(set(re.findall(r"\w{8}", " ".join(texts(generate(real, messages))))))

    assert words(1200) > 1.5 * words(600) > 2 * words(300)


def test_peers_read_what_memo_imports(real, tmp_path):
    write_import(real, tmp_path / "history.jsonl")
    assert list(read_import(tmp_path / "history.jsonl")) == real


def test_a_target_is_a_floor_or_a_ceiling():
    rows = [Row("", 5, least=6), Row("", 6, least=6), Row("", 4, most=3), Row("", 2, most=3)]
    assert [row.holds for row in [*rows, Row("", 1)]] == [False, True, False, True, None]


def haystack(number):
    return {
        "question_id": f"q{number}",
        "question_type": "worded",
        "question": f"What did I say about the {TOPICS[number]}?",
        "question_date": "2023/06/01 (Thu) 10:00",
        "answer_session_ids": [f"{number}-0"],
        "haystack_session_ids": [f"{number}-{n}" for n in range(4)],
        "haystack_dates": ["2023/05/01 (Mon) 10:00"] * 4,
        "haystack_sessions": [
            [{"role": role, "content": text} for role, text in talk(f"{number}-{n}")]
            for n in range(4)
        ],
    }


def test_every_phase_runs_and_is_reported(tmp_path, capsys):
    for name, numbers in {"pooled": (0, 1, 2), "pooled-tune": (3, 4)}.items():
        path = tmp_path / SETS[name].file
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(list(map(haystack, numbers))))
    work, file = tmp_path / "work", tmp_path / "speed.json"
    options = "--sizes pooled 90 --questions 2 --systems memo fts5@pooled tantivy@90 bm25s@90"
    options += " --rounds 2"
    main(["speed", str(tmp_path), "--work", str(work), "--json", str(file), *options.split()])

    results, printed = json.loads(file.read_bytes()), capsys.readouterr().out
    small, large = results["sizes"].values()
    assert (small["messages"], list(small["systems"])) == (36, ["memo", "fts5"])
    assert (large["messages"], list(large["systems"])) == (90, ["memo", "tantivy", "bm25s"])
    for phases in [*small["systems"].values(), *large["systems"].values()]:
        assert len(phases["search"]["each_ms"]) == 2
        assert phases["search"]["mean_hits"] > 0
        assert phases["import"]["disk_mb"] > 0
    targets = {row["measure"]: row for row in results["targets"]}
    assert targets["Search p95, fts5 over Memo (pooled)"]["least"] == 6
    assert targets["Adding a turn, then searching, 90 over pooled"]["most"] == 2
    assert all(f"| {measure} |" in printed for measure in targets)
    with Memo(work / "stores" / "pooled-memo") as memo:
        listed = memo.call("memo_search", {"limit": 20})["sessions"]
        # The turns went into a session that was there, and made no new one.
        assert len(listed) == 12
        assert memo.import_sessions(work / "pooled.jsonl")["skipped"] == 36


@pytest.mark.parametrize("options", ["--sizes 0", "--systems grep", "--systems fts5@big"])
def test_mistakes_are_refused(tmp_path, capsys, options):
    with pytest.raises(SystemExit):
        main(["speed", str(tmp_path), "--work", str(tmp_path), *options.split()])
    assert f"argument {options.split()[0]}" in capsys.readouterr().err
