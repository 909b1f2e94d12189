"""``guard = "ask"`` within the real Claude Code and DSH."""

import json
import os
import re
import select
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from bench.dsh_host import Dsh, until
from memo_plugin.hosts.dsh.install import bundle
from tests.cli_hosts import PROGRAMS, ClaudeCode
from tests.helpers import repository

RULE = "Totals stay in cents"
needs_claude = pytest.mark.skipif(not PROGRAMS, reason="needs the hosts in $REAL_HOSTS")


@pytest.fixture
def cart(tmp_path, home, remember):
    file = repository(tmp_path / "shop") / "cart.py"
    file.write_text("def total(items):\n    return sum(items)\n")
    remember(RULE, kind="constraint", about="cart.py", cwd=file.parent)
    (home / "config.toml").write_text('guard = "ask"')
    return file


@pytest.fixture
def claude(cart, cli):
    with closing(ClaudeCode(cart.parent)) as host:
        cli("setup", host.name, "--hooks", "--yes")
        yield host


@needs_claude
def test_claude_code_without_a_person_is_told_and_edits(claude, cart):
    claude.turn("Go.", *claude.edit("cart.py", "sum", "max"), "Changed.")
    assert "max" in cart.read_text()


@needs_claude
def test_claude_code_asks_in_the_terminal_though_edits_are_accepted(claude, cart):
    pty = pytest.importorskip("pty")
    settings = Path.home() / ".claude.json"
    answered = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": ["dummy"]},
        "projects": {str(cart.parent): {"hasTrustDialogAccepted": True}},
    }
    settings.write_text(json.dumps(json.loads(settings.read_text()) | answered))
    steps = list(claude.edit("cart.py", "sum", "max"))
    # The host also asks its model for a title, with no tools.
    claude.next_step = lambda request: steps.pop(0) if steps and request.get("tools") else "Done."
    ours, theirs = pty.openpty()
    screen = bytearray()

    def shows(text):
        while select.select([ours], [], [], 0)[0]:
            screen.extend(os.read(ours, 65536))
        return text.replace(" ", "").encode() in re.sub(rb"\x1b\[[\d;?]*\w|\s", b"", screen)

    words = [claude.path(), "--permission-mode", "acceptEdits", "Go."]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(words, cwd=cart.parent, env=claude.env, **streams) as process:
        try:
            until(lambda: shows(RULE) and shows("Do you want"))
            assert "max" not in cart.read_text()
            until(lambda: os.write(ours, b"\r") and shows("") and "max" in cart.read_text())
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
            print(screen.decode(errors="replace"))


@pytest.mark.parametrize(
    ("mode", "answer", "asks", "edits"),
    [
        ("workspace-write", "rejected", True, False),
        ("workspace-write", "allowed-once", True, True),
        ("workspace-write", "unavailable", True, True),
        ("danger-full-access", "rejected", False, True),
    ],
)
def test_dsh_refuses_only_if_the_person_does(cart, home, tmp_path, mode, answer, asks, edits):
    pytest.importorskip("deepseek_harness")
    person, asked = tmp_path / "person.mjs", tmp_path / "asked"
    asked.touch()
    person.write_text(
        "import fs from 'node:fs'\n"
        "export const apply = (ctx) => void ctx.on('approval/request', ({ reason }) => {\n"
        f"  fs.appendFileSync({json.dumps(str(asked))}, reason)\n"
        f"  return '{answer}'\n"
        "}, { prepend: true })\n"
    )
    config = {"python": sys.executable, "home": str(home), "hooks": "on"}
    rows = [
        {"id": "person", "name": str(person)},
        {"id": "memo", "name": str(bundle() / "bridge.mjs"), "config": config},
    ]
    file, env = {"file_path": "cart.py"}, {"DSH_PERMISSION_MODE": mode}
    with Dsh(tmp_path / "dsh", cart.parent, patches=[{"insert": rows}], env=env) as dsh:
        dsh.turn(
            "a", "Go.", ("read", file), ("edit", file | {"old_string": "sum", "new_string": "max"})
        )
    assert (RULE in asked.read_text(), "max" in cart.read_text()) == (asks, edits)
