"""Registers Memo with Goose."""

import json
import sys
from pathlib import Path
from typing import Any

from memo_plugin.hosts.config import entries
from memo_plugin.hosts.config.client import Client
from memo_plugin.hosts.config.yaml import Yaml
from memo_plugin.hosts.readers.folders import applications, chosen, xdg_config


class _Settings(Yaml):
    """This is Goose's ``config.yaml``, which needs no heading."""

    def _seed(self) -> str:
        return "extensions: {}" + self.newline

    def _accept(self, text: str, meant: Any) -> None:
        super()._accept(text, _as_loaded(meant))


def _as_loaded(value: Any) -> Any:
    """``Yaml`` loads every scalar as its text, and Goose's entry has a flag and a number."""
    if isinstance(value, dict):
        return {key: _as_loaded(inner) for key, inner in value.items()}
    return json.dumps(value) if isinstance(value, int) else value


def _folder() -> Path:
    platform: str = sys.platform
    if root := chosen("GOOSE_PATH_ROOT"):
        return root / "config"
    if platform == "win32":
        return applications() / "Block" / "goose" / "config"
    return xdg_config() / "goose"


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
