import json
import time
import tracemalloc

import pytest

from memo_plugin import MemoError
from memo_plugin.model import Message
from memo_plugin.sessions.ingest import import_file
from memo_plugin.sessions.ingest.import_file import Bad, Row
from memo_plugin.text.times import day, parse_time

MOMENT = 1_778_248_560_000  # 2026-05-08T13:56:00Z
ASK = {"session": "s1", "role": "user", "text": "Café 缓存?", "time": MOMENT, "title": "Store"}
ANSWER = {"session": "s1", "role": "assistant", "text": "Postgres.", "id": "7"}
ROWS = [
    Row("s1", Message(role="user", text="Café 缓存?", time=MOMENT), title="Store"),
    Row("s1", Message(role="assistant", text="Postgres.", id="7")),
]


def lines(*rows):
    dumped = (row if isinstance(row, str) else json.dumps(row, ensure_ascii=False) for row in rows)
    return "".join(f"{line}\n" for line in dumped)


CLEAN = lines(ASK, ANSWER)


@pytest.fixture
def save(tmp_path):
    def save(content):
        path = tmp_path / "history.jsonl"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(save):
    return lambda content: list(import_file.read(save(content)))


@pytest.fixture
def shanghai(monkeypatch):
    if not hasattr(time, "tzset"):
        pytest.skip("cannot change the time zone")
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CST-8")
        time.tzset()
        yield
    time.tzset()


SAME = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "joined with cat": lines(ASK).encode("utf-8-sig") + lines(ANSWER).encode("utf-8-sig"),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "utf-16 unmarked": CLEAN.encode("utf-16-le"),
    "utf-32": CLEAN.encode("utf-32"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.rstrip(),
    "blank lines": lines("", ASK, " \t", "", ANSWER, ""),
    "capital keys": lines(*({k.upper(): v for k, v in row.items()} for row in (ASK, ANSWER))),
    "one capital optional key": CLEAN.replace('"title"', '"Title"'),
    "capital roles": CLEAN.replace('"user"', '"User"').replace('"assistant"', '" ASSISTANT"'),
    "role aliases": CLEAN.replace('"user"', '"Human"').replace('"assistant"', '"ai"'),
    "numeric id": lines(ASK, ANSWER | {"id": 7}),
    "float id": lines(ASK, ANSWER | {"id": 7.0}),
    "empty optional keys": lines(ASK | {"cwd": None, "id": ""}, ANSWER | {"time": ""}),
    "unknown keys": lines(ASK | {"model": {"name": "m"}}, ANSWER),
}


@pytest.mark.parametrize("name", SAME)
def test_other_ways_of_saving_read_like_a_clean_file(read, name):
    assert read(SAME[name]) == ROWS


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ('{"session": "s1", "role": "user", "text": "walnut', "JSON"),
        ('["walnut"]', "object"),
        ("[" * 100_000, "nesting"),
        ({"role": "user", "text": "walnut"}, '"session"'),
        (ASK | {"session": " "}, '"session"'),
        (ASK | {"session": True}, '"session"'),
        (ASK | {"session": "walnut" * 1000}, '"session"'),
        (ASK | {"role": "walnut"}, '"role"'),
        (ASK | {"role": "System"}, "not conversation"),
        (ASK | {"role": "tool"}, "not conversation"),
        (ASK | {"text": ["walnut"]}, '"text"'),
        (ASK | {"text": None}, '"text"'),
        (ASK | {"text": " "}, '"text"'),
        (ASK | {"Text": "walnut"}, "twice"),
        (ASK | {"time": "walnut"}, '"time"'),
        (ASK | {"time": -1}, "since 1970"),
        (ASK | {"time": "9999-01-01"}, '"time"'),
        (ASK | {"time": {}}, '"time"'),
        (ASK | {"time": True}, '"time"'),
        (ASK | {"cwd": 7}, '"cwd"'),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_bad_line_is_numbered_and_costs_only_itself(read, line, named):
    first, ask, again, answer = read(lines(line, ASK, "", line, ANSWER))
    assert [ask, answer] == ROWS
    assert (first.line, again.line) == (1, 4)
    assert named in first.reason
    assert "walnut" not in first.reason


def test_bytes_that_are_not_utf8_are_not_guessed_at(read):
    legacy = lines(ANSWER | {"text": "café"}).encode("cp1252")
    assert read(CLEAN.encode() + legacy) == [*ROWS, Bad(3, "not UTF-8; save the file as UTF-8")]


def test_a_line_separator_inside_a_text_does_not_end_the_line(read):
    [row] = read(lines(ASK | {"text": "a\u2028b\x85c"}))
    assert row.message.text == "a\u2028b\x85c"


def test_an_overlong_line_is_skipped_without_being_held(save, monkeypatch):
    monkeypatch.setattr(import_file, "MAX_LINE_BYTES", 2**20)
    path = save(lines(ASK, ASK | {"text": "x" * 2**25}, ASK | {"text": "缓" * 400_000}, ANSWER))
    tracemalloc.start()
    try:
        ask, long, wide, answer = import_file.read(path)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert [ask, answer] == ROWS
    assert [long, wide] == [Bad(n, "longer than 1 MiB; split the message") for n in (2, 3)]
    assert peak < 2**23


def test_an_overlong_message_is_refused(read):
    fits = "x" * import_file.MAX_MESSAGE_CHARS
    row, bad = read(lines(ASK | {"text": fits}, ASK | {"text": fits + "x"}))
    assert row.message.text == fits
    assert '"text" is longer than 8,000,000' in bad.reason


@pytest.mark.parametrize(
    "content",
    [
        json.dumps([ASK, ANSWER]),
        json.dumps([ASK, ANSWER], indent=2),
        lines("[", json.dumps(ASK) + ",", ANSWER, "]"),
        json.dumps(ASK, indent=2),
        "session,role,text\n" + "s1,user,hello\n" * 5000,
        bytes(range(256)) * 10,
    ],
    ids=["array", "indented array", "array by lines", "indented object", "csv", "binary"],
)
def test_another_format_is_one_error(read, content):
    with pytest.raises(MemoError, match=r"history\.jsonl is not JSON Lines.*a line of its own"):
        read(content)


def test_a_wrong_path_is_named(memo, tmp_path):
    with pytest.raises(MemoError, match=r"absent\.jsonl does not exist"):
        memo.import_sessions(tmp_path / "absent.jsonl")
    with pytest.raises(MemoError, match="is a folder"):
        memo.import_sessions(tmp_path)


def test_an_empty_file_holds_nothing(read):
    assert read("") == read("\n\n") == []


def test_progress_rises_to_the_size_of_the_file(save):
    path, seen = save(CLEAN * 3000), []
    assert len(list(import_file.read(path, lambda *step: seen.append(step)))) == 6000
    size = path.stat().st_size
    assert seen == sorted(seen)
    assert seen[0][0] < size
    assert seen[-1] == (size, size)


@pytest.mark.parametrize(
    "value",
    [
        MOMENT,
        MOMENT // 1000,
        MOMENT / 1000,
        str(MOMENT),
        " 1778248560.0 ",
        "2026-05-08T13:56:00Z",
        "2026-05-08t13:56:00.000000000z",
        "2026-05-08 13:56:00 UTC",
        "2026-05-08T15:56:00+02:00",
        "2026-05-08 08:56:00 -0500",
        "20260508T135600Z",
        "2026-05-08T21:56",
        "2026/5/8 21:56:00",
    ],
)
def test_spellings_of_one_time(shanghai, value):
    assert parse_time(value) == MOMENT


def test_dates_are_local(shanghai):
    midnight = parse_time("2026-05-08T16:00Z")
    assert parse_time("2026-05-09") == parse_time("20260509") == midnight
    assert (day(midnight - 1), day(midnight)) == ("2026-05-08", "2026-05-09")


@pytest.mark.parametrize(
    "value",
    ["", "soon", "01/02/2026", "2026", "2026-13-01", "1e999", float("nan"), MOMENT * 1000, True],
)
def test_what_is_not_a_time(value):
    with pytest.raises(ValueError, match="ISO 8601"):
        parse_time(value)


def test_the_rest_is_imported_around_a_bad_line(memo, save):
    report = memo.import_sessions(save(lines(ASK, "{oops", ANSWER)))
    assert (report["sessions"], report["messages"], report["bad"]) == (1, 2, 1)
    assert report["errors"][0].startswith("line 2: ")
    [hit] = memo.call("memo_search", {"query": "postgres"})["sessions"]
    assert (hit["sessionId"], hit["title"]) == ("s1", "Store")


def test_importing_again_adds_only_what_is_new(memo, save):
    again = {"session": "s1", "role": "user", "text": "again"}
    memo.import_sessions(save(lines(ASK, ANSWER, again, again)))
    report = memo.import_sessions(save(lines(ASK, ANSWER, again, again, again)))
    assert (report["messages"], report["skipped"]) == (1, 4)
    assert memo.call("memo_stats", {})["messages"] == 5


def test_lone_surrogates_and_nuls_are_stored_and_found(memo, save):
    odd = "walnut\0queue \ud83d"
    row = {"role": "user"} | dict.fromkeys(["session", "text", "title", "cwd", "source", "id"], odd)
    assert memo.import_sessions(save(json.dumps(row)))["messages"] == 1
    [hit] = memo.call("memo_search", {"query": "queue", "scope": "all"})["sessions"]
    assert hit["snippet"] == "walnut queue \ufffd"
    assert b"walnut" in json.dumps(hit, ensure_ascii=False).encode()


@pytest.mark.parametrize("moment", [0, "1970-01-02", "9000-01-01T00:00Z"])
def test_any_accepted_time_can_be_shown(memo, save, moment):
    memo.import_sessions(save(lines(ANSWER | {"time": moment})))
    [hit] = memo.call("memo_search", {"query": "postgres"})["sessions"]
    assert hit["date"] == day(parse_time(moment))
