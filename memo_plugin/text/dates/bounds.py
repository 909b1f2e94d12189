"""Reads the ends of a period that a caller gives, and knows a question that asks only for one."""

import re
from datetime import datetime

from memo_plugin.text import intents, times
from memo_plugin.text.dates.periods import periods


def bounds(value: str | int | float, now: datetime) -> tuple[int, int]:
    """The first and last millisecond of a time, a day, ``7d`` or words such as ``last week``."""
    if isinstance(value, int | float) and 19_700_101 <= value <= 29_991_231:
        value = str(int(value))  # as epoch seconds it would lie in 1970
    try:
        moment = times.parse_time(value)
    except ValueError:
        if isinstance(value, str) and (relative := _relative(value.strip(), now)):
            return relative
        raise
    return moment, times.end_of_day(moment) if times.is_day(value) else moment


def _relative(text: str, now: datetime) -> tuple[int, int] | None:
    # A question's "3 days ago" is read with some slack, which a filter must not have.
    if (length := times.span(re.sub(r"(?i)^-|\s+ago$", "", text))) is not None:
        moment = max(round(now.timestamp() * 1000) - length, 0)
        return moment, moment
    if not any(map(str.isalpha, text)):
        return None  # 01/02/2026 has two readings
    # A month by itself is a date only after a word such as "in".
    said = f"in {text}"
    for start, end, (first, last) in periods(said, now):
        if said[:first].lower().split() in (["in"], ["in", "the"]) and last == len(said):
            return start, end - 1
    return None


def asked_period(question: str, now: datetime) -> tuple[int, int] | None:
    """The first and last millisecond that "what did we do last week?" asks about.

    It is None if the question has a topic too, and for pasted or quoted text.
    """
    named = periods(question, now) if intents.is_typed(question) else []
    for period in reversed(named):
        question = f"{question[: period.span[0]]} {question[period.span[1] :]}"
    if not named or intents.has_topic(question):
        return None
    return min(one.start for one in named), max(one.end for one in named) - 1
