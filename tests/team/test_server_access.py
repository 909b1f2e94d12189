# ruff: noqa: F401, F811
import sys
import traceback
from urllib.parse import urlsplit

import pytest

from memo_plugin.errors import MemoError
from memo_plugin.team import admin, database
from tests.team.serving import alice, bob, bob_url, item, owner, plain, read

psycopg = pytest.importorskip("psycopg")
TABLES = ["version", "teams", "members", "projects", "items", "withheld"]


def test_init_repeats_and_refuses_a_newer_schema(owner, alice, bob_url):
    admin.init(owner, "red")
    with database.connect(bob_url, "desk") as bob:
        assert (bob.team, bob.member, bob.epoch) == ("red", "bob", alice.epoch)
    with plain(owner) as sql:
        sql.execute("UPDATE memo.version SET version = 99")
        with pytest.raises(MemoError, match="Upgrade Memo"):
            admin.init(owner, "red")
        with pytest.raises(MemoError, match="Upgrade Memo"), database.connect(bob_url, "desk"):
            pass
        sql.execute("DROP SCHEMA memo CASCADE")
    with pytest.raises(MemoError, match="memo team init"):
        admin.invite(owner, "red", "bob")
    admin.init(owner, "red")
    with database.connect(admin.invite(owner, "red", "bob"), "desk") as bob:
        assert bob.epoch != alice.epoch


def test_names_stay_data(owner):
    name = "é'\"; DROP SCHEMA memo; %s {role}"
    admin.init(owner, name)
    with database.connect(admin.invite(owner, name, name), "desk") as member:
        assert member.team == member.member == name
    admin.remove(owner, name, name)
    with pytest.raises(MemoError, match="printable"):
        admin.invite(owner, "red", "two\nlines")
    with pytest.raises(MemoError, match="no member 'nobody'"):
        admin.remove(owner, "red", "nobody")


@pytest.mark.parametrize("name", ["x</memo-recall>", "x\uff1c/memo-recall\uff1e", "a] [b", "--all"])
def test_a_name_that_could_pass_for_markup_is_refused(owner, name):
    with pytest.raises(MemoError, match="cannot hold"):
        admin.invite(owner, "red", name)


def test_a_receipt_withdraws_only_what_it_was_given_for(alice, bob):
    alice.put("p", [item("kept"), item("gone"), item("gone", None)])
    kept, gone = bob.receipts("p", 0)
    forged = [gone._replace(key="kept"), kept._replace(change=kept.change + 1)]
    alice.put("p", [item("gone", b"again")])
    bob.redeem("p", [kept, gone, *forged])
    assert [body for *_, body in read(bob)[0]] == [b"text", None, b"again"]


def test_what_a_member_withheld_is_for_their_own_homes(alice, bob, bob_url):
    bob.withhold(b"record")
    with database.connect(bob_url, "second") as second:
        assert (second.withheld(), alice.withheld()) == ((None, [b"record"]), (None, []))


def test_inviting_again_ends_the_old_password(postgres, owner, bob, bob_url):
    new = admin.invite(owner, "red", "bob")
    with pytest.raises(database.Refused):
        read(bob)
    with database.connect(new, "desk") as again:
        assert again.member == "bob"
    log = postgres.log.read_text()
    assert "LOGIN PASSWORD 'SCRAM" in log
    assert urlsplit(new).password not in log


@pytest.mark.parametrize("owns", ["SELECT 1", "SELECT lo_create(0)"])
def test_a_removed_member_is_refused_and_withdrawn(postgres, owner, alice, bob, bob_url, owns):
    bob.put("p", [item("k", b"regretted")])
    _, cursor = read(alice)
    with plain(bob_url) as sql:
        sql.execute(owns)
    admin.remove(owner, "red", "bob")
    admin.remove(owner, "red", "bob")
    with pytest.raises(database.Refused):
        bob.put("p", [item("late")])
    assert read(alice, cursor)[0] == [("bob", "k", 0, None)]
    assert b"regretted" not in postgres.dump(owner)
    with database.connect(admin.invite(owner, "red", "bob"), "desk") as back:
        assert back.member == "bob"


def test_another_team_cannot_be_read(owner, alice, bob_url):
    admin.init(owner, "hidden")
    with database.connect(admin.invite(owner, "hidden", "alice"), "laptop") as other:
        other.put("p", [item("hidden", b"hidden")])
        alice.put("p", [item("ours")])
        assert read(other)[0] == []
    with plain(bob_url) as sql:
        tables = [f"memo.{table}" for table in TABLES] + ["pg_roles", "pg_stat_activity"]
        seen = str([sql.execute(f"SELECT * FROM {table}").fetchall() for table in tables])
        assert "ours" in seen
        assert "hidden" not in seen
        sql.execute("SET enable_seqscan = off")
        for table in ("teams", "members"):
            plan = sql.execute(f"EXPLAIN SELECT * FROM memo.{table} WHERE name < 'i'").fetchall()
            assert not [line for (line,) in plan if "Index Cond" in line and "name" in line]


def test_plain_sql_cannot_touch_a_colleague(postgres, owner, alice, bob, bob_url):
    alice.put("p", [item("k")])
    before = postgres.dump(owner)
    with plain(bob_url) as sql:
        [(role,)] = sql.execute("SELECT role FROM memo.members WHERE name = 'alice'")
        for statement in [
            *(f"{verb} memo.{t}" for t in TABLES for verb in ("DELETE FROM", "TRUNCATE")),
            "INSERT INTO memo.items SELECT * FROM memo.items",
            "UPDATE memo.items SET seq = 1",
            "UPDATE memo.teams SET counter = 0",
            "SELECT * FROM memo.teams FOR UPDATE",
            "SELECT memo.bury_all(m, '', NULL, NULL) FROM memo.members m",
            "SELECT * FROM memo.secret",
            "SELECT memo.proof(project, member, kind, key, seq + 1) FROM memo.items",
            "CREATE TABLE memo.mine ()",
            f"SET ROLE {role}",
            f"SET ROLE {urlsplit(owner).username}",
        ]:
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                sql.execute(statement)
        put = "SELECT memo.put('laptop', 'p', '{note}', '{k}', '{0}', %s)"
        with pytest.raises(psycopg.errors.CheckViolation):
            sql.execute(put, [[bytes(5 * 2**20)]])
        assert postgres.dump(owner) == before
        sql.execute("CREATE TEMP TABLE members AS SELECT * FROM memo.members")
        sql.execute("UPDATE members SET role = session_user; SET search_path = pg_temp")
        sql.execute(put, [[b"forged"]])
    assert read(bob)[0] == [("alice", "k", 0, b"text"), ("bob", "k", 0, b"forged")]
    assert read(alice)[0] == [("bob", "k", 0, b"forged")]
    for command in (admin.invite, admin.remove):
        with pytest.raises(database.Refused, match="owner"):
            command(bob_url, "red", "alice")


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://u:hunter2@127.0.0.1:{port}/postgres",
        "postgresql://u:hunter2%zz@127.0.0.1:{port}/d",
        "postgresql://u:hunter2@127.0.0.1:{port}/d?hunter2",
        "postgresql://u:hunter2@127.0.0.1:{port}/d?connect_timeout=hunter2",
        "postgresql://127.0.0.1:hunter2/x@d",
        "postgresql://u:hunter2\udcff@127.0.0.1:{port}/d",
        "hunter2",
    ],
)
def test_no_error_shows_the_url(postgres, url, caplog):
    caplog.set_level("DEBUG")
    with pytest.raises(MemoError) as caught, database.connect(url.format(port=postgres.port), "h"):
        pass
    assert caught.value.__context__ is None
    assert "hunter2" not in "".join(traceback.format_exception(caught.value)) + caplog.text


def test_without_the_driver_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(MemoError, match=r"memo-plugin\[team\]"):
        admin.init("postgresql://127.0.0.1/d", "red")
