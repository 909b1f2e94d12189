"""What a home recorded under a remote's spelling still holds under its one identity."""

import shutil
from pathlib import Path

import pytest

from bench.transcripts import ClaudeCode
from tests.helpers import git, repository
from tests.projects.earlier import earlier
from tests.working import Working

PLAIN, AZURE = "https://forge.test/acme/shop", "https://dev.azure.com/acme/store/_git/shop"


@pytest.fixture(
    params=[
        (PLAIN, "git@work:acme/shop.git"),
        (PLAIN, "acme:shop"),
        (PLAIN, "https://forge.test/scm/acme/shop.git"),
        (AZURE, "git@ssh.dev.azure.com:v3/acme/store/shop"),
    ]
)
def clones(request, tmp_path):
    """One whose identity stays, one whose identity changes, and a third like the second."""
    (Path.home() / ".ssh").mkdir()
    (Path.home() / ".ssh/config").write_text("Host work\nHostName forge.test")
    git(tmp_path, "config", "--global", "url.git@work:acme/.insteadOf", "acme:")
    folders = [repository(tmp_path / name) for name in ("plain", "spelled", "third")]
    for folder, url in zip(folders, [*request.param, request.param[1]], strict=True):
        git(folder, "remote", "add", "origin", url)
    return folders


@pytest.fixture
def sessions(cli, monkeypatch):
    def sessions(folder):
        monkeypatch.chdir(folder)
        return sorted(
            hit["sessionId"] for hit in cli("search", "walnut", "--json").json()["sessions"]
        )

    return sessions


@pytest.mark.parametrize("deleted", [False, True])
def test_the_projects_of_one_remote_are_joined(clones, sessions, home, deleted):
    plain, spelled, _ = clones
    ClaudeCode("a", plain).turn("walnut one")
    ClaudeCode("b", spelled).turn("walnut two")
    with earlier(home):
        assert sessions(plain) == ["a"]
    if deleted:
        shutil.rmtree(spelled)
    assert sessions(plain) == sessions(plain) == ["a", "b"]


@pytest.mark.parametrize("erased", [0, 1])
def test_an_erasure_covers_what_it_covered_and_no_more(clones, sessions, cli, home, erased):
    kept = clones[1 - erased]
    ClaudeCode("gone", clones[erased]).turn("walnut one")
    ClaudeCode("kept", kept).turn("walnut two")
    with earlier(home):
        cli("forget", "--erase", "--project", clones[erased], "--yes")
    for name in ("late", "later"):
        ClaudeCode(f"{name}-unread", clones[2]).turn(f"walnut {name} unread")
        ClaudeCode(name, kept).turn(f"walnut {name}")
        assert name in sessions(kept)
    assert sessions(kept) == ["kept", "late", "later"]
    cli("forget", "--erase", "--project", kept, "--yes")
    for folder in clones:
        ClaudeCode(f"last-{folder.name}", folder).turn("walnut at last")
    assert sessions(kept) == []


def test_a_dismissed_error_stays_dismissed(clones, cli, home, monkeypatch):
    monkeypatch.chdir(clones[1])
    for day in (2, 3, 4):
        log = Working(f"day{day}", clones[1], hours_ago=24 * day).turn("Lint it", "I will.")
        log.fail("ruff check", "tax.py:1:1: B904 Within an except clause, raise with a cause error")
    with earlier(home):
        assert cli("review", "--json").json()["total"] == 1
        cli("review", typed="d\n")
    assert cli("review", "--json").json()["total"] == 0


def test_what_an_empty_git_had_joined_is_parted(cli, sessions, home, tmp_path, monkeypatch):
    desk = tmp_path / "desk"
    for name in (".git", "taxes/2025", "poems"):
        (desk / name).mkdir(parents=True)
    log = ClaudeCode("taxes", desk / "taxes").turn("walnut income")
    log.cwd = str(desk / "taxes/2025")
    log.turn("and more")
    with earlier(home):
        assert sessions(desk / "poems") == ["taxes"]
        monkeypatch.chdir(desk / "taxes")
        cli("remember", "walnut is deductible")
        (tmp_path / "form.txt").write_text("the walnut form")
        cli("add", tmp_path / "form.txt")
    for name, size in (("poems", 0), (".", 0), ("taxes", 1)):
        monkeypatch.chdir(desk / name)
        reply = cli("search", "walnut", "--json").json()
        assert [len(reply.get(kind, [])) for kind in ("sessions", "notes", "documents")] == [
            size
        ] * 3
    assert len(cli("projects", "--json").json()["projects"]) == 1
