"""Registers Memo with Zed."""

import sys
from pathlib import Path

from memo_plugin.hosts.config.client import Client
from memo_plugin.hosts.readers.folders import applications


def _folder() -> Path:
    platform: str = sys.platform
    if platform == "darwin":
        return Path.home() / ".config" / "zed"
    return applications() / ("Zed" if platform == "win32" else "zed")


HOST = Client(
    name="zed",
    title="Zed",
    signs=lambda: [_folder()],
    files=lambda: [_folder() / "settings.json"],
    section="context_servers",
).host()
