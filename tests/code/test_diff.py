"""Ranges, and what differs between their ends."""

import pytest

from memo_plugin import MemoError
from memo_plugin.code import diff
from memo_plugin.code.worktree.workspace import Workspaces
from memo_plugin.plugins import Plugins
from memo_plugin.store.home import Home
from tests.helpers import git, repository

LANGUAGES = Plugins().languages
RATE = "def rate():\n    return 1\n"


class Repository:
    def __init__(self, root, workspaces):
        self.root, self.workspaces = root, workspaces

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(exist_ok=True)
            (self.root / name).write_text(text)

    def commit(self, files):
        self.write(files)
        git(self.root, "add", "-A")
        git(self.root, "commit", "-qm", "work")
        return diff.parse(str(self.root), "HEAD").start

    def changes(self, revision, under=None):
        tree = self.workspaces.tree(str(self.root), seconds=None)
        return diff.changes(tree, diff.parse(str(self.root), revision), LANGUAGES, under)


@pytest.fixture
def repo(tmp_path, home):
    home.mkdir(exist_ok=True)
    workspaces = Workspaces(Home(home), lambda: LANGUAGES)
    yield Repository(repository(tmp_path / "project"), workspaces)
    workspaces.close()


def symbols(found):
    return {one.definition.qualified: one.how for one in found.symbols}


def test_ranges_are_read_as_git_reads_them(repo):
    base = repo.commit({"tax.py": RATE})
    side = repo.commit({"side.py": RATE})
    git(repo.root, "checkout", "-q", base)
    head = repo.commit({"head.py": RATE})
    for revision, ends in {
        side: (side, None),
        f"{side}..HEAD": (side, head),
        f"{side}..": (side, head),
        f"..{side}": (head, side),
        f"...{side}": (base, side),
        f" {side} ... HEAD ": (base, head),
        "HEAD^!": (base, head),
    }.items():
        assert diff.parse(str(repo.root), revision) == ends


@pytest.mark.parametrize(
    ("revision", "said"),
    [("nope..HEAD", "'nope'"), ("HEAD..--all", "'--all'"), ("a..b..c", "two ends")],
)
def test_a_bad_range_names_its_fault(repo, revision, said):
    repo.commit({"tax.py": RATE})
    with pytest.raises(MemoError, match=said):
        repo.changes(revision)


def test_a_first_commit_adds_everything_and_shares_no_ancestor(repo):
    other = repo.commit({"tax.py": RATE})
    git(repo.root, "checkout", "-q", "--orphan", "fresh")
    repo.commit({"more.py": "def more(): ...\n"})
    assert symbols(repo.changes("HEAD^!")) == {"rate": "added", "more": "added"}
    with pytest.raises(MemoError, match="no common ancestor"):
        repo.changes(f"{other}...HEAD")


def test_the_edge_of_a_shallow_clone_is_no_first_commit(repo, tmp_path):
    repo.commit({"tax.py": RATE})
    repo.commit({"more.py": RATE})
    git(tmp_path, "clone", "-q", "--depth=1", repo.root.as_uri(), "shallow")
    with pytest.raises(MemoError, match="deepen"):
        diff.parse(str(tmp_path / "shallow"), "HEAD^!")


def test_a_past_range_ignores_the_working_tree(repo):
    repo.commit({"tax.py": RATE + "def old(): ...\n"})
    then = RATE.replace("1", "2") + "def new(): ...\n"
    repo.commit({"tax.py": then, "lib/a.py": "A = 1\n"})
    (repo.root / "tax.py").unlink()
    found = repo.changes("HEAD^!")
    assert symbols(found) == {"rate": "changed", "new": "added", "old": "removed", "A": "added"}
    assert found.past and found.new_sources["tax.py"] == then.encode()
    assert repo.changes("HEAD^!", "lib").files == {"lib/a.py": "added"}
    assert not repo.changes("HEAD").past


def test_a_range_leaves_out_excluded_folders(repo, home):
    repo.commit({"tax.py": RATE})
    repo.commit({"client/secret.py": RATE, "open.py": RATE})
    (home / "config.toml").write_text(f"excluded_projects = ['{repo.root / 'client'}']")
    assert list(repo.changes("HEAD^!").files) == ["open.py"]


def test_files_that_cannot_be_looked_into_are_kept_apart(repo):
    unread = {
        "big.py": "#" * 2**21 + "\n",
        "broken.py": "class (:\n",
        "job.zig": "fn run() void {}\n",
        "made.py": "# @generated\n",
    }
    files = unread | {"README.md": "Hello\n", "setup.py": "import os\n", "logo.png": "\0\0"}
    repo.commit(files)
    assert repo.changes("HEAD").files == {}
    repo.write({name: text + "import re\n" for name, text in files.items()})
    working = repo.changes("HEAD")
    repo.commit({})
    for found in (working, repo.changes("HEAD^!")):
        assert found.unread == list(unread)
        assert found.beyond_symbols == ["README.md", "setup.py"]
