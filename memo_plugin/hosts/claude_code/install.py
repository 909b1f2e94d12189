"""Registers Memo with Claude Code."""

from pathlib import Path

from memo_plugin.hosts.config.client import Client, Hooks
from memo_plugin.hosts.config.entries import START
from memo_plugin.hosts.readers.folders import chosen


def _folder() -> Path:
    return chosen("CLAUDE_CONFIG_DIR") or Path.home() / ".claude"


HOST = Client(
    name="claude-code",
    title="Claude Code",
    signs=lambda: [_folder()],
    program="claude",
    files=lambda: [(chosen("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"],
    fresh={"type": "stdio"},
    hooks=Hooks(
        file=lambda: _folder() / "settings.json",
        start=START._replace(matcher=f"{START.matcher}|fork"),
        edit_tools="Edit|MultiEdit|Write",
        failure_event="PostToolUseFailure",
        shell_tools="Bash|PowerShell",
        takes_args=True,
    ),
).host()
