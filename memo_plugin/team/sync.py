"""One exchange with the team's server: withdrawals, then what is new here, then what is new there.

Every step is recorded only after it has held, and is safe to repeat. So a sync may stop anywhere.
"""

from collections import Counter
from itertools import groupby

from memo_plugin import files
from memo_plugin.context import Context
from memo_plugin.errors import Cancelled, MemoError
from memo_plugin.model import Json
from memo_plugin.store import repositories
from memo_plugin.team import database, membership
from memo_plugin.team.database import Rewound, Server
from memo_plugin.team.membership import Membership, Shared
from memo_plugin.team.notes.replica import NoteReplica
from memo_plugin.team.records import Kind, Replica
from memo_plugin.team.sessions.replica import SessionReplica

_MOST_WARNINGS = 10


def replicas(context: Context) -> dict[Kind, Replica]:
    return {"note": NoteReplica(context), "session": SessionReplica(context)}


def sync(context: Context, wait: float = files.LOCK_SECONDS) -> Json:
    with membership.locked(context.home, wait):
        return Exchange(context, membership.required(context.home)).run()


class Exchange:
    """An exchange runs under the team's lock, and saves the membership as it goes."""

    def __init__(self, context: Context, joined: Membership) -> None:
        self._context, self._joined, self._replicas = context, joined, replicas(context)
        self._counts: Counter[str] = Counter(sent=0, received=0)
        self._warnings: list[str] = []

    def run(self) -> Json:
        joined = self._joined
        try:
            with database.connect(joined.url, joined.home) as connection:
                self._exchange(connection)
        except Cancelled:
            raise
        except MemoError as error:
            joined.problem = str(error)
            self._save()
            raise
        finally:
            for replica in self._replicas.values():
                replica.settle()
        if joined.leaving:
            files.erase(self._context.home.membership)
        else:
            joined.synced, joined.problem = files.now(), None
            self._save()
        warnings = list(dict.fromkeys(self._warnings))[:_MOST_WARNINGS]
        return {"ok": True, **self._counts, "warnings": warnings}

    def _save(self) -> None:
        membership.save(self._context.home, self._joined)

    def _exchange(self, connection: Server) -> None:
        joined = self._joined
        if connection.epoch != joined.epoch:
            for shared in joined.projects.values():
                self._start_over(shared)
            joined.epoch = connection.epoch
            self._save()
        for shared in list(joined.projects.values()):
            self._withdraw(connection, shared)
        if joined.leaving:
            connection.withdraw(None)
        for shared in joined.projects.values():
            try:
                self._send(connection, shared, self._is_in_place(shared))
            except Rewound:
                self._start_over(shared)
                self._send(connection, shared, self._is_in_place(shared))
            self._receive(connection, shared)

    def _start_over(self, shared: Shared) -> None:
        """The server has lost what it had. Each home sends its own again."""
        for replica in self._replicas.values():
            replica.forget_sent(shared.share)
            replica.drop_received(shared.share)
        shared.cursor = 0
        self._save()

    def _withdraw(self, connection: Server, shared: Shared) -> None:
        for kind in list(shared.withdrawing):
            connection.withdraw(shared.share.identity, kind)
            self._replicas[kind].forget_sent(shared.share)
            shared.withdrawing.remove(kind)
            self._save()
        if shared.ended:
            for replica in self._replicas.values():
                replica.drop_received(shared.share)
            del self._joined.projects[shared.share.identity]
            self._save()

    def _is_in_place(self, shared: Shared) -> bool:
        """Another repository may have taken the folder, and nobody chose to share that one."""
        share = shared.share
        if repositories.live_identity(share.path) in (None, share.identity):
            return True
        self._warnings.append(
            f"{share.path} now has another remote, so nothing is sent from it. Run "
            "`memo team share` in the shared project's folder, or `memo team unshare` in this one"
        )
        return False

    def _send(self, connection: Server, shared: Shared, in_place: bool) -> None:
        # Sending would move the server's head, and hide that it had gone back.
        next(iter(connection.changes(shared.share.identity, shared.cursor)), None)
        for replica in self._replicas.values() if in_place else ():
            for parcel in replica.outgoing(shared.share):
                self._check_cancelled()
                connection.put(shared.share.identity, parcel.items)
                parcel.sent()
                self._counts["sent"] += len(parcel.items)

    def _receive(self, connection: Server, shared: Shared) -> None:
        for arrived, cursor in connection.changes(shared.share.identity, shared.cursor):
            self._check_cancelled()
            by_kind = groupby(sorted(arrived, key=lambda item: item.kind), lambda item: item.kind)
            for kind, items in by_kind:
                if kind in self._replicas:
                    self._warnings += self._replicas[kind].take(shared.share, list(items))
            self._counts["received"] += len(arrived)
            shared.cursor = cursor
            self._save()

    def _check_cancelled(self) -> None:
        if self._context.caller.cancelled():
            raise Cancelled("The sync was cancelled; the next one goes on from here.")
