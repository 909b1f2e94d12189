"""Reads Cursor's chats from the editor's ``state.vscdb``.

It can be gigabytes, and it holds login tokens. So every query selects by key.
"""

from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from memo_plugin.errors import Damaged, Unavailable
from memo_plugin.hosts.readers import sqlite
from memo_plugin.hosts.readers.conversation import Conversation
from memo_plugin.hosts.readers.fields import (
    dig,
    epoch,
    first_string,
    moment,
    record,
    records,
    string,
)
from memo_plugin.hosts.readers.folders import entries, log_of, once_per_sync
from memo_plugin.hosts.readers.workspaces import path_of, window_roots, workspace_roots
from memo_plugin.model import Json, Log, Role, Transcript

_CHATS = ("cursorDiskKV",)
#: In this many of the chats that were saved last, a change to a single bubble is looked for too.
_RECENT = 20
#: The keys that begin with a prefix and a colon, as a range that the index can answer.
_UNDER = "key > ?1 || ':' AND key < ?1 || ';'"

_ROLES: dict[object, Role] = {1: "user", 2: "assistant"}
_SHELLS = ("run_terminal_command_v2", "run_terminal_cmd")
_EDITORS = ("edit_file_v2", "edit_file", "search_replace", "write", "MultiEdit", "apply_patch")


class _Chat(NamedTuple):
    """What Cursor calls a composer. A bubble is one of its messages or calls."""

    header: Json
    #: ``None`` if the chat's format is not known.
    bubbles: list[Json] | None


def logs(path: Path) -> list[Log]:
    """No value is read: Cursor saves by replacing a row, which gives that row a new number."""

    def tokens(snapshot: sqlite.Snapshot) -> dict[str, str]:
        chats = f"SELECT rowid, key FROM cursorDiskKV WHERE {_UNDER} AND typeof(value) != 'null'"
        bubbles = f"SELECT count(*), max(rowid) FROM cursorDiskKV WHERE {_UNDER}"
        found = {}
        for at, (row, key) in enumerate(sorted(snapshot.rows(chats, "composerData"), reverse=True)):
            id = key.partition(":")[2]
            found[id] = f"{row} {snapshot.rows(bubbles, f'bubbleId:{id}') if at < _RECENT else ''}"
        return found

    found = sqlite.read(path, _CHATS, tokens)
    files = (log_of(one, "") for one in (path, Path(f"{path}-wal")))
    modified = max((file.modified for file in files if file), default=0)
    return [
        Log(key=id, session=id, token=token, modified=modified, path=path)
        for id, token in found.items()
    ]


def holding(path: Path, ids: Collection[str]) -> list[str]:
    """Those of the chats whose messages are in the database."""
    query = f"""
        SELECT 1 FROM cursorDiskKV WHERE {_UNDER}
            AND EXISTS (SELECT 1 FROM cursorDiskKV WHERE key = ?2) LIMIT 1"""

    def select(snapshot: sqlite.Snapshot) -> list[str]:
        return [id for id in ids if snapshot.rows(query, f"bubbleId:{id}", f"composerData:{id}")]

    return sqlite.read(path, _CHATS, select)


def _chat(path: Path, id: str) -> _Chat:
    def select(snapshot: sqlite.Snapshot) -> _Chat:
        header = record(_value(snapshot, f"composerData:{id}"))
        order, inline = header.get("fullConversationHeadersOnly"), header.get("conversation")
        if snapshot.columns("composerHeaders"):
            query = "SELECT value FROM composerHeaders WHERE composerId = ?"
            for (value,) in snapshot.rows(query, id):
                header |= {name: one for name, one in record(value).items() if one}
        if not order and isinstance(inline, list):
            return _Chat(header, records(inline))
        if not isinstance(order, list):
            return _Chat(header, None)
        # Bubbles that were taken back keep their rows, and some that are named have none.
        cells = (_value(snapshot, f"bubbleId:{id}:{one.get('bubbleId')}") for one in records(order))
        return _Chat(header, [record(cell) for cell in cells if cell is not None])

    header, bubbles = sqlite.read(path, (*_CHATS, "composerHeaders"), select)
    if "workspaceIdentifier" not in header:
        header = _older_headers(path, sqlite.token(path)).get(id, {}) | header
    return _Chat(header, bubbles)


def _contents(path: Path, keys: list[str]) -> list[str | None]:
    """A file's text before and after an edit is kept under keys of its own."""

    def select(snapshot: sqlite.Snapshot) -> list[Any]:
        return [
            _value(snapshot, key) if key.startswith("composer.content.") else None for key in keys
        ]

    cells = sqlite.read(path, _CHATS, select)
    return [cell.decode("utf-8", "replace") if isinstance(cell, bytes) else cell for cell in cells]


def _value(snapshot: sqlite.Snapshot, key: str) -> Any:
    rows = snapshot.rows("SELECT value FROM cursorDiskKV WHERE key = ?", key)
    return rows[0][0] if rows else None


@lru_cache(maxsize=1)
def _older_headers(path: Path, token: str) -> dict[str, Json]:
    """One value lists every chat, so it is parsed once for each state of the database."""
    query = "SELECT value FROM ItemTable WHERE key = 'composer.composerHeaders'"
    rows = sqlite.read(path, ("ItemTable",), lambda snapshot: snapshot.rows(query))
    listed = records(record(rows[0][0]).get("allComposers")) if rows else []
    return {str(header.get("composerId")): header for header in listed}


def read(path: Path, log: Log, cursor: Json) -> Transcript:
    header, bubbles = _chat(path, log.key)
    talk = Conversation(
        log.key,
        created=epoch(header.get("createdAt")),
        title=string(header.get("name")),
        parent=string(record(header.get("subagentInfo")).get("parentComposerId")),
    )
    talk.held_in(_roots(record(header.get("workspaceIdentifier")), path, log.key))
    if bubbles is None:
        talk.unknown("the chat")
    for bubble in bubbles or ():
        _bubble(talk, bubble, path)
    # Older bubbles have no time, and the file's own says nothing of this chat.
    dated = replace(log, modified=epoch(header.get("lastUpdatedAt")) or log.modified)
    return talk.transcript(dated, cursor, blank=True)


def _roots(window: Json, path: Path, chat: str) -> list[str]:
    """Before Cursor 3, only the storage of each window tells which chats were held in it."""
    folder, file = (
        string(dig(window, name, "fsPath")) or path_of(window.get(name))
        for name in ("uri", "configPath")
    )
    if roots := [folder] if folder else workspace_roots(file):
        return roots
    storages = path.parent.parent / "workspaceStorage"
    if (name := string(window.get("id"))) and (roots := window_roots(storages / name)):
        return roots
    return once_per_sync(_roots_by_chat, storages).get(chat, [])


def _roots_by_chat(storages: Path) -> dict[str, list[str]]:
    query = "SELECT value FROM ItemTable WHERE key = 'composer.composerData'"
    found: dict[str, list[str]] = {}
    for storage in sorted(map(Path, entries(storages))):
        # One that is only busy fails the reading, so that the next sync tries again.
        with suppress(OSError, Damaged, Unavailable):
            rows = sqlite.read(storage / "state.vscdb", ("ItemTable",), lambda one: one.rows(query))
            roots = window_roots(storage)
            for chat in records(record(rows[0][0]).get("allComposers")) if rows else ():
                found.setdefault(str(chat.get("composerId")), []).extend(roots)
    return found


def _bubble(talk: Conversation, bubble: Json, path: Path) -> None:
    if (role := _ROLES.get(bubble.get("type"))) is None:
        talk.unknown("a message")
        return
    id, time = string(bubble.get("bubbleId")), moment(bubble.get("createdAt"))
    # A duplicate of a chat names no original, but its bubbles keep their times.
    talk.copied = bool(time and talk.created and time < talk.created)
    if (text := string(bubble.get("text"))) and not bubble.get("isThought"):
        talk.said(role, text, time, id=id, mark=f"{role} {time or id} {text}")
    if id and (call := record(bubble.get("toolFormerData"))):
        _call(talk, id, call, time, path)


def _call(talk: Conversation, id: str, call: Json, time: int | None, path: Path) -> None:
    given = record(call.get("rawArgs")) | record(call.get("params"))
    result, shown = record(call.get("result")), record(call.get("additionalData")).get("status")
    # A call that the person refused also has the status "completed".
    done = call.get("status") == "completed" and shown != "rejected" and not result.get("rejected")
    if call.get("name") in _SHELLS and (command := string(given.get("command"))):
        status = result.get("exitCodeV2", result.get("exitCode"))
        if not isinstance(status, int):
            status = 0 if shown == "success" else None
        if done:
            talk.ran(id, command, time, exit=status, output=string(result.get("output")) or "")
        else:
            talk.began(id, command, time)
    elif call.get("name") in _EDITORS and done and shown != "error":
        file = first_string(given, "relativeWorkspacePath", "file_path", "target_file")
        if file:
            old, new = _change(given, result, path)
            talk.edited(id, file, time, old=old, new=new)


def _change(given: Json, result: Json, path: Path) -> tuple[str, str]:
    if after := string(result.get("afterContentId")):
        keys = [string(result.get("beforeContentId")) or "", after]
        old, new = _contents(path, keys)
        if new is None or (old is None and keys[0]):
            return "", ""
        return _only_in(old or "", new), _only_in(new, old or "")
    written = string(given.get("new_string")) or string(given.get("contents"))
    return string(given.get("old_string")) or "", written or ""


def _only_in(text: str, other: str) -> str:
    return "\n".join((Counter(text.splitlines()) - Counter(other.splitlines())).elements())
