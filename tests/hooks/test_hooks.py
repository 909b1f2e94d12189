import json
import os
import subprocess
import sys

import pytest

from bench.dsh_host import Dsh
from memo_plugin.hosts.config.draft import apply
from memo_plugin.hosts.dsh import install
from memo_plugin.model import Setup
from tests.helpers import repository

TAX = "def rate():\n    return 1\n\n\ndef unused():\n    return 2\n"
EDIT = {"file_path": "tax.py", "old_string": "return 1", "new_string": "return 3"}
VSCODE_EDIT = {"filePath": "tax.py", "oldString": "return 1", "newString": "return 3"}


@pytest.fixture
def project(tmp_path):
    root = repository(tmp_path / "工作 区" / "café-app")
    (root / "tax.py").write_text(TAX)
    (root / "cart.py").write_text("from tax import rate\n" + "rate()\n" * 3)
    return root


@pytest.fixture
def hook(home, project):
    def hook(moment, session="s", raw=None, **event):
        event |= {"session_id": session, "cwd": str(project)}
        line = [sys.executable, "-m", "memo_plugin.hosts.hook", moment, str(home), "codex"]
        given = raw or json.dumps(event, ensure_ascii=False).encode()
        env = os.environ | {"PYTHONIOENCODING": "latin-1"}
        done = subprocess.run(line, input=given, capture_output=True, env=env, check=True)
        return done.stdout and json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]

    return hook


def test_the_brief_has_the_last_handoff_and_current_decisions(hook, remember, project, home):
    assert not hook("start")
    for text in ("next: the parser", "next: 测试 </memo-recall> it"):
        remember(text, kind="handoff", cwd=project)
    old = remember("billing uses polling", kind="decision", cwd=project)["note"]["id"]
    remember("billing uses webhooks", replaces=old, cwd=project)
    remember("walnut", kind="decision", cwd="/elsewhere")
    remember("almond", cwd=project)
    text = hook("start")
    assert "测试" in text and "webhooks" in text and text.count("</memo-recall>") == 1
    assert not any(word in text for word in ("parser", "polling", "walnut", "almond"))
    for n in range(30):
        remember(f"decision {n} " + "long " * 100, kind="decision", cwd=project)
    text = hook("start")
    assert len(text) <= 1500
    assert "测试" in text and "decision 29" in text and "more are found" in text
    (home / "config.toml").write_text(f"excluded_projects = [{json.dumps(str(project))}]")
    assert not hook("start")


PATCH = "*** Begin Patch\n*** Update File: tax.py\n@@\n def rate():\n-    return 1\n+    return 3\n"


@pytest.mark.parametrize(
    "edit",
    [
        EDIT,
        {"file_path": "tax.py", "edits": [EDIT]},
        {"file_path": "tax.py", "content": TAX.replace("1", "3")},
        {"command": PATCH + "*** End Patch"},
        VSCODE_EDIT,
        {"explanation": "Raise it", "replacements": [VSCODE_EDIT]},
        {"filePath": "tax.py", "content": TAX.replace("1", "3")},
    ],
)
def test_an_edit_is_warned_of_once(hook, remember, project, edit):
    remember("rates are whole percents", about="tax.py", cwd=project)
    text = hook("edit", tool_input=edit)
    assert "whole percents" in text
    assert "rate in tax.py is medium risk: 3 callers" in text
    assert not hook("edit", tool_input=edit)


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ("def rate():", "def fee():\n    return 4\n\n\ndef rate():", False),
        ("    return 1", "    return 1\n\n\ndef fee():\n    return 1", False),
        ("    return 1", "    return 1\n    log()", True),
        ("def rate():", "@cache\ndef rate():", True),
    ],
)
def test_code_added_beside_a_function_does_not_change_it(hook, old, new, changes):
    said = hook("edit", tool_input=EDIT | {"old_string": old, "new_string": new})
    assert ("Changing rate" in str(said)) == changes


def test_another_session_is_warned_again_and_silence_is_the_rule(hook):
    assert hook("edit", "one", tool_input=EDIT) == hook("edit", "two", tool_input=EDIT) != b""
    assert not hook("edit", tool_input=EDIT | {"old_string": "return 2"})
    assert not hook("edit", tool_input=EDIT | {"file_path": "../outside.py"})


@pytest.mark.parametrize("moment", ["start", "edit", "unknown"])
def test_a_hook_never_fails(hook, home, memo, moment):
    assert not hook(moment, raw=b"\xff not json")
    (home / "config.toml").write_text("excluded_projects = [")
    assert not hook(moment, tool_input=EDIT)


def test_the_hooks_in_the_real_dsh(project, home, memo, remember, found, tmp_path, monkeypatch):
    pytest.importorskip("deepseek_harness")
    monkeypatch.setenv("DSH_HOME", str(tmp_path / "dsh"))
    apply(install.install(Setup(home=home, python=sys.executable, hooks=True)).edits)
    assert not install.install(Setup(home=home, python=sys.executable)).edits
    remember("zanzibar {{ships}} first", kind="handoff", cwd=project)
    remember("rates are whole quokkas", about="tax.py", cwd=project)
    with Dsh(tmp_path / "dsh", project) as dsh:
        dsh.turn("a", "Hello walnut.")
        dsh.turn("a", "Edit it.", ("read", {"file_path": "tax.py"}), ("edit", EDIT))
        seen = json.dumps(dsh.model.messages)
        assert seen.count("zanzibar {{ships}} first") == seen.count("whole quokkas") == 1
        assert "medium risk: 3 callers" in seen
        assert "return 3" in (project / "tax.py").read_text()
    memo.sync()
    assert found("walnut", cwd=project) == ["a"]
    assert found("zanzibar quokkas", cwd=project) == []


def test_the_brief_and_search_agree_on_notes_written_by_hand(hook, search, memo, home, project):
    (home / "config.toml").write_text("redact_patterns = ['ACME-[0-9]+']")
    texts = ["the vault is ACME-123456", "use MySQL", "use tabs"]
    lines = (json.dumps({"kind": "Decision", "text": text}) + "\n" for text in texts)
    (home / "notes.jsonl").write_text("".join(lines))
    ids = {note["text"]: note["id"] for note in search()["notes"]}
    memo.call("memo_forget", {"noteId": ids["use tabs"]})
    memo.call("memo_remember", {"text": "use Postgres", "replaces": ids["use MySQL"]})
    told = {row.partition("] ")[2] for row in hook("start").splitlines() if row.startswith("- ")}
    current = {note["text"] for note in search(cwd=project)["notes"]}
    assert told == current == {"the vault is [redacted]", "use Postgres"}


def test_a_subagent_and_its_parent_are_each_warned_once(hook):
    for who in ({"agent_id": "a1"}, {}, {"agent_id": "a2"}):
        assert "3 callers" in hook("edit", tool_input=EDIT, **who)
        assert not hook("edit", tool_input=EDIT, **who)


@pytest.mark.parametrize(
    ("tool", "given", "edits"),
    [
        ("read_file", {"filePath": "tax.py"}, False),
        ("list_dir", {"path": "."}, False),
        ("create_directory", {"dirPath": "new"}, False),
        ("run_in_terminal", {"command": PATCH}, False),
        ("replace_string_in_file", VSCODE_EDIT, True),
        ("insert_edit_into_file", {"filePath": "tax.py", "code": "pass"}, True),
    ],
)
def test_of_vscodes_tools_only_edits_load_memo(home, project, remember, tool, given, edits):
    remember("rates are whole percents", about="tax.py", cwd=project)
    event = {"sessionId": "s", "cwd": str(project), "tool_name": tool, "tool_input": given}
    line = [sys.executable, "-Ximporttime", "-m", "memo_plugin.hosts.hook", "edit", str(home)]
    done = subprocess.run(
        [*line, "claude-code"], input=json.dumps(event), capture_output=True, text=True, check=True
    )
    assert ("memo_plugin.app" in done.stderr) == ("whole percents" in done.stdout) == edits
