"""JSON that a host keeps in a database's cell, or as a string inside other JSON."""

from typing import Any

import orjson

from memo_plugin.hosts.readers.jsonl import mend
from memo_plugin.model import Json


def decoded(cell: Any) -> Any:
    """``None`` if the text is not JSON. A value that is already decoded is returned as it is."""
    if not isinstance(cell, str | bytes):
        return cell
    try:
        return orjson.loads(cell)
    except ValueError:
        data = cell.encode("utf-8", "replace") if isinstance(cell, str) else cell
        try:
            return orjson.loads(mend(data))
        except ValueError:
            return None


def record(cell: Any) -> Json:
    """The object in a cell, which is empty if the cell holds anything else."""
    value = decoded(cell)
    return value if isinstance(value, dict) else {}


def records(items: Any) -> list[Json]:
    """The objects in a list."""
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
