"""Reads a JSON file that its host rewrites whole, and may be rewriting now."""

from pathlib import Path
from typing import Any

from memo_plugin.errors import MemoError
from memo_plugin.hosts.readers.jsonl import mend

#: A larger file is refused, since all of it is held in memory.
MAX_BYTES = 256 * 2**20


def load(path: Path) -> Any:
    """A failure is raised, so that what is stored stays and the next sync tries again."""
    import orjson

    if path.stat().st_size > MAX_BYTES:
        raise MemoError(f"it is over {MAX_BYTES // 2**20} MiB")
    data = path.read_bytes()
    try:
        return orjson.loads(data)
    except ValueError:
        try:
            return orjson.loads(mend(data))
        except ValueError:
            raise MemoError("it is not JSON, or its host has not finished writing it") from None
