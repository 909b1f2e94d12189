"""Zed, which keeps each thread in a row of ``threads/threads.db``. Its messages have no times."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import Any

from memo_plugin.errors import Damaged
from memo_plugin.hosts.config.client import Client
from memo_plugin.hosts.readers import sqlite
from memo_plugin.hosts.readers.conversation import Conversation
from memo_plugin.hosts.readers.fields import absolute, moment, record, records, string
from memo_plugin.hosts.readers.folders import applications
from memo_plugin.hosts.readers.jsonl import check_size
from memo_plugin.model import Json, Log, Source, Transcript
from memo_plugin.text.edits import differing

_TABLES = ("threads",)
_COLUMNS = ("id", "summary", "data_type", "data")
#: Zed added these over time.
_LATER_COLUMNS = {"parent_id", "folder_paths", "folder_paths_order", "created_at"}

_FOLDERS = {"darwin": "~/Library/Application Support/Zed", "win32": "~/AppData/Local/Zed"}

_EDITORS = ("edit_file", "streaming_edit_file", "write_file")
_FAILED = r'(?s)Command ".*?" failed with exit code (-?\d+)\.\s*'
_SUCCEEDED = ("```", "Command executed successfully", "Command output too long")


def _logs(folder: Path) -> list[Log]:
    path = folder / "threads" / "threads.db"
    # SQLite knows the length of a blob without reading it.
    query = "SELECT id, updated_at, length(summary), length(data) FROM threads"
    rows = sqlite.read(path, _TABLES, lambda snapshot: snapshot.rows(query))
    return [
        Log(key=id, session=id, token=f"{at} {title} {size}", modified=moment(at) or 0, path=path)
        for id, at, title, size in rows
    ]


def _thread(path: Path, id: str) -> Json | None:
    def select(snapshot: sqlite.Snapshot) -> Json | None:
        names = [*_COLUMNS, *(snapshot.columns("threads") & _LATER_COLUMNS)]
        rows = snapshot.rows(f"SELECT {', '.join(names)} FROM threads WHERE id = ?", id)
        return dict(zip(names, rows[0], strict=True)) if rows else None

    return sqlite.read(path, _TABLES, select)


def _read(log: Log, cursor: Json) -> Iterator[Transcript]:

    if log.path and (row := _thread(log.path, log.key)):
        yield _conversation(row).transcript(log, cursor, blank=True)


def _moved() -> list[Path]:
    platform: str = sys.platform
    if platform == "darwin":
        return []
    variable, name = ("LOCALAPPDATA", "Zed") if platform == "win32" else ("XDG_DATA_HOME", "zed")
    return [Path(base, name)] if (base := os.environ.get(variable)) else []


def _conversation(row: Json) -> Conversation:
    thread = _unpacked(row)
    start = record(thread.get("initial_project_snapshot"))
    roots = _roots(row) or [
        tree["worktree_path"]
        for tree in records(start.get("worktree_snapshots"))
        if string(tree.get("worktree_path"))
    ]
    talk = Conversation(
        row["id"],
        # The column holds the time of the first save, or of the upgrade's last one.
        created=moment(start.get("timestamp")) or moment(row.get("created_at")),
        title=string(row["summary"]),
        parent=string(row.get("parent_id")),
    )
    talk.held_in(roots)
    if isinstance(messages := thread.get("messages"), list):
        for message in messages:
            _message(talk, message, roots)
    else:
        talk.unknown("the thread")
    return talk


def _roots(row: Json) -> list[str]:
    """The paths are sorted by name. Another column has the position of each in the window."""
    paths = (string(row.get("folder_paths")) or "").splitlines()
    order = [int(at) for at in re.findall(r"\d{1,9}", string(row.get("folder_paths_order")) or "")]
    if len(order) != len(paths):
        return paths
    return [path for _, path in sorted(zip(order, paths, strict=True))]


def _unpacked(row: Json) -> Json:
    if row["data_type"] != "zstd":
        return record(row["data"])
    import zstandard

    data = bytearray()
    try:
        with zstandard.ZstdDecompressor().stream_reader(row["data"]) as stream:
            while chunk := stream.read(2**20):
                data += chunk
                check_size(len(data))
    except zstandard.ZstdError:
        raise Damaged("its compressed text is damaged", culprit=row["id"]) from None
    return record(bytes(data))


def _message(talk: Conversation, message: Any, roots: list[str]) -> None:
    match message:
        case {"User": {"content": list(parts)}}:
            talk.said("user", "".join(map(_typed, records(parts))))
        case {"Agent": {"content": list(parts)} as reply}:
            results = record(reply.get("tool_results"))
            for part in records(parts):
                talk.said("assistant", string(part.get("Text")) or "")
                if use := record(part.get("ToolUse")):
                    _tool(talk, use, record(results.get(str(use.get("id")))), roots)
        case {"Compaction": {"Summary": str(summary)}}:
            talk.said("summary", summary)
        case "Resume" | {"Compaction": _} | {"role": "system"} | {"is_hidden": True}:
            pass
        case {"role": "user" | "assistant" as role}:
            # Before version 0.3.0, and before 0.1.0 with ``text`` in place of segments.
            segments = [
                one for one in records(message.get("segments")) if one.get("type") == "text"
            ]
            talk.said(
                role, "\n".join(string(one.get("text")) or "" for one in segments or [message])
            )
            results = {
                str(one.get("tool_use_id")): one for one in records(message.get("tool_results"))
            }
            for use in records(message.get("tool_uses")):
                _tool(talk, use, results.get(str(use.get("id")), {}), roots)
        case _:
            talk.unknown("a message")


def _typed(part: Json) -> str:
    """A mention stands in the sentence as its file's name, without the file's text."""
    match part:
        case {"Text": str(text)}:
            return text
        case {"Mention": {"uri": {"File": {"abs_path": str(path)}}}}:
            return f"@{PureWindowsPath(path).name}"
    return ""


def _tool(talk: Conversation, use: Json, result: Json, roots: list[str]) -> None:
    id, given = str(use.get("id")), record(use.get("raw_input")) or record(use.get("input"))
    if use.get("name") == "terminal" and (command := string(given.get("command"))):
        text = _text(result.get("content"))
        if failed := re.match(_FAILED, text):
            talk.ran(id, command, exit=int(failed[1]), output=_unfenced(text[failed.end() :]))
        elif not result or result.get("is_error"):
            talk.began(id, command)  # it is waiting, or was refused
        else:
            status = 0 if text.startswith(_SUCCEEDED) else None
            talk.ran(id, command, exit=status, output=_unfenced(text))
    elif use.get("name") in _EDITORS and result and not result.get("is_error"):
        diff = string(record(result.get("output")).get("diff")) or ""
        old, new = differing(diff[max(0, diff.find("@@")) :])
        if path := string(given.get("path")):
            talk.edited(id, _located(path, roots), old=old, new=new)


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(map(_text, content))
    return string(content.get("Text") if isinstance(content, dict) else content) or ""


def _unfenced(text: str) -> str:
    return text.strip().removeprefix("```\n").removesuffix("\n```")


def _located(path: str, roots: list[str]) -> str:
    """Zed's paths begin with the name of one of the project's folders."""
    first, _, rest = path.replace("\\", "/").partition("/")
    for root in roots:
        if rest and PureWindowsPath(root).name == first:
            return absolute(rest, root) or path
    return path


def _folder() -> Path:
    platform: str = sys.platform
    if platform == "darwin":
        return Path.home() / ".config" / "zed"
    return applications() / ("Zed" if platform == "win32" else "zed")


SOURCE = Source(
    name="zed",
    folder=_FOLDERS.get(sys.platform, "~/.local/share/zed"),
    more_folders=_moved,
    logs=_logs,
    read=_read,
    version=2,
)


HOST = Client(
    name="zed",
    title="Zed",
    signs=lambda: [_folder()],
    files=lambda: [_folder() / "settings.json"],
    section="context_servers",
).host()
