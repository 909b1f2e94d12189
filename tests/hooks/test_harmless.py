"""A hook harms no host: not without its Python, not with an open input, not in another's place."""

import json
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from memo_plugin.hosts.config.draft import apply
from memo_plugin.hosts.config.hooks import HOOK_MODULE
from memo_plugin.model import Setup
from memo_plugin.plugins import Plugins

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")

HOSTS = Plugins().hosts


def installed(host, home, python=sys.executable):
    """Set a host up, and give the lines that its shell would run."""

    def lines(value):
        if isinstance(value, dict | list):
            inner = value.values() if isinstance(value, dict) else value
            return [line for one in inner for line in lines(one)]
        return [value] if HOOK_MODULE in str(value) else []

    apply(edits := HOSTS[host].install(Setup(home=home, python=str(python), hooks=True)).edits)
    parsers = {".json": json.loads, ".toml": tomllib.loads}
    return lines([parsers.get(edit.path.suffix, str)(edit.text) for edit in edits])


@pytest.fixture
def hook(home, shop, remember):
    remember("Totals stay in cents", kind="constraint", about="tax.py", cwd=shop)

    def hook(job, host, **event):
        line = [sys.executable, "-m", HOOK_MODULE, job, str(home), host]
        return json.loads(subprocess.check_output(line, input=json.dumps(event), text=True) or "{}")

    return hook


@pytest.mark.parametrize("gone", ["python", "package"])
@pytest.mark.parametrize(
    "host", ["claude-code", "codex", "gemini", "qwen", "copilot", "cursor", "kimi", "cline"]
)
def test_without_memo_a_hook_succeeds_in_silence(home, tmp_path, host, gone):
    python = tmp_path / "a venv's python"
    if gone == "package":
        python.write_text(f'#!/bin/sh\nexec "{sys.executable}" -I -S "$@"\n')
        python.chmod(0o700)
    lines = installed(host, home, python)
    assert lines
    for line in lines:
        done = subprocess.run(["sh", "-c", line], input=b"{}", capture_output=True)
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
@pytest.mark.parametrize("python", ["gone/python", "file/python"])
@pytest.mark.parametrize(
    ("host", "edit"),
    [
        (
            "pi",
            "const on = {}; memo.default({ on: (name, run) => (on[name] = run) });"
            "await on.tool_call({ toolName: 'write', input: {} },"
            " { sessionManager: { getSessionId() {} } })",
        ),
        ("opencode", "await (await memo.Memo({}))['tool.execute.before']({ tool: 'edit' }, {})"),
    ],
)
def test_without_memo_a_script_lets_the_edit_pass(home, tmp_path, host, edit, python):
    (tmp_path / "file").touch()
    [script] = installed(host, home, tmp_path / python)
    (tmp_path / "memo.mjs").write_text(script)
    program = f"import * as memo from './memo.mjs'; {edit}; console.log('passed')"
    line = ["node", "--input-type=module", "-e", program]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("passed\n", "")


@pytest.mark.parametrize("whole", [True, False])
def test_a_hook_ends_though_its_input_stays_open(hook, home, shop, whole):
    sent = json.dumps({"padding": "}" * 200_000, "cwd": str(shop)}).encode()
    line = [sys.executable, "-m", HOOK_MODULE, "start", str(home), "claude-code"]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(sent if whole else sent[:-1])
        process.stdin.flush()
        assert process.wait(60) == 0
        assert (b"in cents" in process.stdout.read()) == whole


def test_cursor_is_briefed_by_its_own_hook_alone(hook, home, shop, remember):
    remember("Answer in plain words", kind="preference", scope="global")
    sent = json.dumps({"cursor_version": "3.4.0", "workspace_roots": [str(shop)]})
    said = {}
    for host in ("cursor", "claude-code"):
        line = f"{installed(host, home)[0]} <<'END'\n{sent}\nEND"
        said[host] = subprocess.check_output(["sh", "-c", line], stdin=subprocess.DEVNULL)
    assert b"in cents" in said["cursor"] and not said["claude-code"]


@pytest.mark.parametrize("hosts", [("copilot", "claude-code"), ("claude-code", "copilot")])
def test_vscode_hears_each_thing_once_from_two_hosts_hooks(hook, shop, hosts):
    sent = {"timestamp": "2026-02-09T10:30:00Z", "session_id": "s", "cwd": str(shop)}
    edit = {"tool_name": "create_file", "tool_input": {"filePath": "tax.py", "content": ""}}
    for job, name, fields in (("start", "SessionStart", {}), ("edit", "PreToolUse", edit)):
        first, second = (hook(job, host, hook_event_name=name, **sent, **fields) for host in hosts)
        assert first["hookSpecificOutput"]["hookEventName"] == name
        assert "in cents" in first["hookSpecificOutput"]["additionalContext"] and not second


def test_gemini_is_briefed_with_the_first_prompt_of_each_run(hook, shop, tmp_path):
    log = tmp_path / "session.jsonl"
    sent = {"hook_event_name": "BeforeAgent", "cwd": str(shop), "transcript_path": str(log)}

    def briefed(session="s"):
        return "in cents" in str(hook("start", "gemini", session_id=session, **sent))

    assert [briefed(), briefed(), briefed("other")] == [True, False, True]
    log.write_text('{"sessionId":"s"}\n{"$set":{"sessionId":"s"}}\n')
    assert [briefed(), briefed()] == [True, False]


@pytest.mark.parametrize("refreshed", [True, False])
def test_setup_moves_geminis_older_hook_and_uninstall_finds_either(cli, home, refreshed):
    def group(command):
        return {"matcher": "*", "hooks": [{"type": "command", "command": command}]}

    older = group(f"python -P -m {HOOK_MODULE} start {home} gemini")
    (settings := Path.home() / ".gemini/settings.json").parent.mkdir()
    settings.write_text(json.dumps({"hooks": {"SessionStart": [group("greet"), older]}}))
    if refreshed:
        cli("setup", "gemini", "--yes")
        hooks = json.loads(settings.read_text())["hooks"]
        assert hooks.pop("BeforeAgent")[0]["hooks"][0]["command"].endswith("|| true")
        assert hooks == {"SessionStart": [group("greet")]}
    cli("uninstall", "gemini", "--yes")
    assert json.loads(settings.read_text()) == {"hooks": {"SessionStart": [group("greet")]}}
