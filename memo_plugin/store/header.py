"""A look at the archive that neither waits for a writer nor starts a migration."""

from memo_plugin.store import network
from memo_plugin.store.home import Home
from memo_plugin.store.migrations import MIGRATIONS

#: Where SQLite's file header holds ``user_version``.
_VERSION = slice(60, 64)


def seems_usable(home: Home) -> bool:
    """False for a newer Memo's archive, unless its version is still only in the write-ahead log.

    Raises if the home is another machine's. Call it before this process opens the archive,
    since closing a file gives up the locks that SQLite holds on it.
    """
    network.claim(home.archive, home.locks / "machine")
    if not home.archive.exists():
        return True
    with home.archive.open("rb") as file:
        return int.from_bytes(file.read(_VERSION.stop)[_VERSION]) <= len(MIGRATIONS)
