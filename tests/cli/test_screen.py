"""What a command leaves on a real terminal's screen."""

import re
import shlex
import shutil
import uuid

import pytest

from memo_plugin.cli import parsing
from memo_plugin.cli.terminal import broken, clip, width
from tests import working
from tests.working import Working

TOPICS = ["ledger", "缓存过期时间的问题", "retries", "exports", "backups", "billing", "invoices"]


@pytest.fixture
def history(shop, memo, monkeypatch):
    for at, topic in enumerate(TOPICS):
        log = Working(str(uuid.UUID(int=(at + 161) << 120)), shop, 30 - at)
        for turn in range(3):
            filler = " ".join(f"{topic}{turn}w{n}" for n in range(12))
            log.turn(f"Does the {topic} need step {turn}?", f"The walnut queue serves {filler}.")
    memo.sync()
    monkeypatch.chdir(shop)


@pytest.mark.parametrize("size", [(80, 24), (200, 50), (44, 30)])
def test_a_search_fits_the_screen_with_short_ids(terminal, history, size):
    screen = terminal("search", "walnut queue", size=size)
    assert screen.end() == 0
    printed = re.sub(r"\x1b\[[0-9;]*m", "", screen.raw.decode()).splitlines()
    assert len(printed) <= size[1] - 2
    assert all(width(row) <= size[0] for row in printed)
    assert len(set(re.findall(r"a[1-7]000000", screen.text))) == len(TOPICS)
    assert "-0000-" not in screen.text and "--resume" not in screen.text
    assert re.search(r"^  \[\d\] assistant: The walnut queue", screen.text, re.MULTILINE)


def test_full_shows_what_the_screen_left_out(terminal, history, monkeypatch):
    monkeypatch.setenv("PAGER", "")
    brief, full = terminal("search", "walnut"), terminal("search", "walnut", "--full")
    brief.end(), full.end()
    left_out = int(re.search(r"--full shows (\d+) more", brief.text)[1])
    assert full.raw.count(b"assistant: ") + full.raw.count(b"user: ") == left_out + len(
        re.findall(rb"assistant: |user: ", brief.raw)
    )


def test_oneline_has_four_fields_and_nothing_else(cli, history):
    note = cli("remember", "The walnut\tqueue\nstays", "--json").json()["note"]["id"]
    rows = [row.split("\t") for row in cli("search", "walnut", "--oneline").out.splitlines()]
    assert len(rows) == len(TOPICS) + 1 and {len(row) for row in rows} == {4}
    assert rows[0][0] == note
    assert all("walnut" in cli("read", row[0], "-B0").out for row in rows)
    assert cli("search", "tangerine", "--oneline").out == ""


@pytest.mark.skipif(not shutil.which("less"), reason="needs less")
def test_long_output_goes_through_the_pager_whole(terminal, shop, monkeypatch):
    log = Working("long", shop)
    for number in range(150):
        log.turn(f"Step {number} of the plan", f"Finished part {number}. " + "More. " * 20)
    screen = terminal("read", "long", cwd=shop).wait("Step 0 of the plan")
    assert "ESC" not in screen.text
    assert screen.type("G").wait("Finished part 149.").type("q").end() == 0
    monkeypatch.setenv("PAGER", "no-such-pager")
    screen = terminal("read", "long", cwd=shop)
    assert screen.end() == 0 and "Finished part 149." in screen.text
    monkeypatch.setenv("MEMO_PAGER", "head -n 1")  # it closes the pipe early
    screen = terminal("read", "long", cwd=shop)
    assert screen.end() == 0 and screen.text.strip() == "Step 0 of the plan  long  claude-code"


def test_the_help_has_groups_whose_examples_parse(cli):
    shown = cli("--help").out
    assert re.findall(r"^  (\w+)  ", shown, re.MULTILINE) == list(parsing.COMMANDS)
    assert list(parsing.COMMANDS)[:3] == ["search", "open", "read"]
    examples = re.findall(r"^  \$ memo (.*)", shown, re.MULTILINE)
    assert len(examples) == 6 and all(parsing.parse(one.split()).run for one in examples)
    assert max(map(len, shown.splitlines())) <= 80


@pytest.mark.parametrize("text", ["缓存" * 30, "e\u0301" * 50, "x" * 90, "a 缓 😀b " * 12])
def test_rows_never_pass_their_width_and_lose_nothing(text):
    for room in range(8, 40):
        rows = broken(text, room)
        assert max(map(width, rows)) <= room and width(clip(f"\x1b[1m{text}\x1b[0m", room)) <= room
        assert "".join(rows).replace(" ", "") == text.replace(" ", "")
    assert width("e\u0301缓") == 3


def test_setup_ends_with_the_persons_own_history(cli, shop, monkeypatch):
    assert "memo demo" in cli("setup", "claude-code").out
    working.mend(shop)
    shown = cli("setup", "claude-code").out
    assert "French readers are overcharged" in shown and "pip install vat-tables" in shown
    (command,) = re.findall(r"^\$ memo (.*)", shown, re.MULTILINE)
    assert "It then passed" in cli(*shlex.split(command)).out
    monkeypatch.chdir(shop)
    assert "Where the work stopped here" in cli("setup", "claude-code").out


def test_a_switch_of_character_set_leaves_no_letters_in_a_failure(cli, shop):
    Working("one", shop).turn("Format it").fail("cargo fmt --check", f"\x1b(B\x1b[m{working.ERROR}")
    assert "| /home/a/shop" in cli("search", "--all", working.ERROR).out
