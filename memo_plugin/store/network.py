"""Keeps an archive on a network file system to one machine at a time.

SQLite's write-ahead log is coordinated through shared memory. The processes of one machine see the
same memory wherever the file lies, but two machines do not, and would corrupt the archive.
"""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

from memo_plugin import files
from memo_plugin.errors import MemoError

_MOUNTS = Path("/proc/self/mounts")
_NETWORK_TYPES = {"nfs", "nfs4", "cifs", "smb3", "afs", "9p", "ceph", "lustre", "gpfs", "beegfs"}
_NETWORK_TYPES |= {"fuse.sshfs", "fuse.glusterfs", "fuse.ceph-fuse"}
#: A machine that has just claimed the archive may not have made the log yet.
_OPENING_SECONDS = 60


def is_remote(path: str) -> bool:
    """``path`` must be resolved, which on Windows turns a mapped drive into a UNC path."""
    if re.match(r"\\\\(?:\?\\UNC\\|[^?.])", path):
        return True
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


def claim(archive: Path, record: Path) -> None:
    """Write this machine's name in ``record``, or refuse if another may have the archive open."""
    if not (is_remote(os.path.realpath(archive)) and os.access(record.parent, os.W_OK)):
        return
    from socket import gethostname  # slow to import, and few homes need it

    with files.locked(record.with_suffix(".lock")):
        with suppress(FileNotFoundError):
            holder = record.read_text("utf-8", "replace").strip()
            opening = time.time() - record.stat().st_mtime < _OPENING_SECONDS
            # SQLite deletes the log when the last connection closes.
            if holder != gethostname() and (opening or os.path.exists(f"{archive}-wal")):
                raise MemoError(
                    f"{archive} is on a network file system and in use on {holder}, and SQLite "
                    "cannot share it between machines. Set MEMO_HOME to a local folder or, if "
                    f"Memo no longer runs on {holder}, delete {record}."
                )
        files.write(record, gethostname().encode())
