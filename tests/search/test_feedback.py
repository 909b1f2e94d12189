import json
from datetime import UTC, datetime

import pytest

from bench.recall import dogfood
from memo_plugin.cli import main
from tests.helpers import everything_in

MAY_8 = 1_778_248_560_000
JUNE = datetime(2026, 6, 1, tzinfo=UTC)


@pytest.fixture
def cli(capsys):
    def cli(*words, status=0):
        capsys.readouterr()
        assert main([*words, "--json", "--yes"]) == status
        out = capsys.readouterr().out
        return json.loads(out) if out else None

    return cli


def test_nothing_is_recorded_until_it_is_switched_on(load, search, home, cli):
    load(a=["walnut"])
    (home / "config.toml").write_text("# mine\nranker = 'default'\n")
    assert "searchId" not in search("walnut")
    assert not (home / "tally.jsonl").exists()
    cli("feedback", "useful", status=1)
    cli("feedback", "--on")
    assert (home / "config.toml").read_text().startswith("# mine\nranker = 'default'\n")
    key = "sk-" + "Zq7" * 14
    recorded = search(f"walnut {key}")["searchId"]
    cli("pause")
    search("zanzibar")
    cli("feedback", "partial")
    (listed,) = cli("feedback")["searches"]
    expected = {"id": recorded, "query": "walnut [redacted]", "verdict": "partial", "right": "a"}
    assert listed | expected == listed
    assert b"zq7zq7" not in everything_in(home)
    cli("feedback", "missed", recorded, "--session", "nope", status=1)
    cli("feedback", "missed", "nope", status=1)


@pytest.mark.parametrize("what", ["session", "note", "project", "everything"])
def test_erasing_covers_the_tally(load, search, remember, home, cli, what):
    load(cwd="/shop", a=["walnut"])
    load(cwd="/other", b=["almond"])
    note = remember("walnut", cwd="/shop")["note"]["id"]
    cli("feedback", "--on")
    search("walnut zanzibar", cwd="/shop")
    search("almond", cwd="/other")
    erase = {"session": ["a"], "note": [note], "project": ["--project", "/shop"]}
    cli(*(["forget", "--erase", *erase[what]] if what in erase else ["purge"]))
    assert b"zanzibar" not in everything_in(home)
    left = [one["query"] for one in cli("feedback")["searches"]]
    assert left == ([] if what == "everything" else ["almond"])


def test_a_replay_sees_the_history_as_it_was(load, search, cli, home, memo):
    load(time=MAY_8, older=["walnut queue deploy, walnut deploy"], other=["almond paste"])
    load(time=MAY_8 + 20 * 86_400_000, newer=["walnut queue again. Deploy"])
    cli("feedback", "--on")
    settings = (home / "config.toml").read_text()
    (home / "config.toml").write_text(f"{settings}\ndisabled_signals = ['date']")
    dated = search("walnut deploy on 28 May", now=JUNE)["searchId"]
    cli("feedback", "wrong", dated, "--session", "newer")
    cli("feedback", "useful", search("almond", now=JUNE)["searchId"])
    cli("feedback", "missed", search("pecan", now=JUNE)["searchId"])
    (home / "config.toml").write_text(settings)
    load(time=MAY_8 + 60 * 86_400_000, later=["almond almond"])
    assert search("almond")["sessions"][0]["sessionId"] == "later"
    result = dogfood.measure(memo._engine)
    assert (result["replayed"], result["worse"]) == (2, [])
    assert result["then"] == {"hit@1": 50, "MRR": 75, "snippet sufficed": 50}
    assert result["now"] == {"hit@1": 100, "MRR": 100, "snippet sufficed": 50}
    assert [(one["id"], one["then"], one["now"]) for one in result["better"]] == [(dated, 2, 1)]
    assert len(cli("feedback")["searches"]) == 4


def test_a_hit_can_be_explained_and_a_host_chosen(load, search, found):
    load(a=["walnut queue"], b=[{"text": "walnut", "source": "codex"}])
    why = search("walnut queue", explain=True)["sessions"][0]["why"]
    assert sum(why.values()) == pytest.approx(1, abs=0.01)
    assert "phrase" in why and "date" not in why
    assert found("walnut", host="codex") == ["b"]
