"""``guard = "ask"``: which edits ask the person, and in which hosts."""

import io
import json
import sys

import pytest

from memo_plugin.hooks.process import _answer
from tests.helpers import repository

CODE = "class Tax:\n    def rate(self):\n        return 1\n\n\ndef other():\n    return 2\n"
RULE = "Rates are set by law"


@pytest.fixture
def project(tmp_path, memo, home):
    root = repository(tmp_path / "shop")
    (root / "src/billing").mkdir(parents=True)
    (root / "src/billing/tax.py").write_text(CODE)
    (home / "config.toml").write_text('guard = "ask"')
    return root


@pytest.fixture
def edit(project, home, monkeypatch):
    def edit(host="claude-code", entry="cli", mode="acceptEdits"):
        change = {"file_path": "src/billing/tax.py", "old_string": "return 1", "new_string": "pass"}
        event = {"session_id": "s", "cwd": str(project), "permission_mode": mode}
        sent = json.dumps(event | {"tool_input": change}).encode()
        monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", entry)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(sent)))
        said = _answer("edit", str(home), host)
        return json.loads(said)["hookSpecificOutput"] if said else {}

    return edit


@pytest.mark.parametrize("about", ["src/billing/tax.py", "src/", "./src/billing", "rate", "Tax"])
def test_an_edit_under_a_constraint_asks_each_time(edit, remember, project, memo, about):
    remember(RULE, kind="constraint", about=about, cwd=project)
    for said in (edit(), edit()):
        assert said["permissionDecision"] == "ask" and RULE in said["permissionDecisionReason"]
    counted = memo.call("memo_stats")["served"]
    assert counted["edit hook"]["calls"] == 2 and "memo_impact" not in counted


def test_other_notes_do_not_ask(edit, remember, project, home):
    for about in ("other", "src/bill"):
        remember(f"Mind {about}", kind="constraint", about=about, cwd=project)
    old = remember(RULE, kind="constraint", about="src", cwd=project)["note"]["id"]
    remember("Rates are ours to set", kind="decision", about="src", replaces=old, cwd=project)
    expired = {"text": "Frozen", "kind": "constraint", "about": "src", "expires": "2020-01-01"}
    with (home / "notes.jsonl").open("a") as file:
        print(json.dumps(expired), file=file)
    assert "permissionDecision" not in edit()


@pytest.mark.parametrize("where", [{"host": "codex"}, {"entry": "sdk-cli"}, {"mode": "dontAsk"}])
def test_where_nobody_can_be_asked_the_agent_is_told(edit, remember, project, where):
    remember(RULE, kind="constraint", about="src", cwd=project)
    said = edit(**where)
    assert "permissionDecision" not in said and RULE in said["additionalContext"]


def test_by_default_nobody_is_asked(edit, remember, project, home):
    (home / "config.toml").unlink()
    remember(RULE, kind="constraint", about="rate", cwd=project)
    assert edit().keys() == {"hookEventName", "additionalContext"}


def test_replacing_everywhere_asks_for_a_later_occurrence(edit, remember, project):
    (project / "src/billing/tax.py").write_text(CODE.replace("2", "1"))
    remember(RULE, kind="constraint", about="other", cwd=project)
    assert edit()["permissionDecision"] == "ask"
