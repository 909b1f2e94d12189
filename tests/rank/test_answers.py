"""Ranking on an agent's long runs, the passage that answers, and what ``strong`` promises."""

from datetime import UTC, datetime

from tests.working import Working

FILLER = "The build and the linter are both fine, and nothing else has changed here. "


def test_commands_do_not_part_a_question_from_its_answer(load, search):
    def shares(name, commands):
        between = [{"role": "command", "text": f"cat file{n}"} for n in range(commands)]
        answer = {"role": "assistant", "text": "Postgres."}
        load(cwd=f"/{name}", **{name: ["Which ledger store?", *between, answer]})
        return search("ledger postgres", cwd=f"/{name}", explain=True)["sessions"][0]["why"]

    near, far = shares("near", 0), shares("far", 30)
    assert abs(far["window"] - near["window"]) < 0.02


def test_an_answer_in_many_short_replies_beats_scattered_words(load, found):
    words = ["ledger", "refund", "webhook"]

    def turns(*lines):
        return [{"role": "user" if one == "go" else "assistant", "text": one} for one in lines]

    load(run=turns("go", *(one for word in words for one in (word, "ok", "ok")), *["go"] * 3))
    scattered = turns(*(one for word in words for one in ("go", word, "ok", "ok")), "go")
    load(scattered=scattered, time=1_778_300_000_000)
    assert found("webhook refund ledger")[0] == "run"


def test_the_session_that_edited_the_named_file_leads(ask, shop):
    Working("did", shop, 9).turn("Speed up the invoice export").change("invoice.py", "", "x = 1")
    Working("talked", shop, 5).turn("Speed up the invoice export now").change("cart.py", "", "y")
    assert ask("search", query="invoice speed")["sessions"][0]["sessionId"] == "did"


def test_a_huge_paste_does_not_outrank_the_original(load, found):
    facts = [f"The walrus{n} service listens on port {8000 + n}." for n in range(50)]
    load(**{f"fact{n}": [fact] for n, fact in enumerate(facts)})
    load(paste=["\n".join(facts * 400)], time=1_778_300_000_000)
    for n in (0, 17, 49):
        for query in (f"which port does the walrus{n} service listen on?", facts[n], f"walrus{n}"):
            assert found(query)[0] == f"fact{n}"


def test_why_is_answered_by_the_passage_that_gives_a_reason(load, search):
    reason = "We shell out to ssh because the library ignores the user's agent and config."
    remark = "When we shell out to ssh, quote each argument."
    load(ssh=["Go on", remark, "And then?", f"{FILLER * 6}{reason} {FILLER * 6}"])
    assert reason in search("why do we shell out to ssh?")["sessions"][0]["snippet"]


def test_last_week_in_an_old_message_is_not_last_week(load, search):
    load(old=["this broke last week"])  # on 8 May 2026
    question = "What did we do last week"
    assert search(question, now=datetime(2026, 9, 9, tzinfo=UTC))["confidence"] != "strong"
    assert search(question, now=datetime(2026, 5, 13, tzinfo=UTC))["confidence"] == "strong"
