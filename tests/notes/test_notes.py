import json
import time

import pytest

from memo_plugin import MemoError
from tests.helpers import everything_in, repository


def texts(reply):
    return [note["text"] for note in reply["notes"]]


def test_a_note_is_found_by_a_question(remember, search):
    remember("staging deploys go through the release job", tags="ops, Deploy")
    remember("how do I name a branch")
    assert texts(search("how do I deploy to staging")) == [
        "staging deploys go through the release job"
    ]
    assert search(tags=["deploy"])["notes"][0]["tags"] == ["ops", "Deploy"]
    assert texts(search("staging", tags="other")) == []


def test_a_duplicate_returns_the_existing_note(remember, home):
    first, again = remember("walnut"), remember(" walnut ")
    assert again == first | {"duplicate": True}
    assert "duplicate" not in remember("walnut", cwd="/another/project")
    assert len((home / "notes.jsonl").read_text().splitlines()) == 2


def test_a_log_edited_by_hand_loses_nothing(remember, search, home, memo):
    edited = b'\xef\xbb\xbf{"text": "walnut one"}\r\n{broken\r\n\r\n{"text": "walnut two"}'
    (home / "notes.jsonl").write_bytes(edited)
    remember("walnut three")
    reply = search("walnut")
    assert sorted(texts(reply)) == ["walnut one", "walnut three", "walnut two"]
    assert "line 2" in reply["warnings"][0]
    assert (home / "notes.jsonl").read_bytes().startswith(edited)
    assert memo.call("memo_stats")["notes"] == 3


def test_a_newer_log_is_left_untouched(remember, home, memo):
    (home / "notes.jsonl").write_text('{"v": 99, "body": "walnut"}\n')
    with pytest.raises(MemoError, match="newer Memo"):
        remember("almond")
    assert (home / "notes.jsonl").read_text() == '{"v": 99, "body": "walnut"}\n'


def test_the_notes_of_dsh_memo_are_taken_over(memo, search, tmp_path, monkeypatch):
    theirs = tmp_path / "dsh" / "memo" / "notes.jsonl"
    theirs.parent.mkdir(parents=True)
    line = json.dumps({"time": 1_778_248_560_000, "text": "walnut queue", "tags": ["q"]}) + "\n"
    theirs.write_text(line)
    monkeypatch.setenv("DSH_HOME", str(tmp_path / "dsh"))
    memo.sync()
    memo.sync()
    (note,) = search("walnut", cwd="/any/project")["notes"]
    assert (note["time"], note["tags"]) == (1_778_248_560_000, ["q"])
    assert theirs.read_text() == line


def test_no_file_holds_a_secret(load, remember, search, home):
    key = "sk-" + "Zq7" * 14
    sentence = f"the walnut key is {key} and token = settings.token stays"
    remember(sentence, tags=[key])
    load(a=[{"text": sentence, "title": f"About {key}"}])
    load(cut=[{"text": sentence, "title": sentence[:30]}])
    reply = search("walnut stays")
    expected = "the walnut key is [redacted] and token = settings.token stays"
    assert texts(reply) == [expected]
    assert reply["sessions"][0]["snippet"] == expected
    stored = everything_in(home)
    assert b"settings.token" in stored
    assert b"zq7zq7" not in stored


@pytest.mark.parametrize("about", ["a.py::f", "a.py:f", "a.f", "f"])
@pytest.mark.parametrize("indexed", [True, False])
def test_a_note_about_a_symbol_goes_stale(remember, search, tmp_path, monkeypatch, about, indexed):
    shop = repository(tmp_path / "shop")
    (shop / "a.py").write_text("def f():\n    return 1\n")
    if not indexed:
        monkeypatch.setattr("memo_plugin.notes.views._INDEX_SECONDS", 0)
        monkeypatch.setattr(
            "memo_plugin.code.worktree.workspace.Workspace._turn", lambda self: time.sleep(0.01)
        )
    assert "warnings" not in remember("walnut", about=about, cwd=shop)
    assert "stale" not in search(cwd=shop)["notes"][0]
    (shop / "a.py").write_text("def f():\n    return 2\n")
    assert search(cwd=shop)["notes"][0]["staleReason"] == "f has changed in a.py"
