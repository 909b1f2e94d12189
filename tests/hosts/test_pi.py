"""pi's logs and installer."""

import json
from pathlib import Path

import pytest

from memo_plugin.hosts.pi import SOURCE
from memo_plugin.testing import SourceSuite
from tests.hosts.stored import erase, found, messages, said, sample, transcripts
from tests.hosts.writing import iso, write_rows

T = 1_778_248_560_000


def folder():
    return Path.home() / ".pi/agent"


def write(name, rows, time=T, **header):
    path = folder() / "sessions/--shop--" / f"2026-05-08T13-56-00-000Z_{name}.jsonl"
    head = {"type": "session", "version": 3, "id": name, "timestamp": iso(time), "cwd": "/shop"}
    write_rows(path, [head | header, *rows])
    return path


def entry(number, parent=None, **fields):
    place = {"id": f"e{number}", "parentId": f"e{parent or number - 1}" if number > 1 else None}
    return {"type": "message", "timestamp": iso(T + number * 1000)} | place | fields


def say(number, role, content, parent=None, **fields):
    return entry(number, parent, message={"role": role, "content": content} | fields)


def call(number, tool, arguments, output, failed=False):
    block = {"type": "toolCall", "id": "same", "name": tool, "arguments": arguments}
    result = say(number + 1, "toolResult", output, toolCallId="same", isError=failed)
    return [say(number, "assistant", [block], stopReason="toolUse"), result]


class TestPi(SourceSuite):
    source = "pi"

    def write(self, script):
        rows = []
        for turn in script.turns:
            at, before = len(rows), {"timestamp": iso(turn.time)}
            prompt = f'<file name="/a">\n{script.injected}\n</file>\n{turn.prompt}'
            blocks = [{"type": "thinking", "thinking": script.injected}]
            blocks.append({"type": "text", "text": turn.reply})
            rows += [
                say(at + 1, "system", script.injected) | before,
                say(at + 2, "user", prompt) | before,
                entry(at + 3, type="custom_message", content=script.injected) | before,
                say(at + 4, "assistant", blocks) | {"timestamp": iso(turn.time + 1000)},
            ]
        write(script.id, rows, script.turns[0].time, cwd=str(script.cwd))

    def write_newer(self, script):
        write(script.id, [{"type": "said", "words": script.turns[0].prompt}], version=4)


def test_commands_have_their_status_and_only_edits_that_succeeded_count():
    edit = {"path": "a.py", "edits": [{"oldText": "x", "newText": "y"}]}
    shell = {"role": "bashExecution", "command": "ls", "output": "a.py", "exitCode": 0}
    rows = [
        *call(1, "bash", {"command": "make"}, "no rule\n\nCommand exited with code 2", True),
        *call(3, "bash", {"command": "sleep 9"}, "Command aborted", True),
        *call(5, "edit", edit, "No match", True),
        *call(7, "edit", edit, "Edited"),
        *call(9, "write", {"path": "b.py", "content": "z"}, "Wrote"),
        entry(11, message=shell),
        entry(12, message=shell | {"command": "cat key", "excludeFromContext": True}),
    ]
    write("one", rows)
    (read,) = transcripts(SOURCE, folder())
    assert [(one.command or one.path, one.exit, one.output or one.new) for one in read.actions] == [
        ("make", 2, "no rule"),
        ("sleep 9", None, "Command aborted"),
        ("/shop/a.py", None, "y"),
        ("/shop/b.py", None, "z"),
        ("ls", 0, "a.py"),
    ]


def test_a_skill_is_stored_as_it_was_typed(memo):
    write("one", [say(1, "user", '<skill name="ship" location="/s">\nSteps\n</skill>\n\nwalnut')])
    assert said(memo, "walnut") == [["/skill:ship walnut"]]


def test_an_abandoned_branch_is_rewound(memo):
    rows = [say(1, "user", "walnut"), say(2, "assistant", "Yes"), say(3, "user", "Left")]
    write("one", rows)
    memo.sync()
    summary = entry(4, 2, type="branch_summary", summary="Tried left")
    write("one", [*rows, summary, say(5, "user", "Right")])
    (hit,) = found(memo, "walnut")
    assert [one["text"] for one in messages(memo, hit) if one.get("rewound")] == ["Left"]
    write("one", [*rows, summary, say(5, "user", "Right"), say(6, "user", "Back", 3)])
    (hit,) = found(memo, "walnut")
    assert [one["text"] for one in messages(memo, hit) if one.get("rewound")][-1] == "Right"
    assert not messages(memo, hit)[2].get("rewound")


def test_a_lost_entry_abandons_nothing():
    write("one", [say(1, "user", "walnut"), say(3, "user", "Go on")])
    assert transcripts(SOURCE, folder())[0].rewound == []


def test_compaction_covers_only_what_it_did_not_keep():
    summary = entry(3, type="compaction", summary="Nuts", firstKeptEntryId="e2")
    write("one", [say(1, "user", "walnut"), say(2, "user", "pecan"), summary])
    (read,) = transcripts(SOURCE, folder())
    assert (read.compacted, read.messages[-1].role) == (T + 1999, "summary")


def test_upgrading_a_log_of_format_1_doubles_nothing(memo):
    rows = [say(1, "user", "walnut"), say(2, "assistant", "Yes")]
    write("one", [{k: row[k] for k in ("type", "timestamp", "message")} for row in rows], version=1)
    assert memo.sync()["messages"] == 2
    write("one", rows)
    assert memo.sync()["messages"] == 0


def test_forks_neither_repeat_their_ancestors_nor_bring_back_what_was_erased(memo, home):
    rows = [say(1, "user", "walnut"), say(3, "user", "pelican", 1), say(5, "user", "cobalt", 3)]
    second = write("second", rows[:2], T + 2000, parentSession=str(write("first", rows[:1])))
    write("third", rows, T + 4000, parentSession=str(second))
    assert [said(memo, word) for word in ("walnut", "cobalt")] == [[["walnut"]], [["cobalt"]]]
    erase(home, *found(memo, "walnut"))
    write("fourth", rows, T + 4000, parentSession=str(second))
    assert said(memo, "walnut") == []


def test_a_waiting_call_shows_in_the_tail():
    write("one", call(1, "mcp__memo__memo_search", {"query": "a"}, "")[:1])
    (log,) = SOURCE.logs(folder())
    assert SOURCE.detector.tail(log, T).waiting["same"].arguments == {"query": "a"}


def test_a_chosen_session_folder_is_read(memo, monkeypatch, tmp_path):
    moved = write("one", [say(1, "user", "walnut")]).parent.rename(tmp_path / "logs")
    monkeypatch.setenv("PI_CODING_AGENT_SESSION_DIR", str(moved))
    assert said(memo, "walnut") == [["walnut"]]


@pytest.mark.parametrize("name", ["session-v1.jsonl", "session-v3.jsonl"])
def test_the_real_samples(shared, name):
    data = sample(shared, f"pi/{name}")
    write("one", []).write_bytes(data)
    (read,) = transcripts(SOURCE, folder())
    logged = [json.loads(line).get("message", {}) for line in data.splitlines()]
    prompts = [one["content"][0]["text"].strip() for one in logged if one.get("role") == "user"]
    assert [one.text for one in read.messages if one.role == "user"] == prompts
    assert any(one.role == "assistant" for one in read.messages)
    assert (read.problems, read.rewound) == ([], [])


def test_setup_twice_and_uninstall(cli, monkeypatch, tmp_path):
    (moved := tmp_path / "agent").mkdir()
    monkeypatch.setenv("PI_CODING_AGENT_DIR", str(moved))
    (servers := moved / "mcp.json").write_text(before := '{"mcpServers": {"x": {"url": "u"}}}\n')
    cli("setup", "pi", "--hooks", "--yes")
    written = servers.read_text(), (moved / "extensions/memo.js").read_text()
    assert json.loads(written[0])["mcpServers"]["memo"]["exposure"] == "direct"
    cli("setup", "pi", "--yes")
    assert (servers.read_text(), (moved / "extensions/memo.js").read_text()) == written
    cli("uninstall", "pi", "--yes")
    assert servers.read_text() == before and not list(moved.rglob("*.js"))


def test_a_fork_leaves_a_repeated_command_to_its_original(memo):
    rows = [*call(1, "bash", {"command": "make"}, ""), *call(3, "bash", {"command": "make"}, "")]
    first = write("first", rows)
    write("second", [*rows, say(6, "user", "walnut")], T + 5000, parentSession=str(first))
    assert said(memo, "walnut") == [["walnut"]]
