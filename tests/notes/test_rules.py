"""``memo rules``: what is proposed, and what becomes of a proposal."""

import json
import os
import sys

import pytest

from tests.helpers import repository

FIRST = "Always write the failing test first."
STASH = "Don't use git stash in this checkout."
DAY = 86_400_000


@pytest.fixture
def project(load, tmp_path, monkeypatch):
    shop = repository(tmp_path / "shop")
    monkeypatch.chdir(shop)
    pasted = "Why is this red?\n```\nYou must never use the cache here.\n```\n> Always use tabs."
    talks = {
        "cart": [f"The cart drops coupons. {FIRST} {STASH}", "Always keep the reply short."],
        "tax": ["please write the failing test first", "Done.", pasted],
        "roof": ["What is the total of an empty cart?", "Zero.", "以后提交之前一定要先跑测试。"],
    }
    for days, (name, talk) in enumerate(talks.items()):
        load(cwd=str(shop), time=1_778_248_560_000 + days * DAY, **{name: talk})
    load(cwd=str(repository(tmp_path / "other")), other=["Never use semicolons in the docs."])
    return shop


@pytest.fixture
def proposed(cli):
    return lambda: {one["text"]: one for one in json.loads(cli("rules", "--json").out)["rules"]}


def test_the_persons_own_rules_are_listed_once(project, proposed, cli):
    found = proposed()
    assert set(found) == {FIRST, STASH, "以后提交之前一定要先跑测试。"}
    assert (found[FIRST]["sessions"], found[FIRST]["evidence"]) == (2, ["cart:0", "tax:0"])
    lines = cli("rules").out.splitlines()
    assert len(lines) == 3 and any("2 sessions like it" in one and FIRST in one for one in lines)


def test_a_rule_and_its_reversal_are_not_counted_as_one(project, load, proposed):
    load(cwd=str(project), later=["Please use git stash in this checkout."])
    assert proposed()[STASH]["sessions"] == 1


def test_no_agent_hears_of_a_rule_until_it_is_kept(project, proposed, cli, memo):
    def notes():
        asked = (("memo_search", "query"), ("memo_context", "task"))
        replies = (memo.call(tool, {key: "failing test first"}, cwd=project) for tool, key in asked)
        return [(one["text"], one["kind"]) for reply in replies for one in reply.get("notes", ())]

    name = proposed()[FIRST]["id"]
    assert notes() == [] and cli("notes").out == "No notes.\n"
    note = json.loads(cli("rules", "--keep", name, "--json").out)["note"]
    assert (note["author"], note["evidence"]) == ("person", "cart:0")
    assert notes() == [(FIRST, "preference")] * 2
    assert FIRST not in proposed() and STASH in proposed()
    assert "No rule" in cli("rules", "--keep", name, status=1).err


def test_what_is_settled_stays_so_when_it_is_said_again(project, proposed, cli, load, remember):
    cli("rules", "--dismiss", proposed()[STASH]["id"])
    remember("Write a failing test before the fix", cwd=project, evidence="cart:0")
    load(cwd=str(project), again=["Never use git stash in a checkout, please."])
    assert list(proposed()) == ["以后提交之前一定要先跑测试。"]


def test_a_hidden_session_proposes_nothing(project, proposed, memo):
    memo.call("memo_forget", {"sessionId": "cart"}, cwd=project)
    assert STASH not in proposed() and FIRST not in proposed()


def test_a_rule_that_could_not_be_saved_is_still_proposed(project, proposed, cli):
    cli("pause")
    assert "paused" in cli("rules", "--keep", proposed()[FIRST]["id"], status=1).err
    assert FIRST in proposed()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_one_key_keeps_a_rule(project, proposed, cli, home):
    import pty
    import subprocess

    first, _, third = proposed()
    near, far = pty.openpty()
    words = [sys.executable, "-m", "memo_plugin", "rules", "--home", str(home)]
    with subprocess.Popen(words, stdin=far, stdout=far, stderr=far) as process:
        os.close(far)
        steps = (
            ("quit", "1"),
            ("quit", "r"),
            ("back", "2"),
            ("back): ", "Reworded\n"),
            ("quit", "q"),
        )
        for awaited, typed in steps:
            screen = b""
            while awaited.encode() not in screen:
                screen += os.read(near, 4096)
            os.write(near, typed.encode())
    os.close(near)
    kept = json.loads(cli("notes", "--json").out)["notes"]
    assert process.returncode == 0 and {note["text"] for note in kept} == {first, "Reworded"}
    assert list(proposed()) == [third]
