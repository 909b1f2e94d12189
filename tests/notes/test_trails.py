import json
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from memo_plugin import MemoError


def on(day):
    return datetime(2026, 5, day, tzinfo=UTC)


def texts(notes):
    return [note["text"] for note in notes]


@pytest.fixture
def billing(remember):
    """Polling, then webhooks, then polling again."""
    said = ["billing uses polling", "billing uses webhooks", "billing uses polling"]
    ids = [remember(said[0], kind="decision", about="billing.py", now=on(1))["note"]["id"]]
    for day, text in zip((10, 20), said[1:], strict=True):
        ids.append(remember(text, replaces=ids[-1], now=on(day))["note"]["id"])
    return ids


def test_a_trail_keeps_every_step(billing, memo, remember):
    remember("invoices are monthly", about=["Billing.py"])
    remember("unrelated", about="other.py")
    for note_id in billing:
        reply = memo.call("memo_read", {"noteId": note_id})
        assert [note["id"] for note in reply["trail"]] == billing
        assert [note.get("replacedBy") for note in reply["trail"]] == [*billing[1:], None]
        assert texts(reply["related"]) == ["invoices are monthly"]
    assert {(note["kind"], note["author"]) for note in reply["trail"]} == {("decision", "agent")}
    assert memo.call("memo_stats")["notes"] == 3


@pytest.mark.parametrize("query", ["billing", "webhooks", '"uses webhooks"', None])
def test_search_gives_the_current_note_alone(billing, search, query):
    assert [note["id"] for note in search(query)["notes"]] == billing[2:]


def test_until_gives_what_was_current_then(billing, search):
    (note,) = search("polling", until="2026-05-15")["notes"]
    assert (note["text"], note["replacedBy"]) == ("billing uses webhooks", billing[2])
    assert search("webhooks", until="2026-05-05")["notes"] == []


def test_a_bad_replacement_writes_nothing(billing, remember, home):
    before = (home / "notes.jsonl").read_bytes()
    for arguments, culprit in [
        ({"replaces": billing[0]}, f"already replaced. Replace {billing[2]}"),
        ({"replaces": "nope"}, "nope"),
        ({"replaces": billing[2], "cwd": "/elsewhere"}, "another project"),
        ({"kind": "rumour"}, "`kind`"),
        ({"about": ["x"] * 9 + [str(n) for n in range(30)]}, "`about`"),
    ]:
        with pytest.raises(MemoError, match=culprit):
            remember("billing uses carrier pigeons", **arguments)
    with pytest.raises(MemoError, match="4,000"):
        remember("x" * 4001)
    assert (home / "notes.jsonl").read_bytes() == before


def test_only_a_current_note_in_the_same_scope_is_a_duplicate(billing, remember):
    assert remember("billing uses polling")["note"]["id"] == billing[2]
    assert "duplicate" not in remember("billing uses polling", scope="global")
    reply = remember("billing uses webhooks")
    assert "duplicate" not in reply
    assert billing[2] in [note["id"] for note in reply["similar"]]
    assert "similar" not in remember("lunch is at noon")


def test_a_handoff_replaces_the_projects_last(remember, search):
    first = remember("next: write the parser", kind="handoff")["note"]
    remember("next: paint the shed", kind="handoff", cwd="/elsewhere")
    assert remember("next: test the parser", kind="handoff")["note"]["replaces"] == first["id"]
    assert texts(search("next")["notes"]) == ["next: test the parser"]
    assert texts(search("next", cwd="/elsewhere")["notes"]) == ["next: paint the shed"]


def test_a_hit_says_that_its_note_was_replaced(load, remember, search):
    load(s1=["let billing use polling"])
    old = remember("billing uses polling", session_id="s1")["note"]
    assert old["sessionId"] == "s1"
    assert "replacedNotes" not in search("polling")["sessions"][0]
    new = remember("billing uses webhooks", replaces=old["id"])["note"]
    marks = search("polling")["sessions"][0]["replacedNotes"]
    assert marks == [{"id": old["id"], "replacedBy": new["id"]}]


def test_a_long_trail_is_read_in_pages(remember, memo):
    ids = [None]
    for n in range(12):
        ids.append(remember(f"{n} " + "long " * 700, replaces=ids[-1])["note"]["id"])
    arguments, read = {"noteId": ids[1]}, []
    while arguments:
        reply = memo.call("memo_read", arguments)
        assert len(json.dumps(reply)) <= 8000
        read += [note["id"] for note in reply["trail"]]
        arguments = reply.get("next")
    assert read == ids[1:]


def test_a_loop_made_by_hand_still_has_a_current_note(home, search):
    lines = [{"id": "a", "replaces": "b", "text": "walnut a"}]
    lines += [{"id": "b", "replaces": "a", "text": "walnut b"}]
    (home / "notes.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert texts(search("walnut")["notes"]) == ["walnut b"]


WRITER = """
import sys
from memo_plugin import Memo
with Memo() as memo:
    for n in range(50):
        assert memo.call("memo_remember", {"text": f"note {sys.argv[1]} {n}"})["ok"]
"""
INDEXER = """
import json
from memo_plugin import Memo
with Memo() as memo:
    for n in range(30):
        with open("batch.jsonl", "w") as file:
            for m in range(200):
                print(json.dumps({"session": n, "role": "user", "text": f"walnut {m}"}), file=file)
        memo.import_sessions("batch.jsonl")
"""


def test_eight_processes_save_notes_while_a_ninth_indexes(home):
    scripts = [(WRITER, str(n)) for n in range(8)] + [(INDEXER, "")]
    running = [subprocess.Popen([sys.executable, "-c", *script]) for script in scripts]
    assert [process.wait() for process in running] == [0] * 9
    saved = texts(map(json.loads, (home / "notes.jsonl").read_text().splitlines()))
    assert sorted(saved) == sorted(f"note {w} {n}" for w in range(8) for n in range(50))
