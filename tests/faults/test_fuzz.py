"""Arbitrary input, and input past each limit."""

import json
import tempfile
import tracemalloc
from contextlib import suppress
from io import BytesIO
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memo_plugin import Memo, MemoError
from memo_plugin.errors import Damaged
from memo_plugin.index.build import build
from memo_plugin.index.segment import Segment
from memo_plugin.index.texts import Document
from memo_plugin.model import MAX_MESSAGE_CHARS
from memo_plugin.notes import log
from memo_plugin.notes.log import MAX_TEXT_CHARS
from memo_plugin.search.question import MAX_QUERY_CHARS
from memo_plugin.sessions.ingest import import_file
from memo_plugin.text import terms
from memo_plugin.tools import replies


def fuzz(examples):
    return settings(max_examples=examples, suppress_health_check=HealthCheck)


PIECES = [
    *"\"'. _-+#\n\0\ud83d\u0301İßﬁ缓存ก😀",
    "walnut",
    "parseHeader",
    "v2.1",
    "last week",
    "9999-12-31",
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=12).map("".join)
scalars = st.none() | st.booleans() | st.integers() | st.floats() | texts
values = scalars | st.lists(scalars, max_size=2) | st.dictionaries(texts, scalars, max_size=2)
names = st.sampled_from(["a", "b", "c"])
times = st.sampled_from([0, -1, -6e13, 2.5e14, 1e300, 2**63, "0001-01-02", "9999-12-30"])


def logs(usual, optional, fields):
    """Files of lines that are sound, that have one odd field, and that are anything at all."""
    sound = st.fixed_dictionaries(usual, optional=optional)
    odd = st.builds(
        lambda row, name, value: row | {name: value}, sound, st.sampled_from(fields), values
    )
    line = (sound | odd).map(lambda row: json.dumps(row).encode())
    torn = st.builds(lambda whole, end: whole[:end], line, st.integers(0, 40))
    return st.lists(st.one_of(line, line, torn, st.binary(max_size=20)), max_size=8).map(b"\n".join)


def answers(memo, query):
    reply = memo.call("memo_search", {"query": query, "scope": "all"})
    assert len(json.dumps(reply, ensure_ascii=False).encode()) <= replies.MAX_BYTES
    return reply


@fuzz(80)
@given(
    logs(
        {"session": names, "role": st.just("user"), "text": texts},
        {"time": times, "title": texts, "cwd": texts},
        ["session", "role", "text", "time", "id", "source", "cwd", "title", "TEXT"],
    )
)
def test_any_file_is_imported_once_or_refused(data):
    with tempfile.TemporaryDirectory() as folder, Memo(Path(folder, "memo")) as memo:
        (path := Path(folder, "history.jsonl")).write_bytes(data)
        try:
            report = memo.import_sessions(path)
        except MemoError as error:
            assert "is not JSON Lines" in str(error)
            return
        assert memo.call("memo_stats")["messages"] == report["messages"]
        assert memo.import_sessions(path)["messages"] == 0
        assert bool(answers(memo, "")["sessions"]) == bool(report["messages"])


@fuzz(120)
@given(
    data=logs(
        {"text": texts},
        {"id": names, "replaces": names, "time": times, "erased": st.booleans()},
        [*log.Note.__struct_fields__, "hide", "show", "moved"],
    )
)
def test_any_notes_log_is_kept_and_can_be_added_to(memo, home, data):
    (home / "notes.jsonl").write_bytes(data)
    note = memo.call("memo_remember", {"text": "The lantern is lit"})["note"]
    assert (home / "notes.jsonl").read_bytes().startswith(data)
    assert note["id"] in [found["id"] for found in answers(memo, "lantern")["notes"]]
    answers(memo, "walnut")
    for found in answers(memo, "")["notes"]:
        assert memo.call("memo_read", {"noteId": found["id"], "scope": "all"})["trail"]


@fuzz(100)
@given(texts, texts)
def test_any_text_is_found_by_its_words_and_any_query_is_answered(text, query):
    assert all(0 <= token.start < token.end <= len(text) for token in terms.tokens(text))
    with tempfile.TemporaryDirectory() as folder, Memo(Path(folder, "memo")) as memo:
        row = {"session": "s", "role": "user", "text": f"lantern {text}"}
        (path := Path(folder, "history.jsonl")).write_text(json.dumps(row))
        memo.import_sessions(path)
        assert answers(memo, query)["confidence"] in ("strong", "weak", "none")
        assert answers(memo, row["text"].replace('"', " "))["sessions"]


def read_all(data):
    segment = Segment(BytesIO(data))
    return list(segment.entries()), [column.tolist() for one in segment.columns() for column in one]


@pytest.fixture(scope="module")
def sound():
    file = BytesIO()
    build(
        file, 0, 150, [Document(n, 1 + n % 7, n, 0, n, f"walnut w{n % 9} x{n}") for n in range(150)]
    )
    return file.getvalue(), *read_all(file.getvalue())


@fuzz(300)
@given(at=st.floats(0, 1), cut=st.sampled_from([0, 1, 4, 64, 10**6]), put=st.binary(max_size=4))
def test_a_corrupt_segment_gives_the_right_postings_or_none(sound, at, cut, put):
    data, entries, columns = sound
    start = int(at * len(data))
    data = data[:start] + put + data[start + cut :]
    with suppress(Damaged):
        assert read_all(data) == (entries, columns)
    with suppress(Damaged):
        segment = Segment(BytesIO(data))
        for term, *postings in entries:
            with suppress(Damaged):
                assert segment.postings(term) == tuple(postings)


def test_a_flipped_bit_in_any_byte_of_a_segment_is_noticed(sound):
    for at in range(len(sound[0])):
        data = bytearray(sound[0])
        data[at] ^= 1 << at % 8
        with pytest.raises(Damaged):
            Segment(BytesIO(data)).verify()


def peak_bytes(work):
    tracemalloc.start()
    try:
        return work(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_an_overlong_line_is_skipped_without_being_held(memo, load, tmp_path, monkeypatch):
    load(warm=["up"])
    monkeypatch.setattr(import_file, "MAX_LINE_BYTES", 2**20)
    row = json.dumps({"session": "s", "role": "user", "text": "walnut"})
    (path := tmp_path / "long.jsonl").write_text("x" * 40 * 2**20 + "\n" + row)
    report, peak = peak_bytes(lambda: memo.import_sessions(path))
    assert (report["messages"], report["bad"]) == (1, 1)
    assert "longer than 1 MiB" in report["errors"][0]
    assert peak < 10 * 2**20


def test_an_overlong_message_or_field_costs_only_its_line(load):
    title = {"text": "walnut", "title": "x" * (import_file.MAX_FIELD_CHARS + 1)}
    report = load(s=["x" * (MAX_MESSAGE_CHARS + 1), title, "walnut"])
    assert (report["messages"], report["bad"]) == (1, 2)


@pytest.mark.parametrize(
    ("tool", "name", "limit"),
    [
        ("memo_search", "query", MAX_QUERY_CHARS),
        ("memo_remember", "text", MAX_TEXT_CHARS),
    ],
)
def test_an_overlong_argument_is_refused_before_any_work(memo, tool, name, limit):
    assert memo.call(tool, {name: ("walnut " * limit)[: limit - 1] + "s"})
    huge = {name: "walnuts" * 10**6}

    def refused():
        with pytest.raises(MemoError, match=f"`{name}` is over {limit:,} characters"):
            memo.call(tool, huge)

    assert peak_bytes(refused)[1] < 4 * len(huge[name])
