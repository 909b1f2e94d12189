"""Registers Memo with Cline's command line and its editor extension."""

import os
import re
import sys
from pathlib import Path

from memo_plugin.errors import MemoError
from memo_plugin.hosts.cline.logs import EXTENSION, data_folder, own_folder
from memo_plugin.hosts.cline.task_logs import storages
from memo_plugin.hosts.config import entries
from memo_plugin.hosts.config.client import Client
from memo_plugin.hosts.config.draft import Draft, may_hold_memo, read
from memo_plugin.hosts.config.splice import Config
from memo_plugin.hosts.readers.folders import chosen
from memo_plugin.model import Edit, Json, Plan, Setup

_FILE = "cline_mcp_settings.json"
#: Without a timeout, the command line gives a server three seconds to start.
_SECONDS = 60
#: Cline discards what a start hook prints, so there is no brief.
_HOOKS = {"edit": "PreToolUse", "failed": "PostToolUse"}


def _extensions() -> list[Path]:
    return [*filter(Path.is_dir, storages(EXTENSION))]


def _own_file() -> Path:
    return chosen("CLINE_MCP_SETTINGS_PATH") or data_folder() / "settings" / _FILE


def _files() -> list[Path]:
    """The file of the command line, and then those of the extension."""
    files = [folder / "settings" / _FILE for folder in _extensions()]
    named = any(map(chosen, ("CLINE_MCP_SETTINGS_PATH", "CLINE_DATA_DIR", "CLINE_DIR")))
    if named or own_folder().is_dir() or not files:
        files.insert(0, _own_file())
    # One may be a link to another, and a file is edited once.
    return list({os.path.realpath(file): file for file in files}.values())


def _for_cmd(word: str) -> str:
    """On Windows the command line joins the words with spaces, and gives the line to cmd."""
    if re.fullmatch(r"[\w.:\\/-]+", word):
        return word
    # Quotes do not stop cmd from expanding %NAME%, and a backslash before one would escape it.
    parts = (part + "\\" * (len(part) - len(part.rstrip("\\"))) for part in word.split("%"))
    return "^%".join(f'"{part}"' for part in parts)


def _entry(setup: Setup, path: Path) -> Json:
    entry, platform = entries.server(setup, "cline"), str(sys.platform)
    if platform == "win32" and path == _own_file():
        return {"command": _for_cmd(entry["command"]), "args": [*map(_for_cmd, entry["args"])]}
    return entry


def _add_server(config: Config, section: str, entry: Json) -> None:
    keys = section, entries.NAME
    # Cline moves the command under "transport" when it rewrites the file.
    nested = isinstance(config.get((*keys, "transport")), dict)
    entries.add_server(config, section, dict, {} if nested else entry, {})
    for name, value in entry.items() if nested else ():
        config.put((*keys, "transport", name), value)
    if config.get((*keys, "timeout")) is None:
        config.put((*keys, "timeout"), _SECONDS)


def _scripts(setup: Setup) -> dict[Path, str]:
    """A hook is a script named for its event. Cline runs all that differ only in their suffix."""
    platform, scripts = str(sys.platform), {}
    for job, event in _HOOKS.items():
        words = entries.hook_words(setup, job, "cline")
        command = entries.hook_command(words, platform, takes_args=False)["command"]
        if platform == "win32":
            # Without the mark, Windows PowerShell reads a script in the local code page.
            scripts[own_folder() / "hooks" / f"{event}.ps1"] = f"\ufeff{command}\n"
        else:
            scripts[own_folder() / "hooks" / f"{event}.bash"] = f"#!/bin/sh\nexec {command}\n"
    return scripts


def _is_memos(path: Path) -> bool:
    """A person's own script may call Memo among other things, and is then longer."""
    return may_hold_memo(path) and len((read(path) or "").splitlines()) <= 2


def _write_hooks(setup: Setup) -> list[Edit]:
    edits = []
    for path, text in _scripts(setup).items():
        if setup.hooks and path.exists() and not _is_memos(path):
            raise MemoError(
                f"{path} is a hook that `memo setup` did not write, and was left alone. "
                "Give it another of the suffixes that Cline runs, and try again."
            )
        if (setup.hooks or _is_memos(path)) and read(path) != text:
            edits.append(Edit(path=path, text=text, purpose="register Memo's hooks"))
    return edits


def _remove_hooks(setup: Setup) -> list[Edit]:
    paths = filter(_is_memos, _scripts(setup))
    return [Edit(path=path, text=None, purpose="remove Memo's hooks") for path in paths]


class _Cline(Client, kw_only=True):
    def install(self, setup: Setup) -> Plan:
        draft = Draft(setup.home, self.name)
        for path in self.files():
            with draft.editing(path, self.format, "register Memo's MCP server") as config:
                _add_server(config, self.section, _entry(setup, path))
        hooks = _remove_hooks(setup) if setup.hooks is False else _write_hooks(setup)
        edits = [*hooks, *draft.edits()]
        return Plan(edits=edits, advice=["After the change, restart Cline."] if edits else [])

    def uninstall(self, setup: Setup) -> Plan:
        return Plan(edits=[*_remove_hooks(setup), *super().uninstall(setup).edits])


HOST = _Cline(
    name="cline",
    title="Cline",
    signs=lambda: [own_folder(), data_folder(), *_extensions()],
    program="cline",
    files=_files,
).host("cline-core")
