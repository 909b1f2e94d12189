"""Changing messages that are already stored. Each keeps its seq."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from memo_plugin import settings
from memo_plugin.hosts.readers.conversation import outline
from memo_plugin.model import MessageKind
from memo_plugin.store import action_table, ancestry, logs, withheld
from memo_plugin.store.archive import Archive, Writer
from memo_plugin.store.home import Home
from memo_plugin.store.records import TITLE_SEQ, Session, Stored, digest
from memo_plugin.store.withheld import Withheld, fingerprint
from memo_plugin.text.private import masks
from memo_plugin.text.redact import PRIVATE, sanitize
from memo_plugin.text.titles import first_opening

#: Begins the key of a message whose own key might have given away what is masked in it.
UNNAMED = b"anon"
#: Set in an archive whose keys were made from the text before its redaction.
_RAW_KEYS = "raw keys"
Row = tuple[bytes, Stored]


def rewrite(writer: Writer, session: Session, change: Callable[[Stored], Stored | None]) -> int:
    """Pass the title and each message through ``change``, which drops one by returning ``None``.

    Returns how many changed. The session is updated and saved if any did.
    """
    return revise(writer, session, lambda key, old: (key, new) if (new := change(old)) else None)


def revise(writer: Writer, session: Session, change: Callable[[bytes, Stored], Row | None]) -> int:
    """Likewise, with their keys."""
    old = list(writer.keyed_messages(session.number, TITLE_SEQ))
    new = [change(key, message) for key, message in old]
    changed = sum(before != after for before, after in zip(old, new, strict=True))
    if changed:
        kept = list(filter(None, new))
        titles = [row for row in kept if row[1].kind == MessageKind.TITLE]
        writer.drop(session.number, TITLE_SEQ, TITLE_SEQ)
        writer.append(session.number, titles)
        session.title = titles[0][1].text if titles else None
        replace_messages(writer, session, kept[len(titles) :])
        writer.save(session)
    return changed


def replace_messages(writer: Writer, session: Session, rows: list[Row]) -> None:
    writer.drop(session.number, 0)
    session.messages, session.opening = 0, None
    append_messages(writer, session, rows)


def append_messages(writer: Writer, session: Session, rows: list[Row]) -> None:
    if not rows:
        return
    rows = sorted(rows, key=lambda row: row[1].seq)
    writer.append(session.number, rows)
    times = [message.time for _, message in rows]
    session.messages += len(rows)
    session.created = min(times) if session.created is None else min(session.created, *times)
    session.updated = max(session.updated or 0, *times)
    session.opening = first_opening(spoken(rows), session.opening, briefed=bool(session.parent))


def spoken(rows: Iterable[Row]) -> Iterator[tuple[MessageKind, str]]:
    return ((message.kind, message.text) for _, message in rows)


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


def unnamed(source: str, message: Stored) -> Row:
    """A message with a key and a copy hash that follow only from what is stored of it.

    When its log is read again, it is recognised by its time and text, and named anew.
    """
    role, time, text = message.kind.role, message.time, message.text
    key = UNNAMED + digest(f"{message.seq} {role} {time} {text}")[len(UNNAMED) :]
    copy_hash = message.copy_hash and stand_in(source, role, time, text)
    return key, replace(message, copy_hash=copy_hash)


def stand_in(source: str, role: str, time: int | None, text: str) -> bytes:
    return digest(f"{source} {role} {time} {outline(text)}")


def redact_archive(archive: Archive, patterns: Sequence[str]) -> int:
    """Apply today's rules to all sessions. Returns how many messages and actions changed.

    Each session is a transaction of its own. The old text stays on disk until a scrub.
    """
    changed = _revise_all(archive, partial(_redacted, patterns))
    with archive.writing() as writer:
        _redact_labels(writer, patterns)
        return changed + _redact_actions(writer, patterns)


def _revise_all(archive: Archive, change: Callable[[Session, bytes, Stored], Row]) -> int:
    changed = 0
    with archive.reading(filtered=False) as reader:
        sessions = reader.sessions()
    for seen in sessions:
        # Looking first, so that the lock is taken only for the few that change.
        with archive.reading(filtered=False) as reader:
            rows = reader.keyed_messages(seen.number, TITLE_SEQ)
            clean = all(change(seen, *row) == row for row in rows)
        if not clean:
            with archive.writing() as writer:
                for session in writer.numbered([seen.number]).values():
                    changed += revise(writer, session, partial(change, session))
                logs.forget_cursors(writer, seen.number)
                writer.set_traces(True)
    return changed


def _redacted(patterns: Sequence[str], session: Session, key: bytes, message: Stored) -> Row:
    new = replace(message, text=sanitize(message.text, patterns))
    return (key, message) if new == message else _without_raw_key(session, key, new)


def _without_raw_key(session: Session, key: bytes, message: Stored) -> Row:
    """The key of a title, or of a colleague's message, never follows from its text."""
    if session.member or message.seq == TITLE_SEQ or not masks(message.text):
        return key, message
    return unnamed(session.source, message)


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


def upgrade(
    home: Home, archive: Archive, scrub: Callable[[], None], redact_notes: Callable[[], None]
) -> None:
    """The migrations that need today's privacy rules, and so cannot be steps of the format.

    Each is recorded as done last and may be repeated, so a process that is killed leaves the rest
    to the next, and two processes may run them at once. ``scrub`` clears what was replaced from
    the free pages, the index and the vectors. The archive's record of its rules holds for the
    notes too, which ``redact_notes`` brings up to today's.
    """
    with archive.reading() as reader:
        flagged, has_old_text = ancestry.flagged(reader), reader.has_old_text()
        has_raw_keys = reader.meta(_RAW_KEYS) is not None
        has_old_notes = reader.has_old_rules() and home.notes.exists()
    if has_old_notes:
        redact_notes()
    if not (flagged or has_old_text or has_raw_keys or has_old_notes):
        return
    with archive.database.migrating():
        with archive.writing() as writer:
            _taint_flagged(writer, withheld.read(home))
        if has_old_text:
            redact_archive(archive, settings.load(home.config).redact_patterns)
        if has_raw_keys:
            _revise_all(archive, _without_raw_key)
        if not archive.database.is_copy:
            scrub()
        with archive.writing() as writer:
            writer.record_redaction()
            writer.set_meta(_RAW_KEYS, None)


def _taint_flagged(writer: Writer, record: Withheld) -> None:
    """Format 1 only flagged a session that knew withheld text, and kept its heirs' retellings."""
    for session in writer.numbered(ancestry.flagged(writer)).values():
        taint(writer, name_of(session), _since(writer, session, record))
        ancestry.note_private_span(writer, name_of(session))
    ancestry.clear_flags(writer)


def _since(writer: Writer, session: Session, record: Withheld) -> int:
    """The flag has no time. The first private span or pause is the earliest that it can have."""
    times = [said.time for said in writer.messages(session.number) if PRIVATE in said.text]
    times += [start for start, end in record.pauses if end > (session.created or 0)]
    return min(times, default=0)
