"""What travels between a home and its team's server, and what each kind of memory does with it."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple, Protocol

from msgspec import Struct

from memo_plugin.store.withheld import fingerprint

Kind = Literal["note", "session"]
#: The server refuses a larger body.
MAX_BODY_BYTES = 4 * 2**20
MAX_KEY_CHARS = 200


class Share(Struct, kw_only=True, frozen=True):
    """A project that this home has chosen to share."""

    #: The project's identity when it was first shared. Keys and ids are made from it, so it stays.
    identity: str
    #: Its folder here. Colleagues' relative paths are put under it.
    path: str
    #: Whether this home's sessions are sent too. Colleagues' are received in any case.
    sessions: bool = False
    #: Its identity now, if that is another, as when its remote turned out to be an alias.
    moved_to: str | None = None

    @property
    def address(self) -> str:
        """What the server and every member know it by."""
        return self.moved_to or self.identity


class Item(Struct, kw_only=True):
    """One part of a note or a session, as it is sent."""

    kind: Kind
    #: Names the note or session among its member's. It holds no user text.
    key: str
    part: int = 0
    #: ``None`` withdraws every part under the key.
    body: bytes | None


class Arrived(Item, kw_only=True):
    """An item from another home. Only ``member`` is vouched for by the server."""

    member: str


class Receipt(NamedTuple):
    """The server's word that what a member's key held before some change is gone."""

    member: str
    kind: Kind
    key: str
    change: int
    proof: bytes


class Parcel(NamedTuple):
    """A parcel is sent in one transaction. ``sent`` is called once that is known to have held."""

    items: list[Item]
    sent: Callable[[], None]


class Replica(Protocol):
    """One kind of memory's side of the exchange.

    The process may die between any two steps, so each must be safe to repeat.
    """

    kind: Kind

    def preview(self, share: Share) -> list[str]:
        """A line for each note or session that sharing would send."""

    def outgoing(self, share: Share) -> Iterator[Parcel]:
        """What has changed since it was last sent, withdrawals first."""

    def take(self, share: Share, arrived: Sequence[Arrived]) -> list[str]:
        """Store items of this kind, in the order given. Returns warnings about those refused."""

    def settle(self) -> None:
        """Finish what ``take`` put off, such as merging the index or scrubbing what went."""

    def forget_sent(self, share: Share) -> None:
        """Take it that the server has nothing from this home, so that all is sent again."""

    def resend(self, share: Share, keys: Sequence[str]) -> None:
        """Take it that the server has lost these, if this home sent them."""

    def drop_received(self, share: Share) -> None:
        """Remove, without a trace, all that colleagues sent of the project."""


def sent(project: str, host: str, session: str) -> str:
    return fingerprint(project, host, session)


def received(project: str, member: str, sent_name: str) -> str:
    """The id that replies give it."""
    return f"{member}:{fingerprint(project, member, sent_name)[:12]}"
