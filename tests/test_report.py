"""``memo report``"""

from datetime import datetime

import pytest

from memo_plugin.text.times import day
from tests import working
from tests.working import HOUR, NOW, Working, git


def write(root, word, hours_ago):
    code = "".join(f"{word}_rule_{n} = lookup_{word}({n}, strict=True)\n" for n in range(8))
    return Working(word, root, hours_ago).user(f"Add the {word}s").change(f"{word}.py", "", code)


@pytest.fixture
def worked(shop, monkeypatch):
    """Returns the commit of the work that landed."""
    monkeypatch.chdir(shop)
    git(shop, "checkout", "-qb", "topic")
    write(shop, "almond", 96).commit("Try almonds")
    git(shop, "checkout", "-q", "main")
    walnut = write(shop, "walnut", 90)
    walnut.fail("pytest tests/test_walnut.py", "AssertionError: no walnut")
    made = walnut.commit("Price walnuts")
    walnut.change("tax.py", "return 0", "return 1").commit("Mend a typo")
    write(shop, "pecan", 30).fail("pytest tests/test_pecan.py", "AssertionError: no pecan")
    return made[:7]


def test_it_says_what_landed_and_what_is_open(worked, cli):
    assert cli("report", "7d").out.split("\n\n")[1:] == [
        "## shop",
        "3 sessions, 3 commits. Judged by `main`: 1 landed; 1 open; 1 not landed.",
        "### main\n"
        "- Add the pecans — **open**, left `pytest tests/test_pecan.py` failing (pecan)\n"
        f"- Price walnuts (+1) — landed in {worked} (walnut)",
        "### topic\n- Try almonds — not landed (almond)\n",
    ]
    assert "(walnut)" not in cli("report", "7d", "--branch", "topic").out


def test_by_default_it_begins_with_the_last_day_of_work(worked, cli):
    said = cli("report").out
    assert said.startswith(f"# Work since {day(NOW - 30 * HOUR)}\n")
    assert "(pecan)" in said and "(walnut)" not in said


def test_a_period_without_work_names_the_last(worked, cli):
    assert f"The last before then was on {day(NOW - 30 * HOUR)}." in cli("report", "2h").out
    assert "7d" in cli("report", "soon", status=1).err


def test_another_project_is_judged_by_its_own_branch(worked, cli, tmp_path):
    made = write(working.shop(tmp_path / "mill"), "flour", 20).commit("Grind flour")
    assert "flour" not in cli("report", "7d").out
    cli("forget", "almond")
    said = cli("report", "7d", "--all").out
    assert "## mill" in said and f"Grind flour — landed in {made[:7]}" in said
    assert "## shop" in said and "almond" not in said


def test_a_busy_period_is_cut_and_says_so(load, cli):
    noon = round(datetime(2026, 5, 8, 12).timestamp() * 1000)
    load(time=noon, **{f"s{n}": [f"Look at the ledger's page number {n} again"] for n in range(90)})
    said = cli("report", "2026-05-08").out
    shown = said.count("\n- ")
    assert 1800 < len(said) <= 2001 and f"And {90 - shown} more sessions" in said
    assert cli("report", "2026-05-08", "--full").out.count("\n- ") == 90
