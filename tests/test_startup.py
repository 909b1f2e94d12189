"""What each process must not import. Most of its time goes to importing."""

import json
import re
import subprocess
import sys

import pytest

from tests.working import ERROR, Working, mend

RANKING = ("numpy", "memo_plugin.rank", "memo_plugin.index.build", "memo_plugin.index.segment")
TOOLS = {
    name: f"memo_plugin.tools.{name}"
    for name in ("search", "read", "remember", "forget", "impact", "stats", "context")
}
STORING = ("memo_plugin.sessions.ingest.reading", "memo_plugin.hosts.claude_code.reader")
ERASING = ("memo_plugin.privacy", "memo_plugin.store.memory")
INSTALLING = ("ruamel", "tomlkit", "memo_plugin.cli.setup")
JUDGING = ("memo_plugin.actions.reruns", "memo_plugin.actions.commands")
FAILURE = {"tool_name": "Bash", "tool_input": {"command": "pytest"}, "error": ERROR}


@pytest.fixture
def run(home, shop):
    def run(*words, without, event=None):
        """What a new Python prints, having imported none of some packages and modules."""
        given = json.dumps({"cwd": str(shop)} | (event or {}))
        line = [sys.executable, "-v", *map(str, words)]
        done = subprocess.run(line, input=given, cwd=shop, capture_output=True, text=True)
        loaded = re.findall(r"import '([\w.]+)' #", done.stderr)
        assert "memo_plugin.model" in loaded and done.returncode == 0
        packages = tuple(f"{name}." for name in without)
        assert [name for name in loaded if f"{name}.".startswith(packages)] == []
        return done.stdout

    return run


@pytest.fixture
def synced(memo, shop):
    mend(shop)
    Working("cart", shop, 5).user("Split the cart").fail("make", "Error: no rule for cart")
    memo.sync()
    memo.call("memo_search", {"query": "reduced rate"}, cwd=shop)


def test_the_table_of_tools_loads_no_tool_and_no_home(run):
    code = "from memo_plugin.plugins import Plugins; print(*Plugins().tools)"
    said = run("-c", code, without=(*RANKING, *TOOLS.values(), "memo_plugin.context", "sqlite3"))
    assert said.split() == [f"memo_{name}" for name in TOOLS]


def test_a_sync_that_finds_nothing_loads_no_reader_and_no_index(run, synced):
    code = "from memo_plugin import Memo; print(Memo().sync()['messages'])"
    assert run("-c", code, without=(*RANKING, *TOOLS.values(), *STORING, *ERASING)) == "0\n"


def test_a_search_loads_no_other_tool(run, synced):
    others = [module for name, module in TOOLS.items() if name != "search"]
    unwanted = (*others, *STORING, *INSTALLING, "memo_plugin.code.extract", *JUDGING)
    assert "French" in run("-m", "memo_plugin", "search", "reduced rate", without=unwanted)


@pytest.mark.parametrize("has_new_lines", [False, True])
@pytest.mark.parametrize(
    ("job", "event", "said", "unused"),
    [
        ("start", {}, "Split the cart", "memo_plugin.actions.authors"),
        ("failed", FAILURE, "pip install vat-tables", "memo_plugin.landed"),
    ],
)
def test_two_hooks_need_no_index(run, synced, home, shop, job, event, said, unused, has_new_lines):
    if has_new_lines:
        Working("older", shop, 20).user("Count the walnuts")
    unwanted = (*RANKING, *TOOLS.values(), *ERASING, unused, *(() if has_new_lines else STORING))
    hook = ("-m", "memo_plugin.hosts.hook", job, home, "claude-code")
    assert said in run(*hook, event=event, without=unwanted)


def test_an_edit_without_risk_needs_no_index(run, synced, home, shop):
    Working("open", shop, 0.05).user("Write the manual").change("manual.txt", "", "one")
    event = {"tool_input": {"file_path": "manual.txt", "content": "two"}}
    hook = ("-m", "memo_plugin.hosts.hook", "edit", home, "claude-code")
    assert "edited manual.txt" in run(*hook, event=event, without=(*RANKING, *TOOLS.values()))


def test_what_a_hook_stored_is_found_by_the_next_search(run, synced, home, shop, memo):
    Working("new", shop, 1).user("Count the walnuts")
    run("-m", "memo_plugin.hosts.hook", "start", home, "claude-code", without=RANKING)
    reply = memo.call("memo_search", {"query": "walnuts"}, cwd=shop)
    assert [hit["sessionId"] for hit in reply["sessions"]] == ["new"]
    assert "indexing" not in reply
