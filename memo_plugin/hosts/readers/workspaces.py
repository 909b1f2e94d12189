"""The folders of a window of VS Code, or of one of its forks."""

import ntpath
import re
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from memo_plugin.errors import MemoError
from memo_plugin.hosts.readers.fields import absolute, dig, records, string
from memo_plugin.hosts.readers.jsonl import load_json
from memo_plugin.text import jsonc


def path_of(uri: Any) -> str | None:
    """A URI is saved as text or as its parts. A remote one gives its path on that machine."""
    path = unquote(urlsplit(uri).path) if isinstance(uri, str) else string(dig(uri, "path"))
    if path and re.match(r"/[A-Za-z]:", path):
        return path[1:].replace("/", "\\")
    return path


def window_roots(storage: Path) -> list[str]:
    """Of the window that has this folder in ``workspaceStorage``. An empty window has none."""
    try:
        window = load_json(storage / "workspace.json")
    except (OSError, MemoError):
        return []
    if folder := path_of(dig(window, "folder")):
        return [folder]
    return workspace_roots(path_of(dig(window, "workspace")))


def workspace_roots(file: str | None) -> list[str]:
    """Those that a workspace's file lists, in the person's order."""
    if not file:
        return []
    beside = ntpath.dirname(file)  # it understands both separators
    with suppress(OSError, ValueError, RecursionError):
        listed = dig(jsonc.loads(Path(file).read_text("utf-8-sig")), "folders")
        paths = (string(one.get("path")) or path_of(one.get("uri")) for one in records(listed))
        return [root for path in paths if path and (root := absolute(path, beside))]
    # The file is gone, or on another machine. A saved one mostly lies in or above its folders.
    return [beside] if file.endswith(".code-workspace") else []
