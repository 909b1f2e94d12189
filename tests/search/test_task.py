"""``memo_context``: what it gathers for a task, and how it keeps to its size."""

import json
import threading
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from memo_plugin import MemoError
from memo_plugin.app import Engine
from memo_plugin.arguments import declarations
from memo_plugin.code.worktree import entries
from tests.code import conftest as code_fixtures
from tests.code.projects import Project, paths
from tests.helpers import everything_in, git

project, shop = code_fixtures.project, code_fixtures.shop

TASK = "Lower the rate for one country"


def context(project, task=TASK, **arguments):
    return project.call("memo_context", task=task, **arguments)


def test_the_code_its_tests_and_the_size(shop):
    reply = context(shop, "Let checkout() take a coupon")
    assert reply["code"][0] == {
        "path": "shop/cart.py",
        "line": 12,
        "symbol": "checkout",
        "level": "full",
        "text": "def checkout():\n    return Cart().total()",
    }
    assert paths(reply["tests"]) == ["tests/test_cart.py"]
    assert (reply["size"], reply["omitted"]) == ("small", {})


@pytest.mark.parametrize(("users", "size"), [(4, "medium"), (12, "large")])
def test_the_size_grows_with_the_users(shop, users, size):
    shop.write({f"u{n}.py": "from shop.tax import rate\nrate(1)\n" for n in range(users)})
    assert context(shop, "Round `rate`")["size"] == size


def test_a_file_without_a_grammar_is_shown_at_its_line(shop):
    shop.write({"deploy.ini": "[web]\nport = 80\nreplicas = 2\n"})
    reply = context(shop, "More replicas")
    assert [(one["path"], one["line"]) for one in reply["code"]] == [("deploy.ini", 3)]
    assert reply["size"] == "unknown"


def test_a_like_commit_leads_to_a_file_without_the_words(shop):
    shop.write({"shop/tax.py": "def other(): pass\n"})
    git(shop.root, "commit", "-qam", "Follow the chancellor")
    assert context(shop, "Obey the chancellor")["code"][0]["path"] == "shop/tax.py"


def test_notes_apply_by_words_or_by_code_while_they_are_current(shop, home):
    old = shop.note([], "Each country has one rate")
    shop.note([], "A country may have two rates", replaces=old["id"])
    shop.note(["shop/tax.py"], "Ask the lawyers first", kind="constraint")
    shop.note([], "Lunch is at noon")
    lapsing = {"text": "The rate is frozen", "project": str(shop.root.resolve())}
    lapsing["expires"] = (datetime.now() - timedelta(days=2)).isoformat()
    with (home / "notes.jsonl").open("a") as log:
        print(json.dumps(lapsing), file=log)
    texts = [note["text"] for note in context(shop)["notes"]]
    assert texts == ["Ask the lawyers first", "A country may have two rates"]


def test_the_calling_session_is_left_out_and_nothing_is_tallied(shop, load, home):
    load(shop.root, earlier=["The rate differs by country."], own=[TASK])
    reply = context(shop, f"{TASK} zanzibar", session_id="own")
    assert [hit["sessionId"] for hit in reply["sessions"]] == ["earlier"]
    assert b"zanzibar" not in everything_in(home)


def test_every_size_is_kept_and_what_is_missing_is_counted(shop, load):
    body = """    print("税率", "quoted")\n""" * 15
    shop.write({f"m{n}.py": f"def country_rate_{n}():\n{body}" for n in range(8)})
    shop.note([], "The rate of a country. " * 30)
    load(shop.root, earlier=["The rate differs by country."])
    whole, levels = context(shop, maxChars=40_000), set()
    assert whole["omitted"] == {}
    for chars in range(500, 6000, 450):
        reply = context(shop, maxChars=chars)
        assert len(json.dumps(reply, ensure_ascii=False)) <= chars
        for name in ("notes", "sessions", "code", "tests"):
            assert len(reply[name]) + reply["omitted"].get(name, 0) == len(whole[name])
        levels |= {one["level"] for one in reply["code"] if one["path"] == "m0.py"}
    assert levels == {"full", "signature"}


def test_secrets_and_private_spans_are_neither_shown_nor_stored(shop, home):
    key = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    text = f"replicas = 2\ntoken = {key}\n<private>quokka</private>\n"
    shop.write({"deploy.ini": text, ".env": "replicas=wombat\n"})
    reply = context(shop, "More replicas")
    assert paths(reply["code"]) == ["deploy.ini"]
    seen = (json.dumps(reply).encode() + everything_in(home)).lower()
    assert not [word for word in (key.lower(), "quokka", "wombat") if word.encode() in seen]


def test_an_excluded_folder_gives_a_warning_and_no_code(shop, home):
    (home / "config.toml").write_text(f"excluded_projects = [{json.dumps(str(shop.root))}]")
    reply = context(shop)
    assert (reply["code"], reply["size"]) == ([], "unknown")
    assert "excluded_projects" in reply["warnings"][0]


def test_a_folder_outside_git(tmp_path, memo):
    folder = Project(tmp_path / "plain", memo).write({"tax.py": "def rate(): pass\n"})
    assert paths(context(folder)["code"]) == ["tax.py"]


@pytest.mark.parametrize("task", [" ", "x" * 100_001], ids=["empty", "long"])
def test_a_task_that_cannot_be_used(shop, task):
    with pytest.raises(MemoError, match="`task` is"):
        context(shop, task)


def test_the_command(shop, cli, monkeypatch):
    monkeypatch.chdir(shop.root)
    assert "shop/tax.py:1  rate" in cli("context", *TASK.split()).out


def test_the_seven_schemas_are_short(home):
    with Engine(home) as engine:
        declared = declarations(engine.tools.values())
    assert len(declared) == 7 and len(json.dumps(declared)) <= 7500


def test_an_unfinished_index_says_so(shop, monkeypatch):
    finish, examine = threading.Event(), entries.examine

    def stalled(*arguments):
        finish.wait(30)
        return examine(*arguments)

    monkeypatch.setattr(entries, "examine", stalled)
    monkeypatch.setattr("memo_plugin.code.checkout.AGENT_SECONDS", 0)
    shop.note([], "Each country has one rate")
    try:
        reply = context(shop)
    finally:
        finish.set()
    assert reply["indexing"] == {"indexed": 0, "total": 4}
    assert reply["size"] == "unknown" and len(reply["notes"]) == 1


def test_a_like_session_leads_to_the_file_that_it_edited(shop):
    edit = {"file_path": str(shop.root / "shop" / "tax.py"), "old_string": "1", "new_string": "2"}
    said = [
        ("user", "Follow the chancellor"),
        ("assistant", [{"type": "tool_use", "id": "t", "name": "Edit", "input": edit}]),
        ("user", [{"type": "tool_result", "tool_use_id": "t", "content": "Updated."}]),
    ]
    log = Path.home() / ".claude" / "projects" / "shop" / "budget.jsonl"
    log.parent.mkdir(parents=True)
    with log.open("w") as file:
        for seq, (role, content) in enumerate(said):
            row = {"type": role, "uuid": f"u{seq}", "sessionId": "budget", "cwd": str(shop.root)}
            row["timestamp"] = "2026-05-08T10:00:00Z"
            row["parentUuid"] = f"u{seq - 1}" if seq else None
            print(json.dumps(row | {"message": {"role": role, "content": content}}), file=file)
    shop.memo.sync()
    assert context(shop, "Obey the chancellor")["code"][0]["path"] == "shop/tax.py"
