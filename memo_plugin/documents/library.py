"""A home's documents, together with the index that is derived from them."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec
from pyroaring import BitMap

from memo_plugin import files
from memo_plugin.documents import parts, wording
from memo_plugin.errors import Busy
from memo_plugin.index import folder, texts
from memo_plugin.index.derived import DerivedIndex, Texts
from memo_plugin.store import documents
from memo_plugin.store.archive import Archive, Reader, Writer
from memo_plugin.store.documents import Document, Part
from memo_plugin.store.home import Home
from memo_plugin.store.repositories import Project
from memo_plugin.store.withheld import fingerprint
from memo_plugin.text import redact

if TYPE_CHECKING:
    from memo_plugin.index.snapshot import Snapshot
    from memo_plugin.index.vectors import VectorFolder

#: How many parts one segment is built from. It bounds memory.
_BATCH = 1500


def shown(reader: Reader, project: Project | None, now: int) -> list[Document]:
    """The documents that a reply may show, of one project or of all."""
    return [
        one
        for one in documents.everything(reader)
        if not (one.hidden or one.has_expired(now)) and (project is None or one.project in project)
    ]


def searchable(document: Document, at: int, part: Part) -> str:
    """The text by which a part is found. The title counts once, or it would find every part."""
    title = document.title if at == 0 and document.title != part.heading else None
    return "\n".join(map(wording.unbroken, filter(None, [title, part.heading, part.shown])))


def digest(title: str, content: Sequence[Part]) -> str:
    return fingerprint(title, msgspec.json.encode(content).decode())


def put(writer: Writer, new: Document, content: Sequence[Part], old: Document | None) -> bool:
    """Store a redacted document in place of ``old``. False if the text is what it was."""
    new.digest, new.redaction = digest(new.title, content), redact.VERSION
    if old and old.id == new.id and digest(old.title, documents.parts(writer, old)) == new.digest:
        new.first, new.size = old.first, old.size
        documents.save(writer, new)
        return False
    if old:
        documents.remove(writer, old)
    documents.add(writer, new, content)
    return True


class Library:
    """Keeps the index level with the archive. In it, each part is a group of its own."""

    def __init__(
        self, home: Home, archive: Callable[[], Archive], tell: Callable[[str], None]
    ) -> None:
        """``archive`` is a function, since notes can be used while the archive is damaged."""
        self.home, self._archive, self._tell = home, archive, tell

    @property
    def archive(self) -> Archive:
        return self._archive()

    @cached_property
    def index(self) -> DerivedIndex:
        with self.archive.reading() as reader:
            owner, source = reader.owner(), Texts(self._stored, self.batch, self._dead)
        return DerivedIndex(self.home.document_index, owner, self.home.locks, source, self._tell)

    @cached_property
    def vectors(self) -> "VectorFolder":
        from memo_plugin.index.vectors import VectorFolder  # most homes have no vectors

        return VectorFolder(self.home.document_vectors, self.home.locks)

    def snapshot(self, reader: Reader) -> "Snapshot":
        if self.archive.database.is_copy:
            return self._index_of_copy
        return self.index.snapshot(lambda: documents.dead(reader))

    @cached_property
    def _index_of_copy(self) -> "Snapshot":
        """An old read-only home has no index of this version, and cannot be given one."""
        return folder.in_memory(self.batch)

    def everything(self) -> list[Document]:
        """Also those that no reply may show."""
        with self.archive.reading(filtered=False) as reader:
            return documents.everything(reader)

    def altered(self) -> list[Document]:
        """Those whose parts no longer give the hash that they were stored with."""
        with self.archive.reading() as reader:
            return [
                one
                for one in documents.everything(reader)
                if digest(one.title, documents.parts(reader, one)) != one.digest
            ]

    def _dead(self) -> BitMap:
        with self.archive.reading() as reader:
            return documents.dead(reader)

    def _stored(self) -> int:
        with self.archive.reading() as reader:
            return documents.end(reader)

    def batch(self, start: int) -> tuple[int, list[texts.Document]]:
        """The next parts from a number on, as they are searched, and the number after them."""
        batch: list[texts.Document] = []
        with self.archive.reading(filtered=False) as reader:
            for document in documents.everything(reader):
                skipped = max(0, start - document.first)
                if skipped >= document.size:
                    continue
                content = documents.parts(reader, document, skipped, _BATCH - len(batch))
                for at, part in enumerate(content, skipped):
                    number, text = document.first + at, searchable(document, at, part)
                    batch.append(
                        texts.Document(number, number + 1, 0, texts.TEXT, document.time, text)
                    )
                if len(batch) == _BATCH:
                    return batch[-1].number + 1, batch
            return documents.end(reader), batch

    def catch_up(self, seconds: float = files.LOCK_SECONDS) -> None:
        """Index what the archive has gained. Call it before a write too."""
        self.index.prepare(seconds)
        self.index.catch_up(seconds=seconds)

    def remove(self, unwanted: Callable[[Document], bool]) -> None:
        """Their traces stay until ``scrub``."""
        if any(map(unwanted, self.everything())):
            with self.archive.writing() as writer:
                for document in filter(unwanted, documents.everything(writer)):
                    documents.remove(writer, document)

    def redact(self, chosen: Sequence[Document], patterns: Sequence[str]) -> int:
        """Apply today's rules to some documents. Returns how many changed."""
        changed = 0
        for document in chosen:
            self.catch_up()
            with self.archive.writing() as writer:
                if old := documents.named(writer, document.id):
                    sections = parts.rejoined(documents.parts(writer, old))
                    title, content = parts.prepared(old.title, sections, patterns, old.path)
                    new = msgspec.structs.replace(old, title=title or "Untitled")
                    changed += put(writer, new, content, old)
        return changed

    def scrub(self) -> None:
        """Removed text lingers in SQLite's free pages and journal, and as terms and vectors."""
        with self.archive.reading() as reader:
            if not documents.has_traces(reader):
                return
            dead = documents.dead(reader)
        self.archive.database.scrub()
        self.index.scrub(dead)
        if self.home.document_vectors.exists():  # whether or not meaning is still on
            self.vectors.purge(self.index.manifest().generation, dead)
        with self.archive.writing() as writer:
            if documents.dead(writer) == dead:  # else more was removed meanwhile
                documents.clear_traces(writer)

    def tidy(self, now: int, patterns: Sequence[str]) -> None:
        """A sync's share: delete parked text that has expired, and finish what others left."""
        with self.archive.reading() as reader:
            used = documents.end(reader) or self.home.document_index.exists()
        if not (used and os.access(self.home.path, os.W_OK)):
            return
        with suppress(Busy):  # the next sync tries again
            self.remove(lambda one: one.path is None and one.has_expired(now))
            self.redact(
                [one for one in self.everything() if one.redaction < redact.VERSION], patterns
            )
            self.catch_up()
            self.scrub()
