"""The sessions of a home, as transactions that read or change them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from memo_plugin.settings import Settings
from memo_plugin.store.database import Database
from memo_plugin.store.reader import Reader
from memo_plugin.store.writer import Writer


class Archive:
    """Hands out transactions on the archive."""

    def __init__(self, database: Database, settings: Callable[[], Settings]) -> None:
        self.database, self._settings = database, settings

    @contextmanager
    def reading(self, *, veiled: bool = True) -> Iterator[Reader]:
        """Only what maintains the archive may do without the visibility filter, as writers do."""
        with self.database.reading() as connection:
            yield Reader(self.database, connection, self._settings if veiled else None)

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        with self.database.writing() as connection:
            writer = Writer(self.database, connection)
            yield writer
            writer.finish()
