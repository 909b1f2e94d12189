"""The DeepSeek Harness's logs on disk: ``sessions/<project>/<id>/session[.vN].jsonl[.zstd]``."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from memo_plugin.errors import Damaged
from memo_plugin.hosts.dsh.reader import transcripts
from memo_plugin.hosts.readers.conversation import bookmarked
from memo_plugin.hosts.readers.folders import is_folder, leads_nowhere
from memo_plugin.hosts.readers.jsonl import Lines, first_row
from memo_plugin.model import Json, Log, Transcript

FOLDER = "~/.dsh"
_NAME = re.compile(r"session(?:\.v(\d+))?\.jsonl(?:\.zstd)?")
_NEWEST_FORMAT = 4


def home() -> Path:
    """The folder that the host would use if it were started now."""
    return Path(os.environ.get("DSH_HOME", "").strip() or FOLDER).expanduser().absolute()


def logs(folder: Path) -> list[Log]:
    """List the sessions without opening a file. A log's key is its session's id."""
    found: dict[str, Log] = {}
    for project in _folders(folder / "sessions"):
        with suppress(FileNotFoundError):  # deleted while we list
            for session in _folders(project):
                log = log_in(session)
                if log and log.modified >= found.get(log.key, log).modified:
                    found[log.key] = log
    return list(found.values())


def log_in(session: str | Path) -> Log | None:
    """The log in a session's folder. Migration leaves older formats beside it."""
    try:
        names = [name for name in os.listdir(session) if _NAME.fullmatch(name)]
        if not names:
            return None
        name = max(names, key=lambda name: (format_of(name), name))
        path = os.path.join(session, name)
        stat = os.stat(path)
    except PermissionError:
        # Listed all the same, so that it is reported alone and its session is not hidden.
        return Log(key=_session_id(session), token="denied", path=Path(session, "session.jsonl"))
    except OSError as error:
        if leads_nowhere(error):
            return None
        raise
    return Log(
        key=_session_id(session),
        session=_session_id(session),
        token=f"{format_of(name)}:{stat.st_size}:{stat.st_mtime_ns}",
        modified=stat.st_mtime_ns // 1_000_000,
        path=Path(path),
    )


def format_of(name: str) -> int:
    found = _NAME.fullmatch(name)
    return int(found[1] or 0) if found else 0


def resume(cursor: Json, version: int) -> Json:
    """Migration renumbers events, so a cursor holds for one format only."""
    return cursor if cursor.get("format") == version else {"format": version}


def read(
    log: Log, cursor: Json, through: Callable[[Iterable[Json]], Iterable[Json]] = iter
) -> Iterator[Transcript]:
    """Read on from the cursor's byte offset. The rows pass ``through`` a caller's observer.

    Other routes move only its ``seq``. What they have read is read again, and known by its ids.
    """
    path = log.path
    if path is None or not path.stat().st_size:
        return
    cursor = resume(cursor, format_of(path.name))
    header = _header(path) or _guess_header(log.key, path)
    if cursor.get("inherited") is None:
        cursor = cursor | {"inherited": _inherited(header, path)}
    with Lines(path, cursor.get("place")) as lines:
        read = transcripts(header, through(lines), cursor, partial(event_at, path))
        for transcript in bookmarked(read, lines, cursor):
            # A newer format is tried, but finding nothing in it does not show that it is empty.
            transcript.blank &= cursor["format"] <= _NEWEST_FORMAT
            yield transcript


def event_at(path: Path | None, seq: int, offset: int) -> Json | None:
    """An event that is likely to follow the offset, and may not have been saved yet."""
    if path is None:
        return None
    for start in dict.fromkeys((offset, 0)):
        with suppress(OSError), Lines(path, {"offset": start}) as lines:
            events = (row for row in lines if isinstance(row.get("seq"), int))
            event = next((row for row in events if row["seq"] >= seq), None)
            if event and event["seq"] == seq:
                return event
    return None


def _folders(parent: str | Path) -> list[str]:
    with os.scandir(parent) as entries:
        return [entry.path for entry in entries if is_folder(entry)]


def _session_id(folder: str | Path) -> str:
    """The host writes each unsafe UTF-16 unit of an id as ``~XXXX``."""
    name = os.path.basename(folder)
    if "~" not in name and name.isascii():
        return name
    units = re.sub(r"~([0-9A-F]{4})", lambda found: chr(int(found[1], 16)), name)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _header(path: Path) -> Json | None:
    row = first_row(path)
    return row if row.get("type") == "session" and isinstance(row.get("id"), str) else None


def _guess_header(session: str, path: Path) -> Json:
    """Borrow a neighbour's folder, since a session without one would show in no project."""
    with Lines(path) as lines:
        readable = any("seq" in row for row in lines)
    if readable:
        for folder in _folders(path.parent.parent):
            with suppress(OSError):
                if (log := log_in(folder)) and log.path and (header := _header(log.path)):
                    return {"id": session, "cwd": header.get("cwd"), "isSeeded": True}
    raise Damaged("it does not begin with a session header", culprit=path)


def _inherited(header: Json, path: Path) -> int | None:
    """How many events a fork copied. Of several ends of a seed, the last is its own."""
    if isinstance(length := header.get("seedLength"), int):
        return length
    if not header.get("isSeeded"):
        return 0
    count = None
    with Lines(path) as lines:
        for row in lines:
            match row:
                case {"type": "session/end-seed", "seq": int(seq), "data": {"inherited": True}}:
                    count = seq
    return count
