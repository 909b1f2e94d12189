"""Aider has no MCP client and no hooks, so setup can only say what works without them."""

import shutil
from pathlib import Path

from memo_plugin.model import Host, Plan

_ADVICE = [
    "Aider has no MCP client and no hooks, so there is nothing to register.",
    "Memo reads .aider.chat.history.md in every project that it knows or is used in. "
    "To add another project, run `memo sync` there once.",
    "To recall in Aider, type `/run memo search WORDS` and add the output to the chat.",
]

HOST = Host(
    name="aider",
    title="Aider",
    present=lambda: (Path.home() / ".aider").is_dir() or bool(shutil.which("aider")),
    install=lambda setup: Plan(advice=_ADVICE),
    uninstall=lambda setup: Plan(),
)
