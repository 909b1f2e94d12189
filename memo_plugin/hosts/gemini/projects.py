"""Finds the folder that a session ran in, which no row of its log names."""

import re
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from memo_plugin.errors import MemoError
from memo_plugin.hosts.gemini.chat import Chat
from memo_plugin.hosts.gemini.tools import EDITORS, parts, result_text
from memo_plugin.hosts.readers.fields import absolute
from memo_plugin.hosts.readers.jsonl import load_json
from memo_plugin.model import Json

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
    return next(filter(None, map(_written_below, _calls(chat))), None)


def _calls(chat: Chat) -> Iterator[Json]:
    for message in chat.messages.values():
        yield from parts(message.get("toolCalls"))


def _candidates(project: Path, chat: Chat) -> Iterator[str]:
    """The projects that Gemini CLI knows now, and the folders above the session's files."""
    with suppress(FileNotFoundError, MemoError):
        match load_json(project.parent.parent / "projects.json"):
            case {"projects": dict(known)}:
                yield from known
    for call in _calls(chat):
        match call.get("args"):
            case {"file_path": str(path)} | {"absolute_path": str(path)}:
                ends = re.finditer(r"[/\\]", path[:_LONGEST_PATH])
                yield from (path[: end.start()] for end in ends)


def _written_below(call: Json) -> str | None:
    """An edit may be given a path within the project, and its result then has the whole path."""
    match call:
        case {"id": str(id), "name": name, "args": {"file_path": str(path)}} if name in EDITORS:
            result = result_text(call.get("result"), id)[:_LONGEST_PATH]
            pattern = rf"Successfully [a-z ]+ file: (.+?)[/\\]{re.escape(path)}"
            if found := re.match(pattern, result):
                return absolute(found[1], None)
    return None
