"""A private span is masked wherever it is repeated, and nothing that is stored gives it away."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from bench.transcripts import START
from memo_plugin import Memo
from memo_plugin.hosts.readers.conversation import checksum
from memo_plugin.model import Message
from memo_plugin.notes import log
from memo_plugin.sessions.ingest import masking
from memo_plugin.store.records import digest
from tests.helpers import FakeHost, everything_in
from tests.privacy.histories import HOSTS

hosts = pytest.mark.parametrize("host", HOSTS)
NAME = "Wilhelmina Quaintance"


def repeat(session, name=NAME):
    session.say("go on", f"I looked for {name} among the walnuts.")
    session.run(f"grep '{name}' orders.csv", f"KeyError: no customer {name.split()[1]}", 1)
    session.run(f'git commit -m "Refund {name}"', f"[main 1a2b3c4] Refund {name}", 0)
    return session.edit(f"/shop/{name.replace(' ', '_')}.txt").entitle(f"On {name}")


def texts(cli, session):
    lines = map(json.loads, cli("export").out.splitlines())
    return [one["text"] for one in lines if "seq" in one and one["session"] == session]


@hosts
@pytest.mark.parametrize("where", ["same", "fork", "spawn"])
@pytest.mark.parametrize("later", [True, False])
def test_a_repetition_is_masked(host, where, later, cli, home):
    session = host.begin("s", "/shop", START).say(f"find <private>{NAME}</private>").say("thanks")
    if where != "same":
        session = getattr(session, where)("heir").say("hello")
    if later:
        cli("sync")
    repeat(session)
    said = texts(cli, session.name)
    assert "I looked for [private] among the walnuts." in said
    assert "grep '[private]' orders.csv" in said and "1a2b3c4 Refund [private]" in said
    assert b"quaintance" not in everything_in(home) and b"wilhelmina" not in everything_in(home)


@hosts
def test_a_span_said_during_a_pause_is_masked_in_a_later_subagent(host, cli, home):
    home.mkdir()
    (home / "withheld.json").write_text(json.dumps({"pauses": [[START, START + 60_000]]}))
    parent = host.begin("s", "/shop", START).say(f"find <private>{NAME}</private>")
    cli("sync")
    agent = repeat(parent.at(START + 100_000).spawn("agent"))
    assert "I looked for [private] among the walnuts." in texts(cli, agent.name)


@hosts
def test_other_sessions_and_earlier_turns_keep_the_word(host, cli):
    host.begin("s", "/shop", START).say("quince jam").say("<private>quince</private>", "quince")
    host.begin("other", "/shop", START + 60_000).say("quince tart")
    assert texts(cli, "s") == ["quince jam", "Done.", "[private]", "[private]"]
    assert texts(cli, "other")[0] == "quince tart"


def read_again(cli, home):
    with closing(sqlite3.connect(home / "archive.db")) as archive, archive:
        archive.execute("UPDATE logs SET reader = 0")
    cli("sync")


@hosts
def test_a_repetition_stays_masked_when_the_span_is_in_no_log(host, cli, home):
    parent = host.begin("s", "/shop", START).say(f"find <private>{NAME}</private>")
    agent = parent.spawn("agent").say("go", f"I found {NAME}.")
    agent.run(f"grep '{NAME}' orders.csv", f"KeyError: {NAME}", 1)
    before = texts(cli, agent.name)
    parent.delete()
    read_again(cli, home)
    assert texts(cli, agent.name) == before
    assert b"quaintance" not in everything_in(home)


@hosts
def test_repetitions_that_were_stored_are_masked_at_the_next_reading(host, cli, home, monkeypatch):
    repeat(host.begin("s", "/shop", START).say(f"find <private>{NAME}</private>"))
    with monkeypatch.context() as older:
        older.setattr(masking, "learn", lambda *_: None)
        before = texts(cli, "s")
    assert b"quaintance" in everything_in(home)
    read_again(cli, home)
    assert texts(cli, "s") == [text.replace(NAME, "[private]") for text in before]
    assert b"quaintance" not in everything_in(home)


def hashes(home):
    """All that the archive holds, but for what tells only of the files' sizes and times."""
    queries = ["keys, data FROM blocks", "* FROM actions", "* FROM withheld_marks"]
    with closing(sqlite3.connect(home / "archive.db")) as archive:
        return [archive.execute(f"SELECT {query}").fetchall() for query in queries]


@hosts
def test_what_is_stored_is_the_same_whatever_the_span_says(host, cli, home):
    session = host.begin("s", "/shop", START).say(f"find <private>{NAME}</private>")
    session.say("again", f"It is {NAME}.").run(f"grep '{NAME}' a", f"KeyError: {NAME}", 1)
    session.run(f'git commit -m "Refund {NAME}"', f"[main 1a2b3c4] Refund {NAME}", 0)
    first = cli("export").out, hashes(home)
    shutil.rmtree(home)
    session.reword(NAME, "Marguerite Vandermeer")
    assert (cli("export").out, hashes(home)) == first


@hosts
def test_no_cursor_points_at_the_end_of_withheld_text(host, cli, home):
    def cursors():
        cli("sync")
        with closing(sqlite3.connect(home / "archive.db")) as archive:
            return archive.execute("SELECT cursor FROM logs").fetchall()

    session = host.begin("s", "/shop", START).say("hello")
    before = cursors()
    session.say("the code is <private>482913</private>")
    assert cursors() == before
    session.say("thanks")
    assert cursors() != before
    assert len(texts(cli, "s")) == 6


def test_imported_messages_that_differ_only_in_a_secret_are_both_kept(load, cli):
    said = [{"text": f"<private>{code}</private>", "role": "user", "time": 5} for code in (17, 28)]
    assert [load(s=said)["messages"] for _ in range(2)] == [2, 0]


def test_a_mark_made_of_a_text_does_not_outlive_its_erasure(memo, cli, home):
    host = FakeHost(memo._engine)
    said = Message(role="user", text="quince", time=5, mark="user 5 quince")
    host.logs = {"s": [said]}
    memo.sync()
    cli("forget", "--erase", "s", "--yes")
    host.logs["copy"] = [said]
    assert memo.sync()["messages"] == 0
    assert digest("fake user 5 quince") not in (home / "archive.db").read_bytes()


def test_redacting_again_takes_the_keys_that_the_secret_made(memo, cli, home):
    text, host = "the code is acme4829", FakeHost(memo._engine)
    name = f"user:5:{checksum(text)}"
    host.logs = {"s": [Message(role="user", text=text, time=5, id=name, mark=name)]}
    memo.sync()
    raw = [digest(f"id {name}").hex(), digest(f"fake {name}").hex()]
    assert all(one in cli("export").out for one in raw)
    (home / "config.toml").write_text("redact_patterns = ['acme\\d+']")
    cli("redact")
    assert not any(one in cli("export").out for one in raw)
    host.logs["s"].append(Message(role="user", text="more", time=6))
    memo.sync()
    assert texts(cli, "s") == ["the code is [redacted]", "more"]


def test_the_id_of_a_note_written_by_hand_does_not_follow_from_its_secret(cli, home):
    def exported(*lines):
        (home / "notes.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
        return [json.loads(line) for line in cli("export").out.splitlines()[1:]]

    home.mkdir()
    one, other = ({"time": 5, "text": f"the code is <private>{n}</private>"} for n in (17, 28))
    assert exported(one) == exported(other)
    assert len(exported(one, other)) == 2
    # An older Memo hid it under the id of its whole text.
    assert exported(one, {"hide": log._derived_id(5, None, one["text"])})[0]["hidden"]


def dsh_notes(tmp_path, monkeypatch, *texts):
    theirs = tmp_path / "dsh" / "memo" / "notes.jsonl"
    theirs.parent.mkdir(parents=True, exist_ok=True)
    theirs.write_text("".join(json.dumps({"time": 5, "text": text}) + "\n" for text in texts))
    monkeypatch.setenv("DSH_HOME", str(tmp_path / "dsh"))


def test_the_ids_of_dsh_notes_do_not_follow_from_their_texts(tmp_path, monkeypatch):
    def ids(*texts):
        dsh_notes(tmp_path, monkeypatch, *texts)
        with Memo(tmp_path / texts[0]) as memo:
            memo.sync()
            return list(memo._engine.notebook.read().by_id)

    first = ids("walnut", "pecan")
    assert len(first) == 2 and first == ids("hazel", "almond")


def test_dsh_notes_with_former_ids_come_neither_twice_nor_back(
    cli, memo, home, tmp_path, monkeypatch
):
    texts = "the code is <private>17</private>", "walnut", "erased"
    masked, plain, erased = (log._derived_id(5, None, text) for text in texts)
    stored = {masked: "the code is [private]", plain: "walnut", erased: "erased"}
    lines = [{"id": id, "time": 5, "text": text} for id, text in stored.items()]
    (home / "notes.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    cli("forget", erased, "--erase", "--yes")
    (tmp_path / "old.jsonl").write_text(cli("export").out)
    dsh_notes(tmp_path, monkeypatch, *texts)
    memo.sync()
    renamed, kept = memo._engine.notebook.read().all
    assert (renamed.text, kept.id) == (stored[masked], plain)
    assert masked.encode() not in everything_in(home)
    cli("forget", renamed.id, "--erase", "--yes")
    memo.sync()
    cli("import", tmp_path / "old.jsonl")
    assert list(memo._engine.notebook.read().by_id) == [plain]
