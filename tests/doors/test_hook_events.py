"""The events that the hosts send after a shell command."""

import pytest

from bench.transcripts import Codex
from memo_plugin.doors.hook import failure
from memo_plugin.hosts.codex import HOST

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
