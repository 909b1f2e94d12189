"""The archive together with the index that is derived from it."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

from pyroaring import BitMap

from memo_plugin import files
from memo_plugin.errors import Busy, Damaged
from memo_plugin.index.build import Document
from memo_plugin.index.folder import MAX_SEGMENTS, Index
from memo_plugin.index.snapshot import Snapshot
from memo_plugin.sessions.consent import Consent
from memo_plugin.settings import Settings
from memo_plugin.store import withheld
from memo_plugin.store.archive import DEAD, Archive, Reader
from memo_plugin.store.database import Database
from memo_plugin.store.home import Home

#: How much text one segment is built from. It bounds memory, and how long a lock is held.
BATCH_CHARS = 10_000_000
# While much is arriving, merging early would only rewrite the same postings more often.
_BULK_SEGMENTS = 128


class History:
    def __init__(self, home: Home) -> None:
        self._home = home
        self.archive = Archive(Database(home.archive, home.locks / "archive.lock"))
        with self.archive.reading() as reader:
            self.index = Index(home.index, reader.meta("owner"), home.locks)

    def close(self) -> None:
        self.archive.database.close()

    def consent(self, settings: Settings) -> Consent:
        """Ask within a write, so that no erasure comes between the answer and its use."""
        return Consent(withheld.read(self._home), settings)

    def dead(self) -> BitMap:
        with self.archive.reading() as reader:
            return reader.members(DEAD)

    def _feed(self, start: int) -> tuple[int, Sequence[Document]]:
        documents: list[Document] = []
        chars = 0
        with self.archive.reading() as reader:
            end: int = reader.meta("next")
            for doc, session, messages in reader.blocks(start):
                if chars >= BATCH_CHARS:
                    return doc, documents
                for number, stored in enumerate(messages, doc):
                    seq, kind, time, text = stored.seq, stored.kind, stored.time, stored.text
                    documents.append(Document(number, session, seq, kind, time, text))
                    # A CJK character gives two terms, where a letter gives a sixth of one.
                    chars += (len(text) if text.isascii() else 2 * len(text.encode())) + 100
        return end, documents

    def backlog(self) -> int:
        """How many stored messages the index lacks."""
        indexed = self.index.manifest().end
        with self.archive.reading() as reader:
            stored: int = reader.meta("next")
        if indexed > stored:
            raise Damaged("The index is newer than the archive.")
        return stored - indexed

    def catch_up(self, *, bulk: bool = False, seconds: float = files.LOCK_SECONDS) -> None:
        """Index what the archive has gained. ``bulk`` says that more is about to arrive."""
        try:
            self._catch_up(bulk, seconds)
        except Damaged:
            self.index.discard()
            self._catch_up(bulk, seconds)

    def _catch_up(self, bulk: bool, seconds: float) -> None:
        while self.backlog() and self.index.append(self._feed, seconds):
            self.index.compact(self.dead, _BULK_SEGMENTS)
        if not bulk:
            self.index.compact(self.dead, MAX_SEGMENTS)

    @contextmanager
    def view(self) -> Iterator[tuple[Reader, Snapshot]]:
        """The archive and the index as of one moment."""
        with ExitStack() as stack:
            reader, snapshot = self._view(stack)
            if snapshot.end != reader.meta("next"):
                # A writer was killed, or the index was deleted. If one is at work, leave it be.
                stack.close()
                with suppress(Busy, OSError):
                    self._catch_up(bulk=snapshot.end > 0, seconds=0.2)
                reader, snapshot = self._view(stack)
            yield reader, snapshot

    def _view(self, stack: ExitStack) -> tuple[Reader, Snapshot]:
        reader = stack.enter_context(self.archive.reading())
        return reader, self.index.snapshot(lambda: reader.members(DEAD))
