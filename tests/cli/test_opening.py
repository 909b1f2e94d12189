"""``memo open``, and the short ids that it and the other commands take."""

import random
import shutil

import pytest

from bench.transcripts import ClaudeCode
from tests.working import Working

ONE, TWIN = "7acd37a8-2745-4b58-a8a9-46164b22ad9e", "7acd37a8-27f5-4b58-a8a9-46164b22ad9e"


@pytest.fixture
def log(shop, monkeypatch):
    monkeypatch.chdir(shop)
    return Working(ONE, shop).turn("Where should the walnut queue live?", "In Postgres.")


def test_print_gives_the_command_from_anywhere(cli, log, shop, monkeypatch):
    monkeypatch.chdir(shop.parent)
    for name in (ONE, "7acd37a8", "7acd", "7acd37a8:1"):
        assert cli("open", name, "--print").out == f"cd {shop} && claude --resume {ONE}\n"
    assert cli("open", "7acd", "--json").json()["folder"] == str(shop)


def test_it_becomes_the_host_in_its_folder_and_profile(
    terminal, host_program, shop, cli, monkeypatch
):
    profile = shop.parent / "w"
    ClaudeCode(ONE, shop, root=profile).turn("The walnut queue")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(profile))
    cli("setup", "claude-code")
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    screen = terminal("open", "7acd37a8", size=(300, 10))
    assert screen.end() == 7
    assert screen.rows[0] == f"started --resume {ONE} in shop with [{profile}]"


def test_each_obstacle_comes_with_what_works(cli, log, shop, load, monkeypatch):
    monkeypatch.chdir(shop.parent)
    with monkeypatch.context() as bare:
        bare.setenv("PATH", "")
        assert "`memo open 7acd37a8 --print`" in cli("open", ONE, status=1).err
    shutil.rmtree(shop)
    said = cli("open", ONE, "--print", status=1).err
    assert f"folder is gone: {shop}" in said and "`memo open 7acd37a8 --here`" in said
    assert cli("open", "7acd37a8", "--here", "--print").out == f"claude --resume {ONE}\n"
    log.path.unlink()
    said = cli("open", ONE, status=1).err
    assert "has no log of it" in said and "`memo read 7acd37a8 -a`" in said
    assert "In Postgres." in cli("read", "7acd37a8", "-a").out
    load(talk=["A talk about tangerines"])
    assert "knows no command" in cli("open", "talk", status=1).err
    assert "No session 'nowhere'" in cli("open", "nowhere", status=1).err


def test_a_hidden_session_is_not_opened(cli, log):
    cli("forget", ONE)
    said = cli("open", "7acd37a8", "--print", status=1).err
    assert "No session" in said and ONE not in said


def test_resume_with_an_id_points_to_open_and_ends_no_pause(cli, log):
    cli("sync")
    cli("pause")
    assert "memo open 7acd37a8" in cli("resume", "7acd37a8", status=2).err
    assert ONE in cli("open", "7acd37a8", "--print").out
    assert cli("resume").out == "Resumed.\n"


def test_every_command_takes_a_short_id(cli, log, memo, shop):
    short = cli("search", "postgres", "--oneline").out.partition("\t")[0]
    assert short == "7acd37a8:1"
    assert [one["seq"] for one in cli("read", short, "-B0", "--json").json()["messages"]] == [1]
    assert (
        memo.call("memo_read", {"sessionId": short, "before": 0}, cwd=shop)["messages"][0]["seq"]
        == 1
    )
    assert "In Postgres." in cli("search", "postgres", "--session", "7acd37a8").out
    assert (
        cli("remember", "Postgres", "--evidence", short, "--json").json()["note"]["evidence"]
        == f"{ONE}:1"
    )
    cli("feedback", "--on")
    cli("search", "walnut")
    assert ONE in cli("feedback", "missed", "--session", "7acd37a8").out
    cli("forget", "7acd37a8")
    assert not cli("search", "walnut", "--json").json()["sessions"]
    cli("forget", "--undo", "7acd37a8")
    assert ONE in cli("forget", "--erase", "7acd37a8", "--yes").out


def test_nothing_is_erased_by_a_start_that_is_short_shared_or_a_word(cli, log, shop, load):
    Working(TWIN, shop).turn("Choose a dark theme")
    load(**{"ledger-store": ["Which database?"]})
    cli("forget", TWIN)
    for start in ("7acd", "7acd37a8", "7acd37a8-27", "ledger-st", f"{ONE}:1"):
        assert "No note or session" in cli("forget", "--erase", start, "--yes", status=1).err
    assert cli("search", "walnut", "--oneline").out.startswith("7acd37a8-274:")


def test_a_session_whose_name_ends_in_a_number_is_read(cli, load):
    load(**{"run": ["The first", "The second"], "run:1": ["The other"]})
    assert "The other" in cli("read", "run:1").out
    assert "The second" in cli("read", "run:-1", "-B0").out


def test_each_short_id_means_its_own_session(memo, load):
    chance = random.Random(0)
    starts = (f"0199a{chance.getrandbits(20):05x}" for _ in range(150))
    names = {chance.choice(["", "agent-", "ses_"]) + start + ONE[8:] for start in starts}
    names |= {name[:-3] + "fff" for name in sorted(names)[:5]}
    load(**{name: ["hello"] for name in names})
    sessions = memo._engine.context().sessions
    short = sessions.short_ids(names)
    assert sorted(map(len, short.values()))[len(names) // 2] <= 14
    assert all(
        sessions.whole_id(short[name]) == sessions.find(short[name], "all").id == name
        for name in names
    )
