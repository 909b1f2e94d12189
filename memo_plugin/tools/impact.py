"""``memo_impact`` pages through the impact of a change, and cuts it to fit."""

from collections.abc import Iterator
from typing import Any

from memo_plugin.context import Context
from memo_plugin.errors import Argument, Notice
from memo_plugin.impact import results
from memo_plugin.impact.assessment import Request, assess
from memo_plugin.model import Json
from memo_plugin.text.plural import count
from memo_plugin.tools.declarations import IMPACT_LIMIT, Impact
from memo_plugin.tools.replies import fitted

_HISTORY = 5
#: The lists that ``offset`` does not move through. They say what the reply is about.
_UNPAGED = ("summary", "definitions", "files", "notes")
#: How much of the room each list deserves when not all fit.
_SHARES = {"summary": 6, "callers": 4} | dict.fromkeys(("possible", "implementations", "tests"), 3)
_SHARES |= dict.fromkeys(("definitions", "testGroups", "history"), 2)
_CUT = Notice(
    "Lists were cut to fit, and the counts are their full lengths.",
    hint=("Raise ", Argument("limit"), " or ", Argument("offset")),
)


def answer(context: Context, arguments: Impact) -> Json:
    asked, limit = arguments, arguments.limit
    request = Request(asked.symbol, asked.path, asked.diff, asked.line, asked.commit, asked.depth)
    impact = assess(context, request, min(limit, max(_HISTORY, limit // 4)))
    if more := impact.more_editors:
        impact.more_editors = 0
        mend = "Raise ", Argument("limit"), ", or search with its ", Argument("path")
        impact.warn(Notice(f"{count(more, 'more session')} edited this file.", hint=mend))
    for name, items in impact.lists().items():
        start = 0 if name in _UNPAGED else arguments.offset
        items[:] = items[start : start + limit]
    reply = fitted(_drafts(impact), context.wording, roomy=limit > IMPACT_LIMIT)
    context.notes.count_uses(impact.notes)
    return reply


def _drafts(impact: results.Impact) -> Iterator[results.Impact]:
    """Notes keep their room first. The other lists give way in proportion."""

    def trimmed(lists: dict[str, list[Any]], keep: int) -> Iterator[results.Impact]:
        while longer := [name for name in lists if len(lists[name]) > keep]:
            lists[max(longer, key=lambda name: len(lists[name]) / _SHARES.get(name, 1))].pop()
            yield impact

    yield impact
    impact.warn(_CUT)
    yield impact
    others = impact.lists() | {"history": impact.history}
    notes = {"notes": others.pop("notes")}
    yield from trimmed(others, 3)
    for hit in (hit for origin in impact.origins for hit in origin.sessions[:0:-1]):
        hit.events = []
        yield impact
    for at in reversed(range(len(impact.notes))):
        impact.notes[at] = impact.notes[at].brief()
        yield impact
    yield from trimmed(others, 1)
    yield from trimmed(notes, 1)
    yield from trimmed(others | notes, 0)
