import multiprocessing
import os
import re
import signal
import sqlite3
import subprocess
from contextlib import closing, suppress

import zstandard

from memo_plugin.model import Log, Source, Transcript


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def repository(folder):
    folder.mkdir(parents=True)
    git(folder, "init", "-q")
    git(folder, "commit", "-q", "--allow-empty", "-m", "start")
    return folder


def in_child(work):
    """What ``work`` returns in another process, or ``None`` if that is killed."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    child = context.Process(target=lambda: theirs.send(work()))
    child.start()
    child.join()
    assert child.exitcode in (0, -signal.SIGKILL)
    return ours.recv() if ours.poll() else None


def give_up_root(folder):
    """Go into a folder as a user whom permissions bind. ``False`` if there is no such user."""
    os.chdir(folder)
    with suppress(OSError):
        if os.getuid() == 0:
            os.setuid(65534)
    return os.getuid() != 0


def everything_in(home):
    """Every file's bytes, and whatever any zstd frame in them or in the archive unpacks to."""
    raw = [path.read_bytes() for path in home.rglob("*") if path.is_file()]
    with closing(sqlite3.connect(home / "archive.db")) as archive:
        raw += [data for (data,) in archive.execute("SELECT data FROM blocks")]
    unpacked = []
    for data in raw:
        for frame in re.finditer(re.escape(zstandard.FRAME_HEADER), data):
            with suppress(zstandard.ZstdError):
                reader = zstandard.ZstdDecompressor().decompressobj()
                unpacked.append(reader.decompress(data[frame.start() :]))
    return b"\n".join(raw + unpacked).lower()


class FakeHost:
    """A source whose logs are lists of messages in memory."""

    def __init__(self, engine, name="fake", **options):
        self.logs, self.reads, self.fields, self.failure = {}, [], {}, None
        self.source = Source(name=name, logs=self.list, read=self.read, folder="~", **options)
        engine.plugins.sources[name] = self.source

    def list(self, folder):
        if self.failure:
            raise self.failure
        return [
            Log(key=key, token=str(len(messages)), modified=place)
            for place, (key, messages) in enumerate(self.logs.items())
        ]

    def read(self, log, cursor):
        done, messages = cursor.get("done", 0), self.logs[log.key]
        self.reads.append((log.key, done))
        fresh = [message.__copy__() for message in messages[done:]]
        fields = self.fields.get(log.key, {})
        yield Transcript(session=log.key, messages=fresh, cursor={"done": len(messages)}, **fields)


def stalled(folder, *modules):
    """A value of ``PYTHONPATH`` with which importing these modules takes a minute, and fails."""
    (site := folder / "stalled").mkdir()
    for name in modules:
        (site / f"{name}.py").write_text("import time\ntime.sleep(60)\nraise SystemExit(1)\n")
    return str(site)
