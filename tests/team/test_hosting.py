# ruff: noqa: F401, F811
"""Servers that are set up in other ways, and stand-ins on loopback for hosted ones."""

import shutil
import socket
import struct
import subprocess
import threading
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

from bench.postgres import running
from memo_plugin.errors import MemoError
from memo_plugin.team import admin, database, logins
from tests.team.serving import alice, bob, bob_url, item, owner, plain, read

pytest.importorskip("psycopg")


def message(kind, body):
    return kind + struct.pack("!i", len(body) + 4) + body


class Pooler:
    """It wants USER.shop as the login, and may refuse it, or a verifier at the commit."""

    def __init__(self, port):
        self.refusal, self.takes_verifiers, self._port = None, True, port
        self._failing = False
        self.listener = socket.create_server(("127.0.0.1", 0))
        threading.Thread(target=self._accept, daemon=True).start()

    def route(self, url):
        parts, port = urlsplit(url), self.listener.getsockname()[1]
        login = f"{parts.username}.shop:{parts.password}"
        return f"postgresql://{login}@127.0.0.1:{port}{parts.path}?sslmode=disable"

    def _accept(self):
        with suppress(OSError):
            while near := self.listener.accept()[0]:
                threading.Thread(target=self._serve, args=[near], daemon=True).start()

    def _serve(self, near):
        def body():
            return stream.read(struct.unpack("!i", stream.read(4))[0] - 4)

        with suppress(OSError, struct.error), near, near.makefile("rb") as stream:
            start = body()
            if self.refusal or b".shop\0" not in start:
                said = (self.refusal or "Tenant or user not found").encode()
                near.sendall(message(b"E", b"SFATAL\0M%b\0\0" % said))
                return
            with socket.create_connection(("127.0.0.1", self._port)) as far:
                far.sendall(message(b"", start.replace(b".shop\0", b"\0")))
                threading.Thread(target=self._answer, args=[far, near], daemon=True).start()
                doomed = False
                while kind := stream.read(1):
                    data = body()
                    doomed |= b"SCRAM-SHA-256$" in data and not self.takes_verifiers
                    if doomed and data == b"COMMIT\0":
                        data, doomed = b"ROLLBACK\0", False
                        self._failing = True
                    far.sendall(message(kind, data))

    def _answer(self, far, near):
        with suppress(OSError):
            while data := far.recv(2**16):
                if self._failing:
                    said = b"SERROR\0CXX000\0MNeon only supports being given plaintext passwords"
                    data = message(b"E", said + b"\0\0") + message(b"Z", b"I")
                    self._failing = False
                near.sendall(data)


@pytest.fixture
def pooler(postgres):
    made = Pooler(postgres.port)
    with made.listener:
        yield made


def name_of(url):
    with database.connect(url, "desk") as member:
        return member.member


@pytest.mark.parametrize("takes_verifiers", [True, False])
def test_an_invitation_works_through_a_hosted_pooler(postgres, owner, pooler, takes_verifiers):
    pooler.takes_verifiers = takes_verifiers
    for _ in range(2):
        assert name_of(admin.invite(pooler.route(owner), "red", "ann")) == "ann"
    assert "TO CURRENT_USER" not in postgres.log.read_text()


def test_a_plain_password_is_not_sent_in_the_open(owner, pooler, monkeypatch):
    pooler.takes_verifiers = False
    monkeypatch.setattr("psycopg.ConnectionInfo.hostaddr", "192.0.2.1")  # only what it reports
    with pytest.raises(MemoError, match="no TLS"):
        admin.invite(pooler.route(owner), "red", "ann")


@pytest.mark.parametrize(
    ("said", "kind"),
    [
        ("Passwort-Authentifizierung für Benutzer »{}« fehlgeschlagen", database.Refused),
        ("authentification par mot de passe échouée pour l'utilisateur « {} »", database.Refused),
        ('ユーザー"{}"のパスワード認証に失敗しました', database.Refused),
        ("das Datenbanksystem startet", database.Unreachable),
        ('too many connections for role "{}"', database.Unreachable),
    ],
)
def test_a_refusal_is_told_from_an_outage_in_any_language(bob_url, pooler, said, kind):
    url = pooler.route(bob_url)
    pooler.refusal = said.format(urlsplit(url).username)
    with pytest.raises(kind):
        name_of(url)


def test_an_owner_who_inherits_nothing_ends_the_old_login(postgres, owner, bob, bob_url):
    with plain(postgres.superuser(owner)) as root:
        root.execute(f"ALTER ROLE {urlsplit(owner).username} NOINHERIT")
    warnings = []
    assert name_of(admin.invite(owner, "red", "bob", warnings.extend)) == "bob"
    with pytest.raises(database.Refused):
        read(bob)
    assert warnings == []


def test_a_login_that_cannot_be_ended_costs_only_a_warning(postgres, owner, bob, bob_url, cli):
    with plain(postgres.superuser(owner)) as root:
        role, holder = urlsplit(bob_url).username, urlsplit(owner).username
        root.execute(f"REVOKE {role} FROM {holder} CASCADE")
    done = cli("team", "invite", owner, "red", "bob")
    assert name_of(done.out.strip()) == "bob" and "DROP ROLE" in done.err
    with pytest.raises(database.Refused):
        read(bob)


def test_the_owner_removes_whom_another_administrator_invited(postgres, owner):
    with database.connect(admin.invite(postgres.superuser(owner), "red", "ann"), "desk"):
        assert admin.remove(owner, "red", "ann") == []


def test_a_database_that_publishes_all_its_tables(postgres):
    url = postgres.database()
    with plain(postgres.superuser(url)) as root:
        root.execute("CREATE PUBLICATION everything FOR ALL TABLES")
    for _ in range(2):
        admin.init(url, "red")
    with database.connect(admin.invite(url, "red", "ann"), "desk") as ann:
        ann.put("p", [item("k"), item("k", None)])
        ann.withhold(b"record")
    assert admin.remove(url, "red", "ann") == []


def test_the_first_schema_is_upgraded_with_all_that_it_holds(postgres):
    url, role = postgres.database(), logins.new_role()
    with plain(url) as sql:
        for name in database.STEPS[0]:
            sql.execute((files("memo_plugin.team") / "schema" / name).read_bytes())
        sql.execute(
            f"UPDATE memo.version SET version = 1; CREATE ROLE {role} LOGIN PASSWORD 'clay';"
            "INSERT INTO memo.teams (name) VALUES ('red');"
            "INSERT INTO memo.members (team, name, role)"
            f" SELECT id, 'ann', '{role}' FROM memo.teams"
        )
    own = f"postgresql://{role}:clay@{url.partition('@')[2]}"
    with plain(own) as sql:
        for home in ("desk", "laptop"):
            sql.execute("SELECT memo.put(%s, 'p', '{note}', %s, '{0}', '{x}')", [home, [home]])
    with pytest.raises(MemoError, match="memo team init"):
        name_of(own)
    admin.init(url, "red")
    with database.connect(own, "laptop") as laptop:
        laptop.withdraw(None)
    with database.connect(admin.invite(url, "red", "bo"), "desk") as bo:
        assert read(bo)[0] == [("ann", "desk", 0, b"x"), ("ann", "laptop", 0, None)]


@pytest.fixture(scope="module")
def secured(postgres):
    """A database behind TLS, and the server's own certificate."""
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    with running(postgres.binaries) as server:
        data = server.log.with_name("data")
        key, certificate = data / "server.key", data / "server.crt"
        request = "openssl req -x509 -nodes -newkey rsa:2048 -subj /CN=127.0.0.1"
        made = ["-keyout", key, "-out", certificate]
        subprocess.run([*request.split(), *made], check=True, capture_output=True)
        shutil.chown(key, data.stat().st_uid)
        with (data / "postgresql.conf").open("a") as settings:
            settings.write("ssl = on\n")
        server.restart()
        admin.init(url := server.database(), "red")
        yield url, certificate


@pytest.mark.parametrize(
    ("mode", "inherited"), [("verify-full", "verify-full"), ("require", "verify-ca")]
)
def test_a_member_checks_the_server_as_the_owner_does(secured, monkeypatch, mode, inherited):
    url, certificate = secured
    owners = Path(shutil.copy(certificate, "owners.crt")).resolve()
    with monkeypatch.context() as as_owner:
        as_owner.setenv("PGSSLMODE", mode)
        as_owner.setenv("PGSSLROOTCERT", owners.name)
        own = admin.invite(url, "red", "ann")
    assert dict(parse_qsl(urlsplit(own).query)) == {
        "sslmode": inherited,
        "sslrootcert": str(owners),
    }
    assert name_of(own) == "ann"
    owners.unlink()
    with pytest.raises(database.Unreachable, match=r"root\.crt"):
        name_of(own)
    Path(database.default_roots()).parent.mkdir()
    shutil.copy(certificate, database.default_roots())
    assert name_of(own) == "ann"


@pytest.mark.parametrize("query", ["sslmode=verify-full", "sslrootcert=system"])
def test_a_public_certificate_needs_no_file(secured, monkeypatch, query):
    url, certificate = secured
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    own = admin.invite(f"{url}?{query}", "red", "ann")
    assert own.endswith("?sslmode=verify-full&sslrootcert=system") and name_of(own) == "ann"
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(database.Unreachable, match="trusted"):
        name_of(own)
