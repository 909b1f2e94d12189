"""Recording searches, once the user has switched that on, and judging them."""

import os
from datetime import datetime
from typing import get_args

import msgspec

from memo_plugin.errors import Busy, Invalid, NotFound
from memo_plugin.model import Json
from memo_plugin.results import Result
from memo_plugin.search import feedback_log
from memo_plugin.search.combined import Results
from memo_plugin.search.feedback_log import FeedbackLog, Search, Verdict
from memo_plugin.search.question import Question
from memo_plugin.sessions.access import ProjectSessions
from memo_plugin.store.archive import Reader
from memo_plugin.text.times import day, end_of_day, parse_time
from memo_plugin.viewpoint import Viewpoint

VERDICTS: tuple[str, ...] = get_args(Verdict)
#: The verdicts which say that the answer was among the hits.
_FOUND = ("useful", "partial")


class RecordedHit(Result):
    session_id: str
    seq: int
    title: str


class Recorded(Result, kw_only=True):
    """A search that was made, with a person's verdict on it."""

    id: str
    time: int
    date: str
    query: str
    project: str
    host: str | None
    #: What narrowed or widened it, as one would pass that to ``memo_search``.
    filters: Json
    hits: list[RecordedHit]
    verdict: Verdict | None
    #: The session that held the answer, and whether a person named it.
    right: str | None
    named: bool
    right_title: str | None


def record(view: Viewpoint, question: Question, results: Results, path: str | None = None) -> None:
    """Give the results a ``search_id``, unless this search is not to be recorded."""
    if not (view.settings.tally and view.caller.tallied) or view.paused or view.excluded:
        return
    search = _search(view, question, results, path)
    try:
        FeedbackLog(view.home).add(search, seconds=1)
    except (Busy, OSError):
        results.warn("This search could not be added to the tally")
    else:
        results.search_id = search.id


def _search(view: Viewpoint, question: Question, results: Results, path: str | None) -> Search:
    """The search as it is stored."""
    scope = question.scope
    narrowing: Json = {"scope": "all" if question.everywhere else "project"}
    narrowing |= {"since": scope.since, "until": scope.until, "host": scope.host}
    narrowing |= {"sessionId": question.session_id, "branch": scope.branch, "path": path}
    narrowing |= {"tags": ",".join(question.tags) or None, "role": scope.role}
    search = Search(
        v=feedback_log.VERSION,
        id="q" + os.urandom(4).hex(),
        time=view.now,
        query=question.text,
        arguments={name: value for name, value in narrowing.items() if value is not None},
        project=view.project.path,
        session=view.caller.session,
        host=view.caller.host,
        hits=[(hit.session_id, hit.seq) for hit in results.sessions or ()],
        notes=[note.id for note in results.notes],
    )
    return feedback_log.redacted(search, view.settings.redact_patterns)


def searches(own: ProjectSessions, limit: int = 50) -> list[Recorded]:
    """Newest first."""
    recorded = [
        one for one in FeedbackLog(own.view.home).read() if not own.view.excludes(one.project)
    ]
    with own.history.archive.reading() as reader:
        return [_shown(reader, one) for one in recorded[::-1][: max(0, limit)]]


def earlier(own: ProjectSessions, question: Question, results: Results) -> Recorded | None:
    """The record of a search that a person has made before, if it still finds the same.

    With other hits it is another search, since a verdict is about what was found. Their order does
    not count: it follows what has landed in the folder that one asks from.
    """
    view = own.view
    new = _search(view, question, results, None)
    for old in reversed(FeedbackLog(view.home).read()):
        if old.session or old.host or old.query != new.query or view.excludes(old.project):
            continue
        is_in_scope = question.everywhere or old.project in view.project
        if is_in_scope and _filters(old) == _filters(new) and _found(old) == _found(new):
            with own.history.archive.reading() as reader:
                return _shown(reader, old)
    return None


def _found(search: Search) -> tuple[set[str], set[str]]:
    return {name for name, _ in search.hits}, set(search.notes)


def judge(
    own: ProjectSessions, search_id: str, verdict: str, session_id: str | None = None
) -> Recorded:
    """Give a verdict, and return the search as it then stands.

    Without ``session_id``, a session that was named before stays. If none is named, the right
    session of a useful or partial search is its first hit.
    """
    if verdict not in VERDICTS:
        raise Invalid(
            f"{verdict!r:.40} is no verdict.",
            culprit=verdict,
            hint=f"Choose from: {', '.join(VERDICTS)}.",
        )
    search = _recorded(own, search_id)
    named = own.find(session_id, "all").id if session_id else _named(search)
    return _judged(own, search, msgspec.convert(verdict, Verdict), named)


def point(own: ProjectSessions, search_id: str, session_id: str | None) -> Recorded:
    """Name the right session, or with ``None`` take that back. A verdict that still fits stays."""
    search = _recorded(own, search_id)
    if session_id is None:
        return _judged(own, search, search.verdict, None)
    named, verdict = own.find(session_id, "all").id, search.verdict
    if named not in _found(search)[0]:
        verdict = "wrong" if verdict == "wrong" else "missed"
    elif verdict is None or verdict == "missed":
        verdict = "partial"
    return _judged(own, search, verdict, named)


def retract(own: ProjectSessions, search_id: str) -> Recorded:
    """Take back the verdict and the right session. The search stays, to be judged anew."""
    return _judged(own, _recorded(own, search_id), None, None)


def _recorded(own: ProjectSessions, search_id: str) -> Search:
    for search in FeedbackLog(own.view.home).read():
        if search.id == search_id:
            return search
    raise NotFound(
        f"The tally has no search {search_id!r:.40}.",
        culprit=search_id,
        hint="`memo feedback` lists them.",
    )


def _judged(
    own: ProjectSessions, search: Search, verdict: Verdict | None, named: str | None
) -> Recorded:
    right = named or _implied(search, verdict)
    judgement = feedback_log.Judgement(feedback_log.VERSION, search.id, verdict, right, bool(named))
    FeedbackLog(own.view.home).add(judgement)
    search.verdict, search.right, search.named = verdict, right, bool(named)
    with own.history.archive.reading() as reader:
        return _shown(reader, search)


def _implied(search: Search, verdict: str | None) -> str | None:
    return search.hits[0][0] if verdict in _FOUND and search.hits else None


def _named(search: Search) -> str | None:
    """Records from 0.1 lack ``named``, but a session that their verdict does not imply was."""
    named = search.named or search.right != _implied(search, search.verdict)
    return search.right if named else None


def _shown(reader: Reader, search: Search) -> Recorded:
    def title(name: str) -> str:
        session = reader.named(name)
        return session.label if session and session.visible else ""

    return Recorded(
        id=search.id,
        time=search.time,
        date=day(search.time),
        query=search.query,
        project=search.project,
        host=search.host,
        filters=_filters(search),
        hits=[RecordedHit(name, seq, title(name)) for name, seq in search.hits],
        verdict=search.verdict,
        right=search.right,
        named=bool(_named(search)),
        right_title=search.right and title(search.right),
    )


def _filters(search: Search) -> Json:
    filters = dict(search.arguments)
    if filters.get("scope") == "project":
        del filters["scope"]
    for name in ("since", "until"):
        if name in filters:
            filters[name] = _bound(filters[name], closing=name == "until")
    return filters


def _bound(moment: int, *, closing: bool) -> str:
    """A date if the bound is that day's edge, and else the time too."""
    try:
        start = parse_time(day(moment))
        if moment == (end_of_day(start) if closing else start):
            return day(moment)
        return datetime.fromtimestamp(moment / 1000).astimezone().isoformat(timespec="seconds")
    except (ValueError, OverflowError, OSError):  # beyond the calendar
        return str(moment)
