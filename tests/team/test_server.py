# ruff: noqa: F401, F811
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from memo_plugin.errors import MemoError
from memo_plugin.team import database
from memo_plugin.team.records import MAX_BODY_BYTES
from tests.team.serving import alice, bob, bob_url, item, owner, plain, read

PUT = "SELECT memo.put('other', 'p', '{note}', '{slow}', '{0}', '{x}')"


def test_changes_arrive_once_in_order_and_not_at_their_own_home(alice, bob):
    assert list(bob.changes("p", 0)) == []
    items = [item("b", b"\0\xff"), item("a", b"", part=1)]
    alice.put("p", items)
    rows, cursor = read(bob)
    assert rows == [("alice", "b", 0, b"\0\xff"), ("alice", "a", 1, b"")]
    assert read(alice) == ([], cursor)
    alice.put("p", items)
    alice.put("elsewhere", items)
    assert list(bob.changes("p", cursor)) == []
    alice.put("p", [item("b", b"new")])
    assert read(bob, cursor)[0] == [("alice", "b", 0, b"new")]


def test_a_withdrawal_erases_every_part_and_outlives_a_new_one(postgres, owner, alice, bob):
    alice.put("p", [item("k", b"regretted", part) for part in range(3)])
    assert b"regretted" in postgres.dump(owner)
    alice.put("p", [item("k", None)])
    rows, cursor = read(bob)
    assert rows == [("alice", "k", 0, None)]
    assert b"regretted" not in postgres.dump(owner)
    alice.put("p", [item("k", None)])
    assert list(bob.changes("p", cursor)) == []
    alice.put("p", [item("k", b"again")])
    assert read(bob)[0] == [("alice", "k", 0, None), ("alice", "k", 0, b"again")]


def test_withdraw_reaches_a_kind_a_project_or_the_whole_home(alice, bob, bob_url):
    def live(project="p"):
        return {key for _, key, _, body in read(alice, 0, project)[0] if body}

    with database.connect(bob_url, "second") as second:
        second.put("p", [item("second")])
    assert read(bob)[0] == [("bob", "second", 0, b"text")]
    bob.put("p", [item("note"), item("session", kind="session")])
    bob.put("q", [item("note")])
    alice.put("p", [item("note")])
    bob.withdraw("p", "session")
    assert live() == {"second", "note"}
    bob.withdraw("p")
    assert (live(), live("q")) == ({"second"}, {"note"})
    bob.withdraw(None)
    assert (live(), live("q")) == ({"second"}, set())
    assert read(bob)[0] == [("bob", "second", 0, b"text"), ("alice", "note", 0, b"text")]


def test_batches_are_bounded_and_resume(alice, bob):
    alice.put("p", [item("k", bytes(MAX_BODY_BYTES // 2), part) for part in range(5)])
    batches = list(bob.changes("p", 0))
    assert [[a.part for a in batch] for batch, _ in batches] == [[0, 1], [2, 3], [4]]
    assert list(bob.changes("p", batches[0][1])) == batches[1:]


def test_a_bad_item_stores_nothing(alice, bob):
    for bad in [item("k", bytes(MAX_BODY_BYTES + 1)), item(""), item("k", part=-1)]:
        with pytest.raises(MemoError):
            alice.put("p", [item("good"), bad])
    assert read(bob) == ([], 0)


def test_concurrent_writers_are_never_skipped(alice, bob_url):
    def write(home):
        with database.connect(bob_url, home) as writer:
            for part in range(40):
                writer.put("p", [item(home, part=part)])

    seen, cursor, done = [], 0, False
    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(write, home) for home in "abcd"]
        while not done:
            done = all(writer.done() for writer in writers)
            rows, cursor = read(alice, cursor)
            seen += rows
    assert sorted(seen) == [("bob", home, part, b"text") for home in "abcd" for part in range(40)]


def test_a_stalled_writer_is_ended_and_not_overtaken(alice, bob, bob_url):
    with plain(bob_url) as stalled:
        stalled.execute("BEGIN")
        stalled.execute(PUT)
        alice.put("p", [item("k")])
        with pytest.raises(Exception, match=r"terminating|closed"):
            stalled.execute("COMMIT")
    assert read(bob)[0] == [("alice", "k", 0, b"text")]


def test_a_restored_backup_is_noticed_even_after_new_writes(postgres, owner, alice, bob, tmp_path):
    def run(program, *arguments):
        command = [postgres.binaries / program, "-d", owner, *arguments]
        subprocess.run(command, check=True)

    alice.put("p", [item("kept")])
    _, early = read(bob)
    run("pg_dump", "-Fc", "-n", "memo", "-f", tmp_path / "backup")
    alice.put("p", [item("lost")])
    _, late = read(bob)
    run("pg_restore", "--clean", tmp_path / "backup")
    with pytest.raises(database.Rewound):
        read(bob, late)
    alice.put("p", [item("new", part=part) for part in range(3)])
    with pytest.raises(database.Rewound):
        read(bob, late)
    assert len(read(bob, early)[0]) == 3


def test_an_outage_is_unreachable_and_loses_nothing(postgres, alice, bob_url):
    alice.put("p", [item("k")])
    postgres.stop()
    try:
        with pytest.raises(database.Unreachable):
            alice.put("p", [item("late")])
        with pytest.raises(database.Unreachable), database.connect(bob_url, "desk"):
            pass
    finally:
        postgres.start()
    with database.connect(bob_url, "desk") as bob:
        assert read(bob)[0] == [("alice", "k", 0, b"text")]


def test_nothing_is_prepared_which_a_pooler_would_lose(alice):
    for _ in range(10):
        read(alice)
    assert alice._run("SELECT name FROM pg_prepared_statements") == []


def test_a_server_that_never_answers_is_given_up(owner, alice, monkeypatch):
    monkeypatch.setattr(database, "REQUEST_SECONDS", 0.1)
    with plain(owner) as sql, sql.transaction():
        sql.execute("LOCK TABLE memo.projects")
        for _ in range(2):
            with pytest.raises(database.Unreachable):
                read(alice)
