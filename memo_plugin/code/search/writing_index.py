"""The index of a repository's writings: the commit messages and the docs that HEAD holds.

One file has their redacted texts and a segment, so a search starts git only after HEAD has moved.
It lies with the code's index, and is redacted with that. A writing is a group of two documents: its
title and its text.
"""

import struct
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from zlib import crc32

import msgspec
from pyroaring import FrozenBitMap

from memo_plugin import files
from memo_plugin.code.search.consent import Consent
from memo_plugin.code.search.writing import Writing
from memo_plugin.code.worktree import cache
from memo_plugin.errors import Damaged
from memo_plugin.index import layout
from memo_plugin.index.build import build
from memo_plugin.index.segment import Segment
from memo_plugin.index.snapshot import Snapshot
from memo_plugin.index.texts import TEXT, Document
from memo_plugin.model import Json, MessageKind
from memo_plugin.store import projects
from memo_plugin.store.home import Home
from memo_plugin.store.memory import Erasure, Memory, Plan
from memo_plugin.store.withheld import Withheld
from memo_plugin.text import terms
from memo_plugin.viewpoint import Viewpoint

#: Raise it when any repository would give other writings.
VERSION = 1
_NAME = "writings"
_HEADER = struct.Struct("<II")


class _Table(msgspec.Struct):
    head: str
    #: The stamp of the ``Consent`` under which the writings were chosen.
    consent: str
    writings: list[Writing]


class Index:
    """Searching it may raise ``Damaged``. Then open it again with ``rebuild``."""

    def __init__(self, data: bytes, name: str) -> None:
        stored = Segment(BytesIO(data), name)
        size, checksum = _HEADER.unpack_from(data)
        if crc32(packed := memoryview(data)[_HEADER.size : _HEADER.size + size]) != checksum:
            raise Damaged(f"The index {name} is damaged.", culprit=name)
        self.table = msgspec.msgpack.decode(packed, type=_Table)
        #: The writing of group ``n`` is at ``n - 1``.
        self.writings = self.table.writings
        self.snapshot = Snapshot().advanced([stored], FrozenBitMap())

    def text(self, doc: int) -> str:
        writing = self.writings[doc // 2]
        return writing.text if doc % 2 else _indexed_title(writing)


def opened(view: Viewpoint, *, rebuild: bool = False) -> Index | None:
    """The index for the caller's HEAD, if there is one. Updating it may raise ``GitError``."""
    head = None if view.excluded else projects.head_commit(view.root)
    if head is None:
        return None
    settings, consent = view.settings, Consent(view)
    place = cache.Cache(view.home, view.root, settings.redact_patterns, settings.excluded_projects)
    path = place.folder / f"{_NAME}.{VERSION}-{layout.VERSION}-{terms.VERSION}.{place.stamp}"
    old = None if rebuild else _stored(path)
    if old and old.table.consent != consent.stamp:
        old = None
    if old and old.table.head == head:
        return old
    from memo_plugin.code.search import from_git  # slow to import, and seldom needed

    data = _packed(
        _Table(head, consent.stamp, from_git.read(view, head, consent, old.writings if old else []))
    )
    # What was erased meanwhile must not be written back.
    if Consent(view).stamp == consent.stamp:
        with suppress(OSError):  # a home that cannot be written is searched all the same
            _save(path, data, place.create)
    return Index(data, path.name)


class WritingsMemory(Memory):
    """Any erasure may cover a commit, so each index is made again when it is next needed."""

    def __init__(self, home: Home) -> None:
        self._home = home

    def tombstone(self, plan: Plan, record: Withheld) -> None:
        """What the other kinds record is all that ``Consent`` needs."""

    def erase(self, erasure: Erasure) -> None:
        for folder in cache.folders(self._home):
            for path in folder.glob(f"{_NAME}.*"):
                files.erase(path)

    def redact(self, patterns: Sequence[str]) -> Json:
        return {}


def _stored(path: Path) -> Index | None:
    with suppress(OSError, Damaged):
        state = path.stat()
        return _loaded(path, (state.st_ino, state.st_mtime_ns, state.st_size))
    return None


@lru_cache(maxsize=2)
def _loaded(path: Path, state: tuple[int, int, int]) -> Index:
    """``state`` tells one file from the next, for the front ends that stay open."""
    return Index(path.read_bytes(), path.name)


def _save(path: Path, data: bytes, create_folder: Callable[[], None]) -> None:
    create_folder()
    for other in path.parent.glob(f"{_NAME}.*"):  # written under other rules, or never finished
        if other != path:
            other.unlink(missing_ok=True)
    files.write(path, data, durable=False)


def _indexed_title(writing: Writing) -> str:
    """A heading such as "Limits" says little without its file's name."""
    return f"{writing.path.rpartition('/')[2].rpartition('.')[0]} {writing.title}".strip()


def _packed(table: _Table) -> bytes:
    documents = []
    for at, one in enumerate(table.writings):
        documents += [
            Document(2 * at, at + 1, 0, MessageKind.TITLE, one.time, _indexed_title(one)),
            Document(2 * at + 1, at + 1, 1, TEXT, one.time, one.text),
        ]
    packed, file = msgspec.msgpack.encode(table), BytesIO()
    file.write(_HEADER.pack(len(packed), crc32(packed)) + packed)
    build(file, 0, len(documents), documents)
    return file.getvalue()
