"""What the hooks say when there are no notes, and nobody has synced."""

import json
import subprocess
import sys

import pytest

from tests.working import ERROR, Working, git, mend

RULES = "".join(f"cached_rule_{n} = load_the_rule({n})\n" for n in range(6))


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
    assert not hook("start")  # that work is finished and merged


def test_the_brief_leads_with_work_that_is_not_merged(hook, shop):
    git(shop, "checkout", "-qb", "books")
    mend(shop)
    text = hook("start")
    assert "French readers" in text and "Use the reduced rate for books" in text
    Working("cart", shop, 6).user("Split the cart").change("cart.py", "", RULES)
    Working("chat", shop, 5).turn("What is the time in Lyon?", "Noon.")
    text = hook("start")
    assert "Uncommitted work on books" in text and "Split the cart" in text and "Lyon" not in text
    (shop / "cart.py").unlink()
    assert "Lyon" in hook("start")


def test_an_edit_is_told_of_an_attempt_that_was_taken_back(hook, shop):
    log = Working("tried", shop, 20).user("Cache the cart rules")
    log.change("cart.py", "", RULES).commit("Cache the rules")
    again = {"file_path": str(shop / "cart.py"), "content": RULES}
    git(shop, "revert", "--no-edit", "HEAD")
    assert not hook("edit", tool_input=again | {"content": RULES.replace("rule", "price")})
    text = hook("edit", tool_input=again)
    assert '"Cache the cart rules" wrote some of these new lines in cart.py' in text
    assert f"removed in {git(shop, 'rev-parse', 'HEAD')[:8]}" in text and "memo_read tried" in text
    assert not hook("edit", tool_input=again)


def test_another_change_of_the_same_line_is_told_of_a_revert(hook, shop):
    log = Working("tried", shop, 20).user("Look the rate up")
    log.change("tax.py", "    return 0", "    return TABLE[country]").commit("Look it up")
    git(shop, "revert", "--no-edit", "HEAD")
    edit = {"file_path": "tax.py", "old_string": "    return 0", "new_string": "    return 20"}
    assert '"Look the rate up" changed the same lines in tax.py' in hook("edit", tool_input=edit)


@pytest.mark.parametrize(
    ("prompt", "is_told"),
    [
        ("No, never round here, since the ledger needs exact cents", True),
        ("Thanks. Now also use the exact cents of the ledger", False),
    ],
)
def test_an_edit_is_told_of_the_correction_behind_its_lines(hook, shop, prompt, is_told):
    rounded, exact = (
        "    return round(TABLE[country])",
        "    return exact_cents(TABLE, country, LEDGER)",
    )
    log = Working("past", shop, 20).user("Use the table").change("tax.py", "    return 0", rounded)
    log.user(prompt).change("tax.py", rounded, exact).commit("Use the table")
    edit = {"file_path": str(shop / "tax.py"), "old_string": exact, "new_string": "    return 1"}
    assert not hook("edit", tool_input=edit | {"new_string": f"    log()\n{exact}"})
    assert (prompt in str(hook("edit", tool_input=edit))) == is_told


def test_the_users_of_a_symbol_are_told_only_if_they_may_break(hook, shop):
    (shop / "cart.py").write_text("from tax import rate\n\ndef total():\n    return rate('fr')\n")
    (shop / "test_cart.py").write_text("from cart import total\n\ndef test_it():\n    total()\n")

    def edit(name, old, new):
        return hook("edit", tool_input={"file_path": name, "old_string": old, "new_string": new})

    assert not edit("tax.py", "return 0", "return 1")
    assert not edit("cart.py", "def total():", "def total(cart):")
    text = edit("tax.py", "rate(country)", "rate(country, day)")
    assert "changes its signature: 1 caller in other files, such as cart.py:4" in text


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
