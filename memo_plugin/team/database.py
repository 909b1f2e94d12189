"""Connections to PostgreSQL, and their failures in words that never show the URL."""

import os
import re
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING, Any, TypeAlias

from memo_plugin.errors import Invalid, MemoError, TooLarge, Unavailable
from memo_plugin.team.records import MAX_BODY_BYTES, MAX_KEY_CHARS, Arrived, Item, Kind, Receipt

if TYPE_CHECKING:
    import psycopg

Connection: TypeAlias = "psycopg.Connection[tuple[Any, ...]]"

#: The files in ``schema/`` that lead to each version. A released step is never edited.
STEPS = [("1_tables.sql", "1_functions.sql"), ("2_withholding.sql",)]
#: How long a request may take, on a slow link too.
REQUEST_SECONDS = 300.0
#: A dead link is noticed within a minute. The URL may say otherwise.
_TIMEOUTS = {
    "connect_timeout": 5,
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 60_000,
}
#: libpq gives no SQLSTATE for a failed login, only the server's words.
_REFUSALS = (
    "authentication failed",
    "no password supplied",
    "not permitted to log in",
    "does not exist",
    "permission denied",
    "pg_hba.conf",
    "user not found",
)
#: In every language, a refusal quotes the user or the database, and an outage does not.
_QUOTED = r'["«»“”„「]\s?{}\s?["«»“”」]'
_MALFORMED = (
    "The database's URL is malformed. Write it as postgresql://USER:PASSWORD@HOST:PORT/DATABASE,"
    " and percent-encode any @, / or % in the password."
)
NOT_A_MEMBER = "This login is not a member of a team. Ask the database's owner for an invitation."


class Unreachable(MemoError):
    """The server is offline or busy, or the connection was cut. Trying later is safe."""


class Refused(MemoError):
    """The server does not accept this login."""


class Rewound(MemoError):
    """The server has lost changes that this home had seen, as after a restored backup."""


def parse(url: str) -> dict[str, Any]:
    """The URL's connection parameters."""
    try:
        from psycopg import Error, conninfo
    except ImportError:
        raise Unavailable("A team needs an extra: pip install 'memo-plugin[team]'") from None
    url = url.strip()
    try:
        parameters = conninfo.conninfo_to_dict(url) if "\0" not in url else {}
    except (Error, UnicodeError):
        parameters = {}
    # A bare @ or / in the password leaves a piece of it in the host or the port.
    ports = str(parameters.get("port", "")).split(",")
    garbled = "@" in str(parameters.get("host")) or any(p and not p.isdigit() for p in ports)
    if garbled or not parameters:
        raise Invalid(_MALFORMED)
    return parameters


def log_in(url: str) -> Connection:
    """Open a connection that keeps no state between statements, as a pooler requires."""
    parameters: dict[str, Any] = {**_TIMEOUTS, **parse(url), "client_encoding": "utf8"}
    parameters |= _roots(parameters)
    import psycopg

    try:
        return psycopg.connect(autocommit=True, prepare_threshold=None, **parameters)
    except psycopg.OperationalError as error:
        failure = _login_failure(str(error), parameters)
    except (psycopg.Error, ValueError):
        failure = MemoError(_MALFORMED)
    # Raised out here, it is not chained to the driver's error, which quotes the URL.
    raise failure


def default_roots() -> str:
    """Where libpq looks for the certificates that it trusts."""
    folder = "%APPDATA%/postgresql" if os.name == "nt" else "~/.postgresql"
    return os.path.expanduser(os.path.expandvars(f"{folder}/root.crt"))


def public_roots() -> str:
    """The OpenSSL in psycopg's wheels knows of none, and Python's has no file on Windows."""
    import ssl

    import certifi

    return ssl.get_default_verify_paths().cafile or certifi.where()


def _roots(given: dict[str, Any]) -> dict[str, str]:
    """An inherited ``sslrootcert`` is a path on the owner's disk, which may not be here."""
    named = [given.get("sslrootcert"), os.environ.get("PGSSLROOTCERT")]
    mode = given.get("sslmode") or os.environ.get("PGSSLMODE")
    if next(filter(None, named), None) == "system":
        return {"sslrootcert": public_roots(), "sslmode": "verify-full"}
    if mode not in ("verify-ca", "verify-full") or "service" in given or os.getenv("PGSERVICE"):
        return {}
    if found := next(filter(os.path.isfile, filter(None, [*named, default_roots()])), None):
        return {"sslrootcert": found}
    # Anybody can get a public certificate, so these prove something only with the host's name.
    return {"sslrootcert": public_roots()} if mode == "verify-full" else {}


def _login_failure(words: str, given: dict[str, Any]) -> MemoError:
    if "certificate" in words or "SSL was required" in words:
        return Unreachable(
            "No trusted TLS connection to the team's server could be made. Check the URL's sslmode "
            f"and sslrootcert. If the server has its own authority, save its certificate as "
            f"{default_roots()}."
        )
    names = (re.escape(given[key]) for key in ("user", "dbname") if key in given)
    said = words.rpartition(" failed: ")[2] if " failed: " in words else ""
    is_named = any(re.search(_QUOTED.format(name), said) for name in names)
    if any(refusal in words for refusal in _REFUSALS) or (is_named and "too many" not in said):
        return Refused(
            "The team's server refused the login: the user, password or database is wrong,"
            " or the member was removed. Check the URL, or ask for a new invitation."
        )
    return Unreachable("The team's server cannot be reached. Check that it is up, and try again.")


@contextmanager
def deadline(connection: Connection) -> Iterator[None]:
    """Cut the connection if the answer is overdue. Keepalives miss a frozen server or pooler."""

    def cut() -> None:
        with suppress(OSError):
            link.shutdown(socket.SHUT_RDWR)

    with socket.socket(fileno=socket.dup(connection.fileno())) as link:
        timer = threading.Timer(REQUEST_SECONDS, cut)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()


@contextmanager
def transaction(connection: Connection) -> Iterator[None]:
    """For the owner's statements."""
    with connection.transaction():
        # On PostgreSQL 14, any member can put a function in the schema `public`.
        connection.execute("SET LOCAL search_path = pg_catalog, pg_temp")
        connection.execute("SET LOCAL lock_timeout = '30s'")
        yield


@contextmanager
def explained() -> Iterator[None]:
    """Turn a statement's failure into a ``MemoError``."""
    import psycopg

    try:
        yield
    except psycopg.Error as error:
        raise _statement_failure(error) from None


def _statement_failure(error: "psycopg.Error") -> MemoError:
    import psycopg

    # The error's detail may quote a row, so only its first line is shown.
    reason = error.diag.message_primary
    if error.sqlstate == "MM001":
        return Refused(NOT_A_MEMBER)
    if error.sqlstate == "MM002":
        return Rewound("The team's server has lost changes. Sync again from the start.")
    if isinstance(error, psycopg.errors.InsufficientPrivilege):
        return Unavailable(
            f"The team's database did not accept the request: {reason}.",
            hint="After a restore, its owner must run `memo team init` to put back the rights.",
        )
    if isinstance(error, psycopg.OperationalError):
        return Unreachable(
            f"The team's server did not finish: {reason or 'the connection was cut'}. Try again."
        )
    return MemoError(f"The team's database did not accept the request: {reason or error}.")


def schema_version(connection: Connection) -> int:
    """The version of the database's schema, 0 if it has none. A newer one is refused."""
    if connection.execute("SELECT pg_catalog.to_regclass('memo.version')").fetchone() == (None,):
        return 0
    [(version,)] = connection.execute("SELECT version FROM memo.version")
    if version > len(STEPS):
        raise Invalid(
            f"The team's database has schema version {version}, and this Memo knows only "
            f"{len(STEPS)}.",
            hint="Upgrade Memo.",
        )
    return int(version)


def require_schema(connection: Connection) -> None:
    if schema_version(connection) < len(STEPS):
        raise Invalid(
            "The database is not set up for this version of Memo.",
            hint="Its owner must run `memo team init`.",
        )


_WHO = """
    SELECT t.name, m.name, t.id::text
    FROM memo.members m JOIN memo.teams t ON t.id = m.team WHERE m.role = session_user
"""
_PUT = "SELECT memo.put(%s, %s, %b::text[], %b::text[], %b::integer[], %b::bytea[])"
_REDEEM = (
    "SELECT memo.redeem(%s, %b::text[]::uuid[], %b::text[], %b::text[], %b::bigint[], %b::bytea[])"
)
_OWN_ITEMS = """
    FROM memo.items i JOIN memo.projects p ON p.id = i.project
    WHERE i.member = (SELECT id FROM memo.members WHERE role = session_user)
"""
_HELD = f"SELECT DISTINCT p.identity, i.kind {_OWN_ITEMS} AND i.home = %s AND i.part >= 0"
_ORPHANED = f"""
    SELECT i.kind, i.key {_OWN_ITEMS} AND i.home <> %s AND p.identity = %s AND i.seq > %s
    AND i.departed = i.seq AND NOT EXISTS (
        SELECT FROM memo.items later WHERE later.part >= 0
        AND (later.member, later.project, later.kind, later.key) = (i.member, p.id, i.kind, i.key)
    )
"""
_WITHHELD = """
    SELECT home, CASE WHEN home = %s THEN pg_catalog.sha256(body) ELSE body END FROM memo.withheld
"""


class Server:
    """The team's record, as one home of one member sees it. Each write is one statement."""

    team: str
    member: str
    #: A random id, which differs if the team is made anew.
    epoch: str

    def __init__(self, connection: Connection, url: str, home: str) -> None:
        self._connection = connection
        self._url = url
        self._home = home
        with explained(), deadline(connection):
            require_schema(connection)
        rows = self._run(_WHO)
        if not rows:
            raise Refused(NOT_A_MEMBER)
        self.team, self.member, self.epoch = rows[0]

    def put(self, project: str, items: Sequence[Item]) -> None:
        """Store all the items, in order, or none. An item that is there already is no change."""
        if not items:
            return
        for item in items:
            _check(item)
        columns = zip(*((i.kind, i.key, i.part, i.body) for i in items), strict=True)
        self._run(_PUT, self._home, project, *map(list, columns))

    def withdraw(self, project: str | None, kind: Kind | None = None) -> None:
        """Withdraw this home's items of a project or, with ``None``, of all."""
        self._run("SELECT memo.withdraw(%s, %s, %s)", self._home, project, kind)

    def held(self) -> set[tuple[str, Kind]]:
        """The projects and kinds of which the server has something from this home."""
        return set(self._run(_HELD, self._home))

    def orphaned(self, project: str, cursor: int) -> list[tuple[Kind, str]]:
        """The keys that went when another home of this member stopped sharing."""
        return self._run(_ORPHANED, self._home, project, cursor)

    def head(self, project: str) -> int:
        """The number of the project's last change."""
        rows = self._run("SELECT head FROM memo.projects WHERE identity = %s", project)
        return int(rows[0][0]) if rows else 0

    def receipts(self, project: str, cursor: int) -> list[Receipt]:
        rows = self._run("SELECT * FROM memo.receipts(%s, %s)", project, cursor)
        return [Receipt(*row) for row in rows]

    def redeem(self, project: str, receipts: Sequence[Receipt]) -> None:
        """Withdraw again whatever the server has that is older than its receipt."""
        if receipts:
            self._run(_REDEEM, project, *map(list, zip(*receipts, strict=True)))

    def withheld(self) -> tuple[bytes | None, list[bytes]]:
        """The SHA-256 of this home's record, and the records of the member's other homes."""
        records = dict(self._run(_WITHHELD, self._home))
        return records.pop(self._home, None), list(records.values())

    def withhold(self, record: bytes) -> None:
        self._run("SELECT memo.withhold(%s, %b)", self._home, record)

    def changes(self, project: str, cursor: int) -> Iterator[tuple[list[Arrived], int]]:
        """Other homes' changes in commit order, in batches, each with the cursor after it.

        The first cursor is 0. A batch is empty if it only passes over this home's own changes.
        """
        query = "SELECT * FROM memo.changes(%s, %s, %s)"
        more = True
        while more and (rows := self._run(query, self._home, project, cursor)):
            *_, cursor, more = rows.pop()
            arrived = [
                Arrived(member=member, kind=kind, key=key, part=part, body=body)
                for member, kind, key, part, body, *_ in rows
            ]
            yield arrived, cursor

    def _run(self, query: str, *values: object) -> list[tuple[Any, ...]]:
        try:
            with explained(), deadline(self._connection):
                return self._connection.execute(query, values, binary=True).fetchall()
        except Unreachable:
            # Removal cuts the connection too. Only a new login tells it from an outage.
            if self._connection.broken:
                with suppress(Unreachable):
                    log_in(self._url).close()
            raise


@contextmanager
def connect(url: str, home: str) -> Iterator[Server]:
    """Log in with a member's URL. ``home`` is a random id that tells their machines apart."""
    with closing(log_in(url)) as connection:
        yield Server(connection, url, home)


def _check(item: Item) -> None:
    if not 0 < len(item.key) <= MAX_KEY_CHARS or not item.key.isprintable():
        raise Invalid(f"A {item.kind}'s key must be 1 to {MAX_KEY_CHARS} printable characters.")
    if item.body is not None and len(item.body) > MAX_BODY_BYTES:
        raise TooLarge(
            f"Part {item.part} of the {item.kind} {item.key} is too large to share: the "
            f"limit is {MAX_BODY_BYTES} bytes."
        )
