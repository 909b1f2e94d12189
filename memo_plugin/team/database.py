"""Connections to PostgreSQL, and their failures in words that never show the URL."""

import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING, Any, TypeAlias

from memo_plugin.errors import Invalid, MemoError, TooLarge, Unavailable
from memo_plugin.team.records import MAX_BODY_BYTES, MAX_KEY_CHARS, Arrived, Item, Kind

if TYPE_CHECKING:
    import psycopg

Connection: TypeAlias = "psycopg.Connection[tuple[Any, ...]]"

#: The files in ``schema/`` that lead to each version. A released step is never edited.
STEPS = [("1_tables.sql", "1_functions.sql")]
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
)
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
    import psycopg

    try:
        return psycopg.connect(autocommit=True, prepare_threshold=None, **parameters)
    except psycopg.OperationalError as error:
        failure = _login_failure(str(error))
    except (psycopg.Error, ValueError):
        failure = MemoError(_MALFORMED)
    # Raised out here, it is not chained to the driver's error, which quotes the URL.
    raise failure


def _login_failure(words: str) -> MemoError:
    if "certificate" in words or "SSL was required" in words:
        return Unreachable(
            "No trusted TLS connection to the team's server could be made."
            " Check the URL's sslmode and sslrootcert."
        )
    if any(refusal in words for refusal in _REFUSALS):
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


__all__ = ["Refused", "Rewound", "Server", "Unreachable", "connect"]

_WHO = """
    SELECT t.name, m.name, t.id::text
    FROM memo.members m JOIN memo.teams t ON t.id = m.team WHERE m.role = session_user
"""
_PUT = "SELECT memo.put(%s, %s, %b::text[], %b::text[], %b::integer[], %b::bytea[])"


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
        """Withdraw this home's items of a project or, with ``None``, all of the member's."""
        self._run("SELECT memo.withdraw(%s, %s, %s)", self._home, project, kind)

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
