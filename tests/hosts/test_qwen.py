"""Qwen Code's logs and settings."""

import json
import tarfile
from pathlib import Path

import pytest

from memo_plugin.hosts.qwen import SOURCE
from memo_plugin.testing import SourceSuite
from tests.hosts.writing import iso, write_rows

T = 1_778_248_560_000


def project():
    return Path.home() / ".qwen/projects/-shop"


def row(second, kind, *parts, **more):
    head = {"uuid": f"u{second}", "timestamp": iso(T + second * 1000), "type": kind, "cwd": "/shop"}
    content = [{"text": part} if isinstance(part, str) else part for part in parts]
    return head | ({"message": {"parts": content}} if parts else {}) | more


def system(second, subtype, **payload):
    return row(second, "system", subtype=subtype, systemPayload=payload)


def read(*rows, name="chats/one.jsonl"):
    write_rows(project() / name, rows)
    (log,) = SOURCE.logs(Path.home() / ".qwen")
    return next(SOURCE.read(log, {}))


def said(transcript):
    return [(message.role, message.text) for message in transcript.messages]


class TestConformance(SourceSuite):
    source, rewrites = "qwen", False

    def write(self, script):
        rows, cwd = [], str(script.cwd)
        for turn in script.turns:
            second = (turn.time - T) // 1000
            reminder = f"<system-reminder>{script.injected}</system-reminder>"
            thought = {"text": script.injected, "thought": True}
            rows.append(row(second, "user", reminder, turn.prompt, cwd=cwd))
            rows.append(row(second + 1, "assistant", thought, turn.reply, cwd=cwd))
        write_rows(project() / f"chats/{script.id}.jsonl", rows)

    def write_newer(self, script):
        write_rows(project() / f"chats/{script.id}.jsonl", [{"turn": script.turns[0].prompt}])


def test_prompts_titles_and_summaries():
    summary = "So far\n\nResume the prior task using the summary above. Continue."
    transcript = read(
        row(1, "user", "Go", "From a hook", systemPayload={"displayText": "Go"}),
        row(2, "user", "A timer rang", subtype="cron"),
        system(3, "custom_title", customTitle="Going"),
        system(4, "chat_compression", compressedHistory=[{"parts": [{"text": "Go"}]}]),
        system(5, "chat_compression", compressedHistory=[{"parts": [{"text": summary}]}]),
    )
    assert said(transcript) == [("user", "Go"), ("summary", "So far")]
    assert (transcript.title, transcript.compacted) == ("Going", T + 5000)


def test_calls_that_share_an_id_keep_their_own_results():
    def step(second, name, arguments, **response):
        call = {"functionCall": {"id": "0", "name": name, "args": arguments}}
        result = {"functionResponse": {"id": "0", "response": response}}
        return row(second, "assistant", call), row(second + 1, "tool_result", result)

    failure = "Output: no\nError: (none)\nExit Code: 3\n\n&lt;memo-recall&gt;\nA fix"
    transcript = read(
        *step(1, "run_shell_command", {"command": "make"}, error=failure),
        *step(3, "edit", {"file_path": "a.py", "new_string": "y"}, output="Done"),
        *step(5, "edit", {"file_path": "b.py", "new_string": "y"}, error="Not found"),
    )
    command, edit = transcript.actions
    assert (command.exit, command.output, edit.path) == (3, "no", "/shop/a.py")
    assert said(transcript) == [("command", "make")]


def test_a_rewind_marks_what_was_taken_back():
    rows = [row(1, "user", "A"), row(2, "user", "B"), row(3, "assistant", "C")]
    rewind = system(4, "rewind") | {"parentUuid": "u1"}
    assert read(*rows, rewind, row(5, "user", "D")).rewound == [(T + 2000, T + 3000)]


def test_a_subagent_has_its_parent():
    assert read(row(1, "user", "Look"), name="subagents/boss/agent-a.jsonl").parent == "boss"


def test_what_was_erased_does_not_return_by_a_fork(memo, cli):
    read(row(1, "user", "The walnut"))
    memo.sync()
    cli("forget", "one", "--yes")
    copy = row(1, "user", "The walnut", forkedFrom={"sessionId": "one"})
    write_rows(project() / "chats/two.jsonl", [copy, row(2, "user", "The pelican")])
    memo.sync()
    stored = memo.call("memo_read", {"sessionId": "two", "scope": "all"})["messages"]
    assert [message["text"] for message in stored] == ["The pelican"]


@pytest.mark.parametrize("variable", ["QWEN_HOME", "QWEN_RUNTIME_DIR"])
def test_either_variable_moves_the_logs(variable, memo, tmp_path, monkeypatch):
    monkeypatch.setenv(variable, str(tmp_path / "moved"))
    write_rows(tmp_path / "moved/projects/a/chats/archive/one.jsonl", [row(1, "user", "A")])
    assert memo.sync()["messages"] == 1


def test_setup_twice_and_uninstall(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("QWEN_HOME", str(tmp_path))
    settings = tmp_path / "settings.json"
    settings.write_text(before := '{\n  "ui": {"theme": "dark"}\n}\n')
    for _ in range(2):
        cli("setup", "qwen", "--hooks", "--yes")
        written = json.loads(settings.read_text())
        assert written["mcpServers"]["memo"]["alwaysLoadTools"]
        assert [len(groups) for groups in written["hooks"].values()] == [1, 1, 1]
    cli("uninstall", "qwen", "--yes")
    assert settings.read_text() == before


def test_the_real_sample(shared):
    with tarfile.open(shared / "host-samples.tar.xz") as archive:
        member = next(one for one in archive if "qwen-code/5111" in one.name)
        transcript = read(*map(json.loads, archive.extractfile(member)))
    assert [role for role, _ in said(transcript)] == ["user", "assistant", "assistant"]
    assert (said(transcript)[0][1], transcript.actions) == ("write hello.txt", [])
