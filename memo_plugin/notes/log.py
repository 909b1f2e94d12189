"""``notes.jsonl``: an append-only log that a person can read and edit.

A line is a note, or an event that changes how earlier notes are seen. Replacing a note appends one
that names it.
"""

from collections.abc import Callable, Iterator, Sequence
from hashlib import blake2b
from typing import Literal

import msgspec

from memo_plugin.model import Json
from memo_plugin.text.redact import sanitize
from memo_plugin.text.times import parse_time

VERSION = 1
MAX_TEXT_CHARS = 4000
MAX_ITEMS, MAX_ITEM_CHARS = 20, 200
Kind = Literal["fact", "decision", "preference", "constraint", "rejected", "todo", "handoff"]


class Note(msgspec.Struct, kw_only=True, omit_defaults=True):
    """One statement that a person or an agent saved."""

    v: int
    id: str
    time: int
    #: ``None`` makes it global.
    project: str | None
    #: Empty once erased. The line stays, so that the note it replaced does not come back.
    text: str
    tags: list[str]
    kind: str = "fact"
    replaces: str | None = None
    about: list[str] = []
    author: str | None = None
    session: str | None = None
    host: str | None = None
    #: A fingerprint of the code that each ``about`` named when the note was written.
    anchors: dict[str, str] = {}
    hidden: bool = False
    erased: bool = False
    #: The folder in which it was saved, unless that is the project's own.
    folder: str | None = None
    #: From this time on it is no longer current.
    expires: int | None = None
    #: Each is a type and another note's id, such as ``because:n0123456789``.
    links: list[str] = []
    #: The message that it came from, as ``SESSION:SEQ``.
    evidence: str | None = None
    #: What it replaces had been replaced meanwhile, and it stays current beside that other note.
    rival: bool = False
    #: The colleague who shared it. ``None`` for this home's own.
    member: str | None = None
    #: The team no longer has this colleague's note, so what it replaced is current again.
    withdrawn: bool = False


class _Line(msgspec.Struct):
    """A line as a person may write it."""

    v: int = VERSION
    text: str = ""
    id: str | int | None = None
    time: int | float | str | None = None
    project: str | None = None
    tags: list[str] | str | None = None
    kind: str | None = None
    replaces: str | None = None
    about: list[str] | str | None = None
    author: str | None = None
    session: str | None = None
    host: str | None = None
    anchors: dict[str, str] = {}
    hidden: bool = False
    erased: bool = False
    folder: str | None = None
    expires: int | float | str | None = None
    links: list[str] | str | None = None
    evidence: str | None = None
    rival: bool = False
    member: str | None = None
    withdrawn: bool = False
    #: Events: the id of a note to hide or to show, or projects' old and new paths.
    hide: str | None = None
    show: str | None = None
    moved: dict[str, str] = {}


class _Version(msgspec.Struct):
    v: int = VERSION


class Contents(msgspec.Struct):
    """What the log holds, with its events applied."""

    notes: dict[str, Note] = {}
    #: The id of the note on each line, by the line's number.
    ids: dict[int, str] = {}
    #: Line numbers. These lines stay in the file as they are.
    broken: list[int] = []
    newer: list[int] = []
    #: Whether each note that an event names, but that no earlier line here has, ends up hidden.
    hidden: dict[str, bool] = {}
    has_moves: bool = False
    #: An older Memo derived a missing id from the text. By those, today's.
    renamed: dict[str, str] = {}
    #: The time of the last note, and whether any note took the file's for want of another.
    time: int | None = None
    dated_by_file: bool = False


def listed(value: list[str] | str | None) -> list[str]:
    """Tags and the like, given as a list or with commas between them."""
    items = value.replace("，", ",").split(",") if isinstance(value, str) else value or []
    return list(dict.fromkeys(item.strip() for item in items if item.strip()))


def _derived_id(*parts: object) -> str:
    return "n" + blake2b(repr(parts).encode("utf-8", "replace"), digest_size=5).hexdigest()


def timed_id(note: Note, earlier: int = 0) -> str:
    """An id that tells nothing of the text. ``earlier`` notes have the same time and project."""
    return _derived_id(note.time, note.project, earlier)


def redacted(note: Note, patterns: Sequence[str]) -> Note:
    return msgspec.structs.replace(
        note,
        text=sanitize(note.text, patterns),
        tags=[sanitize(tag, patterns) for tag in note.tags],
        about=[sanitize(thing, patterns) for thing in note.about],
        anchors={sanitize(thing, patterns): mark for thing, mark in note.anchors.items()},
    )


def emptied(note: Note) -> Note:
    """All that stays of an erased note: its place in a trail."""
    kept = {
        name: getattr(note, name)
        for name in ("v", "id", "time", "replaces", "rival", "member", "withdrawn")
    }
    return Note(project=None, text="", tags=[], erased=True, **kept)


def _note(line: _Line, fallback_time: int) -> Note:
    if not line.text.strip() and not line.erased:
        raise ValueError("a note needs text")
    copied = ("replaces", "author", "session", "host", "anchors", "hidden", "erased", "folder")
    return Note(
        v=VERSION,
        # From the redacted text, or an export would confirm a guess at what was taken out.
        id=str(line.id or _derived_id(line.time, line.project, sanitize(line.text))),
        time=fallback_time if line.time is None else parse_time(line.time),
        project=line.project or None,
        text=line.text,
        tags=listed(line.tags),
        kind=(line.kind or "fact").lower(),
        about=listed(line.about),
        expires=None if line.expires in (None, "") else parse_time(line.expires or 0),
        links=listed(line.links),
        evidence=line.evidence or None,
        rival=line.rival,
        member=line.member,
        withdrawn=line.withdrawn,
        **{name: getattr(line, name) for name in copied},
    )


def lines(data: bytes, first: int = 1) -> Iterator[tuple[int, bytes]]:
    for number, raw in enumerate(data.split(b"\n"), first):
        if raw := raw.removeprefix(b"\xef\xbb\xbf").strip():
            yield number, raw


def parse(
    data: bytes,
    modified: int,
    first_line: int = 1,
    time: int | None = None,
    *,
    by_time: bool = False,
) -> Contents:
    """A line without a time takes that of the note before it, else the file's.

    ``by_time`` names a line without an id by its time. That suits a log that only a program
    writes, whereas a person copies lines, times and all.
    """
    contents, timed = Contents(time=time), dict[tuple[int, str | None], list[str]]()
    for number, raw in lines(data, first_line):
        try:
            if msgspec.json.decode(raw, type=_Version).v > VERSION:
                contents.newer.append(number)
                continue
            line = msgspec.json.decode(raw, type=_Line)
            if line.hide or line.show or line.moved:
                _apply(line, contents)
                continue
            note = _note(line, modified if contents.time is None else contents.time)
        except (ValueError, msgspec.DecodeError, RecursionError):
            contents.broken.append(number)
            continue
        contents.dated_by_file |= line.time is None and contents.time is None
        if by_time and not line.id and isinstance(line.time, int):
            texts = timed.setdefault((note.time, note.project), [])
            texts += [] if note.text in texts else [note.text]
            contents.renamed[note.id] = timed_id(note, texts.index(note.text))
            note.id = contents.renamed[note.id]
        contents.time, first = note.time, contents.notes.get(note.id)
        if first and first.text != note.text:  # a line copied by hand, and then edited
            text = sanitize(note.text)
            note.id = _derived_id(note.id, text, *([number] if text != note.text else []))
        elif not line.id and (former := _derived_id(line.time, line.project, line.text)) != note.id:
            contents.renamed[former] = note.id
        note.replaces = contents.renamed.get(note.replaces or "", note.replaces)
        contents.notes.setdefault(note.id, note)
        contents.ids[number] = note.id
    return contents


def _apply(event: _Line, contents: Contents) -> None:
    name = event.hide or event.show or ""
    name = contents.renamed.get(name, name)
    if target := contents.notes.get(name):
        target.hidden = event.hide is not None
    elif name:
        contents.hidden[name] = event.hide is not None
    if event.moved:
        contents.has_moves = True
        for note in contents.notes.values():
            old = note.project or ""
            if old in event.moved:
                note.project = event.moved[old]
                if note.folder and note.folder.startswith(old):
                    note.folder = note.project + note.folder.removeprefix(old)


def without_moves(raw: bytes, is_erased: Callable[[str], bool]) -> bytes:
    """A line without the moves that lead into an erased project. Any other line stays as it is."""
    try:
        line = msgspec.json.decode(raw, type=_Line)
    except (ValueError, msgspec.DecodeError, RecursionError):
        return raw
    kept = {old: new for old, new in line.moved.items() if not is_erased(new)}
    if kept == line.moved:
        return raw
    return encode({"v": line.v, "time": line.time, "moved": kept}).strip() if kept else b""


def encode(record: Note | Json) -> bytes:
    return msgspec.json.encode(record) + b"\n"
