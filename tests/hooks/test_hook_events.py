"""The events that hosts send to the hooks, and the dialects that translate them."""

import json
import os
import subprocess
import sys

import pytest

from bench.transcripts import Codex
from memo_plugin.hooks.process import failure
from memo_plugin.hosts.codex import HOST
from memo_plugin.plugins import Plugins

MAKE = {"tool_name": "Bash", "tool_input": {"command": "make"}}


@pytest.mark.parametrize(
    ("fields", "output"),
    [
        ({"error": "Exit code 3\nout\nboom", "is_interrupt": False}, "out\nboom"),
        ({"error": "Exit code 130", "is_interrupt": True}, None),
        ({"tool_response": {"stdout": "ok", "stderr": ""}}, None),
        ({"tool_response": "boom\n", "transcript_path": None}, "boom\n"),
        ({"tool_name": "bash", "error": "out\n[stderr]\nboom\n[exit code: 3]"}, "out\nboom\n"),
        ({"tool_name": "apply_patch", "tool_response": "boom"}, None),
        ({"tool_input": ["make"], "error": "boom"}, None),
        ({}, None),
    ],
)
def test_events(fields, output):
    assert failure(MAKE | fields) == (output and ("make", output))


def test_codex_gives_the_status_only_in_its_rollout():
    log = Codex("one", "/shop").event("exec_command_end", call_id="passed", exit_code=0)
    for call, status in (("exec-passed", 0), ("exec-failed", 2)):
        log.event("item_completed", item={"id": call, "exit_code": status})
    event = MAKE | {"tool_response": "boom", "transcript_path": str(log.path)}
    calls = ("passed", "exec-passed", "exec-failed", "unlogged")
    failed = [call for call in calls if HOST.dialect.event("failed", event | {"tool_use_id": call})]
    assert failed == ["exec-failed", "unlogged"]


SCRIBE = """
from memo_plugin import hookspecs as memo

@memo.hookimpl
def memo_hosts():
    dialect = memo.Dialect(
        event=lambda job, sent: {"cwd": sent["folder"]} if sent["wanted"] else None,
        answer=lambda job, sent, text: f"{job} in {sent['folder']}: {text}",
    )
    nothing = lambda setup: memo.Plan()
    return [
        memo.Host(
            name="scribe", title="Scribe", present=bool, install=nothing, uninstall=nothing,
            dialect=dialect,
        )
    ]
"""


def test_a_plugins_host_has_a_dialect(tmp_path, home, remember):
    (info := tmp_path / "site" / "scribe-1.0.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: scribe\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[memo_plugin]\nscribe = scribe\n")
    (info.parent / "scribe.py").write_text(SCRIBE)
    (project := tmp_path / "shop").mkdir()
    remember("Rates are whole percents", kind="decision", cwd=project)

    def printed(wanted):
        line = [sys.executable, "-m", "memo_plugin.hosts.hook", "start", home, "scribe"]
        sent = json.dumps({"folder": str(project), "wanted": wanted})
        env = os.environ | {"PYTHONPATH": str(info.parent)}
        return subprocess.run(line, input=sent, env=env, capture_output=True, text=True).stdout

    said = printed(True)
    assert said.startswith(f"start in {project}: <memo-recall>") and "whole percents" in said
    assert printed(False) == ""


@pytest.mark.parametrize("host", Plugins().hosts)
def test_an_idle_hook_loads_nothing_heavy(home, host):
    line = [sys.executable, "-Ximporttime", "-m", "memo_plugin.hosts.hook", "edit", home, host]
    done = subprocess.run(line, input="{}", capture_output=True, text=True, check=True)
    loaded = {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}
    assert "msgspec" in loaded and "skipped" not in done.stderr
    heavy = {"memo_plugin.app", "pluggy", "ruamel", "tomlkit", "zstandard", "orjson", "tree_sitter"}
    assert not loaded & heavy
