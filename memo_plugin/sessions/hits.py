"""Sessions and messages as replies show them."""

import math
from itertools import groupby
from typing import Literal

import numpy as np
from msgspec import UNSET, UnsetType
from msgspec.structs import asdict, replace

from memo_plugin.index.segment import Columns
from memo_plugin.model import MessageKind
from memo_plugin.rank.corpus import Corpus, Numbers
from memo_plugin.rank.ranker import Hit
from memo_plugin.rank.ranking import Ranked
from memo_plugin.rank.reading import Passage
from memo_plugin.rank.scoring import Scored
from memo_plugin.results import Result
from memo_plugin.store.archive import Reader
from memo_plugin.store.records import Session, Stored
from memo_plugin.text.matches import outcome, passage
from memo_plugin.text.times import day
from memo_plugin.text.titles import is_salient

Mode = Literal["phrase", "terms", "meaning", "recent"]

#: A further passage that scores this much less than the best is not worth its room.
_FAR_BEHIND = 6.0
#: What each passage of a hit takes from the worth of its next, so that other sessions get room.
_CROWDING = 0.08
#: About what stands around a passage in a reply, in characters.
_FRAME_CHARS = 150
#: A hit that only repeats a better one, or is far behind, gets what room is left.
_REPEATED = 100.0
_TITLE_CHARS = 64
_FIRST_PROMPTS = 5
_SHORTEST_RUN, _MOST_FOLDED = 3, 200


class Event(Result):
    """A passage of one message. One without a ``worth`` belongs to the passage before it."""

    seq: int
    role: str
    time: int
    snippet: str
    rewound: bool = False
    #: By this a reply's room is shared out. No reply shows it.
    worth: float | None = None


class Failure(Result):
    """A command that failed, with the part of its output that says why."""

    command: str
    exit: int | None
    text: str
    seq: int | None = None


class FixView(Result):
    """Where a failed command then passed, and what was done in between."""

    seq: int
    commands: list[str]
    files: list[str]


class Drift(Result):
    """The session's files that have changed since, and the snippet's names that are gone."""

    changed: list[str]
    gone: list[str]


class ReplacedNote(Result):
    id: str
    replaced_by: str


class SessionHit(Result, kw_only=True):
    """A session, shown at one of its messages. docs/tools.md explains each field."""

    session_id: str
    host: str
    title: str
    date: str
    mode: Mode
    member: str | None = None
    subagent: bool = False
    seq: int
    role: str
    time: int | None = None
    snippet: str
    rewound: bool = False
    branch: str | None = None
    project: str | UnsetType | None = UNSET
    events: list[Event] = []
    outcome: str | None = None
    folded: int | None = None
    matched: str | None = None
    error: Failure | None = None
    fix: FixView | None = None
    edited: str | None = None
    basis: str | None = None
    why: dict[str, float] | None = None
    drift: Drift | None = None
    replaced_notes: list[ReplacedNote] = []
    #: As for an event. A hit without it is shown in any case.
    worth: float | None = None


def event(message: Stored, snippet: str) -> Event:
    # A match in the title points at the session's start.
    return Event(
        max(0, message.seq), message.kind.role, message.time, snippet, bool(message.rewound)
    )


def hit(session: Session, message: Stored, mode: Mode, snippet: str, project: bool) -> SessionHit:
    """With ``project``, it says which project the message is from."""
    place = session.place(message.place)
    return SessionHit(
        session_id=session.id,
        host=session.source,
        title=passage(session.label, 0, 0, _TITLE_CHARS),
        date=day(message.time),
        mode=mode,
        member=session.member or None,
        subagent=bool(session.parent),
        branch=(place and place.branch) or None,
        project=(place.project if place else session.project) if project else UNSET,
        **asdict(event(message, snippet)),
    )


def ranked(
    reader: Reader, ranking: Ranked, found: list[Hit], chars: int | None, *, project: bool
) -> list[SessionHit]:
    """Each hit with all the passages that may be worth showing. ``chars`` caps each."""
    sessions = reader.numbered(one.group for one in found)
    floor = max((one.passages[0].score for one in found), default=0) - _FAR_BEHIND
    said: set[Passage] = set()

    def events(scored: Scored, place: int) -> list[Event]:
        spans = [span for span in (scored.passage, *scored.companions) if span not in said]
        said.update(spans)
        shown = [event(reader.message(span.doc), ranking.snippet(span, chars)) for span in spans]
        # The score is the logarithm of a chance, so this is that of the chance per character.
        cost = math.log(sum(len(one.snippet) + _FRAME_CHARS for one in shown))
        shown[0].worth = scored.score - cost - _CROWDING * place - _REPEATED * (not scored.fresh)
        return shown

    shown = []
    for one in found:
        # A hit whose best is said by a better hit is shown by what it adds, if anything.
        fresh = [each for each in one.passages if each.fresh and each.score >= floor]
        best = one.passages[0] if one.phrase or not fresh else fresh[0]
        first, *more = events(best, 0)
        for place, scored in enumerate(fresh):
            if scored.passage not in said:
                more += events(scored, place)
        mode: Mode = "meaning" if best.by_meaning else "phrase" if best.phrase else "terms"
        at = hit(
            sessions[one.group], reader.message(best.passage.doc), mode, first.snippet, project
        )
        shown.append(replace(at, events=more, worth=first.worth))
    return shown


def recent(
    reader: Reader, corpus: Corpus, limit: int, chars: int, *, project: bool
) -> list[SessionHit]:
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
        message = next((one for one in prompts if is_salient(one.text[:500])), first[0])
        shown.append(hit(session, message, "recent", passage(message.text, 0, 0, chars), project))
        shown[-1].outcome = ending(reader, columns, own, chars)
        shown[-1].folded = len(like) or None
    return shown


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
