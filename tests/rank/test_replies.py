"""What a reply spends its room on: whole passages, each once, with the exchange around them."""

import json
import random
import re

import pytest

from memo_plugin.text import passages
from tests.helpers import git
from tests.working import Working


def said(reply):
    return [one["snippet"] for hit in reply["sessions"] for one in (hit, *hit.get("events", ()))]


def prose(rng, sentences, topic="walnut"):
    def sentence():
        words = [f"w{rng.randrange(3000)}" for _ in range(rng.randint(4, 25))]
        return f"The {topic if rng.random() < 0.3 else 'other'} {' '.join(words)} is so."

    return " ".join(sentence() for _ in range(sentences))


@pytest.mark.parametrize("seed", range(30))
def test_passages_are_the_whole_text_cut_between_sentences(seed):
    rng = random.Random(seed)
    blocks = [
        rng.choice(
            [prose(rng, rng.randint(1, 9)), "## A heading", "这个缓存太慢了，所以换掉。" * 30]
        )
        for _ in range(12)
    ]
    text = rng.choice(["\n", "\n\n"]).join(blocks)
    starts = passages.starts(text)
    assert starts[0] == 0 and starts == sorted(set(starts)) and len(starts) > 3
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        assert text[start:end].rstrip().endswith(("is so.", "。", "heading"))
        assert end - start < 2 * passages.USUAL_CHARS


@pytest.mark.parametrize("seed", range(3))
def test_a_default_reply_is_full_of_whole_and_distinct_passages(load, search, seed):
    rng = random.Random(seed)
    load(**{f"s{n}": [prose(rng, 1), prose(rng, 30)] * 2 for n in range(15)})
    reply = search("walnut")
    assert 7000 < len(json.dumps(reply, ensure_ascii=False)) <= 8000
    assert "warnings" not in reply and "worth" not in json.dumps(reply)
    assert all(re.fullmatch(r"The .* is so\.", one) for one in said(reply))
    assert len(set(said(reply))) == len(said(reply))
    assert sum(map(len, said(reply))) > 4500
    assert len(search("walnut", limit=10)["sessions"]) == 10
    assert max(map(len, said(search("walnut", snippetChars=100)))) <= 100


def test_a_restatement_is_shown_once_and_a_changed_number_is_news(load, search):
    finding = f"The walnut queue waits 30 seconds. {prose(random.Random(1), 2, 'other')}"
    changed = finding.replace("30", "90")
    load(a=["Look", finding, "And?", f"In short: {finding}", "Now?", changed])
    shown = said(search("how long does the walnut queue wait"))
    assert (
        sum("30 seconds" in one for one in shown) == sum("90 seconds" in one for one in shown) == 1
    )


def test_a_short_prompt_comes_with_what_it_replies_to(load, search):
    options = "There are two ways.\nA: keep files on disk.\nB: keep rows in a table."
    load(a=["Think it over", f"{prose(random.Random(2), 20, 'other')}\n{options}", "B, for walnut"])
    first, second, *_ = said(search("walnut"))
    assert first == "B, for walnut" and second.endswith(options)


@pytest.mark.parametrize(
    "correction",
    [
        "Too strict. Exactly two codes may come back: 502 and 503.",
        "nope, leave 502 and 503 in",
        "Keep 502 and 503 though, the proxy sends them while it restarts.",
        "不对，502 和 503 要保留。",
    ],
)
def test_a_correction_is_shown_though_it_shares_no_word(load, search, correction):
    idea = "The upload client retries every server error, so I will stop it from retrying any."
    load(a=["The uploads pile up", idea, correction, "Done."], b=["The client is slow", "Yes."])
    assert said(search("why does the upload client retry server errors?"))[:2] == [idea, correction]


def test_a_question_comes_with_its_answer_and_an_order_does_not_follow_one(load, search):
    answer = prose(random.Random(4), 3, "other")
    replies = [{"role": "assistant", "text": text} for text in ("Let me look.", answer)]
    load(a=["Should the walnut be v5?", *replies, {"role": "user", "text": "wait for CI"}])
    shown = said(search("walnut v5"))
    assert answer.startswith(shown[1]) and "wait for CI" not in shown[:3]


def test_a_correction_two_prompts_later_is_shown(load, search):
    idea, correction = (
        "I set the walnut cache to one hour.",
        "Wait, that is far too long. Ten minutes.",
    )
    load(a=["Speed it up", idea, "ok, run the tests", "They pass.", correction, "Done."])
    assert correction in said(search("walnut cache"))


@pytest.mark.parametrize("word", ["blockchain", "dynamodb", "localstorage", "graphql"])
def test_a_word_that_the_history_lacks_is_not_swapped_for_its_prefix(load, search, word):
    load(a=["The block is dynamically placed in the local graph."])
    assert (search(word)["sessions"], search(word)["confidence"]) == ([], "none")


def test_a_quote_is_found_across_the_end_of_a_passage(load, search):
    text = prose(random.Random(3), 12, "other")
    cut = passages.starts(text)[1]
    quote = " ".join([*text[:cut].split()[-3:], *text[cut:].split()[:3]])
    load(a=[text])
    assert quote in search(f'"{quote}"')["sessions"][0]["snippet"]


def test_a_branch_narrows_the_messages_of_a_session_that_changed_branch(ask, shop):
    said_on = {"topic": "The walnut queue, the walnut queue.", "other": "One walnut."}
    work = Working("a", shop, 9)
    for branch, text in said_on.items():
        git(shop, "checkout", "-b", branch)
        work.user(text)
    for branch, text in said_on.items():
        reply = ask("search", query="walnut queue", branch=branch)
        assert (said(reply), reply["sessions"][0]["branch"]) == ([text], branch)


def test_a_task_gets_the_correction_too(ask, shop):
    work = Working("a", shop, 9).turn("Fix the uploads", "I will stop the walnut client's retries.")
    work.turn("No, keep 502 and 503.", "Done.")
    assert "No, keep 502 and 503." in said(ask("context", task="walnut client retries"))
