"""Folders that several hosts keep their configuration in."""

import os
import sys
from pathlib import Path


def chosen(variable: str) -> Path | None:
    """The path in an environment variable, if it is set."""
    value = os.environ.get(variable)
    return Path(os.path.abspath(os.path.expanduser(value))) if value else None


def applications() -> Path:
    """Where desktop applications keep their settings."""
    platform: str = sys.platform
    if platform == "win32":
        return chosen("APPDATA") or Path.home() / "AppData" / "Roaming"
    if platform == "darwin":
        return Path.home() / "Library" / "Application Support"
    return chosen("XDG_CONFIG_HOME") or Path.home() / ".config"


def editor_profiles() -> list[Path]:
    """VS Code's default profile in each edition that has been run, or else in the stable one.

    The hosts that are extensions of that editor keep their files there too.
    """
    editions = [applications() / name / "User" for name in ("Code", "Code - Insiders")]
    return [folder for folder in editions if folder.is_dir()] or editions[:1]
