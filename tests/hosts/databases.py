"""What the tests of hosts that keep a database share."""

import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

from memo_plugin.hosts.config.draft import apply
from memo_plugin.model import Setup
from memo_plugin.plugins import Plugins


@contextmanager
def opened(name, schema):
    path = Path.home() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.executescript(schema)
        yield connection


def transcripts(source, folder):
    """By session, what the source reads from a folder below the home."""
    logs = source.logs(Path.home() / folder)
    return {one.session: one for log in logs for one in source.read(log, {})}


def said(transcript):
    return [(message.role, message.text) for message in transcript.messages]


def done(transcript):
    return [
        (one.command, one.exit, one.output) if one.command else (one.path, one.old, one.new)
        for one in transcript.actions
    ]


def installed(host, home, name, before, hooks=None):
    """The file's text after setup. A second setup must do nothing, and uninstalling undo it."""
    installer, path = Plugins().hosts[host], Path.home() / name
    setup = Setup(home=home, python="/venv/python", hooks=hooks)
    if before is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(before)
    apply(installer.install(setup).edits)
    text = path.read_text()
    assert installer.install(setup).edits == []
    apply(installer.uninstall(setup).edits)
    assert (path.read_text() if path.exists() else None) == before
    return text
