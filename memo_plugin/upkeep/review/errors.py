"""Errors that keep returning, each a chance to write the note that would prevent it."""

from collections.abc import Iterator

from memo_plugin.model import Json
from memo_plugin.recall.context import Context
from memo_plugin.sessions.work import fixes, recurring
from memo_plugin.sessions.work.timeline import Timeline
from memo_plugin.store.reader import Reader
from memo_plugin.text.times import day
from memo_plugin.upkeep.review.model import Item, item_id

_CHARS = 300
#: How many of an error's last failures are searched for one that was mended.
_TRIED = 5


def find(context: Context, dismissed: set[str]) -> Iterator[Item]:
    def name(words: recurring.Words) -> str:
        return item_id("error", context.project.identity, words)

    with context.history.archive.reading() as reader:
        sessions = context.scope("project").sessions(reader)
        found = recurring.find(reader, sessions, lambda words: name(words) in dismissed)
        shown = [_shown(reader, error) for error in found]
    for error, fields in zip(found, shown, strict=True):
        reason = f"Seen in {error.sessions} sessions on {error.days} days, last on {fields['date']}"
        yield Item(name(error.words), reason, error=fields)


def _shown(reader: Reader, error: recurring.Recurring) -> Json:
    """The evidence is the last failure that was mended, since that one teaches the most."""
    latest = error.deeds[::-1][:_TRIED]
    sessions = reader.numbered(deed.session for deed in latest)
    timelines = {number: Timeline(reader, session) for number, session in sessions.items()}
    tried = ((deed, fixes.find(timelines[deed.session], deed)) for deed in latest)
    deed, fix = next((pair for pair in tried if pair[1]), (latest[0], None))
    timeline = timelines[deed.session]
    fields: Json = {
        "text": error.line[:_CHARS],
        "command": deed.text[:_CHARS],
        "sessions": error.sessions,
        "date": day(latest[0].time),
        "evidence": f"{timeline.session.id}:{timeline.message_at(deed).seq}",
    }
    return fields | ({"fix": fixes.shown(timeline, fix)} if fix else {})
