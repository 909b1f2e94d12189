"""``memo_context`` fits what bears on a task into the size that was asked for."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from memo_plugin.budget import Unit, fit
from memo_plugin.context import Context
from memo_plugin.errors import Wording
from memo_plugin.model import Json
from memo_plugin.notes.views import NoteView
from memo_plugin.results import Caveats, Location
from memo_plugin.search.documents import DocumentHit
from memo_plugin.search.task.gathering import gather
from memo_plugin.sessions.hits import SessionHit
from memo_plugin.tools.declarations import Task
from memo_plugin.tools.replies import MAX_BYTES, as_json, encoded, fitted

_BRIEF_CHARS = 200
#: For each list, the priority of its first item, and how much less each later one has. So the
#: lists take turns, and a small reply has the best of each.
_PRIORITIES = {
    "warnings": (200, 1),
    "notes": (100, 4),
    "code": (95, 4),
    "tests": (88, 8),
    "sessions": (90, 12),
    "documents": (89, 12),
}
_SEPARATOR = ", "


class _Reply(Caveats, kw_only=True):
    notes: list[NoteView]
    sessions: list[SessionHit]
    documents: list[DocumentHit]
    code: list[Location]
    tests: list[Location]
    size: str
    confidence: str | None = None
    #: How many items of each list did not fit.
    omitted: dict[str, int]


def prepare(context: Context, arguments: Task) -> Json:
    found = gather(context, arguments.task)
    forms: dict[str, Sequence[Sequence[object]]] = {
        "notes": [[note, note.brief(_BRIEF_CHARS)] for note in found.notes],
        "sessions": [[hit, replace(hit, events=[])] for hit in found.sessions],
        "documents": [[hit] for hit in found.documents],
        "code": found.code,
        "tests": [[test] for test in found.tests],
        "warnings": [[warning] for warning in found.caveats.warnings],
    }
    empty: dict[str, Any] = {name: [] for name in forms}
    reply = _Reply(
        **empty,
        indexing=found.caveats.indexing,
        size=found.size,
        confidence=found.confidence,
        omitted={name: len(items) for name, items in forms.items() if items},
    )
    _fill(reply, forms, arguments.max_chars, context.wording)
    context.notes.count_uses(reply.notes)
    return fitted([reply], context.wording, roomy=True)


def _fill(
    reply: _Reply, forms: dict[str, Sequence[Sequence[object]]], max_chars: int, wording: Wording
) -> None:
    """Give the reply's lists as many of their items as fit, each in its fullest form that does."""

    def size(text: str) -> float:
        # Outside ASCII, the limit in bytes may be the nearer one.
        return max(len(text), len(text.encode()) * max_chars / MAX_BYTES) + len(_SEPARATOR)

    units = []
    for name, items in forms.items():
        first, step = _PRIORITIES[name]
        for place, item in enumerate(items):
            whole, *shorter = (encoded(as_json(form, wording)) for form in item)
            units.append(Unit(whole, shorter, priority=first - step * place, data=(name, item)))
    chosen = fit(units, max_chars - size(encoded(as_json(reply) | {"warnings": []})), size=size)
    for kept in chosen.kept:
        name, item = kept.unit.data
        getattr(reply, name).append(item[kept.level])
    reply.omitted = dict(Counter(unit.data[0] for unit in chosen.dropped))
