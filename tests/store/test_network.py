"""A home on a network file system, simulated by the table of mounts."""

import os
import sqlite3
from contextlib import closing
from pathlib import PureWindowsPath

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
