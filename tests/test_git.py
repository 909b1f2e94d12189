import os
import shutil
import subprocess
import sys

import pytest

from memo_plugin import git

REAL = shutil.which("git")
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")


@pytest.fixture
def repo(tmp_path):
    subprocess.run([REAL, "init", "-q", tmp_path / "repo"], check=True)
    return tmp_path / "repo"


def stand_in(folder, script="echo stand-in"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "git").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "git").chmod(0o755)
    return folder


def search(monkeypatch, *entries):
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, entries)))


@pytest.mark.parametrize("entry", ["", ".", "bin", "{repo}", "{repo}/bin", "{link}", "{linked}"])
def test_the_projects_own_git_is_never_run(repo, tmp_path, monkeypatch, entry):
    stand_in(repo)
    (tmp_path / "link").symlink_to(stand_in(repo / "bin"))
    (tmp_path / "linked").mkdir()
    (tmp_path / "linked" / "git").symlink_to(repo / "git")
    entry = entry.format(repo=repo, link=tmp_path / "link", linked=tmp_path / "linked")
    monkeypatch.chdir(repo)
    search(monkeypatch, entry, os.path.dirname(REAL))
    assert git.run(str(repo), "--version").startswith(b"git version")
    search(monkeypatch, entry)
    with pytest.raises(git.GitMissing):
        git.run(str(repo), "--version")


def test_the_current_folder_and_an_outer_repository_are_skipped(repo, tmp_path, monkeypatch):
    (repo / "inner").mkdir()
    monkeypatch.chdir(stand_in(tmp_path / "current"))
    search(monkeypatch, tmp_path / "current", stand_in(repo / "bin"))
    with pytest.raises(git.GitMissing):
        git.run(str(repo / "inner"), "--version")


@pytest.mark.parametrize("current", ["/", "~"])
def test_the_home_and_the_root_are_no_projects(repo, tmp_path, monkeypatch, current):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".git").mkdir()
    search(monkeypatch, stand_in(tmp_path / "bin"))
    monkeypatch.chdir(os.path.expanduser(current))
    assert git.run(str(repo)) == b"stand-in\n"


def test_failing_is_told_from_timing_out(repo, tmp_path, monkeypatch):
    with pytest.raises(git.GitFailed) as failure:
        git.run(str(repo), "check-ignore", "a")
    assert failure.value.status == 1
    assert git.run(str(repo), "check-ignore", "a", ok=(0, 1)) == b""
    search(monkeypatch, stand_in(tmp_path / "slow", f"exec {shutil.which('sleep')} 30"))
    monkeypatch.chdir(repo)
    with pytest.raises(git.GitTimeout):
        git.run(str(repo), seconds=0.05)


def test_no_other_repository_answers(repo, monkeypatch):
    (repo / "broken" / ".git").mkdir(parents=True)
    monkeypatch.setenv("GIT_DIR", str(repo / ".git"))
    with pytest.raises(git.GitFailed):
        git.run(str(repo / "broken"), "ls-files")


@pytest.mark.parametrize("way", ["GLOBAL", "SYSTEM", "COUNT"])
def test_the_persons_settings_reach_git(repo, tmp_path, monkeypatch, way):
    (tmp_path / "ignore").write_text("*.local")
    (tmp_path / "settings").write_text(f"[core]\nexcludesFile = {tmp_path}/ignore")
    monkeypatch.setenv(f"GIT_CONFIG_{way}", "1" if way == "COUNT" else str(tmp_path / "settings"))
    monkeypatch.setenv("GIT_CONFIG_KEY_0", "core.excludesFile")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", str(tmp_path / "ignore"))
    assert git.run(str(repo), "check-ignore", "rates.local") == b"rates.local\n"


def test_another_users_repository_is_named_as_the_cause(shop, tmp_path, monkeypatch, cli):
    script = f'GIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec {REAL} "$@"'
    search(monkeypatch, stand_in(tmp_path / "bin", script))
    monkeypatch.chdir(shop)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    assert "safe.directory" in cli("impact", "--diff", "HEAD", status=1).err
    (tmp_path / "settings").write_text(f"[safe]\ndirectory = {shop}")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "settings"))
    cli("impact", "--diff", "HEAD")
