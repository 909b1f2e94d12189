import os
import sys
from contextlib import ExitStack

import pytest

from bench.terminal import Terminal


@pytest.fixture
def terminal(monkeypatch):
    """Start ``memo`` with some words in a pseudo-terminal."""
    if os.name == "nt":
        pytest.skip("needs a POSIX terminal")
    for name in ("NO_COLOR", "FORCE_COLOR", "PAGER", "LESS", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    with ExitStack() as stack:

        def terminal(*words, cwd=None, size=(80, 24), env=None):
            command = [sys.executable, "-m", "memo_plugin", *map(str, words)]
            # A command that ran within this process has set it.
            own = {name: value for name, value in os.environ.items() if "OPENBLAS" not in name}
            return stack.enter_context(Terminal(command, env or own, cwd, size))

        yield terminal


@pytest.fixture
def host_program(tmp_path, monkeypatch):
    """A ``claude`` that says how it was started."""
    program = tmp_path / "bin" / "claude"
    program.parent.mkdir()
    says = "started $* in ${PWD##*/} with [$CLAUDE_CONFIG_DIR$OPENBLAS_NUM_THREADS]"
    program.write_text(f'#!/bin/sh\necho "{says}"\nexit 7\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    return program
