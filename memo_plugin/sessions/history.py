"""The archive together with the index that is derived from it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING

from pyroaring import BitMap

from memo_plugin import files
from memo_plugin.errors import Busy, Damaged
from memo_plugin.index import folder
from memo_plugin.index.derived import DerivedIndex, Texts
from memo_plugin.index.texts import Document
from memo_plugin.model import Progress
from memo_plugin.sessions import rewrite
from memo_plugin.settings import load
from memo_plugin.store import action_table, withheld
from memo_plugin.store.archive import Archive, Reader
from memo_plugin.store.database import Database, Unreadable, is_hollow, unreadable
from memo_plugin.store.home import Home
from memo_plugin.store.records import DEAD

if TYPE_CHECKING:
    from memo_plugin.index.snapshot import Snapshot
    from memo_plugin.index.vectors import VectorFolder

#: How much text one segment is built from. It bounds memory, and how long a lock is held.
BATCH_CHARS = 10_000_000


class History:
    """Keeps the index level with the archive, and rebuilds it when it is damaged."""

    def __init__(
        self,
        home: Home,
        redact_notes: Callable[[], None] = lambda: None,
        progress: Progress | None = None,
    ) -> None:
        """With ``progress``, an index of another version is rebuilt now, while someone watches."""
        self._home = home
        self._database: Database | None = None
        #: Warnings that are given once, by subject, for each audience that has yet to hear them.
        self._untold_writer: dict[str, str] = {}
        self._untold_reader: dict[str, str] = {}
        # Notes need no archive, so its damage is raised by each use of it instead.
        with suppress(Unreadable):
            self.index.progress = progress
            rewrite.upgrade(home, self.archive, self.scrub_traces, redact_notes)
            if progress:
                with suppress(Busy, Damaged, OSError):  # a search says what it lacks
                    self._rebuild()
            self.index.progress = None

    def _rebuild(self) -> None:
        if not self.index.manifest().generation and self._stored():
            self.catch_up(seconds=0.2)

    def check_present(self) -> None:
        """Refuse to go on in a home that was deleted, and so to serve it or write it back."""
        if self._database:
            self._database.check_present()

    @cached_property
    def archive(self) -> Archive:
        path, index = self._home.archive, self._home.index
        if not path.exists():
            folder.clear_orphan(index, path)
        # Asked twice, since another process may have made and filled a new archive meanwhile.
        elif is_hollow(path) and folder.holds_documents(index) and is_hollow(path):
            raise unreadable(path, "it is empty, but the index shows that it held messages")
        self._database = Database(self._home, lambda: self.index.prepare())
        return Archive(self._database, lambda: load(self._home.config))

    @cached_property
    def index(self) -> DerivedIndex:
        with self.archive.reading() as reader:
            owner, texts = reader.owner(), Texts(self._stored, self._feed, self.dead)
        return DerivedIndex(self._home.index, owner, self._home.locks, texts, self.tell_of_index)

    @cached_property
    def vectors(self) -> "VectorFolder":
        from memo_plugin.index.vectors import VectorFolder  # most homes have no vectors

        return VectorFolder(self._home.vectors, self._home.locks)

    def close(self) -> None:
        if self._database:
            self._database.close()

    def tell_once(self, warning: str, subject: str = "logs") -> None:
        """The next reply says it as well as the sync's report, since a host shows no report."""
        self._untold_writer[subject] = self._untold_reader[subject] = warning

    def tell_of_index(self, warning: str) -> None:
        self.tell_once(warning, "index")

    def news_for_writer(self) -> list[str]:
        news, self._untold_writer = self._untold_writer, {}
        return list(news.values())

    def news_for_reader(self) -> list[str]:
        news, self._untold_reader, self._untold_writer = self._untold_reader, {}, {}
        return list(news.values())

    def _stored(self) -> int:
        with self.archive.reading() as reader:
            return reader.end()

    def withheld(self) -> withheld.Withheld:
        return withheld.read(self._home)

    def scrub(self) -> None:
        """Deleted text lingers in SQLite's free pages and journal, and as terms and vectors."""
        with self.archive.writing() as writer:
            action_table.sweep(writer)
            dead = writer.members(DEAD)
        self.archive.database.scrub()
        self.index.scrub(dead)
        if self._home.vectors.exists():  # whether or not meaning is still on
            self.vectors.purge(self.index.manifest().generation, dead)
        with self.archive.writing() as writer:
            if writer.members(DEAD) == dead:  # else more was deleted meanwhile
                writer.set_traces(False)

    def scrub_traces(self) -> None:
        """Scrub if the gate has taken back something that was stored."""
        with self.archive.reading() as reader:
            due = reader.has_traces()
        if due:
            with suppress(Busy):  # the next sync tries again
                self.scrub()

    def dead(self) -> BitMap:
        with self.archive.reading() as reader:
            return reader.members(DEAD)

    def _feed(self, start: int) -> tuple[int, Sequence[Document]]:
        documents: list[Document] = []
        chars = 0
        with self.archive.reading() as reader:
            end = reader.end()
            for doc, session, messages in reader.blocks(start):
                # With some slack, so that a batch of the archive's is one segment and no sliver.
                if chars >= 1.15 * BATCH_CHARS:
                    return doc, documents
                for number, stored in enumerate(messages, doc):
                    seq, kind, time, text = stored.seq, stored.kind, stored.time, stored.text
                    documents.append(
                        Document(number, session, seq, kind, time, text, stored.rewound)
                    )
                    # A CJK character gives two terms, where a letter gives a sixth of one.
                    wide = 0 if text.isascii() else len(text.encode()) - len(text)
                    chars += len(text) + 4 * wide + 100
        return end, documents

    def catch_up(self, *, bulk: bool = False, seconds: float = files.LOCK_SECONDS) -> None:
        """Index what the archive has gained. ``bulk`` says that more is about to arrive."""
        self.check_present()
        if self.archive.database.is_copy:
            return
        self.index.catch_up(bulk=bulk, seconds=seconds)

    @contextmanager
    def view(self) -> Iterator[tuple[Reader, "Snapshot"]]:
        """The archive and the index as of one moment. Use it within ``index.mending``."""
        with ExitStack() as stack:
            reader, snapshot = self._view(stack)
            if snapshot.end != reader.end():
                # A writer was killed, or the index was deleted. If one is at work, leave it be.
                stack.close()
                with suppress(Busy, OSError):
                    self.index.catch_up(bulk=snapshot.end > 0, seconds=0.2)
                reader, snapshot = self._view(stack)
            yield reader, snapshot

    def _view(self, stack: ExitStack) -> tuple[Reader, "Snapshot"]:
        reader = stack.enter_context(self.archive.reading())
        if self.archive.database.is_copy:
            return reader, self._index_of_copy
        return reader, self.index.snapshot(lambda: reader.members(DEAD))

    @cached_property
    def _index_of_copy(self) -> "Snapshot":
        """An old read-only home is migrated in memory, so it is indexed there too."""
        return folder.in_memory(self._feed)
