"""Applying today's redaction rules to what is stored."""

from collections.abc import Sequence

from msgspec.structs import replace

from memo_plugin.model import Json
from memo_plugin.recall.context import Context
from memo_plugin.sessions.intake import opening
from memo_plugin.store import withheld
from memo_plugin.store.archive import TITLE, TITLE_SEQ, Reader, Stored, Writer
from memo_plugin.tally.log import Tally
from memo_plugin.text import redact
from memo_plugin.upkeep import erasure


def _changes(reader: Reader, session: int, patterns: Sequence[str]) -> int:
    messages = reader.messages(session, TITLE_SEQ)
    return sum(redact.storable(message.text, patterns) != message.text for message in messages)


def _rewrite(writer: Writer, number: int, patterns: Sequence[str]) -> None:
    rows = [
        (key, Stored(old.seq, old.kind, old.time, redact.storable(old.text, patterns)))
        for key, old in writer.keyed_messages(number, TITLE_SEQ)
    ]
    writer.drop(number, TITLE_SEQ)
    titles = [row for row in rows if row[1].kind == TITLE]
    writer.append(number, titles)
    writer.append(number, rows[len(titles) :])
    for session in writer.sessions("number = ?", number):
        session.title = titles[0][1].text if titles else None
        session.opening = next((opening(new.text) for _, new in rows if new.kind == 0), None)
        writer.save(session)


def redact_again(context: Context) -> Json:
    archive, patterns, changed = context.history.archive, context.settings.redact_patterns, 0
    with archive.reading() as reader:
        numbers = [number for (number,) in reader.execute("SELECT number FROM sessions")]
    for number in numbers:
        with archive.reading() as reader:
            changes = _changes(reader, number, patterns)
        if changes:
            if not changed:
                _promise_scrubbing(context)
            changed += changes
            with archive.writing() as writer:
                _rewrite(writer, number, patterns)
    notes = context.notebook.redact(patterns)
    Tally(context.home).rewrite(
        lambda one: replace(one, query=redact.storable(one.query, patterns))
    )
    with archive.writing() as writer:
        writer.set_meta("redaction", redact.VERSION)
    if changed:
        _promise_scrubbing(context)  # again, in case another process has seen to it meanwhile
    erasure.finish(context)
    return {"messages": changed, "notes": notes}


def _promise_scrubbing(context: Context) -> None:
    with withheld.changing(context.home) as record:
        record.unfinished = True
