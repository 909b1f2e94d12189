"""What `memo feedback` keeps and shows of a judged search."""


def test_a_named_session_outlasts_a_verdict_and_an_implied_one_does_not(load, cli):
    def right(*verdict):
        cli("feedback", *verdict)
        return cli("feedback", "--json").json()["searches"][0]["right"]

    load(cake=["walnut cake"], tart=["almond tart"])
    cli("feedback", "--on")
    cli("search", "walnut")
    assert [right("useful"), right("wrong")] == ["cake", None]
    assert [right("useful", "--session", "cake"), right("wrong")] == ["cake", "cake"]
    assert [right("missed", "--session", "tart"), right("wrong")] == ["tart", "tart"]
    assert "tart  almond tart  (right session)" in cli("feedback").out


def test_a_record_has_its_filters_redacted_and_a_pause_is_admitted(cli, home):
    cli("feedback", "--on")
    tags = "<private>hazel</private>"
    cli("search", "walnut", "--branch", "main", "--until", "2026-05-08", "--tags", tags)
    assert "until: 2026-05-08, branch: main, tags: " in cli("feedback").out
    assert "hazel" not in (home / "tally.jsonl").read_text()
    cli("pause")
    cli("search", "almond")
    listed = cli("feedback").out
    assert "Memo is paused" in listed
    assert "almond" not in listed


def test_a_verdict_is_taken_back_with_its_right_session(load, cli):
    load(cake=["walnut cake"], tart=["almond tart"])
    cli("feedback", "--on")
    cli("search", "walnut")
    cli("feedback", "missed", "--session", "tart")
    assert "as unjudged" in cli("feedback", "retract").out
    [search] = cli("feedback", "--json").json()["searches"]
    assert (search["verdict"], search["right"]) == (None, None)
    cli("feedback", "useful")
    assert cli("feedback", "--json").json()["searches"][0]["right"] == "cake"
