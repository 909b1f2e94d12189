"""Every spelling of a remote gives one identity, and no two remotes share one."""

import os
import subprocess
from pathlib import Path

import pytest

from memo_plugin.store import git_config
from memo_plugin.store.repositories import live_identity, remote_identity
from tests.helpers import git, repository

AZURE = "https://acme@dev.azure.com/acme/My%20Store/_git/shop"
PLAIN = "https://forge.test/acme/shop"


def write(name, text):
    (path := Path.home() / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("https://github.com/a/b", "ssh://git@ssh.github.com:443/a/b.git"),
        ("https://www.github.com/a/b", "git@github.com:a/b"),
        ("https://gitlab.com/a/b/c", "ssh://git@altssh.gitlab.com:443/a/b/c.git"),
        ("https://bitbucket.org/a/b", "ssh://git@altssh.bitbucket.org:443/a/b.git"),
        (AZURE, "git@ssh.dev.azure.com:v3/acme/My%20Store/shop"),
        (AZURE, "acme@vs-ssh.visualstudio.com:v3/acme/My%20Store/shop"),
        (AZURE, "https://acme.visualstudio.com/DefaultCollection/My%20Store/_git/shop"),
        ("https://dev.azure.com/acme/_git/shop", "git@ssh.dev.azure.com:v3/acme/shop/shop"),
        ("https://forge.test/scm/KEY/shop.git", "ssh://git@forge.test:7999/key/shop.git"),
        ("https://forge.test/bitbucket/scm/~ann/shop.git", "git@forge.test:~ann/shop.git"),
    ],
)
def test_a_forges_spellings_are_one(one, other):
    assert remote_identity(one) == remote_identity(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("https://gitlab.com/scm/a/b", "https://gitlab.com/a/b"),
        ("https://forge.test/scm/shop", "https://forge.test/shop"),
        (AZURE, "git@ssh.dev.azure.com:v3/acme/Other/shop"),
        (AZURE, "https://other.visualstudio.com/My%20Store/_git/shop"),
    ],
)
def test_other_repositories_stay_apart(one, other):
    assert remote_identity(one) != remote_identity(other)


@pytest.mark.parametrize(
    "config",
    [
        "Host other\n HostName no.test\nHost a work\n HostName forge.test\nHost *\n HostName x",
        'host = "WORK" # mine\r\n\thostname=Forge.Test\r\n',
        "Host w* !work\n HostName no.test\nHost wor?\n HostName forge.test",
        "Match exec true\n HostName no.test\nMatch originalhost a,work\n HostName forge.test",
        "Include config\nInclude more/*.conf",
    ],
)
def test_an_ssh_alias_stands_for_its_host(config):
    write(".ssh/config", config)
    write(".ssh/more/a.conf", "Host work\n HostName forge.test")
    assert remote_identity("git@work:acme/shop") == remote_identity(PLAIN)
    assert remote_identity("ssh://work/acme/shop") == remote_identity(PLAIN)
    assert remote_identity("https://work/acme/shop") != remote_identity(PLAIN)


@pytest.mark.parametrize("route", ["10.0.0.5", "ssh.%h", "localhost"])
def test_a_route_to_a_server_does_not_rename_it(route):
    write(".ssh/config", f"Host forge.test\n HostName {route}")
    assert remote_identity("git@forge.test:acme/shop") == remote_identity(PLAIN)


def test_a_mirror_of_a_public_forge_changes_nothing():
    before = remote_identity("https://github.com/a/b")
    write(".gitconfig", '[url "https://mirror.test/hub/"]\ninsteadOf = https://github.com/')
    assert remote_identity("https://github.com/a/b") == before


RULE = '[url "git@no.test:"]\n insteadOf = f\n[URL "git@work:acme/"]\n\tInsteadOf = "f:" ; mine\n'


@pytest.mark.parametrize(
    "where", ["global", "xdg", "named", "include", "gitdir", "own", "variables"]
)
def test_instead_of_is_followed_wherever_git_finds_it(where, tmp_path, monkeypatch):
    git(shop := repository(tmp_path / "shop"), "remote", "add", "origin", "f:shop")
    git(shop, "config", "core.sshCommand", f"ssh -F {write('ssh', 'HostName forge.test')}")
    assert live_identity(str(shop)) != remote_identity(PLAIN)
    rule = write({"global": ".gitconfig", "xdg": ".config/git/config"}.get(where, "rule"), RULE)
    if where == "named":
        monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(rule))
    elif where == "include":
        write(".gitconfig", "[include]\npath = rule")
    elif where == "gitdir":
        write("no", '[url "git@no.test:"]\ninsteadOf = f:s')
        write(".gitconfig", '[includeIf "gitdir:shop/"]path=~/rule\n[includeIf "gitdir:m/"]path=no')
    elif where == "own":
        git(shop, "config", "url.git@work:acme/.insteadOf", "f:")
    elif where == "variables":
        given = {"COUNT": "1", "KEY_0": "url.git@work:acme/.insteadOf", "VALUE_0": "f:"}
        for name, value in given.items():
            monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    asked = subprocess.check_output(["git", "remote", "get-url", "origin"], cwd=shop, text=True)
    assert asked == "git@work:acme/shop\n"
    monkeypatch.delattr(subprocess, "Popen")
    assert live_identity(str(shop)) == remote_identity(PLAIN)


def test_settings_are_read_as_git_reads_them(monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    write(
        ".gitconfig", '# [x] y = z\n[A "B.\\"c"] Key = "a # b"\\\nc ;d\n[e.F]\ng=C:\\\\x\r\nh =\n'
    )
    listed = subprocess.check_output(["git", "config", "--global", "--list"], text=True)
    assert [f"{key}={value}" for key, value in git_config.entries(None)] == listed.splitlines()


@pytest.mark.skipif(os.name == "nt", reason="needs a named pipe")
def test_settings_that_never_end_are_not_waited_for():
    write(".gitconfig", "[include]\npath = .gitconfig\npath = pipe")
    os.mkfifo(Path.home() / "pipe")
    assert remote_identity(PLAIN) == remote_identity("forge.test:acme/shop")
