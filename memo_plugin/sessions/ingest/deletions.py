"""What follows when a host deletes a session: it is hidden, and its forks keep their turns."""

from msgspec.structs import replace

from memo_plugin.model import Transcript
from memo_plugin.sessions.ingest.bounds import sanitize_name, valid_time
from memo_plugin.sessions.rewrite import name_of
from memo_plugin.store import ancestry, logs
from memo_plugin.store.archive import Writer
from memo_plugin.store.logs import Bookmark
from memo_plugin.store.records import Session
from memo_plugin.store.withheld import FOREVER


def set_vanished(writer: Writer, session: Session, vanished: bool) -> None:
    """Hide or show a session. Its forks are read again, to take its turns or give them back."""
    if session.imported and vanished:
        return
    if session.vanished != vanished:
        session.vanished = vanished
        writer.save(session)
        if not session.hidden:
            _reread_forks(writer, session)


def keep(writer: Writer, session: Session) -> None:
    """Show a vanished session for good: from here on it depends on no log, like an import."""
    session.imported = True
    set_vanished(writer, session, False)


def _reread_forks(writer: Writer, session: Session) -> None:
    """Its origins' other forks too, since it may have kept the turns that they all share."""
    names = [name_of(session), *ancestry.origins(writer, name_of(session))]
    for heir in (heir for name in names for heir in ancestry.heirs(writer, name)):
        if heir.session not in (None, session.number) and heir.parted != FOREVER:
            for bookmark in logs.holding(writer, heir.session or 0):
                logs.save(writer, replace(bookmark, reader=0))


def tell_apart(
    writer: Writer, source: str, transcript: Transcript, bookmark: Bookmark
) -> Session | None:
    """For a host that reuses ids: put keys in place of the transcript's ids.

    Returns the stored session whose id it has taken, which its host has therefore deleted.
    """
    name, created = sanitize_name(transcript.session), valid_time(transcript.created)
    earlier = writer.keyed(source, logs.current_key(writer, source, name))
    if created:
        first = logs.first_use(writer, source, name) or _first_use(writer, source, transcript)
        logs.record_use(writer, source, name, first, created)
    transcript.session = logs.current_key(writer, source, name)
    if transcript.parent:
        transcript.parent = logs.current_key(writer, source, sanitize_name(transcript.parent))
    transcript.origins = [
        replace(one, session=logs.current_key(writer, one.source or source, one.session))
        for one in transcript.origins
    ]
    if earlier is None or earlier.key == transcript.session:
        return None
    logs.unlink(writer, bookmark, earlier.number)
    return earlier


def _first_use(writer: Writer, source: str, transcript: Transcript) -> int:
    """When the session began that has the bare id, which an import or an older Memo may have."""
    created, name = transcript.created or 0, sanitize_name(transcript.session)
    stored = writer.keyed(source, name)
    opened = next((message.time for message in transcript.messages), None)
    if stored and stored.created and created > (stored.updated or 0) and opened != stored.created:
        return stored.created
    return 1 if writer.keyed(source, logs.later_key(name, created)) else created
