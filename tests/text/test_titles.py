"""What a session is called when its host gives it no title."""

import pytest

from bench.transcripts import ClaudeCode
from memo_plugin.model import MessageKind
from memo_plugin.text.titles import first_opening

USER, ASSISTANT = MessageKind.USER, MessageKind.ASSISTANT


@pytest.mark.parametrize(
    ("texts", "title"),
    [
        (["@src/\nwhy does the glaze crack"], "why does the glaze crack"),
        (["@src/", "It has three modules."], "@src/ → It has three modules."),
        (["@src/", "It has three modules.", "split the kiln"], "split the kiln"),
        (["/review", "The cart rounds twice.", "yes", "Done."], "/review → The cart rounds twice."),
        (["/review 158", "Looking."], "/review 158"),
        (["/tmp is full"], "/tmp is full"),
        (["hi", "Hello, how can I help?"], "hi"),
        (["You are a careful potter.\n\nFix the kiln"], "Fix the kiln"),
        (["You are a reviewer of PR 29.\n\nBe brief"], "You are a reviewer of PR 29. Be brief"),
        (["<goal>\nMove the ledger\n</goal>"], "Move the ledger"),
        (["--- CONVERSATION ---\n### User#0:\nWhat next?"], "What next?"),
    ],
)
def test_the_opening_says_what_was_asked_however_it_arrives(texts, title):
    said = [((USER, ASSISTANT)[at % 2], text) for at, text in enumerate(texts)]
    known = None
    for one in said:
        known = first_opening([one], known)
    assert first_opening(said) == known == title


def test_sessions_of_one_template_are_called_by_their_own_tasks(memo, search):
    template = "Work through the ticket below, following our usual rules for such changes.\n\n"
    template += "Keep each commit small, and run the tests before each.\n\n# {}\nReport when done."
    tasks = ["Fix the kiln", "Glaze the pot", "Wedge the clay", "Trim the foot"]
    for at, task in enumerate(tasks):
        ClaudeCode(f"s{at}", "/shop").turn(template.format(task))
        memo.sync()
    assert {hit["title"] for hit in search(cwd="/shop")["sessions"]} == set(tasks)


def test_a_hosts_title_that_cuts_a_secret_in_a_skipped_line_is_dropped(load, search):
    key = "ghp_a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    load(s=[{"text": f"@src/\nuse {key}", "title": f"@src/ use {key[:12]}"}])
    assert search()["sessions"][0]["title"] == "use [redacted]"


@pytest.mark.parametrize(
    ("prompt", "explained"),
    [
        ("/review 158", True),
        ("can you review pr 158 for me?", True),
        ("/review https://example.invalid/shop/pull/158", True),
        ("/review 15", False),
        ("raise the limit to 158", False),
    ],
)
def test_a_bare_number_yields_to_the_heading_that_explains_it(prompt, explained):
    heading = "PR #158 Review: Count the tokens of cached replies"
    said = [(USER, prompt), (ASSISTANT, "## PR #158")]
    said += [(ASSISTANT, f"Here it is.\n\n## {heading}\n\nFine.")]
    assert first_opening(said) == (heading if explained else prompt)
    assert first_opening(said[2:], first_opening(said[:2])) == first_opening(said)
