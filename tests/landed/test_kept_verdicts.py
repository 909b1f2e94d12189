"""A process that stays open keeps verdicts, and must notice whatever outdates one."""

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
