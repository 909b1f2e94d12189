"""What a plugin's source may do, and what happens when it breaks the contract."""

from pathlib import Path
from typing import get_args

import pytest

from memo_plugin import doctor
from memo_plugin.errors import Cancelled
from memo_plugin.model import Log, Message, MessageKind, Role, Source, Transcript


def said(text, name=None, role="user"):
    return Message(role=role, text=text, id=name or text, time=1000)


@pytest.fixture
def offer(memo):
    """Sync a source whose one log yields these transcripts. Without any, the log is gone."""

    def offer(*transcripts, token="1", cancelled=lambda: False, **options):
        listed = [Log(key="all.db", token=token)] if transcripts else []
        options = {"logs": lambda folder: listed} | options
        memo._engine.plugins.sources["fake"] = Source(
            name="fake", folder="~", read=lambda log, cursor: iter(transcripts), **options
        )
        return memo._engine.sync(cancelled=cancelled)

    return offer


@pytest.fixture
def read(memo):
    def read(session):
        reply = memo.call("memo_read", {"sessionId": session, "scope": "all"})
        return [(message["seq"], message["text"]) for message in reply["messages"]]

    return read


def two(noise=()):
    return (
        Transcript(session="A", cwd="/shop", messages=[said("walnut"), *noise]),
        Transcript(session="B", cwd="/mill", messages=[*noise, said("almond")]),
        Transcript(session="A", cwd="/shop", messages=[said("pecan")]),
    )


def test_sessions_that_share_a_log_stay_apart_and_go_with_it(offer, read, found):
    offer(*two([said("noise")]))
    offer(*two(), version=2)
    assert (read("A"), read("B")) == ([(0, "walnut"), (2, "pecan")], [(1, "almond")])
    assert (found("almond", cwd="/mill"), found("almond", cwd="/shop")) == (["B"], [])
    offer(version=2)
    assert found("walnut almond", scope="all") == []
    offer(*two(), version=2)
    assert set(found("walnut almond", scope="all")) == {"A", "B"}


def test_a_stopped_rereading_begins_again(offer, read):
    offer(*two([said("noise")]))
    new, checks = Transcript(session="C", messages=[said("hazel")]), iter([False, False, True])
    with pytest.raises(Cancelled):
        offer(new, *two(), version=2, cancelled=checks.__next__)
    offer(new, *two(), version=2)
    assert (read("B"), read("C")) == ([(1, "almond")], [(0, "hazel")])


@pytest.mark.parametrize(
    ("yielded", "culprit"),
    [
        (Transcript(session="s", messages=[said("secret", role="system")]), "role"),
        (Transcript(session="s", messages=[said(7, "m")]), "text is of type int"),
        (Transcript(session="s", messages=["secret"]), "str in place of a Message"),
        (Transcript(session=None), "session"),
        (Transcript(session="s", cwd=Path("/secret")), "cwd"),
        (Transcript(session="s", created="secret"), "created"),
        (Transcript(session="s", files=[7]), "files"),
        (Transcript(session="s", cursor={"at": object()}), "cursor"),
        (Transcript(session="s", messages=[said("a", role="secret")]), "role"),
        (Transcript(session="s", span=(1, "secret")), "span[1] is of type str"),
        ({"session": "secret"}, "dict in place of a Transcript"),
    ],
)
def test_a_bad_record_costs_only_its_log(offer, memo, found, yielded, culprit):
    [warning] = offer(Transcript(session="good", messages=[said("walnut")]), yielded)["warnings"]
    assert "all.db" in warning and culprit in warning and "secret" not in warning
    assert found("walnut") == ["good"]
    assert any(culprit in finding.text for finding in doctor.findings(memo._engine.context()))


@pytest.mark.parametrize(
    "options", [{"logs": lambda folder: [Log(key=7, token="")]}, {"more_folders": lambda: [7]}]
)
def test_a_bad_listing_costs_only_its_source(offer, options):
    [warning] = offer(**options)["warnings"]
    assert "fake" in warning


def test_a_whole_transcript_replaces_its_session(offer, read, found):
    def whole(*messages):
        return Transcript(session="s", whole=True, messages=list(messages))

    offer(whole(said("Which queue?"), said("The", "reply"), said("struck out")))
    grown = [said("Which queue?"), said("The walnut queue", "reply")]
    assert offer(whole(*grown), token="2")["sessions"] == 1
    assert (found("walnut"), found("struck")) == (["s"], [])
    assert offer(whole(*grown), token="3")["sessions"] == 0
    offer(whole(*grown, said("Thanks")), token="4")
    assert read("s") == [(0, "Which queue?"), (1, "The walnut queue"), (3, "Thanks")]


def test_a_source_may_have_several_folders(memo, found, tmp_path):
    memo._engine.plugins.sources["fake"] = Source(
        name="fake",
        folder=str(tmp_path / "stable"),
        more_folders=lambda: [tmp_path / "insiders"],
        logs=lambda folder: [Log(key="chat", token="1", path=folder)],
        read=lambda log, cursor: [Transcript(session=log.path.name, messages=[said("walnut")])],
    )
    memo.sync()
    assert set(found("walnut")) == {"stable", "insiders"}


def test_the_stored_numbers_of_the_kinds_never_change():
    released = {"user": 0, "assistant": 1, "summary": 2, "command": 3, "title": 4}
    assert released.items() <= {kind.role: kind for kind in MessageKind}.items()
    assert set(get_args(Role)) < {kind.role for kind in MessageKind}
