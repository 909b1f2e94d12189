"""The commands, edits, answers and plans that each host's reader yields."""

import json
import tracemalloc
from pathlib import Path

import pytest
import zstandard

from bench.dsh_host import Writer
from bench.transcripts import ClaudeCode, Codex, report
from memo_plugin.hosts.claude_code import SOURCE as CLAUDE_CODE
from memo_plugin.hosts.codex import SOURCE as CODEX
from memo_plugin.hosts.dsh import SOURCE as DSH
from memo_plugin.hosts.dsh.live import Live, Routes

PATCH = (
    "*** Begin Patch\n*** Update File: a.py\n@@\n kept\n-one\n+uno\n"
    "*** Add File: b.py\n+bee\n*** End Patch\n"
)
APPLIED = "Success. Updated the following files:\nA b.py\nM a.py\n"
CHANGES = {
    "/shop/a.py": {"type": "update", "unified_diff": "@@ -1,2 +1,2 @@\n kept\n-one\n+uno\n"},
    "/shop/b.py": {"type": "add", "content": "bee"},
}
EDITS = [("/shop/a.py", "one", "uno"), ("/shop/b.py", "", "bee")]


class Reading:
    """Reads a source's only log, each time from where it stopped."""

    def __init__(self, source, folder=None, key=""):
        self.source, self.folder, self.key = source, folder or Path(source.folder).expanduser(), key
        self.cursor, self.parts = {}, []
        self.sync()

    def sync(self):
        (log,) = (log for log in self.source.logs(self.folder) if self.key in log.key)
        for part in self.source.read(log, self.cursor):
            self.cursor = json.loads(json.dumps(part.cursor))
            assert not part.problems
            self.parts.append(part)
        return self

    @property
    def actions(self):
        return [action for part in self.parts for action in part.actions]

    @property
    def messages(self):
        return [message for part in self.parts for message in part.messages]

    @property
    def commands(self):
        return [(one.command, one.exit, one.output) for one in self.actions if one.command]

    @property
    def edits(self):
        edits = [(one.path, one.old, one.new) for one in self.actions if one.path]
        assert {path for part in self.parts for path in part.files} == {one[0] for one in edits}
        return edits

    @property
    def said(self):
        return [(one.role, one.text) for one in self.messages if one.activity]


def codex_steps(log):
    """The rows that can tell of one command, by a letter each."""
    call = {"name": "exec_command", "arguments": '{"cmd": "make zebra", "workdir": "sub"}'}
    poll = {"name": "write_stdin", "arguments": '{"session_id": 7, "chars": "secret"}'}
    event = {"command": ["sh", "-lc", "make zebra"], "exit_code": 2}
    event["aggregated_output"] = "early\nlate\n"

    def output(name, text):
        return lambda: log.item("function_call_output", call_id=name, output=text)

    return {
        "c": lambda: log.item("function_call", call_id="c", **call),
        "o": output("c", report("early\nlate\n", 2)),
        "r": output("c", report("early\n")),
        "p": lambda: log.item("function_call", call_id="p", **poll),
        "w": output("p", report()),
        "x": output("p", report("late\n", 2)),
        "e": lambda: log.event("exec_command_end", call_id="c", **event),
        "i": lambda: log.event(
            "item_completed", item={"type": "CommandExecution", "id": "c"} | event
        ),
        "t": lambda: log.event("task_complete"),
    }


@pytest.mark.parametrize(
    "order",
    ["co", "ceo", "coe", "cio", "crpx", "crpwtpx", "crpex", "crpix", "crpxe", "crte", "cet"],
)
@pytest.mark.parametrize("zstd", [False, True])
def test_codex_tells_of_a_command_once_in_whatever_order_and_syncs(order, zstd):
    log = Codex("one", "/shop", git={"branch": "main"}).user("Build it")
    steps, saved = codex_steps(log), 0

    def save():
        nonlocal saved
        if zstd:
            rows = "".join(json.dumps(row) + "\n" for row in log.rows[saved:])
            with open(f"{log.path}.zst", "ab") as file:
                file.write(zstandard.compress(rows.encode()))
            log.path.unlink()
            saved = len(log.rows)

    save()
    reading = Reading(CODEX)
    for letter in order:
        steps[letter]()
        save()
        cursor = json.dumps(reading.sync().cursor)
        assert not any(word in cursor for word in ("zebra", "early", "secret", "sub"))
    assert reading.commands == [("make zebra", 2, "early\nlate\n")]
    assert reading.actions == Reading(CODEX).actions
    (action,) = reading.actions
    assert (action.time, action.cwd, action.branch) == (
        reading.messages[-1].time,
        "/shop/sub",
        "main",
    )
    assert action.ended > action.time
    assert reading.cursor["calls"] == []


DENIED = (
    'exec_command failed for `make`: CreateProcess { message: "Codex(Sandbox(Denied { output: '
    r"ExecToolCallOutput { exit_code: 128, stdout: StreamOutput { text: \"\", "
    r"truncated_after_lines: None }, stderr: StreamOutput { text: \"boom\\n\", "
    "truncated_after_lines: None }"
)


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ('{"output":"boom\\n","metadata":{"exit_code":3}}', (3, "boom\n")),
        ('{"output":"bo\\[...]"om","metadata":{"exit_code":3}}', (3, "bo[...]om")),
        ('{"output":"bo\\u00\n[...]', (None, "bo[...]")),
        ("Exit code: 3\nWall time: 1 seconds\nTotal output lines: 9\nOutput:\nboom", (3, "boom")),
        ("Command: sh -lc 'a\nb'\n" + report("Exit code: 0\nboom", 3), (3, "Exit code: 0\nboom")),
        ("Command: sh -lc 'a lo[...]boom", (None, "boom")),
        ("Command: sh\nChunk ID: 1\nProcess exited with code 3\nOrig[...]", (3, "")),
        ([{"type": "input_text", "text": report("boom", 3)}], (3, "boom")),
        (DENIED, (128, "boom\n")),
        ("aborted by user after 3.1s", (None, "")),
        ('exec_command failed for `make`: Rejected("rejected by user")', None),
        ("exec command rejected by user", None),
    ],
)
def test_codex_outputs(output, expected):
    Codex("one", "/shop").user("Go").call("shell", {"command": ["sh", "-lc", "make"]}, output)
    assert Reading(CODEX).commands == ([("make", *expected)] if expected else [])


def test_codex_other_shells_and_cut_calls():
    log = Codex("one", "/shop").user("Go").ran("memo search zebra", "a reply of Memo's")
    log.call("shell_command", {"command": "ls"}, report("", 0))
    action = {"command": ["git", "log"], "working_directory": "/else"}
    log.item("local_shell_call", call_id="l", action=action)
    log.item("function_call_output", call_id="l", output=report("", 1))
    log.item("function_call", name="exec_command", call_id="c", arguments='{"cmd":"make a\\[...]')
    log.item("function_call_output", call_id="c", output="Command: sh -lc 'make a[...]")
    log.call("write_stdin", {"session_id": 9}, report("boom", 2))
    reading = Reading(CODEX)
    assert reading.commands == [("ls", 0, ""), ("git log", 1, ""), ("make a[...]", 2, "boom")]
    assert [one.cwd for one in reading.actions] == ["/shop", "/else", "/shop"]


@pytest.mark.parametrize("event", [None, "before", "after"])
@pytest.mark.parametrize(
    "call",
    [
        {"name": "apply_patch", "input": PATCH},
        {"name": "apply_patch", "arguments": {"input": PATCH}},
        {"name": "shell", "arguments": {"command": ["apply_patch", PATCH]}},
        {"name": "exec_command", "arguments": {"cmd": f"apply_patch <<'EOF'\n{PATCH}EOF"}},
        {"name": "exec_command", "arguments": {"cmd": f"cd .. && apply_patch <<E\n{PATCH}E"}},
    ],
)
def test_codex_patches(call, event):
    log = Codex("one", "/shop/sub" if "cd .." in str(call) else "/shop").user("Go")
    if "input" in call:
        log.item("custom_tool_call", call_id="c", **call)
    else:
        arguments = json.dumps(call["arguments"])
        log.item("function_call", call_id="c", name=call["name"], arguments=arguments)
    reading = Reading(CODEX)
    if event == "before":
        log.event("patch_apply_end", call_id="c", success=True, changes=CHANGES)
    log.item("function_call_output", call_id="c", output=f"Exit code: 0\nOutput:\n{APPLIED}")
    if event == "after":
        log.event("patch_apply_end", call_id="c", success=True, changes=CHANGES)
    assert (reading.sync().edits, reading.commands) == (EDITS, [])


def test_codex_patches_that_were_cut_moved_or_refused():
    log = Codex("one", "/shop").user("Go").edit("/shop/refused.py", error=True)
    cut = "*** Update File: old.py\n*** Move to: a.py\n@@\n+uno\n*** Add File: b[...]"
    log.item("custom_tool_call", name="apply_patch", call_id="c", input=cut)
    log.item("custom_tool_call_output", call_id="c", output=json.dumps({"output": APPLIED}))
    expected = [("/shop/old.py", "", ""), ("/shop/a.py", "", "uno"), ("/shop/b.py", "", "")]
    assert Reading(CODEX).edits == expected


def test_codex_scripts_and_their_copies():
    log = Codex("one", "/shop", paginated=True).user("Go")
    ran = {"type": "CommandExecution", "id": "exec-1", "command": ["sh", "-lc", "make"]}
    ran |= {"cwd": "file:///shop/a%20b", "exit_code": 2, "aggregated_output": "boom"}
    changed = {"type": "FileChange", "id": "exec-2", "status": "completed", "changes": CHANGES}
    for item in (ran, changed, changed | {"id": "exec-3", "status": "failed"}):
        log.event("item_completed", item=item)
    reading = Reading(CODEX)
    assert (reading.commands, reading.edits) == ([("make", 2, "boom")], EDITS)
    assert (reading.actions[0].cwd, reading.actions[0].time) == (
        "/shop/a b",
        reading.messages[-1].time,
    )
    log.fork("two").user("On").ran("ls")
    assert [one.command for one in Reading(CODEX, key="two").actions] == ["ls"]
    log.path.unlink()
    copies = Reading(CODEX, key="two").actions[:-1]
    assert [one.mark for one in copies] == [one.mark for one in reading.actions]


def test_codex_answers_leave_the_other_messages_their_ids():
    questions = [
        {"id": "a", "question": "Which?"},
        {"id": "b", "question": "PIN?", "isSecret": True},
    ]
    answers = {"a": {"answers": ["Redis", "user_note: for now"]}, "b": {"answers": ["1234"]}}
    log = Codex("one", "/shop").context("Go")
    log.call("request_user_input", {"questions": questions}, json.dumps({"answers": answers}))
    log.assistant("Done.")
    reading = Reading(CODEX)
    assert reading.said == [("user", "> Which?\nRedis\nfor now")]
    assert reading.messages[-1].id.split(":")[2] == "1"


def test_endless_output_costs_bounded_memory():
    log = Codex("one", "/shop").user("Go").shell("make", report())
    for _ in range(200):
        log.call("write_stdin", {"session_id": 7}, report("a line of output\n" * 15_000))
    log.call("write_stdin", {"session_id": 7}, report("boom\n", 2))
    Reading(CODEX)  # so that imports are not counted
    tracemalloc.start()
    try:
        ((_, status, output),) = Reading(CODEX).commands
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (status, output[-5:]) == (2, "boom\n")
    assert peak < log.path.stat().st_size / 4


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("(no output)", (0, "")),
        ("out\n[stderr]\nboom\n[exit code: 3]", (3, "out\nboom\n")),
        ("[exit code: 3]\nwas only quoted", (0, "[exit code: 3]\nwas only quoted")),
        ("ok\n[Command finished with exit code 0]", (0, "ok\n")),
        ("[killed by signal: SIGKILL]", (None, "[killed by signal: SIGKILL]")),
        ("started background job 1", (None, "started background job 1")),
    ],
)
def test_dsh_commands(tmp_path, output, expected):
    log = Writer(tmp_path, "one", "/shop").turn("Go")
    log.tool("bash", {"command": "make", "workdir": "sub"}, output)
    log.tool("bash", {"command": "rm -r /"}, "Error: refused", error=True)
    reading = Reading(DSH, tmp_path)
    assert reading.commands == [("make", *expected)]
    (action,) = reading.actions
    assert (action.cwd, action.time) == ("/shop/sub", reading.messages[-2].time)


def test_dsh_edits_answers_and_plans(tmp_path):
    log = Writer(tmp_path, "one", "/shop").turn("Go")
    log.tool("edit", {"file_path": "a.py", "old_string": "one", "new_string": "uno"})
    log.tool("str_replace_editor", {"command": "create", "path": "b.py", "file_text": "bee"})
    log.tool("str_replace_editor", {"command": "view", "path": "c.py"})
    log.tool("write", {"file_path": "d.py", "content": "no"}, error=True)
    answers = [{"id": "a", "selected": ["Redis"], "custom": "for now"}, {"id": "b", "selected": []}]
    questions = [{"id": "a", "question": "Which?"}, {"id": "b", "question": "When?"}]
    log.tool("ask_user_question", {"questions": questions}, json.dumps({"answers": answers}))
    feedback = "Error: The user chose to keep planning; their feedback: Smaller"
    log.tool("exit_plan_mode", {"plan": "# Big"}, feedback, error=True)
    log.tool("exit_plan_mode", {"plan": "# Small"}, "Plan approved — plan mode exited")
    reading = Reading(DSH, tmp_path)
    assert reading.edits == EDITS
    assert reading.said == [
        ("user", "> Which?\nRedis\nfor now"),
        ("user", "Smaller"),
        ("assistant", "# Small"),
    ]


@pytest.mark.parametrize("routes", ["disk disk", "live live", "disk live", "live disk"])
@pytest.mark.parametrize("zstd", [False, True])
def test_a_dsh_call_ends_in_a_later_sync(tmp_path, monkeypatch, routes, zstd):
    monkeypatch.setattr("memo_plugin.hosts.dsh.live.MAX_HOST_BYTES", 0)
    log, live = Writer(tmp_path, "one", "/shop", zstd=zstd).turn("Go"), Live()
    reading = Reading(Routes(None, live, observes=True).source, tmp_path)
    call = {"callId": "c", "name": "bash", "arguments": '{"command": "make zebra"}'}
    result = {"toolCallId": "c", "content": [{"type": "text", "text": "boom\n[exit code: 2]"}]}
    events = [("tool/call", call), ("tool/result", {"message": result})]
    for route, event in zip(routes.split(), events, strict=True):
        log.event(*event)
        if route == "live":
            live.add(log.header, log.events[-1])
        else:
            log.flush()
        assert "zebra" not in json.dumps(reading.sync().cursor)
    assert reading.commands == [("make zebra", 2, "boom\n")]
    assert reading.actions[0].time == reading.messages[-1].time


def test_claude_code_commands_and_edits():
    log = ClaudeCode("one", "/shop").user("Go").shell("memo search zebra")
    log.call("Bash", {"command": "rm -r /"}, "This command requires approval", error=True)
    log.shell("serve", "Command running in background with ID: b1.")
    log.call("Edit", {"file_path": "a.py", "old_string": "one", "new_string": "uno"})
    log.call("Write", {"file_path": "/shop/b.py", "content": "bee"}).edit("c.py", error=True)
    log.shell("make zebra", None)
    reading = Reading(CLAUDE_CODE)
    assert "zebra" not in json.dumps(reading.cursor)
    call = log.rows[-1]["message"]["content"][0]["id"]
    result = {"tool_use_id": call, "content": "Exit code 2\nboom", "is_error": True}
    log.user([{"type": "tool_result"} | result])
    assert reading.sync().commands == [("serve", None, ""), ("make zebra", 2, "boom")]
    assert reading.actions[-1].time == reading.messages[-1].time
    assert reading.edits == EDITS


def test_claude_code_answers_and_plans():
    clarify = (
        "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user "
        "said:\nThe user wants to clarify these questions.\n    Questions asked:\n"
        '- "When?"\n  Answer: Later\n- "Where?"\n  (No answer provided)'
    )
    log = ClaudeCode("one", "/shop").call("AskUserQuestion", {}, clarify, error=True)
    log.call("AskUserQuestion", {}, 'User has answered your questions: "Which?"="Redis". Go on.')
    log.call("ExitPlanMode", {"plan": "# Big"}, "The user doesn't want to", error=True)
    log.call("ExitPlanMode", {"plan": "# Small"}, "User has approved your plan.")
    reading = Reading(CLAUDE_CODE)
    said = [("user", "> When?\nLater"), ("user", "> Which?\nRedis"), ("assistant", "# Small")]
    assert reading.said == [(one.role, one.text) for one in reading.messages] == said
