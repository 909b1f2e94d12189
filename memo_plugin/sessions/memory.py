"""Sessions as a kind of memory: erased, redacted and exported like the others."""

from collections.abc import Iterator, Sequence

import msgspec

from memo_plugin.errors import Damaged
from memo_plugin.model import Json, MessageKind
from memo_plugin.sessions import export
from memo_plugin.sessions.history import History
from memo_plugin.sessions.intake import opening
from memo_plugin.settings import Settings
from memo_plugin.store import edits, logs, moves, withheld
from memo_plugin.store.archive import Reader, Writer
from memo_plugin.store.home import Home
from memo_plugin.store.memory import Erasure, Item, Memory, Restorer, Selection
from memo_plugin.store.records import TITLE_SEQ, Session, Stored, project_set
from memo_plugin.store.withheld import FOREVER, Withheld, fingerprint
from memo_plugin.text import redact
from memo_plugin.text.plural import count


class SessionMemory(Memory):
    """The archive and its index."""

    noun = "session"

    def __init__(self, home: Home, history: History) -> None:
        self._home, self._history = home, history

    def _selected(self, selection: Selection) -> list[Session]:
        with self._history.archive.reading() as reader:
            if selection.id is not None:
                named = reader.named(selection.id)
                return reader.family(named) if named else []
            if selection.project is not None:
                numbers = reader.members(project_set(selection.project))
                return list(reader.numbered(numbers).values())
            return reader.sessions()

    def items(self, selection: Selection) -> list[Item]:
        return [
            Item(one.id, one.label or "Untitled", f"{one.source}, {count(one.messages, 'message')}")
            for one in self._selected(selection)
        ]

    def condemn(self, selection: Selection, record: Withheld, now: int) -> None:
        for session in self._selected(selection):
            name = fingerprint(session.source, session.key)
            # After a project or the home is erased, an open session may go on being remembered.
            until = FOREVER if selection.id else max(now, session.updated or 0)
            record.sessions[name] = max(until, record.sessions.get(name, 0))
            record.doomed.append(session.number)

    def erase(self, erasure: Erasure) -> None:
        history = self._history
        with history.archive.writing() as writer:
            for session in erasure.sessions:
                writer.delete(session)
            if erasure.purge:
                logs.clear(writer)
                moves.clear(writer)
        # Deleted text lingers in SQLite's free pages and journal, and as terms in the index.
        history.archive.database.scrub()
        try:
            history.index.purge(history.dead())
        except Damaged as damage:
            history.discard(damage)
        history.catch_up()

    def redact(self, patterns: Sequence[str]) -> Json:
        archive, changed = self._history.archive, 0
        with archive.reading() as reader:
            numbers = [session.number for session in reader.sessions()]
        for number in numbers:
            with archive.reading() as reader:
                changes = _changes(reader, number, patterns)
            if changes:
                if not changed:
                    self._promise_scrubbing()
                changed += changes
                with archive.writing() as writer:
                    _rewrite(writer, number, patterns)
        with archive.writing() as writer:
            writer.set_redaction(redact.VERSION)
        if changed:
            self._promise_scrubbing()  # again, in case another process has seen to it meanwhile
        return {"messages": changed}

    def _promise_scrubbing(self) -> None:
        with withheld.changing(self._home) as record:
            record.unfinished = True

    def export(self, counts: Json) -> Iterator[msgspec.Struct]:
        with self._history.archive.reading() as reader:
            sessions = [session for session in reader.sessions() if session.messages]
            counts["sessions"] = len(sessions)
            counts["messages"] = sum(session.messages for session in sessions)
            edited = edits.by_session(reader)
            for session in sessions:
                yield from export.lines(reader, session, edited.get(session.number, []))

    def restorer(self, settings: Settings) -> Restorer:
        return export.SessionRestorer(self._history, settings)


def _changes(reader: Reader, session: int, patterns: Sequence[str]) -> int:
    messages = reader.messages(session, TITLE_SEQ)
    return sum(redact.storable(message.text, patterns) != message.text for message in messages)


def _rewrite(writer: Writer, number: int, patterns: Sequence[str]) -> None:
    rows = [
        (key, Stored(old.seq, old.kind, old.time, redact.storable(old.text, patterns)))
        for key, old in writer.keyed_messages(number, TITLE_SEQ)
    ]
    writer.drop(number, TITLE_SEQ)
    titles = [row for row in rows if row[1].kind == MessageKind.TITLE]
    writer.append(number, titles)
    writer.append(number, rows[len(titles) :])
    for session in writer.numbered([number]).values():
        session.title = titles[0][1].text if titles else None
        session.opening = next(
            (opening(new.text) for _, new in rows if new.kind == MessageKind.USER), None
        )
        writer.save(session)
