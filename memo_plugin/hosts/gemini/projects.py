"""Finds the folder that a session ran in, which no row of its log names."""

import re
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from memo_plugin.errors import MemoError
from memo_plugin.formats import json_file
from memo_plugin.formats.gemini_tools import parts
from memo_plugin.hosts.gemini.chat import Chat

_LONGEST_PATH = 4096


def root(project: Path, chat: Chat) -> str | None:
    """``project`` is the folder in ``tmp``. Older versions kept only a hash of the path."""
    with suppress(FileNotFoundError):
        if named := (project / ".project_root").read_text("utf-8-sig", "replace").strip():
            return named
    for folder in _candidates(project, chat):
        digest = sha256(folder.encode("utf-8", "replace")).hexdigest()
        if digest == chat.header.get("projectHash"):
            return folder
    return None


def _candidates(project: Path, chat: Chat) -> Iterator[str]:
    """The projects that Gemini CLI knows now, and the folders above the session's files."""
    with suppress(FileNotFoundError, MemoError):
        match json_file.load(project.parent.parent / "projects.json"):
            case {"projects": dict(known)}:
                yield from known
    for message in chat.messages.values():
        for call in parts(message.get("toolCalls")):
            for path in _paths(call):
                ends = re.finditer(r"[/\\]", path[:_LONGEST_PATH])
                yield from (path[: end.start()] for end in ends)


def _paths(call: object) -> Iterator[str]:
    match call:
        case {"args": {"file_path": str(path)} | {"absolute_path": str(path)}}:
            yield path
    match call:
        # An edit's result has the whole path, as in "Successfully modified file: /shop/cart.py".
        case {"result": [{"functionResponse": {"response": {"output": str(text)}}}]}:
            yield text[:_LONGEST_PATH].partition(" file: ")[2]
