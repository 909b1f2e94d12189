"""``team/membership.json``: this home's team, its private URL, and what it shares."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import get_args

import msgspec

from memo_plugin import files
from memo_plugin.errors import Busy, Invalid, NotFound
from memo_plugin.store.home import Home, too_new
from memo_plugin.team.records import Kind, Share

#: Under version 1 a restored server was not told again, and notes could be left replaced.
VERSION = 2


class Shared(msgspec.Struct):
    """A share, and how far it has been carried out."""

    share: Share
    #: The server's changes up to here are stored.
    cursor: int = 0
    #: The server had come this far when this home last wrote.
    written: int = 0
    #: The kinds that the server must still be told to withdraw.
    withdrawing: list[Kind] = []
    #: It is no longer shared, and stays listed until the server knows.
    ended: bool = False

    def restart(self) -> None:
        """Have all withdrawn, sent and received anew."""
        self.cursor, self.written, self.withdrawing = 0, 0, list(get_args(Kind))


class Membership(msgspec.Struct, kw_only=True):
    """The contents of the file."""

    v: int = VERSION
    url: str
    team: str
    member: str
    #: Tells this home from the same member's others.
    home: str
    #: Tells the team's record from one that was made anew.
    epoch: str
    #: By each share's ``identity``.
    projects: dict[str, Shared] = {}
    #: The person has left, and the file stays until the server knows.
    leaving: bool = False
    synced: int | None = None
    #: Why the last sync failed.
    problem: str | None = None

    def __repr__(self) -> str:
        return f"Membership({self.member} of {self.team})"  # never the URL


def read(home: Home) -> Membership | None:
    try:
        membership = msgspec.json.decode(home.membership.read_bytes(), type=Membership)
    except FileNotFoundError:
        return None
    except (msgspec.DecodeError, UnicodeError):
        raise Invalid(
            f"{home.membership} is damaged.",
            culprit=home.membership,
            hint="Delete it, and join again.",
        ) from None
    if membership.v > VERSION:
        raise too_new(home.membership)
    return membership


def required(home: Home) -> Membership:
    if membership := read(home):
        return membership
    raise NotFound(
        "This home is in no team.", hint="Run `memo team join` with the URL you were given."
    )


def delete(home: Home) -> None:
    """With all else that the home kept for its team."""
    for path in home.membership.parent.iterdir():
        if path != home.membership:
            files.erase(path)
    files.erase(home.membership)


def save(home: Home, membership: Membership) -> None:
    home.membership.parent.mkdir(mode=0o700, exist_ok=True)
    files.remove_drafts(home.membership)
    files.write(home.membership, msgspec.json.encode(membership) + b"\n")


@contextmanager
def locked(home: Home, seconds: float = files.LOCK_SECONDS) -> Iterator[None]:
    """Held for a whole sync, so that nothing is sent after it was unshared."""
    held = False
    try:
        with files.locked(home.locks / "team.lock", seconds):
            held = True
            yield
    except Busy:
        if held:
            raise
        raise Busy("Another process is syncing with the team. Try again when it is done.") from None
