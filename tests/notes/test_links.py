"""Expiry, links, evidence, rivals and counts of use."""

from datetime import UTC, datetime, timedelta

import msgspec
import pytest

from memo_plugin import MemoError
from memo_plugin.notes import uses
from memo_plugin.store.home import Home

NOW = datetime(2026, 5, 8, 12, tzinfo=UTC)


@pytest.fixture
def call(memo):
    def call(tool, days=0, cwd="/shop", **arguments):
        return memo.call(f"memo_{tool}", arguments, cwd=cwd, now=NOW + timedelta(days))

    return call


@pytest.fixture
def note(call):
    return lambda text, **more: call("remember", text=text, **more)["note"]["id"]


def texts(reply):
    return sorted(one["text"] for one in reply["notes"])


@pytest.mark.parametrize("expires", ["30d", "30 Days", "720h", "2026-06-07", "2026/6/7"])
def test_a_note_expires(call, note, expires):
    name = note("The freeze holds", expires=expires)
    assert texts(call("search", 29, query="freeze")) == ["The freeze holds"]
    assert call("search", 32, query="freeze")["notes"] == []
    assert call("stats", 32)["notes"] == 0
    assert call("search", 32, query="freeze", until="2026-05-20")["notes"]
    assert call("read", 32, noteId=name)["trail"][0]["expired"]
    assert "duplicate" not in call("remember", 32, text="The freeze holds")


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"expires": "soon"}, "span such as"),
        ({"expires": "01/02/2027"}, "ISO date"),
        ({"expires": "2020-01-01"}, "in the past"),
        ({"links": "likes:n1"}, "because:ID"),
        ({"links": "see:n1"}, "No note"),
        ({"evidence": "talk"}, "SESSION:SEQ"),
        ({"evidence": "talk:7"}, "no message 7"),
        ({"evidence": "foreign:0"}, "another project"),
    ],
)
def test_a_bad_field_is_named_and_nothing_is_saved(call, load, given, said):
    load(cwd="/shop", talk=["Hello"])
    load(cwd="/elsewhere", foreign=["Hello"])
    with pytest.raises(MemoError, match=said):
        call("remember", text="A note", **given)
    assert call("stats")["notes"] == 0


def test_saying_it_again_with_evidence_adds_that(call, load):
    load(cwd="/shop", talk=["Use cents"])
    call("remember", text="Totals are in cents", kind="decision", tags="money")
    again = call("remember", text="Totals are in cents", evidence="talk:0")["note"]
    assert (again["evidence"], again["kind"], again["tags"]) == ("talk:0", "decision", ["money"])
    assert call("remember", text="Totals are in cents", evidence="talk:0")["duplicate"]
    assert call("stats")["notes"] == 1


def test_links_show_both_ways_and_a_replaced_reason_shakes_a_note(call, note):
    reason = note("The host has no Redis")
    choice = note("The cache is in memory", links=f"Because: {reason}")

    def linked(name):
        found = call("read", noteId=name)["links"]
        return [(one["type"], one["direction"], one["id"]) for one in found]

    def stale():
        return call("search", query="cache")["notes"][0].get("staleReason")

    assert linked(choice) == [("because", "out", reason)]
    assert linked(reason) == [("because", "in", choice)]
    confirmed = note("The host has no Redis", replaces=reason)
    assert stale() is None
    newer = note("The host has Redis now", replaces=confirmed)
    assert stale() == f"its reason, {reason}, was replaced by {newer}"
    again = note("The cache is in memory", replaces=choice)
    assert stale() is None and linked(again) == [("because", "out", newer)]
    call("forget", noteId=newer)
    assert "forgotten" in stale() and "links" not in call("read", noteId=again)


def test_a_link_from_another_project_is_not_shown(call, note):
    shared = note("Use tabs", scope="global")
    note("A secret plan", links=f"see:{shared}", cwd="/elsewhere")
    assert "links" not in call("read", noteId=shared)


def test_two_replacements_that_did_not_know_of_each_other_both_stay(memo, call, note):
    old = note("The queue is Redis")
    first = note("The queue is Kafka", replaces=old)
    notebook = memo._engine.notebook
    other = msgspec.structs.replace(notebook.read().by_id[first], id="n2", text="The queue is SQS")
    notebook.add(other, lambda *_: None)
    found = call("search", query="queue")["notes"]
    assert {one["id"]: one["rivals"] for one in found} == {first: ["n2"], "n2": [first]}
    newer = note("The queue is SQS, with a FIFO", replaces="n2")
    assert [one["id"] for one in call("read", noteId=newer)["trail"]] == [old, "n2", newer]
    call("forget", noteId=first)
    assert ["rivals" in one for one in call("search", query="queue")["notes"]] == [False]


def test_uses_are_counted_and_never_fail_a_search(call, note, home, monkeypatch):
    monkeypatch.setattr("memo_plugin.store.counts.GROWTH_BYTES", 100)
    name = note("Refunds are queued")
    for _ in range(20):
        call("search", query="refunds")
    call("search")
    assert call("read", noteId=name)["trail"][0]["uses"] == 20
    assert (home / "uses.log").stat().st_size < 150
    uses.Uses(Home(home)).forget(None)
    (home / "uses.log").mkdir()
    assert call("search", query="refunds")["notes"]
