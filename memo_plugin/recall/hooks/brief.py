"""What a session is told at its start: the current notes, and where the work stopped."""

from collections.abc import Iterator

from memo_plugin.model import Json
from memo_plugin.notes import links
from memo_plugin.notes.log import Note
from memo_plugin.recall import note_views
from memo_plugin.recall.context import Context
from memo_plugin.recall.hooks.text import clipped
from memo_plugin.sessions.scope import own_session
from memo_plugin.sessions.work import commands, digest
from memo_plugin.sessions.work.timeline import Timeline
from memo_plugin.store import projects
from memo_plugin.store.actions import Kind
from memo_plugin.store.reader import Reader
from memo_plugin.text import titles
from memo_plugin.text.redact import storable
from memo_plugin.text.times import day

_STANDING = ("decision", "constraint", "preference", "rejected")
_HANDOFF_CHARS, _NOTE_CHARS, _MORE_CHARS = 600, 240, 50
#: How many of the latest sessions are looked through for one on this branch.
_LATEST = 30
_MOST_FILES, _MOST_COMMANDS = 6, 5


def notes(context: Context, room: int) -> str:
    """The last handoff and the current decisions: the project's before the global, newest first."""
    current = context.notebook.read().current(context.project, context.now)[::-1]
    current.sort(key=lambda note: note.project is None)
    handoffs = [note for note in current if note.kind == "handoff"]
    handoffs.sort(key=lambda note: note.member is not None)
    standing = [note for note in current if note.kind in _STANDING]
    rows = [_row(context, note, min(_HANDOFF_CHARS, room - 200)) for note in handoffs[:1]]
    for shown, note in enumerate(standing):
        row = _row(context, note, _NOTE_CHARS)
        if len("\n".join([*rows, row])) > room - _MORE_CHARS:
            rows.append(f"{len(standing) - shown} more are found by memo_search.")
            break
        rows.append(row)
    return "\n".join(rows)


def _row(context: Context, note: Note, chars: int) -> str:
    label = clipped(f"{note.kind} {note.id}", 40) + note_views.credit(note.member)
    text = clipped(storable(note.text, context.settings.redact_patterns), chars)
    stale = note_views.staleness(context, note) or links.shaken(context.notebook.read(), note)
    return f"- [{label}] {text}" + (f" (stale: {clipped(stale, 80)})" if stale else "")


def last_session(context: Context) -> Iterator[str]:
    """The digest of the last session on this branch, the weightiest lines first."""
    branch = projects.branch(context.root)
    with context.history.archive.reading() as reader:
        timeline = _last_on(context, reader, branch)
        if timeline is None:
            return
        found, session = digest.digest(reader, timeline), timeline.session
    where = f" on {clipped(branch, 60)}" if branch and found.get("branch") == branch else " here"
    date = day(session.updated or 0)
    yield f"The last session{where} ({date}, memo_read {clipped(session.id, 80)}):"
    yield f"- Goal: {clipped(found['goal'], 160)}"
    if found["outcome"]:
        yield f"- Ended: {clipped(found['outcome'], 240)}"
    yield from map(_failure, found["failures"][-1:])
    for commit in found["commits"][-1:]:
        yield clipped(f"- Last commit: {commit['commit'] or ''} {commit['subject']}", 120)
    yield from _edited(found["files"])


def _last_on(context: Context, reader: Reader, branch: str | None) -> Timeline | None:
    own = own_session(reader, context.caller)
    for session in reader.latest(context.scope("project").own_sessions(reader), _LATEST):
        if session.parent or session.project is None or (own and own.number == session.number):
            continue
        branches = {place.branch for place in session.places if place.branch}
        # A session whose branch nobody recorded may have been on this one.
        if (branch in branches or not (branch and branches)) and titles.is_telling(session.label):
            return Timeline(reader, session)
    return None


def own_work(context: Context) -> Iterator[str]:
    """What compaction took from the calling session, and its summary is likeliest to lack."""
    with context.history.archive.reading() as reader:
        own = own_session(reader, context.caller)
        if own is None or not own.visible:
            return
        timeline = Timeline(reader, own)
        found = digest.digest(reader, timeline)
        groups, _ = commands.ranked(commands.grouped(timeline.of_kind(Kind.COMMAND)), "")
    working = [group.command for group in groups if group.passed][:_MOST_COMMANDS]
    if working or found["files"] or found["failures"]:
        yield "Earlier in this session:"
    yield from _edited(found["files"][::-1])
    yield from (f"- Worked: {clipped(command, 140)}" for command in working)
    yield from map(_failure, found["failures"][-1:])


def _failure(failure: Json) -> str:
    return f"- Still failing: {clipped(failure['command'], 80)}: {clipped(failure['text'], 100)}"


def _edited(files: list[str]) -> Iterator[str]:
    if files:
        more = f" and {len(files) - _MOST_FILES} more" if len(files) > _MOST_FILES else ""
        yield f"- Edited: {clipped(', '.join(files[:_MOST_FILES]), 240)}{more}"
