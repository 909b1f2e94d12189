"""Every home that a release wrote must open whole. Never change or remove one in ``homes/``.

To add one for a new format, run ``python tests/test_released_homes.py NAME``.
"""

import json
import shutil
import sys
import tarfile
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import pytest

from memo_plugin import Memo
from memo_plugin.model import Action, Caller, Message, Transcript
from memo_plugin.sessions.arrival import Arrival
from memo_plugin.sessions.importer import Import
from memo_plugin.upkeep import additions, erasure, pauses

HOMES = Path(__file__).with_name("homes")
MAY_8 = 1_778_248_560_000
ERROR, LINE = "NameError: rate is not defined", "rate = lookup(country, STANDARD)"
RUNBOOK = "# Restarting\n\nDrain the flywheel first.\n\n# Backups\n\nThey run nightly."
SAID = {
    "ledger": ["Which store for the ledger?", "Postgres, for serializable transactions."],
    "cache": ["我们决定把缓存过期时间改成十分钟"],
    "hidden": ["walnut hidden"],
    "erased": ["walnut erased"],
}


def write_history(path, said=SAID, time=MAY_8):
    rows = (
        {"session": name, "role": ("user", "assistant")[seq], "text": text, "time": time + seq}
        | {"cwd": "/shop", "title": name.title()}
        for name, texts in said.items()
        for seq, text in enumerate(texts)
    )
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def add_work(memo):
    """Homes have had this since format 2."""
    failed = Action(kind="command", id="a", time=MAY_8, command="make", exit=2, output=ERROR)
    edit = Action(kind="edit", id="b", time=MAY_8 + 1, path="/shop/tax.py", new=LINE)
    passed = Action(kind="command", id="c", time=MAY_8 + 2, command="make", exit=0)
    said = [Message(role="user", time=MAY_8, text="Mend the build")]
    work = Transcript(session="work", cwd="/shop", messages=said, actions=[failed, edit, passed])
    taking = Import(memo._engine.history, memo._engine.settings)
    taking.add(Arrival("codex", work, memo._engine.settings))
    taking.finish()


def add_references(memo, now):
    """Homes have had a document, and a note with links, an expiry and evidence, since format 3."""
    additions.add(memo._engine.context(Caller(cwd="/shop", now=now)), RUNBOOK, "Runbook", None)
    reason = memo.call("memo_remember", {"text": "auditors visit yearly"}, cwd="/shop", now=now)
    note = {"text": "keep invoices sealed", "expires": "2099-01-01T12:00:00Z"}
    note |= {"links": f"because:{reason['note']['id']}", "evidence": "ledger:1"}
    memo.call("memo_remember", note, cwd="/shop", now=now)


def check_references(call):
    (hit,) = call("search", query="flywheel", kind="documents")["documents"]
    assert (hit["title"], hit["heading"]) == ("Runbook", "Restarting")
    parts = call("read", documentId=hit["documentId"])["parts"]
    assert [part["text"] for part in parts] == ["Drain the flywheel first.", "They run nightly."]
    (note,) = call("search", query="invoices sealed")["notes"]
    assert (note["expires"], note["evidence"]) == ("2099-01-01", "ledger:1")
    (link,) = call("read", noteId=note["id"])["links"]
    assert (link["type"], link["text"]) == ("because", "auditors visit yearly")


def make(folder):
    def on(day):
        return datetime(2026, 5, day, tzinfo=UTC)

    with Memo(folder / "home") as memo:
        memo.import_sessions(write_history(folder / "history.jsonl"))
        add_work(memo)
        note = {"text": "billing uses polling", "kind": "decision", "tags": "pay", "about": "bills"}
        old = memo.call("memo_remember", note, cwd="/shop", session_id="ledger", now=on(9))
        note = {"text": "billing uses webhooks", "replaces": old["note"]["id"]}
        memo.call("memo_remember", note, cwd="/shop", now=on(10))
        note = memo.call("memo_remember", {"text": "walnut note", "scope": "global"}, now=on(10))
        memo.call("memo_forget", {"noteId": note["note"]["id"]}, now=on(10))
        memo.call("memo_forget", {"sessionId": "hidden"}, cwd="/shop")
        add_references(memo, on(10))
        context = memo._engine.context(Caller(cwd="/shop", now=on(11), author="person"))
        erasure.erase(context, erasure.select_one(context, "erased"))
        pauses.pause(context)
        pauses.resume(memo._engine.context(Caller(cwd="/shop", now=on(12))))
    shutil.rmtree(folder / "home" / "locks")


@pytest.mark.parametrize("keep_index", [True, False])
@pytest.mark.parametrize("packed", sorted(HOMES.glob("*.tar.xz")), ids=lambda path: path.name)
def test_a_released_home_opens_whole(packed, keep_index, tmp_path):
    with tarfile.open(packed) as archive:
        archive.extractall(tmp_path, filter="data")
    if not keep_index:
        shutil.rmtree(tmp_path / "home" / "index")
    with Memo(tmp_path / "home") as memo:

        def call(tool, **arguments):
            return memo.call(f"memo_{tool}", arguments, cwd="/shop")

        (hit,) = call("search", query="postgres")["sessions"]
        assert (hit["title"], hit["seq"], hit["time"]) == ("Ledger", 1, MAY_8 + 1)
        assert hit["replacedNotes"]
        for name in ("ledger", "cache"):
            assert [said["text"] for said in call("read", sessionId=name)["messages"]] == SAID[name]
        assert call("search", query="缓存")["sessions"][0]["sessionId"] == "cache"
        if packed.name != "1.tar.xz":
            assert call("search", query=ERROR)["sessions"][0]["fix"]["files"] == ["tax.py"]
            assert call("search", query=LINE)["sessions"][0]["edited"] == "tax.py"
        if int(packed.name.partition(".")[0]) >= 3:
            check_references(call)
        (note,) = call("search", query="polling")["notes"]
        assert (note["kind"], note["tags"], note["about"]) == ("decision", ["pay"], ["bills"])
        trail = [step["text"] for step in call("read", noteId=note["id"])["trail"]]
        assert trail == ["billing uses polling", "billing uses webhooks"]
        again = memo.import_sessions(write_history(tmp_path / "history.jsonl"))
        assert (again["messages"], again["withheld"]) == (0, 1)
        paused = write_history(tmp_path / "paused.jsonl", {"p": ["walnut"]}, MAY_8 + 3 * 86_400_000)
        assert memo.import_sessions(paused)["withheld"] == 1
        reply = call("search", query="walnut")
        assert (reply["confidence"], reply.get("warnings")) == ("none", None)


def test_there_is_a_released_home():
    assert list(HOMES.glob("*.tar.xz"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        make(Path(scratch))
        with tarfile.open(HOMES / f"{sys.argv[1]}.tar.xz", "x:xz") as packing:
            packing.add(Path(scratch, "home"), "home")
