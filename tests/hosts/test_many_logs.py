"""A first sync's work grows with the number of logs, and not with its square."""

import os
import re
import uuid
from pathlib import Path

import pytest

from memo_plugin import Memo
from memo_plugin.hosts.readers import sqlite
from tests.hosts import test_continue, test_goose, test_opencode
from tests.hosts.writing import iso, write_rows

TIME = 1_778_248_560_000


def claude_code(count):
    for number in range(count):
        id = str(uuid.uuid4())
        rows = [
            {"type": role, "uuid": f"{id} {role}", "sessionId": id, "timestamp": iso(TIME)}
            | {"cwd": "/shop", "message": {"role": role, "content": f"walnut {number}"}}
            for role in ("user", "assistant")
        ]
        write_rows(Path.home() / f".claude/projects/shop/{id}.jsonl", rows)


def continue_(count):
    for number in range(count):
        turn = [test_continue.item(role, f"walnut {number}") for role in ("user", "assistant")]
        test_continue.write(f"s{number}", turn)
    test_continue.enlist(**{f"s{number}": TIME + number for number in range(count)})


def goose(count):
    """A session that is younger than its first message may be a fork."""
    for number in range(count):
        said = test_goose.message("user", f"walnut {number}", TIME // 1000 + number)
        test_goose.save(f"s{number}", [said], created=TIME // 1000 + 1000)


def opencode(count):
    for number in range(count):
        said = test_opencode.message("user", TIME + number, test_opencode.text(f"walnut {number}"))
        test_opencode.save(f"s{number}", said, created=TIME + 1000)


def work_of_first_sync(monkeypatch, home, count):
    """How often it asks after a file, and how many times it goes through all sessions."""
    stats, scans = [], []
    stat, rows = os.stat, sqlite.Snapshot.rows

    def counted_stat(path, **options):
        stats.append(path)
        return stat(path, **options)

    def counted_rows(snapshot, query, *values):
        plan = rows(snapshot, f"EXPLAIN QUERY PLAN {query}", *values)
        # A step that looks up one session has an equals sign.
        if any(re.fullmatch(r"(SCAN|SEARCH) (s|sessions?)\b[^=]*", step[3]) for step in plan):
            scans.append(query)
        return rows(snapshot, query, *values)

    with Memo(home) as memo, monkeypatch.context() as patch:
        patch.setattr(os, "stat", counted_stat)
        patch.setattr(sqlite.Snapshot, "rows", counted_rows)
        report = memo.sync()
    assert (report["sessions"], report["warnings"]) == (count, [])
    return len(stats), len(scans)


@pytest.mark.parametrize("write", [claude_code, continue_, goose, opencode])
def test_no_log_costs_a_look_at_every_other(write, monkeypatch, home):
    count = 80
    write(count)
    stats, scans = work_of_first_sync(monkeypatch, home, count)
    assert stats < 25 * count
    assert scans <= 2


def test_the_next_sync_looks_again(memo):
    claude_code(1)
    memo.sync()
    folder = Path.home() / ".claude/projects/shop"
    row = {"type": "user", "uuid": "u", "cwd": "/shop", "timestamp": iso(TIME)}
    row["message"] = {"role": "user", "content": "pelican"}
    for name in ("original", "fork"):
        write_rows(folder / f"{name}.jsonl", [row | {"sessionId": "original"}])
    assert memo.sync()["messages"] == 1
