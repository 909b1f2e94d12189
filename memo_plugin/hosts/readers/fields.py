"""The fields of a log's rows, which may hold anything: strings, times and paths."""

import ntpath
import posixpath
from datetime import UTC, datetime
from typing import Any


def absolute(path: str, base: str | None) -> str | None:
    """Resolve by the rules of the system that wrote the log, which may not be this one."""
    paths = ntpath if ntpath.splitdrive(base or path)[0] else posixpath
    path = paths.normpath(paths.join(base or "", path))
    return path if paths.isabs(path) else None


def string(value: Any) -> str | None:
    return value if isinstance(value, str) and value else None


def moment(value: Any) -> int | None:
    """Epoch milliseconds of an ISO 8601 time. Hosts write UTC."""
    try:
        parsed = datetime.fromisoformat(value)
    except (TypeError, ValueError):
        return None
    if parsed.tzinfo is None:
        parsed = parsed.replace(tzinfo=UTC)
    return round(parsed.timestamp() * 1000)


def epoch(value: Any) -> int | None:
    """A time that a host wrote as epoch milliseconds."""
    return int(value) if isinstance(value, int | float) and 0 <= value < 10**14 else None
