"""What a session is told at its start: the current notes, and where the work stopped."""

from collections.abc import Iterator
from itertools import islice

from memo_plugin.actions import digest
from memo_plugin.actions.timeline import Timeline
from memo_plugin.landed.verdicts import HOOK_SECONDS, Verdicts
from memo_plugin.notes.log import Note
from memo_plugin.notes.views import ProjectNotes
from memo_plugin.reminders.text import clipped, note_row
from memo_plugin.sessions.access import ProjectSessions
from memo_plugin.sessions.hits import Failure
from memo_plugin.store import projects
from memo_plugin.store.action_table import Kind
from memo_plugin.store.archive import Reader
from memo_plugin.store.records import Session
from memo_plugin.text import titles
from memo_plugin.text.times import day

_STANDING = ("decision", "constraint", "preference", "rejected")
_HANDOFF_CHARS, _NOTE_CHARS, _MORE_CHARS = 600, 240, 50
#: How many of the latest sessions are looked through for one on this branch.
_LATEST = 30
#: How many of those on this branch are looked through for unfinished work.
_MOST_JUDGED = 5
_MOST_FILES, _MOST_COMMANDS = 6, 5


def notes(own: ProjectNotes, room: int) -> str:
    """The last handoff and the current decisions.

    One's own come before a colleague's, then the project's before the global, then the newest.
    """
    current = own.current()[::-1]
    current.sort(key=lambda note: (note.member is not None, note.project is None))
    told = [note for note in current if note.kind == "handoff"][:1]
    told += [note for note in current if note.kind in _STANDING]
    told.sort(key=lambda note: note.member is not None)
    rows: list[str] = []
    for shown, note in enumerate(told):
        chars = min(_HANDOFF_CHARS, room - 200) if note.kind == "handoff" else _NOTE_CHARS
        row = _row(own, note, chars)
        if rows and len("\n".join([*rows, row])) > room - _MORE_CHARS:
            rows.append(f"{len(told) - shown} more are found by memo_search.")
            break
        rows.append(row)
    return "\n".join(rows)


def _row(own: ProjectNotes, note: Note, chars: int) -> str:
    return note_row(own.shown([note])[0], chars).text


def last_session(sessions: ProjectSessions) -> Iterator[str]:
    """The digest of the work that is open on this branch, the weightiest lines first."""
    branch = projects.branch(sessions.view.root)
    with sessions.history.archive.reading() as reader:
        verdicts = Verdicts(sessions.view, reader, HOOK_SECONDS)
        recent = list(islice(_latest_on(sessions, reader, branch), _MOST_JUDGED))
        unfinished = next(filter(verdicts.is_uncommitted, recent), None)
        last = (one for one in recent[:1] if not _is_over(verdicts, one, branch))
        if (session := unfinished or next(last, None)) is None:
            return
        found = digest.digest(reader, Timeline(reader, session))
    where = f" on {clipped(branch, 60)}" if branch and found.branch == branch else " here"
    what = "Uncommitted work" if unfinished else "The last session"
    yield f"{what}{where} ({day(session.updated or 0)}, memo_read {clipped(session.id, 80)}):"
    yield f"- Goal: {clipped(found.goal, 160)}"
    if found.outcome:
        yield f"- Ended: {clipped(found.outcome, 240)}"
    yield from map(_failure, found.failures[-1:])
    for commit in found.commits[-1:]:
        yield clipped(f"- Last commit: {commit.commit or ''} {commit.subject}", 120)
    yield from _edited(found.files)


def _is_over(verdicts: Verdicts, session: Session, branch: str | None) -> bool:
    """Its work was given up, or is merged. What is only committed to a topic branch is not."""
    if not (landed := verdicts.of(session)):
        return False
    is_trunk = projects.is_trunk(verdicts.view.root, branch)
    return landed.is_abandoned or (is_trunk and landed.status == "kept")


def _latest_on(sessions: ProjectSessions, reader: Reader, branch: str | None) -> Iterator[Session]:
    own = sessions.own(reader)
    for session in reader.latest(sessions.scope().own_sessions(reader), _LATEST):
        if session.parent or session.project is None or (own and own.number == session.number):
            continue
        branches = {place.branch for place in session.places if place.branch}
        # A session whose branch nobody recorded may have been on this one.
        if (branch in branches or not (branch and branches)) and titles.is_salient(session.label):
            yield session


def own_work(sessions: ProjectSessions) -> Iterator[str]:
    """What compaction took from the calling session, and its summary is likeliest to lack."""
    from memo_plugin.actions import commands  # it loads what parses them, and few starts need it

    with sessions.history.archive.reading() as reader:
        own = sessions.own(reader)
        if own is None or not own.visible:
            return
        timeline = Timeline(reader, own)
        found = digest.digest(reader, timeline)
        groups, _ = commands.ranked(commands.grouped(timeline.of_kind(Kind.COMMAND)), "")
    working = [group.command for group in groups if group.passed][:_MOST_COMMANDS]
    if working or found.files or found.failures:
        yield "Earlier in this session:"
    yield from _edited(found.files[::-1])
    yield from (f"- Worked: {clipped(command, 140)}" for command in working)
    yield from map(_failure, found.failures[-1:])


def _failure(failure: Failure) -> str:
    return f"- Still failing: {clipped(failure.command, 80)}: {clipped(failure.text, 100)}"


def _edited(files: list[str]) -> Iterator[str]:
    if files:
        more = f" and {len(files) - _MOST_FILES} more" if len(files) > _MOST_FILES else ""
        yield f"- Edited: {clipped(', '.join(files[:_MOST_FILES]), 240)}{more}"
