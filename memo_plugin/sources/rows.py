"""Turns a log's rows into transcripts, in stretches. A subclass knows what the rows mean."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from memo_plugin.model import Json, Message, Role, Transcript
from memo_plugin.sources.lines import Lines

_STRETCH_ROWS = 5000
_STRETCH_CHARS = 1_000_000
#: A fork's copies come first. After this many messages of its own, its originals stay closed.
_OWN_RUN = 20


def moment(value: Any) -> int | None:
    """Epoch milliseconds of an ISO 8601 time. Hosts write UTC."""
    try:
        parsed = datetime.fromisoformat(value)
    except (TypeError, ValueError):
        return None
    return round(parsed.replace(tzinfo=parsed.tzinfo or UTC).timestamp() * 1000)


def checksum(text: str) -> str:
    return f"{len(text):x}-{zlib.crc32(text.encode('utf-8', 'replace')):x}"


def holds_text(record: Json) -> bool:
    """Whether a record of an unknown type might be something said, in a newer format."""
    return any(record.get(name) for name in ("message", "content", "text", "payload"))


class Rows(ABC):
    """One reading of a log. All that must outlast it is kept in ``state``, the cursor."""

    def __init__(self, path: Path, session: str, originals: Callable[[], set[str]] = set) -> None:
        self.path = path
        self.state: Json = {}
        self.out = Transcript(session=session)
        #: Where the current row begins, in a plain log.
        self.offset = 0
        self._originals = originals
        self._chars = 0

    @abstractmethod
    def feed(self, row: Json) -> bool | None:
        """Take in a row. ``False`` if it is foreign and may hold conversation, ``None`` if it is
        only unknown. A row of a known type and an unknown shape may simply raise."""

    def read(self, cursor: Json) -> Iterator[Transcript]:
        """There is always at least one stretch."""
        with Lines(self.path, cursor.get("place")) as lines:
            self.offset = lines.offset
            # A rewritten log is read afresh, and what was stored from it is known by its ids.
            self.state = dict(cursor) if lines.offset else {}
            for count, row in enumerate(lines, 1):
                self._feed(row)
                self.offset = lines.offset
                if count % _STRETCH_ROWS == 0 or self._chars >= _STRETCH_CHARS:
                    yield self._take(lines)
            yield self._take(lines)

    def say(self, role: Role, text: str, name: str | None, time: int | None) -> None:
        if text.strip():
            name = name or f"{role}:{time}:{checksum(text)}"
            self.out.messages.append(Message(role=role, text=text, time=time, id=name))
            self._chars += len(text)

    def inherited(self, *marks: str | None) -> bool:
        """Whether another log holds the original of this message."""
        own = self.state.get("own", 0)
        if own >= _OWN_RUN:
            return False
        copied = not self._marks.isdisjoint(marks)
        self.state["own"] = 0 if copied else own + 1 if self._marks else _OWN_RUN
        return copied

    @cached_property
    def _marks(self) -> set[str]:
        return self._originals()

    def _feed(self, row: Json) -> None:
        try:
            known = self.feed(row)
        except (AttributeError, KeyError, TypeError):
            known = False
            if not self.out.problems:
                self.out.problems.append(f"a record after byte {self.offset} has an unknown shape")
        if known is not None:
            self.state["known"] = known and self.state.get("known", True)

    def _take(self, lines: Lines) -> Transcript:
        out = self.out
        out.files = list(dict.fromkeys(out.files))
        out.cursor = self.state | {"place": lines.place()}
        out.blank = not out.messages and self.state.get("known", False)
        out.problems += lines.problems
        lines.problems.clear()
        self._chars = 0
        self.out = Transcript(
            session=out.session, cwd=out.cwd, created=out.created, parent=out.parent
        )
        return out
