"""Fits a reply into its size, and says what was left out."""

from collections import Counter
from typing import NamedTuple

import msgspec

from memo_plugin.budget import Unit, fit
from memo_plugin.model import Json
from memo_plugin.recall.replies import MAX_BYTES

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


class Item(NamedTuple):
    """An item is one entry of a list in the reply, and what may stand in for it."""

    whole: Json | str
    short: Json | None = None


def within(lists: dict[str, list[Item]], rest: Json, max_chars: int) -> Json:
    """The reply: as much of ``lists`` as fits beside the fields of ``rest``."""

    def size(text: str) -> float:
        # Outside ASCII, the limit in bytes may be the nearer one.
        in_bytes = len(text.encode()) * max_chars / MAX_BYTES
        return max(len(text), in_bytes) + len(_SEPARATOR)

    lists = lists | {"warnings": [Item(text) for text in rest.get("warnings", ())]}
    reply: Json = {name: [] for name in lists} | rest | {"warnings": []}
    most_omitted = {name: len(items) for name, items in lists.items() if items}
    room = max_chars - size(_encoded(reply | {"omitted": most_omitted}))
    units = [_unit(name, at, item) for name in lists for at, item in enumerate(lists[name])]
    fitted = fit(units, room, size=size)
    for kept in fitted.kept:
        name, item = kept.unit.data
        reply[name].append(item.short if kept.level else item.whole)
    if not reply["warnings"]:
        del reply["warnings"]
    return reply | {"omitted": dict(Counter(unit.data[0] for unit in fitted.dropped))}


def _unit(name: str, place: int, item: Item) -> Unit:
    first, step = _PRIORITIES[name]
    shorter = [_encoded(item.short)] if item.short else []
    return Unit(_encoded(item.whole), shorter, priority=first - step * place, data=(name, item))


def _encoded(value: object) -> str:
    """With a space after each separator, as most encoders write it."""
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
