"""Finds a host's sessions. Every search loads this, so the readers are imported when needed."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from memo_plugin.model import Detector, Json, Log, Source, Tail, Transcript


def source(name: str) -> Source:
    """The host's folders, database, program and variables are all called after ``name``."""
    return Source(
        name=name,
        logs=partial(_logs, name),
        read=_read,
        folder=f"~/.local/share/{name}",
        more_folders=partial(_elsewhere, name),
        resume=(name, "--session", "{id}"),
        detector=Detector(tail=_tail),
    )


def _elsewhere(name: str) -> list[Path]:
    """The folder in use, and a database that a variable names, which stands for a folder."""
    folder = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share", name)
    chosen = os.environ.get(f"{name.upper()}_DB")
    if not chosen or chosen == ":memory:":
        return [folder]
    path = folder / chosen
    listed = path.parent.expanduser() == folder.expanduser() and _is_database(name, path.name)
    return [folder] if listed else [folder, path]


def _is_database(host: str, file: str) -> bool:
    """Each channel of preview builds has a database of its own, in Kilo under either name."""
    preview = file.startswith((f"{host}-", "opencode-")) and file.endswith(".db")
    return preview or file == f"{host}.db"


def _logs(name: str, folder: Path) -> list[Log]:
    try:
        paths = [folder / file for file in sorted(os.listdir(folder)) if _is_database(name, file)]
    except NotADirectoryError:
        paths = [folder]
    from memo_plugin.hosts.opencode import database, storage

    if not paths:
        # The move to a database leaves these files behind, with sessions that were since deleted.
        return storage.logs(folder / "storage")
    found = [log for path in paths for log in database.logs(path)]
    return list({log.key: log for log in sorted(found, key=lambda log: log.modified)}.values())


def _read(log: Log, cursor: Json) -> Iterator[Transcript]:
    from memo_plugin.hosts.opencode import database, reader, storage

    store = storage if log.token.startswith(storage.TOKEN) else database
    yield reader.transcript(store.load(log), log, cursor)


def _tail(log: Log, now: int) -> Tail:
    from memo_plugin.hosts.opencode import database, reader, storage

    if log.token.startswith(storage.TOKEN):
        return reader.tail(storage.load(log))
    return reader.tail(database.load(log, last=database.LIVE_MESSAGES))
