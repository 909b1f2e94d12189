"""Turns a log's rows into transcripts, in stretches. A subclass knows what the rows mean."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path

from memo_plugin.hosts.readers.jsonl import Lines
from memo_plugin.model import UNKNOWN_SHAPE, Action, Json, Message, Origin, Transcript
from memo_plugin.text import failures

_STRETCH_ROWS = 5000
_STRETCH_CHARS = 1_000_000
#: A fork's copies come first. After this many messages of its own, its originals stay closed.
_OWN_RUN = 20


def checksum(text: str) -> str:
    return f"{len(text):x}-{zlib.crc32(text.encode('utf-8', 'replace')):x}"


def holds_text(record: Json) -> bool:
    """Whether a record of an unknown type might be something said, in a newer format."""
    return any(record.get(name) for name in ("message", "content", "text", "payload"))


class Rows(ABC):
    """One reading of a session's rows. What must outlast it is kept in ``state``, the cursor."""

    def __init__(self, session: str) -> None:
        self.state: Json = {}
        #: The stretch that is being filled.
        self.out = Transcript(session=session)
        #: Whether the current row is a copy that another log stores.
        self.copying = False
        self._chars = 0

    @abstractmethod
    def feed(self, row: Json) -> bool | None:
        """Take in a row, and say whether it was understood.

        ``False`` means that it is foreign and may hold conversation, and ``None`` that it says
        nothing either way. A row of a known type and an unknown shape may simply raise.
        """

    @abstractmethod
    def locate(self, row: Json) -> str:
        """Words by which a person finds a row in the log. They hold none of its text."""

    def stretches(self, rows: Iterable[Json]) -> Iterator[Transcript]:
        """The rows as transcripts of bounded size. There is always at least one."""
        for count, row in enumerate(rows, 1):
            self._feed(row)
            if count % _STRETCH_ROWS == 0 or self._chars >= _STRETCH_CHARS:
                yield self.take()
        yield self.take()

    def tick(self, time: int | None) -> None:
        """Note the time of a row, before anything else is taken from it."""
        if time is None:
            return
        out = self.out
        first, last = out.span or (time, time)
        out.span = min(first, time), max(last, time)
        if out.title and out.title_before is None:
            out.title_before = time
        self.state["clock"] = time

    def say(self, message: Message) -> None:
        if message.text.strip():
            message.id = message.id or f"{message.role}:{message.time}:{checksum(message.text)}"
            (self.out.copies if self.copying else self.out.messages).append(message)
            self._chars += len(message.text)

    def act(self, action: Action) -> None:
        """Add an action, unless it is a copy. Its output is cut here, so that none piles up."""
        if self.copying:
            return
        action.output = failures.window(action.output)
        self.out.actions.append(action)
        self._chars += len(action.command) + len(action.output) + len(action.old) + len(action.new)

    def entitle(self, title: str, time: int | None = None) -> None:
        """A title without a time was set between the rows around its first appearance."""
        if title and checksum(title) != self.state.get("titled"):
            self.state["titled"] = checksum(title)
            self.out.title, self.out.title_before = title, time
            self.out.title_after = time or self.state.get("clock")

    def descend_from(self, origin: Origin) -> None:
        if origin not in self.out.origins:
            self.out.origins.append(origin)

    def take(self) -> Transcript:
        """Finish the stretch, and begin the next."""
        out = self.out
        out.files = list(dict.fromkeys(out.files))
        out.cursor = dict(self.state)
        out.blank = not out.messages and self.state.get("known", False)
        self._chars = 0
        self.out = Transcript(
            session=out.session,
            cwd=out.cwd,
            created=out.created,
            parent=out.parent,
            origins=list(out.origins),
            remote=out.remote,
            commit=out.commit,
        )
        return out

    def _feed(self, row: Json) -> None:
        try:
            known = self.feed(row)
        except (AttributeError, KeyError, TypeError):
            known = False
            if not self.out.problems:
                self.out.problems.append(f"{self.locate(row)} {UNKNOWN_SHAPE}")
        if known is not None:
            self.state["known"] = known and self.state.get("known", True)


def bookmarked(transcripts: Iterable[Transcript], lines: Lines) -> Iterator[Transcript]:
    """Tell each stretch how far its file has been read, and what could not be."""
    for transcript in transcripts:
        transcript.cursor["place"] = lines.place()
        transcript.problems += lines.problems
        lines.problems.clear()
        yield transcript


class LogRows(Rows):
    """The rows of a JSON Lines file that may begin with a copy of other files' rows."""

    def __init__(self, path: Path, session: str, originals: Callable[[], set[str]] = set) -> None:
        super().__init__(session)
        self.path = path
        #: Where the current row begins, in a plain log.
        self.offset = 0
        self._originals = originals

    def read(self, cursor: Json) -> Iterator[Transcript]:
        with Lines(self.path, cursor.get("place")) as lines:
            # A rewritten log is read afresh, and what was stored from it is known by its ids.
            self.state = dict(cursor) if lines.offset else {}
            yield from bookmarked(self.stretches(self._located(lines)), lines)

    def locate(self, row: Json) -> str:
        return f"a record after byte {self.offset}"

    def inherited(self, *marks: str | None) -> bool:
        """Whether another log holds the original of the message with these marks."""
        own = self.state.get("own", 0)
        if own >= _OWN_RUN:
            return False
        if not self._marks.isdisjoint(marks):
            self.state["own"] = 0
            return True
        self.state["own"] = own + 1 if self._marks else _OWN_RUN
        return False

    @cached_property
    def _marks(self) -> set[str]:
        return self._originals()

    def _located(self, lines: Lines) -> Iterator[Json]:
        self.offset = lines.offset
        for row in lines:
            yield row
            self.offset = lines.offset
