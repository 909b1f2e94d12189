"""The server's receipts for what was taken back, kept for the day when it is restored.

Whichever member syncs first hands them back, so it does not matter that the author has left.
"""

from pathlib import Path

import msgspec

from memo_plugin import files
from memo_plugin.store.home import Home
from memo_plugin.store.withheld import fingerprint
from memo_plugin.team.database import Server
from memo_plugin.team.records import Receipt, Share


class _Kept(msgspec.Struct):
    """It holds ids, numbers and hashes, and outlives a purge."""

    #: The server's changes up to here have their receipts.
    cursor: int = 0
    receipts: list[Receipt] = []


def collect(home: Home, server: Server, share: Share, cursor: int) -> None:
    kept = _read(home, share)
    if cursor > kept.cursor:
        receipts = [*kept.receipts, *server.receipts(share.address, kept.cursor)]
        latest = {(one.member, one.kind, one.key): one for one in receipts}
        files.write(_path(home, share), msgspec.msgpack.encode(_Kept(cursor, [*latest.values()])))


def redeem(home: Home, server: Server, share: Share) -> None:
    server.redeem(share.address, _read(home, share).receipts)


def discard(home: Home, share: Share) -> None:
    _path(home, share).unlink(missing_ok=True)


def _path(home: Home, share: Share) -> Path:
    return home.membership.with_name(f"receipts-{fingerprint(share.address)}")


def _read(home: Home, share: Share) -> _Kept:
    try:
        return msgspec.msgpack.decode(_path(home, share).read_bytes(), type=_Kept)
    except (FileNotFoundError, msgspec.DecodeError, UnicodeError):
        return _Kept()  # the server gives them again
