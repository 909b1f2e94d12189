"""Puts what holds now first: a passage before the one that it reverses, which is marked."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from memo_plugin.sessions.hits import Event, SessionHit
from memo_plugin.text import intents
from memo_plugin.text.reversals import Statement, Terms, terms_of
from memo_plugin.text.times import day

#: A passage about work that was abandoned has half the chance of being what holds now.
_ABANDONED = math.log(2)
_FIELDS = ("seq", "role", "time", "snippet", "rewound", "reversed_by")


@dataclass(eq=False)
class _Said:
    hit: SessionHit
    event: Event
    statement: Statement


def put_first(hits: list[SessionHit], question: str) -> None:
    """Only among the hits that were ranked by their words. Others have an order of their own."""
    ranked = [hit for hit in hits if hit.worth is not None and not hit.matched]
    for hit in ranked:  # for now, its own passage is the first of its events
        hit.events.insert(0, Event(worth=hit.worth, **{n: getattr(hit, n) for n in _FIELDS}))
    if not intents.asks_what_was_tried(question):
        for one in (one for hit in filter(_is_abandoned, ranked) for one in hit.events):
            one.worth = None if one.worth is None else one.worth - _ABANDONED
    said = [
        _Said(hit, one, Statement(one.snippet, decides=_decides(hit, one)))
        for hit in ranked
        for one in hit.events
        if not one.rewound
    ]
    topic = terms_of(question)
    # In the order of time, so that the last of a chain of reversals ends up first.
    for later in sorted(filter(_may_reverse, said), key=lambda one: one.event.time):
        for earlier in _reversed_by(later, said, topic):
            earlier.event.reversed_by = f"{later.hit.session_id}:{later.event.seq}"
            _put_before(later, earlier, hits)
    for hit in ranked:
        own = hit.events.pop(0)
        hit.date, hit.worth = day(own.time), own.worth
        for name in _FIELDS:
            setattr(hit, name, getattr(own, name))


def _is_abandoned(hit: SessionHit) -> bool:
    return bool(hit.landed and hit.landed.is_abandoned)


def _decides(hit: SessionHit, event: Event) -> bool:
    return event.role == "commit" or (event.role == "user" and not hit.subagent)


def _may_reverse(later: _Said) -> bool:
    """Abandoned work has changed nothing, and a summary only retells."""
    is_void = _is_abandoned(later.hit) or later.event.role == "summary"
    return not is_void and later.statement.may_reverse()


def _reversed_by(later: _Said, said: list[_Said], topic: Terms) -> Iterator[_Said]:
    retracted = []
    for one in said:
        is_own = one.hit is later.hit
        is_earlier = (
            one.event.seq < later.event.seq if is_own else one.event.time < later.event.time
        )
        if not is_earlier or one.hit.project != later.hit.project:
            continue
        if later.statement.replaces(one.statement, topic):
            yield one
        elif is_own and one.event.role == later.event.role:
            retracted.append((later.statement.retracts(one.statement, topic), one))
    share, likest = max(retracted, key=lambda pair: pair[0], default=(0.0, later))
    if share:
        yield likest


def _put_before(later: _Said, earlier: _Said, hits: list[SessionHit]) -> None:
    """The later passage, with its companions, also gets room wherever the earlier does."""
    events, is_own = later.hit.events, later.hit is earlier.hit
    start, place = _place(later), _opening(earlier)
    worth = max(_worth(later), _worth(earlier))
    if is_own and start < place:
        events[_opening(later)].worth = worth
        return
    end = next((at for at in range(start + 1, len(events)) if events[at].worth is not None), None)
    moved = events[start:end]
    del events[start:end]
    place = place if is_own else 0
    later.event.worth = worth if place or not events else max(worth, events[0].worth or worth)
    events[place:place] = moved
    order = [id(hit) for hit in hits]
    ours, theirs = order.index(id(later.hit)), order.index(id(earlier.hit))
    if ours > theirs:
        hits.insert(theirs, hits.pop(ours))


def _place(said: _Said) -> int:
    return next(at for at, one in enumerate(said.hit.events) if one is said.event)


def _opening(said: _Said) -> int:
    """The place of the passage, or of the one whose companion it is."""
    events = said.hit.events[: _place(said) + 1]
    return max(at for at, one in enumerate(events) if one.worth is not None)


def _worth(said: _Said) -> float:
    return said.hit.events[_opening(said)].worth or 0.0
