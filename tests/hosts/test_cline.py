"""Cline's sessions, its installer and its hooks."""

import json
import sys
import tarfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from memo_plugin.errors import MemoError
from memo_plugin.hooks.process import failure
from memo_plugin.hosts import cline
from memo_plugin.hosts.cline import HOST, SOURCE
from memo_plugin.hosts.config import hooks as hook_files
from memo_plugin.hosts.config.draft import apply
from memo_plugin.model import Origin, Setup
from memo_plugin.testing import SourceSuite
from tests.hosts.test_roo import TaskSuite
from tests.hosts.writing import iso, write_json

T = 1_780_000_000_000
FAILED = {"result": "[Command exited with code 3]\nboom", "success": False}
FAILED["error"] = "Command exited with code 3"


def row(role, time, *content, **more):
    blocks = [{"type": "text", "text": one} if isinstance(one, str) else one for one in content]
    return {"id": f"msg_{time}", "role": role, "ts": time, "content": blocks} | more


def called(time, name, given, result):
    use = {"type": "tool_use", "id": f"c{time}", "name": name, "input": given}
    answer = {"type": "tool_result", "tool_use_id": f"c{time}", "content": result}
    return row("assistant", time, use), row("user", time + 1, answer)


def write(id, rows, cwd="/shop", version=1, sessions=".cline/data/sessions", **metadata):
    folder = Path.home() / sessions / id
    manifest = {"cwd": str(cwd), "started_at": iso(rows[0]["ts"]), "metadata": metadata}
    write_json(folder / f"{id}.json", manifest)
    write_json(folder / f"{id}.messages.json", {"version": version, "messages": rows})
    return folder


def read(folder="~/.cline/data"):
    logs = SOURCE.logs(Path(folder).expanduser())
    return {one.session: one for log in logs for one in SOURCE.read(log, {})}


def said(transcript):
    return [(one.role, one.text) for one in transcript.messages]


class TestSessions(SourceSuite):
    source = "cline"

    def write(self, script, version=1):
        rows = []
        for turn in script.turns:
            notice = f"<mode_notice>{script.injected}</mode_notice>\n"
            prompt = f'<user_input mode="act">{notice}{turn.prompt}</user_input>'
            rows.append(row("user", turn.time, prompt, {"type": "file", "content": notice}))
            rows.append(row("user", turn.time + 1, notice[1:], metadata={"displayRole": "system"}))
            rows.append(row("assistant", turn.time + 1000, turn.reply))
        write(script.id, rows, script.cwd, version)

    def write_newer(self, script):
        self.write(script, version=2)


class TestEditorTasks(TaskSuite):
    source, extension, timed = "cline", "saoudrizwan.claude-dev", False


def test_commands_and_edits():
    edit = {"path": "a.py", "old_text": "x", "new_text": "y"}
    commands = {"commands": ["ls", {"command": "make", "args": ["a b"]}]}
    rows = [
        *called(T, "run_commands", commands, [{"result": "", "success": True}, FAILED]),
        *called(T + 5, "editor", edit, '{"success": true}'),
        *called(T + 9, "editor", edit | {"path": "b.py"}, '{"success": false}'),
    ]
    write("s", rows)
    assert [(one.command or one.path, one.exit, one.output) for one in read()["s"].actions] == [
        ("ls", 0, ""),
        ("make 'a b'", 3, "boom"),
        ("/shop/a.py", None, ""),
    ]


def test_a_fork_its_subagent_its_title_and_its_summary():
    fork = {"forkedFromSessionId": "old", "forkedAt": iso(T + 5)}
    rows = [row("user", T, "Before"), row("user", T + 9, "After")]
    folder = write("s", rows, fork=fork, title="Renamed")
    helper = {"version": 1, "sessionId": "s__a", "messages": [row("user", T + 10, "Look")]}
    write_json(folder / "a.messages.json", helper)
    summary = {"kind": "compaction_summary", "summary": "So far", "generatedAt": T + 20}
    write_json(folder / "s.compaction.json", {"messages": [{"metadata": summary}]})
    found = read()
    assert [(one.text, one.copied) for one in found["s"].messages] == [
        ("Before", True),
        ("After", False),
        ("So far", False),
    ]
    assert (found["s"].origins, found["s"].title) == ([Origin(session="old")], "Renamed")
    assert (found["s__a"].parent, said(found["s__a"])) == ("s", [("user", "Look")])


def test_a_waiting_call_is_seen():
    write("s", [called(T, "memo__memo_search", {"query": "a"}, None)[0]])
    (log,) = SOURCE.logs(Path.home() / ".cline/data")
    (call,) = SOURCE.detector.tail(log, T).waiting.values()
    assert (call.name, call.arguments) == ("memo__memo_search", {"query": "a"})


@pytest.mark.parametrize(
    ("variable", "below"),
    [
        ("CLINE_DIR", "data/sessions"),
        ("CLINE_DATA_DIR", "sessions"),
        ("CLINE_SESSION_DATA_DIR", ""),
    ],
)
def test_variables_move_the_sessions(memo, monkeypatch, variable, below):
    monkeypatch.setenv(variable, str(Path.home() / "moved"))
    write("s", [row("user", T, "Hello")], sessions=f"moved/{below}")
    assert memo.sync()["messages"] == 1


def test_the_real_sample(shared, tmp_path):
    with tarfile.open(shared / "host-samples.tar.xz") as archive:
        for member in archive:
            if member.isfile() and "/cline/" in member.name:
                path = tmp_path / "sessions" / member.name.partition("/cline/")[2]
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(archive.extractfile(member).read())
    (one,) = read(tmp_path).values()
    assert [role for role, _ in said(one)][:5] == ["user", *["assistant"] * 3, "user"]
    assert one.messages[0].text.endswith("comes after the Sessions text button")
    assert (one.problems, one.title) == ([], None)
    assert one.origins == [Origin(session="1784094053271_p8pzo")]
    assert one.actions[0].path.endswith("/agent-sidebar.tsx")


def do(action, home, python="/venv/python", hooks=None):
    plan = getattr(HOST, action)(Setup(home=home, python=python, hooks=hooks))
    apply(plan.edits)
    return plan.edits


def settings():
    return Path.home() / ".cline/data/settings/cline_mcp_settings.json"


def entry():
    return json.loads(settings().read_text())["mcpServers"].get("memo")


def test_a_nested_entry_is_updated_in_place_and_removed(home):
    transport = {"type": "stdio", "command": "/old", "args": ["-m", "memo_plugin", "mcp"]}
    write_json(settings(), {"mcpServers": {"memo": {"transport": transport}}})
    do("install", home)
    assert set(entry()) == {"transport", "timeout"}
    assert (entry()["transport"]["command"], entry()["timeout"]) == ("/venv/python", 60)
    assert do("install", home) == []
    do("uninstall", home)
    assert entry() is None


def test_a_persons_timeout_stays(home):
    do("install", home)
    settings().write_text(settings().read_text().replace(": 60", ": 5"))
    assert do("install", home) == []


def test_on_windows_the_words_are_quoted_for_the_shell(home, monkeypatch):
    for module in (cline, hook_files):
        monkeypatch.setattr(module, "sys", SimpleNamespace(platform="win32"))
    do("install", home / "R&D 100%", python=r"C:\Program Files\python.exe", hooks=True)
    assert " ".join([entry()["command"], *entry()["args"]]) == (
        rf'"C:\Program Files\python.exe" -P -m memo_plugin mcp --home "{home / "R&D 100"}"^%""'
        " --host cline"
    )
    script = (Path.home() / ".cline/hooks/PreToolUse.ps1").read_text("utf-8-sig")
    assert script.startswith(r"& 'C:\Program Files\python.exe' ")


@pytest.mark.skipif(sys.platform == "win32", reason="the scripts have another suffix there")
def test_hooks_follow_a_move_and_spare_a_persons_script(home):
    script = Path.home() / ".cline/hooks/PreToolUse.bash"
    do("install", home, hooks=True)
    do("install", home, python="/moved/python")
    assert "\n/moved/python" in script.read_text()
    do("install", home, hooks=False)
    assert not script.exists()
    script.write_text("echo mine\n")
    with pytest.raises(MemoError, match="did not write"):
        do("install", home, hooks=True)
    do("uninstall", home)
    assert script.read_text() == "echo mine\n"


def test_only_a_failed_command_is_a_failure_to_the_hook():
    def failed(*output):
        result = {"name": "run_commands", "input": {"commands": ["ls", "make"]}}
        return failure(
            HOST.dialect.event("failed", {"tool_result": result | {"output": [*output]}})
        )

    assert failed({"success": True}, FAILED) == ("make", "boom")
    assert failed({"success": True}, {"success": True}) is None
