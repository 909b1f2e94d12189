"""Runs of calendar days, and the shape of a grammar that names them."""

import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

DAY = timedelta(1)
LENGTHS = {"day": 1, "week": 7, "fortnight": 14, "month": 30.44, "year": 365.25}
#: How many days "three weeks ago" may be off by. People round more in larger units.
_SLACK = {"day": 1, "week": 3, "fortnight": 4, "month": 15, "year": 120}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}


class Days(NamedTuple):
    """A run of whole days, in no time zone."""

    start: date
    #: The day after the last.
    end: date


#: Gives None for words that prove to be no date, and raises ValueError for an impossible one.
Reader = Callable[[re.Match[str], date], Days | None]


class Rule(NamedTuple):
    """One way to write a date: a pattern, and the function that reads its match."""

    pattern: str
    read: Reader
    #: The words are a date only after the grammar's ``lead``, or as one end of a range.
    weak: bool = False


class Grammar(NamedTuple):
    """A grammar holds one language's rules, and its patterns for the words around a date."""

    rules: list[Rule]
    #: Ends the text that comes before a weak date.
    lead: str
    #: Ends the text that comes before a date from which the period runs until today.
    since: str
    #: Matches "<text before>|<text between>" of two dates that are the ends of a range.
    link: str
    #: Applies the words around a date that count from it, and widens its span to cover them.
    shift: Callable[[str, tuple[int, int], Days], tuple[tuple[int, int], Days]]


def day(when: date, offset: int = 0) -> Days:
    return Days(when + offset * DAY, when + (offset + 1) * DAY)


def months(year: int, month: int, count: int = 1) -> Days:
    """``count`` months. A month outside 1 to 12 runs over into another year."""
    first, end = (divmod(year * 12 + month - 1 + step, 12) for step in (0, count))
    return Days(date(first[0], first[1] + 1, 1), date(end[0], end[1] + 1, 1))


def whole(unit: str, today: date, offset: int = 0) -> Days:
    """The calendar week, weekend, month, quarter or year ``offset`` from the current one."""
    if size := _MONTHS_IN.get(unit):
        return months(today.year, (today.month - 1) // size * size + 1 + offset * size, size)
    monday = today + (7 * offset - today.weekday()) * DAY
    return Days(monday + 5 * DAY if unit == "weekend" else monday, monday + 7 * DAY)


def ago(today: date, least: float, most: float, unit: str) -> Days:
    """Between ``least`` and ``most`` units back, give or take what rounding hides."""
    far, near = (round(count * LENGTHS[unit]) for count in (most, least))
    slack = 0 if unit == "day" and most <= 2 else max(_SLACK[unit], far // 10)
    return Days(today - (far + slack) * DAY, today + (1 - max(near - slack, 0)) * DAY)


def past(today: date, count: float, unit: str) -> Days:
    """The last ``count`` units, up to and including today."""
    return Days(today - round(count * LENGTHS[unit]) * DAY, today + DAY)


def weekday(number: int, latest: date) -> Days:
    """The last such weekday (Monday is 0) that is not after ``latest``."""
    return day(latest, -((latest.weekday() - number) % 7))


def weekend(latest: date) -> Days:
    """The last weekend that does not begin after ``latest``."""
    saturday = weekday(5, latest).start
    return Days(saturday, saturday + 2 * DAY)


def in_year(make: Callable[[int], Days], year: int | None, today: date) -> Days:
    """What ``make`` gives for the year, or else for the last year in which it has begun."""
    if year is not None:
        return make(year)
    # Leap days can be eight years apart.
    for back in range(9):
        try:
            days = make(today.year - back)
        except ValueError:
            continue
        if days.start <= today:
            return days
    raise ValueError("no year has this date")


def season(year: int, number: int) -> Days:
    """Spring is 0. Seasons are the northern ones, and a winter has the year of its December."""
    return months(year, 3 + 3 * number, 3)


def third(days: Days, number: int) -> Days:
    """The early (0), middle (1) or late (2) part."""
    length = (days.end - days.start).days
    first, end = (days.start + length * step // 3 * DAY for step in (number, number + 1))
    return Days(first, max(end, first + DAY))


def nth(days: Days, number: int, unit: str) -> Days:
    """A week or weekend of a period, counted from 0. The last is -1."""
    if number < 0:
        return weekend(days.end - DAY) if unit == "weekend" else beside(day(days.end), 1, unit, -1)
    first = days.start + 7 * number * DAY
    if first >= days.end:
        raise ValueError("the period has no such week")
    if unit == "weekend":
        return weekend(first + 6 * DAY)
    return Days(first, min(first + 7 * DAY, days.end))


def beside(days: Days, count: float, unit: str, side: int) -> Days:
    """The ``count`` units just before (``side`` is -1) or just after (1) a period."""
    if unit == "weekend":
        return weekend(days.start - 2 * DAY if side < 0 else days.end + 6 * DAY)
    length = round(count * LENGTHS[unit]) * DAY
    return Days(days.start - length, days.start) if side < 0 else Days(days.end, days.end + length)


def away(days: Days, least: float, most: float, unit: str, side: int) -> Days:
    """Like ``ago``, but counted from either side of a period."""
    back = ago(days.start, least, most, unit)
    if side < 0:
        return back
    return Days(days.end + (days.start - back.end), days.end + (days.start - back.start))
