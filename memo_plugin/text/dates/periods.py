"""Finds the periods that a question names, with the grammar of each language that it may be in."""

import re
from collections.abc import Iterator
from datetime import date, datetime, time
from typing import NamedTuple

from memo_plugin.text.dates import chinese, english
from memo_plugin.text.dates.calendar import DAY, Days, Grammar, Rule
from memo_plugin.text.patterns import lazy

#: How far before a date the words that govern it are looked for.
_REACH = 30
_WORDS = bytes(byte if chr(byte).isalnum() and byte < 128 else 32 for byte in range(256))
_CUES = frozenset(cue.encode() for cue in english.CUES)
_YEAR = lazy(r"(?:19|20)\d\d")
_CHINESE_CUE = lazy("[天日周週月年晚早夜期拜季]")


class Period(NamedTuple):
    """A span of time that a question names."""

    #: Epoch milliseconds; ``end`` is the first moment after the period.
    start: int
    end: int
    #: Where the question names it.
    span: tuple[int, int]


class _Mention(NamedTuple):
    grammar: Grammar
    rule: Rule
    match: re.Match[str]
    span: tuple[int, int]
    #: None for an impossible date, which still keeps "February 2023" from being read out of
    #: "31 February 2023".
    days: Days | None

    @property
    def yearless(self) -> bool:
        groups = self.match.groupdict()
        return "year" in groups and not (groups["year"] or groups.get("years"))

    def seen_from(self, today: date) -> Days | None:
        again = _read(self.grammar, self.rule, self.match, today)
        return again.days if again else None


def periods(question: str, now: datetime) -> list[Period]:
    """The periods named, in the question's order, as whole days in the time zone of ``now``."""
    grammars = _grammars(question)
    if not grammars:
        return []
    text = question if question.isascii() else question.translate(chinese.NARROWED)
    found = []
    for span, days in _named(text, _mentions(text, grammars, now.date()), now.date()):
        # Counts such as "900 years ago" leave the range that timestamps have everywhere.
        if days.start.year >= 1900 and days.start < days.end and days.end.year < 2200:
            found.append(Period(_midnight(days.start, now), _midnight(days.end, now), span))
    return found


def _midnight(day: date, now: datetime) -> int:
    return round(datetime.combine(day, time(), now.tzinfo).timestamp() * 1000)


def _grammars(question: str) -> list[Grammar]:
    """Those that could match. Most questions name no date, and need no pattern compiled."""
    grammars = []
    words = question.encode("ascii", "replace").lower().translate(_WORDS).split()
    if not _CUES.isdisjoint(words) or _YEAR.search(question):
        grammars.append(english.GRAMMAR)
    if not question.isascii() and _CHINESE_CUE.search(question):
        grammars.append(chinese.GRAMMAR)
    return grammars


def _read(grammar: Grammar, rule: Rule, match: re.Match[str], today: date) -> _Mention | None:
    try:
        days = rule.read(match, today)
        if days is None:
            return None
        return _Mention(grammar, rule, match, *grammar.shift(match.string, match.span(), days))
    except (ValueError, OverflowError):
        return _Mention(grammar, rule, match, match.span(), None)


def _mentions(text: str, grammars: list[Grammar], today: date) -> list[_Mention]:
    """Of readings that overlap, the one that starts first, and then the longest."""
    readings = [
        mention
        for grammar in grammars
        for rule in grammar.rules
        for match in re.finditer(rule.pattern, text, re.ASCII)
        if (mention := _read(grammar, rule, match, today))
    ]
    kept: list[_Mention] = []
    for mention in sorted(readings, key=lambda one: (one.span[0], -one.span[1], one.rule.weak)):
        if not kept or mention.span[0] >= kept[-1].span[1]:
            kept.append(mention)
    return kept


def _before(text: str, at: int) -> str:
    return text[max(0, at - _REACH) : at]


def _stands_alone(text: str, mention: _Mention) -> bool:
    """Whether the words are a date without help from another."""
    if not mention.rule.weak:
        return True
    at = mention.match.start()
    return re.search(mention.grammar.lead, f"{_before(text, at)}|{text[at]}") is not None


def _range(text: str, left: _Mention, right: _Mention) -> Days | None:
    """The days from one date to the next, if the words between them make a range."""
    first, last = left.days, right.days
    between = text[left.span[1] : right.span[0]]
    if first is None or last is None or len(between) > _REACH:
        return None
    around = f"{_before(text, left.span[0])}|{between}"
    if not any(re.fullmatch(end.grammar.link, around) for end in (left, right)):
        return None
    # A year that is given once holds for both ends.
    if left.yearless:
        first = left.seen_from(last.end - DAY)
    elif right.yearless:
        last = right.seen_from(first.start + 364 * DAY)
    elif "weekday" in left.match.groupdict() and first.start > last.start:
        first = left.seen_from(last.start)
    return Days(first.start, last.end) if first and last and first.start < last.end else None


def _named(
    text: str, mentions: list[_Mention], today: date
) -> Iterator[tuple[tuple[int, int], Days]]:
    waiting = mentions[::-1]
    while waiting:
        mention = waiting.pop()
        if waiting and (days := _range(text, mention, waiting[-1])):
            yield (mention.span[0], waiting.pop().span[1]), days
        elif (days := mention.days) and _stands_alone(text, mention):
            if re.search(mention.grammar.since, _before(text, mention.span[0])):
                days = Days(days.start, max(days.end, today + DAY))
            yield mention.span, days
