"""Which commit is checked out, as read from the repository's files."""

from memo_plugin.store.projects import head_commit
from tests.working import git, shop


def test_head_is_read_loose_packed_detached_and_in_a_linked_worktree(tmp_path):
    root = shop(tmp_path / "shop")
    first = git(root, "rev-parse", "HEAD")
    assert head_commit(str(root)) == first
    git(root, "pack-refs", "--all")
    assert head_commit(str(root)) == first
    git(root, "worktree", "add", "-qb", "side", str(tmp_path / "side"))
    git(root, "commit", "--allow-empty", "-qm", "Go on")
    assert head_commit(str(root)) == git(root, "rev-parse", "HEAD") != first
    assert head_commit(str(tmp_path / "side")) == first
    git(root, "checkout", "-q", first)
    assert head_commit(str(root)) == first


def test_there_is_no_head_before_the_first_commit_or_without_a_repository(tmp_path):
    assert head_commit(str(tmp_path)) is None
    git(tmp_path, "init", "-q")
    assert head_commit(str(tmp_path)) is None
