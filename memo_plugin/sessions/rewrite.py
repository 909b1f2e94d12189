"""Changing messages that are already stored. Each keeps its key and its seq."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from memo_plugin import settings
from memo_plugin.model import MessageKind
from memo_plugin.store import action_table, ancestry, withheld
from memo_plugin.store.archive import Archive, Writer
from memo_plugin.store.home import Home
from memo_plugin.store.records import TITLE_SEQ, Session, Stored
from memo_plugin.store.withheld import Withheld, fingerprint
from memo_plugin.text.redact import PRIVATE, sanitize
from memo_plugin.text.titles import first_opening


def rewrite(writer: Writer, session: Session, change: Callable[[Stored], Stored | None]) -> int:
    """Pass the title and each message through ``change``, which drops one by returning ``None``.

    Returns how many changed. The session is updated and saved if any did.
    """
    old = list(writer.keyed_messages(session.number, TITLE_SEQ))
    new = [(key, change(message)) for key, message in old]
    changed = sum(before != after for before, after in zip(old, new, strict=True))
    if changed:
        kept = [(key, message) for key, message in new if message]
        titles = [row for row in kept if row[1].kind == MessageKind.TITLE]
        writer.drop(session.number, TITLE_SEQ, TITLE_SEQ)
        writer.append(session.number, titles)
        session.title = titles[0][1].text if titles else None
        replace_messages(writer, session, kept[len(titles) :])
        writer.save(session)
    return changed


def replace_messages(writer: Writer, session: Session, rows: list[tuple[bytes, Stored]]) -> None:
    writer.drop(session.number, 0)
    session.messages, session.opening = 0, None
    append_messages(writer, session, rows)


def append_messages(writer: Writer, session: Session, rows: list[tuple[bytes, Stored]]) -> None:
    if not rows:
        return
    rows = sorted(rows, key=lambda row: row[1].seq)
    writer.append(session.number, rows)
    times = [message.time for _, message in rows]
    session.messages += len(rows)
    session.created = min(times) if session.created is None else min(session.created, *times)
    session.updated = max(session.updated or 0, *times)
    session.opening = first_opening(prompts(rows), session.opening)


def prompts(rows: Iterable[tuple[bytes, Stored]]) -> Iterator[str]:
    return (message.text for _, message in rows if message.kind == MessageKind.USER)


def is_retelling(session: Session, message: Stored, since: int) -> bool:
    """Whether a message may retell what the session has known since some time."""
    # When a title was set is not stored, so it may be as late as the last message.
    time = session.updated if message.kind == MessageKind.TITLE else message.time
    return session.retells(message.kind) and (time or since) >= since


def drop_retellings(writer: Writer, session: Session, since: int) -> None:
    """Drop what was stored before it was known that the session is tainted since some time."""
    if rewrite(writer, session, lambda one: None if is_retelling(session, one, since) else one):
        writer.set_traces(True)


def taint(writer: Writer, name: str, since: int) -> None:
    """Record that a session knows withheld text from some time on, and so do its heirs."""
    waiting = [name] if ancestry.taint(writer, name, since) else []
    while waiting:
        for heir in ancestry.heirs(writer, waiting.pop()):
            if heir.inherits(since) and ancestry.taint(writer, heir.name, since):
                waiting.append(heir.name)
                for session in writer.numbered(filter(None, [heir.session])).values():
                    drop_retellings(writer, session, since)


def name_of(session: Session) -> str:
    """What its ancestry and the record of erasures call a session."""
    return fingerprint(session.source, session.key)


def redact_archive(archive: Archive, patterns: Sequence[str]) -> int:
    """Apply today's rules to all sessions. Returns how many messages and actions changed.

    Each session is a transaction of its own. The old text stays on disk until a scrub.
    """
    change, changed = partial(_redacted, patterns=patterns), 0
    with archive.reading(filtered=False) as reader:
        numbers = [session.number for session in reader.sessions()]
    for number in numbers:
        # Looking first, so that the lock is taken only for the few that change.
        with archive.reading(filtered=False) as reader:
            clean = all(change(old) == old for old in reader.messages(number, TITLE_SEQ))
        if not clean:
            with archive.writing() as writer:
                for session in writer.numbered([number]).values():
                    changed += rewrite(writer, session, change)
                writer.set_traces(True)
    with archive.writing() as writer:
        _redact_labels(writer, patterns)
        return changed + _redact_actions(writer, patterns)


def _redacted(message: Stored, patterns: Sequence[str]) -> Stored:
    return replace(message, text=sanitize(message.text, patterns))


def _redact_labels(writer: Writer, patterns: Sequence[str]) -> None:
    """An opening is cut short and put on one line, so a rule may match it and not its prompt."""
    for old in writer.sessions():
        title, opening = (text and sanitize(text, patterns) for text in (old.title, old.opening))
        if (title, opening) != (old.title, old.opening):
            writer.save(replace(old, title=title, opening=opening))
            writer.set_traces(True)


def _redact_actions(writer: Writer, patterns: Sequence[str]) -> int:
    changed = 0
    for old in action_table.everything(writer):
        text, failure = (sanitize(one, patterns) for one in (old.text, old.failure))
        if (text, failure) != (old.text, old.failure):
            action_table.remove(writer, [old])
            action_table.add(writer, replace(old, text=text, failure=failure))
            writer.set_traces(True)
            changed += 1
    return changed


def upgrade(home: Home, archive: Archive, scrub: Callable[[], None]) -> None:
    """The migrations that need today's privacy rules, and so cannot be steps of the format.

    Each is recorded as done last and may be repeated, so a process that is killed leaves the rest
    to the next, and two processes may run them at once. ``scrub`` clears what was replaced from
    the free pages, the index and the vectors.
    """
    with archive.reading() as reader:
        flagged, has_old_text = ancestry.flagged(reader), reader.has_old_text()
    if not (flagged or has_old_text):
        return
    with archive.database.migrating():
        with archive.writing() as writer:
            _taint_flagged(writer, withheld.read(home))
        if has_old_text:
            redact_archive(archive, settings.load(home.config).redact_patterns)
        if not archive.database.is_copy:
            scrub()
        with archive.writing() as writer:
            writer.record_redaction()


def _taint_flagged(writer: Writer, record: Withheld) -> None:
    """Format 1 only flagged a session that knew withheld text, and kept its heirs' retellings."""
    for session in writer.numbered(ancestry.flagged(writer)).values():
        taint(writer, name_of(session), _since(writer, session, record))
    ancestry.clear_flags(writer)


def _since(writer: Writer, session: Session, record: Withheld) -> int:
    """The flag has no time. The first private span or pause is the earliest that it can have."""
    times = [said.time for said in writer.messages(session.number) if PRIVATE in said.text]
    times += [start for start, end in record.pauses if end > (session.created or 0)]
    return min(times, default=0)
