"""What the database's owner does: make a team, and invite and remove its members."""

import secrets
import unicodedata
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from importlib.resources import files
from urllib.parse import quote, urlencode
from uuid import UUID

from memo_plugin.errors import Invalid, MemoError, NotFound, Unavailable
from memo_plugin.team import database
from memo_plugin.team.database import Connection

MAX_NAME_CHARS = 64
#: What a member's URL inherits. The rest, such as a client certificate, is the owner's own.
_INHERITED = (
    "hostaddr",
    "options",
    "sslmode",
    "sslrootcert",
    "sslnegotiation",
    "channel_binding",
    "target_session_attrs",
)


def init(url: str, team: str) -> None:
    """Make or migrate the schema, and make the team unless it exists."""
    team = _name("team", team)
    with _as_owner(url) as connection, _transaction(connection):
        if connection.info.server_version < 140000:
            raise Unavailable("A team needs PostgreSQL 14 or newer.", hint="Upgrade the server.")
        connection.execute("SELECT pg_advisory_xact_lock(hashtext('memo team init'))")
        for step in database.STEPS[database.schema_version(connection) :]:
            for name in step:
                connection.execute((files("memo_plugin.team") / "schema" / name).read_bytes())
            connection.execute("UPDATE memo.version SET version = version + 1")
        connection.execute(
            "INSERT INTO memo.teams (name) VALUES (%s) ON CONFLICT DO NOTHING", [team]
        )


def invite(url: str, team: str, member: str) -> str:
    """Return the member's URL. Inviting again gives a new password, and ends the old one's use."""
    member = _name("member", member)
    password = secrets.token_urlsafe(32)
    with _as_owner(url) as connection:
        with _transaction(connection):
            team_id = _lock_team(connection, team)
            [(role,)] = connection.execute(
                "INSERT INTO memo.members AS m (team, name, role) VALUES (%s, %s, %s)"
                " ON CONFLICT (team, (name || ''))"
                " DO UPDATE SET role = coalesce(m.role, excluded.role) RETURNING role",
                [team_id, member, f"memo_{secrets.token_hex(12)}"],
            )
            _admit(connection, role, password)
        _disconnect(connection, role)
        return _member_url(connection, url, role, password)


def remove(url: str, team: str, member: str) -> None:
    """Shut the member out and withdraw all their items. It is safe to repeat."""
    member = _name("member", member)
    with _as_owner(url) as connection:
        with _transaction(connection):
            team_id = _lock_team(connection, team)
            found = connection.execute(
                "SELECT id, role FROM memo.members WHERE team = %s AND name = %s", [team_id, member]
            ).fetchone()
            if not found:
                raise NotFound(
                    f"The team {team!r} has no member {member!r}.",
                    culprit=member,
                    hint="Check the name.",
                )
            member_id, role = found
            # The row stays, since the tombstones name their member.
            connection.execute(
                "UPDATE memo.members m SET role = NULL WHERE id = %s"
                " RETURNING memo.bury_all(m, '', NULL, NULL)",
                [member_id],
            )
            if not _exists(connection, role):
                return
            _on_role(connection, "ALTER ROLE {role} NOLOGIN PASSWORD NULL", role)
            _on_role(connection, "REVOKE CONNECT ON DATABASE {database} FROM {role}", role)
        _disconnect(connection, role)
        # A role that owns something cannot be dropped. It stays, unable to log in.
        with suppress(MemoError), database.explained():
            _on_role(connection, "DROP ROLE {role}", role)


@contextmanager
def _as_owner(url: str) -> Iterator[Connection]:
    with closing(database.log_in(url)) as connection, database.explained():
        import psycopg

        try:
            yield connection
        except psycopg.errors.InsufficientPrivilege as error:
            raise database.Refused(
                f"The server said: {error.diag.message_primary}."
                " Use the URL of the database's owner, who needs CREATEROLE."
            ) from None


@contextmanager
def _transaction(connection: Connection) -> Iterator[None]:
    with connection.transaction():
        # On PostgreSQL 14, any member can put a function in the schema `public`.
        connection.execute("SET LOCAL search_path = pg_catalog, pg_temp")
        connection.execute("SET LOCAL lock_timeout = '30s'")
        yield


def _name(what: str, name: str) -> str:
    name = unicodedata.normalize("NFC", name.strip())
    if not 0 < len(name) <= MAX_NAME_CHARS or not name.isprintable():
        raise Invalid(f"A {what}'s name must be 1 to {MAX_NAME_CHARS} printable characters.")
    return name


def _lock_team(connection: Connection, team: str) -> UUID:
    """The team's id. Its writers wait until this transaction ends."""
    database.require_schema(connection)
    query = "SELECT id FROM memo.teams WHERE name = %s"
    found = connection.execute(query, [_name("team", team)]).fetchone()
    if not found:
        raise Invalid(
            f"There is no team {team!r}.",
            hint="Use the URL of the database's owner, and make the team with `memo team init`.",
        )
    team_id: UUID = found[0]
    connection.execute("SELECT memo.take_turn(%s)", [team_id])
    return team_id


def _exists(connection: Connection, role: str | None) -> bool:
    """A dump holds no roles, so a member restored to another cluster has none."""
    return bool(connection.execute("SELECT 1 FROM pg_roles WHERE rolname = %s", [role]).fetchone())


def _admit(connection: Connection, role: str, password: str) -> None:
    if not _exists(connection, role):
        _on_role(connection, "CREATE ROLE {role}", role)
        # This lets the owner end the role's connections. CREATEROLE alone does not.
        _on_role(connection, "GRANT {role} TO CURRENT_USER", role)
    # The server may log the statement, so it gets only the password's verifier.
    verifier = connection.pgconn.encrypt_password(
        password.encode(), role.encode(), b"scram-sha-256"
    )
    _on_role(connection, "ALTER ROLE {role} LOGIN PASSWORD {verifier}", role, verifier.decode())
    _on_role(connection, "GRANT CONNECT ON DATABASE {database} TO {role}", role)


def _on_role(connection: Connection, statement: str, role: str, verifier: str = "") -> None:
    """Statements about roles take no parameters, so their values are quoted here."""
    from psycopg import sql

    [(name,)] = connection.execute("SELECT pg_catalog.current_database()")
    connection.execute(
        sql.SQL(statement).format(
            role=sql.Identifier(role), database=sql.Identifier(name), verifier=verifier
        )
    )


def _disconnect(connection: Connection, role: str) -> None:
    with _transaction(connection):
        connection.execute(
            "SELECT pg_terminate_backend(pid, 2000) FROM pg_stat_activity WHERE usename = %s",
            [role],
        )


def _member_url(connection: Connection, url: str, role: str, password: str) -> str:
    given, info = database.parse(url), connection.info
    hosts = given.get("host", info.host).split(",")
    ports = given.get("port", str(info.port)).split(",")
    if len(ports) == 1:
        ports *= len(hosts)
    addresses = ",".join(
        (f"[{host}]" if ":" in host else quote(host, safe="")) + (f":{port}" if port else "")
        for host, port in zip(hosts, ports, strict=True)
    )
    query = urlencode({key: given[key] for key in _INHERITED if key in given}, quote_via=quote)
    base = f"postgresql://{role}:{password}@{addresses}/{quote(info.dbname, safe='')}"
    return f"{base}?{query}" if query else base
