"""Registers Memo with Cursor."""

from pathlib import Path

from memo_plugin.formats.config.client import Client

HOST = Client(
    name="cursor",
    title="Cursor",
    signs=lambda: [Path.home() / ".cursor"],
    program="cursor",
    files=lambda: [Path.home() / ".cursor" / "mcp.json"],
).host()
