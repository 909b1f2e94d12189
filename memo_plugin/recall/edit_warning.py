"""What an agent is told as it edits: the notes about the file, and the risk of the symbol."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from memo_plugin import files
from memo_plugin.code import anchors
from memo_plugin.code.parse.extract import extract
from memo_plugin.formats.edit_calls import Change
from memo_plugin.model import Caller, Json
from memo_plugin.recall import code_history, worktree
from memo_plugin.recall.context import Context
from memo_plugin.recall.hook_text import ROOM, clipped
from memo_plugin.store.withheld import fingerprint
from memo_plugin.text.plural import count

#: After this long, what has been found so far is said.
SECONDS = 3.0
_INDEX_SECONDS = 1.5
_MOST_SYMBOLS, _MOST_BYTES, _NOTE_CHARS = 3, 2 * 2**20, 300
_KEPT_SECONDS = 30 * 86_400


class _Told:
    """Hashes of what one session has been told."""

    def __init__(self, home: Path, host: str, session: str | None) -> None:
        self._path = home / "told" / fingerprint(host, str(session))
        self._keeps = session is not None
        self._known = set(self._path.read_text().split()) if self._path.exists() else set()

    def __contains__(self, subject: str) -> bool:
        return fingerprint(subject) in self._known

    def add(self, subjects: list[str]) -> None:
        if not subjects or not self._keeps:
            return
        self._path.parent.mkdir(mode=0o700, exist_ok=True)
        if not self._known:  # once in each session, the records of old ones are cleared away
            for other in self._path.parent.iterdir():
                if other.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    other.unlink()
        with open(self._path, "a", opener=files.private) as file:
            file.write("".join(f"{fingerprint(subject)}\n" for subject in subjects))


def warning(home: Path, caller: Caller, edits: list[Change], opened: Callable[[], Context]) -> str:
    """``opened`` opens the home, which counts toward the time that the agent waits."""
    found: dict[str, str] = {}
    told = _Told(home, caller.host or "", caller.session)

    def gather() -> None:
        context = opened()
        if not context.excluded:
            for subject, row in _rows(context, edits, told):
                found[subject] = row

    worker = threading.Thread(target=gather, daemon=True)
    worker.start()
    worker.join(SECONDS)
    rows: list[str] = []
    subjects = []
    for subject, row in found.copy().items():
        if len("\n".join([*rows, row])) <= ROOM:  # the rest is said at the next edit
            rows += filter(None, [row])
            subjects.append(subject)
    with suppress(OSError):
        told.add(subjects)
    return "\n".join(rows)


def _rows(context: Context, edits: list[Change], told: _Told) -> Iterator[tuple[str, str]]:
    """Notes first, since they need no index. A row is empty if there is nothing to say."""
    symbols: dict[tuple[str, str], None] = {}
    for change in edits:
        path = anchors.relative(context.root, os.path.join(context.caller.cwd, change.path))
        if not path:
            continue
        names = _touched(context, path, change)
        symbols |= {(path, name): None for name in names}
        for note in code_history.notes(context, [*names, path], [path]):
            if note["id"] not in told:
                stale = f" (stale: {note['staleReason']})" if note.get("stale") else ""
                text = clipped(note["text"] + stale, _NOTE_CHARS + len(stale))
                yield note["id"], f"- [{note['kind']} {note['id']}] {text}"
    fresh = [(path, name) for path, name in symbols if f"{path} {name}" not in told]
    # An unfinished index would understate the risk. It is saved, and a later edit goes on with it.
    if fresh and not worktree.tree(context, _INDEX_SECONDS).indexing:
        for path, name in fresh[:_MOST_SYMBOLS]:
            reply = context.call("memo_impact", {"symbol": name, "path": path, "limit": 3})
            yield f"{path} {name}", _risk(path, name, reply)


def _touched(context: Context, path: str, change: Change) -> list[str]:
    """The innermost definitions that an edit changes."""
    file, language = Path(context.root, path), anchors.language_of(path, context.plugins.languages)
    if not language or not file.is_file() or file.stat().st_size > _MOST_BYTES:
        return []
    source = file.read_bytes()
    start, end = change.span(source) or (0, -1)
    definitions = extract(language, source).definitions
    hit = [one for one in definitions if one.start <= end and start <= one.end]
    hit = [one for one in hit if one.kind != "field" or source.count(b".", one.start, one.at) == 0]
    outer = {one.qualified.rpartition(".")[0] for one in hit}
    return list(dict.fromkeys(one.qualified for one in hit if one.qualified not in outer))


def _risk(path: str, name: str, reply: Json) -> str:
    counts = reply["counts"]
    if not counts["callers"] and not counts["possible"]:
        return ""
    places = ", ".join(
        f"{one['path']}:{one['line']}" for one in reply["callers"] or reply["possible"]
    )
    users = " and ".join(
        count(counts[key], noun)
        for key, noun in (("callers", "caller"), ("possible", "possible user"))
        if counts[key]
    )
    return clipped(
        f"- Changing {name} in {path} is {reply['risk']} risk: {users}, such as {places}. "
        "See memo_impact.",
        400,
    )
