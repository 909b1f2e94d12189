"""What the hooks say when there are no notes, and nobody has synced."""

import json
import subprocess
import sys

import pytest

from tests.working import ERROR, Working, git, mend


@pytest.fixture
def hook(home, shop):
    def hook(moment, session="new", **event):
        event |= {"session_id": session, "cwd": str(shop)}
        line = [sys.executable, "-m", "memo_plugin.hosts.hook", moment, str(home), "claude-code"]
        given = json.dumps(event).encode()
        done = subprocess.run(line, input=given, capture_output=True, check=True)
        assert not done.stderr
        return done.stdout and json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]

    return hook


def test_the_brief_has_the_last_session_on_this_branch(hook, shop):
    mend(shop)
    git(shop, "checkout", "-qb", "cart")
    assert not hook("start")
    Working("cart", shop, 5).user("Split the cart").fail("make", "Error: no rule for cart")
    assert "Still failing: make: Error: no rule for cart" in hook("start")
    git(shop, "checkout", "-q", "main")
    text = hook("start")
    assert "French readers" in text and "Use the reduced rate for books" in text
    assert "cart" not in text and len(text) <= 1500


def test_compaction_gives_back_the_session_s_own_work(hook, shop):
    mend(shop)
    text = hook("start", "mend", source="compact")
    assert "Edited: tax.py" in text and "Worked: pytest tests -q" in text


def test_a_stale_note_is_marked(hook, shop, remember):
    remember("The rate is zero for now", kind="decision", about="tax.py", cwd=shop)
    assert "stale" not in hook("start")
    (shop / "tax.py").write_text("def rate(country):\n    return 20\n")
    assert "(stale: " in hook("start")


def test_a_known_fix_is_told_once(hook, shop):
    mend(shop)

    def failed(output, session="new"):
        event = {"hook_event_name": "PostToolUseFailure", "tool_name": "Bash"}
        event |= {"tool_input": {"command": "pytest"}, "error": f"Exit code 1\n{output}"}
        return hook("failed", session, **event)

    assert not failed("ImportError: cannot import name zebra from stripes")
    text = failed(ERROR.replace(":12:", ":40:"))
    assert "pip install vat-tables" in text and "Editing tax.py" in text
    assert not failed(ERROR)
    assert failed(ERROR, "another") == text


def test_an_edit_is_told_of_another_open_session(hook, shop):
    Working("old", shop, 5).user("Add a cart").change("cart.txt", "", "one")
    Working("open", shop, 0.05).user("Write the manual").change("manual.txt", "", "one")

    def edit(name, session="new"):
        return hook("edit", session, tool_input={"file_path": str(shop / name), "content": "two"})

    assert not edit("cart.txt")
    assert not edit("manual.txt", "open")
    assert "Another session edited manual.txt" in edit("manual.txt")
    assert not edit("manual.txt")
