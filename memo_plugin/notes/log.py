"""``notes.jsonl``: an append-only log that a person can read and edit."""

import os
from collections.abc import Iterator
from hashlib import blake2b
from pathlib import Path

import msgspec

from memo_plugin import files
from memo_plugin.model import Json
from memo_plugin.text.redact import storable
from memo_plugin.text.times import parse_time

VERSION = 1


class Note(msgspec.Struct, kw_only=True, omit_defaults=True):
    v: int
    id: str
    time: int
    #: ``None`` makes it global.
    project: str | None
    text: str
    tags: list[str]


class _Line(msgspec.Struct):
    """A line as a person may write it."""

    text: str
    id: str | int | None = None
    time: int | float | str | None = None
    project: str | None = None
    tags: list[str] | str | None = None


class _Version(msgspec.Struct):
    v: int = VERSION


class Contents(msgspec.Struct):
    notes: list[Note] = []
    #: Line numbers. These lines stay in the file as they are.
    broken: list[int] = []
    newer: list[int] = []


def listed(value: list[str] | str | None) -> list[str]:
    """Tags and the like, given as a list or with commas between them."""
    items = value.replace("，", ",").split(",") if isinstance(value, str) else value or []
    return list(dict.fromkeys(item.strip() for item in items if item.strip()))


def derived_id(*parts: object) -> str:
    return "n" + blake2b(repr(parts).encode("utf-8", "replace"), digest_size=5).hexdigest()


def _note(raw: bytes, fallback_time: int) -> Note:
    line = msgspec.json.decode(raw, type=_Line)
    if not line.text.strip():
        raise ValueError("a note needs text")
    return Note(
        v=VERSION,
        id=str(line.id or derived_id(line.time, line.project, line.text)),
        time=fallback_time if line.time is None else parse_time(line.time),
        project=line.project or None,
        text=storable(line.text),
        tags=[storable(tag) for tag in listed(line.tags)],
    )


def lines(data: bytes) -> Iterator[tuple[int, bytes]]:
    for number, raw in enumerate(data.split(b"\n"), 1):
        if raw := raw.removeprefix(b"\xef\xbb\xbf").strip():
            yield number, raw


def parse(data: bytes, modified: int) -> Contents:
    """A line without a time takes that of the line before it, else the file's."""
    contents, ids, time = Contents(), set(), modified
    for number, raw in lines(data):
        try:
            if msgspec.json.decode(raw, type=_Version).v > VERSION:
                contents.newer.append(number)
                continue
            note = _note(raw, time)
        except (ValueError, msgspec.DecodeError, RecursionError):
            contents.broken.append(number)
            continue
        time = note.time
        if note.id in ids:  # a line copied by hand, and then edited
            note.id = derived_id(note.id, note.text)
        if note.id not in ids:
            ids.add(note.id)
            contents.notes.append(note)
    return contents


def append(path: Path, records: list[Note] | list[Json]) -> None:
    """On disk when this returns. The caller holds the lock."""
    data = b"".join(msgspec.json.encode(record) + b"\n" for record in records)
    with open(path, "a+b", buffering=0, opener=files.private) as file:
        size = file.seek(0, os.SEEK_END)
        if size:
            file.seek(size - 1)
            data = data if file.read(1) == b"\n" else b"\n" + data
        try:
            while data:
                data = data[file.write(data) :]
            os.fsync(file.fileno())
        except OSError:
            file.truncate(size)  # a full disk must not leave half a line
            raise
    if not size:
        files.sync_folder(path.parent)
