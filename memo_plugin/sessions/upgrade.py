"""The migrations that need today's privacy rules, and so cannot be steps of the archive's format.

They run when a home is opened. Each is marked as done last and may be repeated, so a process that
is killed leaves the rest to the next, and two processes may run them at once.
"""

from collections.abc import Callable

from memo_plugin import settings
from memo_plugin.sessions import rewrite
from memo_plugin.store import lineage, withheld
from memo_plugin.store.archive import Archive
from memo_plugin.store.home import Home
from memo_plugin.store.records import Session
from memo_plugin.store.withheld import Withheld
from memo_plugin.store.writer import Writer
from memo_plugin.text.redact import PRIVATE


def run(home: Home, archive: Archive, scrub: Callable[[], None]) -> None:
    """``scrub`` clears what was replaced from the free pages, the index and the vectors."""
    with archive.reading() as reader:
        flagged, has_old_text = lineage.flagged(reader), reader.has_old_text()
    if not (flagged or has_old_text):
        return
    with archive.database.migrating():
        with archive.writing() as writer:
            _guard_flagged(writer, withheld.read(home))
        if has_old_text:
            rewrite.redact_archive(archive, settings.load(home.config).redact_patterns)
        if not archive.database.is_copy:
            scrub()
        with archive.writing() as writer:
            writer.mark_redacted()


def _guard_flagged(writer: Writer, record: Withheld) -> None:
    """Format 1 only flagged a session that knew withheld text, and kept its heirs' retellings."""
    for session in writer.numbered(lineage.flagged(writer)).values():
        rewrite.guard(writer, rewrite.name_of(session), _since(writer, session, record))
    lineage.clear_flags(writer)


def _since(writer: Writer, session: Session, record: Withheld) -> int:
    """The flag has no time. The first private span or pause is the earliest that it can have."""
    times = [said.time for said in writer.messages(session.number) if PRIVATE in said.text]
    times += [start for start, end in record.pauses if end > (session.created or 0)]
    return min(times, default=0)
