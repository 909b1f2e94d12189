"""How Chinese names dates. The text has been narrowed to ASCII digits and simplified forms."""

import re
from datetime import date

from memo_plugin.text.dates import calendar
from memo_plugin.text.dates.calendar import DAY, Days, Grammar, Rule

Match = re.Match[str]

#: Turns full-width and traditional forms into plain ones, one for one, so that offsets hold.
NARROWED = str.maketrans(
    "０１２３４５６７８９\u3000週個號兩這禮幾後過從來間〇", "0123456789 周个号两这礼几后过从来间零"
)
_DIGITS = dict(zip("零一二三四五六七八九两", "01234567892", strict=True))
_UNITS = {"天": "day", "日": "day", "周": "week", "星期": "week", "礼拜": "week"}
_UNITS |= {"月": "month", "季度": "quarter", "年": "year"}
_YEARS = {"大前": -3, "前": -2, "去": -1, "今": 0, "明": 1}
_DAYS = {"大前": -3, "前": -2, "昨": -1, "今": 0}
_THIRDS = {"初": 0, "上旬": 0, "中旬": 1, "中": 1, "下旬": 2, "底": 2, "末": 2}

_NUMERAL = "0-9零一二三四五六七八九十两百千万"
_FRESH = f"(?<![{_NUMERAL}.第])"
_SMALL = r"(?:\d\d?|[二三]?十[一二三四五六七八九]?|[一二三四五六七八九])"
_COUNT = r"(?P<count>\d{1,4}|十几|好?几|半|[一二两三四五六七八九十]{1,3})"
_WEEK = "(?:周|星期|礼拜)"
# Months are counted with 个: 三月前 is "before March".
_UNIT = f" 多?个?多?半? (?P<unit>天|{_WEEK}|(?<=[个多半])月|(?<=个.)月|年)[多半]?"
_YEAR = (
    rf"(?:{_FRESH}(?P<year>(?:19|20)\d\d|(?:一九|二零)[零一二三四五六七八九]{{2}}) "
    "|(?P<years>大前|(?<![以之目提])前|(?<![过失])去|(?<![如至])今|(?<![说证表声])明))年"
)
_WHICH = "(?P<which>(?<![以加马线早晚])上{1,3}|这|(?<![版脚基成文样副原日])本|(?<![以一])下)一?个?"
_MONTH = f"(?P<month>{_SMALL}) 月份?"
_DAY = rf"(?: (?P<day>{_SMALL})(?: [日号]? [-到至~] (?P<until>{_SMALL}))? [日号])"
_SEASON = "(?P<season>[春夏秋冬])"
# 周一 is no weekday in 上周一起 ("together last week"), nor 周三 in 每周三次.
_WEEKDAY = (
    "(?P<weekday>一(?![起直共些般样定])|[二三四五六]|日(?![志常程])|天(?![气天]))(?![次个遍])"
)
_AFTER = (
    r" 的? (?:(?P<third>[上中下]旬|初(?![始步次])|底(?![层部下])|末(?!尾)"
    r"|(?<=[月年])中(?=$|[，。？?]))"
    r"|(?P<half>[上下])半[年月]"
    rf"|(?:第(?P<nth>[1-5一二三四五])|最后一)个?(?P<nth_unit>周末|{_WEEK})"
    rf"|[之以]?(?P<side>[前后])的?(?:(?:那个?|一?个)?(?P<weekend>周末)|那?个?{_WEEK}{_WEEKDAY}"
    rf"|(?:那一?|{_COUNT}){_UNIT}))"
)


def _number(text: str) -> int:
    digits = "".join(_DIGITS.get(character, character) for character in text)
    tens, ten, ones = digits.partition("十")
    return int(tens or 1) * 10 + int(ones or 0) if ten else int(digits)


def _count(match: Match) -> tuple[float, float]:
    """The least and the most that a count can mean."""
    text = match["count"] or "1"
    if "几" in text:
        return (11, 19) if text == "十几" else (2, 5)
    if text == "半":
        return 0.5, 0.5
    if len(text) == 2 and not text.isascii() and "十" not in text:
        # 两三天 is two or three days.
        least, most = sorted(map(_number, text))
        return least, most
    number = float(_number(text))
    if "半" in match[0]:  # 两个半月 is two and a half months
        number += 0.5
    if "多" in match[0]:  # 两个多月 is somewhat over two months
        return number, number + 0.5
    return number, number


def _offset(match: Match) -> int:
    return match["which"].count("下") - match["which"].count("上")


def _year(match: Match, today: date) -> int | None:
    if match["years"]:
        return today.year + _YEARS[match["years"]]
    return _number(match["year"]) if match["year"] else None


def _in_month(match: Match, year: int, month: int) -> Days:
    first = date(year, month, _number(match["day"] or "1"))
    if not match["day"]:
        return calendar.months(year, month)
    last = first.replace(day=_number(match["until"] or match["day"]))
    return Days(first, max(first, last) + DAY)


def _date(match: Match, today: date) -> Days:
    month = _number(match["month"])
    return calendar.in_year(lambda year: _in_month(match, year, month), _year(match, today), today)


def _bare_month(match: Match, today: date) -> Days | None:
    """一月 also means "a month", as in 一月一次 and 每一月, so it needs more evidence."""
    if match[0] == "一月" and not re.search(
        "(?:^|[在从到至于是])一月(?![一两二三几又有之])|一月[初底末中上下]",
        match.string[max(0, match.start() - 1) : match.end() + 1],
    ):
        return None
    return _date(match, today)


def _relative_month(match: Match, today: date) -> Days:
    first = calendar.whole("month", today, _offset(match)).start
    return _in_month(match, first.year, first.month)


def _whole_year(match: Match, today: date) -> Days:
    return calendar.months(_year(match, today) or today.year, 1, 12)


def _season(match: Match, today: date) -> Days:
    number = "春夏秋冬".index(match["season"])
    return calendar.in_year(lambda year: calendar.season(year, number), _year(match, today), today)


def _weekday_number(match: Match) -> int:
    return min("一二三四五六日天".index(match["weekday"]), 6)


def _week(match: Match, today: date) -> Days:
    offset = _offset(match)
    if match["weekend"]:
        return calendar.whole("weekend", today, offset) if offset else calendar.weekend(today)
    week = calendar.whole("week", today, offset)
    return calendar.day(week.start, _weekday_number(match)) if match["weekday"] else week


def _ago(match: Match, today: date) -> Days | None:
    least, most = _count(match)
    if match["unit"] == "年" and most > 100:
        # 2023年前 is "before 2023".
        return None
    return calendar.ago(today, least, most, _UNITS[match["unit"]])


def _past(match: Match, today: date) -> Days:
    most = _count(match)[1]
    # 前两天 is "the other day", not a count.
    return calendar.past(today, 4 if match[0] == "前两天" else most, _UNITS[match["unit"]])


def _moved(match: Match, days: Days) -> Days:
    if match["third"]:
        return calendar.third(days, _THIRDS[match["third"]])
    if match["half"]:
        middle = days.start + (days.end - days.start) // 2
        return Days(days.start, middle + DAY) if match["half"] == "上" else Days(middle, days.end)
    if match["nth_unit"]:
        unit = "weekend" if match["nth_unit"] == "周末" else "week"
        return calendar.nth(days, _number(match["nth"] or "0") - 1, unit)
    side = -1 if match["side"] == "前" else 1
    if match["weekday"]:
        latest = days.start - DAY if side < 0 else days.end + 6 * DAY
        return calendar.weekday(_weekday_number(match), latest)
    if match["weekend"]:
        return calendar.beside(days, 1, "weekend", side)
    return calendar.beside(days, _count(match)[1], _UNITS[match["unit"]], side)


def _shift(text: str, span: tuple[int, int], days: Days) -> tuple[tuple[int, int], Days]:
    match = re.compile(_spaced(_AFTER), re.ASCII).match(text, span[1])
    return ((span[0], match.end()), _moved(match, days)) if match else (span, days)


def _spaced(pattern: str) -> str:
    """A space stands for the spaces that some people put around digits."""
    return pattern.replace(" ", r"\s{0,2}")


def _rule(pattern: str, read: calendar.Reader) -> Rule:
    return Rule(_spaced(pattern), read)


# Empty groups, so that a rule without a year can share the readers that ask for one.
_NO_YEAR = "(?P<year>)(?P<years>)"
GRAMMAR = Grammar(
    rules=[
        _rule(
            "(大前|(?<![以之目提当])前|昨|(?<![如至])今)(?:天|(?<!前)[日早夜]|晚)",
            lambda match, today: calendar.day(today, _DAYS[match[1]]),
        ),
        _rule(f"{_FRESH}{_COUNT}{_UNIT} [之以]?前", _ago),
        _rule(
            f"(?:最近|过去|(?<![附将接])近|这(?=[几两半])|(?<![之以提])前(?=[几两]))"
            f"的? {_COUNT}{_UNIT}",
            _past,
        ),
        _rule(
            f"{_WHICH}{_WEEK}(?![期边围])(?:(?P<weekend>末|的?周末)|(?:的?{_WEEK})?{_WEEKDAY})?",
            _week,
        ),
        _rule(f"{_WHICH}月份?{_DAY}?", _relative_month),
        _rule(
            f"{_WHICH}季度", lambda match, today: calendar.whole("quarter", today, _offset(match))
        ),
        _rule(
            f"(?<![每个{_NUMERAL}]){_WEEK}{_WEEKDAY}",
            lambda match, today: calendar.weekday(_weekday_number(match), today),
        ),
        _rule("(?<![每个])周末", lambda _, today: calendar.weekend(today)),
        _rule(f"{_YEAR} 的? {_MONTH}{_DAY}?(?: {_WEEK}[一二三四五六日天])?", _date),
        _rule(f"{_NO_YEAR}{_FRESH}(?<!每){_MONTH}{_DAY}?", _bare_month),
        _rule(f"{_YEAR} 的? {_SEASON}[天季]?(?!节)", _season),
        _rule(f"{_NO_YEAR}{_SEASON}[天季]", _season),
        _rule(f"{_YEAR}(?!代)", _whole_year),
    ],
    lead="",
    since=r"自从\s?$",
    link=r"(?s).*\|\s*[到至~～—-]\s*",
    shift=_shift,
)
