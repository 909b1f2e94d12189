"""Roo Code, and the older Kilo Code extension. Both began as forks of Cline, and keep its tasks."""

import os
from contextlib import suppress
from pathlib import Path

from memo_plugin.hosts.cline import tasks
from memo_plugin.hosts.config.client import Client
from memo_plugin.hosts.readers.fields import dig
from memo_plugin.model import Log, Source
from memo_plugin.text import jsonc

ROO, KILO = "rooveterinaryinc.roo-cline", "kilocode.kilo-code"
_SETTINGS = {ROO: "roo-cline.customStoragePath", KILO: "kilo-code.customStoragePath"}


def _moved(storage: Path) -> Path | None:
    """The folder that the editor's settings tell the extension to use in place of its own."""
    settings, key = storage.parents[1] / "settings.json", _SETTINGS[storage.name]
    # The editor itself ignores settings that it cannot read.
    with suppress(OSError, ValueError, RecursionError):
        if key in (text := settings.read_text("utf-8-sig")):
            folder = dig(jsonc.loads(text), key)
            if isinstance(folder, str) and os.path.isabs(folder):
                return Path(folder)
    return None


def _folders() -> list[Path]:
    found = [*filter(os.path.isdir, tasks.storages(ROO) + tasks.storages(KILO))]
    command_line = Path.home() / ".vscode-mock" / "global-storage"
    return [*found, *filter(None, map(_moved, found)), *filter(os.path.isdir, [command_line])]


def _logs(folder: Path) -> list[Log]:
    return list(tasks.logs(folder)) if "tasks" in os.listdir(folder) else []


def _files() -> list[Path]:
    folders = [*filter(Path.is_dir, tasks.storages(ROO))] or tasks.storages(ROO)[:1]
    files = [(_moved(one) or one) / "settings" / "mcp_settings.json" for one in folders]
    # Two editions may share a file, which is edited once.
    return list({os.path.realpath(file): file for file in files}.values())


SOURCE = Source(
    name="roo",
    folder=f"~/.config/Code/User/globalStorage/{ROO}",
    more_folders=_folders,
    logs=_logs,
    read=tasks.read,
    version=2,
)


HOST = Client(
    name="roo",
    title="Roo Code",
    signs=lambda: tasks.storages(ROO),
    files=_files,
).host("roo-code")
