"""The body of a session's item: some rows, as compressed MessagePack.

Decoding checks every type, range, size and path, since any member may have written the bytes.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Annotated

import msgspec
import zstandard
from msgspec import Meta, Struct

from memo_plugin.model import TIMES, Role
from memo_plugin.store.action_table import Kind
from memo_plugin.store.records import KEY_BYTES
from memo_plugin.team.records import MAX_BODY_BYTES, MAX_KEY_CHARS
from memo_plugin.text.fingerprints import BYTES

VERSION = 1
#: Even at four bytes a character, a message of this length fits in one part.
MAX_TEXT_CHARS = 900_000
MAX_DEED_CHARS, MAX_NAME_CHARS = 10_000, 1000
MAX_FINGERPRINTS_BYTES = 50_000 * BYTES
MAX_ROWS = 1000
_USUAL_BYTES = 2**20
_NOT_RELATIVE = re.compile(r"^/|^[A-Za-z]:|[\\\x00-\x1f]|(^|/)\.\.(/|$)")

_Time = Annotated[int, Meta(ge=TIMES.start, lt=TIMES.stop)]
_Name = Annotated[str, Meta(max_length=MAX_NAME_CHARS)]
_Short = Annotated[str, Meta(max_length=MAX_DEED_CHARS)]
_Traces = Annotated[bytes, Meta(max_length=MAX_FINGERPRINTS_BYTES)]


class Refused(ValueError):
    """A body cannot be taken. The message gives the reason, and quotes nothing of the body."""


class Said(Struct, tag=0, array_like=True, gc=False):
    """A message. Its key stays home, since that may be a hash of its text before redaction."""

    seq: Annotated[int, Meta(ge=0, lt=2**30)]
    role: Role
    time: _Time
    text: Annotated[str, Meta(max_length=MAX_TEXT_CHARS)]
    #: Like every path here, it is relative to the project. The project's own folder is "".
    folder: _Name
    branch: _Name | None
    rewound: bool


class SharedAction(Struct, tag=1, array_like=True, gc=False):
    """An action, with the fields of a stored one."""

    key: Annotated[bytes, Meta(min_length=KEY_BYTES, max_length=KEY_BYTES)]
    kind: Kind
    time: _Time
    text: _Short
    folder: _Name
    branch: _Name | None
    exit: Annotated[int, Meta(gt=-(2**32), lt=2**32)] | None
    masked: bool
    failure: _Short
    hash: Annotated[str, Meta(pattern=r"^[0-9a-fA-F]{0,64}\Z")]
    added: _Traces
    removed: _Traces
    names: _Traces


class Edited(Struct, tag=2, array_like=True):
    """A file that the session edited."""

    path: _Name


class Titled(Struct, tag=3, array_like=True):
    """The session's title."""

    title: _Name


Row = Said | SharedAction | Edited | Titled


class Head(Struct, array_like=True):
    """What every part of a session repeats."""

    host: Annotated[str, Meta(pattern=r"^[^\x00-\x1f\x7f-\x9f]{1,100}\Z")]
    #: The key of the session that spawned it.
    parent: Annotated[str, Meta(max_length=MAX_KEY_CHARS)] | None
    #: A part of another edition replaces all that is stored, even if the withdrawal was missed.
    edition: Annotated[int, Meta(ge=0)]


class Part(Struct):
    """One item's body."""

    v: int
    head: Head
    rows: Annotated[list[Row], Meta(max_length=MAX_ROWS)]


class _Versioned(Struct):
    v: int


def is_relative(path: str) -> bool:
    """Whether a path stays inside the project on every system."""
    return len(path) <= MAX_NAME_CHARS and not _NOT_RELATIVE.search(path)


def packed(head: Head, rows: Iterable[bytes]) -> Iterator[bytes]:
    """The bodies that hold some encoded rows."""
    held: list[msgspec.Raw] = []
    size = 0
    for row in rows:
        if held and (size + len(row) > _USUAL_BYTES or len(held) == MAX_ROWS):
            yield _body(head, held)
            held, size = [], 0
        held.append(msgspec.Raw(row))
        size += len(row)
    if held:
        yield _body(head, held)


def _body(head: Head, rows: list[msgspec.Raw]) -> bytes:
    return zstandard.compress(msgspec.msgpack.encode({"v": VERSION, "head": head, "rows": rows}))


def unpacked(body: bytes) -> Part:
    try:
        # The decompressor holds a frame to the size that it declares.
        if not 0 <= zstandard.frame_content_size(body) <= MAX_BODY_BYTES:
            raise Refused("it is too large")
        data = zstandard.decompress(body)
        if msgspec.msgpack.decode(data, type=_Versioned).v > VERSION:
            raise Refused("it was written by a newer Memo")
        part = msgspec.msgpack.decode(data, type=Part)
    except (zstandard.ZstdError, msgspec.DecodeError, UnicodeError, RecursionError):
        raise Refused("it is malformed, or past a limit") from None
    actions = [row for row in part.rows if isinstance(row, SharedAction)]
    if any(len(one) % BYTES for row in actions for one in (row.added, row.removed, row.names)):
        raise Refused("it is malformed, or past a limit")
    paths = {
        row.path if isinstance(row, Edited) else getattr(row, "folder", "") for row in part.rows
    }
    paths.update(row.text for row in actions if row.kind == Kind.EDIT)
    if not all(map(is_relative, paths)):
        raise Refused("a path leads out of the project")
    return part
