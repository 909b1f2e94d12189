"""The files of ChatGPT's and Claude.ai's data exports: a zip file, its folder or one JSON file."""

import codecs
import json
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import IO, Any

from memo_plugin.errors import Invalid, TooLarge
from memo_plugin.hosts.readers.jsonl import mend
from memo_plugin.model import Progress
from memo_plugin.text.patterns import lazy

#: One conversation is held in memory at a time, so a larger one is refused.
MAX_CONVERSATION_BYTES = 256 * 2**20
#: This much of a file's start shows what it is.
HEAD_BYTES = 2**20

_PART = lazy(r"(?i)conversations(?:-\d+)?\.json")
#: OpenAI's Privacy Portal and Claude.ai hand out several zip files, and name these ones so.
_PACKED = lazy(r"(?i)conversations[-_].*\.zip")
_UNPACKED = lazy(r"(?i)conversations[-_].*|User Online Activity")
#: Claude.ai's other files that hold what a person or the model wrote.
_BESIDE = lazy(r"(?i)(projects|memories)(?:-\d+)?\.(?:json|zip)")
_LIST = lazy(r"\s*\[\s*\{")
_EMPTY = lazy(r"\s*\[\s*\]\s*")
_FIELD = lazy(r'"(?:mapping|chat_messages)"\s*:')
_MANIFEST = lazy(r"(?i)manifest-.*\.json")
_AGAIN = "Download the export again. Nothing that is already stored will be doubled."
_UNPACK = "Unpack it, and name its folder."


def is_zip(head: bytes) -> bool:
    return head.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def is_list(head: bytes) -> bool:
    """Whether a file's start is that of a list of conversations."""
    text = head.decode(json.detect_encoding(head), "replace")
    return bool((_LIST.match(text) and _FIELD.search(text)) or _EMPTY.fullmatch(text))


def refuse_manifest(path: Path, head: bytes) -> None:
    if _MANIFEST.fullmatch(path.name) and b"https:" in head and b'"role"' not in head:
        raise Invalid(
            f"{path} only lists the downloads of a Claude.ai export.",
            culprit=path,
            hint="Download conversations-000.zip from its link, and name that file.",
        )


def parts_in(folder: Path, left_out: Counter[str]) -> list[Path]:
    """The files that hold an unpacked export's conversations."""
    parts = []
    for path in sorted(folder.iterdir()):
        if _PART.fullmatch(path.name) or _PACKED.fullmatch(path.name):
            parts.append(path)
        elif _UNPACKED.fullmatch(path.name) and path.is_dir() and not path.is_symlink():
            parts += parts_in(path, left_out)
        else:
            _count_beside(path.name, left_out)
    return parts


def _count_beside(name: str, left_out: Counter[str]) -> None:
    if found := _BESIDE.fullmatch(name):
        left_out[f"file of {found[1].lower()}"] += 1


def in_zip(
    path: Path, file: IO[bytes], progress: Progress | None, left_out: Counter[str]
) -> Iterator[Any]:
    if not file.seekable():
        raise Invalid("A zip file cannot be read from a pipe. Name the file itself.", culprit=path)
    # One of several may hold only the pictures.
    found = bool(_PACKED.fullmatch(path.name))
    try:
        for part, size in _members(path, file, left_out):
            found = True
            yield from in_list(path, part, part.peek(4), size, progress)  # type: ignore[attr-defined]
    except NotImplementedError:
        raise Invalid(
            f"{path} is packed by a method that Memo cannot read.", culprit=path, hint=_UNPACK
        ) from None
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise Invalid(
            f"{path} is a damaged or unfinished zip file. {_AGAIN}", culprit=path
        ) from None
    if not found:
        raise Invalid(
            f"{path} has no conversations.json.",
            culprit=path,
            hint="Name a data export of ChatGPT or Claude.ai. "
            "Of several zip files, name the one whose name begins with `conversations`.",
        )


def _members(
    path: Path, file: IO[bytes], left_out: Counter[str], *, inner: bool = False
) -> Iterator[tuple[IO[bytes], int]]:
    """Each list of conversations with its size, also those in the zip files within this one."""
    with zipfile.ZipFile(file) as archive:
        for member in sorted(archive.infolist(), key=lambda one: one.filename):
            name = PureWindowsPath(member.filename).name  # it parts at both slashes
            packed = not inner and _PACKED.fullmatch(name)
            if not (packed or _PART.fullmatch(name)):
                _count_beside(name, left_out)
                continue
            if member.flag_bits & 1:
                raise Invalid(f"{path} is encrypted.", culprit=path, hint=_UNPACK)
            with archive.open(member) as part:
                if packed:
                    yield from _members(path, part, left_out, inner=True)
                else:
                    yield part, member.file_size


def in_list(
    path: Path, file: IO[bytes], head: bytes, size: int, progress: Progress | None
) -> Iterator[Any]:
    import ijson

    stream = _Metered(
        path, codecs.EncodedFile(file, "utf-8", json.detect_encoding(head), "replace")
    )
    try:
        # With `use_float`, a number of over 64 bits in some tool's result would count as damage.
        for conversation in ijson.items(stream, "item"):
            stream.begun, stream.finished = stream.done, stream.finished + 1
            if progress and size:
                progress(min(stream.done, size), size)
            yield conversation
    except (ijson.JSONError, UnicodeError):
        raise Invalid(
            f"{path} is cut short or damaged near byte {stream.done:,}. {_AGAIN}", culprit=path
        ) from None


class _Metered:
    """This counts the bytes that are read, so that no one conversation can fill the memory."""

    def __init__(self, path: Path, file: codecs.StreamRecoder) -> None:
        self._path, self._file = path, file
        self.done = self.begun = self.finished = 0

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
            raise TooLarge(
                f"{self._path} has a conversation of over {most} MiB.",
                culprit=self._path,
                hint=f"Remove it: it is number {self.finished + 1:,} in its list.",
            )
        return data
