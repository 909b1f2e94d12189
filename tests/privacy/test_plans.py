"""An erasure takes what its preview lists, and nothing else."""

import json
import re

import pytest

from bench.transcripts import START, ClaudeCode
from memo_plugin.app import Engine
from memo_plugin.cli import calls
from memo_plugin.privacy import erasure
from tests.helpers import everything_in, git, repository
from tests.privacy.histories import HOSTS

hosts = pytest.mark.parametrize("host", HOSTS)


def stored(cli):
    """By session, its lines of an export."""
    found = {}
    for line in map(json.loads, cli("export").out.splitlines()):
        if line["type"] in ("session", "message", "action"):
            found.setdefault(line["session"], []).append(line)
    return found


def erase(cli, *arguments):
    """Returns the sessions that were listed, which must be all that changed."""
    before = stored(cli)
    listed = set(
        re.findall(r"(?m)^  session (\S+): ", cli("forget", "--erase", *arguments, "--yes").out)
    )
    after = stored(cli)
    assert {name for name in before if before[name] != after.get(name)} == listed
    return listed


@hosts
@pytest.mark.parametrize("outer_is_repository", [True, False])
def test_a_project_below_the_erased_one_stays(
    host, outer_is_repository, cli, tmp_path, monkeypatch
):
    outer = tmp_path / "outer"
    repository(outer) if outer_is_repository else outer.mkdir()
    old = repository(outer / "old")
    host.begin("chat", outer, START).say("quince")
    host.begin("work", old, START).say("walnut").edit(old / "a.py").run(f"ls {outer}/x", "gone", 1)
    monkeypatch.chdir(old)
    cli("sync")
    cli("remember", "the walnut note")
    monkeypatch.chdir(tmp_path)
    cli("relink", old, kiln := old.rename(outer / "kiln"))
    assert erase(cli, "--project", outer) == {"chat"}
    host.begin("late", old, START).say("walnut again")
    monkeypatch.chdir(kiln)
    found = cli("search", "walnut", "--json").json()
    assert (len(found["sessions"]), len(found["notes"])) == (2, 1)


@pytest.mark.parametrize("name", ["acme", "../kiln/acme/deep", "file.txt"])
def test_a_folder_that_is_not_there_is_an_error(name, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(kiln := repository(tmp_path / "kiln"))
    (kiln / "file.txt").touch()
    ClaudeCode("s", kiln).turn("walnut").edit(kiln / "acme" / "deep" / "a.py")
    assert (
        "Nothing is remembered"
        in cli("forget", "--erase", "--project", name, "--yes", status=1).err
    )
    assert list(stored(cli)) == ["s"]


@hosts
def test_of_a_visitor_only_the_visit_and_its_retellings_go(host, cli, home, tmp_path):
    kiln, medlar = repository(tmp_path / "kiln"), repository(tmp_path / "medlar")
    session = host.begin("s", kiln, START).say("walnut").summarise("About almonds")
    session.move(medlar).say("quince").edit(medlar / "quince.py").run("make quince", "no", 1)
    session.move(kiln).say("pecan").summarise("About quince").entitle("On quince")
    session.fork("fork").say("hazel").summarise("Still quince")
    host.begin("editor", kiln, START).say("chestnut").edit(medlar / "quince.py").edit(kiln / "a.py")
    host.begin("bystander", kiln, START).say("hello").summarise("About hello")
    cli("export", before := tmp_path / "before.jsonl")
    assert erase(cli, "--project", medlar) == {"s", "fork", "editor"}
    session.say("cashew")
    cli("import", before)
    left = json.dumps(stored(cli))
    assert all(one in left for one in ("walnut", "almonds", "pecan", "hazel", "cashew", "a.py"))
    assert b"quince" not in everything_in(home) and b"medlar" not in everything_in(home)


@pytest.mark.parametrize("kind", ["clone", "worktree"])
def test_an_edit_in_another_tree_of_the_project_goes_too(kind, cli, home, tmp_path):
    kiln, other = repository(tmp_path / "kiln"), tmp_path / "other"
    git(kiln, *(["clone", "-q", kiln] if kind == "clone" else ["worktree", "add", "-q"]), other)
    ClaudeCode("own", kiln).turn("hello")
    ClaudeCode("editor", "/shop").turn("walnut").edit(other / "quince.py")
    assert erase(cli, "--project", kiln) == {"own", "editor"}
    assert b"walnut" in everything_in(home) and b"quince" not in everything_in(home)


def test_a_subfolder_stands_for_its_whole_project(cli, tmp_path):
    (inner := repository(tmp_path / "kiln") / "src").mkdir()
    ClaudeCode("editor", inner.parent).turn("quince").edit(inner / "a.py")
    ClaudeCode("other", inner.parent).turn("quince")
    assert erase(cli, "--project", inner) == {"editor", "other"}


def test_an_imported_visit_stays_erased(load, cli, tmp_path):
    said = [{"text": "walnut", "cwd": "/kiln"}, {"text": "quince", "cwd": "/medlar"}]
    load(s=said)
    assert erase(cli, "--project", "/medlar") == {"s"}
    assert load(s=said)["withheld"] == 1
    assert [line["text"] for line in stored(cli)["s"][1:]] == ["walnut"]


@hosts
def test_a_subagent_in_another_project_keeps_its_own_work(host, cli, tmp_path):
    parent = host.begin("parent", "/medlar", START).say("quince")
    agent = parent.spawn("agent").move("/kiln").say("find the quince", "walnut")
    assert erase(cli, "--project", "/medlar") == {"parent", agent.name}
    agent.say("more quince", "pecan")
    said = [line["text"] for line in stored(cli)[agent.name] if "seq" in line]
    assert said == ["walnut", "pecan"]


@pytest.mark.parametrize("new_ids", [True, False])
def test_erasing_a_copy_leaves_its_original_whole(new_ids, cli, home, tmp_path):
    original = ClaudeCode("orig", "/shop").turn("walnut")
    copy = original.fork("copy", new_ids=new_ids).turn("quince")
    aside = copy.path.rename(tmp_path / "aside")
    original.time += 60_000
    original.turn("pecan")
    cli("sync")
    original.path.unlink()
    aside.rename(copy.path)
    assert erase(cli, "copy") == {"copy"}
    copy.turn("quince again")
    cli("export", saved := tmp_path / "export.jsonl")
    assert b"quince" not in everything_in(home)
    assert cli("import", saved, "--json", "--home", tmp_path / "new").json()["messages"] == 4
    assert erase(cli, "orig") == {"orig"}
    copy.fork("again", new_ids=new_ids).turn("hazel")
    assert "walnut" not in json.dumps(stored(cli))


@hosts
def test_a_fork_that_loses_its_summary_is_listed(host, cli):
    original = host.begin("orig", "/shop", START).say("quince")
    original.fork("told").say("walnut").summarise("About quince")
    original.fork("silent").say("pecan")
    assert erase(cli, "orig") == {"orig", "told"}


@pytest.mark.parametrize("everything", [True, False])
def test_what_arrives_after_the_preview_stays(everything, cli, home, tmp_path, monkeypatch):
    monkeypatch.chdir(kiln := repository(tmp_path / "kiln"))
    ClaudeCode("listed", kiln).turn("quince")
    cli("remember", "quince")
    cli("sync")
    with Engine(home) as engine:
        context = engine.context(calls.person())
        plan = (
            erasure.select_everything(context)
            if everything
            else erasure.select_project(context, str(kiln))
        )
        ClaudeCode("later", kiln, time=plan.time + 1).turn("walnut")
        cli("remember", "walnut")
        cli("sync")
        erasure.erase(engine.context(calls.person()), plan)
    found = cli("search", "walnut", "--json").json()
    assert (len(found["sessions"]), len(found["notes"])) == (1, 1)
    assert b"quince" not in everything_in(home)


def test_the_next_process_finishes_a_partial_erasure(load, cli, home, monkeypatch):
    load(s=[{"text": "walnut", "cwd": "/kiln"}, {"text": "quince", "cwd": "/medlar"}])
    with monkeypatch.context() as killed:
        killed.setattr(erasure, "finish", lambda *_: None)
        cli("forget", "--erase", "--project", "/medlar", "--yes")
    assert b"quince" in everything_in(home)
    cli("sync")
    assert b"walnut" in everything_in(home)
    assert b"quince" not in everything_in(home) and b"medlar" not in everything_in(home)
