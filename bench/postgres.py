"""A throwaway PostgreSQL on loopback, for the tests and benchmarks of teams."""

import os
import secrets
import shutil
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit


def find_binaries() -> Path | None:
    """The folder of the server's programs: on PATH, by pg_config, or where Debian puts them."""
    folders = []
    if initdb := shutil.which("initdb"):
        folders.append(Path(initdb).resolve().parent)
    if shutil.which("pg_config"):
        said = subprocess.run(["pg_config", "--bindir"], capture_output=True, text=True)
        folders.append(Path(said.stdout.strip()))
    folders += sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    return next((folder for folder in folders if (folder / "postgres").is_file()), None)


class Postgres:
    """A cluster in ``folder``, which takes passwords on 127.0.0.1."""

    def __init__(self, binaries: Path, folder: Path) -> None:
        self.binaries = binaries
        self.log = folder / "log"
        self._folder = folder
        self._data = folder / "data"
        self._password = secrets.token_hex(16)
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(folder, self._user)
        secret = folder / "password"
        secret.write_text(self._password)
        secret.chmod(0o644)
        options = ["--auth=scram-sha-256", "--encoding=UTF8", "--locale=C", "--no-sync"]
        self._run("initdb", "-D", self._data, "-U", "postgres", "--pwfile", secret, *options)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        with (self._data / "postgresql.conf").open("a") as settings:
            settings.write(
                f"listen_addresses = '127.0.0.1'\nport = {self.port}\n"
                "unix_socket_directories = ''\nfsync = off\nlog_statement = ddl\n"
            )

    def start(self) -> None:
        """Start the server, unless it is running."""
        if not self._running():
            self._run("pg_ctl", "start", "-D", self._data, "-l", self.log)

    def stop(self) -> None:
        """Stop the server, cutting its connections."""
        if self._running():
            self._run("pg_ctl", "stop", "-D", self._data, "-m", "fast")

    def restart(self) -> None:
        self.stop()
        self.start()

    def database(self) -> str:
        """The URL of a new database, whose owner has CREATEROLE and is no superuser."""
        import psycopg

        name, password = f"db_{secrets.token_hex(6)}", secrets.token_hex(16)
        with psycopg.connect(self.superuser(), autocommit=True) as connection:
            connection.execute(f"CREATE ROLE {name} LOGIN CREATEROLE PASSWORD '{password}'")
            connection.execute(f"CREATE DATABASE {name} OWNER {name}")
        return f"postgresql://{name}:{password}@127.0.0.1:{self.port}/{name}"

    def superuser(self, url: str = "/postgres") -> str:
        """The superuser's URL for the same database as ``url``."""
        return f"postgresql://postgres:{self._password}@127.0.0.1:{self.port}{urlsplit(url).path}"

    def dump(self, url: str) -> bytes:
        """Every value in the database's tables, with binary ones as their own bytes."""
        import psycopg

        values = []
        with psycopg.connect(self.superuser(url)) as connection:
            tables = connection.execute(
                "SELECT format('%I.%I', schemaname, relname) FROM pg_stat_user_tables ORDER BY 1"
            )
            for (table,) in tables:
                for row in connection.execute(f"SELECT * FROM {table}"):
                    values += [v if isinstance(v, bytes) else str(v).encode() for v in row]
        return b"\n".join(values)

    def _running(self) -> bool:
        return (self._data / "postmaster.pid").exists()

    def _run(self, program: str, *arguments: str | Path) -> None:
        done = subprocess.run(
            [self.binaries / program, *arguments],
            user=self._user,
            cwd=self._folder,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            log = self.log.read_text()[-2000:] if self.log.exists() else ""
            raise RuntimeError(f"{program} failed: {done.stderr}{log}")


@contextmanager
def running(binaries: Path) -> Iterator[Postgres]:
    """Run a new cluster, and remove it afterwards."""
    with TemporaryDirectory(prefix="memo-postgres-") as folder:
        postgres = Postgres(binaries, Path(folder))
        try:
            postgres.start()
            yield postgres
        finally:
            postgres.stop()
