"""Errors and their fixes, commands, digests and drift, from logs to replies."""

import pytest

from memo_plugin import Memo
from memo_plugin.text.times import day
from tests.helpers import everything_in
from tests.working import ERROR, LINE, REASON, Working, git, mend


@pytest.mark.parametrize(
    "pasted",
    [
        ERROR,
        r"C:\work\shop\tax.py:99: KeyError: no rate for country code in table 0x00ab12ff",
        "KeyError: no rate for country code in table",
        f"Traceback (most recent call last):\n  something else\n{ERROR}\n",
        f"why do I get {ERROR}",
    ],
)
def test_a_pasted_error_finds_the_failure_and_its_fix(ask, shop, pasted):
    mend(shop)
    Working("talk", shop, 5).turn("Which rate table has no country code key?", "The error table.")
    reply = ask("search", query=pasted)
    hit = reply["sessions"][0]
    assert (hit["sessionId"], hit["matched"], reply["confidence"]) == ("mend", "error", "strong")
    assert hit["error"]["exit"] == 1 and ERROR in hit["error"]["text"]
    assert (hit["fix"]["commands"], hit["fix"]["files"]) == (["pip install vat-tables"], ["tax.py"])
    read = ask("read", sessionId="mend", seq=hit["fix"]["seq"], before=0, after=0)
    assert read["messages"][0]["text"] == "pytest tests -q"


def test_the_session_that_got_past_an_error_comes_first(ask, shop):
    mend(shop)
    Working("stuck", shop, 5).user("Run the tests").fail("pytest tests -q", ERROR)
    first, second = ask("search", query=ERROR)["sessions"]
    assert (first["sessionId"], second["sessionId"]) == ("mend", "stuck")
    assert "fix" not in second


@pytest.mark.parametrize("query", ["country rate", "KeyError: no price for currency in cache"])
def test_other_questions_and_errors_match_no_failure(ask, shop, query):
    mend(shop)
    assert [hit for hit in ask("search", query=query)["sessions"] if "error" in hit] == []


def test_a_failure_keeps_to_the_scope(ask, memo, shop, tmp_path):
    mend(shop)
    assert ask("search", query=ERROR, since="2090-01-01")["sessions"] == []
    assert memo.call("memo_search", {"query": ERROR}, cwd=tmp_path / "user")["sessions"] == []
    ask("forget", sessionId="mend")
    assert ask("search", query=ERROR)["sessions"] == []


def test_a_line_a_hash_and_an_id_find_their_session(ask, shop):
    name = "7f3a9c21-0b1d-4c2e-9a55-3f6e8d7c1b20"
    commit = mend(shop, name)
    long = "9fceb02d0ae598e95dc970b74767f19372d61af8"
    Working("long", shop, 5).turn(f"Revert {long}")
    Working("short", shop, 4).turn("Cherry-pick e83c516 please")
    queries = {LINE.strip(): name, commit: name, commit[:7]: name, name: name, name[:8]: name}
    queries |= {long[:8]: "long", "e83c5163316f89bfbde7d9ab23ca2e25604af290": "short"}
    assert {one: ask("search", query=one)["sessions"][0]["sessionId"] for one in queries} == queries


def test_a_commit_s_whole_message_is_found(ask, shop):
    mend(shop)
    hit = ask("search", query="flat rate overcharged every reader")["sessions"][0]
    assert hit["role"] == "commit" and REASON in hit["snippet"]


def test_answers_and_approved_plans_are_found(ask, shop):
    log = Working("plan", shop).user("Plan the cache")
    log.call("AskUserQuestion", {}, 'User has answered your questions: "Store?"="Valkey". Go on.')
    log.call("ExitPlanMode", {"plan": "# Cache\nEvict by lease."}, "User has approved your plan.")
    assert ask("search", query="valkey")["sessions"][0]["role"] == "user"
    assert "lease" in ask("search", query="evict lease")["sessions"][0]["snippet"]


def test_commands_are_grouped_and_those_that_passed_lead(ask, shop):
    log = Working("runs", shop).user("Run them").shell("cat tests/test_tax.py")
    for _ in range(3):
        log.fail("npm test", "npm ERR! missing script: test")
    log.shell("make test 2>&1 | tail -5").shell("make test").shell("make deploy")
    found = ask("search", query="how do we run the tests", kind="commands")["commands"]
    assert [(one["command"], one["runs"], one["passed"]) for one in found[:2]] == [
        ("make test", 2, 2),
        ("npm test", 3, 0),
    ]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("where did we leave off?", "login"),
        ("上次做到哪了", "login"),
        ("Where did we stop on the cart work", "cart-2"),
        ("pick up where I left off with the cart", "cart-2"),
        ("where was I on {day}?", "cart-1"),
    ],
)
def test_asking_where_the_work_stopped_gives_the_last_session_on_it(ask, shop, query, first):
    Working("noise", shop, 400).user("Where did we stop the work? We leave it off").assistant("Ok")
    for name, topic, hours in (
        ("cart-1", "cart", 200),
        ("cart-2", "cart", 100),
        ("login", "login", 1),
    ):
        log = Working(name, shop, hours).user(f"Rework the {topic} as planned in {name[-1] * 9}")
        log.assistant(f"Half of it is done, and the rest waits for {name}.")
    then = ask("read", sessionId="cart-1")["messages"][0]["time"]
    hit = ask("search", query=query.format(day=day(then)))["sessions"][0]
    assert hit["sessionId"] == first
    assert hit["outcome"] == f"Half of it is done, and the rest waits for {first}."


def test_a_late_session_named_for_the_topic_beats_a_fuller_one(ask, shop):
    full = Working("full", shop, 90).user("Design the cart")
    for n in range(6):
        full.assistant(f"The cart keeps part {n} of the cart, as a cart should.")
    Working("late", shop, 9).user("Round what the cart shows, and mend the footer").assistant("Ok")
    Working("aside", shop, 1).user("Rework the login form").assistant("It links to the cart too.")
    order = [hit["sessionId"] for hit in ask("search", query="cart")["sessions"]]
    assert order[0] == "full"
    reply = ask("search", query="where did we stop on the cart?")
    assert [hit["sessionId"] for hit in reply["sessions"]] == ["late", "full", "aside"]


@pytest.mark.parametrize("query", ["where did we stop the server", '"where did we leave off"'])
def test_other_questions_about_stopping_are_searched_as_typed(ask, shop, query):
    Working("old", shop, 50).user("Where did we leave off? Stop the server").assistant("Stopped.")
    Working("new", shop, 1).user("Rework the cart").assistant("Done.")
    assert [hit["sessionId"] for hit in ask("search", query=query)["sessions"]] == ["old"]


def test_a_digest_tells_where_the_work_stopped(ask, shop):
    commit = mend(shop)
    digest = ask("read", sessionId="mend", digest=True)["digest"]
    assert digest["goal"] == "French readers are overcharged: use the reduced rate"
    assert digest["outcome"].startswith("The tests pass")
    assert (digest["branch"], digest["files"], digest["failures"]) == ("main", ["tax.py"], [])
    (made,) = digest["commits"]
    assert commit.startswith(made["commit"]) and made["subject"] == "Use the reduced rate for books"
    log = Working("stuck", shop, 5).user("Lint it").fail("grep -r zebra .", "")
    log.fail("ruff check .", "tax.py:2:12: F821 Undefined name")
    (failure,) = ask("read", sessionId="stuck", digest=True)["digest"]["failures"]
    assert (failure["command"], failure["text"]) == (
        "ruff check .",
        "tax.py:2:12: F821 Undefined name",
    )


@pytest.mark.parametrize(
    ("failed", "passed", "still"),
    [
        ("pytest tests/test_tax.py -x", "pytest -q", False),
        ("go test ./tax -run TestRate", "go test ./...", False),
        ("go test ./tax -run TestRate", "mise run test:ci", False),
        ("pytest", "pytest tests/test_cart.py", True),
        ("npm run lint", "npm run test", True),
        ("python tax.py", "black tax.py", True),
    ],
)
def test_a_failure_is_resolved_by_a_wider_run_that_passes(ask, shop, failed, passed, still):
    Working("one", shop).user("Mend it").fail(failed, "Error: wrong rate").shell(passed)
    assert bool(ask("read", sessionId="one", digest=True)["digest"]["failures"]) is still


def test_search_filters_by_branch_and_path(ask, shop):
    mend(shop)
    git(shop, "checkout", "-qb", "feature/cart")
    Working("cart", shop, 5).user("Show the rate in the cart").change("cart.py", "", "x = 1\n")

    def found(**filters):
        return [hit["sessionId"] for hit in ask("search", query="rate", **filters)["sessions"]]

    assert found(branch="feature/cart") == found(path="cart.py") == ["cart"]
    assert found(branch="main") == found(path=str(shop / "tax.py")) == ["mend"]
    assert found(branch="main", path="cart.py") == []


def test_listings_have_telling_titles_and_outcomes_and_fold_like_sessions(ask, shop):
    mend(shop)
    Working("plan", shop, 8).turn(
        "Implement the following plan:\n\n# Plan: Split the cart\n\nSteps"
    )
    for hours in (5, 4, 3):
        Working(f"nightly{hours}", shop, hours).turn("Check the nightly build", "It is green.")
    hits = ask("search", query="")["sessions"]
    assert [(hit["title"], hit.get("folded")) for hit in hits] == [
        ("Check the nightly build", 2),
        ("Split the cart", None),
        ("French readers are overcharged: use the reduced rate", None),
    ]
    assert hits[2]["outcome"].startswith("The tests pass")


def test_drift_is_told_only_when_the_code_has_moved_on(ask, shop):
    mend(shop)

    def drift():
        return ask("search", query="French books 5.5%")["sessions"][0].get("drift")

    (shop / "tax.py").touch()
    assert drift() is None
    (shop / "tax.py").write_text("def rate(country):\n    return TABLE[country]\n")
    assert drift() == {"gone": ["lookup_reduced_rate"]}


def test_a_folder_is_no_name_that_has_gone(ask, shop):
    Working("suite", shop).user("Add walnut cases in tests/e2e_cases please").change(
        "tax.py", "    return 0", "    return e2e_cases"
    ).assistant("Done.")
    (shop / "tax.py").write_text("def rate(country):\n    return 1\n")
    assert "drift" not in ask("search", query="walnut")["sessions"][0]


def test_the_folders_of_a_pasted_error_find_no_notes(ask, shop):
    mend(shop)
    ask("remember", text="The shop opens at home")
    ask("remember", text="Percents are whole", about=["tax.py"])
    ask("remember", text="A KeyError means that vat-tables is missing")
    assert {note["text"] for note in ask("search", query=ERROR)["notes"]} == {
        "Percents are whole",
        "A KeyError means that vat-tables is missing",
    }


def test_no_edited_text_or_passing_output_is_kept(ask, memo, shop, home):
    secret = "ghp_" + "a1B2" * 9
    log = Working("one", shop).user("Go").change("a.py", "", "walnut = 1").shell("make", "almond")
    log.fail("make push", "noise\n" * 5000 + f"Error: bad token {secret}\n" + "noise\n" * 5000)
    hit = ask("search", query=f"Error: bad token {secret}")["sessions"][0]
    assert "Error: bad token" in hit["error"]["text"]
    memo.close()
    kept = everything_in(home)
    assert not any(word.lower().encode() in kept for word in ("walnut", "almond", secret))


def test_activity_can_be_off_and_switching_it_on_changes_no_seq(shop, home):
    mend(shop)
    home.mkdir()

    def session(activity):
        (home / "config.toml").write_text(f"activity = {activity}")
        with Memo(home) as memo:
            memo.sync()
            read = memo.call("memo_read", {"sessionId": "mend", "after": 50, "seq": 0}, cwd=shop)
            hits = memo.call("memo_search", {"query": ERROR}, cwd=shop)["sessions"]
        return {one["seq"]: one["text"] for one in read["messages"]}, hits

    before, hits = session("false")
    assert not any("error" in hit for hit in hits)
    assert not any(word in everything_in(home) for word in (b"keyerror", b"every reader"))
    after, hits = session("true")
    assert before.items() < after.items() and "fix" in hits[0]


def test_actions_survive_their_log_and_an_export(ask, cli, shop, tmp_path):
    commit = mend(shop)
    asked = [("search", {"query": ERROR}), ("impact", {"path": "tax.py", "line": 2})]
    asked += [("impact", {"commit": commit}), ("read", {"sessionId": "mend", "digest": True})]
    replies = [ask(tool, **arguments) for tool, arguments in asked]
    cli("export", tmp_path / "all.jsonl")
    with Memo(tmp_path / "other") as other:
        for _ in range(2):
            other.import_sessions(tmp_path / "all.jsonl")
        assert [other.call(f"memo_{tool}", given, cwd=shop) for tool, given in asked] == replies


def test_the_demo_shows_a_fix_and_an_origin(cli):
    printed = cli("demo").out
    assert "It then passed, after:\n    edits to shop/money.py" in printed
    assert "This session wrote the line" in printed


def test_a_tool_is_found_by_the_noun_for_it(ask, shop):
    Working("runs", shop).user("Tidy up").shell("make lint").shell("make fmt").shell("make deploy")
    for query, command in (("run the linter", "make lint"), ("the formatter", "make fmt")):
        assert ask("search", query=query, kind="commands")["commands"][0]["command"] == command
