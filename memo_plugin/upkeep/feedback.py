"""Judging the searches in the tally."""

from datetime import datetime
from typing import get_args

import msgspec

from memo_plugin.errors import MemoError
from memo_plugin.model import Json
from memo_plugin.recall.context import Context
from memo_plugin.store import withheld
from memo_plugin.store.reader import Reader
from memo_plugin.tally import log
from memo_plugin.tally.log import Search, Tally, Verdict
from memo_plugin.text.times import day, end_of_day, parse_time
from memo_plugin.upkeep import config

VERDICTS: tuple[str, ...] = get_args(Verdict)
#: The verdicts which say that the answer was among the hits.
_FOUND = ("useful", "partial")


def is_on(context: Context) -> bool:
    return context.settings.tally


def switch(context: Context, on: bool) -> None:
    config.switch(context.home, "tally", on)


def is_paused(context: Context) -> bool:
    """During a pause no search is recorded, even with the tally on."""
    return withheld.read(context.home).paused


def searches(context: Context, limit: int = 50) -> list[Json]:
    """Newest first."""
    recorded = [one for one in Tally(context.home).read() if not context.excludes(one.project)]
    with context.history.archive.reading() as reader:
        return [_shown(reader, one) for one in recorded[::-1][: max(0, limit)]]


def earlier(context: Context, query: str, filters: Json, reply: Json, depth: int) -> Json | None:
    """The record of a search that a person has made before, if its first hits are still the same.

    With other hits it is another search, since a verdict is about what was found.
    """
    new = Search(v=log.VERSION, id="", time=0, query=query, arguments=filters, project="")
    new = log.redacted(new, context.settings.redact_patterns)
    sessions = [hit["sessionId"] for hit in reply["sessions"][:depth]]
    notes = [note["id"] for note in reply["notes"][:depth]]
    for old in reversed(Tally(context.home).read()):
        if old.session or old.host or old.query != new.query or old.project not in context.project:
            continue
        found = [name for name, _ in old.hits[:depth]], old.notes[:depth]
        if _filters(old) == new.arguments and found == (sessions, notes):
            with context.history.archive.reading() as reader:
                return _shown(reader, old)
    return None


def judge(context: Context, search_id: str, verdict: str, session_id: str | None = None) -> Json:
    """Give a verdict, and return the search as it then stands.

    Without ``session_id``, a session that was named before stays, and an empty one takes it back.
    If none is named, the right session of a useful or partial search is its first hit.
    """
    tally = Tally(context.home)
    if verdict not in VERDICTS:
        raise MemoError(f"{verdict!r:.40} is no verdict. Choose from: {', '.join(VERDICTS)}.")
    search = next((one for one in tally.read() if one.id == search_id), None)
    if search is None:
        raise MemoError(f"The tally has no search {search_id!r:.40}. `memo feedback` lists them.")
    with context.history.archive.reading() as reader:
        if session_id:
            named: str | None = context.scope("all").find(reader, session_id).id
        else:
            named = _named(search) if session_id is None else None
        given = msgspec.convert(verdict, Verdict)
        right = named or _implied(search, verdict)
        search.verdict, search.right, search.named = given, right, bool(named)
        shown = _shown(reader, search)
    tally.add(log.Judgement(log.VERSION, search_id, given, right, bool(named)))
    return shown


def _implied(search: Search, verdict: str | None) -> str | None:
    return search.hits[0][0] if verdict in _FOUND and search.hits else None


def _named(search: Search) -> str | None:
    """Records from 0.1 lack ``named``, but a session that their verdict does not imply was."""
    named = search.named or search.right != _implied(search, search.verdict)
    return search.right if named else None


def _shown(reader: Reader, search: Search) -> Json:
    def title(name: str) -> str:
        session = reader.named(name)
        return session.label if session and session.visible else ""

    shown = {name: getattr(search, name) for name in ("id", "time", "query", "project", "host")}
    hits = [{"sessionId": name, "seq": seq, "title": title(name)} for name, seq in search.hits]
    shown |= {"date": day(search.time), "filters": _filters(search), "hits": hits}
    shown |= {"verdict": search.verdict, "right": search.right, "named": bool(_named(search))}
    return shown | {"rightTitle": search.right and title(search.right)}


def _filters(search: Search) -> Json:
    """What narrowed or widened a search, as one would pass it to ``memo_search``."""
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
