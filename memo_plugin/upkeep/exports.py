"""An export: JSON Lines that restore a home elsewhere, with its ids, trails and what is hidden.

After a header, each line is a session, one of that session's messages, or a note.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import msgspec

from memo_plugin.errors import MemoError
from memo_plugin.model import MAX_LINE_BYTES, Json, Message, Progress, Role, Transcript
from memo_plugin.notes import log
from memo_plugin.recall.context import Context
from memo_plugin.sessions.importer import Import
from memo_plugin.sessions.intake import Arrival, Original
from memo_plugin.store.archive import KEY_BYTES, ROLES, Reader, Session

VERSION = 1
_BOM = b"\xef\xbb\xbf"
_STRETCH = 200


class _Header(msgspec.Struct, tag="memo-export"):
    v: int = VERSION


class _Session(msgspec.Struct, tag="session", omit_defaults=True, rename="camel"):
    session_id: str
    source: str
    session: str
    title: str | None = None
    cwd: str | None = None
    project: str | None = None
    parent: str | None = None
    created: int | None = None
    compacted: int | None = None
    hidden: bool = False
    vanished: bool = False
    files: list[str] = []


class _Message(msgspec.Struct, tag="message"):
    source: str
    session: str
    seq: int
    role: Role
    time: int
    text: str
    #: By this the message is known when its host's log is read as well.
    key: str


class _Note(log.Note, tag="note", kw_only=True):
    pass


_decoder = msgspec.json.Decoder(_Header | _Session | _Message | _Note)


def _session_lines(reader: Reader, one: Session, files: list[str]) -> Iterator[msgspec.Struct]:
    described = (one.title, one.cwd, one.project, one.parent, one.created, one.compacted)
    yield _Session(
        one.id, one.source, one.key, *described, bool(one.hidden), bool(one.vanished), files
    )
    for key, said in reader.keyed_messages(one.number):
        role: Role = ROLES[said.kind]  # type: ignore[assignment]
        yield _Message(one.source, one.key, said.seq, role, said.time, said.text, key.hex())


def export(context: Context, file: BinaryIO) -> Json:
    notes = context.notebook.read().all
    file.write(msgspec.json.encode(_Header()) + b"\n")
    for note in notes:
        file.write(log.encode(_Note(**msgspec.structs.asdict(note))))
    with context.history.archive.reading() as reader:
        sessions, edited = reader.sessions("messages > 0"), dict[int, list[str]]()
        for path, number in reader.execute("SELECT path, session FROM edits"):
            edited.setdefault(number, []).append(path)
        for session in sessions:
            for line in _session_lines(reader, session, edited.get(session.number, [])):
                file.write(msgspec.json.encode(line) + b"\n")
    messages = sum(session.messages for session in sessions)
    kept = sum(not note.erased for note in notes)
    return {"sessions": len(sessions), "messages": messages, "notes": kept}


def is_export(path: Path) -> bool:
    try:
        if not path.is_file():  # looking into a pipe would use it up
            return False
        with path.open("rb") as file:
            first = file.read(4096).removeprefix(_BOM).lstrip().partition(b"\n")[0]
        header = _decoder.decode(first)
    except (OSError, ValueError, msgspec.DecodeError):
        return False
    if isinstance(header, _Header) and header.v > VERSION:
        raise MemoError(f"{path} was exported by a newer Memo. Upgrade Memo to import it.")
    return isinstance(header, _Header)


def _lines(path: Path, progress: Progress | None) -> Iterator[tuple[int, bytes]]:
    size, number = path.stat().st_size, 0
    with path.open("rb") as file:
        while line := file.readline(MAX_LINE_BYTES):
            number, rest = number + 1, line
            while rest and not rest.endswith(b"\n"):  # too long; what was read will not parse
                rest = file.readline(2**20)
            if progress and number % 1000 == 0:
                progress(file.tell(), size)
            if line := line.removeprefix(_BOM).strip():
                yield number, line


class Restore:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._import = Import(context.history, context.settings)
        self._sessions: dict[tuple[str, str], _Session] = {}
        self._pending: list[_Message] = []

    def run(self, path: Path, progress: Progress | None) -> Json:
        notes = []
        for number, line in _lines(path, progress):
            try:
                record = _decoder.decode(line)
                if isinstance(record, _Message):
                    self._take(record)
                elif isinstance(record, _Session):
                    self._sessions[record.source, record.session] = record
                elif isinstance(record, _Note):
                    notes.append(log.Note(**msgspec.structs.asdict(record)))
            except (ValueError, msgspec.DecodeError, RecursionError):
                self._import.refuse(number, "not a record of a Memo export")
        self._flush()
        context = self._context
        notes = [note for note in notes if not context.excludes(note.project)]
        added = context.notebook.merge(notes, context.settings.redact_patterns)
        return self._import.finish() | {"notes": added}

    def _take(self, message: _Message) -> None:
        if len(bytes.fromhex(message.key)) != KEY_BYTES or not 0 <= message.seq < 2**30:
            raise ValueError("its key or seq is out of range")
        last = self._pending[-1] if self._pending else message
        if (last.source, last.session) != (message.source, message.session):
            self._flush()
        self._pending.append(message)
        if len(self._pending) >= _STRETCH:
            self._flush()

    def _flush(self) -> None:
        said, self._pending = self._pending, []
        if not said:
            return
        name = said[0].source, said[0].session
        one = self._sessions.get(name) or _Session(name[1], *name)
        transcript = Transcript(
            session=one.session,
            messages=[Message(role=line.role, text=line.text, time=line.time) for line in said],
            **{field: getattr(one, field) for field in ("title", "cwd", "parent", "files")},
            created=one.created,
            compacted=one.compacted,
        )
        seqs = [line.seq for line in said]
        original = Original(one.session_id, one.project, one.hidden, one.vanished, seqs)
        keys = [bytes.fromhex(line.key) for line in said]
        patterns = self._context.settings.redact_patterns
        self._import.add(Arrival(one.source, transcript, keys, patterns, original=original))
