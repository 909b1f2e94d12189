"""What was withheld stays out of forks, subagents, summaries and titles, in every host."""

import json
import sqlite3
import tarfile
import time
from contextlib import closing
from pathlib import Path

import pytest

from bench.transcripts import START, ClaudeCode, Codex
from tests.helpers import everything_in, repository
from tests.privacy.histories import HOSTS, Claude, Rollout

hosts = pytest.mark.parametrize("host", HOSTS)


def now():
    return int(time.time() * 1000)


def exclude(home, *folders):
    home.mkdir(exist_ok=True)
    (home / "config.toml").write_text(f"excluded_projects = {json.dumps(list(map(str, folders)))}")


def pause_between(home, start, end):
    home.mkdir(exist_ok=True)
    (home / "withheld.json").write_text(json.dumps({"pauses": [[start, end]]}))


@hosts
@pytest.mark.parametrize("heir", ["fork", "spawn"])
@pytest.mark.parametrize("how", ["paused", "private", "erased before", "erased after"])
def test_an_heir_retells_nothing(host, heir, how, cli, home):
    secret = "<private>quince</private>" if how == "private" else "quince"
    original = host.begin("orig", "/shop", START).say(f"the target is {secret}")
    if how == "paused":
        pause_between(home, START, START + 60_000)
    if how == "erased before":
        cli("forget", "--erase", "orig", "--yes")
    child = getattr(original.at(START + 100_000), heir)("child").at(START + 200_000)
    child.say("go on", "The walnut is done.").summarise("About quince").entitle("On quince")
    if how == "erased after":
        cli("forget", "--erase", "orig", "--yes")
    export = cli("export").out
    assert b"quince" not in everything_in(home)
    assert ("walnut" in export) == (heir == "fork" or not how.startswith("erased"))


@hosts
def test_what_came_before_the_secret_keeps_its_summaries(host, cli):
    original = host.begin("orig", "/shop", START).say("hello").summarise("About almonds")
    original.at(START + 100_000).fork("early").at(START + 900_000).summarise("About pecans")
    agent = original.at(START + 200_000).spawn("agent").say("Find the hazels")
    original.at(START + 300_000).say("<private>quince</private>")
    agent.at(START + 400_000).say("Now find the quince")
    export = cli("export").out
    assert "almonds" in export and "hazels" in export and "quince" not in export


@pytest.mark.parametrize("host", [Claude, Rollout])
@pytest.mark.parametrize("read_before", [True, False])
def test_erased_turns_stay_out_of_a_fork_whose_original_is_deleted(host, read_before, cli, home):
    original = host.begin("orig", "/shop", START).say("my diagnosis is quince")
    cli("sync")
    fork = original.fork("fork").say("the walnut queue")
    aside = fork.log.path.rename(home.parent / "aside")
    if read_before:
        fork.log.path.write_bytes(aside.read_bytes())
    cli("forget", "--erase", "orig", "--yes")
    original.delete()
    fork.log.path.unlink(missing_ok=True)
    moved = fork.log.path.parent.with_name("elsewhere")
    moved.mkdir()
    (moved / fork.log.path.name).write_bytes(b"\n" + aside.read_bytes())
    assert "walnut" in cli("export").out
    assert b"quince" not in everything_in(home)


def test_a_copy_that_names_no_original_is_erased_with_it(cli, home):
    original = ClaudeCode("orig", "/shop").turn("my diagnosis is quince")
    cli("sync")
    original.path.unlink()
    original.fork("copy", new_ids=False).turn("the walnut queue")
    cli("forget", "--erase", "orig", "--yes")
    assert "walnut" in cli("export").out
    assert b"quince" not in everything_in(home)


@hosts
def test_a_title_set_during_a_pause_is_not_stored(host, cli, home):
    session = host.begin("s", "/shop", now() - 60_000).say("hello").entitle("Walnut")
    cli("pause")
    session.at(now()).entitle("Quince")
    cli("sync")
    time.sleep(0.01)
    cli("resume")
    session.at(now() + 9000).say("again").entitle("Quince")
    assert cli("search", "-a", "hello", "--json").json()["sessions"]
    assert b"quince" not in everything_in(home)


@hosts
@pytest.mark.parametrize("activity", ["true", "false"])
@pytest.mark.parametrize("withheld_by", ["pause", "exclusion"])
def test_an_edit_alone_guards_the_summaries_after_it(host, activity, withheld_by, cli, home):
    exclude(home, "/client")
    with (home / "config.toml").open("a") as config:
        config.write(f"\nactivity = {activity}")
    pause_between(home, START + 100_000, START + 200_000)
    session = host.begin("s", "/shop", START).say("hello")
    if withheld_by == "pause":
        session.at(START + 150_000).edit("/shop/quince.py")
    else:
        session.edit("/client/quince.py")
    session.at(START + 300_000).say("again").summarise("I edited quince.py")
    assert cli("search", "-a", "again", "--json").json()["sessions"]
    assert b"quince" not in everything_in(home)


def test_a_summary_logged_as_a_reply_first_goes_with_the_summary(cli, home):
    log = Codex("s", "/shop").turn("<private>quince</private>").assistant("About quince")
    cli("sync")
    log.compact("About quince")
    cli("sync")
    assert b"quince" not in everything_in(home)


@hosts
def test_only_the_turns_in_an_excluded_folder_stay_out(host, cli, home, tmp_path):
    shop, client = repository(tmp_path / "shop"), repository(tmp_path / "medlar")
    exclude(home, client)
    session = host.begin("s", client, START).say("quince one").move(shop).say("walnut")
    session.edit(client / "quince.py").move(client).say("quince two")
    cli("sync")
    session.say("quince three").move(shop).say("almond").summarise("About quince")
    export = cli("export").out
    assert "walnut" in export and "almond" in export
    (home / "config.toml").unlink()
    assert b"quince" not in everything_in(home) and b"medlar" not in everything_in(home)


@hosts
def test_excluding_a_subfolder_hides_what_was_stored(host, cli, home, tmp_path, monkeypatch):
    shop = repository(tmp_path / "shop")
    (inner := shop / "medlar").mkdir()
    (inner / "deal.py").write_text("def quince():\n    pass\n")
    session = host.begin("s", inner, START).say("quince").move(shop).say("walnut")
    session.summarise("About quince").entitle("Quince").fork("fork").summarise("Still quince")
    monkeypatch.chdir(inner)
    cli("remember", "--kind", "decision", "the quince contract")
    monkeypatch.chdir(shop)

    def shown():
        commands = ["search quince", "search", "read s", "notes", "export", "stats", "projects"]
        commands += ["search --kind code quince"]
        # Each command is counted, and some show the counts.
        for counts in ("uses.log", "served.log"):
            (home / counts).unlink(missing_ok=True)
        return "".join(cli(*command.split()).out for command in commands).lower()

    before = shown()
    exclude(home, inner)
    assert "walnut" in shown() and "quince" not in shown() and "medlar" not in shown()
    exclude(home)
    assert shown() == before
    exclude(home, inner)
    assert "memo forget --erase --excluded" in cli("doctor").out
    cli("forget", "--erase", "--excluded", "--yes")
    assert "walnut" in shown()
    (home / "config.toml").unlink()
    assert b"quince" not in everything_in(home) and b"medlar" not in everything_in(home)


@hosts
def test_an_erased_project_leaves_no_name(host, cli, home, tmp_path, monkeypatch):
    (old := tmp_path / "before").mkdir()
    session = host.begin("s", old, START).say("hello").edit(old / "a.py")
    host.begin("other", "/shop", START).say("hello").edit(tmp_path / "medlar" / "a.py")
    monkeypatch.chdir(old)
    cli("remember", "a note")
    monkeypatch.chdir(tmp_path)
    cli("relink", old, old.rename(tmp_path / "medlar"))
    session.move(tmp_path / "medlar").say("again")
    cli("forget", "--erase", "--project", tmp_path / "medlar", "--yes")
    session.say("said before the erasure, and logged after it")
    assert cli("stats", "--json").json()["sessions"] == 1
    assert b"medlar" not in everything_in(home)


def test_an_export_escapes_control_characters(cli, tmp_path):
    text = "a \x9b2J b \u202e c \x7f 测"
    cli("remember", text)
    out = cli("export").out
    assert not set("\x9b\u202e\x7f") & set(out) and "测" in out
    assert json.loads(out.splitlines()[1])["text"] == text


def test_what_an_older_gate_let_through_is_not_shown(cli, home, tmp_path):
    """The home is of format 1, and comes with the hosts' logs and its export of that time.

    For each host it has the fork and the subagent of a session with a private span, which say
    "quince", and a session that says "medlar" in an excluded folder. One log has since lost its
    start. Two are gone, and one of those gave a key that the first redaction rules missed.
    """
    with tarfile.open(Path(__file__).with_name("leaky_home.tar.xz")) as packed:
        packed.extractall(tmp_path, filter="data")
    with closing(sqlite3.connect(home / "archive.db")) as archive, archive:
        for (folder,) in archive.execute("SELECT DISTINCT folder FROM logs").fetchall():
            here = str(Path(folder).expanduser().resolve())
            archive.execute("UPDATE logs SET folder = ? WHERE folder = ?", (here, folder))
    before = (tmp_path / "export.jsonl").read_text("utf-8")
    assert all(word in before for word in ("quince", "medlar", "Zq7x", "early chestnut"))

    def said(export):
        lines = map(json.loads, export.splitlines())
        return {(one["session"], one["seq"], one["text"]) for one in lines if "seq" in one}

    shown = cli("export").out
    assert not any(word in shown.lower() for word in ("quince", "medlar", "zq7x"))
    lost = said(before) - said(shown)
    assert all(text in ("quince", "medlar", "Done.") or "Zq7x" in text for *_, text in lost)
    assert not any(word in everything_in(home) for word in (b"quince", b"zq7x"))
    assert "--erase --excluded" in cli("doctor").out
    cli("forget", "--erase", "--excluded", "--yes")
    assert "to erase" not in cli("doctor").out
    assert b"medlar" not in everything_in(home)
