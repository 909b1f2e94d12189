"""Excluding a repository excludes it wherever it is checked out."""

import json
import shutil

import pytest

from bench.transcripts import ClaudeCode, Codex
from memo_plugin.errors import Refused
from tests.helpers import everything_in, git, repository
from tests.projects.clones import REMOTE, clone


@pytest.fixture
def exclude(home, memo):
    return lambda folder: (home / "config.toml").write_text(
        f"excluded_projects = [{json.dumps(str(folder))}]"
    )


@pytest.fixture
def first(tmp_path):
    return clone(tmp_path / "clients" / "acme" / "shop")


@pytest.fixture
def second(tmp_path):
    return clone(tmp_path / "review", "https://example.org/acme/shop")


@pytest.mark.parametrize("named", ["clients/acme/shop", "clients"])
def test_nothing_is_stored_from_a_clone(
    named, first, second, exclude, memo, home, remember, found, tmp_path
):
    exclude(tmp_path / named)
    git(second, "worktree", "add", "-q", tmp_path / "linked")
    git(tmp_path, "clone", "-q", first, "local")
    folders = [second / "src", repository(second / "part"), tmp_path / "linked", tmp_path / "local"]
    for at, folder in enumerate(folders):
        ClaudeCode(f"s{at}", folder).turn("walnut")
        with pytest.raises(Refused):
            remember("walnut", cwd=folder)
    Codex("gone", "/gone", git={"repository_url": REMOTE}).user("walnut")
    other = clone(tmp_path / "other" / "shop", "https://forge.test/other/shop")
    ClaudeCode("other", other).turn("almond").edit(f"{second}/walnut.py")
    memo.sync()
    assert b"walnut" not in everything_in(home)
    assert found("almond", cwd=other) == ["other"]


@pytest.mark.parametrize("deleted", [None, "first", "second"])
def test_what_a_clone_stored_earlier_is_hidden_and_can_be_erased(
    deleted, first, second, exclude, cli, home, remember, memo
):
    ClaudeCode("s", second).turn("walnut")
    remember("walnut note", cwd=second)
    memo.add_document(text="walnut paper", cwd=second)
    cli("sync")
    exclude(first)
    cli("sync")
    if deleted:
        shutil.rmtree({"first": first, "second": second}[deleted])
    assert "walnut" not in cli("export").out + cli("search", "--all", "--json").out
    cli("forget", "--erase", "--excluded", "--yes")
    assert b"walnut" not in everything_in(home)


def test_an_excluded_subfolder_is_that_subfolder_in_each_clone(
    first, second, exclude, load, found, search
):
    exclude(first / "hr")
    for name in ("hr", "hrs"):
        (second / name).mkdir()
        (second / name / "pay.py").write_text("def walnut(): pass")
        load(cwd=second / name, **{name: ["walnut"]})
    load(cwd=second, reaching=[{"role": "command", "text": "cat hr/walnut.txt"}])
    assert found("walnut", cwd=second) == ["hrs"]
    assert [one["path"] for one in search("walnut", cwd=second, kind="code")["code"]] == [
        "hrs/pay.py"
    ]


def test_a_worktree_under_an_excluded_folder_does_not_exclude_its_repository(
    first, exclude, load, found, tmp_path
):
    git(first, "worktree", "add", "-q", tmp_path / "scratch" / "try")
    exclude(tmp_path / "scratch")
    load(cwd=first, kept=["walnut"])
    load(cwd=tmp_path / "scratch" / "try", left=["walnut"])
    assert found("walnut", cwd=first) == ["kept"]
