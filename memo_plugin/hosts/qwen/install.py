"""Registers Memo with Qwen Code."""

from pathlib import Path

from memo_plugin.hosts.config.client import Client, Hooks
from memo_plugin.hosts.config.entries import HOOK_SECONDS
from memo_plugin.hosts.readers.folders import chosen


def _settings() -> Path:
    return (chosen("QWEN_HOME") or Path.home() / ".qwen") / "settings.json"


HOST = Client(
    name="qwen",
    title="Qwen Code",
    signs=lambda: [_settings().parent],
    program="qwen",
    files=lambda: [_settings()],
    # Otherwise the model is not shown the tools until it searches for them.
    fresh={"alwaysLoadTools": True},
    hooks=Hooks(
        file=_settings,
        edit_event="PostToolUse",
        edit_tools="^(edit|write_file)$",
        failure_event="PostToolUseFailure",
        shell_tools="^run_shell_command$",
        # Older versions count milliseconds, and newer ones take so large a number for them too.
        timeout=HOOK_SECONDS * 1000,
    ),
).host("qwen-cli", "qwen-code")
