"""A chat's state as VS Code saves it: whole in ``.json``, or as a list of changes in ``.jsonl``."""

from pathlib import Path
from typing import Any

from memo_plugin.hosts.readers.jsonl import Lines, load_json
from memo_plugin.model import UNKNOWN_SHAPE, Json

_INITIAL, _SET, _PUSH, _DELETE = range(4)


def load(path: Path) -> tuple[Any, list[str]]:
    """The state, and what could not be read."""
    if path.suffix == ".json":
        return load_json(path), []
    state, problems = None, []
    with Lines(path) as lines:
        for row in lines:
            try:
                state = _changed(state, row)
            except (LookupError, TypeError, ValueError, AttributeError):
                problems = [f"a change {UNKNOWN_SHAPE}"]
    return state, lines.problems + problems


def _changed(state: Any, row: Json) -> Any:
    kind = row["kind"]
    if kind == _INITIAL:
        return row["v"]
    *steps, last = row["k"]
    holder = state
    for step in steps:
        holder = holder[step]
    if kind in (_SET, _DELETE):
        holder[last] = row.get("v")
    elif kind == _PUSH:
        items = holder[last] = (holder.get(last) if isinstance(last, str) else holder[last]) or []
        items[row.get("i", len(items)) :] = row.get("v") or []
    else:
        raise ValueError(kind)
    return state
