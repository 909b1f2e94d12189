# ruff: noqa: F401, F811
"""What was withheld stays away, and all else stays, through restores, departures and upgrades."""

import json
import subprocess
from pathlib import Path

import pytest

from memo_plugin.team import sync as syncing
from tests.helpers import git
from tests.projects.earlier import earlier
from tests.team.members import BOTH, invite, owner, pair, sync


@pytest.fixture
def backup(postgres, owner, tmp_path):
    """Dumps the database, and returns the function that restores it."""

    def run(program, *arguments):
        subprocess.run([postgres.binaries / program, "-d", owner, *arguments], check=True)

    def backup(*options):
        run("pg_dump", "-Fc", "-n", "memo", "-f", tmp_path / "backup", *options)
        return lambda: run("pg_restore", "--clean", tmp_path / "backup")

    return backup


def take_back(ann, how):
    if how == "exclude":
        (ann.home / "config.toml").write_text(f"excluded_projects = ['{ann.clone}']")
    elif how in ("unshare", "leave"):
        ann.run("team", how)
    else:
        for name in ("talk", ann.id):
            ann.run("forget", name, *(["--erase", "--yes"] if how == "erase" else []))


@pytest.mark.parametrize("how", ["erase", "hide", "exclude", "unshare", "invited again"])
def test_a_restored_server_hears_again_from_the_author(pair, backup, invite, owner, cli, how):
    ann, bo = pair
    bo.note("Walnut of Bo")
    bo.sync()
    restore = backup()
    take_back(ann, how)
    ann.sync()
    restore()
    if how == "invited again":
        ann.run("team", "join", cli("team", "invite", owner, "shop", "ann").out.strip())
    ann.sync()
    (cy := invite("cy")).share()
    bo.sync()
    assert cy.finds("walnut") == [("bo", "Walnut of Bo")]
    assert bo.finds("walnut") == [(None, "Walnut of Bo")]


@pytest.mark.parametrize("how", ["erase", "leave", "remove"])
def test_a_restored_server_hears_again_from_a_colleague(pair, backup, invite, owner, cli, how):
    ann, bo = pair
    restore = backup()
    if how == "remove":
        cli("team", "remove", owner, "shop", "ann")
    else:
        take_back(ann, how)
        ann.run("sync")
    bo.note("Walnut after the backup")
    bo.sync()
    for _ in range(2):
        restore()
        bo.sync()
    (cy := invite("cy")).share()
    assert cy.finds("walnut") == [("bo", "Walnut after the backup")]
    assert not bo.holds("retry twice") and len(bo.finds("walnut")) == 1


def test_a_restore_is_noticed_after_a_sync_that_only_sent(pair, backup, monkeypatch):
    ann, bo = pair
    restore = backup()
    take_back(ann, "erase")
    with monkeypatch.context() as cut:
        cut.setattr(syncing.Exchange, "_receive", lambda *_: None)
        ann.sync()
    restore()
    sync(ann, bo)
    assert bo.finds("walnut") == []


def test_init_puts_back_the_rights_that_a_restore_lost(pair, backup, owner, cli):
    ann, bo = pair
    backup("--no-acl")()
    assert "memo team init" in ann.sync(status=1).err
    cli("team", "init", owner, "--name", "shop")
    sync(ann, bo)
    assert bo.finds("walnut") == BOTH


def test_an_erasure_gets_through_after_the_remote_has_changed(pair):
    ann, bo = pair
    git(ann.clone, "remote", "set-url", "origin", "https://example.test/other/secret.git")
    ann.note("Walnut of another repository")
    ann.run("forget", "talk", "--erase", "--yes")
    sync(ann, bo)
    assert bo.finds("walnut") == BOTH[1:]


@pytest.mark.parametrize("how", ["leave", "unshare"])
def test_one_home_leaves_and_what_the_other_shares_stays(pair, how):
    ann, bo = pair
    laptop = ann.second_home()
    laptop.said(talk=["The walnut queue is durable"])
    laptop.note("Walnut of the laptop")
    laptop.share()
    laptop.run("team", how)
    sync(ann, bo)
    assert bo.finds("walnut") == BOTH
    assert ann.sync().json()["sent"] == 0


def test_a_members_other_home_sends_nothing_that_was_erased_or_paused(pair):
    ann, bo = pair
    ann.run("pause")
    ann.run("resume")
    [(start, end)] = json.loads((ann.home / "withheld.json").read_text())["pauses"]
    later = ["Walnut before", "Walnut in the pause"]
    ann.said(time=start - 1, later=later)
    laptop = ann.second_home()
    laptop.said(talk=["The walnut queue is durable"])
    laptop.said(time=start - 1, later=later)
    laptop.said(time=start, own=["Walnut on the laptop meanwhile"])
    note = json.loads((ann.home / "notes.jsonl").read_text()) | {"project": str(laptop.clone)}
    (laptop.home / "notes.jsonl").write_text(json.dumps(note))
    take_back(ann, "erase")
    ann.run("team", "leave")
    laptop.share()
    bo.sync()
    assert start < end and [text for _, text in bo.finds("walnut")] == [
        "Walnut before",
        "Walnut on the laptop meanwhile",
    ]
    assert laptop.messages() == 4 and laptop.sync().json()["sent"] == 0


@pytest.mark.parametrize("how", ["remove", "leave", "unshare"])
@pytest.mark.parametrize("last", ["Walnut jobs retry twice", "Never retry"])
def test_a_trail_keeps_one_current_note_when_a_member_goes(pair, invite, owner, cli, how, last):
    ann, bo = pair
    bo.note("Retry thrice", "--replaces", *bo.notes().values())
    sync(bo, ann)
    if last == "Never retry":
        ann.note(last, "--replaces", *ann.notes().values())
        sync(ann, bo)
    if how == "remove":
        cli("team", "remove", owner, "shop", "bo")
    else:
        bo.run("team", how)
        assert list(bo.notes()) == ["Retry thrice"]
    sync(ann, ann)
    (cy := invite("cy")).share()
    assert list(ann.notes()) == list(cy.notes()) == [last]
    ann.note("Retry once", "--replaces", *ann.notes().values())
    sync(ann, cy)
    assert list(ann.notes()) == list(cy.notes()) == ["Retry once"]


def test_a_project_shared_under_an_alias_joins_the_others(invite):
    (Path.home() / ".ssh").mkdir()
    (Path.home() / ".ssh/config").write_text("Host work\nHostName example.test")
    everyone = ann, bo, cy = [invite(name) for name in ("ann", "bo", "cy")]
    with earlier(*(one.home for one in everyone)):
        for one in (ann, bo):
            git(one.clone, "remote", "set-url", "origin", "git@work:acme/shop")
        ann.said(talk=["Walnut talk"])
        for text in ("Walnut old", "Walnut erased"):
            ann.note(text)
        cy.note("Walnut of Cy")
        for one in everyone:
            one.share()
        bo.note("Walnut new", "--replaces", bo.notes()["Walnut old"])
        [hit] = bo.run("search", "walnut", "--json").json()["sessions"]
        for name in (hit["sessionId"], bo.notes()["Walnut erased"]):
            bo.run("forget", name, "--erase", "--yes")
        bo.sync()
        assert list(cy.notes()) == ["Walnut of Cy"]
    sync(*everyone, *everyone)
    assert set(ann.notes()) == set(cy.notes()) == {"Walnut new", "Walnut erased", "Walnut of Cy"}
    assert ("ann", "Walnut talk") in cy.finds("talk")
    bo.run("team", "unshare")
    bo.share()
    assert set(bo.notes()) == {"Walnut new", "Walnut of Cy"} and bo.finds("talk") == []


def test_a_trail_that_an_older_home_left_without_a_current_note_is_mended(pair, owner, cli):
    ann, bo = pair
    bo.note("Retry thrice", "--replaces", *bo.notes().values())
    sync(bo, ann)
    cli("team", "remove", owner, "shop", "bo")
    ann.sync()
    for name, now, then in (
        ("notes.jsonl", ',"withdrawn":true', ""),
        ("team/membership.json", '"v":2', '"v":1'),
    ):
        (ann.home / name).write_text((ann.home / name).read_text().replace(now, then))
    assert ann.notes() == {}
    ann.sync()
    assert list(ann.notes()) == ["Walnut jobs retry twice"]
