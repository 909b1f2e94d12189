"""Import files: JSON Lines, one message a line, or a chat service's data export."""

import io
import json
import os
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from memo_plugin.errors import Invalid, NotFound, Unavailable
from memo_plugin.model import (
    MAX_LINE_BYTES,
    MAX_MESSAGE_CHARS,
    TIMES,
    Json,
    Message,
    Progress,
    Role,
)
from memo_plugin.sessions.ingest import chat_exports, chat_trees
from memo_plugin.text.patterns import lazy
from memo_plugin.text.times import parse_time

#: Ids, folders and titles are repeated in replies, so they must stay small.
MAX_FIELD_CHARS = 4096
PEEK_BYTES = 4096

_EXAMPLE = '{"session": "s1", "role": "user", "text": "..."}'
# A file whose first lines hold no JSON object at all is in some other format.
_PROBE_LINES = 1000
_PROGRESS_LINES = 2048
_ROLES: dict[str, Role] = {
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "ai": "assistant",
    "summary": "summary",
    "command": "command",
}
_NOT_CONVERSATION = ("system", "developer", "tool", "function")
_SURROGATE = lazy("[\ud800-\udfff]")


class Row(Struct):
    """A message, with what its line says about its session."""

    session: str
    message: Message
    source: str | None = None
    cwd: str | None = None
    title: str | None = None
    #: The next row is of the same conversation, and must be stored along with this one.
    more: bool = False


class LeftOut(Struct):
    """How many things of each kind a data export has that are not stored."""

    counts: Counter[str]


class Bad(Struct):
    """This reports a line that was left out. The reason holds none of its text."""

    line: int
    reason: str
    #: In a data export, what is left out is a conversation.
    unit: str = "line"


class _Line(Struct, forbid_unknown_fields=True, gc=False):
    """A line's fields. Unknown ones take the slow path, since they may be ours in capitals."""

    session: str
    role: str
    text: str
    time: str | int | float | None = None
    id: str | None = None
    source: str | None = None
    cwd: str | None = None
    title: str | None = None


class _Refused(Exception):
    """The line is not a message."""


class _NoObject(_Refused):
    """The line is not even a JSON object."""


_decode_clean = msgspec.json.Decoder(_Line).decode


class _Replayed(io.RawIOBase):
    """A pipe whose start has been read, and is given again in one piece."""

    def __init__(self, pipe: io.BufferedReader) -> None:
        self._pipe, self._head = pipe, io.BytesIO(pipe.read(PEEK_BYTES))

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._pipe.fileno()

    def readinto(self, buffer: Any) -> int:
        return self._head.readinto(buffer) or self._pipe.readinto1(buffer)


@contextmanager
def opened(path: Path) -> Iterator[io.BufferedReader]:
    """``peek`` shows its first ``PEEK_BYTES``, also if it is a pipe that fills slowly."""
    with ExitStack() as stack:
        try:
            raw = stack.enter_context(open(path, "rb", buffering=0))
            file: io.BufferedReader = io.BufferedReader(raw, chat_exports.HEAD_BYTES)
            if not file.seekable():
                file = io.BufferedReader(_Replayed(file), chat_exports.HEAD_BYTES)
            file.peek()
        except FileNotFoundError:
            raise NotFound(f"{path} does not exist. Check the path.", culprit=path) from None
        except OSError as error:
            raise Unavailable(
                f"Cannot read {path}: {error.strerror}. Check the file.", culprit=path
            ) from None
        yield file


Item = Row | Bad | LeftOut


def read(path: Path, progress: Progress | None = None) -> Iterator[Item]:
    """Yield a row or a complaint for each line that is not blank. Progress counts bytes."""
    if os.path.isdir(path):
        yield from _exported(partial(_in_folder, path), progress, repeatable=True)
    else:
        with opened(path) as file:
            yield from in_file(path, file, progress)


def in_file(path: Path, file: io.BufferedReader, progress: Progress | None) -> Iterator[Item]:
    head = file.peek(chat_exports.HEAD_BYTES)
    if chat_exports.is_zip(head) or chat_exports.is_list(head):
        return _exported(partial(_in_part, path, file), progress, repeatable=file.seekable())
    chat_exports.refuse_manifest(path, head)
    return _rows(path, lines(file, progress))


def _in_folder(folder: Path, progress: Progress | None, left_out: Counter[str]) -> Iterator[Json]:
    if not (parts := chat_exports.parts_in(folder, left_out)):
        raise Invalid(f"{folder} is a folder. Name a JSON Lines file in it.", culprit=folder)
    for part in parts:
        with opened(part) as file:
            yield from _in_part(part, file, progress, left_out)


def _in_part(
    path: Path, file: io.BufferedReader, progress: Progress | None, left_out: Counter[str]
) -> Iterator[Json]:
    if file.seekable():
        file.seek(0)
    head = file.peek(4)
    if chat_exports.is_zip(head):
        return chat_exports.in_zip(path, file, progress, left_out)
    return chat_exports.in_list(path, file, head, os.fstat(file.fileno()).st_size, progress)


def _exported(
    conversations: Callable[[Progress | None, Counter[str]], Iterator[Json]],
    progress: Progress | None,
    *,
    repeatable: bool,
) -> Iterator[Item]:
    if repeatable:
        # Parsing costs little beside storing, and so an export that is refused adds nothing.
        deque(conversations(None, Counter()), maxlen=0)
    left_out = Counter[str]()
    for number, item in enumerate(conversations(progress, left_out), 1):
        try:
            source, said = chat_trees.read(item, left_out)
        except ValueError:
            yield Bad(number, "its shape is unknown; a newer Memo may read it", "conversation")
            continue
        for one in said.messages:
            yield Row(
                said.session, one, source, title=said.title, more=one is not said.messages[-1]
            )
    if counts := +left_out:
        yield LeftOut(counts)


def _rows(path: Path, found: Iterator[str | None]) -> Iterator[Row | Bad]:
    held: list[Bad] | None = []  # complaints wait until the file has proved to be JSON Lines
    for number, line in enumerate(found, 1):
        item: Row | Bad | None
        try:
            item = _parse(line)
        except _Refused as refusal:
            item = Bad(number, str(refusal))
            if held is not None and isinstance(refusal, _NoObject):
                held.append(item)
                opens_document = len(held) == 1 and (line or "").strip() in ("[", "[{", "{")
                if opens_document or len(held) == _PROBE_LINES:
                    break
                continue
        if item is not None:
            if held is not None:
                yield from held
                held = None
            yield item
    if held:
        raise Invalid(
            f"{path} is not JSON Lines (line {held[0].line}: {held[0].reason}). Write each "
            f"message on a line of its own, such as {_EXAMPLE}; `jq -c '.[]'` converts an array.",
            culprit=path,
        )


def lines(file: io.BufferedReader, progress: Progress | None) -> Iterator[str | None]:
    """Yield each line, or ``None`` for one that is too long to hold."""
    size = os.fstat(file.fileno()).st_size if file.seekable() else 0
    encoding = json.detect_encoding(file.peek(4))
    # Bytes that are not UTF-8 become surrogates, by which their line is later refused.
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    with io.TextIOWrapper(file, encoding, errors) as text:
        count = 0
        while line := text.readline(MAX_LINE_BYTES + 1):
            if len(line) > MAX_LINE_BYTES // 4 and _too_long(line):
                while line and not line.endswith("\n"):
                    line = text.readline(2**20)
                yield None
            else:
                yield line
            count += 1
            if progress and size and count % _PROGRESS_LINES == 0:
                progress(min(file.tell(), size), size)
    if progress and size:
        progress(size, size)


def _too_long(line: str) -> bool:
    size = len(line) if line.isascii() else len(line.encode(errors="replace"))
    if line.endswith("\n"):
        size -= 1
    return size > MAX_LINE_BYTES


def _parse(line: str | None) -> Row | None:
    if line is None:
        raise _NoObject(f"longer than {MAX_LINE_BYTES // 2**20} MiB; split the message")
    try:
        fields = _decode_clean(line)
    except (msgspec.DecodeError, UnicodeError):
        # Files that were joined with `cat` have a mark inside, and DOS ends one with Ctrl-Z.
        line = line.strip().strip("\ufeff\x1a\0").strip()
        if not line:
            return None
        fields = _loose(_object(line))
    return _row(fields)


def _object(line: str) -> Json:
    if not line.isascii() and _SURROGATE.search(line):
        raise _NoObject("not UTF-8; save the file as UTF-8")
    try:
        # Unlike the fast decoder, this one takes lone surrogates and raw tabs in strings.
        value = json.loads(line, strict=False)
    except json.JSONDecodeError as error:
        raise _NoObject(f"not valid JSON at column {error.colno}; mend or remove it") from None
    except (ValueError, RecursionError):
        raise _NoObject("a number is too long or the nesting too deep; remove it") from None
    if not isinstance(value, dict):
        raise _NoObject("not a JSON object; write one message a line")
    return value


def _loose(raw: Json) -> _Line:
    fields: Json = {}
    for key, value in raw.items():
        name = key.strip().lower()
        if name in _Line.__struct_fields__ and value is not None:
            if fields.get(name, value) != value:
                raise _Refused(f'"{name}" is given twice, in different letter case; keep one')
            fields[name] = value
    for name in ("session", "role", "text"):
        if name not in fields:
            raise _Refused(f'"{name}" is missing; a line needs "session", "role" and "text"')
    for name, value in fields.items():
        if name != "time":
            fields[name] = _string(name, value)
    return _Line(**fields)


def _string(name: str, value: object) -> str:
    if isinstance(value, str):
        return value if value.isascii() else _SURROGATE.sub("\ufffd", value)
    if name in ("session", "id", "title") and type(value) in (int, float):
        # A data frame writes 7 as 7.0 once its column has a gap.
        return str(value).removesuffix(".0")
    raise _Refused(f'"{name}" must be a string; put it in double quotes')


def _row(fields: _Line) -> Row:
    session = _field("session", fields.session)
    if session is None:
        raise _Refused('"session" is empty; give the id of the message\'s session')
    message = Message(
        role=_ROLES.get(fields.role) or _role(fields.role),
        text=_text(fields.text),
        time=_time(fields.time),
        id=_field("id", fields.id),
    )
    source, cwd = _field("source", fields.source), _field("cwd", fields.cwd)
    return Row(session, message, source, cwd, _field("title", fields.title))


def _field(name: str, value: str | None) -> str | None:
    if not value:
        return None
    if len(value) > MAX_FIELD_CHARS:
        raise _Refused(f'"{name}" is longer than {MAX_FIELD_CHARS:,} characters; shorten it')
    # No path or database key can hold a NUL.
    return value.replace("\0", "\ufffd").strip() or None


def _role(value: str) -> Role:
    name = value.strip().lower()
    if name in _NOT_CONVERSATION:
        raise _Refused(f'"role" is {name}, which is not conversation; remove the line')
    if name not in _ROLES:
        raise _Refused('"role" is unknown; use user, assistant, summary or command')
    return _ROLES[name]


def _text(value: str) -> str:
    if len(value) > MAX_MESSAGE_CHARS:
        raise _Refused(f'"text" is longer than {MAX_MESSAGE_CHARS:,} characters; split it')
    if not value or value.isspace():
        raise _Refused('"text" is empty; remove the line')
    return value.replace("\0", " ")


def _time(value: object) -> int | None:
    if value is None or (isinstance(value, str) and not value.strip()):
        return None
    try:
        if isinstance(value, str | int | float) and (time := parse_time(value)) in TIMES:
            return time
    except ValueError:
        pass
    raise _Refused(
        '"time" is not a time since 1970; '
        "write it as 2026-05-08T13:56:00Z, or as epoch seconds or milliseconds"
    )
