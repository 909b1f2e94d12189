"""Registers Memo with Goose."""

import sys
from pathlib import Path

from memo_plugin.formats.config import entries
from memo_plugin.formats.config.client import Client
from memo_plugin.formats.config.places import applications, chosen
from memo_plugin.formats.config.yaml import Yaml


class _Settings(Yaml):
    """This is Goose's ``config.yaml``, which needs no heading."""

    def _seed(self) -> str:
        return "extensions:" + self.newline


def _folder() -> Path:
    platform: str = sys.platform
    if root := chosen("GOOSE_PATH_ROOT"):
        return root / "config"
    if platform == "win32":
        return applications() / "Block" / "goose" / "config"
    return (chosen("XDG_CONFIG_HOME") or Path.home() / ".config") / "goose"


HOST = Client(
    name="goose",
    title="Goose",
    # Its program is no sign, since a common tool for database migrations has the same name.
    signs=lambda: [_folder()],
    files=lambda: [_folder() / "config.yaml"],
    format=_Settings,
    section="extensions",
    fresh={
        "enabled": True,
        "type": "stdio",
        "name": entries.NAME,
        "description": "Past sessions and notes",
        "timeout": 300,
    },
    spelling=lambda entry: {"cmd": entry["command"], "args": entry["args"]},
).host("goose-cli", "goose-desktop")
