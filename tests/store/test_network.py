"""A home on a network file system, simulated by the table of mounts."""

import errno
import os
import sqlite3
import struct
import sys
from contextlib import closing
from pathlib import PureWindowsPath
from types import SimpleNamespace

import pytest

from memo_plugin import Memo, files
from memo_plugin.store import database


@pytest.fixture(autouse=True)
def mounts(tmp_path, monkeypatch):
    (path := tmp_path / "mounts").write_text(
        f"/dev/a / ext4 rw 0 0\nnas:/ {tmp_path.resolve()} nfs4 rw 0 0\n"
        "//nas/a /my\\040share cifs rw 0 0\n/dev/b /my\\040share/disk xfs rw 0 0\n"
    )
    monkeypatch.setattr(database, "_MOUNTS", path)


def test_which_paths_are_remote():
    assert all(map(database.is_remote, ["/my share/a", r"\\nas\a\b", r"\\?\UNC\nas\a"]))
    local = ["/my share/disk/a", "/my shared/a", r"C:\a", r"\\?\C:\a"]
    assert not any(map(database.is_remote, local))


@pytest.mark.parametrize(("machine", "name"), [("arm64", "statfs"), ("x86_64", "statfs$INODE64")])
def test_macos_is_asked_whether_a_mount_is_local(machine, name, monkeypatch):
    def statfs(folder, status):
        flags = {b"/Volumes/nas": 0x18, b"/Volumes/usb": 0x1018}.get(folder)
        struct.pack_into("=Ii5Q2iIII", status, 0, *[0x1000] * 11, flags or 0)
        return 0 if flags else -1

    monkeypatch.setattr(
        database, "sys", SimpleNamespace(platform="darwin", byteorder=sys.byteorder)
    )
    monkeypatch.setattr(os, "uname", lambda: SimpleNamespace(machine=machine))
    monkeypatch.setattr("ctypes.CDLL", lambda _: SimpleNamespace(**{name: statfs}))
    found = [database.is_remote(f"/Volumes/{one}/archive.db") for one in ("nas", "usb", "gone")]
    assert found == [True, False, False]


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_without_flock_nothing_is_written_and_no_lock_is_left(cli, monkeypatch, code):
    def flock(*_):
        raise OSError(code, os.strerror(code))

    cli("remember", "walnut")
    with monkeypatch.context() as lacking:
        lacking.setattr("fcntl.flock", flock)
        assert "local disk" in cli("remember", "almond", status=1).err
    cli("remember", "pecan")
    assert [one["text"] for one in cli("notes", "--json").json()["notes"]] == ["pecan", "walnut"]


def test_one_machine_works_there_and_a_second_is_refused(load, cli, home, monkeypatch):
    load(a=["walnut"])
    assert "walnut" in cli("search", "walnut").out
    monkeypatch.setattr("socket.gethostname", lambda: "second")
    os.utime(record := home / "locks/machine", (0, 0))
    said = cli("search", "walnut", status=1).err
    assert "network file system" in said and str(record) in said and "damaged" not in said
    record.unlink()
    assert "walnut" in cli("search", "walnut").out


def test_an_archive_that_was_closed_a_while_ago_passes_to_another_machine(cli, home, monkeypatch):
    with Memo(home) as memo:
        memo.sync()
    monkeypatch.setattr("socket.gethostname", lambda: "second")
    cli("sync", status=1)
    os.utime(home / "locks/machine", (0, 0))
    cli("sync")
    assert (home / "locks/machine").read_text() == "second"


def test_sqlite_opens_a_unc_path(tmp_path):
    # Here two leading slashes mean the same as one, so the first folder stands for the server.
    path = tmp_path / "a #1?.db"
    with closing(sqlite3.connect(files.sqlite_uri(PureWindowsPath(f"/{path}")), uri=True)) as made:
        made.execute("CREATE TABLE t (a)")
    assert path.stat().st_size


@pytest.mark.parametrize("name", ["SQLITE_IOERR_SHMMAP", "SQLITE_PROTOCOL"])
def test_a_file_system_that_cannot_do_wal_is_named_as_the_cause(cli, monkeypatch, name):
    def connect(*_, **__):
        error = sqlite3.OperationalError("disk I/O error")
        error.sqlite_errorname = name
        raise error

    monkeypatch.setattr(sqlite3, "connect", connect)
    assert "local disk" in cli("sync", status=1).err
