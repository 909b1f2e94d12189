"""A host's database is read without being changed, locked or looked into beyond its chats."""

import sqlite3
from contextlib import closing

import pytest

from memo_plugin import MemoError
from memo_plugin.hosts.readers import sqlite


@pytest.fixture(params=["wal", "delete"])
def database(request, tmp_path):
    path = tmp_path / "host" / "a #1.db"
    path.parent.mkdir()
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(
            f"PRAGMA journal_mode = {request.param};"
            "CREATE TABLE chat (text); INSERT INTO chat VALUES ('[1]'); CREATE TABLE login (token);"
        )
    return path


def test_only_the_named_tables_can_be_read_and_no_file_is_made(database):
    def work(snapshot):
        return snapshot.columns("chat"), snapshot.rows("SELECT value FROM chat, json_each(text)")

    assert sqlite.read(database, ["chat"], work) == ({"text"}, [(1,)])
    for query in ("SELECT token FROM login", "DELETE FROM chat"):
        with pytest.raises(MemoError, match="cannot be read"):
            sqlite.read(database, ["chat"], lambda snapshot, query=query: snapshot.rows(query))
    assert list(database.parent.iterdir()) == [database]


def test_the_host_commits_without_waiting_while_it_is_read(database):
    with closing(sqlite3.connect(database, timeout=0, isolation_level=None)) as host:
        host.execute("INSERT INTO chat VALUES ('two')")
        late = ["three" * 2000]

        def work(snapshot):
            first = snapshot.rows("SELECT count(*) FROM chat")
            while late:
                host.execute("INSERT INTO chat VALUES (?)", [late.pop()])
            return first, snapshot.rows("SELECT count(*) FROM chat")

        first, second = sqlite.read(database, ["chat"], work)
    assert first == second
