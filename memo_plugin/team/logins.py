"""A member's login: its role on the server, and the URL that reaches it as the owner's does."""

import ipaddress
import os
import secrets
from contextlib import suppress
from urllib.parse import quote, urlencode

from memo_plugin.errors import Invalid, MemoError
from memo_plugin.team import database
from memo_plugin.team.database import Connection

#: What a member's URL inherits. The rest, such as a client certificate, is the owner's own.
_INHERITED = (
    "options",
    "sslmode",
    "sslrootcert",
    "sslnegotiation",
    "sslsni",
    "ssl_min_protocol_version",
    "ssl_max_protocol_version",
    "channel_binding",
    "target_session_attrs",
)


def new_role() -> str:
    return f"memo_{secrets.token_hex(12)}"


def create(connection: Connection, role: str, password: str, *, plain: bool = False) -> None:
    """The server may log the statement, so unless ``plain`` it gets only a verifier."""
    if not plain:
        encrypt = connection.pgconn.encrypt_password
        password = encrypt(password.encode(), role.encode(), b"scram-sha-256").decode()
    elif not _is_private(connection):
        raise Invalid(
            "This server takes a password only in plain text, and the connection has no TLS.",
            hint="Add sslmode=verify-full to the URL.",
        )
    _run(connection, "CREATE ROLE {role} LOGIN PASSWORD {password}", role, password=password)
    let_connect(connection, role)
    query = (
        "SELECT current_user, pg_get_userbyid(nspowner) FROM pg_namespace WHERE nspname = 'memo'"
    )
    [(me, owner)] = connection.execute(query)
    # Ending a role's connections takes membership. It is granted by name, since the keyword
    # CURRENT_USER crashes some of Supabase's servers.
    _run(connection, "GRANT {role} TO {user}", role, user=me)
    if owner != me:  # from PostgreSQL 16 on, the owner could not remove the member otherwise
        _run(connection, "GRANT {role} TO {user} WITH ADMIN OPTION", role, user=owner)


def let_connect(connection: Connection, role: str) -> None:
    _run(connection, "GRANT CONNECT ON DATABASE {database} TO {role}", role)


def retire(connection: Connection, role: str | None) -> list[str]:
    """End a login that no member has any more, and that so reads nothing. Returns warnings."""
    # A dump holds no roles, so a member restored to another cluster has none.
    query = "SELECT 1 FROM pg_catalog.pg_roles WHERE rolname = %s"
    if role is None:
        return []
    try:
        with database.explained():
            if not connection.execute(query, [role]).fetchone():
                return []
            with database.transaction(connection):
                _run(connection, "ALTER ROLE {role} NOLOGIN PASSWORD NULL", role)
                _run(connection, "REVOKE CONNECT ON DATABASE {database} FROM {role}", role)
            _disconnect(connection, role)
    except MemoError:
        return [
            f"The old login {role} can no longer read or write anything of the team, but the "
            f"server did not let this user end it. An administrator can: DROP ROLE {role}"
        ]
    # A role that owns something cannot be dropped. It stays, unable to log in.
    with suppress(MemoError), database.explained():
        _run(connection, "DROP ROLE {role}", role)
    return []


def _disconnect(connection: Connection, role: str) -> None:
    with database.transaction(connection):
        # An owner with NOINHERIT has the role's right to end its connections only as that role.
        _run(connection, "SET LOCAL ROLE {role}", role)
        connection.execute(
            "SELECT pg_terminate_backend(pid, 2000) FROM pg_stat_activity WHERE usename = %s",
            [role],
        )


def _run(
    connection: Connection, statement: str, role: str, *, user: str = "", password: str = ""
) -> None:
    """Statements about roles take no parameters, so their values are quoted here."""
    from psycopg import sql

    [(name,)] = connection.execute("SELECT pg_catalog.current_database()")
    names = {"role": role, "user": user, "database": name}
    quoted = {key: sql.Identifier(value) for key, value in names.items()}
    connection.execute(sql.SQL(statement).format(password=password, **quoted))


def _is_private(connection: Connection) -> bool:
    """Whether the connection is encrypted, or stays on this machine. A socket has no address."""
    address = connection.info.hostaddr
    return connection.pgconn.ssl_in_use or not address or ipaddress.ip_address(address).is_loopback


def url(connection: Connection, owners: str, role: str, password: str) -> str:
    given, info = database.parse(owners), connection.info
    hosts = given.get("host", info.host).split(",")
    ports = given.get("port", str(info.port)).split(",")
    if len(ports) == 1:
        ports *= len(hosts)
    addresses = ",".join(
        (f"[{host}]" if ":" in host else quote(host, safe="")) + (f":{port}" if port else "")
        for host, port in zip(hosts, ports, strict=True)
    )
    # A pooler may find its tenant in the login, as Supabase's does in USER.PROJECT.
    [(user,)] = connection.execute("SELECT session_user")
    tenant = info.user.removeprefix(user) if info.user.startswith(user) else ""
    login = quote(role + tenant, safe="")
    base = f"postgresql://{login}:{password}@{addresses}/{quote(info.dbname, safe='')}"
    query = urlencode(_inherited(connection, given), quote_via=quote)
    return f"{base}?{query}" if query else base


def _inherited(connection: Connection, given: dict[str, str]) -> dict[str, str]:
    """The settings in effect, which the environment or a service file may have given."""
    used = connection.info.get_parameters() | given
    found = {key: used[key] for key in _INHERITED if key in used}
    found |= {key: given[key] for key in ("hostaddr",) if key in given}
    roots = found.get("sslrootcert")
    if roots and roots == database.public_roots():
        found["sslrootcert"] = "system"
    elif roots and roots != "system":
        found["sslrootcert"] = os.path.abspath(roots)
    # libpq checks the certificate whenever it has roots, and silently does not where it has none.
    has_roots = os.path.isfile(roots or database.default_roots()) and connection.pgconn.ssl_in_use
    if has_roots and not found.get("sslmode", "").startswith("verify"):
        found["sslmode"] = "verify-ca"
        if found.get("sslrootcert") == "system":  # which libpq allows only with verify-full
            found["sslrootcert"] = database.public_roots()
    return found
