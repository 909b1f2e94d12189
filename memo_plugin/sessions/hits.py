"""Sessions and messages as replies show them."""

from itertools import groupby

import numpy as np

from memo_plugin.index.segment import Columns
from memo_plugin.model import Json, MessageKind
from memo_plugin.rank.corpus import Corpus, Numbers
from memo_plugin.rank.ranker import Hit
from memo_plugin.rank.rankers import Ranked
from memo_plugin.store.reader import Reader
from memo_plugin.store.records import Session, Stored
from memo_plugin.text.matches import outcome, passage
from memo_plugin.text.times import day
from memo_plugin.text.titles import is_telling

_HITS_WITH_EVENTS = 3
#: A hit that scores this much less than the first is over fifty times less likely to be right.
#: It gets one line, unless the caller asked for longer snippets than usual.
_FAR_BEHIND, _LINE_CHARS, _USUAL_CHARS = 4.0, 100, 240
_FIRST_PROMPTS = 5
_SHORTEST_RUN, _MOST_FOLDED = 3, 200


def event(message: Stored, snippet: str) -> Json:
    # A match in the title points at the session's start.
    seq = max(0, message.seq)
    shown: Json = {"seq": seq, "role": message.kind.role, "time": message.time, "snippet": snippet}
    return shown | ({"rewound": True} if message.rewound else {})


def hit(session: Session, message: Stored, mode: str, snippet: str, project: bool) -> Json:
    shown: Json = {"sessionId": session.id, "host": session.source, "title": session.label}
    shown |= {"date": day(message.time), "mode": mode} | session.credit
    if session.parent:
        shown["subagent"] = True
    shown |= event(message, snippet)
    place = session.place(message.place)
    if place and place.branch:
        shown["branch"] = place.branch
    if project:
        shown["project"] = place.project if place else session.project
    return shown


def ranked(
    reader: Reader, ranking: Ranked, found: list[Hit], chars: int, *, project: bool, events: bool
) -> list[Json]:
    sessions = reader.numbered(one.group for one in found)
    shown = []
    for place, one in enumerate(found):
        best, mode = one.docs[0], "phrase" if one.phrase else "terms"
        weak = not one.phrase and one.score < found[0].score - _FAR_BEHIND
        snippet = ranking.snippet(
            best, _LINE_CHARS if weak and _LINE_CHARS < chars <= _USUAL_CHARS else chars
        )
        shown.append(hit(sessions[one.group], reader.message(best), mode, snippet, project))
        if events and place < _HITS_WITH_EVENTS:
            # The hit shows the title already.
            others = [doc for doc in one.docs[1:] if reader.message(doc).kind != MessageKind.TITLE]
            listed = [event(reader.message(best), snippet)]
            if not weak:
                listed += [
                    event(reader.message(doc), ranking.snippet(doc, chars)) for doc in others
                ]
            shown[-1]["events"] = sorted(listed, key=lambda each: each["seq"])
    return shown


def recent(reader: Reader, corpus: Corpus, limit: int, chars: int, *, project: bool) -> list[Json]:
    """The newest sessions, each shown by its first telling prompt within the corpus, and its end.

    A run of sessions with one title, as a script makes them, is shown by its newest.
    """
    columns = corpus.snapshot.columns
    docs = np.flatnonzero(corpus.allowed[columns.group] & (columns.seq >= 0))
    latest = np.full(len(corpus.allowed), -1, np.int64)
    np.maximum.at(latest, columns.group[docs], columns.time[docs])
    groups = np.flatnonzero(latest >= 0)
    newest = groups[np.lexsort((-groups, -latest[groups]))[: limit + _MOST_FOLDED]].tolist()
    sessions = reader.numbered(newest)
    runs = _folded([sessions[group] for group in newest])[:limit]
    docs = docs[np.isin(columns.group[docs], [run[0].number for run in runs])]
    shown = []
    for session, *like in runs:
        own = docs[columns.group[docs] == session.number]
        own = own[np.lexsort((columns.seq[own], columns.time[own], columns.kind[own]))]
        first = [reader.message(doc) for doc in own[:_FIRST_PROMPTS].tolist()]
        prompts = (one for one in first if one.kind == MessageKind.USER)
        message = next((one for one in prompts if is_telling(one.text[:500])), first[0])
        shown.append(hit(session, message, "recent", passage(message.text, 0, 0, chars), project))
        shown[-1] |= _ending(reader, columns, own, chars)
        if like:
            shown[-1]["folded"] = len(like)
    return shown


def ending(reader: Reader, corpus: Corpus, group: int, chars: int) -> Json:
    """A session's ``outcome``, if its agent said anything."""
    columns = corpus.snapshot.columns
    return _ending(reader, columns, np.flatnonzero(columns.group == group), chars)


def _ending(reader: Reader, columns: Columns, docs: Numbers, chars: int) -> Json:
    replies = docs[columns.kind[docs] == MessageKind.ASSISTANT]
    last = replies[np.lexsort((columns.seq[replies], columns.time[replies]))][-_FIRST_PROMPTS:]
    said = outcome([reader.message(doc).text for doc in last.tolist()], chars)
    return {"outcome": said} if said else {}


def _folded(sessions: list[Session]) -> list[list[Session]]:
    runs: list[list[Session]] = []
    for _, alike in groupby(sessions, key=lambda one: (one.label, one.project, one.member)):
        run = list(alike)
        runs += [run] if len(run) >= _SHORTEST_RUN and run[0].label else [[one] for one in run]
    return runs
