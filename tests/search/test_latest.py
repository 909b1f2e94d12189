"""A passage that reverses an earlier one leads, and the earlier is marked."""

import json

import pytest

from memo_plugin.search import latest
from memo_plugin.search.packing import packed
from memo_plugin.sessions.hits import Landed, SessionHit

DAY, START = 86_400_000, 1_778_248_560_000
OLD = "The session cache uses Redis, because the session cache must survive a restart."
ASKED = "what does the session cache use?"


def two_sessions(load, later, earlier=OLD, role="assistant"):
    load(time=START, old=["which store for the session cache?", earlier])
    load(time=START + DAY, new=["go on", {"role": role, "text": later}])


@pytest.mark.parametrize(
    ("role", "later"),
    [
        ("assistant", "I switched the cache from Redis to Memcached."),
        ("assistant", "Replaced `Redis` with `Memcached` for the cache."),
        ("assistant", "The cache now uses Memcached instead of Redis."),
        ("user", "Change the cache from Redis to Memcached"),
    ],
)
def test_the_later_session_leads_and_the_earlier_is_marked(load, search, role, later):
    two_sessions(load, later, role=role)
    new, old = search(ASKED)["sessions"]
    assert (new["sessionId"], new["snippet"]) == ("new", later)
    marked = [one for one in (old, *old.get("events", ())) if "reversedBy" in one]
    assert [(one["snippet"], one["reversedBy"]) for one in marked] == [(OLD, "new:1")]


def test_in_chinese(load, search):
    two_sessions(load, "缓存从 Redis 改成了 Memcached。", "会话缓存用 Redis。")
    reply = search("会话缓存用什么")
    assert reply["sessions"][0]["sessionId"] == "new" and "reversedBy" in json.dumps(reply)


@pytest.mark.parametrize(
    "later",
    [
        "We could switch the cache from Redis to Memcached.",
        "Have we switched the cache from Redis to Memcached?",
        "I have not switched the cache from Redis to Memcached.",
        "Switch the cache from Redis to Memcached.",
        "The cache is fine. I switched the queue from Redis to SQS.",
        "I switched the cache from Memcached to Redis.",
        "Actually, I updated the session cache instead.",
    ],
)
def test_nothing_is_marked_without_evidence(load, search, later):
    two_sessions(load, later)
    reply = search(ASKED)
    assert len(reply["sessions"]) == 2 and "reversedBy" not in json.dumps(reply)


def test_a_change_that_was_undone_is_marked_and_not_the_undoing(load, search):
    there, back = (
        f"I switched the cache from {one}." for one in ("Redis to Disk", "Disk to Redis")
    )
    two_sessions(load, back, there)
    new, old = search("cache Redis")["sessions"]
    assert (new["snippet"], new.get("reversedBy"), old["reversedBy"]) == (back, None, "new:1")


def test_a_retraction_leads_its_session(load, search, cli):
    claim = "The nightly export is compressed with gzip before the nightly upload."
    retraction = "I was wrong: the export is not compressed with gzip at all."
    load(talk=["hello", claim, "look again", "Looking.", "and?", retraction])
    [hit] = search("is the nightly export compressed before upload?")["sessions"]
    assert (hit["seq"], hit["snippet"]) == (5, retraction)
    assert [one["seq"] for one in hit["events"] if one.get("reversedBy") == "talk:5"] == [1]
    assert "later reversed: talk:5" in cli("search", "nightly export compressed").out


def hit(name, time, snippet, worth, status=None):
    named = {"session_id": name, "host": "codex", "title": "", "date": "", "mode": "terms"}
    said = {"seq": 1, "role": "assistant", "time": time, "snippet": snippet, "worth": worth}
    return SessionHit(**named, **said, landed=status and Landed(status))


@pytest.mark.parametrize(("status", "shown"), [("kept", "new"), ("never", "old")])
def test_a_reversal_gets_room_unless_it_was_abandoned(status, shown):
    later = "I switched the cache from Redis to Memcached."
    hits = [hit("old", START, OLD, 9), hit("new", START + DAY, later, 1, status)]
    latest.put_first(hits, ASKED)
    assert [one.session_id for one in packed(hits, 1, lambda _: 1, keep=0).sessions] == [shown]


@pytest.mark.parametrize(("asked", "shown"), [(ASKED, "kept"), ("what did we try?", "never")])
def test_abandoned_work_gets_less_room_unless_it_is_asked_for(asked, shown):
    hits = [hit("never", START, OLD, 5.2, "never"), hit("kept", START, OLD, 5, "kept")]
    latest.put_first(hits, asked)
    assert [one.session_id for one in packed(hits, 1, lambda _: 1, keep=0).sessions] == [shown]
