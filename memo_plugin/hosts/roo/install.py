"""Registers Memo with Roo Code."""

import os
from pathlib import Path

from memo_plugin.hosts.cline.task_logs import storages
from memo_plugin.hosts.config.client import Client
from memo_plugin.hosts.roo.logs import ROO, moved


def _files() -> list[Path]:
    folders = [*filter(Path.is_dir, storages(ROO))] or storages(ROO)[:1]
    files = [(moved(one) or one) / "settings" / "mcp_settings.json" for one in folders]
    # Two editions may share a file, which is edited once.
    return list({os.path.realpath(file): file for file in files}.values())


HOST = Client(name="roo", title="Roo Code", signs=lambda: storages(ROO), files=_files).host(
    "roo-code"
)
