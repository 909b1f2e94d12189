"""Registers Memo with Cline's command line and its editor extension."""

import os
from pathlib import Path

from memo_plugin.formats.config.client import Client
from memo_plugin.formats.config.places import chosen, editor_profiles

_FILE = "cline_mcp_settings.json"


def _folders() -> list[Path]:
    """The folder of the command line, and then those of the extension. Each has its own file."""
    extensions = [
        profile / "globalStorage" / "saoudrizwan.claude-dev" for profile in editor_profiles()
    ]
    return [Path.home() / ".cline", *filter(Path.is_dir, extensions)]


def _files() -> list[Path]:
    own, *extensions = _folders()
    files = [folder / "settings" / _FILE for folder in extensions]
    if moved := chosen("CLINE_MCP_SETTINGS_PATH"):
        files.insert(0, moved)
    elif own.is_dir() or not files:
        files.insert(0, own / "data" / "settings" / _FILE)
    # One may be a link to another, and a file is edited once.
    return list({os.path.realpath(file): file for file in files}.values())


HOST = Client(name="cline", title="Cline", signs=_folders, program="cline", files=_files).host()
