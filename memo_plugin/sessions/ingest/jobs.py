"""What the two halves of a sync share: a log that is due, and what came of reading them all."""

from dataclasses import dataclass, field

from memo_plugin.model import Log, Source
from memo_plugin.sessions.ingest import deletions
from memo_plugin.settings import Settings
from memo_plugin.store.archive import Writer
from memo_plugin.store.logs import Bookmark
from memo_plugin.store.records import Session


@dataclass
class Outcome:
    added: int = 0
    changed: set[int] = field(default_factory=set)
    vanished: set[int] = field(default_factory=set)
    #: The logs in which this pass found damage that was not known.
    damaged: list[Bookmark] = field(default_factory=list)

    def hide(self, writer: Writer, session: Session) -> None:
        if not session.vanished:
            deletions.set_vanished(writer, session, True)
            self.vanished.add(session.number)


Due = tuple[Source, Log, Bookmark]


def edition(source: Source, settings: Settings) -> int:
    """Differs whenever a log would give something else, and so must be read again."""
    return 2 * source.version + settings.activity


def printable(text: str) -> str:
    return text.encode("utf-8", "backslashreplace").decode()
