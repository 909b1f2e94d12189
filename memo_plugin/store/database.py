"""The archive's SQLite file: connections, transactions, migrations and clear errors."""

import errno
import os
import re
import sqlite3
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memo_plugin import files
from memo_plugin.errors import Busy, Damaged, MemoError, Unavailable
from memo_plugin.store.home import Home, too_new
from memo_plugin.store.migrations import MIGRATIONS

SQLITE_VERSION = sqlite3.sqlite_version


# SQLite's smallest page. It takes some shorter files for new databases.
_LEAST_BYTES = 512
# What SQLite says where the file system lacks the locks or the shared memory that WAL needs.
_UNSUITABLE = (
    "SQLITE_IOERR_SHMMAP",
    "SQLITE_IOERR_SHMLOCK",
    "SQLITE_IOERR_LOCK",
    "SQLITE_IOERR_RDLOCK",
    "SQLITE_PROTOCOL",
)
#: Where SQLite's file header holds ``user_version``.
_VERSION_BYTES = slice(60, 64)
_MOUNTS = Path("/proc/self/mounts")
_NETWORK_TYPES = {"nfs", "nfs4", "cifs", "smb3", "afs", "9p", "ceph", "lustre", "gpfs", "beegfs"}
_NETWORK_TYPES |= {"fuse.sshfs", "fuse.glusterfs", "fuse.ceph-fuse"}
#: The size of macOS's ``struct statfs``, where its ``f_flags`` are, and one of those.
_STATFS_BYTES, _STATFS_FLAGS, _MNT_LOCAL = 2168, slice(64, 68), 0x1000
#: A machine that has just claimed the archive may not have made the log yet.
_OPENING_SECONDS = 60


class Unreadable(MemoError):
    """The archive is damaged. Unlike ``Damaged``, this is never answered by discarding."""

    kind = Damaged.kind


def unreadable(path: Path, detail: str) -> Unreadable:
    return Unreadable(
        f"{path} is damaged ({detail}) and was left as it is.",
        culprit=path,
        hint="Restore it from a backup, or move it aside with any -wal and -shm files and run "
        "`memo sync` to reread the surviving logs.",
    )


def is_hollow(path: Path) -> bool:
    """Whether the file is there, but too short to be a database."""
    try:
        return path.stat().st_size < _LEAST_BYTES
    except FileNotFoundError:
        return False


def seems_usable(home: Home) -> bool:
    """A look at the archive that neither waits for a writer nor starts a migration.

    False for a newer Memo's archive, unless its version is still only in the write-ahead log.
    Raises if the home is another machine's. Call it before this process opens the archive,
    since closing a file gives up the locks that SQLite holds on it.
    """
    _claim(home.archive, home.locks / "machine")
    if not home.archive.exists():
        return True
    with home.archive.open("rb") as file:
        return int.from_bytes(file.read(_VERSION_BYTES.stop)[_VERSION_BYTES]) <= len(MIGRATIONS)


class Database:
    """Any thread may use it. Readers never wait for a writer."""

    def __init__(self, home: Home, prepare: Callable[[], None] = lambda: None) -> None:
        """``prepare`` is called before each write, with no lock held."""
        self.home, self.path = home, home.archive
        self._prepare = prepare
        self._lock = home.locks / "archive.lock"
        self._copy: str | None = None
        self._is_migrating = False
        self._idle: list[sqlite3.Connection] = []
        _claim(self.path, home.locks / "machine")
        try:
            with self._connection() as connection:
                version = self._version(connection)
            if 0 < version < len(MIGRATIONS) and self._is_read_only():
                self._switch_to_copy()
                self._migrate()
            elif version < len(MIGRATIONS):
                with files.locked(self._lock):
                    self._migrate()
        except BaseException:
            self.close()
            raise
        self._inode = self.path.stat().st_ino

    def _version(self, connection: sqlite3.Connection) -> int:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > len(MIGRATIONS):
            raise too_new(self.path)
        if version < 0:
            raise self.damaged("its version is negative")
        return version

    def _migrate(self) -> None:
        with self._connection() as connection:
            version = self._version(connection)
            if not version:
                if connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
                    raise self.damaged("it has tables but no version")
                # A block then fills whole overflow pages. Larger ones waste a tenth of the file.
                connection.execute("PRAGMA page_size = 1024")
                connection.execute("PRAGMA journal_mode = WAL")
            for number, step in enumerate(MIGRATIONS[version:], version + 1):
                connection.execute("BEGIN IMMEDIATE")
                step(connection)
                connection.execute(f"PRAGMA user_version = {number}")
                connection.execute("COMMIT")

    @property
    def is_copy(self) -> bool:
        """Whether the file is older than what is read, so that no index on disk fits."""
        return self._copy is not None

    def _is_read_only(self) -> bool:
        return not (os.access(self.path.parent, os.W_OK) and os.access(self.path, os.W_OK))

    def _switch_to_copy(self) -> None:
        """A read-only home of an older version, such as a backup, is read from a copy in memory."""
        with self._connection() as original:
            self._copy = f"file:memo-{os.urandom(8).hex()}?mode=memory&cache=shared"
            copy = self._connect()
            original.backup(copy)
        self.close()
        self._idle.append(copy)

    def _connect(self) -> sqlite3.Connection:
        if self._copy:
            return sqlite3.connect(
                self._copy, uri=True, isolation_level=None, check_same_thread=False
            )
        mode = ""
        if not self.path.exists():
            os.close(files.private(str(self.path), os.O_CREAT | os.O_WRONLY))
        elif not os.access(self.path.parent, os.W_OK) and not Path(f"{self.path}-wal").exists():
            mode = "?immutable=1"  # SQLite could not make the side files that WAL readers need
        connection = sqlite3.connect(
            files.sqlite_uri(self.path) + mode,
            uri=True,
            timeout=files.LOCK_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA journal_size_limit = 1048576")
        return connection

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            try:
                connection = self._idle.pop()
            except IndexError:
                connection = self._connect()
            try:
                yield connection
            finally:
                if connection.in_transaction:
                    connection.rollback()
                self._idle.append(connection)
        except sqlite3.DatabaseError as error:
            raise self._explained(error) from error

    def _explained(self, error: sqlite3.DatabaseError) -> MemoError:
        name, path = getattr(error, "sqlite_errorname", ""), self.path
        if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            return Busy(
                f"Another process holds {path}.", culprit=path, hint="Nothing is lost; try again."
            )
        if name in _UNSUITABLE:
            return Unavailable(
                f"The file system of {path} refused SQLite's locks or shared memory ({error}), as "
                "network ones may. Nothing stored is lost.",
                culprit=path,
                hint="Move the home to a local disk, and set MEMO_HOME to it.",
            )
        if name.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")):
            return Unavailable(
                f"Cannot write to {path}: {error}. Nothing stored is lost.",
                culprit=path,
                hint="Free some disk space or make the folder writable, then try again.",
            )
        return self.damaged(str(error))

    def damaged(self, detail: str) -> MemoError:
        return unreadable(self.path, detail)

    @contextmanager
    def _alone(self) -> Iterator[sqlite3.Connection]:
        if self._copy:  # what was written to it would be lost without a word
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(self.path))
        # The file lock keeps writes and checkpoints apart; SQLite before 3.51.3 can race them.
        with files.locked(self._lock), self._connection() as connection:
            self._version(connection)
            connection.execute(f"PRAGMA busy_timeout = {int(files.patience.get() * 1000)}")
            yield connection

    def check_present(self) -> None:
        """An open connection would go on using a file that the user has deleted."""
        with suppress(FileNotFoundError):
            if self.path.stat().st_ino == self._inode:
                return
        raise Unavailable(
            f"{self.path} was deleted, moved or replaced while in use.",
            culprit=self.path,
            hint="Restart the program that runs Memo.",
        )

    def _check_file(self) -> None:
        if is_hollow(self.path):
            raise self.damaged("it has been emptied")
        self.check_present()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view, from the first query on."""
        with self._connection() as connection:
            connection.execute("BEGIN")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        self._check_file()
        if not self._copy:
            self._prepare()
        in_memory = self._copy and self._is_migrating
        with self._connection() if in_memory else self._alone() as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection
            connection.execute("COMMIT")

    @contextmanager
    def migrating(self) -> Iterator[None]:
        """In a read-only home, what is written meanwhile changes only the copy in memory."""
        if self._is_read_only() and not self._copy:
            self._switch_to_copy()
        self._is_migrating = True
        try:
            yield
        finally:
            self._is_migrating = False

    def scrub(self) -> None:
        """Rewrite the file without its free pages, and empty the journal."""
        self._check_file()
        with self._alone() as connection:
            connection.execute("VACUUM")
            if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise Busy(
                    f"Another process is reading {self.path}.",
                    culprit=self.path,
                    hint="Run `memo sync` to finish.",
                )

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()


def is_remote(path: str) -> bool:
    """``path`` must be resolved, which on Windows turns a mapped drive into a UNC path."""
    if re.match(r"\\\\(?:\?\\UNC\\|[^?.])", path):
        return True
    platform: str = sys.platform
    if platform == "darwin":
        return not _mount_flags(os.path.dirname(path)) & _MNT_LOCAL
    try:
        mounts = os.fsdecode(_MOUNTS.read_bytes())
    except OSError:
        return False
    types = {}
    for place, kind in re.findall(r"(?m)^[^ ]* ([^ ]+) ([^ ]+)", mounts):
        # The kernel writes a space in a name as \040.
        folder = re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), place).rstrip("/")
        if path.startswith(folder + "/"):
            types[folder] = kind
    return bool(types) and types[max(types, key=len)] in _NETWORK_TYPES


def _mount_flags(folder: str) -> int:
    """What macOS says of the mount that holds a folder. It keeps no table of mounts in a file."""
    import ctypes

    # On Intel, the plain name fills in the structure of the time before 64-bit inodes.
    name = "statfs$INODE64" if os.uname().machine == "x86_64" else "statfs"
    status = ctypes.create_string_buffer(_STATFS_BYTES)
    if getattr(ctypes.CDLL(None), name)(os.fsencode(folder), status):
        return _MNT_LOCAL  # opening the archive will say what is wrong with the folder
    return int.from_bytes(status.raw[_STATFS_FLAGS], sys.byteorder)


def _claim(archive: Path, record: Path) -> None:
    """Write this machine's name in ``record``, or refuse if another may have the archive open.

    SQLite's write-ahead log is coordinated through shared memory. The processes of one machine see
    the same memory wherever the file lies, but two machines do not, and would corrupt the archive.
    """
    if not (is_remote(os.path.realpath(archive)) and os.access(record.parent, os.W_OK)):
        return
    from socket import gethostname  # slow to import, and few homes need it

    with files.locked(record.with_suffix(".lock")):
        with suppress(FileNotFoundError):
            holder = record.read_text("utf-8", "replace").strip()
            opening = time.time() - record.stat().st_mtime < _OPENING_SECONDS
            # SQLite deletes the log when the last connection closes.
            if holder != gethostname() and (opening or os.path.exists(f"{archive}-wal")):
                raise Unavailable(
                    f"{archive} is on a network file system and in use on {holder}, and SQLite "
                    "cannot share it between machines.",
                    culprit=archive,
                    hint="Set MEMO_HOME to a local folder or, if Memo no longer runs on "
                    f"{holder}, delete {record}.",
                )
        files.write(record, gethostname().encode())
