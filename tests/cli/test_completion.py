"""Completion, in the real shells."""

import os
import shutil
import sysconfig

import pytest

from bench.terminal import ENTER, TAB, Terminal
from tests.working import Working, git

SHELLS = {
    "bash": (["--norc"], 'eval "$(memo completion bash)"'),
    "zsh": (["-f"], 'autoload -U compinit; compinit -u; eval "$(memo completion zsh)"'),
    "fish": (["--private"], "memo completion fish | source"),
}
COMPLETED = {
    "memo sea": "memo search",
    "memo search --onel": "memo search --oneline",
    "memo search --kind comm": "--kind commands",
    "memo setup claude-": "memo setup claude-code",
    "memo --json search --host gemi": "--host gemini",
    "memo report --branch feature/c": "--branch feature/cart",
    "memo open 7a": "memo open 7acd37a8",
    "memo why ta": "memo why tax.py",
}


@pytest.fixture(params=SHELLS)
def shell(request, shop):
    if os.name == "nt" or not shutil.which(request.param):
        pytest.skip(f"needs {request.param}")
    options, loading = SHELLS[request.param]
    env = os.environ | {"PATH": f"{sysconfig.get_path('scripts')}:{os.environ['PATH']}"}
    with Terminal([request.param, *options], env, shop, (160, 60)) as screen:
        screen.type(f"{loading}; echo load''ed{ENTER}").wait("loaded")
        yield screen


def complete(shell, typed, wanted):
    """The finished line is echoed, since a shell may also draw a mere suggestion."""
    shell.type(f"{typed}{TAB}").wait(wanted)
    shell.type(f"\x01echo ran {ENTER}")
    shell.wait(lambda: any(row.startswith("ran memo") and wanted in row for row in shell.rows))


def test_commands_options_hosts_branches_and_ids(shell, shop, memo, remember):
    git(shop, "checkout", "-qb", "feature/cart")
    Working("7acd37a8-2745-4b58-a8a9-46164b22ad9e", shop).turn("The $(touch pwned) queue")
    memo.sync()
    note = remember("Use tabs.", cwd=shop)["note"]["id"]
    for typed, wanted in (COMPLETED | {f"memo forget {note[:4]}": f"forget {note}"}).items():
        complete(shell, typed, wanted)
    assert not (shop / "pwned").exists()


def test_completing_makes_no_home(shell, home):
    complete(shell, f"memo open 7a{TAB} --pri", "--print")
    assert not home.exists()
