"""Loads sessions from before the database, when each message and each part was a JSON file."""

from pathlib import Path

from memo_plugin.hosts.opencode.records import Record, Session, time_of
from memo_plugin.hosts.readers.fields import mapping, string
from memo_plugin.hosts.readers.folders import entries, log_of, walk
from memo_plugin.model import Json, Log

#: Begins the token of every session that is kept this way.
TOKEN = "files "


def logs(storage: Path) -> list[Log]:
    found = []
    for entry in walk(storage / "session", depth=1):
        session = entry.name.removesuffix(".json")
        if session == entry.name or not (log := log_of(entry, session)):
            continue
        messages = _files(storage / "message" / session)
        parts = _files(storage / "part" / messages[-1].stem) if messages else []
        live = [log, *filter(None, (log_of(path, "") for path in [*messages[-1:], *parts]))]
        log.token = f"{TOKEN}{len(messages)} " + " ".join(one.token for one in live)
        log.modified, log.session = max(one.modified for one in live), session
        found.append(log)
    return found


def load(log: Log) -> Session:
    assert log.path
    storage, info = log.path.parents[2], _object(log.path)
    records = [
        Record(_object(path), [_object(part) for part in _files(storage / "part" / path.stem)])
        for path in _files(storage / "message" / log.key)
    ]
    session = Session(
        id=log.key,
        directory=string(info.get("directory")),
        title=string(info.get("title")),
        parent=string(info.get("parentID")),
        created=time_of(info, "created"),
        revert=mapping(info.get("revert")),
        records=sorted(records, key=lambda record: record.created or 0),
    )
    if records and (first := session.records[0].created) and first < (session.created or 0):
        session.elders = _elders(log.path, first, session.created or 0)
    return session


def _elders(path: Path, first: int, created: int) -> dict[str, set[int]]:
    """A fork's originals are only named. It keeps its copies, since its token ignores theirs."""
    found: dict[str, set[int]] = {}
    for other in _files(path.parent):
        if (time_of(_object(other), "created") or created) < created:
            opening = _files(path.parents[2] / "message" / other.stem)[:1]
            if opening and time_of(_object(opening[0]), "created") == first:
                found[other.stem] = set()
    return found


def _files(folder: Path) -> list[Path]:
    return sorted(Path(entry) for entry in entries(folder) if entry.name.endswith(".json"))


def _object(path: Path) -> Json:
    from memo_plugin.hosts.readers.jsonl import load_json

    return mapping(load_json(path))
