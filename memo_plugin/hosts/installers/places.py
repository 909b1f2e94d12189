"""Where each host keeps its user-level configuration."""

import os
import sys
from pathlib import Path

_CLINE_FILE = "cline_mcp_settings.json"


def claude() -> Path:
    return _chosen("CLAUDE_CONFIG_DIR") or Path.home() / ".claude"


def claude_servers() -> list[Path]:
    return [(_chosen("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"]


def codex() -> Path:
    return _chosen("CODEX_HOME") or Path.home() / ".codex"


def cursor() -> Path:
    return Path.home() / ".cursor"


def vscode() -> list[Path]:
    """The default profile of each edition that has been run, or else of the stable one."""
    editions = [_applications() / name / "User" for name in ("Code", "Code - Insiders")]
    return [folder for folder in editions if folder.is_dir()] or editions[:1]


def cline() -> list[Path]:
    """The folders of the command line and of the extension, which have a file each."""
    return [Path.home() / ".cline", *_cline_extensions()]


def cline_servers() -> list[Path]:
    own, *extensions = cline()
    files = [folder / "settings" / _CLINE_FILE for folder in extensions]
    if chosen := _chosen("CLINE_MCP_SETTINGS_PATH"):
        files.insert(0, chosen)
    elif own.is_dir() or not files:
        files.insert(0, own / "data" / "settings" / _CLINE_FILE)
    # One may be a link to another, and a file is edited once.
    return list({os.path.realpath(file): file for file in files}.values())


def continue_() -> Path:
    return _chosen("CONTINUE_GLOBAL_DIR") or Path.home() / ".continue"


def continue_servers() -> list[Path]:
    """A new ``config.yaml`` would hide the user's ``config.json``, or the default models."""
    main, own = continue_() / "config.yaml", continue_() / "mcpServers" / "memo.yaml"
    return [main if main.exists() and not own.exists() else own]


def _cline_extensions() -> list[Path]:
    folders = (profile / "globalStorage" / "saoudrizwan.claude-dev" for profile in vscode())
    return [folder for folder in folders if folder.is_dir()]


def _applications() -> Path:
    platform: str = sys.platform
    if platform == "win32":
        return _chosen("APPDATA") or Path.home() / "AppData" / "Roaming"
    if platform == "darwin":
        return Path.home() / "Library" / "Application Support"
    return _chosen("XDG_CONFIG_HOME") or Path.home() / ".config"


def _chosen(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(os.path.abspath(os.path.expanduser(value))) if value else None
