"""Copilot CLI's logs and configuration, in the shapes that version 1.0.102 writes."""

import json
from pathlib import Path

from memo_plugin.hosts.copilot import HOST, SOURCE
from memo_plugin.testing import SourceSuite
from tests.hosts.writing import iso, write_rows

FIRST, SECOND = (f"{digit * 8}-aaaa-4aaa-8aaa-aaaaaaaaaaaa" for digit in "12")
TIME = 1_778_248_560_000


def event(kind, time, agentId=None, **data):
    row = {"type": kind, "id": f"{kind} {time}", "timestamp": iso(time), "data": data}
    return row | {"agentId": agentId}


def save(name, rows, created=TIME, cwd="/shop", version=1):
    context = {"cwd": str(cwd), "branch": "main"}
    start = event(
        "session.start", created, version=version, startTime=iso(created), context=context
    )
    write_rows(Path.home() / ".copilot/session-state" / name / "events.jsonl", [start, *rows])


def transcripts():
    return [one for log in SOURCE.logs(Path.home() / ".copilot") for one in SOURCE.read(log, {})]


class TestConformance(SourceSuite):
    source = "copilot"

    def write(self, script):
        rows, other = [], script.injected
        for turn in script.turns:
            rows += [
                event("user.message", turn.time, content=turn.prompt, transformedContent=other),
                event("system.message", turn.time, content=other),
                event("user.message", turn.time + 1, content=other, source="skill-pdf"),
                event("user.message", turn.time + 2, content=other, isAutopilotContinuation=True),
                event("assistant.message", turn.time + 1000, content=turn.reply),
            ]
        save(script.id, rows, script.turns[0].time, script.cwd)

    def write_newer(self, script):
        save(script.id, [event("prompt", TIME, words="Hello")], version=2)


def test_commands_edits_subagents_and_the_title():
    def call(time, tool, arguments, success=True, content=""):
        start = {"toolCallId": "c", "toolName": tool, "arguments": arguments}
        end = {"toolCallId": "c", "success": success, "result": {"content": content}}
        return event("tool.execution_start", time, **start), event(
            "tool.execution_complete", time, **end
        )

    printed = "oops\n<shellId: 0 completed with exit code 3>"
    printed += '\n\nTool "bash" succeeded. Additional guidance from postToolUse hooks:\nRecalled'
    rows = [
        *call(TIME + 1, "bash", {"command": "make"}, content=printed),
        *call(TIME + 2, "edit", {"path": "a.py", "old_str": "x", "new_str": "y"}),
        *call(TIME + 3, "create", {"path": "denied.py", "file_text": "y"}, success=False),
        event("user.message", TIME + 4, "kid", content="Look", source=f"agent-{FIRST}"),
    ]
    save(FIRST, rows)
    (Path.home() / ".copilot/session-state" / FIRST / "workspace.yaml").write_text("name: 'a: b'")
    main, agent = transcripts()
    ran, edit = main.actions
    assert (ran.command, ran.exit, ran.output, ran.branch) == ("make", 3, "oops", "main")
    assert (edit.path, edit.old, edit.new, main.title) == ("/shop/a.py", "x", "y", "a: b")
    assert (agent.parent, [one.text for one in agent.messages]) == (FIRST, ["Look"])


def test_a_slow_command_ends_in_a_later_read():
    running = "<command with shellId: 2 is still running after 30 seconds. Use read_bash to wait.>"
    calls = [
        ("bash", {"command": "cargo build"}, f"Compiling\n{running}"),
        ("read_bash", {"shellId": "2"}, f"Linking\n{running}"),
        ("read_bash", {"shellId": "7"}, "other\n<shellId: 7 completed with exit code 0>"),
        ("read_bash", {"shellId": "2"}, "error: no\n<shellId: 2 completed with exit code 1>"),
    ]
    rows = []
    for time, (tool, arguments, content) in enumerate(calls, TIME + 1):
        start = {"toolCallId": "c", "toolName": tool, "arguments": arguments}
        end = {"toolCallId": "c", "success": True, "result": {"content": content}}
        rows.append(event("tool.execution_start", time, **start))
        rows.append(event("tool.execution_complete", time, **end))
    save(FIRST, rows)
    (ran,) = transcripts()[0].actions
    assert (ran.command, ran.exit, ran.output) == (
        "cargo build",
        1,
        "Compiling\nLinking\nerror: no",
    )


def test_a_fork_does_not_bring_back_an_erased_session(memo, cli):
    rows = [event("user.message", TIME + 1, content="The walnut is secret")]
    save(FIRST, rows)
    memo.sync()
    cli("forget", "--erase", FIRST, "--yes")
    notice = f'Forked from "a" ({FIRST}) as "a (fork)" ({SECOND}).'
    rows += [event("session.info", TIME + 10, infoType="fork", message=notice)]
    save(SECOND, [*rows, event("user.message", TIME + 11, content="Go on")], created=TIME + 9)
    memo.sync()
    read = memo.call("memo_read", {"sessionId": SECOND, "after": 50}, cwd="/shop")
    assert [one["text"] for one in read["messages"]] == ["Go on"]
    assert [origin.session for one in transcripts() for origin in one.origins] == [FIRST]


def test_only_a_failed_command_is_a_failure_to_the_hook():
    def error(status):
        result = {"textResultForLlm": f"oops\n<shellId: 0 completed with exit code {status}>"}
        sent = {"toolName": "bash", "toolArgs": '{"command": "make"}', "toolResult": result}
        return HOST.dialect.event("failed", sent).get("error")

    assert (error(0), error(2)) == (None, "oops")


def test_setup_is_repeatable_and_uninstall_restores_the_folder(cli, tmp_path, monkeypatch):
    folder, before = tmp_path / "moved", '{"mcpServers": {"other": {"command": "x"}}}\n'
    monkeypatch.setenv("COPILOT_HOME", str(folder))
    folder.mkdir()
    (folder / "mcp-config.json").write_text(before)
    cli("setup", "copilot", "--hooks")
    assert "already" in cli("setup", "copilot", "--hooks").out
    assert len(json.loads((folder / "hooks/memo.json").read_text())["hooks"]) == 3
    cli("uninstall", "copilot")
    assert [path.read_text() for path in folder.rglob("*.json")] == [before]
