import json
from datetime import UTC, datetime

import pytest

from memo_plugin import Memo, MemoError
from memo_plugin.model import Caller, Message
from memo_plugin.privacy import erasure, exports, hiding, pauses
from memo_plugin.projects import relinks
from memo_plugin.projects.holdings import Held
from tests.helpers import FakeHost, everything_in


@pytest.fixture
def engine(memo):
    return memo._engine


@pytest.fixture
def person(engine):
    def person(time=None):
        now = datetime.fromtimestamp(time / 1000, UTC) if time else datetime.now(UTC)
        return engine.context(Caller(cwd="/shop", now=now, author="person"))

    return person


def said(text, time=1000, role="user"):
    return Message(role=role, text=text, id=text, time=time)


def texts(reply):
    return [note["text"] for note in reply["notes"]]


def test_forgetting_hides_and_can_be_undone(load, memo, remember, search, person):
    load(a=["walnut"])
    old = remember("walnut is polled")["note"]["id"]
    new = remember("walnut is pushed", replaces=old)["note"]["id"]
    before = search("walnut")
    assert memo.call("memo_forget", {"noteId": new}) == {"ok": True}
    assert memo.call("memo_forget", {"sessionId": "a"}) == {"ok": True}
    load(a=["walnut", "more walnut"])
    assert search("walnut")["confidence"] == "none"
    for arguments in ({"sessionId": "a"}, {"noteId": new}):
        with pytest.raises(MemoError, match="is remembered"):
            memo.call("memo_read", arguments)
    for name in (new, "a"):
        hiding.restore(person(), name)
    assert search("walnut")["notes"] == before["notes"]
    assert search("walnut")["sessions"][0]["sessionId"] == "a"


@pytest.mark.parametrize("arguments", [{}, {"noteId": "x"}, {"sessionId": "x"}])
def test_forgetting_needs_a_known_id(memo, arguments):
    with pytest.raises(MemoError, match="'x' is remembered" if arguments else "needs either"):
        memo.call("memo_forget", arguments)


def test_an_erased_session_is_in_no_file_and_stays_out(engine, person, home, found, load):
    host = FakeHost(engine)
    host.logs = {f"s{n}": [said(f"almond {n} " * 300)] for n in range(30)}
    host.logs |= {"a": [said("zanzibar " * 5000)], "child": [said("zanzibar too")]}
    host.fields = {"a": {"title": "Quokka", "files": ["/shop/quokka.py"]}, "child": {"parent": "a"}}
    engine.sync()
    with Memo(home) as other:  # another process has it all open
        assert other.call("memo_search", {"query": "zanzibar"})["sessions"]
        assert b"zanzibar" in everything_in(home)
        erasure.erase(person(), erasure.select_one(person(), "a"))
        assert other.call("memo_search", {"query": "zanzibar"})["sessions"] == []
        host.logs["a"].append(said("zanzibar again", time=2**42))
        FakeHost(engine, version=2).logs = host.logs
        engine.sync()
        assert load(a=[{"text": "zanzibar", "source": "fake"}])["withheld"] == 1
        stored = everything_in(home)
    assert b"zanzibar" not in stored and b"quokka" not in stored
    assert len(found("almond", limit=50)) == 30


def test_erasing_a_note_revives_nothing(remember, person, search, home, memo):
    ids = [None]
    for text in ("walnut polled", "walnut zanzibar", "walnut pushed"):
        ids.append(remember(text, replaces=ids[-1], tags=text)["note"]["id"])
    erasure.erase(person(), erasure.select_one(person(), ids[2]))
    assert b"zanzibar" not in everything_in(home)
    trail = memo.call("memo_read", {"noteId": ids[1]})["trail"]
    assert [note["text"] for note in trail] == ["walnut polled", "walnut pushed"]
    erasure.erase(person(), erasure.select_one(person(), ids[3]))
    assert search("walnut") | {"limit": 0} == search("pecan") | {"limit": 0}


def test_erasing_a_project_covers_logs_not_yet_read(engine, person, remember, home, found):
    host = FakeHost(engine)
    host.logs = {"a": [said("zanzibar")], "b": [said("almond")]}
    host.fields = {name: {"cwd": "/shop"} for name in ("a", "late", "new")} | {"b": {"cwd": "/b"}}
    engine.sync()
    remember("zanzibar", cwd="/shop")
    erasure.erase(person(), erasure.select_project(person(), "/shop"))
    host.logs |= {"late": [said("zanzibar")], "new": [said("pecan", time=2**42)]}
    engine.sync()
    assert b"zanzibar" not in everything_in(home)
    assert set(found("almond pecan", scope="all")) == {"b", "new"}


def test_a_purge_is_not_undone_by_any_source(engine, person, home, search, tmp_path, monkeypatch):
    theirs = tmp_path / "dsh" / "memo" / "notes.jsonl"
    theirs.parent.mkdir(parents=True)
    theirs.write_text(json.dumps({"time": 1_700_000_000_000, "text": "zanzibar", "tags": []}))
    monkeypatch.setenv("DSH_HOME", str(tmp_path / "dsh"))
    host = FakeHost(engine)
    host.logs, host.fields = {"a": [said("zanzibar")]}, {"a": {"title": "Zanzibar plans"}}
    engine.sync()
    assert texts(search("zanzibar")) == ["zanzibar"]
    pauses.pause(person(2**42))
    pauses.resume(person(2**42 + 10))
    for _ in range(2):
        erasure.erase(person(), erasure.select_everything(person()))
    host.logs["a"] += [said("zanzibar", 2**42 + 5), said("pecan", 2**42 + 20)]
    host.logs["a"] += [said("zanzibar and pecan", 2**42 + 30, "summary")]
    engine.sync()
    assert b"zanzibar" not in everything_in(home)
    assert search("pecan")["sessions"][0]["snippet"] == "pecan"


def test_what_is_said_in_a_pause_is_never_stored(engine, person, home, memo, remember, search):
    host = FakeHost(engine)
    assert pauses.pause(person(2000)) and not pauses.pause(person(2500))
    host.logs = {"a": [said("before"), said("zanzibar", 3000)], "b": [said("zanzibar", 3000)]}
    engine.sync()
    with pytest.raises(MemoError, match="memo resume"):
        remember("zanzibar")
    assert "paused" in search("before")["warnings"][0]
    assert pauses.resume(person(4000))
    for name in "ab":
        host.logs[name] += [said("after", 5000), said("on zanzibar", 6000, "summary")]
        host.fields[name] = {"title": "Zanzibar"}
    engine.sync()
    messages = memo.call("memo_read", {"sessionId": "a"})["messages"]
    assert [message["text"] for message in messages] == ["before", "after"]
    assert b"zanzibar" not in everything_in(home)


def test_a_private_span_is_never_stored(load, remember, home, search):
    text = "walnut <private>zanzibar</private> almond"
    load(a=[{"text": text, "title": text}])
    remember(text)
    assert texts(search("almond")) == ["walnut [private] almond"]
    assert b"zanzibar" not in everything_in(home)


def test_an_excluded_project_is_neither_stored_nor_shown(load, remember, home, search):
    load(cwd="/secret/app", early=["walnut"])
    remember("walnut", cwd="/secret/app")
    (home / "config.toml").write_text('excluded_projects = ["/secret"]')
    load(cwd="/secret/app", late=["zanzibar"])
    load(cwd="/secretary", fine=["walnut"])
    with pytest.raises(MemoError, match="excluded_projects"):
        remember("zanzibar", cwd="/secret")
    reply = search("walnut", scope="all")
    assert ([hit["sessionId"] for hit in reply["sessions"]], reply["notes"]) == (["fine"], [])
    assert b"zanzibar" not in everything_in(home)


@pytest.mark.parametrize("tool", ["memo_search", "memo_read", "memo_forget"])
def test_the_settings_can_forbid_other_projects(load, memo, home, tool):
    load(cwd="/other", a=["walnut"])
    (home / "config.toml").write_text("allow_all_projects = false")
    with pytest.raises(MemoError, match="forbid"):
        memo.call(tool, {"sessionId": "a", "scope": "all"})


def test_stored_text_can_be_redacted_again(load, remember, home, person, memo, search):
    load(a=["hello", {"text": "walnut acmezq77x stays", "title": "On acmezq77x"}], b=["acmezq77x"])
    note = remember("walnut acmezq77x", about="acmezq77x")["note"]
    with (home / "notes.jsonl").open("a") as file:
        file.write("{broken acmezq77x\n")
    (home / "config.toml").write_text("redact_patterns = ['acme\\w+']")
    assert erasure.redact_again(person()) == {"messages": 3, "notes": 2}
    assert b"zq77x" not in everything_in(home)
    reply = search("walnut")
    hit = reply["sessions"][0]
    assert (hit["seq"], hit["title"], hit["snippet"]) == (
        1,
        "On [redacted]",
        "walnut [redacted] stays",
    )
    assert reply["notes"][0]["id"] == note["id"]
    assert load(b=["acmezq77x"])["messages"] == 0


def test_relinking_moves_a_projects_memory(engine, load, remember, search, person, tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    new.mkdir()
    load(cwd=old, a=["walnut"])
    remember("walnut", cwd=old)
    assert relinks.relink(person().note_writer, str(old), str(new)) == Held(1, 1)
    host = FakeHost(engine)
    host.logs, host.fields = {"late": [said("walnut tree")]}, {"late": {"cwd": str(old)}}
    engine.sync()
    reply = search("walnut", cwd=new)
    assert (len(reply["sessions"]), len(reply["notes"])) == (2, 1)
    assert search("walnut", cwd=old)["confidence"] == "none"


def test_an_export_restores_another_home(engine, load, remember, person, memo, tmp_path):
    host = FakeHost(engine)
    host.logs = {"a": [said("walnut from a host")]}
    engine.sync()
    load(cwd="/shop", a=[{"text": "walnut", "title": "Nuts"}, "ok", "胡桃 walnut"], b=["walnut b"])
    load(long=[f"walnut {n}" for n in range(450)])
    memo.call("memo_forget", {"sessionId": "b"}, cwd="/shop")
    old = remember("walnut is polled", cwd="/shop", about="nuts", session_id="a")["note"]["id"]
    remember("walnut is pushed", cwd="/shop", replaces=old)
    memo.call("memo_forget", {"noteId": remember("walnut hidden", scope="global")["note"]["id"]})
    path = tmp_path / "export.jsonl"
    with path.open("wb") as file:
        exports.export(person(), file)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n") + b"{torn")
    calls = [
        ("memo_search", {"query": "walnut polled", "scope": "all"}),
        ("memo_search", {"query": "nuts 胡桃"}),
        ("memo_read", {"noteId": old}),
        ("memo_read", {"sessionId": "a@import"}),
    ]
    with Memo(tmp_path / "second") as second:
        report = second.import_sessions(path)
        assert (report["messages"], report["notes"], report["bad"]) == (455, 2, 1)
        for call in calls:
            assert second.call(*call, cwd="/shop") == memo.call(*call, cwd="/shop")
        report = second.import_sessions(path)
        assert (report["messages"], report["notes"]) == (0, 0)
        FakeHost(second._engine).logs = host.logs
        assert second.sync()["messages"] == 0
