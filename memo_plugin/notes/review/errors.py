"""Errors that keep returning, each a chance to write the note that would prevent it."""

from collections.abc import Iterator

from memo_plugin.actions import fixes, recurring
from memo_plugin.actions.timeline import Timeline
from memo_plugin.notes.review.items import Item, RecurringError, item_id
from memo_plugin.sessions.access import ProjectSessions
from memo_plugin.store.reader import Reader
from memo_plugin.text.times import day

_CHARS = 300
#: How many of an error's last failures are searched for one that was mended.
_TRIED = 5


def find(among: ProjectSessions, dismissed: set[str]) -> Iterator[Item]:
    def name(words: recurring.Words) -> str:
        return item_id("error", among.view.project.identity, words)

    with among.reading() as (reader, sessions):
        found = recurring.find(reader, sessions, lambda words: name(words) in dismissed)
        shown = [_shown(reader, error) for error in found]
    for error, fields in zip(found, shown, strict=True):
        reason = f"Seen in {error.sessions} sessions on {error.days} days, last on {fields.date}"
        yield Item(name(error.words), reason, error=fields)


def _shown(reader: Reader, error: recurring.Recurring) -> RecurringError:
    """The evidence is the last failure that was mended, since that one teaches the most."""
    latest = error.deeds[::-1][:_TRIED]
    sessions = reader.numbered(deed.session for deed in latest)
    timelines = {number: Timeline(reader, session) for number, session in sessions.items()}
    tried = ((deed, fixes.find(timelines[deed.session], deed)) for deed in latest)
    deed, fix = next((pair for pair in tried if pair[1]), (latest[0], None))
    timeline = timelines[deed.session]
    return RecurringError(
        text=error.line[:_CHARS],
        command=deed.text[:_CHARS],
        sessions=error.sessions,
        date=day(latest[0].time),
        evidence=f"{timeline.session.id}:{timeline.message_at(deed).seq}",
        fix=fixes.shown(timeline, fix) if fix else None,
    )
