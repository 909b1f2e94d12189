"""What an agent is told as it edits: the notes about the file, and the risk of the symbol."""

import os
from collections.abc import Iterator
from pathlib import Path

from pyroaring import BitMap

from memo_plugin.code import anchors, scripts
from memo_plugin.code.extract import extract
from memo_plugin.model import Json
from memo_plugin.recall import code_history, note_views, worktree
from memo_plugin.recall.context import Context
from memo_plugin.recall.hooks.text import Row, clipped
from memo_plugin.recall.hooks.told import Told
from memo_plugin.sessions.rewrite import name_of
from memo_plugin.sessions.scope import own_session
from memo_plugin.store import actions, lineage, projects
from memo_plugin.store.actions import Kind
from memo_plugin.store.reader import Reader
from memo_plugin.text.edits import Change
from memo_plugin.text.plural import count

_INDEX_SECONDS = 1.5
_MOST_SYMBOLS, _MOST_BYTES, _NOTE_CHARS = 3, 2 * 2**20, 300
#: A session that edited a file this recently may well still be at work on it.
_JUST_NOW_MS = 15 * 60_000
_USERS = {"callers": "caller", "implementations": "implementation", "possible": "possible user"}


def rows(context: Context, edits: list[Change], told: Told) -> Iterator[Row]:
    """Notes first, since they need no index. A row is empty if there is nothing to say."""
    symbols: dict[tuple[str, str], None] = {}
    for change in edits:
        path = anchors.relative(context.root, os.path.join(context.caller.cwd, change.path))
        if not path:
            continue
        names = touched(context, path, change)
        symbols |= {(path, name): None for name in names}
        for note in code_history.notes(context, [*names, path], [path]):
            if note["id"] not in told:
                stale = f" (stale: {note['staleReason']})" if note.get("stale") else ""
                text = clipped(note["text"] + stale, _NOTE_CHARS + len(stale))
                credit = note_views.credit(note.get("member"))
                yield Row(f"- [{note['kind']} {note['id']}{credit}] {text}", note["id"])
    fresh = [(path, name) for path, name in symbols if f"{path} {name}" not in told]
    # An unfinished index would understate the risk. It is saved, and a later edit goes on with it.
    if fresh and not worktree.tree(context, _INDEX_SECONDS).indexing:
        for path, name in fresh[:_MOST_SYMBOLS]:
            reply = context.call("memo_impact", {"symbol": name, "path": path, "limit": 3})
            yield Row(_risk(path, name, reply), f"{path} {name}")


def neighbours(context: Context, edits: list[Change]) -> Iterator[Row]:
    """Other sessions that have just edited the very files, and so may be overwritten."""
    files = {projects.resolved(os.path.join(context.caller.cwd, change.path)) for change in edits}
    with context.history.archive.reading() as reader:
        others = context.scope("project").sessions(reader) - BitMap(_relatives(context, reader))
        deeds = actions.of_kind(reader, Kind.EDIT, others, context.now - _JUST_NOW_MS)
        last = {
            (one.session, one.text): one for one in deeds if projects.resolved(one.text) in files
        }
        sessions = reader.numbered(session for session, _ in last)
    for deed in last.values():
        session, minutes = sessions[deed.session], max(0, context.now - deed.time) // 60_000
        when = f"{count(minutes, 'minute')} ago" if minutes else "just now"
        path = anchors.relative(context.root, deed.text) or deed.text
        whose = f"{clipped(session.member, 64)}'s session" if session.member else "Another session"
        said = f"{whose} edited {path} {when}, and may still be at work on it"
        name = f"{session.source} {session.id}, {clipped(session.label, 80)}"
        yield Row("- " + clipped(f"{said} ({name}).", 400), f"{session.id} edited {deed.text}")


def _relatives(context: Context, reader: Reader) -> list[int]:
    """The caller's session, and those that it was forked from or has spawned."""
    own = own_session(reader, context.caller)
    if own is None:
        return []
    origins = lineage.origins(reader, name_of(own))
    recent = reader.latest(reader.visible(), 50) if origins else []
    return [
        one.number for one in (*reader.family(own), *(r for r in recent if name_of(r) in origins))
    ]


def touched(context: Context, path: str, change: Change) -> list[str]:
    """The innermost definitions that an edit changes."""
    file, language = Path(context.root, path), anchors.language_of(path, context.plugins.languages)
    if not language or not file.is_file() or file.stat().st_size > _MOST_BYTES:
        return []
    source = scripts.code_of(language, file.read_bytes())
    if scripts.is_foreign(source):
        return []
    start, end = change.span(source) or (0, -1)
    definitions = extract(language, source).definitions
    hit = [one for one in definitions if one.start <= end and start <= one.end]
    hit = [one for one in hit if one.kind != "field" or source.count(b".", one.start, one.at) == 0]
    outer = {one.qualified.rpartition(".")[0] for one in hit}
    return list(dict.fromkeys(one.qualified for one in hit if one.qualified not in outer))


def _risk(path: str, name: str, reply: Json) -> str:
    counts = {key: reply["counts"][key] for key in _USERS if reply["counts"][key]}
    if not counts:
        return ""
    places = ", ".join(f"{one['path']}:{one['line']}" for one in reply[next(iter(counts))])
    users = " and ".join(count(number, _USERS[key]) for key, number in counts.items())
    return clipped(
        f"- Changing {name} in {path} is {reply['risk']} risk: {users}, such as {places}. "
        "See memo_impact.",
        400,
    )
