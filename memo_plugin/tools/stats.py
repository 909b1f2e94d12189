"""``memo_stats`` counts what the home holds."""

from msgspec import Struct

from memo_plugin.documents import library
from memo_plugin.errors import Damaged
from memo_plugin.hookspecs import hookimpl
from memo_plugin.model import Json, Tool
from memo_plugin.recall import replies
from memo_plugin.recall.context import Context
from memo_plugin.store import served
from memo_plugin.store.records import DEAD, Session
from memo_plugin.text.times import day

_RECENT = 10


class Stats(Struct):
    """The tool takes no arguments."""


def _recent(session: Session) -> Json:
    created = session.created or 0
    shown = {"id": session.id[:200], "title": session.label[:100], "cwd": session.cwd}
    shown |= session.credit
    return shown | {"createdAt": created, "date": day(created), "host": session.source}


def stats(context: Context, arguments: Stats) -> Json:
    """Counts cover the home. Titles are text, so ``recent`` keeps to the caller's project."""
    history, damage = context.history, []
    try:
        segments = history.index.manifest().segments
    except Damaged as error:
        segments, damage = (), [f"{error} The next search rebuilds it."]
    indexed = segments[-1].end if segments else 0
    with history.archive.reading() as reader:
        hosts = reader.counts_by_host(reader.visible())
        recent = reader.newest(context.scope("project").sessions(reader), _RECENT)
        reply: Json = {
            "sessions": sum(sessions for sessions, _ in hosts.values()),
            "messages": sum(messages for _, messages in hosts.values()),
            "notes": len(context.notebook.read().current(None, context.now)),
            "recent": [_recent(one) for one in recent],
            "hosts": {host: sessions for host, (sessions, _) in hosts.items()},
            "index": {
                "segments": len(segments),
                "messages": indexed - reader.members(DEAD).range_cardinality(0, indexed),
                "pending": max(0, reader.end() - indexed),
                "bytes": sum(segment.size for segment in segments),
            },
            "served": served.read(context.home),
            "home": str(context.home.path),
        }
        if shown := library.shown(reader, None, context.now):
            reply["documents"] = len(shown)
        replies.admit(reply, context, reader, indexed)
    replies.warn(reply, *damage)
    while reply["recent"] and not replies.fits(reply, replies.DEFAULT_CHARS):
        reply["recent"].pop()
    return reply


_TOOL = Tool(
    name="memo_stats",
    description="Count the remembered sessions and notes, list the newest, and show index health.",
    arguments=Stats,
    run=stats,
    destructive=False,
    open_world=False,
)


@hookimpl
def memo_tools() -> list[Tool]:
    return [_TOOL]
