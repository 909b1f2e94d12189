"""A commit, and the past of a file."""

import pytest

from memo_plugin import MemoError
from memo_plugin.impact import past
from tests.working import REASON, git, mend


def commit(shop, message):
    git(shop, "add", ".")
    git(shop, "commit", "-qm", message)
    return git(shop, "rev-parse", "HEAD")


def test_a_commit_lists_every_kind_of_change(context, shop):
    (shop / "gone.txt").write_text("soon gone\n")
    commit(shop, "More")
    git(shop, "mv", "tax.py", "1\t2\ttaxé.py")
    (shop / "gone.txt").unlink()
    (shop / "logo.png").write_bytes(b"\0\1")
    commit(shop, f"Move\n\nThe token was ghp_{'a1B2' * 9}")
    told = past.of_commit(context(), "HEAD")
    assert told.files == [
        past.CommitFile("1\t2\ttaxé.py", "renamed", "tax.py", 0, 0, opens=True),
        past.CommitFile("gone.txt", "removed", None, 0, 1, opens=False),
        past.CommitFile("logo.png", "added", None, None, None, opens=True),
    ]
    assert told.message.startswith("The token was") and "a1B2" not in told.message
    first = past.of_commit(context(), "HEAD~2")
    assert (first.parents, first.files[0].change, first.in_branch) == ([], "added", True)


def test_a_merge_has_what_it_brought_and_a_side_branch_is_told_apart(context, shop):
    git(shop, "checkout", "-qb", "side")
    name = mend(shop)
    git(shop, "checkout", "-q", "main")
    told = past.of_commit(context(), name[:8])
    assert told.in_branch is False and REASON in told.message
    assert [hit.session_id for hit in told.origin.sessions] == ["mend"]
    git(shop, "merge", "-q", "--no-ff", "-m", "Merge", "side")
    merge = past.of_commit(context(), "HEAD")
    assert len(merge.parents) == 2 and [one.path for one in merge.files] == ["tax.py"]


def test_a_commit_that_git_has_lost_is_told_by_its_session(context, shop):
    name = mend(shop)
    git(shop, "reset", "-q", "--hard", "HEAD~")
    git(shop, "reflog", "expire", "--expire=all", "--all")
    git(shop, "prune")
    told = past.of_commit(context(), name[:7])
    assert (told.origin.subject, told.files) == ("Use the reduced rate for books", [])


def test_an_excluded_folder_shows_in_no_commit(context, shop, home):
    (shop / "client").mkdir()
    (shop / "client/a.py").write_text("a = 1\n")
    (shop / "tax.py").write_text("b = 1\n")
    commit(shop, "Both\n\nThe merger is in May")
    home.mkdir(parents=True, exist_ok=True)
    (home / "config.toml").write_text(f"excluded_projects = ['{shop / 'client'}']\n")
    told = past.of_commit(context(), "HEAD")
    assert ([one.path for one in told.files], told.file_count, told.message) == (["tax.py"], 1, "")
    for path in ("client/a.py", ".env"):
        with pytest.raises(MemoError, match=r"is excluded|secrets"):
            past.of_file(context(), path, 5)


def test_a_file_s_commits_follow_a_rename(context, shop):
    mend(shop)
    git(shop, "mv", "tax.py", "vat.py")
    commit(shop, "Rename")
    told = past.of_file(context(), "vat.py", 2)
    assert [one.subject for one in told.commits] == ["Rename", "Use the reduced rate for books"]
    assert told.more_commits


def test_a_past_definition_says_where_it_is_today(ask, shop, cli, monkeypatch):
    (shop / "a_test.py").write_text("def test_it():\n    pass\n")
    (shop / "cart.py").write_text(
        "def stays():\n    pass\ndef moves():\n    1\ndef goes():\n    2\n"
    )
    commit(shop, "Add the cart")
    (shop / "cart.py").write_text("def stays():\n    pass\n")
    (shop / "far.py").write_text("\ndef moves():\n    1\n")
    stays, moves, goes, test = ask("impact", diff="HEAD^!")["definitions"]
    assert not stays.keys() & {"now", "gone"} and goes["gone"] and test["symbol"] == "test_it"
    assert (moves["line"], moves["now"]) == (3, {"path": "far.py", "line": 2, "symbol": "moves"})
    monkeypatch.chdir(shop)
    assert "now at far.py:2" in cli("impact", "--diff", "HEAD^!").out


def test_a_file_s_users_in_code_all_come_before_those_in_tests(ask, shop):
    (shop / "a_test.py").write_text("import tax\ndef test_it():\n    tax.rate(1)\n")
    (shop / "cart.py").write_text(
        "import tax\ndef a():\n    tax.rate(1)\ndef b():\n    tax.rate(2)\n"
    )
    callers = ask("impact", path="tax.py")["callers"]
    assert [one["symbol"] for one in callers] == ["a", "b", "test_it"]
