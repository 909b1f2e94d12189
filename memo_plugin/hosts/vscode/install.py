"""Registers Memo with VS Code."""

from memo_plugin.hosts.config.client import Client
from memo_plugin.hosts.readers.folders import editor_profiles

HOST = Client(
    name="vscode",
    title="VS Code",
    signs=editor_profiles,
    program="code",
    files=lambda: [profile / "mcp.json" for profile in editor_profiles()],
    section="servers",
    fresh={"type": "stdio"},
).host("visual-studio-code")
