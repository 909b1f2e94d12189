"""``memo_stats`` counts what the home holds."""

from msgspec.structs import replace

from memo_plugin.context import Context
from memo_plugin.documents import library
from memo_plugin.errors import Damaged
from memo_plugin.model import Json
from memo_plugin.results import Caveats, Result
from memo_plugin.store.counts import read_served
from memo_plugin.store.records import DEAD, Session
from memo_plugin.text.times import day
from memo_plugin.tools.declarations import Stats
from memo_plugin.tools.replies import fitted, shrinking

_RECENT = 10


class _Recent(Result, kw_only=True):
    id: str
    title: str
    cwd: str | None
    member: str | None = None
    created_at: int
    date: str
    host: str


class _Counts(Caveats, kw_only=True):
    sessions: int
    messages: int
    notes: int
    recent: list[_Recent]
    hosts: dict[str, int]
    index: dict[str, int]
    served: Json
    home: str
    documents: int | None = None


def stats(context: Context, arguments: Stats) -> Json:
    """Counts cover the home. Titles are text, so ``recent`` keeps to the caller's project."""
    damage = []
    try:
        segments = context.history.index.manifest().segments
    except Damaged as error:
        segments, damage = (), [f"{error} The next search rebuilds it."]
    indexed = segments[-1].end if segments else 0
    with context.sessions.reading() as (reader, own):
        hosts = reader.counts_by_host(reader.visible())
        counts = _Counts(
            sessions=sum(sessions for sessions, _ in hosts.values()),
            messages=sum(messages for _, messages in hosts.values()),
            notes=len(context.notebook.read().current(None, context.now)),
            recent=list(map(_recent, reader.newest(own, _RECENT))),
            hosts={host: sessions for host, (sessions, _) in hosts.items()},
            index={
                "segments": len(segments),
                "messages": indexed - reader.members(DEAD).range_cardinality(0, indexed),
                "pending": max(0, reader.end() - indexed),
                "bytes": sum(segment.size for segment in segments),
            },
            served=read_served(context.home),
            home=str(context.home.path),
            documents=len(library.shown(reader, None, context.now)) or None,
        )
        counts.absorb(context.caveats(reader, indexed))
    counts.warn(*damage, *context.plugins.problems)
    drafts = (replace(counts, recent=counts.recent[:most]) for most in shrinking(_RECENT, 0))
    return fitted(drafts, context.wording)


def _recent(session: Session) -> _Recent:
    return _Recent(
        id=session.id[:200],
        title=session.label[:100],
        cwd=session.cwd,
        member=session.member or None,
        created_at=session.created or 0,
        date=day(session.created or 0),
        host=session.source,
    )
