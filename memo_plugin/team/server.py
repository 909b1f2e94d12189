"""A member's connection to the team's database."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any

from memo_plugin.errors import Invalid, TooLarge
from memo_plugin.team import database
from memo_plugin.team.database import Refused, Rewound, Unreachable
from memo_plugin.team.records import MAX_BODY_BYTES, MAX_KEY_CHARS, Arrived, Item, Kind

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

    def __init__(self, connection: database.Connection, url: str, home: str) -> None:
        self._connection = connection
        self._url = url
        self._home = home
        with database.explained(), database.deadline(connection):
            database.require_schema(connection)
        rows = self._run(_WHO)
        if not rows:
            raise Refused(database.NOT_A_MEMBER)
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
            with database.explained(), database.deadline(self._connection):
                return self._connection.execute(query, values, binary=True).fetchall()
        except Unreachable:
            # Removal cuts the connection too. Only a new login tells it from an outage.
            if self._connection.broken:
                with suppress(Unreachable):
                    database.log_in(self._url).close()
            raise


@contextmanager
def connect(url: str, home: str) -> Iterator[Server]:
    """Log in with a member's URL. ``home`` is a random id that tells their machines apart."""
    with closing(database.log_in(url)) as connection:
        yield Server(connection, url, home)


def _check(item: Item) -> None:
    if not 0 < len(item.key) <= MAX_KEY_CHARS or not item.key.isprintable():
        raise Invalid(f"A {item.kind}'s key must be 1 to {MAX_KEY_CHARS} printable characters.")
    if item.body is not None and len(item.body) > MAX_BODY_BYTES:
        raise TooLarge(
            f"Part {item.part} of the {item.kind} {item.key} is too large to share: the "
            f"limit is {MAX_BODY_BYTES} bytes."
        )
