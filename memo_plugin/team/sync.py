"""One exchange with the team's server: withdrawals, then what is new here, then what is new there.

Every step is recorded only after it has held, and is safe to repeat. So a sync may stop anywhere.
"""

from collections import Counter
from itertools import groupby

from msgspec.structs import replace

from memo_plugin import files
from memo_plugin.context import Context
from memo_plugin.errors import Cancelled, MemoError
from memo_plugin.model import Json
from memo_plugin.store import repositories
from memo_plugin.team import database, membership, receipts, withholding
from memo_plugin.team.database import Rewound, Server
from memo_plugin.team.membership import Membership, Shared
from memo_plugin.team.notes.replica import NoteReplica
from memo_plugin.team.records import Item, Kind, Replica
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
            membership.delete(self._context.home)
        else:
            joined.synced, joined.problem = files.now(), None
            self._save()
        warnings = list(dict.fromkeys(self._warnings))[:_MOST_WARNINGS]
        return {"ok": True, **self._counts, "warnings": warnings}

    def _save(self) -> None:
        membership.save(self._context.home, self._joined)

    def _exchange(self, connection: Server) -> None:
        joined, home = self._joined, self._context.home
        if (connection.epoch, membership.VERSION) != (joined.epoch, joined.v):
            for shared in joined.projects.values():
                self._start_over(shared)
            joined.epoch, joined.v = connection.epoch, membership.VERSION
            self._save()
        self._follow_identities()
        if joined.projects:
            withholding.exchange(self._context, connection, joined.home)
        for shared in list(joined.projects.values()):
            if self._is_rewound(connection, shared):
                receipts.redeem(home, connection, shared.share)
                self._start_over(shared)
            self._withdraw(connection, shared)
        self._withdraw_unshared(connection)
        for shared in joined.projects.values():
            if self._is_in_place(shared):
                self._send(connection, shared)
            else:
                self._withdraw_changed(connection, shared)
            self._receive(connection, shared)

    def _follow_identities(self) -> None:
        """What was shared under another spelling of its remote moves to where the others are."""
        registry = repositories.read(self._context.home)
        going = [one for one in self._joined.projects.values() if not one.ended]
        for shared in going:
            registry.live(shared.share.path)
            address = registry.current(shared.share.address)
            if address == shared.share.address:
                continue
            if any(one.share.address == address for one in going):
                shared.ended = True  # another clone shares it there already
            else:
                receipts.discard(self._context.home, shared.share)
                shared.share = replace(shared.share, moved_to=address)
            self._start_over(shared)

    def _is_rewound(self, connection: Server, shared: Shared) -> bool:
        """Whether the server has lost changes that this home had seen or made."""
        try:
            next(connection.changes(shared.share.address, max(shared.cursor, shared.written)), None)
        except Rewound:
            return True
        return False

    def _start_over(self, shared: Shared) -> None:
        """Nobody knows what the server has. Each home withdraws its own, and sends it again."""
        for replica in self._replicas.values():
            replica.drop_received(shared.share)
        shared.restart()
        self._save()

    def _withdraw(self, connection: Server, shared: Shared) -> None:
        for kind in list(shared.withdrawing):
            connection.withdraw(shared.share.address, kind)
            self._replicas[kind].forget_sent(shared.share)
            shared.withdrawing.remove(kind)
            self._wrote(connection, shared)
        if shared.ended:
            for replica in self._replicas.values():
                replica.drop_received(shared.share)
            receipts.discard(self._context.home, shared.share)
            del self._joined.projects[shared.share.identity]
            self._save()

    def _withdraw_unshared(self, connection: Server) -> None:
        """A backup may hold what this home has stopped sharing since, and keeps no record of."""
        shares = [one.share for one in self._joined.projects.values()]
        wanted = {(one.address, "note") for one in shares}
        wanted |= {(one.address, "session") for one in shares if one.sessions}
        for address, kind in connection.held():
            if (address, kind) not in wanted:
                connection.withdraw(address, kind)

    def _withdraw_changed(self, connection: Server, shared: Shared) -> None:
        """An erasure must get through even where nothing may be sent."""
        for kind, replica in self._replicas.items():
            for parcel in replica.outgoing(shared.share):
                keys = dict.fromkeys(item.key for item in parcel.items)
                tombstones = [Item(kind=kind, key=key, body=None) for key in keys]
                connection.put(shared.share.address, tombstones)

    def _wrote(self, connection: Server, shared: Shared) -> None:
        shared.written = connection.head(shared.share.address)
        self._save()

    def _is_in_place(self, shared: Shared) -> bool:
        """Another repository may have taken the folder, and nobody chose to share that one."""
        share = shared.share
        if repositories.read(self._context.home).live(share.path) in (None, share.address):
            return True
        self._warnings.append(
            f"{share.path} now has another remote, so nothing is sent from it. Run "
            "`memo team share` in the shared project's folder, or `memo team unshare` in this one"
        )
        return False

    def _send(self, connection: Server, shared: Shared) -> None:
        share = shared.share
        orphaned = connection.orphaned(share.address, shared.cursor)
        for kind, replica in self._replicas.items():
            if keys := [key for its_kind, key in orphaned if its_kind == kind]:
                replica.resend(share, keys)
            for parcel in replica.outgoing(share):
                self._check_cancelled()
                connection.put(share.address, parcel.items)
                self._wrote(connection, shared)
                parcel.sent()
                self._counts["sent"] += len(parcel.items)

    def _receive(self, connection: Server, shared: Shared) -> None:
        for arrived, cursor in connection.changes(shared.share.address, shared.cursor):
            self._check_cancelled()
            receipts.collect(self._context.home, connection, shared.share, cursor)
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
