"""Registers Memo with Gemini CLI."""

from pathlib import Path

from memo_plugin.hosts.config.client import Client, Hooks
from memo_plugin.hosts.config.entries import HOOK_SECONDS, Hook
from memo_plugin.hosts.readers.folders import chosen


def _settings() -> Path:
    return (chosen("GEMINI_CLI_HOME") or Path.home()) / ".gemini" / "settings.json"


HOST = Client(
    name="gemini",
    title="Gemini CLI",
    signs=lambda: [_settings().with_name("tmp")],
    program="gemini",
    files=lambda: [_settings()],
    hooks=Hooks(
        file=_settings,
        # This matcher is compared whole, and so cannot list the kinds of start.
        start=Hook("start", "SessionStart", "*"),
        edit_event="AfterTool",
        edit_tools="^(replace|write_file)$",
        failure_event="AfterTool",
        shell_tools="^run_shell_command$",
        timeout=HOOK_SECONDS * 1000,
    ),
    advice=("Gemini CLI starts MCP servers only in folders that you have told it to trust.",),
).host("gemini-cli")
