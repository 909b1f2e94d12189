"""Why a line or a commit is there."""

import pytest

from memo_plugin import MemoError
from tests.working import HOUR, LINE, NOW, Working, git, mend


@pytest.fixture
def why(ask):
    def why(**arguments):
        (origin,) = ask("impact", **arguments or {"path": "tax.py", "line": 2})["origins"]
        return origin | {"ids": [hit["sessionId"] for hit in origin["sessions"]]}

    return why


@pytest.mark.parametrize("quiet", ["", "q"])
def test_a_line_leads_to_its_commit_session_and_reason(why, shop, quiet):
    commit = mend(shop, quiet=quiet)
    origin = why()
    assert (origin["commit"], origin["basis"], origin["ids"]) == (commit, "line", ["mend"])
    asked = "French readers are overcharged: use the reduced rate"
    assert origin["sessions"][0]["snippet"] == asked
    assert why(commit="HEAD")["ids"] == ["mend"]
    assert why(commit="HEAD")["basis"] == ("lines" if quiet else "commit")


def test_the_link_outlives_a_squash_and_a_rename(why, shop):
    old = mend(shop)
    Working("more", shop, 8).user("Add a cart").change("cart.py", "", "total = sum(line_amounts)\n")
    git(shop, "add", ".")
    git(shop, "reset", "-q", "--soft", "HEAD~1")
    git(shop, "commit", "-qm", "Tax and cart (#12)", at=NOW - 2 * HOUR)
    squashed = git(shop, "rev-parse", "HEAD")
    git(shop, "mv", "tax.py", "vat.py")
    git(shop, "commit", "-qm", "Rename")
    origin = why(path="vat.py", line=2)
    assert (origin["commit"], origin["ids"]) == (squashed, ["mend"])
    assert why(commit=squashed)["ids"] == ["mend", "more"]
    git(shop, "reflog", "expire", "--expire=now", "--all")
    git(shop, "gc", "-q", "--prune=now")
    gone = why(commit=old)
    assert gone["ids"] == ["mend"] and "Only the session's record" in gone["hedges"][0]


def test_the_link_outlives_a_rebase(why, shop):
    git(shop, "checkout", "-qb", "books")
    old = mend(shop)
    git(shop, "checkout", "-q", "main")
    git(shop, "commit", "-q", "--allow-empty", "-m", "Other work")
    git(shop, "rebase", "-q", "main", "books")
    origin = why()
    assert origin["commit"] != old and origin["ids"] == ["mend"]


def test_an_uncommitted_line_has_a_session_and_no_commit(why, shop):
    Working("open", shop).user("Use the reduced rate").change("tax.py", "    return 0", LINE)
    origin = why()
    assert "commit" not in origin and origin["ids"] == ["open"]


def test_a_bot_s_commit_to_the_same_file_at_the_same_time_gets_no_session(why, shop):
    mend(shop)
    with (shop / "tax.py").open("a") as file:
        file.write("RATES_VERSION = 'bumped by a robot to 2.1'\n")
    git(shop, "commit", "-qam", "Bump the rates", at=NOW - 10 * HOUR + 15_000)
    for origin in (why(commit="HEAD"), why(path="tax.py", line=3)):
        assert (origin["basis"], origin["ids"]) == ("none", [])
        assert "No remembered session" in origin["hedges"][0]


def test_a_symbol_s_history_is_the_session_that_wrote_it(ask, shop):
    mend(shop)
    log = Working("other", shop, 5).user("Tidy the header")
    log.change("tax.py", "def rate", "# Taxes, by country of the buyer.\n\n\ndef rate")
    first = ask("impact", symbol="rate", path="tax.py")["history"][0]
    assert (first["sessionId"], first["basis"]) == ("mend", "lines")
    assert first["snippet"] != "hi"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"path": "tax.py", "line": 3}, "has 2 lines"),
        ({"path": "tax.py", "line": 0}, "line"),
        ({"path": "none.py", "line": 1}, "none.py"),
        ({"line": 1}, "path"),
        ({"commit": "abcdef1"}, "is unknown"),
        ({"commit": "--output=x"}, "commit"),
    ],
)
def test_bad_input_names_its_cause(why, arguments, message):
    with pytest.raises(MemoError, match=message):
        why(**arguments)


def test_a_shallow_clone_and_a_missing_git_are_hedged(why, shop, monkeypatch):
    (shop / ".git/shallow").write_text(mend(shop) + "\n")
    origin = why()
    assert origin["ids"] == ["mend"] and "shallow" in origin["hedges"][0]
    monkeypatch.setenv("PATH", "")
    origin = why()
    assert origin["ids"] == ["mend"] and "commit is unknown" in origin["hedges"][0]


def test_the_command_takes_a_line_or_a_commit(cli, shop, monkeypatch):
    commit = mend(shop)
    monkeypatch.chdir(shop)
    for what in ("tax.py:2", "tax.py:2:5:", "./tax.py#L2", commit[:8], "HEAD"):
        assert "French readers are overcharged" in cli("why", what).out


FARE = (
    "def fare(zone, riders):\n    base = lookup_tariff(zone, WEEKDAY_TABLE)\n"
    "    return base + night_surcharge_for(zone, riders, holidays=True)\n"
)
WRAPPED = FARE.replace("_for(", "_for(\n        ").replace("True)", "True,\n    )")


def by_hand(shop, subject, hours_ago=1, **files):
    for name, text in files.items():
        (shop / f"{name}.py").write_text(text)
    git(shop, "add", "-A")
    git(shop, "commit", "-qm", subject, at=int(NOW - hours_ago * HOUR))
    return git(shop, "rev-parse", "HEAD")


def writes(shop, text=FARE, name="fare", hours_ago=10, session="writer"):
    return Working(session, shop, hours_ago).user("Add night fares").change(f"{name}.py", "", text)


@pytest.mark.parametrize("committed", [True, False])
@pytest.mark.parametrize(
    ("old", "new"),
    [("True", "False"), ("riders, holidays", "riders, cap, holidays"), ("riders", "travellers")],
)
def test_an_edit_to_a_part_of_a_line_wrote_the_line(why, shop, old, new, committed):
    by_hand(shop, "Fares", 20, fare=FARE)
    Working("part", shop).user("Change it").change("fare.py", old, new)
    if committed:
        by_hand(shop, "Change")
    assert why(path="fare.py", line=3)["ids"] == ["part"]
    assert why(path="fare.py", line=2)["ids"] == []


def test_the_same_new_words_in_place_of_others_are_another_edit(why, shop):
    by_hand(shop, "Fares", 20, fare=FARE + "LIMIT = None\n")
    Working("part", shop).user("Change it").change("fare.py", "None", "False")
    by_hand(shop, "Change", fare=FARE.replace("True", "False") + "LIMIT = None\n")
    assert why(path="fare.py", line=3)["ids"] == []


@pytest.mark.parametrize("later", [True, False])
@pytest.mark.parametrize(("written", "formatted"), [(FARE, WRAPPED), (WRAPPED, FARE)])
def test_a_line_that_was_wrapped_anew_keeps_its_session(why, shop, written, formatted, later):
    writes(shop, written)
    first = later and by_hand(shop, "Fares", 5)
    last = by_hand(shop, "Format", fare=formatted)
    for line in range(3, formatted.count("\n") + 1):
        origin = why(path="fare.py", line=line)
        assert (origin["commit"], origin["ids"]) == (first or last, ["writer"])


def test_a_few_lines_are_found_in_a_late_and_large_squash(why, shop):
    writes(shop, hours_ago=90)
    by_hand(shop, "All (#7)", stops="".join(f"STOP_{at} = stop({at})\n" for at in range(300)))
    assert why(path="fare.py", line=3)["ids"] == why(commit="HEAD")["ids"] == ["writer"]


@pytest.mark.parametrize("renamed", [True, False])
def test_a_file_keeps_its_session_if_renamed_before_its_commit_and_not_if_copied(
    why, shop, renamed
):
    writes(shop)
    if renamed:
        (shop / "fare.py").rename(shop / "pricing.py")
        assert why(path="pricing.py", line=3)["ids"] == ["writer"]
    else:
        by_hand(shop, "Fares", 5)
    by_hand(shop, "Pricing", pricing=FARE)
    assert why(path="pricing.py", line=3)["ids"] == (["writer"] if renamed else [])


@pytest.mark.parametrize("within", [True, False])
def test_moved_code_keeps_its_session_and_names_the_move(why, shop, within):
    stops = "".join(f"STOP_{at} = stop({at})\n" for at in range(9))
    by_hand(shop, "Stops", 20, fare=stops, rules=stops)
    Working("writer", shop).user("Add fares").change("fare.py", "STOP_0 =", f"{FARE}STOP_0 =")
    first = by_hand(shop, "Fares", 5)
    name = "fare" if within else "rules"
    by_hand(shop, "Tidy up", **{"fare": stops, name: stops + FARE})
    origin = why(path=f"{name}.py", line=12)
    assert (origin["commit"], origin["ids"]) == (first, ["writer"])
    assert "Tidy up" in origin["hedges"][0]
    assert why(commit="HEAD")["ids"] == []


def test_a_repeated_line_is_no_move_and_no_evidence(why, shop):
    writes(shop)
    by_hand(shop, "Fares", 5)
    again = FARE.replace("def fare", "def group_fare")
    commit = by_hand(shop, "Group fares", fare=FARE + again)
    for origin in (why(path="fare.py", line=5), why(commit="HEAD")):
        assert (origin["commit"], origin["ids"]) == (commit, [])


def test_an_idiom_that_many_sessions_wrote_is_none_s(why, shop):
    idiom = "from shop.storage.connections import open_connection\n"
    for at in range(4):
        writes(shop, f"{idiom}first_{at} = 1\nsecond_{at} = 2\n", session=f"s{at}")
    by_hand(shop, "By hand", fare=idiom)
    assert why(path="fare.py", line=1)["ids"] == why(commit="HEAD")["ids"] == []


def test_of_two_sessions_that_wrote_the_same_only_the_one_with_more_is_named(why, shop):
    writes(shop, FARE, hours_ago=20, session="draft")
    writes(shop, FARE + "NIGHT_BEGINS_AT = time(hour=22)\n")
    by_hand(shop, "Fares")
    assert why(commit="HEAD")["ids"] == ["writer"]


def test_a_heredoc_wrote_its_lines(why, shop):
    Working("shell", shop).user("Add fares").shell(f"cat > fare.py <<'EOF'\n{FARE}EOF")
    by_hand(shop, "Fares", fare=FARE)
    assert why(path="fare.py", line=3)["ids"] == ["shell"]


@pytest.mark.parametrize("question", ["{}", "why was {} made?"])
def test_a_search_for_a_hash_gives_what_why_gives(why, ask, shop, question):
    writes(shop)
    name = by_hand(shop, "Fares")[:9]
    [hit] = ask("search", query=question.format(name))["sessions"]
    [origin] = why(commit=name)["sessions"]
    assert (hit["sessionId"], hit["matched"]) == ("writer", "commit")
    assert (hit["seq"], hit["snippet"]) == (origin["seq"], origin["snippet"])
    assert ask("search", query=name, until="2001-01-01")["sessions"] == []


def test_the_passage_is_the_whole_reason_before_the_edit_and_no_later_remark(why, shop):
    reason = (
        "The night surcharge is missing for riders on holidays, because the tariff knows only "
        f"weekdays. {'The operator loses that money on each trip. ' * 9}I would add it per zone."
    )
    log = Working("writer", shop).turn("Night trips are too cheap", reason)
    log.turn("Good, build that", "Now let me add night_surcharge_for(zone, riders, holidays):")
    log.change("fare.py", "", FARE)
    log.turn("Review: return base + night_surcharge_for(zone, riders, holidays=True) is long")
    [hit] = why(path="fare.py", line=3)["sessions"]
    assert hit["snippet"] == reason
    assert [event["snippet"] for event in hit["events"]] == ["Good, build that"]
