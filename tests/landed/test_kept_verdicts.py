"""A process that stays open keeps verdicts, and must notice whatever outdates one."""

from types import SimpleNamespace

import pytest

from memo_plugin.rank.ranker import Hit
from memo_plugin.search import standing
from memo_plugin.sessions.hits import Landed
from tests.working import Working, git

CODE = "".join(f"rate_{n} = lookup_reduced_rate(country, {n})\n" for n in range(8))


def status(ask):
    return ask("search", query="walnut")["sessions"][0].get("landed", {}).get("status")


def test_a_verdict_follows_the_working_tree_the_branch_and_the_session(ask, shop):
    log = Working("one", shop).turn("Add the walnut rates")
    log.change("tax.py", "", CODE)
    assert status(ask) is None  # on disk, and so on its way
    git(shop, "checkout", "tax.py")
    assert status(ask) == "never"
    (shop / "tax.py").write_text(CODE)
    git(shop, "commit", "-qam", "Add the rates")
    assert status(ask) == "kept"
    log.change("fees.py", "", "".join(f"fee_{n} = compute_fee(amount, {n})\n" for n in range(16)))
    assert status(ask) == "partly"


def test_a_verdict_follows_the_settings(ask, shop, home):
    Working("one", shop).turn("Add the walnut rates").change("tax.py", "", CODE).commit("Add")
    assert status(ask) == "kept"
    (home / "config.toml").write_text("activity = false\n")
    assert status(ask) is None


@pytest.mark.parametrize(("coverage", "order"), [(0.6, [2, 1]), (0.35, [1, 2])])
def test_landed_work_overtakes_only_if_it_has_as_much_of_the_question(coverage, order):
    def hit(group, score, coverage):
        return Hit(group, score, [SimpleNamespace(score=score, signals={"coverage": coverage})])

    reader = SimpleNamespace(numbered=lambda groups: {group: group for group in groups})
    verdicts = SimpleNamespace(
        has_repository=True, of={1: Landed("removed"), 2: Landed("kept")}.get
    )
    found, _ = standing.landed_first(reader, verdicts, [hit(1, 14.8, 0.65), hit(2, 12.1, coverage)])
    assert [one.group for one in found] == order
