import json
import tracemalloc

import pytest
import zstandard
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memo_plugin.hosts.readers import jsonl
from memo_plugin.hosts.readers.jsonl import Lines

fuzz = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def plain(*numbers):
    return b"".join(json.dumps({"n": n}).encode() + b"\n" for n in numbers)


def pack(data):
    return zstandard.ZstdCompressor(write_checksum=True).compress(data)


def frame(*numbers):
    return pack(plain(*numbers))


@pytest.fixture
def read(tmp_path):
    def read(data, place=None, name="log"):
        (tmp_path / name).write_bytes(data)
        with Lines(tmp_path / name, place) as log:
            return [row.get("n") for row in log], log.place(), log.problems

    return read


@pytest.mark.parametrize("write", [plain, frame])
def test_a_log_cut_anywhere_resumes_without_loss_or_repeat(read, write):
    data = write(0) + write(1, 2) + write(3)
    for cut in range(len(data) + 1):
        first, place, _ = read(data[:cut])
        rest, _, problems = read(data, place)
        assert (first + rest, problems) == ([0, 1, 2, 3], [])


@pytest.mark.parametrize("write", [plain, frame])
def test_a_torn_end_is_reported_and_left(read, write):
    rows, place, problems = read(write(0) + write(1)[:-3])
    assert (rows, place["offset"]) == ([0], len(write(0)))
    assert len(problems) == 1 and "incomplete" in problems[0]


@pytest.mark.parametrize("write", [plain, frame])
def test_a_rewritten_log_is_read_from_the_start(read, write):
    _, place, _ = read(write(1, 2))
    assert read(write(3), place)[0] == [3]
    assert read(write(3, 4) + write(5), place)[0] == [3, 4, 5]


@pytest.mark.parametrize("wrap", [bytes, pack])
@pytest.mark.parametrize("bad", [b'{"secret": ', b"[1]", b"\x00\xff\x00", b"[" * 5000])
def test_a_bad_line_costs_only_itself(read, wrap, bad):
    rows, _, problems = read(wrap(plain(0) + bad + b"\n" + plain(1)))
    assert rows == [0, 1]
    assert len(problems) == 1 and "secret" not in problems[0]


def test_any_damaged_byte_costs_only_its_frame(read):
    middle = frame(*range(1, 30))
    for at in range(len(middle)):
        damaged = middle[:at] + bytes([middle[at] ^ 0xFF]) + middle[at + 1 :]
        rows, _, problems = read(frame(0) + damaged + frame(30))
        assert (rows == [0, 30] and len(problems) == 1) or rows == list(range(31))


def test_a_frame_torn_in_the_middle_of_a_log_costs_only_itself(read):
    for cut in range(1, len(frame(1))):
        rows, _, problems = read(frame(0) + frame(1)[:cut] + frame(2) + frame(3))
        assert rows == [0, 2, 3] and problems


def test_bom_crlf_blank_lines_and_half_an_emoji(read):
    data = b'\xef\xbb\xbf{"n": 0}\r\n\r\n\n{"n": "a\\ud83d \\ud83d\\ude00 \\\\ud83d"}'
    rows, _, problems = read(data)
    assert (rows, problems) == ([0, "a\ufffd 😀 \\ud83d"], [])


def test_a_line_may_span_frames_and_a_frame_many_chunks(read):
    data = plain(*range(200_000))
    assert read(pack(data[:1001]) + pack(data[1001:]))[0] == list(range(200_000))


@pytest.mark.parametrize("wrap", [bytes, pack])
def test_an_overlong_line_is_skipped(read, monkeypatch, wrap):
    monkeypatch.setattr(jsonl, "MAX_LINE_BYTES", 2**21)
    rows, _, problems = read(wrap(plain(0, "x" * 3 * 2**20, 1)))
    assert rows == [0, 1] and "bytes long" in problems[0]


def test_a_frame_that_expands_without_end_is_dropped_in_little_memory(read, monkeypatch):
    monkeypatch.setattr(jsonl, "MAX_LINE_BYTES", 2**21)
    packer = zstandard.ZstdCompressor().compressobj()
    huge = b"".join(packer.compress(b"x" * 2**20) for _ in range(300)) + packer.flush()
    tracemalloc.start()
    rows, _, problems = read(frame(0) + huge + frame(1))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert rows == [0, 1] and "expands" in problems[0]
    assert peak < 16 * 2**20


@fuzz
@given(st.lists(st.binary(max_size=40) | st.just(frame(1)[:4]), max_size=6).map(b"".join))
def test_noise_between_frames_loses_neither(read, noise):
    rows, _, _ = read(frame(0) + noise + frame(2), name="log.zstd")
    assert rows == [0, 2]
