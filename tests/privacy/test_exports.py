"""An export carries what was withheld and hidden, and is restored whole however it is given."""

import json
import os
import threading

import pytest

from bench.transcripts import START, ClaudeCode
from tests.helpers import everything_in
from tests.privacy.histories import HOSTS, Rollout

hosts = pytest.mark.parametrize("host", HOSTS)


@pytest.fixture
def new(tmp_path):
    return tmp_path / "new"


@pytest.fixture
def there(cli, new):
    return lambda *argv: cli(*argv, "--home", new)


@pytest.fixture
def carry(cli, there, tmp_path):
    def carry():
        cli("export", path := tmp_path / "export.jsonl")
        return there("import", path, "--json").json()

    return carry


def said(run):
    lines = map(json.loads, run("export").out.splitlines())
    return sorted((one["type"], one["text"]) for one in lines if one.get("text"))


def pause_between(home, start, end):
    home.mkdir(exist_ok=True)
    (home / "withheld.json").write_text(json.dumps({"pauses": [[start, end]]}))


@hosts
@pytest.mark.parametrize("how", ["pause", "session", "visit", "purge"])
@pytest.mark.parametrize("read_before", [True, False])
def test_what_was_withheld_stays_out_of_the_new_home(
    host, how, read_before, cli, there, carry, home, new
):
    session = host.begin("s", "/shop", START).say("walnut").at(START + 100_000).move("/medlar")
    session.say("quince").run("make quince", "no quince", 1)
    session.at(START + 300_000).move("/shop").say("pecan").summarise("On quince").entitle("Quince")
    session.fork("fork").say("hazel").summarise("Still quince")
    if read_before:
        there("sync")
    if how == "pause":
        pause_between(home, START + 100_000, START + 200_000)
    else:
        chosen = {"session": ["s"], "visit": ["--project", "/medlar"]}
        cli(*(["purge"] if how == "purge" else ["forget", "--erase", *chosen[how]]), "--yes")
    assert ("erased" in carry()) == read_before
    assert said(there) == said(cli)
    assert b"quince" not in everything_in(new)
    assert "erased" not in carry()


def test_an_import_takes_nothing_of_the_new_homes_own(cli, there, carry, home, new, monkeypatch):
    pause_between(home, START, START + 60_000)
    cli("purge", "--yes")
    cli("pause")
    cli("export", path := new.with_name("paused.jsonl"))
    own = ClaudeCode("own", "/shop", time=START).turn("walnut")
    there("sync")
    ClaudeCode("unread", "/shop", time=START + 100_000).turn("pecan")
    there("import", path)
    own.path.write_bytes(b"\n" + own.path.read_bytes())
    there("remember", "not paused")
    there("export", path)
    third = lambda *argv: cli(*argv, "--home", new.with_name("third"))  # noqa: E731
    third("import", path)
    assert {"walnut", "pecan", "not paused"} <= {text for _, text in said(third)}


def test_a_turn_is_restored_though_its_copy_was_withheld(cli, there, carry, home):
    pause_between(home, START + 100_000, START + 200_000)
    original = Rollout.begin("s", "/shop", START).say("walnut")
    cli("sync")
    original.at(START + 100_000).fork("fork")
    original.clear()
    carry()
    assert ("message", "walnut") in said(there)


def test_a_second_import_carries_hiding_erasing_and_uses(cli, there, carry, new, tmp_path):
    def note(text, *more):
        return cli("remember", text, *more, "--json").json()["note"]["id"]

    def found(run):
        reply = run("search", "walnut", "--json").json()
        return [len(reply.get(kind, ())) for kind in ("sessions", "notes", "documents")]

    ClaudeCode("s", os.getcwd()).turn("walnut")
    hidden, erased = note("walnut hidden"), note("quince", "--replaces", note("walnut replaced"))
    note("walnut used")
    (tmp_path / "guide.md").write_text("walnut")
    [added] = cli("add", tmp_path / "guide.md", "--json").json()["documents"]
    carry()
    assert found(there) == [1, 3, 1]
    for name in ("s", hidden, added["documentId"]):
        cli("forget", name)
    cli("forget", "--erase", erased, "--yes")
    for _ in range(5):
        found(cli)
    carry()
    carry()
    uses = [one.get("uses") for one in map(json.loads, there("export").out.splitlines())]
    assert 5 in uses
    assert found(there) == [0, 1, 0]
    assert b"quince" not in everything_in(new)
    there("forget", "--undo", "s")
    assert found(there)[0] == 1


def test_a_note_that_an_erased_one_replaced_stays_replaced(cli, there, carry):
    old = cli("remember", "walnut", "--json").json()["note"]["id"]
    name = cli("remember", "quince", "--replaces", old, "--json").json()["note"]["id"]
    cli("forget", "--erase", name, "--yes")
    carry()
    assert there("search", "walnut", "--json").json()["notes"] == []


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_piped_export_is_restored_whole(encoding, cli, there, tmp_path):
    log = ClaudeCode("s", "/shop").turn("walnut 胡桃 " * 2000)
    cli("forget", "s")
    cli("remember", "a note")
    export = cli("export").out
    log.path.unlink()
    os.mkfifo(pipe := tmp_path / "pipe")

    def trickle(data):
        with pipe.open("wb", buffering=0) as file:
            for at in range(0, len(data), 7):
                file.write(data[at : at + 7])

    (writer := threading.Thread(target=trickle, args=[export.encode(encoding)])).start()
    assert there("import", pipe, "--json").json()["bad"] == 0
    writer.join()
    assert there("export").out == export
