"""Guards the sessions that Memo 0.1.0 only flagged, so that their subagents' retellings go."""

from memo_plugin.sessions import rewrite
from memo_plugin.store import lineage
from memo_plugin.store.records import Session
from memo_plugin.store.withheld import Withheld
from memo_plugin.store.writer import Writer
from memo_plugin.text.redact import PRIVATE


def guard_flagged(writer: Writer, withheld: Withheld) -> None:
    for session in writer.numbered(lineage.flagged(writer)).values():
        rewrite.guard(writer, rewrite.name_of(session), _since(writer, session, withheld))
    lineage.clear_flags(writer)


def _since(writer: Writer, session: Session, withheld: Withheld) -> int:
    """The flag has no time. The first private span or pause is the earliest that it can have."""
    times = [said.time for said in writer.messages(session.number) if PRIVATE in said.text]
    times += [start for start, end in withheld.pauses if end > (session.created or 0)]
    return min(times, default=0)
