"""Every home that a release wrote must open whole. Never change or remove one in ``homes/``.

To add one for a new format, run ``python -m tests.store.test_old_homes NUMBER``.
"""

import itertools
import json
import os
import shutil
import signal
import sqlite3
import sys
import tarfile
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import msgspec
import pytest
import zstandard

from memo_plugin import Memo, MemoError
from memo_plugin.index.folder import Index
from memo_plugin.index.texts import Document
from memo_plugin.model import Action, Caller, Message, Transcript
from memo_plugin.privacy import erasure, pauses
from memo_plugin.sessions.ingest.arrival import Arrival
from memo_plugin.sessions.ingest.importer import Import
from memo_plugin.store.archive import Writer
from memo_plugin.store.database import Database
from memo_plugin.store.migrations import MIGRATIONS
from memo_plugin.text import redact
from tests.helpers import everything_in, give_up_root, in_child

HOMES = Path(__file__).parents[1] / "homes"
FORMATS = (1, 2, 3, 4)
#: The first redaction rules missed it, and today's know it by its name.
SECRET = "zq7xk2vb9wm4hd8rt3np"
PLANTED = f" API_KEY_ACME={SECRET}"
REDACTED = " API_KEY_ACME=[redacted]"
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
    memo._engine.add_document(Caller(cwd="/shop", now=now), RUNBOOK, "Runbook", None)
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


formats = pytest.mark.parametrize("number", FORMATS)
forking = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


def unpack(number, folder):
    with tarfile.open(HOMES / f"{number}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return Path(folder, "home")


def sql(home, query):
    with closing(sqlite3.connect(home / "archive.db")) as archive:
        return archive.execute(query).fetchall()


def plant_note(home):
    note = {"v": 1, "id": "n1", "time": MAY_8, "project": None, "author": "agent"}
    with (home / "notes.jsonl").open("a") as notes:
        print(json.dumps(note | {"text": f"quince{PLANTED}"}), file=notes)


def plant(number, folder):
    """Under the old rules, with the secret in a prompt, title, command and note, and the index."""
    home, documents = unpack(number, folder), []
    with closing(sqlite3.connect(home / "archive.db")) as archive, archive:
        for doc, session, data in archive.execute(
            "SELECT doc, session, data FROM blocks"
        ).fetchall():
            block = msgspec.msgpack.decode(zstandard.decompress(data))
            for at, message in enumerate(block, doc):
                message[3] += PLANTED if session == 1 and message[0] < 1 else ""
                documents.append(Document(at, session, *message[:4]))
            data = zstandard.compress(msgspec.msgpack.encode(block))
            archive.execute("UPDATE blocks SET data = ? WHERE doc = ?", (data, doc))
        labels = "UPDATE sessions SET title = title || :1, opening = opening || :1 WHERE number = 1"
        archive.execute(labels, {"1": PLANTED})
        if number > 1:
            archive.execute("UPDATE actions SET text = text || ? WHERE text = 'make'", (PLANTED,))
        archive.execute("UPDATE meta SET value = 1 WHERE key = 'redaction'")
    plant_note(home)
    meta = dict(sql(home, "SELECT * FROM meta"))
    shutil.rmtree(home / "index")
    (home / "locks").mkdir()
    Index(home / "index", meta["owner"], home / "locks").append(lambda _: (meta["next"], documents))
    assert SECRET.encode() in everything_in(home)
    return home


def check_whole(memo, number, ending=""):
    """``ending`` follows the title and the prompt of the session ``ledger``."""
    replies = []

    def call(tool, **arguments):
        replies.append(memo.call(f"memo_{tool}", arguments, cwd="/shop"))
        return replies[-1]

    (hit,) = call("search", query="postgres")["sessions"]
    assert (hit["title"], hit["seq"], hit["time"]) == (f"Ledger{ending}", 1, MAY_8 + 1)
    assert hit["replacedNotes"]
    for name, tail in (("ledger", ending), ("cache", "")):
        texts = [said["text"] for said in call("read", sessionId=name)["messages"]]
        assert texts == [SAID[name][0] + tail, *SAID[name][1:]]
    assert call("search", query="缓存")["sessions"][0]["sessionId"] == "cache"
    if number >= 2:
        hit = call("search", query=ERROR)["sessions"][0]
        assert hit["fix"]["files"] == ["tax.py"] and f"make{ending}" in str(hit)
        assert call("search", query=LINE)["sessions"][0]["edited"] == "tax.py"
    if number >= 3:
        check_references(call)
    (note,) = call("search", query="polling")["notes"]
    assert (note["kind"], note["tags"], note["about"]) == ("decision", ["pay"], ["bills"])
    trail = [step["text"] for step in call("read", noteId=note["id"])["trail"]]
    assert trail == ["billing uses polling", "billing uses webhooks"]
    planted = [note["text"] for note in call("search", query="quince").get("notes", ())]
    assert planted == ([f"quince{ending}"] if ending else [])
    reply = call("search", query="walnut")
    assert (reply["confidence"], reply.get("warnings")) == ("none", None)
    assert len(call("search")["sessions"]) == (2 if number == 1 else 3)
    assert not any(SECRET in str(reply) or "indexing" in reply for reply in replies)
    assert call("search", query=SECRET)["sessions"] == []


def test_each_format_has_a_home_and_the_newest_is_todays(tmp_path):
    assert {path.name for path in HOMES.iterdir()} == {f"{number}.tar.xz" for number in FORMATS}
    homes = [unpack(number, tmp_path / str(number)) for number in FORMATS]
    versions = [sql(home, "PRAGMA user_version")[0][0] for home in homes]
    assert versions == [1, 3, 5, len(MIGRATIONS)]


@formats
@pytest.mark.parametrize("keep_index", [True, False])
def test_an_old_home_opens_whole(number, keep_index, tmp_path):
    home = unpack(number, tmp_path)
    if not keep_index:
        shutil.rmtree(home / "index")
    with Memo(home) as memo:
        check_whole(memo, number)
        again = memo.import_sessions(write_history(tmp_path / "history.jsonl"))
        assert (again["messages"], again["withheld"]) == (0, 1)
        paused = write_history(tmp_path / "paused.jsonl", {"p": ["walnut"]}, MAY_8 + 3 * 86_400_000)
        assert memo.import_sessions(paused)["withheld"] == 1
        check_whole(memo, number)


@formats
def test_opening_redacts_old_text_once(number, tmp_path, monkeypatch):
    home = plant(number, tmp_path)
    Memo(home).close()
    assert SECRET.encode() not in everything_in(home)
    monkeypatch.delattr(Database, "writing")
    with Memo(home) as memo:
        check_whole(memo, number, REDACTED)


def test_old_notes_and_their_pages_are_redacted_in_a_home_without_sessions(tmp_path, monkeypatch):
    home, vault = tmp_path / "home", tmp_path / "vault"
    Memo(home).close()
    (home / "config.toml").write_text(f"vault = {json.dumps(str(vault))}")
    with monkeypatch.context() as older:
        older.setattr(redact, "VERSION", 1)
        older.setattr("memo_plugin.notes.log.sanitize", lambda text, patterns=(): text)
        with Memo(home) as memo:
            plant_note(home)
            memo._engine.context().keep_vault()
    (page,) = vault.rglob("*.md")
    assert SECRET in page.name and SECRET in page.read_text()
    Memo(home).close()
    (page,) = vault.rglob("*.md")
    assert "quince" in page.name and SECRET not in page.name + page.read_text()
    assert SECRET.encode() not in everything_in(home)


def test_old_text_is_redacted_by_the_users_patterns_too(tmp_path):
    home = unpack(1, tmp_path)
    (home / "config.toml").write_text('redact_patterns = ["serial[a-z]+"]')
    with Memo(home) as memo:
        _, answer = memo.call("memo_read", {"sessionId": "ledger"}, cwd="/shop")["messages"]
    assert answer["text"] == "Postgres, for [redacted] transactions."
    assert b"serializable" not in everything_in(home)


def open_and_die(home, fatal):
    """Be killed before one of the commits, the vacuum or the purge of the index."""
    steps = itertools.count(1)

    def mortal(step):
        def run(*arguments):
            if next(steps) == fatal:
                os.kill(os.getpid(), signal.SIGKILL)
            return step(*arguments)

        return run

    for owner, name in ((Writer, "finish"), (Database, "scrub"), (Index, "purge")):
        setattr(owner, name, mortal(getattr(owner, name)))
    Memo(home).close()
    return "survived"


@formats
@forking
def test_a_killed_redaction_is_completed_by_the_next_start(number, tmp_path):
    secret_left = []
    for fatal in itertools.count(1):
        home = plant(number, tmp_path / str(fatal))
        if in_child(partial(open_and_die, home, fatal)):
            break
        secret_left.append(SECRET.encode() in everything_in(home))
        with Memo(home) as memo:
            assert SECRET.encode() not in everything_in(home)
            check_whole(memo, number, REDACTED)
    assert secret_left.count(True) >= 4 and not secret_left[-1]


@formats
@forking
@pytest.mark.parametrize("planted", [False, True])
def test_a_read_only_old_home_opens_whole_and_shows_no_secret(number, planted, tmp_path):
    with Memo(unpack(number, tmp_path)) as memo:
        check_whole(memo, number)  # imports what the calls need, while that can be read
    # Not under tmp_path, whose ancestors let no other user through.
    with tempfile.TemporaryDirectory() as folder:
        home = (plant if planted else unpack)(number, folder)
        history = write_history(Path(folder, "history.jsonl"), {"new": ["hazel"]})
        for part in [home.parent, *home.parent.rglob("*")]:
            part.chmod(0o555 if part.is_dir() else 0o444)
        before = {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}

        def work():
            if not give_up_root(folder):
                return False
            with Memo(home) as memo:
                check_whole(memo, number, REDACTED if planted else "")
                with pytest.raises(MemoError, match="Nothing stored is lost"):
                    memo.import_sessions(history)
            return True

        if not in_child(work):
            pytest.skip("root ignores permissions, and cannot become another user here")
        assert {path: path.read_bytes() for path in home.rglob("*") if path.is_file()} == before


def test_old_text_is_not_shown_if_damage_stops_its_redaction(tmp_path):
    home = plant(3, tmp_path)
    with closing(sqlite3.connect(home / "archive.db")) as archive, archive:
        archive.execute("UPDATE blocks SET data = x'00' WHERE session = 1 AND first < 0")
    with Memo(home) as memo, pytest.raises(MemoError, match="could not be redacted"):
        memo.call("memo_read", {"sessionId": "ledger"}, cwd="/shop")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        make(Path(scratch))
        with tarfile.open(HOMES / f"{sys.argv[1]}.tar.xz", "x:xz") as packing:
            packing.add(Path(scratch, "home"), "home")
