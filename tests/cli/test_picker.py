"""The picker, driven through a real pseudo-terminal."""

import json
import shutil
from base64 import b64encode
from contextlib import closing
from pathlib import Path

import pytest

from bench.terminal import DOWN, ENTER, ESCAPE, PAGE_DOWN, TAB
from tests import working
from tests.cli_hosts import PROGRAMS, Codex
from tests.working import ERROR, Working, git

WALNUT, MEND = "7acd37a8-2745-4b58-a8a9-46164b22ad9e", "0f3c9d12-2745-4b58-a8a9-46164b22ad9e"


@pytest.fixture
def history(shop, memo):
    working.mend(shop, MEND, hours_ago=20)
    log = Working(WALNUT, shop).turn("Where should the walnut queue live?", "Let me look.")
    for number in range(30):
        log.turn(f"Step {number} of the plan", f"Finished part {number}.")
    log.turn("And the retries?", "The migration moves retries into Postgres, for transactions.")
    memo.sync()
    return shop


@pytest.fixture
def picker(terminal, history, host_program):
    return terminal(cwd=history).wait("walnut queue")


def chosen(screen):
    return next((row for row in screen.rows[1:] if row.startswith("> 2")), "")


def test_it_starts_with_the_recent_sessions_and_enter_becomes_the_host(picker):
    assert "project shop · 1/2" in picker.text and "walnut" in chosen(picker)
    picker.wait("moves retries into Postgres")  # how the session ended
    picker.type(DOWN).wait("Its work is in this branch")
    assert picker.type(ENTER).end() == 7
    assert f"started --resume {MEND} in shop with []" in picker.text


def test_an_unfinished_word_finds_the_passage_in_its_conversation(picker):
    picker.type("migr").wait("▌ The migration moves retries")
    assert "1/1" in picker.rows[1] and "7acd37a8  claude-code main" in picker.text
    assert "And the retries?" in picker.text


def test_enter_ahead_of_the_results_opens_what_was_typed(picker):
    picker.type("french readers" + ENTER).end()
    assert f"started --resume {MEND}" in picker.text


@pytest.mark.parametrize("marked", [True, False])
def test_a_pasted_error_of_several_lines_finds_its_fix(picker, marked):
    error = f"collected 3 items\r\t{ERROR}\r1 failed\r"
    (picker.paste if marked else picker.type)(error).wait("It then passed, after:")
    picker.wait("pip install vat-tables")
    assert "project shop" in picker.text


def test_tab_widens_from_the_branch_to_everything(terminal, history, memo, tmp_path):
    git(history, "checkout", "-qb", "topic")
    Working("topic", history, 2).turn("Rename the hazel table")
    Working("far", working.shop(tmp_path / "blog"), 1).turn("Choose a dark theme")
    memo.sync()
    screen = terminal(cwd=history).wait("branch topic · 1/1")
    screen.type("theme").wait("Nothing found in this branch. Tab looks further.")
    screen.type(TAB).wait("Nothing found in this project")
    screen.type(TAB).wait(lambda: "dark theme" in chosen(screen))
    assert "all projects" in screen.rows[1] and chosen(screen).endswith("blog")


def test_it_syncs_behind_and_keeps_the_choice(terminal, history):
    Working("new", history, 1).turn("Rename the hazel table")
    screen = terminal(cwd=history).wait("hazel table")
    assert "walnut" in chosen(screen)
    screen.type(DOWN).wait("Its work is in this branch")  # the sync has read the repository too


def test_it_draws_while_another_process_holds_the_home(terminal, history, memo):
    Working("new", history, 1).turn("Rename the hazel table")
    with memo._engine.history.archive.writing():
        screen = terminal(cwd=history).wait("walnut queue")
        assert "hazel" not in screen.text
        assert screen.type(ESCAPE).end() == 0


def test_copying_gives_the_command(picker, history):
    picker.type("\x19").wait("clipboard")
    assert b64encode(f"cd {history} && claude --resume {WALNUT}".encode()) in picker.raw


@pytest.mark.skipif(not shutil.which("less"), reason="needs less")
def test_the_whole_conversation_is_read_in_the_pager(picker):
    picker.type("\x0f").wait("Step 1 of the plan")
    picker.type("/Step 17" + ENTER).wait("Finished part 17.")
    picker.type("q").wait("project shop")


def test_the_preview_scrolls_and_follows_the_window(picker):
    picker.paste("waln").wait("▌ Where should the walnut")
    picker.type(PAGE_DOWN).wait("Finished part 1.")
    picker.paste("ut").wait(lambda: picker.rows[0] == "> walnut" and "searching" not in picker.text)
    picker.wait("Finished part 1.")
    picker.resize(200, 50)
    picker.wait(lambda: "│" in picker.rows[40])
    picker.resize(24, 7)
    assert picker.type(ESCAPE).end() == 0


def test_a_session_that_cannot_be_reopened_says_why_and_stays(picker, load):
    load(time=working.NOW, imported=["A talk about tangerines"])
    picker.type("tangerines" + ENTER).wait("cannot be reopened")
    assert picker.type(ESCAPE).end() == 0


def test_typing_is_not_recorded_and_stored_text_is_only_text(terminal, load, cli):
    odd = "walnut \x1b]0;title\x07 \x1b[2J <b>缓存</b> \x01\x02"
    load(s1=[{"text": odd, "title": odd}])
    cli("feedback", "--on")
    screen = terminal().wait("walnut").type("walnut").wait("▌ walnut")
    assert "<b>缓" in screen.text and not screen.screen.title
    screen.type(ESCAPE).end()
    assert cli("feedback", "--json").json()["searches"] == []
    assert cli("stats", "--json").json()["served"] == {}


def test_an_empty_home_says_so(terminal):
    assert terminal().wait("No sessions").type(ENTER).type("\x03").end() == 0


def test_off_a_terminal_and_with_json_it_is_the_help(cli, terminal, monkeypatch):
    assert cli().out.startswith("usage: memo")
    assert "no terminal" in cli("open", status=2).err
    monkeypatch.setenv("PAGER", "")
    assert terminal("--json").wait("Try `memo demo`").end() == 0


@pytest.mark.skipif(not PROGRAMS, reason="needs the hosts in $REAL_HOSTS; see .ci/run")
def test_the_real_codex_goes_on_with_the_chosen_session(terminal, shop, home):
    with closing(Codex(shop)) as codex:
        session = codex.turn("Where should the walnut queue live?", "In Postgres, surely.")
        codex.turn("Choose a dark theme", "Solarized.")
        with (Path.home() / ".codex/config.toml").open("a") as config:
            config.write(f'[projects.{json.dumps(str(shop))}]\ntrust_level = "trusted"\n')
        env = codex.env | {"PATH": f"{PROGRAMS}:{codex.env['PATH']}", "MEMO_HOME": str(home)}
        screen = terminal(env=env, size=(120, 40)).wait("Tab looks further")
        screen.type(TAB + "walnut").wait("▌ Where should the walnut queue")
        screen.type(ENTER).wait(
            lambda: (
                "In Postgres, surely." in screen.text
                and "▌ Where" not in screen.text
                and "›" in screen.text
            )
        )
        screen.paste("And the retries?").wait("And the retries?").type(ENTER).wait("Done.")
        (log,) = Path.home().glob(f".codex/sessions/**/*{session}.jsonl")
        assert "And the retries?" in log.read_text()
        assert any("walnut" in str(one) and "retries" in str(one) for one in codex.requests)


def test_the_list_grows_as_the_choice_nears_its_end(terminal, load):
    said = (
        {"text": f"Work on topic {n} now", "time": working.NOW - n * 60_000} for n in range(130)
    )
    load(**{f"s{number}": [one] for number, one in enumerate(said)})
    screen = terminal().wait("1/130")
    screen.wait(lambda: "130/130" in screen.type(DOWN).text)
    assert screen.wait(lambda: "topic 129 now" in chosen(screen))
