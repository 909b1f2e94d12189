"""Times as people and hosts write them, and as Memo shows them."""

import re
from datetime import date, datetime

from memo_plugin.text.patterns import lazy

# As seconds this is the year 5138, and as milliseconds 1973, so no real time is ambiguous.
_SECONDS_BELOW = 100_000_000_000
# The years 1 to 9999, less a margin, so that every time zone can show what was accepted.
_EARLIEST, _LATEST = -62_135_400_000_000, 253_402_100_000_000
# Four digits are a year and eight a compact date, not the first weeks of 1970.
_NUMBER = lazy(r"(?!\d{4}$|\d{8}$)[+-]?\d+(?:\.\d*)?(?:[eE][+-]?\d+)?", re.ASCII)
_SPAN = lazy(r"(\d{1,6}) *(h|hours?|d|days?|w|weeks?|y|years?)")
_UNIT_MS = {"h": 3_600_000, "d": 86_400_000, "w": 7 * 86_400_000, "y": 365 * 86_400_000}
_UTC = lazy(r"\s*(?:Z|UTC|GMT)$")
_SPACED_OFFSET = lazy(r"\s+(?=[+-]\d)")
_YEAR_FIRST = lazy(r"^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")


def parse_time(value: str | int | float) -> int:
    """Epoch milliseconds from ISO 8601 (local without an offset), epoch seconds or milliseconds."""
    try:
        time = _from_text(value.strip()) if isinstance(value, str) else _from_epoch(value)
    except (ValueError, OverflowError, OSError):
        time = None
    if time is None or isinstance(value, bool) or not _EARLIEST <= time <= _LATEST:
        # The value is left out, since it is the user's text and the error may be logged.
        raise ValueError("not an ISO 8601 time, nor epoch seconds or milliseconds")
    return time


def span(value: str) -> int | None:
    """The milliseconds of ``30d`` or ``2 weeks``, or None for any other text."""
    found = _SPAN.fullmatch(value.strip().lower())
    return int(found[1]) * _UNIT_MS[found[2][0]] if found else None


def expiry(value: str, now: int) -> int:
    """The end of a span such as ``30d``, or a time. A date lasts through that day."""
    if (length := span(value)) is not None:
        return parse_time(now + length)
    moment = parse_time(value)
    return end_of_day(moment) if is_day(value) else moment


def day(ms: int) -> str:
    """The local date, as YYYY-MM-DD."""
    return datetime.fromtimestamp(min(max(ms, _EARLIEST), _LATEST) // 1000).date().isoformat()


def period(since: int | None, until: int | None) -> str:
    """A period by its days, as in "on 2026-05-08" or "since 2026-05-01"."""
    if since is None:
        return "so far" if until is None else f"until {day(until)}"
    if until is None:
        return f"since {day(since)}"
    return f"on {day(since)}" if day(since) == day(until) else f"from {day(since)} to {day(until)}"


def is_day(value: str | int | float) -> bool:
    """Whether a time that ``parse_time`` takes is a whole day, with no hour."""
    if not isinstance(value, str):
        return False
    try:
        date.fromisoformat(_tidied(value.strip()))
    except ValueError:
        return False
    return not _NUMBER.fullmatch(value.strip())


def start_of_day(ms: int) -> int:
    first = datetime.fromtimestamp(ms // 1000).replace(hour=0, minute=0, second=0)
    return int(first.timestamp()) * 1000


def end_of_day(ms: int) -> int:
    """The last millisecond of the local day, which is not always 24 hours long."""
    last = datetime.fromtimestamp(ms // 1000).replace(hour=23, minute=59, second=59)
    return int(last.timestamp()) * 1000 + 999


def _from_epoch(number: float) -> int:
    return round(number * 1000 if abs(number) < _SECONDS_BELOW else number)


def _from_text(text: str) -> int:
    if _NUMBER.fullmatch(text):
        return _from_epoch(float(text))
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = datetime.fromisoformat(_tidied(text))
    return round(moment.timestamp() * 1000)


def _tidied(text: str) -> str:
    """Mend the near misses that have one reading. 01/02/2026 has two, and stays an error."""
    text = _SPACED_OFFSET.sub("", _UTC.sub("Z", text.upper()))
    return _YEAR_FIRST.sub(lambda ymd: f"{ymd[1]}-{ymd[2]:0>2}-{ymd[3]:0>2}", text)
