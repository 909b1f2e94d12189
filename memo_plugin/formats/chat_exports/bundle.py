"""Streams the conversations of a data export, be it a zip file, its folder or one JSON file."""

import codecs
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from memo_plugin.errors import MemoError
from memo_plugin.formats.jsonl import mend
from memo_plugin.model import Progress

#: One conversation is held in memory at a time, so a larger one ends the import.
MAX_CONVERSATION_BYTES = 256 * 2**20
#: This much of a file's start shows what it is.
HEAD_BYTES = 2**20

_PART = re.compile(r"(?i)conversations(?:-\d+)?\.json")
_LIST = re.compile(r"\s*\[\s*\{")
_FIELD = re.compile(r'"(?:mapping|chat_messages)"\s*:')
_AGAIN = "Download the export again; what was imported from it stays, and will not be doubled."


def is_zip(head: bytes) -> bool:
    return head.startswith(b"PK\x03\x04")


def is_list(head: bytes) -> bool:
    """Whether a file's start is that of a list of conversations."""
    text = head.decode(json.detect_encoding(head), "replace")
    return bool(_LIST.match(text) and _FIELD.search(text))


def parts_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if _PART.fullmatch(path.name))


def in_zip(path: Path, file: IO[bytes], progress: Progress | None) -> Iterator[Any]:
    if not file.seekable():
        raise MemoError("A zip file cannot be read from a pipe. Name the file itself.")
    try:
        with zipfile.ZipFile(file) as archive:
            parts = [one for one in archive.infolist() if _PART.fullmatch(Path(one.filename).name)]
            if not parts:
                raise MemoError(
                    f"{path} has no conversations.json. Name a data export of ChatGPT or Claude.ai."
                )
            if any(part.flag_bits & 1 for part in parts):
                raise MemoError(f"{path} is encrypted. Unpack it, and name its folder.")
            for part in sorted(parts, key=lambda part: part.filename):
                with archive.open(part) as inner:
                    yield from in_list(path, inner, inner.peek(4), part.file_size, progress)  # type: ignore[attr-defined]
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError):
        raise MemoError(f"{path} is a damaged or unfinished zip file. {_AGAIN}") from None


def in_list(
    path: Path, file: IO[bytes], head: bytes, size: int, progress: Progress | None
) -> Iterator[Any]:
    import ijson

    stream = _Metered(
        path, codecs.EncodedFile(file, "utf-8", json.detect_encoding(head), "replace")
    )
    try:
        for conversation in ijson.items(stream, "item", use_float=True):
            stream.begun = stream.done
            if progress and size:
                progress(min(stream.done, size), size)
            yield conversation
    except (ijson.JSONError, UnicodeError):
        raise MemoError(
            f"{path} is cut short or damaged near byte {stream.done:,}. {_AGAIN}"
        ) from None


class _Metered:
    """This counts the bytes that are read, so that no one conversation can fill the memory."""

    def __init__(self, path: Path, file: codecs.StreamRecoder) -> None:
        self._path, self._file = path, file
        self.done = self.begun = 0

    def read(self, count: int) -> bytes:
        data = bytearray(self._next(count) if count else b"")
        # An escaped pair of surrogates has twelve bytes, and must be seen whole to be left alone.
        while b"\\" in data[-12:] and (more := self._next(64)):
            data += more
        return mend(bytes(data))

    def _next(self, count: int) -> bytes:
        data = self._file.read(count)
        self.done += len(data)
        if self.done - self.begun > MAX_CONVERSATION_BYTES:
            most = MAX_CONVERSATION_BYTES // 2**20
            raise MemoError(f"{self._path} has a conversation of over {most} MiB. Remove that one.")
        return data
