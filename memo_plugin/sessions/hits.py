"""Sessions and messages as replies show them."""

import numpy as np

from memo_plugin.model import Json, MessageKind
from memo_plugin.rank.corpus import Corpus
from memo_plugin.rank.ranker import Hit, Ranking
from memo_plugin.store.reader import Reader
from memo_plugin.store.records import Session, Stored
from memo_plugin.text.matches import passage
from memo_plugin.text.times import day

_HITS_WITH_EVENTS = 3


def _event(message: Stored, snippet: str) -> Json:
    # A match in the title points at the session's start.
    seq = max(0, message.seq)
    event: Json = {"seq": seq, "role": message.kind.role, "time": message.time, "snippet": snippet}
    return event | ({"rewound": True} if message.rewound else {})


def _hit(session: Session, message: Stored, mode: str, snippet: str, project: bool) -> Json:
    hit: Json = {"sessionId": session.id, "host": session.source, "title": session.label}
    hit |= {"date": day(message.time), "mode": mode}
    if session.parent:
        hit["subagent"] = True
    return (
        hit
        | _event(message, snippet)
        | ({"project": _project(session, message)} if project else {})
    )


def _project(session: Session, message: Stored) -> str | None:
    """The project in which this very message was said."""
    places = session.places
    return (message.place < len(places) and places[message.place].project) or session.project


def ranked(
    reader: Reader, ranking: Ranking, hits: list[Hit], chars: int, *, project: bool, events: bool
) -> list[Json]:
    sessions = reader.numbered(hit.group for hit in hits)
    shown = []
    for place, hit in enumerate(hits):
        best, mode = hit.docs[0], "phrase" if hit.phrase else "terms"
        snippet = ranking.snippet(best, chars)
        shown.append(_hit(sessions[hit.group], reader.message(best), mode, snippet, project))
        if events and place < _HITS_WITH_EVENTS:
            # The hit shows the title already.
            said = [
                doc
                for doc in hit.docs
                if doc == best or reader.message(doc).kind != MessageKind.TITLE
            ]
            shown[-1]["events"] = [
                _event(reader.message(doc), ranking.snippet(doc, chars)) for doc in said
            ]
            shown[-1]["events"].sort(key=lambda event: event["seq"])
    return shown


def recent(reader: Reader, corpus: Corpus, limit: int, chars: int, *, project: bool) -> list[Json]:
    """The newest sessions, each shown by its first prompt within the corpus."""
    columns = corpus.snapshot.columns
    docs = np.flatnonzero(corpus.allowed[columns.group] & (columns.seq >= 0))
    latest = np.full(len(corpus.allowed), -1, np.int64)
    np.maximum.at(latest, columns.group[docs], columns.time[docs])
    groups = np.flatnonzero(latest >= 0)
    groups = groups[np.lexsort((-groups, -latest[groups]))[:limit]]
    docs = docs[np.isin(columns.group[docs], groups)]
    sessions, shown = reader.numbered(groups.tolist()), []
    for group in groups.tolist():
        own = docs[columns.group[docs] == group]
        message = reader.message(int(own[np.lexsort((columns.seq[own], columns.kind[own]))[0]]))
        snippet = passage(message.text, 0, 0, chars)
        shown.append(_hit(sessions[group], message, "recent", snippet, project))
    return shown
