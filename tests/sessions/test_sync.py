import pytest

from memo_plugin import doctor
from memo_plugin.errors import Cancelled
from memo_plugin.model import Message
from tests.helpers import FakeHost


@pytest.fixture
def engine(memo):
    return memo._engine


def said(*texts):
    return [Message(role="user", text=text, id=text, time=1000 + n) for n, text in enumerate(texts)]


def test_only_what_changed_is_read_newest_first(engine, found):
    host = FakeHost(engine)
    host.logs = {"old": said("walnut"), "new": said("almond")}
    engine.sync()
    host.logs["old"] = said("walnut", "pecan")
    assert engine.sync() == {"sessions": 1, "messages": 1, "warnings": []}
    engine.sync()
    assert host.reads == [("new", 0), ("old", 0), ("old", 1)]
    assert found("pecan") == ["old"]


def test_a_vanished_log_hides_its_session_until_it_returns(engine, found, search):
    host = FakeHost(engine)
    host.logs = {"a": said("walnut")}
    engine.sync()
    host.logs, host.failure = {}, PermissionError(13, "Permission denied")
    engine.sync()
    assert found("walnut") == ["a"]
    assert "Permission denied" in search("walnut")["warnings"][0]
    host.failure = None
    engine.sync()
    assert found("walnut") == []
    assert "warnings" not in search("walnut")
    host.logs = {"a": said("walnut")}
    engine.sync()
    assert found("walnut") == ["a"]


def test_a_session_outlives_a_log_that_its_host_expires(engine, found):
    host = FakeHost(engine, expires=True)
    host.logs = {"a": said("walnut")}
    engine.sync()
    host.logs = {}
    engine.sync()
    assert found("walnut") == ["a"]


def test_a_stopped_sync_is_admitted_and_resumed(engine, search):
    host = FakeHost(engine)
    host.logs = {f"s{n}": said(f"walnut {n}") for n in range(10)}
    with pytest.raises(Cancelled):
        engine.sync(cancelled=lambda: len(host.reads) > 4)
    reply = search("walnut")
    assert (len(reply["sessions"]), reply["indexing"]) == (4, {"indexed": 4, "total": 10})
    host.reads.clear()
    engine.sync()
    assert len(host.reads) == 6
    assert "indexing" not in search("walnut")


def test_a_failing_log_costs_only_itself(engine, search):
    host = FakeHost(engine)
    host.logs = {"good": said("walnut"), "bad": ["walnut, but no message"]}
    engine.sync()
    reply = search("walnut")
    assert [hit["sessionId"] for hit in reply["sessions"]] == ["good"]
    assert reply["warnings"] == ["1 log could not be read in full (fake bad: AttributeError)"]
    host.logs["bad"] = said("walnut")
    assert engine.sync() == {"sessions": 1, "messages": 1, "warnings": []}


def test_a_better_reader_rereads_and_seqs_stay(engine, memo, found):
    host = FakeHost(engine)
    host.logs = {"a": said("injected tangerine", "walnut")}
    engine.sync()
    better = FakeHost(engine, version=2)
    better.logs = {"a": said("missed almond", "walnut")}
    engine.sync()
    messages = memo.call("memo_read", {"sessionId": "a"})["messages"]
    assert [(m["seq"], m["text"]) for m in messages] == [(1, "walnut"), (2, "missed almond")]
    assert (found("tangerine"), found("almond")) == ([], ["a"])


def test_two_hosts_may_use_one_id(engine, found):
    FakeHost(engine, "one").logs = {"s": said("walnut")}
    engine.sync()
    FakeHost(engine, "two").logs = {"s": said("walnut almond")}
    engine.sync()
    assert set(found("walnut")) == {"s", "s@two"}


def test_the_caller_sees_what_compaction_took_from_it(engine, found):
    host = FakeHost(engine)
    host.logs, host.fields = {"me": said("walnut", "almond")}, {"me": {"compacted": 1000}}
    engine.sync()
    assert found("walnut", session_id="me") == ["me"]
    assert found("almond", session_id="me") == []
    assert found("almond") == ["me"]


def test_a_command_weighs_less_than_speech(engine, found):
    command = Message(role="command", text="walnut migrate " + "x " * 900)
    FakeHost(engine).logs = {"said": said("walnut migrate " + "x " * 140), "ran": [command]}
    engine.sync()
    assert found("walnut migrate") == ["said", "ran"]
    assert len(command.text) > 300 >= len(read(engine, "ran"))


def read(engine, session):
    with engine.history.archive.reading() as reader:
        return next(reader.messages(reader.named(session).number)).text


def test_a_damaged_giant_is_not_reread_for_one_more_turn(engine):
    host = FakeHost(engine)
    host.logs = {"a": said(*map(str, range(2500)))}
    host.fields = {"a": {"problems": ["frame 3 is damaged"]}}
    assert "frame 3 is damaged" in engine.sync()["warnings"][0]
    host.logs["a"] += said("walnut")
    host.fields = {}
    engine.sync()
    assert any("frame 3" in finding.text for finding in doctor.findings(engine.context()))
    assert host.reads == [("a", 0), ("a", 2500)]


def test_the_newest_sessions_can_be_searched_early_in_a_first_sync(engine, found):
    host = FakeHost(engine)
    host.logs = {f"s{n}": said(f"walnut{n} " + "filler " * 1500) for n in range(100)}
    seen = {}

    def progress(done, total):
        if done == 5:
            seen.update({name: found(f'"walnut{name[1:]}"') for name in ("s99", "s0")})

    engine.sync(progress=progress)
    assert seen == {"s99": ["s99"], "s0": []}
    assert found('"walnut0"') == ["s0"]
