"""``uses.log``: how often each note was returned to a caller."""

import os
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from memo_plugin import files
from memo_plugin.store import counts
from memo_plugin.store.home import Home


class Use(NamedTuple):
    """How often a note was returned, and when last."""

    count: int  # type: ignore[assignment]
    last: int


class Uses:
    """The counts of one home."""

    def __init__(self, home: Home) -> None:
        self._home, self._path = home, home.path / "uses.log"

    def add(self, ids: Collection[str], now: int) -> None:
        # An id that a person wrote may hold a space or a line break, and is not counted.
        if names := " ".join(one for one in ids if one.split() == [one]):
            counts.add(self._home, self._path, f"{now} 1 {names}", lambda: _text(self.read()))

    def read(self) -> dict[str, Use]:
        found: dict[str, Use] = {}
        for line in counts.lines(self._path):
            with suppress(ValueError):  # a line that a crash tore
                time, count, *ids = line.split()
                for one in ids:
                    before = found.get(one, Use(0, 0))
                    found[one] = Use(before.count + int(count), max(before.last, int(time)))
        return found

    def merge(self, theirs: dict[str, Use]) -> None:
        """Raise each count to that of another home, so that a second import adds nothing."""
        ours, more = self.read(), {}
        for one, use in theirs.items():
            count, last = ours.get(one, (0, 0))
            if one.split() == [one] and (use.count > count or use.last > last):
                more[one] = Use(max(0, use.count - count), use.last)
        if more:
            counts.add(self._home, self._path, _text(more).rstrip(), lambda: _text(self.read()))

    def forget(self, ids: Collection[str] | None) -> None:
        """``None`` stands for all notes."""
        counted = self.read()
        if ids is None:
            with suppress(FileNotFoundError):
                os.unlink(self._path)
        elif any(one in ids for one in counted):
            kept = {one: use for one, use in counted.items() if one not in ids}
            files.write(self._path, _text(kept).encode(), durable=False)


def _text(counted: dict[str, Use]) -> str:
    return "".join(f"{use.last} {use.count} {one}\n" for one, use in counted.items())
