from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memo_plugin.text.dates.periods import periods

#: A Wednesday.
NOW = datetime(2023, 8, 16, 15, 30, tzinfo=UTC)

#: Words, then the first and last day. The year is 2023 unless given.
DATES = """
today: 08-16
this morning: 08-16
yesterday: 08-15
last night: 08-15
the day before yesterday: 08-14
two days ago: 08-14
10 days ago: 08-05 08-07
twenty-one days ago: 07-24 07-28
a week ago: 08-06 08-12
three weeks ago: 07-23 07-29
a couple of weeks ago: 07-23 08-05
a few days ago: 08-10 08-15
two months ago: 06-01 07-01
a year ago: 2022-04-18 2022-12-14
last week: 08-07 08-13
this week: 08-14 08-20
last weekend: 08-12 08-13
last month: 07-01 07-31
last year: 2022-01-01 2022-12-31
the week before last: 07-31 08-06
in the past 3 days: 08-13 08-16
the last two weeks: 08-02 08-16
the past month: 07-17 08-16
last Friday: 08-11
last Wednesday: 08-09
on Monday: 08-14
Monday last week: 08-07
from Monday to Friday: 08-07 08-11
in May: 05-01 05-31
in may: 05-01 05-31
in December: 2022-12-01 2022-12-31
last August: 2022-08-01 2022-08-31
since June: 06-01 08-16
May 2021: 2021-05-01 2021-05-31
in May last year: 2022-05-01 2022-05-31
8 May, 2023: 05-08
the 8th of May: 05-08
May 8th: 05-08
Monday, May 8, 2023: 05-08
Sept. 3: 2022-09-03
February 29: 2020-02-29
2023-05-08: 05-08
2023-05-08T10:00:00Z: 05-08
25/12/2022: 2022-12-25
in 2022: 2022-01-01 2022-12-31
early May: 05-01 05-10
mid-May: 05-11 05-20
the end of May 2023: 05-21 05-31
the second week of May 2023: 05-08 05-14
the last week of May 2023: 05-25 05-31
the first weekend of May: 05-06 05-07
the week before 8 May 2023: 05-01 05-07
the weekend before 8 May 2023: 05-06 05-07
the Friday before 8 May 2023: 05-05
the Friday after May 8: 05-12
two days after 8 May 2023: 05-10
summer 2022: 2022-06-01 2022-08-31
last summer: 2022-06-01 2022-08-31
last winter: 2022-12-01 02-28
in the spring: 03-01 05-31
between March and May: 03-01 05-31
between May 3 and May 8, 2021: 2021-05-03 2021-05-08
from December 2021 to February: 2021-12-01 2022-02-28
May 3-8: 05-03 05-08
今天: 08-16
昨晚: 08-15
前天: 08-14
上周: 08-07 08-13
上週五: 08-11
上周一起: 08-07 08-13
这周: 08-14 08-20
上上周: 07-31 08-06
周末: 08-12 08-13
星期一: 08-14
上个月: 07-01 07-31
上个月底: 07-21 07-31
上个月5号: 07-05
去年: 2022-01-01 2022-12-31
去年五月: 2022-05-01 2022-05-31
三天前: 08-12 08-14
两周前: 07-30 08-05
两个月前: 06-01 07-01
最近7天: 08-09 08-16
2023年5月8日: 05-08
2023 年 5 月 8 号: 05-08
２０２３年５月８日: 05-08
二〇二三年五月二十八日: 05-28
在一月: 01-01 01-31
十一月: 2022-11-01 2022-11-30
5月初: 05-01 05-10
5月中旬: 05-11 05-20
5月底: 05-21 05-31
2023年5月的最后一周: 05-25 05-31
2023年5月8日之前的那个周五: 05-05
2023年5月8日前一周: 05-01 05-07
2022年夏天: 2022-06-01 2022-08-31
2021年5月3日到5月8日: 2021-05-03 2021-05-08
在2023-05-08那天: 05-08
"""
NOT_DATES = """
we may|logging in may fail|step 3 may fail|this may help|march the cursor|port 8080|v2.10.1
2048 bytes|in 2000 ms|in 2048|sat down|how many days ago|beans in Spring|does this fall back
ask April|the last day of the sprint|31 February 2023|2023-13-45|99999999999 days ago
9999 years ago|900 years ago|十分钟|一月一次|统一月度报表|每周三次|版本周期|多少天前|目前天气
2023年2月30日|13月|99999999天前|三个月
"""


def days(question, now=NOW):
    return [
        tuple(str(datetime.fromtimestamp(ms / 1000, now.tzinfo).date()) for ms in (start, end - 1))
        for start, end, _ in periods(question, now)
    ]


@pytest.mark.parametrize("line", DATES.strip().splitlines())
def test_dates_are_read(line):
    words, ends = line.split(": ")
    wanted = [end if len(end) == 10 else f"2023-{end}" for end in ends.split()]
    question = f"What did we fix {words}?" if words.isascii() else f"我们{words}修了什么？"
    assert days(question) == [(wanted[0], wanted[-1])]


@pytest.mark.parametrize("words", NOT_DATES.strip().replace("\n", "|").split("|"))
def test_other_words_are_not(words):
    assert days(words) == []


def test_each_date_has_its_span():
    question = "İ saw it in early May, 上周五 and two days ago"
    spans = [question[slice(*period.span)] for period in periods(question, NOW)]
    assert spans == ["early May", "上周五", "two days ago"]


def test_days_are_those_of_the_askers_time_zone():
    now = datetime(2023, 8, 16, 1, tzinfo=timezone(timedelta(hours=8)))
    assert periods("today", now)[0].start == (now.timestamp() - 3600) * 1000


def test_a_day_on_which_the_clocks_change_is_shorter():
    [period] = periods("yesterday", datetime(2023, 3, 27, 9, tzinfo=ZoneInfo("Europe/Paris")))
    assert period.end - period.start == 23 * 3_600_000


@pytest.mark.parametrize("filler", [" ", "1", "十", "上", "a few ", "may "])
def test_a_date_is_found_after_much_else(filler):
    assert days(filler * (100_000 // len(filler)) + "x, yesterday")[-1][0] == "2023-08-15"


PIECES = sorted({piece for line in DATES.splitlines() for piece in line.split(":")[0].split()})


@given(st.lists(st.sampled_from([*PIECES, "9999", *"0十半年月前到ſ\ud800 "])))
def test_any_text_gives_ordered_periods(pieces):
    for question in "".join(pieces), " ".join(pieces):
        at = 0
        for start, end, span in periods(question, NOW):
            assert start < end
            assert at <= span[0] < span[1] <= len(question)
            at = span[1]
