"""How English names dates, and the all-digit forms that every language uses."""

import re
from datetime import date

from memo_plugin.text.dates import calendar
from memo_plugin.text.dates.calendar import DAY, Days, Grammar, Rule

Match = re.Match[str]


def _numbered(names: str, first: int) -> dict[str, int]:
    entries = enumerate(names.split(), first)
    return {name: number for number, entry in entries for name in entry.split("/")}


_MONTHS = _numbered(
    "january/jan february/feb march/mar april/apr may june/jun july/jul august/aug "
    "september/sept/sep october/oct november/nov december/dec",
    1,
)
_WEEKDAYS = _numbered("monday tuesday wednesday thursday friday saturday sunday", 0)
_SEASONS = _numbered("spring summer autumn/fall winter", 0)
_THIRDS = _numbered("early/beginning/start mid/middle late/end", 0)
_ORDINALS = _numbered("last/final first/1st second/2nd third/3rd fourth/4th fifth/5th", -1)
_ONES = _numbered(
    "a/an/one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen",
    1,
)
_TENS = _numbered("twenty thirty forty fifty sixty seventy eighty ninety", 2)
_VAGUE = {"couple": (2, 3), "few": (2, 5), "several": (3, 7), "half": (0.5, 0.5)}
_OFFSETS = {"last": -1, "previous": -1, "this": 0, "next": 1}
#: Every date without a four-digit year holds one of these words.
CUES = frozenset(
    {*_MONTHS, *_WEEKDAYS, *_SEASONS}
    | {unit + s for unit in (*calendar.LENGTHS, "weekend", "quarter", "hour") for s in ("", "s")}
    | {"ago", "today", "tonight", "yesterday", "night", "morning", "afternoon", "evening"}
)

_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})\b"
_WEEKDAY = f"(?P<weekday>{'|'.join(_WEEKDAYS)})"
_SEASON = f"(?P<season>{'|'.join(_SEASONS)})"
_UNIT = f"(?P<unit>{'|'.join(calendar.LENGTHS)})s?"
_COUNT = (
    r"(?<!\d[.,])(?P<count>\d{1,4}(?:\.\d)?|(?:a )?(?:couple(?: of)?|few)|several|half an?"
    f"|(?:{'|'.join(_TENS)})(?:(?:-| )(?:{'|'.join(_ONES)}))?|{'|'.join(_ONES)})"
)
# A number that measures something is neither a day nor a year.
_ALONE = (
    r"\b(?![.:]\d|%|(?:-| )?(?:[kmg]i?b|ms|px|(?:byte|bit|char|character|line|row|file|token|word"
    r"|item|test|time|step|user|request|record|iteration|(?:milli)?second|minute|hour)s)\b)"
)
_YEAR = rf"(?P<year>(?:19|20)\d\d{_ALONE}|(?:last|this|next) year\b)"
_OF_YEAR = rf"(?:(?:\.?,? |,)(?:of |in )?{_YEAR})?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_UNTIL = r"(?:(?: ?[-–] ?| (?:to|and|through) )(?P<until>\d\d?)(?:st|nd|rd|th)?)?"
# What may follow the month of May, but hardly the verb.
_AFTER_MAY = (
    r"(?i)\s{0,3}(?:$|[^\sa-z]|(?:and|or|to|when|about|with|for|at|on|in|of|i|we|did|that|the)\b)"
)
_COUNTED_FROM = (
    rf"(?i)\b(?:(?:{_COUNT} |the )(?:{_UNIT}|(?P<weekend>weekend))|(?:the )?{_WEEKDAY})"
    r" (?P<side>before|after|prior to) $"
)
_PART_OF = (
    rf"(?i)\b(?:(?P<third>{'|'.join(_THIRDS)})(?:-| of | in | )"
    rf"|(?P<nth>{'|'.join(_ORDINALS)}) (?P<unit>week|weekend|half) (?:of|in) "
    r"|(?P<around>week|weekend) of )$"
)


def _count(words: str) -> tuple[float, float]:
    """The least and the most that a count can mean."""
    if words[0].isdigit():
        return float(words), float(words)
    parts = words.lower().replace("-", " ").split()
    for part in parts:
        if part in _VAGUE:
            return _VAGUE[part]
    number = sum(_ONES.get(part) or 10 * _TENS[part] for part in parts)
    return number, number


def _year(match: Match, today: date) -> int | None:
    if not (year := match["year"]):
        return None
    return int(year) if year.isdigit() else today.year + _OFFSETS[year.split()[0].lower()]


def _is_verb(match: Match) -> bool:
    """Tells "logging in may fail" from "in may"."""
    if match["month"] not in ("may", "march", "mar", "MAY") or match.end() > match.end("month"):
        return False
    return not re.compile(_AFTER_MAY).match(match.string, match.end())


def _date(match: Match, today: date) -> Days | None:
    if _is_verb(match):
        return None
    month, first = _MONTHS[match["month"].lower()], int(match["day"])
    last = max(first, int(match["until"] or 0))
    return calendar.in_year(
        lambda year: Days(date(year, month, first), date(year, month, last) + DAY),
        _year(match, today),
        today,
    )


def _month(match: Match, today: date) -> Days | None:
    if _is_verb(match):
        return None
    month = _MONTHS[match["month"].lower()]
    return calendar.in_year(lambda year: calendar.months(year, month), _year(match, today), today)


def _relative_month(match: Match, today: date) -> Days | None:
    if _is_verb(match):
        return None
    month = _MONTHS[match["month"].lower()]
    over = match["which"].lower() == "this" or month < today.month
    return calendar.months(today.year if over else today.year - 1, month)


def _season(match: Match, today: date) -> Days | None:
    number, year = _SEASONS[match["season"].lower()], _year(match, today)
    if year is None and match["season"] == "Spring":
        # To a programmer, that is the framework.
        return None
    if year is None and match["season"].lower() == "fall" and not match["which"]:
        return None
    days = calendar.in_year(lambda year: calendar.season(year, number), year, today)
    if year is None and (match["which"] or "").lower() == "last" and today < days.end:
        return calendar.season(days.start.year - 1, number)
    return days


def _bare_year(match: Match, today: date) -> Days | None:
    year = int(match["year"])
    return calendar.months(year, 1, 12) if 1970 <= year <= today.year + 1 else None


def _digits(match: Match, today: date) -> Days:
    return calendar.day(date(int(match["year"]), int(match["month"]), int(match["day"])))


def _slashed(match: Match, today: date) -> Days:
    """Month first, unless that cannot be."""
    one, other = int(match["one"]), int(match["other"])
    month, day = (one, other) if one <= 12 else (other, one)
    return calendar.day(date(int(match["year"]), month, day))


def _whole(match: Match, today: date) -> Days:
    unit, offset = match["unit"].lower(), _OFFSETS[match["which"].lower()]
    if unit == "weekend" and offset == 0:
        # A question to a memory looks back, also on a Tuesday.
        return calendar.weekend(today)
    return calendar.whole(unit, today, offset)


def _weekday(match: Match, today: date) -> Days:
    number = _WEEKDAYS[match["weekday"].lower()]
    if match["week"]:
        monday = calendar.whole("week", today, _OFFSETS[match["week"].lower()]).start
        return calendar.day(monday, number)
    which = (match["which"] or "").lower()
    if which == "next":
        return calendar.weekday(number, today + 7 * DAY)
    return calendar.weekday(number, today if which in ("", "this") else today - DAY)


def _past(match: Match, today: date) -> Days:
    return calendar.past(today, _count(match["count"] or "1")[1], match["unit"].lower())


def _hours(match: Match, today: date) -> Days:
    return calendar.past(today, (_count(match["count"])[1] + 12) // 24, "day")


def _part(match: Match, days: Days) -> Days:
    if match["third"]:
        return calendar.third(days, _THIRDS[match["third"].lower()])
    if match["around"]:
        single = days.end - days.start == DAY
        return calendar.whole(match["around"].lower(), days.start) if single else days
    number, unit = _ORDINALS[match["nth"].lower()], match["unit"].lower()
    if unit == "half":
        middle = days.start + (days.end - days.start) // 2
        return Days(middle, days.end) if number else Days(days.start, middle + DAY)
    return calendar.nth(days, number, unit)


def _counted(match: Match, days: Days) -> Days:
    side = 1 if match["side"].lower() == "after" else -1
    if match["weekday"]:
        latest = days.start - DAY if side < 0 else days.end + 6 * DAY
        return calendar.weekday(_WEEKDAYS[match["weekday"].lower()], latest)
    unit = (match["unit"] or match["weekend"]).lower()
    if match["count"] and match["unit"]:
        return calendar.away(days, *_count(match["count"]), unit, side)
    return calendar.beside(days, 1, unit, side)


def _shift(text: str, span: tuple[int, int], days: Days) -> tuple[tuple[int, int], Days]:
    start, end = span
    for pattern, move in (_PART_OF, _part), (_COUNTED_FROM, _counted):
        if match := re.compile(pattern, re.ASCII).search(text, max(0, start - 50), start):
            start, days = match.start(), move(match, days)
    return (start, end), days


def _rule(pattern: str, read: calendar.Reader, weak: bool = False) -> Rule:
    """Whole words in any case, where a space stands for a short run of white space."""
    return Rule(r"(?i)\b(?:" + pattern.replace(" ", r"(?:\s{1,3})") + r")\b", read, weak)


_NAMED_DAY = f"(?:{_WEEKDAY},? )?"
GRAMMAR = Grammar(
    rules=[
        _rule(
            "today|tonight|this (?:morning|afternoon|evening)|(?:hour|minute)s? ago",
            lambda _, today: calendar.day(today),
        ),
        _rule("yesterday|(?<!the.)last night", lambda _, today: calendar.day(today, -1)),
        _rule("day before yesterday|night before last", lambda _, today: calendar.day(today, -2)),
        _rule("the other day", lambda _, today: calendar.ago(today, 2, 5, "day")),
        _rule(f"{_COUNT} hours? ago", _hours),
        _rule(f"(?:past|last) {_COUNT} hours", _hours),
        _rule(
            f"{_COUNT} {_UNIT} (?:ago|back)",
            lambda match, today: calendar.ago(
                today, *_count(match["count"]), match["unit"].lower()
            ),
        ),
        _rule(
            rf"(?:past|(?:the )?last(?= {_COUNT.replace('?P<count>', '?:')} )"
            rf"|the last(?! day\b)) (?:{_COUNT} )?{_UNIT}\b(?! (?:of|before)\b)",
            _past,
        ),
        _rule(
            r"(?P<which>last|previous|this|next) (?P<unit>weekend|week|month|quarter|year)"
            rf"\b(?! (?:of|before)\b| in (?:{'|'.join(_MONTHS)})\b)",
            _whole,
        ),
        _rule(
            "(?P<unit>weekend|week|month|year) before last(?! (?:week|month|year))",
            lambda match, today: calendar.whole(match["unit"].lower(), today, -2),
        ),
        _rule(
            r"(?:(?:over|at|on|during) the|past) weekend\b(?! (?:of|before|after|prior)\b)",
            lambda _, today: calendar.weekend(today),
        ),
        _rule(
            rf"(?:(?P<which>last|past|this|next) )?{_WEEKDAY}\b(?! (?:before|after) "
            rf"(?:the \d|\d|yesterday|(?:{'|'.join(_MONTHS)})\b))"
            "(?: (?:of )?(?P<week>last|this|next) week)?",
            _weekday,
        ),
        _rule(rf"{_NAMED_DAY}(?:the )?(?<!\d[.:]){_DAY}{_UNTIL} (?:of )?{_MONTH}{_OF_YEAR}", _date),
        _rule(rf"{_NAMED_DAY}{_MONTH}\.? (?:the )?{_DAY}{_UNTIL}{_ALONE}{_OF_YEAR}", _date),
        _rule(rf"{_MONTH}\.?,? (?:of )?{_YEAR}", _month),
        _rule(f"(?P<which>last|this) {_MONTH}(?! \\d)", _relative_month),
        _rule(_MONTH + _OF_YEAR, _month, weak=True),
        _rule(f"(?P<which>){_SEASON},? (?:of )?{_YEAR}", _season),
        _rule(f"(?P<which>last|this|past) {_SEASON}{_OF_YEAR}(?! (?:back|through|boot))", _season),
        _rule(f"(?:(?P<which>the) )?{_SEASON}{_OF_YEAR}(?! boot)", _season, weak=True),
        _rule(rf"(?P<year>(?:19|20)\d\d){_ALONE}(?![-/]\d\d?\b)", _bare_year, weak=True),
        _rule(
            r"(?<!\.)(?P<year>(?:19|20)\d\d)(?P<by>[-/])(?P<month>\d\d?)(?P=by)(?P<day>\d\d?)"
            r"(?:T\d\d(?::\d\d){0,2}Z?)?",
            _digits,
        ),
        _rule(r"(?P<one>\d\d?)/(?P<other>\d\d?)/(?P<year>(?:19|20)\d\d)", _slashed),
        _rule(
            r"(?P<year>(?:19|20)\d\d)-(?P<month>0[1-9]|1[012])(?!-\d)",
            lambda match, _: calendar.months(int(match["year"]), int(match["month"])),
        ),
    ],
    lead=(
        r"(?i)(?:\b(?:in|during|since|throughout|early|mid|late|year"
        r"|(?:beginning|start|middle|end|half|week|weekend|month|as) of)(?:-|\s{1,3})"
        # Before a number these words mostly lead to a quantity.
        r"\|.|\b(?:from|until|before|after|around|over)\s{1,3}\|[a-z])$"
    ),
    since=r"(?i)\bsince\s{1,3}$",
    link=(r"(?is).*\bbetween\s+\|,?\s+and\s+|.*\|,?\s+(?:to|until|till|through)\s+|.*\|\s*[-–]\s*"),
    shift=_shift,
)
