"""Reads hosts' JSON: a whole file, or a JSON Lines log, plain or zstd, in bounded memory."""

import os
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, Self

from memo_plugin.errors import Damaged, TooLarge
from memo_plugin.model import INCOMPLETE, MAX_LINE_BYTES, Json

#: A frame may expand to two longest lines plus this many times its size. Real logs stay below 50.
MAX_EXPANSION = 200
MAX_PROBLEMS = 5

_CHUNK = 2**20
#: Small, since readers often want only the first rows of a plain log.
_PLAIN_CHUNK = 2**16
_MAGIC = b"\x28\xb5\x2f\xfd"
_MAX_BLOCK = 128 * 1024
_RLE_BLOCK, _RESERVED_BLOCK = 1, 3
_CHECKSUM_BYTES = 64
# The backslash stands alone in front, so that the search can skip to the next one.
_ESCAPES = r"\\(?i:\\|ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(ud[89a-f][0-9a-f]{2}))"

MAX_FILE_BYTES = 256 * 2**20


def mend(line: bytes) -> bytes:
    """Replace what strict parsers refuse. JavaScript writes half an emoji when it cuts a string."""
    text = line.decode("utf-8-sig", "replace")
    return re.sub(_ESCAPES, lambda found: "\ufffd" if found[1] else found[0], text).encode()


class _BadFrame(Exception):
    """The frame cannot be read. The message completes "the frame at byte N ..."."""


class Lines:
    """Reads the JSON objects in a log, from a place that an earlier reading returned.

    Damage costs only the line or frame that holds it, and is described in ``problems``. A torn
    end is left for the next reading. A reading that stops inside a frame resumes at its start.
    """

    def __init__(self, path: Path, place: Json | None = None) -> None:
        self._file = path.open("rb")
        # What is appended from here on belongs to the next reading.
        self._size = os.fstat(self._file.fileno()).st_size
        self._zstd = path.suffix in (".zst", ".zstd") or self._at(0, 4) == _MAGIC
        self._partial = bytearray()
        self._overlong = False
        #: What could not be read, in words that hold no user text.
        self.problems: list[str] = []
        #: Every row before this byte has been yielded.
        self.offset: int = place.get("offset", 0) if place else 0
        #: The log is not what it was at that place, and is read from its start.
        self.rewritten = place is not None and (
            self.offset > self._size or place.get("seal") not in (None, self._checksum())
        )
        if self.rewritten:
            self.offset = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def __iter__(self) -> Iterator[Json]:
        yield from self._framed() if self._zstd else self._plain()

    def place(self) -> Json:
        """Where to go on, with a checksum that tells a grown log from a rewritten one."""
        return {"offset": self.offset, "seal": self._checksum()}

    def _checksum(self) -> int:
        count = min(self.offset, _CHECKSUM_BYTES)
        return zlib.crc32(self._at(self.offset - count, count))

    def _at(self, start: int, count: int) -> bytes:
        self._file.seek(start)
        return self._file.read(max(0, min(count, self._size - start)))

    def _report(self, problem: str) -> None:
        if len(self.problems) < MAX_PROBLEMS:
            self.problems.append(problem)

    def _parse(self, line: bytes) -> Json | None:
        try:
            row = parse(line)
        except ValueError:
            return None
        return row if isinstance(row, dict) else None

    def _row(self, line: bytes | None) -> Json | None:
        if line is None:
            self._report(f"a line after byte {self.offset} is over {MAX_LINE_BYTES} bytes long")
        elif (row := self._parse(line)) is not None:
            return row
        elif line.strip():
            self._report(f"a line after byte {self.offset} is not a JSON object")
        return None

    def _split(self, chunk: bytes) -> Iterator[tuple[bytes | None, int]]:
        """The lines that end in this chunk (``None`` if too long), and where in it each ends."""
        *lines, rest = chunk.split(b"\n")
        end = 0
        for line in lines:
            end += len(line) + 1
            if self._partial or self._overlong:
                self._hold(line)
                yield self._release(), end
            elif line:
                yield line, end
        self._hold(rest)

    def _hold(self, piece: bytes) -> None:
        self._overlong |= len(self._partial) + len(piece) > MAX_LINE_BYTES
        if self._overlong:
            self._partial.clear()
        else:
            self._partial += piece

    def _release(self) -> bytes | None:
        line = None if self._overlong else bytes(self._partial)
        self._partial.clear()
        self._overlong = False
        return line

    def _last(self, end: int) -> Iterator[Json]:
        """A last line needs no newline if it is whole: no part of an object parses."""
        line = self._release()
        if line is None:
            self._row(line)
        elif not line.strip():
            self.offset = end
        elif (row := self._parse(line)) is None:
            self._report(f"the last line, after byte {self.offset}, {INCOMPLETE}")
        else:
            self.offset = end
            yield row

    def _plain(self) -> Iterator[Json]:
        start = self.offset
        while chunk := self._at(start, _PLAIN_CHUNK):
            for line, end in self._split(chunk):
                row = self._row(line)
                self.offset = start + end
                if row is not None:
                    yield row
            start += len(chunk)
        yield from self._last(start)

    def _framed(self) -> Iterator[Json]:
        import zstandard

        decoder = zstandard.ZstdDecompressor()
        start = self.offset
        reported = False
        while start < self._size:
            try:
                end = self._frame_end(start)
                for chunk in self._expand(decoder, start, end):
                    for line, _ in self._split(chunk):
                        if (row := self._row(line)) is not None:
                            yield row
            except _BadFrame as error:
                if not reported:
                    self._report(f"the frame at byte {start} {error}")
                reported = True
                self._release()
                # The offset stays, so a torn frame is tried again unless a sound one follows it.
                start = self._next_magic(start + 1)
                continue
            start, reported = end, False
            if not (self._partial or self._overlong):
                self.offset = end
        if not reported:
            yield from self._last(start)

    def _frame_end(self, start: int) -> int:
        """Walk the block headers (RFC 8878), so that nothing of a torn frame is yielded."""
        head = self._at(start, 5)
        if not _MAGIC.startswith(head[:4]):
            raise _BadFrame("is damaged")
        if len(head) < 5:
            raise _BadFrame(INCOMPLETE)
        flags = head[4]
        single_segment = flags >> 5 & 1
        window_bytes = 0 if single_segment else 1
        dictionary_id_bytes = (0, 1, 2, 4)[flags & 3]
        content_size_bytes = (single_segment, 2, 4, 8)[flags >> 6]
        end = start + 5 + window_bytes + dictionary_id_bytes + content_size_bytes
        last = 0
        while not last:
            if len(header := self._at(end, 3)) < 3:
                raise _BadFrame(INCOMPLETE)
            block = int.from_bytes(header, "little")
            last, kind, size = block & 1, block >> 1 & 3, block >> 3
            if not block or kind == _RESERVED_BLOCK or size > _MAX_BLOCK:
                raise _BadFrame("is damaged")
            end += 3 + (1 if kind == _RLE_BLOCK else size)
        if flags & 4:  # the frame ends with a checksum
            end += 4
        if end > self._size:
            raise _BadFrame(INCOMPLETE)
        return end

    def _expand(self, decoder: Any, start: int, end: int) -> Iterator[bytes]:
        from zstandard import ZstdError

        room = 2 * MAX_LINE_BYTES + MAX_EXPANSION * (end - start)
        try:
            with decoder.stream_reader(_Slice(self._file, start, end), closefd=False) as reader:
                chunk = reader.read(_CHUNK // 16)
                while chunk:
                    # One read ahead, so that a frame of usual size passes its checksum first.
                    following = reader.read(_CHUNK if len(chunk) >= _CHUNK // 16 else 1)
                    if len(chunk) + len(following) <= _CHUNK and following:
                        chunk += following
                        continue
                    if (room := room - len(chunk)) < 0:
                        raise _BadFrame("expands beyond any real log")
                    yield chunk
                    chunk = following
        except ZstdError:
            raise _BadFrame("is damaged") from None

    def _next_magic(self, start: int) -> int:
        while len(chunk := self._at(start, 4096)) >= len(_MAGIC):
            if (found := chunk.find(_MAGIC)) >= 0:
                return start + found
            start += len(chunk) - len(_MAGIC) + 1
        return self._size


class _Slice:
    """Part of a file that others also seek in."""

    def __init__(self, file: BinaryIO, start: int, end: int) -> None:
        self._file, self._start, self._end = file, start, end

    def read(self, count: int) -> bytes:
        self._file.seek(self._start)
        data = self._file.read(min(count, self._end - self._start))
        self._start += len(data)
        return data


def parse(data: bytes) -> Any:
    """Raises ``ValueError`` if the bytes are not JSON, even when mended."""
    import orjson  # listing logs must stay quick, and needs no parser

    try:
        return orjson.loads(data)
    except ValueError:
        return orjson.loads(mend(data))


def check_size(size: int) -> None:
    """Refuse a log that must be held in memory whole, and is too large for that."""
    if size > MAX_FILE_BYTES:
        raise TooLarge(f"it is over {MAX_FILE_BYTES // 2**20} MiB")


def load_json(path: Path) -> Any:
    """A file that its host rewrites whole, and may be rewriting now.

    A failure is raised, so that what is stored stays and the next sync tries again.
    """
    check_size(path.stat().st_size)
    try:
        return parse(path.read_bytes())
    except ValueError:
        problem = "it is not JSON, or its host has not finished writing it"
        raise Damaged(problem, culprit=path) from None


def first_row(path: Path, offset: int = 0) -> Json:
    """The first row of a log from an offset on. It is empty if there is none."""
    with Lines(path, {"offset": offset}) as lines:
        return next(iter(lines), {})
