"""The replay of commits shows neither system anything of the future."""

from bench.context import baseline, command, replay
from tests.helpers import git, repository


def test_a_commit_is_asked_at_its_parent(tmp_path):
    root = repository(tmp_path / "shop")
    for subject, name, text in [
        ("Begin", "tax.py", "def rate(): pass\n"),
        ("Round the rate", "tax.py", "def rate(): return 1\n"),
        ("Mention zanzibar", "tax.py", "def zanzibar(): pass\n"),
        ("Add a cart", "cart.py", "def total(): pass\n"),
    ]:
        (root / name).write_text(text)
        git(root, "add", ".")
        git(root, "commit", "-qm", subject)
    commits = replay.sample(root, 10, 0)
    assert [commit.subject for commit in commits] == ["Round the rate", "Mention zanzibar"]
    known, unforeseeable = named = list(command.answers(root, commits))
    assert all(paths == ["tax.py"] for paths in known.values())
    assert not any(unforeseeable.values())
    assert "| memo_context | 50% | 0.5 |" in command.report(commits, named)
    assert (root / "cart.py").exists()


def test_a_file_that_is_only_begun_counts_for_the_baseline():
    assert baseline.filling([("a", 60), ("b", 900), ("c", 1)], 100) == ["a", "b"]
