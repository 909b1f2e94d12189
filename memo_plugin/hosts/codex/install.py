"""Registers Memo with Codex."""

from pathlib import Path

from memo_plugin.hosts.config.client import Client, Hooks
from memo_plugin.hosts.config.toml import Toml
from memo_plugin.hosts.readers.folders import chosen


def _folder() -> Path:
    return chosen("CODEX_HOME") or Path.home() / ".codex"


HOST = Client(
    name="codex",
    title="Codex",
    signs=lambda: [_folder()],
    program="codex",
    files=lambda: [_folder() / "config.toml"],
    format=Toml,
    section="mcp_servers",
    hooks=Hooks(
        file=lambda: _folder() / "hooks.json",
        edit_tools="apply_patch|Edit|Write",
        # Codex has no event for failures, and calls each of its shells Bash.
        failure_event="PostToolUse",
        shell_tools="Bash",
        advice=("Codex runs a new or changed hook only once you trust it: type /hooks there.",),
    ),
).host()
