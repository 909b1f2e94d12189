"""Registers Memo with Continue."""

from pathlib import Path

from memo_plugin.hosts.config import entries
from memo_plugin.hosts.config.client import Client
from memo_plugin.hosts.config.yaml import Yaml
from memo_plugin.hosts.readers.folders import chosen


def _folder() -> Path:
    return chosen("CONTINUE_GLOBAL_DIR") or Path.home() / ".continue"


def _files() -> list[Path]:
    """A new ``config.yaml`` would hide the user's ``config.json``, or the default models."""
    main, own = _folder() / "config.yaml", _folder() / "mcpServers" / "memo.yaml"
    return [main if main.exists() and not own.exists() else own]


HOST = Client(
    name="continue",
    title="Continue",
    signs=lambda: [_folder()],
    files=_files,
    format=Yaml,
    shape=list,
    fresh={"name": entries.NAME},
    advice=("Continue offers Memo's tools in agent mode only.",),
).host("continue-cli-client", "continue-client")
