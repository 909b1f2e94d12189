"""A project is a repository, in all of its clones and worktrees."""

import json
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from bench.transcripts import ClaudeCode, Codex
from memo_plugin.store import projects
from memo_plugin.store.repositories import remote_identity
from tests.helpers import git, repository
from tests.projects.clones import REMOTE, clone


@pytest.fixture
def shares(remember, search):
    """Whether a note saved in one folder is found from another."""

    def shares(one, other):
        note = remember(f"walnut of {one.name}", cwd=one)["note"]
        return note["id"] in [found["id"] for found in search("walnut", cwd=other)["notes"]]

    return shares


@pytest.mark.parametrize(
    "url",
    [
        "https://example.org/acme/shop",
        "https://me:hunter2@Example.org/Acme/shop.git/",
        "ssh://git@example.org:2222/acme/shop.git",
        "example.org:/acme/shop",
    ],
)
def test_a_remote_is_the_same_however_it_is_written(url):
    assert remote_identity(url) == remote_identity(REMOTE)
    assert remote_identity(url.lower().replace("acme", "other")) != remote_identity(REMOTE)


def test_clones_share_a_memory_also_once_one_is_deleted(shares, memo, found, remember, tmp_path):
    one, two = clone(tmp_path / "one"), clone(tmp_path / "two", "https://example.org/acme/shop")
    namesake = clone(tmp_path / "other" / "one", "https://example.org/other/shop")
    ClaudeCode("s", one).turn("the almond queue")
    memo.sync()
    assert shares(one, two) and not shares(one, namesake)
    old = remember("first", kind="handoff", cwd=one)["note"]
    shutil.rmtree(one)
    assert (found("almond", cwd=two), found("almond", cwd=namesake)) == (["s"], [])
    assert remember("second", kind="handoff", cwd=two)["note"]["replaces"] == old["id"]


def test_folders_that_share_a_git_folder_are_one_project(shares, tmp_path):
    shop, box = repository(tmp_path / "shop"), tmp_path / "box"
    git(tmp_path, "clone", "-q", "--bare", shop, box / ".bare")
    (box / ".git").write_text("gitdir: ./.bare\n")
    git(box, "worktree", "add", "-q", "one")
    assert shares(box / "one", box) and shares(box, shop)
    outer = repository(tmp_path / "outer")
    git(outer, "-c", "protocol.file.allow=always", "submodule", "add", "-q", shop, "part")
    git(outer / "part", "remote", "remove", "origin")
    git(outer / "part", "worktree", "add", "-q", tmp_path / "linked")
    assert shares(outer / "part", tmp_path / "linked") and not shares(outer / "part", outer)


def test_a_folder_that_is_gone_is_placed_by_what_its_log_knows(memo, found, tmp_path):
    shop, mill = clone(tmp_path / "shop"), repository(tmp_path / "mill")
    git(shop, "commit", "-q", "--allow-empty", "-m", "only here")
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=shop, text=True).strip()
    for folder, branch in ((shop, "fix-tax"), (shop, "wip"), (mill, "wip")):
        git(folder, "branch", branch)
    ClaudeCode("known", mill).turn("hello")
    for name, branch in (("branch", "fix-tax"), ("shared", "wip"), ("common", "master")):
        ClaudeCode(name, tmp_path / name / "shop").user("walnut", gitBranch=branch)
    Codex("remote", "/gone/a", git={"repository_url": "https://example.org/acme/shop"}).user(
        "walnut"
    )
    Codex("commit", "/gone/b", git={"commit_hash": commit}).user("walnut")
    memo.sync()
    assert set(found("walnut", cwd=shop)) == {"branch", "remote", "commit"}
    assert found("walnut", cwd=mill) == []
    git(shop, "branch", "-D", "fix-tax")
    memo.sync()
    assert "branch" in found("walnut", cwd=shop)


def test_a_session_belongs_to_each_project_that_it_worked_in(memo, search, found, tmp_path):
    shop, mill = repository(tmp_path / "shop"), repository(tmp_path / "mill")
    log = ClaudeCode("s", shop).turn("the walnut queue")
    memo.sync()
    log.cwd = str(mill)
    log.turn("the almond pedal")
    memo.sync()
    assert found("almond", cwd=mill) == found("walnut", cwd=shop) == ["s"]
    assert search("almond", scope="all")["sessions"][0]["project"] == str(mill)


def test_a_search_says_when_other_projects_match_better(load, search, home, tmp_path):
    shop, mill = repository(tmp_path / "shop"), repository(tmp_path / "mill")
    load(cwd=mill, a=["the walnut queue retries"], b=["walnut queue again"], c=["a queue"], d=["x"])
    load(cwd=shop, here=["the almond pedal sticks"])
    reply = search("walnut queue", cwd=shop)
    assert reply["elsewhere"] == 2 and 'scope: "all"' in reply["warnings"][0]
    for query in ("almond pedal", "kubernetes"):
        assert search(query, cwd=shop).keys().isdisjoint({"elsewhere", "warnings"})
    (home / "config.toml").write_text("allow_all_projects = false")
    assert search("walnut queue", cwd=shop).keys().isdisjoint({"elsewhere", "warnings"})


def test_relinks_are_proposed_by_files_and_never_by_name(cli, tmp_path, monkeypatch):
    shop, names = repository(tmp_path / "shop"), ["cart.py", "tax.py", "pay.py"]
    for name in names:
        (shop / name).touch()
    for session, folder, files in (("ours", "/old/a", names), ("theirs", "/old/shop", ["x.py"])):
        log = ClaudeCode(session, folder).turn("the walnut queue")
        for name in files:
            log.edit(f"{folder}/{name}")
    monkeypatch.chdir(shop)
    searched = cli("search", "walnut")
    assert "2 matching sessions" in searched.err and "memo relink" in searched.err
    listed = cli("projects", "--json").json()
    assert [(one["old"], one["new"]) for one in listed["relinks"]] == [("/old/a", str(shop))]
    assert "/old/a (gone)" in cli("projects").out
    assert "Moved 1 session" in cli("projects", "--apply").out
    [hit] = cli("search", "walnut", "--json").json()["sessions"]
    assert hit["sessionId"] == "ours" and cli("projects", "--json").json()["relinks"] == []


def test_erasing_a_project_takes_its_clones_and_their_unread_logs(cli, tmp_path):
    one, two, three = (clone(tmp_path / name) for name in ("one", "two", "three"))
    ClaudeCode("a", one).turn("walnut")
    ClaudeCode("b", two).turn("walnut")
    assert "2 sessions" in cli("forget", "--erase", "--project", one, "--yes").out
    ClaudeCode("c", three).turn("walnut")
    assert "walnut" not in cli("export").out


def test_an_export_keeps_a_projects_identity(cli, tmp_path, monkeypatch):
    ClaudeCode("a", clone(tmp_path / "one")).turn("walnut")
    cli("export", tmp_path / "all.jsonl")
    shutil.rmtree(tmp_path / "one")
    shutil.rmtree(Path.home() / ".claude")
    monkeypatch.chdir(clone(tmp_path / "two"))
    cli("import", tmp_path / "all.jsonl", "--home", tmp_path / "new")
    assert cli("search", "walnut", "--json", "--home", tmp_path / "new").json()["sessions"]


def test_a_windows_folder_is_one_project_in_every_spelling(load, found, home):
    spellings = ["C:\\Shop", "c:\\shop\\", "\\\\?\\C:\\Shop", "C:/SHOP"]
    for at, cwd in enumerate(spellings):
        load(cwd=cwd, **{f"s{at}": [f"walnut {at}"]})
    load(cwd="C:\\Shopping", other=["walnut"])
    assert all(len(found("walnut", cwd=cwd)) == 4 for cwd in spellings)
    (home / "config.toml").write_text(f"excluded_projects = {json.dumps(spellings[1:2])}")
    assert load(cwd="C:\\SHOP\\Src", inner=["walnut"])["withheld"] == 1
    assert found("walnut", scope="all") == ["other"]


def test_letter_case_counts_for_nothing_on_macos(load, found, monkeypatch):
    monkeypatch.setattr(projects, "sys", SimpleNamespace(platform="darwin"))
    load(cwd="/Users/me/Shop", a=["walnut"])
    assert found("walnut", cwd="/users/me/shop") == ["a"]
    assert projects.within(["/users/ME"], "/Users/me/Shop")


def test_two_profiles_are_read_and_each_is_resumed(cli, monkeypatch):
    work = Path.home() / "work profile"
    ClaudeCode("job", "/shop", root=work).turn("walnut for the client")
    ClaudeCode("own", "/shop").turn("walnut for myself")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(work))
    cli("setup", "claude-code", "--yes")
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    shown = cli("search", "walnut", "--all").out
    assert f"&& CLAUDE_CONFIG_DIR='{work}' claude --resume job" in shown
    assert "&& claude --resume own" in shown
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(work))
    assert "&& env -u CLAUDE_CONFIG_DIR claude --resume own" in cli("search", "walnut", "-a").out


@pytest.mark.parametrize("marker", [Path.mkdir, Path.touch])
def test_an_empty_git_is_no_repository(marker, shares, tmp_path):
    desk, shop = tmp_path / "desk", repository(tmp_path / "shop")
    for folder in (desk / "taxes", desk / "poems", shop / "src"):
        folder.mkdir(parents=True)
    marker(desk / ".git")
    marker(shop / "src" / ".git")
    assert not shares(desk / "taxes", desk / "poems") and shares(shop / "src", shop)


def test_a_process_without_the_persons_environment_knows_the_same_projects(
    shares, tmp_path, monkeypatch
):
    (tmp_path / "rules").write_text('[url "git@example.org:"]\ninsteadOf = forge:')
    one, two = clone(tmp_path / "one", "forge:acme/shop"), clone(tmp_path / "two")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "rules"))
    assert shares(one, two)
    monkeypatch.delenv("GIT_CONFIG_GLOBAL")
    assert shares(two, one) and shares(one, two)
