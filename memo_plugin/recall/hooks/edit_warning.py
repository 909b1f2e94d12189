"""What an agent is told as it edits: the notes about the file, and the risk of the symbol."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pyroaring import BitMap

from memo_plugin.code import anchors
from memo_plugin.notes.applying import applying_to
from memo_plugin.recall.context import Context
from memo_plugin.recall.hooks import guard
from memo_plugin.recall.hooks.text import Row, clipped, note_row
from memo_plugin.recall.hooks.told import Told
from memo_plugin.sessions.rewrite import name_of
from memo_plugin.sessions.scope import own_session
from memo_plugin.store import actions, lineage, projects
from memo_plugin.store.actions import Kind
from memo_plugin.store.reader import Reader
from memo_plugin.text.edits import Change
from memo_plugin.text.plural import count

if TYPE_CHECKING:
    from memo_plugin.impact.results import Impact

_INDEX_SECONDS = 1.5
_MOST_SYMBOLS = 3
#: A session that edited a file this recently may well still be at work on it.
_JUST_NOW_MS = 15 * 60_000
_USERS = {"callers": "caller", "implementations": "implementation", "possible": "possible user"}


def rows(context: Context, edits: list[Change], told: Told) -> Iterator[Row]:
    """Notes first, since they need no index. A row is empty if there is nothing to say."""
    targets = list(guard.targets(context.checkout, edits))
    notes = [
        note for one in targets for note in applying_to(context.notes, one._replace(whole=True))
    ]
    # What binds must not be crowded out by what is only closer.
    notes.sort(key=lambda note: note.kind != "constraint")
    for note in notes:
        if note.id not in told:
            yield note_row(context.notes.shown([note])[0], guard.NOTE_CHARS)
    symbols = {(path, name): None for one in targets for path in one.paths for name in one.symbols}
    fresh = [(path, name) for path, name in symbols if f"{path} {name}" not in told]
    # An unfinished index would understate the risk. It is saved, and a later edit goes on with it.
    if fresh and not context.checkout.tree(_INDEX_SECONDS).indexing:
        from memo_plugin.impact.assessment import Request, of_code

        for path, name in fresh[:_MOST_SYMBOLS]:
            impact = of_code(context.checkout, Request(name, path))
            yield Row(_risk(path, name, impact), f"{path} {name}")


def neighbours(context: Context, edits: list[Change]) -> Iterator[Row]:
    """Other sessions that have just edited the very files, and so may be overwritten."""
    files = {projects.resolved(os.path.join(context.caller.cwd, change.path)) for change in edits}
    with context.history.archive.reading() as reader:
        others = context.sessions.scope().sessions(reader) - BitMap(_relatives(context, reader))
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


def _risk(path: str, name: str, impact: "Impact") -> str:
    counts = {key: impact.counts[key] for key in _USERS if impact.counts[key]}
    if not counts:
        return ""
    places = ", ".join(f"{one.path}:{one.line}" for one in impact.lists()[next(iter(counts))][:3])
    users = " and ".join(count(number, _USERS[key]) for key, number in counts.items())
    return clipped(
        f"- Changing {name} in {path} is {impact.risk} risk: {users}, such as {places}. "
        "See memo_impact.",
        400,
    )
