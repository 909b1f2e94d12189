"""The word index of a tree's symbols, of its prose, or of its whole files.

One file holds a table and a segment. Files that have changed since are indexed in memory, until
there are enough to be worth merging in. A unit is a group of two documents: its title and its body.
"""

import re
import struct
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from io import BytesIO
from itertools import accumulate
from typing import Literal
from zlib import crc32

import msgspec
from pyroaring import BitMap

from memo_plugin import files
from memo_plugin.code.search.units import Unit, is_prose, units, whole
from memo_plugin.code.worktree import entries
from memo_plugin.code.worktree.tree import Tree
from memo_plugin.errors import Damaged
from memo_plugin.index import layout
from memo_plugin.index.build import build, merge
from memo_plugin.index.segment import Segment
from memo_plugin.index.snapshot import Snapshot
from memo_plugin.index.texts import TEXT, Document
from memo_plugin.model import MessageKind
from memo_plugin.rank.corpus import Corpus
from memo_plugin.text import terms

#: Raise it when any file would give other units or documents.
VERSION = 3
#: With more units than this added or gone, the file is written again.
UNSAVED_UNITS = 500
_BATCH_CHARS = 16 * 2**20
_HEADER = struct.Struct("<II")
# A string of one word may be a password that no rule knows.
_ONE_WORD_STRING = re.compile(r"\"[^\s\"]+\"|'[^\s']+'")

#: For each file in turn, a hash of its path and content, and how many units it has.
_Table = list[tuple[bytes, int]]
Subject = Literal["symbols", "prose", "files"]


class WordIndex:
    """The inverted index of a tree's symbols, its Markdown sections or its files.

    Searching it may raise ``Damaged``. Then make another with ``rebuild``.
    """

    def __init__(self, tree: Tree, subject: Subject, *, rebuild: bool = False) -> None:
        self._tree, self._subject = tree, subject
        versions = f"{VERSION}-{layout.VERSION}-{terms.VERSION}"
        name = f"{subject}.{versions}.{tree.cache.stamp}"
        self._file = tree.cache.folder / name
        self._paths = {
            sha256(f"{path}\0{entry.stamp}\0".encode() + entry.digest).digest()[:12]: path
            for path, entry in tree.entries.items()
            if self._covers(path) and not entries.holds_secrets(path)
        }
        self._table: _Table = []
        self._segments: list[Segment] = []
        self._units: dict[str, list[Unit]] = {}
        self._texts: dict[int, str] = {}
        if not rebuild:
            self._load()
        self._update()
        self._firsts = [0, *accumulate(count for _, count in self._table)]
        self._snapshot = Snapshot().advanced(self._segments, self._deleted())

    @classmethod
    def of(cls, tree: Tree, subject: Subject, *, rebuild: bool = False) -> "WordIndex":
        """The index that is kept with the tree."""
        if rebuild or (cls, subject) not in tree.memo:
            tree.memo[cls, subject] = cls(tree, subject, rebuild=rebuild)
        index: WordIndex = tree.memo[cls, subject]
        return index

    def _covers(self, path: str) -> bool:
        if self._subject == "symbols":
            return not is_prose(path) and bool(self._tree.entries[path].facts)
        return self._subject == "files" or is_prose(path)

    def _read(self, path: str) -> list[Unit]:
        return [whole(self._tree, path)] if self._subject == "files" else units(self._tree, path)

    def _load(self) -> None:
        with suppress(OSError, Damaged, struct.error, msgspec.DecodeError):
            # Read whole, since on Windows nobody could replace the file while it was kept open.
            stored = Segment(file := BytesIO(self._file.read_bytes()), self._file.name)
            file.seek(0)
            size, checksum = _HEADER.unpack(file.read(_HEADER.size))
            if size < stored.size and crc32(data := file.read(size)) == checksum:
                table = msgspec.msgpack.decode(data, type=_Table)
                # Numbers are never used again, so a table that is mostly gaps starts afresh.
                if 4 * sum(count for key, count in table if key in self._paths) >= stored.end:
                    self._table, self._segments = table, [stored]

    def _deleted(self, *, unpurged: bool = False) -> BitMap:
        """The documents of changed files. ``unpurged`` keeps to those that no save has dropped."""
        deleted, start = BitMap(), 0
        for key, count in self._table:
            if key not in self._paths and (key or not unpurged):
                deleted.add_range(start, start + 2 * count)
            start += 2 * count
        return deleted

    def _update(self) -> None:
        stored = self._segments[0].end if self._segments else 0
        end = stored
        for batch in self._batches(stored):
            build(file := BytesIO(), end, end + len(batch), batch)
            self._segments.append(Segment(file))
            end += len(batch)
        unsaved_documents = end - stored + len(self._deleted(unpurged=True))
        if end and (not stored or unsaved_documents > 2 * UNSAVED_UNITS):
            with suppress(OSError):  # the tree already warns of a cache that cannot be written
                self._save()

    def _batches(self, number: int) -> Iterator[list[Document]]:
        """The documents of the files that the table lacks, which are entered in it."""
        known, batch, size = dict(self._table), list[Document](), 0
        for key, path in self._paths.items():
            if key in known:
                continue
            found = self._read(path)
            # What was edited since the view was taken must not be filed under its old content.
            unchanged = entries.digest(self._tree.source(path)) == self._tree.entries[path].digest
            self._table.append((key if unchanged else b"", len(found)))
            for unit in found:
                body = _ONE_WORD_STRING.sub(" ", unit.shown_body(self._tree))
                group = number // 2 + 1
                batch.append(
                    Document(number, group, 0, MessageKind.TITLE, 0, unit.shown_title(self._tree))
                )
                batch.append(Document(number + 1, group, 1, TEXT, 0, body))
                number, size = number + 2, size + len(body)
            if size > _BATCH_CHARS:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def _save(self) -> None:
        table = [(key if key in self._paths else b"", count) for key, count in self._table]
        data = msgspec.msgpack.encode(table)
        self._tree.cache.create()
        with files.replacing(self._file, durable=False) as file:
            file.write(_HEADER.pack(len(data), crc32(data)) + data)
            merge(file, self._segments, self._deleted())

    def unit(self, group: int) -> Unit | None:
        """The unit of a group, or ``None`` if an edit since the indexing has removed it."""
        at = bisect_right(self._firsts, group - 1) - 1
        found, place = self.units(self._paths[self._table[at][0]]), group - 1 - self._firsts[at]
        return found[place] if place < len(found) else None

    def path(self, group: int) -> str:
        """The file of a group, without reading it."""
        return self._paths[self._table[bisect_right(self._firsts, group - 1) - 1][0]]

    def units(self, path: str) -> list[Unit]:
        if path not in self._units:
            self._units[path] = self._read(path)
        return self._units[path]

    def _text(self, doc: int) -> str:
        if doc not in self._texts:
            unit = self.unit(doc // 2 + 1)
            if unit is None:
                self._texts[doc] = ""
            elif doc % 2:
                self._texts[doc] = unit.shown_body(self._tree)
            else:
                self._texts[doc] = unit.shown_title(self._tree)
        return self._texts[doc]

    def corpus(self) -> Corpus:
        return Corpus(self._snapshot, self._text, voice=MessageKind.TITLE)


def body_of(group: int) -> int:
    """The number of the document that holds a unit's body."""
    return 2 * group - 1
