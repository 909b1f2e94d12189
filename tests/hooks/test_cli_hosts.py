"""Memo within the real Claude Code, Codex and DSH, as ``memo setup`` leaves it."""

import json
import re
import subprocess
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from bench.dsh_host import Turns
from tests import helpers
from tests.cli_hosts import PROGRAMS, ClaudeCode, Codex
from tests.helpers import repository

pytestmark = pytest.mark.skipif(not PROGRAMS, reason="needs the hosts in $REAL_HOSTS; see .ci/run")

FACT = "The ledger uses Postgres for serializable transactions"
QUESTION = "Why does the ledger use Postgres?"


@pytest.fixture
def project(tmp_path):
    folder = repository(tmp_path / "shop")
    (folder / "cart.py").write_text("def total(items):\n    return sum(items)\n")
    (folder / "pay.py").write_text("from cart import total\n\ndef pay():\n    total([])\n")
    return folder


@pytest.fixture
def start(project, cli):
    with ExitStack() as stack:

        def start(kind):
            host = stack.enter_context(closing(kind(project)))
            cli("setup", host.name, "--hooks", "--yes")
            return host

        yield start


@pytest.fixture(params=[ClaudeCode, Codex])
def host(request, start):
    return start(request.param)


@pytest.fixture
def said(memo, project):
    def said(session):
        memo.sync()
        reply = memo.call("memo_read", {"sessionId": session, "seq": 0, "after": 50}, cwd=project)
        assert "warnings" not in reply
        return [(message["role"], message["text"]) for message in reply["messages"]]

    return said


def tool(name, **arguments):
    return f"mcp__memo__memo_{name}", arguments


@pytest.mark.parametrize(("teller", "asker"), [(ClaudeCode, Codex), (Codex, ClaudeCode)])
def test_a_fact_from_one_host_is_recalled_in_the_other(start, teller, asker, cli):
    told = start(teller).turn(FACT, "Noted.")
    host = start(asker)
    asking = host.turn(
        QUESTION,
        tool("remember", text="Refunds are queued"),
        tool("search", query=QUESTION),
        tool("read", sessionId=told, seq=0),
        tool("impact", symbol="total"),
        tool("stats"),
    )
    noted, found, read, impact, stats = host.replies()
    assert noted["note"]["sessionId"] == asking
    (hit,) = found["sessions"]
    assert (hit["sessionId"], hit["host"], hit["snippet"]) == (told, teller.name, FACT)
    assert [message["text"] for message in read["messages"]] == [FACT, "Noted."]
    assert [place["symbol"] for place in impact["callers"]] == ["pay"]
    assert stats["notes"] == 1
    cli("doctor")


def test_the_hooks_recall_and_only_the_conversation_is_kept(host, project, memo, remember, said):
    remember("Refunds are queued", cwd=project, kind="decision")
    remember("Totals stay in cents", cwd=project, about="total")
    edit = host.edit("cart.py", "    return sum(items)", "    return sum(items, 0)")
    session = host.turn("Start from zero", host.shell("echo zebra"), *edit, "Changed.")
    assert "Refunds are queued" in str(host.requests[0])
    assert "Totals stay in cents" not in str(host.requests[0])
    assert "Totals stay in cents" in host.seen()
    assert "pay.py:4" not in host.seen()  # one caller of an unchanged signature is no risk
    spoken = [("user", "Start from zero"), ("command", "echo zebra"), ("assistant", "Changed.")]
    assert said(session) == spoken
    history = memo.call("memo_impact", {"symbol": "total"}, cwd=project)["history"]
    assert [hit["sessionId"] for hit in history] == [session]


CHECK = """\
grep -q Decimal cart.py && exit
echo "TypeError: unsupported operand types for ledger rounding in $PWD/cart.py:2" >&2
exit 3
"""


@pytest.mark.parametrize("kind", [ClaudeCode, Codex, Turns])
def test_a_second_session_gets_the_fix_and_the_origin(kind, start, project):
    def git(*words):
        return subprocess.check_output(["git", *words], cwd=project, text=True)

    if kind is Turns:
        pytest.importorskip("deepseek_harness")
    (project / "check.sh").write_text(CHECK)
    git("config", "user.name", "Dev")
    git("config", "user.email", "dev@example.com")
    git("add", ".")
    git("commit", "-m", "Begin")
    host = start(kind)
    if kind is Codex:
        host.allow_commits()
    check, before = host.shell("sh check.sh"), (project / "cart.py").read_text()
    first = host.turn(
        "Make the totals exact for the auditors",
        check,
        *host.edit("cart.py", "    return sum(items)", "    return sum(items, Decimal(0))"),
        check,
        host.shell("git commit -am 'Sum in decimals'"),
        "Totals are now summed as decimals.",
    )
    assert git("log", "-1", "--format=%s") == "Sum in decimals\n"

    # Nobody has synced, and there are no notes.
    after = (project / "cart.py").read_text()
    (project / "cart.py").write_text(before)
    host.turn("Run the check", check, "It fails.")
    # That work is finished and committed, so no brief tells of it.
    [fix] = re.findall(r"<memo-recall>(.*?)</memo-recall>", host.seen())
    assert "cart.py" in fix

    (project / "cart.py").write_text(after)
    error = "TypeError: unsupported operand types for ledger rounding in /srv/cart.py:71"
    host.turn("Look it up", tool("search", query=error), tool("impact", path="cart.py", line=2))
    found, impact = host.replies()
    (hit,) = (hit for hit in found["sessions"] if hit["sessionId"] == first)
    assert (hit["error"]["command"], hit["error"]["exit"]) == ("sh check.sh", 3)
    assert "ledger rounding" in hit["error"]["text"]
    assert [Path(path).name for path in hit["fix"]["files"]] == ["cart.py"]
    origin = impact["origins"][0]
    assert (origin["subject"], origin["sessions"][0]["sessionId"]) == ("Sum in decimals", first)


def test_a_fork_keeps_only_its_own_turns_though_the_original_went_on(host, said):
    original = host.turn("walnut", "One.")
    fork = host.turn("hazel", "Two.", fork=original)
    grandchild = host.turn("pecan", "Three.", fork=fork)
    host.turn("almond", "Four.", resume=fork)
    host.turn("cashew", "Five.", resume=original)
    assert [text for _, text in said(original)] == ["walnut", "One.", "cashew", "Five."]
    assert [text for _, text in said(fork)] == ["hazel", "Two.", "almond", "Four."]
    assert [text for _, text in said(grandchild)] == ["pecan", "Three."]


def test_after_a_compaction(host, project, remember, said, found):
    session = host.turn(FACT, "Noted.")
    remember("Refunds are queued", cwd=project, kind="decision")
    host.compact(session, "We chose a database.", "And the invoices?")
    assert "Refunds are queued" in host.seen()
    fork = host.turn("hazel", "Two.", fork=session)
    assert [role for role, text in said(session) if "We chose a database." in text] == ["summary"]
    assert said(fork) == [("user", "hazel"), ("assistant", "Two.")]
    assert found("serializable", cwd=project, session_id=session) == [session]
    assert found("invoices", cwd=project, session_id=session) == []


def test_a_subagent_is_a_session_with_a_title(host, project, said, search):
    parent = host.turn(
        "Survey the farm", *host.delegate("herd", "Count", "Seven llamas."), "Seven."
    )
    assert said(parent) == [("user", "Survey the farm"), ("assistant", "Seven.")]
    (hit,) = search("llamas", cwd=project)["sessions"]
    assert (hit["title"], hit["snippet"], hit["subagent"]) == ("herd", "Seven llamas.", True)


def test_the_host_runs_without_memo_once_it_is_uninstalled(host, cli, project, remember):
    remember("Refunds are queued", cwd=project, kind="decision")
    assert "memo_plugin" in host.run("mcp", "list")
    cli("uninstall", host.name, "--yes")
    assert "memo_plugin" not in host.run("mcp", "list")
    host.turn("Hello", "Hello.")
    assert "Refunds are queued" not in host.seen()


def test_claude_code_shows_the_main_tools_though_it_defers_others(start):
    host = start(ClaudeCode)
    host.env["ENABLE_TOOL_SEARCH"] = "true"
    host.turn("Hello", "Hello.")
    shown = {one["name"] for one in host.requests[-1]["tools"] if not one.get("defer_loading")}
    assert "ToolSearch" in shown
    ours = {name.removeprefix("mcp__memo__memo_") for name in shown if "memo" in name}
    assert ours == {"search", "read", "impact", "remember", "context"}
    assert "Call memo_search before answering" in host.seen()


def test_a_fork_in_claude_code_is_briefed(start, project, remember):
    host = start(ClaudeCode)
    original = host.turn("walnut", "One.")
    remember("Refunds are queued", cwd=project, kind="decision")
    host.turn("hazel", "Two.", fork=original)
    assert "Refunds are queued" in host.seen()


def test_claude_code_is_warned_though_its_subagent_was(start, project, remember):
    host = start(ClaudeCode)
    remember("Totals stay in cents", cwd=project, about="total")
    agent, answer = host.delegate("helper", "Start from zero", "Changed.")
    first = host.edit("cart.py", "sum(items)", "sum(items, 0)")
    second = host.edit("cart.py", "sum(items, 0)", "sum(items, 1)")
    host.turn("Mend the totals", agent, *first, answer, *second, "Done.")
    assert "Totals stay in cents" in str(host.requests[3])
    assert "Totals stay in cents" not in str(host.requests[4])
    assert "Totals stay in cents" in host.seen()


def test_codex_has_the_tools_in_its_first_request_without_the_sdk_or_numpy(start, tmp_path):
    host = start(Codex)
    config = Path.home() / ".codex/config.toml"
    usual = config.read_text()
    stalled = helpers.stalled(tmp_path, "mcp", "mcp_types", "anyio", "numpy")
    config.write_text(f"{usual}\n[mcp_servers.memo.env]\nPYTHONPATH = '{stalled}'\n")
    host.run("exec", "--json", QUESTION)
    assert "memo_search" in json.dumps(host.requests[0])
