"""The times and the names that the archive can hold."""

from memo_plugin.model import TIMES
from memo_plugin.text.unicode import clean

NAME_CHARS = 4096


def valid_time(value: int | None) -> int | None:
    # A comparison, unlike int(), also takes the infinities and NaN.
    return int(value) if value is not None and TIMES.start <= value < TIMES.stop else None


def sanitize_name(text: str) -> str:
    """An id or a path, in a form that SQLite and every reply can hold."""
    return clean(text[:NAME_CHARS]).replace("\0", "")
