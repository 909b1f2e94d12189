"""What the database's owner does: make a team, and invite and remove its members."""

import re
import secrets
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from importlib.resources import files
from uuid import UUID

from memo_plugin.errors import Invalid, NotFound, Unavailable
from memo_plugin.team import database, logins
from memo_plugin.team.database import Connection

MAX_NAME_CHARS = 64


def init(url: str, team: str) -> None:
    """Make or migrate the schema, give members their rights, and make the team unless it exists."""
    team = _name("team", team)
    with _as_owner(url) as connection, database.transaction(connection):
        if connection.info.server_version < 140000:
            raise Unavailable("A team needs PostgreSQL 14 or newer.", hint="Upgrade the server.")
        connection.execute("SELECT pg_advisory_xact_lock(hashtext('memo team init'))")
        steps = database.STEPS[database.schema_version(connection) :]
        for name in (*(name for step in steps for name in step), "grants.sql"):
            connection.execute((files("memo_plugin.team") / "schema" / name).read_bytes())
        connection.execute("UPDATE memo.version SET version = %s", [len(database.STEPS)])
        query = "SELECT rolname FROM memo.members JOIN pg_roles ON rolname = role"
        for (role,) in connection.execute(query):
            logins.let_connect(connection, role)
        connection.execute(
            "INSERT INTO memo.teams (name) VALUES (%s) ON CONFLICT DO NOTHING", [team]
        )


def invite(
    url: str, team: str, member: str, warn: Callable[[list[str]], object] = lambda _: None
) -> str:
    """Return the member's URL. Inviting again gives a new login, and ends the old one."""
    member = _name("member", member)
    # Hooks put the name into tagged text, and it begins the ids that commands take.
    if re.search(r"[<>\[\]]|^-", unicodedata.normalize("NFKC", member)):
        raise Invalid(
            "A member's name cannot hold <, >, [ or ], nor begin with a dash.", culprit=member
        )
    role, password = logins.new_role(), secrets.token_urlsafe(32)
    with _as_owner(url) as connection:
        import psycopg

        own = logins.url(connection, url, role, password)
        try:
            old = _admit(connection, team, member, role, password, plain=False)
        except psycopg.Error as error:
            # Neon says so at the commit, which is why the whole transaction is repeated.
            if not re.search("(?i)plain[ -]?text password", str(error)):
                raise
            old = _admit(connection, team, member, role, password, plain=True)
        warn(logins.retire(connection, old))
        return own


def _admit(
    connection: Connection, team: str, member: str, role: str, password: str, *, plain: bool
) -> str | None:
    """Returns the role that the member had."""
    with database.transaction(connection):
        team_id = _lock_team(connection, team)
        found = _member(connection, team_id, member)
        connection.execute(
            "INSERT INTO memo.members (team, name, role) VALUES (%s, %s, %s)"
            " ON CONFLICT (team, (name || '')) DO UPDATE SET role = excluded.role",
            [team_id, member, role],
        )
        logins.create(connection, role, password, plain=plain)
    return found[1] if found else None


def remove(url: str, team: str, member: str) -> list[str]:
    """Shut the member out and withdraw all their items. It is safe to repeat. Returns warnings."""
    member = _name("member", member)
    with _as_owner(url) as connection:
        with database.transaction(connection):
            found = _member(connection, _lock_team(connection, team), member)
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
            connection.execute("DELETE FROM memo.withheld WHERE member = %s", [member_id])
        return logins.retire(connection, role)


def _member(connection: Connection, team_id: UUID, name: str) -> tuple[UUID, str | None] | None:
    query = "SELECT id, role FROM memo.members WHERE team = %s AND name = %s"
    return connection.execute(query, [team_id, name]).fetchone()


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
