"""An export: JSON Lines that restore a home elsewhere, with its ids, trails and what is hidden.

After a header comes what was withheld, and then the lines of each kind of memory. They are told
apart by their ``type``.
"""

import io
import json
from functools import reduce
from itertools import chain
from operator import or_
from pathlib import Path
from typing import BinaryIO

import msgspec

from memo_plugin.context import Context
from memo_plugin.errors import Unavailable
from memo_plugin.model import Json, Progress
from memo_plugin.privacy import carrying
from memo_plugin.privacy.erasure import finish, memories
from memo_plugin.sessions.ingest import import_file
from memo_plugin.text import controls

VERSION = 3
_LISTED_ERRORS = 100


class _Header(msgspec.Struct, tag="memo-export"):
    v: int = VERSION


def export(context: Context, file: BinaryIO) -> Json:
    """Returns how many things of each kind were written."""
    finish(context)  # an erasure that was killed has left text that must not be carried on
    counts: Json = {}
    remembered = (line for memory in memories(context) for line in memory.export(counts))
    for line in chain([_Header()], carrying.lines(context), remembered):
        file.write(_escaped(msgspec.json.encode(line, order="deterministic")) + b"\n")
    return counts


def _escaped(line: bytes) -> bytes:
    """An export is often printed, and JSON leaves in characters that command a terminal."""
    if line.isascii() and b"\x7f" not in line:
        return line
    return controls.escaped(line.decode()).encode()


def is_export(path: Path, file: io.BufferedReader) -> bool:
    """It reads nothing off the file. PowerShell saves what a command prints as UTF-16."""
    head = file.peek()[: import_file.PEEK_BYTES]
    first = head.decode(json.detect_encoding(head), "replace").lstrip().partition("\n")[0]
    try:
        header = msgspec.json.decode(first, type=dict)
    except (ValueError, msgspec.DecodeError, RecursionError):
        return False
    if header.get("type") != "memo-export":
        return False
    if header.get("v", VERSION) not in range(VERSION + 1):
        raise Unavailable(
            f"{path} was exported by a newer Memo.", culprit=path, hint="Upgrade Memo to import it."
        )
    return True


def restore(context: Context, file: io.BufferedReader, progress: Progress | None) -> Json:
    """Add what is new in an export, and erase what it has erased. The reply is an import's."""
    carrier = carrying.Carrier(context)
    offered = (one.restorer(context.settings) for one in reversed(memories(context)))
    restorers = [restorer for restorer in offered if restorer]
    by_record = {record: restorer for restorer in restorers for record in restorer.records}
    decode = msgspec.json.Decoder(reduce(or_, by_record, _Header | carrying.Carried)).decode
    bad = []
    for number, line in enumerate(import_file.lines(file, progress), 1):
        if line is not None and not (line := line.strip().lstrip("\ufeff")):
            continue
        try:
            record = decode(line or "")
            if isinstance(record, carrying.Carried):
                carrier.take(record)
            elif not isinstance(record, _Header):
                carrier.apply()
                by_record[type(record)].take(record)
        except (ValueError, msgspec.DecodeError, RecursionError):
            bad.append(number)
    carrier.apply()
    reply: Json = {}
    for restorer in restorers:
        reply |= restorer.finish()
    errors = [f"line {number}: not a record of a Memo export" for number in bad[:_LISTED_ERRORS]]
    return reply | carrier.finish() | {"bad": len(bad), "errors": errors}
