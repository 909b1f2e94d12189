"""An export: JSON Lines that restore a home elsewhere, with its ids, trails and what is hidden.

After a header come the lines of each kind of memory, which are told apart by their ``type``.
"""

import re
from collections.abc import Iterator
from functools import reduce
from operator import or_
from pathlib import Path
from typing import BinaryIO

import msgspec

from memo_plugin.context import Context
from memo_plugin.errors import Unavailable
from memo_plugin.model import MAX_LINE_BYTES, Json, Progress
from memo_plugin.privacy.erasure import memories

VERSION = 2
_BOM = b"\xef\xbb\xbf"
_LISTED_ERRORS = 100
_UNSAFE = re.compile("[\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")


class _Header(msgspec.Struct, tag="memo-export"):
    v: int = VERSION


def export(context: Context, file: BinaryIO) -> Json:
    """Returns how many things of each kind were written."""
    counts: Json = {}
    file.write(msgspec.json.encode(_Header()) + b"\n")
    for memory in memories(context):
        for line in memory.export(counts):
            file.write(_escaped(msgspec.json.encode(line)) + b"\n")
    return counts


def _escaped(line: bytes) -> bytes:
    """An export is often printed, and JSON leaves in characters that command a terminal."""
    if line.isascii() and b"\x7f" not in line:
        return line
    return _UNSAFE.sub(lambda unsafe: f"\\u{ord(unsafe[0]):04x}", line.decode()).encode()


def is_export(path: Path) -> bool:
    try:
        if not path.is_file():  # looking into a pipe would use it up
            return False
        with path.open("rb") as file:
            first = file.read(4096).removeprefix(_BOM).lstrip().partition(b"\n")[0]
        header = msgspec.json.decode(first, type=dict)
    except (OSError, ValueError, msgspec.DecodeError):
        return False
    if header.get("type") != "memo-export":
        return False
    if header.get("v", VERSION) not in range(VERSION + 1):
        raise Unavailable(
            f"{path} was exported by a newer Memo.", culprit=path, hint="Upgrade Memo to import it."
        )
    return True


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


def restore(context: Context, path: Path, progress: Progress | None) -> Json:
    """Add what is new in an export. The reply is that of any import."""
    offered = (memory.restorer(context.settings) for memory in reversed(memories(context)))
    restorers = [restorer for restorer in offered if restorer]
    by_record = {record: restorer for restorer in restorers for record in restorer.records}
    decode, bad = msgspec.json.Decoder(reduce(or_, by_record, _Header)).decode, []
    for number, line in _lines(path, progress):
        try:
            record = decode(line)
            if not isinstance(record, _Header):
                by_record[type(record)].take(record)
        except (ValueError, msgspec.DecodeError, RecursionError):
            bad.append(number)
    reply: Json = {}
    for restorer in restorers:
        reply |= restorer.finish()
    errors = [f"line {number}: not a record of a Memo export" for number in bad[:_LISTED_ERRORS]]
    return reply | {"bad": len(bad), "errors": errors}
