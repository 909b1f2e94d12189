"""Listings, periods and roles."""

from datetime import datetime

import pytest

from memo_plugin import MemoError

NOW = datetime(2026, 5, 13, 15).astimezone()  # a Wednesday


def ids(reply):
    return [hit["sessionId"] for hit in reply["sessions"]]


@pytest.fixture
def days(load):
    for day in (1, 5, 10, 12, 13):
        noon = round(datetime(2026, 5, day, 12).timestamp() * 1000)
        load(time=noon, **{f"may{day}": [f"What did we do last week on cart {day}?", "Work."]})


def test_pages_hold_every_session_once(load, search, remember):
    for n in range(23):
        script = "Nightly check of the build" if 8 <= n < 12 else f"Look at ledger number {n}"
        load(time=1_778_248_560_000 + n * 60_000, **{f"s{n}": [script]})
    remember("The ledger is kept in cents")
    pages = [search(limit=7, offset=offset) for offset in (0, 7, 14, 21)]
    assert [page["total"] for page in pages] == [20] * 4
    assert [one for page in pages for one in ids(page)] == [
        f"s{n}" for n in reversed(range(23)) if n not in (8, 9, 10)
    ]
    assert [len(page["notes"]) for page in pages] == [1, 0, 0, 0]
    ranked = search("ledger", limit=10)
    assert "total" not in ranked and ids(search("ledger", limit=5, offset=5)) == ids(ranked)[5:]
    with pytest.raises(MemoError, match="offset"):
        search("ledger", kind="code", offset=5)


def test_the_command_names_the_next_page(load, cli):
    load(a=["Paint the door"], b=["Mend the roof"], c=["Sweep the yard"])
    assert "1 to 2 of 3. For the next, add --offset 2." in cli("search", "-n", "2").out
    assert "--offset" not in cli("search", "-n", "2", "--offset", "2").out


@pytest.mark.parametrize(
    ("bounds", "expected"),
    [
        ({"since": "yesterday"}, [13, 12]),
        ({"until": "Yesterday"}, [12, 10, 5, 1]),
        ({"since": "last week", "until": "last week"}, [10, 5]),
        ({"since": "7d"}, [13, 12, 10]),
        ({"since": "2 days ago", "until": "4h"}, [12]),
        ({"since": "monday"}, [13, 12]),
        ({"since": "May", "until": "上周"}, [10, 5, 1]),
    ],
)
def test_bounds_may_be_relative(days, search, bounds, expected):
    assert ids(search(now=NOW, **bounds)) == [f"may{day}" for day in expected]


@pytest.mark.parametrize("said", ["soon", "not yesterday", "01/02/2026", "7 parsecs"])
def test_other_bounds_are_refused(search, said):
    with pytest.raises(MemoError, match="7d"):
        search(since=said)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("what did we do on 2026-05-12", [12]),
        ("What was I working on last week?", [10, 5]),
        ("summarize what's happened since Monday", [13, 12]),
        ("where did we leave off yesterday?", [12]),
        ("我们上周做了什么？", [10, 5]),
    ],
)
def test_a_question_about_a_period_gets_that_period(days, search, question, expected):
    reply = search(question, now=NOW)
    assert ids(reply) == [f"may{day}" for day in expected] and reply["total"] == len(expected)


def test_a_period_without_work_says_when_the_last_was(days, search):
    later = datetime(2026, 6, 3, 9).astimezone()
    idle = "No work is remembered from 2026-05-25 to 2026-05-31. "
    idle += "The last before then was on 2026-05-13."
    reply = search("what did I do last week", now=later)
    assert (ids(reply), reply["confidence"], reply["warnings"]) == ([], "none", [idle])
    topical = search("what did I do on the cart last week", now=later)
    assert ids(topical) and topical["warnings"] == [idle]
    early = search(until="2026-04-01")["warnings"]
    assert early == ["No work is remembered until 2026-04-01. The first was on 2026-05-01."]
    assert "warnings" not in search("kubernetes", since="2026-05-02")


def test_a_role_has_only_its_own_words(load, search):
    load(
        asked=["Always test the ledger first", "The ledger has its test now."],
        told=["Go on", "I will test the ledger."],
    )
    for role, expected in (("user", {"asked"}), ("assistant", {"asked", "told"})):
        hits = search("test the ledger", role=role)["sessions"]
        assert {hit["sessionId"] for hit in hits} == expected
        assert {one["role"] for hit in hits for one in (hit, *hit.get("events", ()))} == {role}
