"""The life of an index that is derived from the archive: catching up, rebuilding and purging."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar

from pyroaring import AbstractBitMap

from memo_plugin import files
from memo_plugin.errors import Damaged
from memo_plugin.index.folder import MAX_SEGMENTS, Feed, Index
from memo_plugin.model import Progress

# While much is arriving, merging early would only rewrite the same postings more often.
_BULK_SEGMENTS = 128

_T = TypeVar("_T")


class Texts(NamedTuple):
    """What an index is derived from. The texts are numbered, and numbers are never used again."""

    #: The first number that is not used yet.
    end: Callable[[], int]
    feed: Feed
    dead: Callable[[], AbstractBitMap]


class DerivedIndex(Index):
    """Damage to it loses nothing: it is discarded, and ``tell`` is given a warning."""

    def __init__(
        self, folder: Path, owner: str, locks: Path, texts: Texts, tell: Callable[[str], None]
    ) -> None:
        super().__init__(folder, owner, locks)
        self._texts, self._tell = texts, tell
        #: If it is set, catching up tells it how many of the texts are indexed.
        self.progress: Progress | None = None

    def mending(self, work: Callable[[], _T]) -> _T:
        """Do some work on the index. If that finds it damaged, start afresh and do it again."""
        try:
            return work()
        except Damaged as damage:
            self.discard()
            self._rebuilt(damage)
            return work()

    def backlog(self) -> int:
        """How many stored texts the index lacks."""
        indexed = self.manifest().end
        stored = self._texts.end()
        if indexed > stored:
            raise Damaged("The index is newer than the archive.", culprit=self.folder)
        return stored - indexed

    def prepare(self, seconds: float = files.LOCK_SECONDS) -> None:
        """Call it before a write.

        Once a restored archive had grown to the index's end, nothing would tell them apart.
        """

        def check() -> None:
            self._ensure_begun(seconds)
            self.backlog()

        self.mending(check)

    def catch_up(self, *, bulk: bool = False, seconds: float = files.LOCK_SECONDS) -> None:
        """Index what the archive has gained. ``bulk`` says that more is about to arrive."""

        def append() -> None:
            while lacking := self.backlog():
                if self.progress:
                    self.progress(self._texts.end() - lacking, self._texts.end())
                self._ensure_begun(seconds)
                if not self.append(self._texts.feed, seconds):
                    break
                self.compact(self._texts.dead, _BULK_SEGMENTS)
            if not bulk:
                self.compact(self._texts.dead, MAX_SEGMENTS)
                self.tidy()

        self.mending(append)

    def scrub(self, dead: AbstractBitMap) -> None:
        """Leave no file with a term of the dead texts."""
        # Purged again after a rebuild, since discarding leaves what another process has open.
        self.mending(lambda: self.purge(dead))
        self.catch_up()

    def _ensure_begun(self, seconds: float) -> None:
        if not self.manifest().generation:
            held = self._texts.end()
            if self.begin(seconds) and held:
                self._rebuilt(f"{self.folder} had no index of this version.")

    def _rebuilt(self, why: object) -> None:
        self._tell(f"{why} The index was rebuilt from the archive; nothing is lost.")
