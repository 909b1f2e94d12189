"""Why a line or a commit is there."""

import pytest

from memo_plugin import MemoError
from tests.working import HOUR, LINE, NOW, Working, git, mend


@pytest.fixture
def why(ask):
    def why(**arguments):
        (origin,) = ask("impact", **arguments or {"path": "tax.py", "line": 2})["origins"]
        return origin | {"ids": [hit["sessionId"] for hit in origin["sessions"]]}

    return why


@pytest.mark.parametrize("quiet", ["", "q"])
def test_a_line_leads_to_its_commit_session_and_reason(why, shop, quiet):
    commit = mend(shop, quiet=quiet)
    origin = why()
    assert (origin["commit"], origin["basis"], origin["ids"]) == (commit, "line", ["mend"])
    asked = "French readers are overcharged: use the reduced rate"
    assert origin["sessions"][0]["snippet"] == asked
    assert why(commit="HEAD")["ids"] == ["mend"]
    assert why(commit="HEAD")["basis"] == ("lines" if quiet else "commit")


def test_the_link_outlives_a_squash_and_a_rename(why, shop):
    old = mend(shop)
    Working("more", shop, 8).user("Add a cart").change("cart.py", "", "total = sum(line_amounts)\n")
    git(shop, "add", ".")
    git(shop, "reset", "-q", "--soft", "HEAD~1")
    git(shop, "commit", "-qm", "Tax and cart (#12)", at=NOW - 2 * HOUR)
    squashed = git(shop, "rev-parse", "HEAD")
    git(shop, "mv", "tax.py", "vat.py")
    git(shop, "commit", "-qm", "Rename")
    origin = why(path="vat.py", line=2)
    assert (origin["commit"], origin["ids"]) == (squashed, ["mend"])
    assert why(commit=squashed)["ids"] == ["mend", "more"]
    git(shop, "reflog", "expire", "--expire=now", "--all")
    git(shop, "gc", "-q", "--prune=now")
    gone = why(commit=old)
    assert gone["ids"] == ["mend"] and "Only the session's record" in gone["hedges"][0]


def test_the_link_outlives_a_rebase(why, shop):
    git(shop, "checkout", "-qb", "books")
    old = mend(shop)
    git(shop, "checkout", "-q", "main")
    git(shop, "commit", "-q", "--allow-empty", "-m", "Other work")
    git(shop, "rebase", "-q", "main", "books")
    origin = why()
    assert origin["commit"] != old and origin["ids"] == ["mend"]


def test_an_uncommitted_line_has_a_session_and_no_commit(why, shop):
    Working("open", shop).user("Use the reduced rate").change("tax.py", "    return 0", LINE)
    origin = why()
    assert "commit" not in origin and origin["ids"] == ["open"]


def test_a_bot_s_commit_to_the_same_file_at_the_same_time_gets_no_session(why, shop):
    mend(shop)
    with (shop / "tax.py").open("a") as file:
        file.write("RATES_VERSION = 'bumped by a robot to 2.1'\n")
    git(shop, "commit", "-qam", "Bump the rates", at=NOW - 10 * HOUR + 15_000)
    for origin in (why(commit="HEAD"), why(path="tax.py", line=3)):
        assert (origin["basis"], origin["ids"]) == ("none", [])
        assert "No remembered session" in origin["hedges"][0]


def test_a_symbol_s_history_is_the_session_that_wrote_it(ask, shop):
    mend(shop)
    log = Working("other", shop, 5).user("Tidy the header")
    log.change("tax.py", "def rate", "# Taxes, by country of the buyer.\n\n\ndef rate")
    first = ask("impact", symbol="rate", path="tax.py")["history"][0]
    assert (first["sessionId"], first["basis"]) == ("mend", "lines")
    assert first["snippet"] != "hi"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"path": "tax.py", "line": 3}, "has 2 lines"),
        ({"path": "tax.py", "line": 0}, "line"),
        ({"path": "none.py", "line": 1}, "none.py"),
        ({"line": 1}, "path"),
        ({"commit": "abcdef1"}, "is unknown"),
        ({"commit": "--output=x"}, "commit"),
    ],
)
def test_bad_input_names_its_cause(why, arguments, message):
    with pytest.raises(MemoError, match=message):
        why(**arguments)


def test_a_shallow_clone_and_a_missing_git_are_hedged(why, shop, monkeypatch):
    (shop / ".git/shallow").write_text(mend(shop) + "\n")
    origin = why()
    assert origin["ids"] == ["mend"] and "shallow" in origin["hedges"][0]
    monkeypatch.setenv("PATH", "")
    origin = why()
    assert origin["ids"] == ["mend"] and "commit is unknown" in origin["hedges"][0]


def test_the_command_takes_a_line_or_a_commit(cli, shop, monkeypatch):
    commit = mend(shop)
    monkeypatch.chdir(shop)
    for what in ("tax.py:2", "tax.py:2:5:", "./tax.py#L2", commit[:8], "HEAD"):
        assert "French readers are overcharged" in cli("why", what).out
