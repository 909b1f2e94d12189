"""The newest sessions, for a search without words."""

from itertools import groupby

import numpy as np

from memo_plugin.index.segment import Columns
from memo_plugin.model import MessageKind
from memo_plugin.rank.corpus import Corpus, Numbers
from memo_plugin.sessions.hits import SessionHit
from memo_plugin.sessions.showing import hit
from memo_plugin.store.archive import Reader
from memo_plugin.store.records import Session
from memo_plugin.text.matches import outcome, passage
from memo_plugin.text.times import day, period
from memo_plugin.text.titles import is_salient

_FIRST_PROMPTS = 5
_SHORTEST_RUN = 3


def recent(
    reader: Reader, corpus: Corpus, limit: int, chars: int, *, project: bool
) -> list[SessionHit]:
    return page(reader, corpus, 0, limit, chars, project=project, counted=False)[0]


def page(
    reader: Reader,
    corpus: Corpus,
    offset: int,
    limit: int,
    chars: int,
    *,
    project: bool,
    counted: bool = True,
) -> tuple[list[SessionHit], int]:
    """Some hits of the listing, newest first, and how many it has in all.

    A session is shown by its first telling prompt within the corpus, and its end. A run of
    sessions with one title, as a script makes them, is one hit, shown by its newest. Unless it is
    ``counted``, the number is that of the sessions, and only those near the page are read.
    """
    columns, docs = corpus.snapshot.columns, _said(corpus)
    latest = np.full(len(corpus.allowed), -1, np.int64)
    np.maximum.at(latest, columns.group[docs], columns.time[docs])
    groups = np.flatnonzero(latest >= 0)
    newest = groups[np.lexsort((-groups, -latest[groups]))].tolist()
    enough = len(newest) if counted else 2 * (offset + limit)
    while True:
        sessions = reader.numbered(newest[:enough])
        every = _folded([sessions[group] for group in newest[:enough]])
        if enough >= len(newest) or len(every) > offset + limit + _SHORTEST_RUN:
            break
        enough *= 4
    runs = every[offset : offset + limit]
    docs = _said(corpus.only(run[0].number for run in runs))
    shown = []
    for session, *like in runs:
        own = docs[columns.group[docs] == session.number]
        own = own[np.lexsort((columns.seq[own], columns.time[own], columns.kind[own]))]
        first = [reader.message(doc) for doc in own[:_FIRST_PROMPTS].tolist()]
        prompts = (one for one in first if one.kind == MessageKind.USER)
        message = next((one for one in prompts if is_salient(one.text[:500])), first[0])
        shown.append(hit(session, message, "recent", passage(message.text, 0, 0, chars), project))
        shown[-1].outcome = ending(reader, columns, own, chars)
        shown[-1].folded = len(like) or None
    return shown, len(every if counted else newest)


def last_messages(corpus: Corpus) -> list[int]:
    """Each session's last message within the corpus, the newest first."""
    columns, docs = corpus.snapshot.columns, _said(corpus)
    docs = docs[np.lexsort((columns.seq[docs], columns.time[docs]))[::-1]]
    _, firsts = np.unique(columns.group[docs], return_index=True)
    return [int(doc) for doc in docs[np.sort(firsts)]]


def no_work(corpus: Corpus, since: int | None, until: int | None) -> str | None:
    """What to say of a period in which a corpus has nothing, and of the work nearest to it."""
    times = corpus.snapshot.columns.time[_said(corpus)]
    before = times[times < since] if since is not None else times[:0]
    after = times[times > until] if until is not None else times[:0]
    if len(before) + len(after) < len(times):
        return None
    said = f"No work is remembered {period(since, until)}."
    if len(before):
        return f"{said} The last before then was on {day(int(before.max()))}."
    return f"{said} The first was on {day(int(after.min()))}." if len(after) else said


def _said(corpus: Corpus) -> Numbers:
    """The corpus's messages, without the titles."""
    columns = corpus.snapshot.columns
    docs = corpus.snapshot.documents_of(corpus.allowed)
    return docs[columns.seq[docs] >= 0]


def ending(reader: Reader, columns: Columns, docs: Numbers, chars: int) -> str | None:
    """A session's ``outcome``, if its agent said anything."""
    replies = docs[columns.kind[docs] == MessageKind.ASSISTANT]
    last = replies[np.lexsort((columns.seq[replies], columns.time[replies]))][-_FIRST_PROMPTS:]
    return outcome([reader.message(doc).text for doc in last.tolist()], chars) or None


def _folded(sessions: list[Session]) -> list[list[Session]]:
    runs: list[list[Session]] = []
    for _, alike in groupby(sessions, key=lambda one: (one.label, one.project, one.member)):
        run = list(alike)
        runs += [run] if len(run) >= _SHORTEST_RUN and run[0].label else [[one] for one in run]
    return runs
