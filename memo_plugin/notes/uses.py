"""``uses.log``: how often each note was returned to a caller.

A line has a time, a count and ids. It is appended without a lock or a flush, so that counting
costs a search next to nothing. A count may therefore be lost, and nothing depends on it.
"""

import os
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from memo_plugin import files
from memo_plugin.errors import Busy
from memo_plugin.store.home import Home

#: When the file has grown by this much, it is summed up to a line for each note.
_GROWTH_BYTES = 2**18


class Use(NamedTuple):
    """How often a note was returned, and when last."""

    count: int  # type: ignore[assignment]
    last: int


class Uses:
    """The counts of one home."""

    def __init__(self, home: Home) -> None:
        self._path, self._lock = home.path / "uses.log", home.locks / "uses.lock"

    def add(self, ids: Collection[str], now: int) -> None:
        # An id that a person wrote may hold a space or a line break, and is not counted.
        line = " ".join([str(now), "1", *(one for one in ids if one.split() == [one])]) + "\n"
        if not ids:
            return
        with suppress(OSError, Busy):
            with open(self._path, "ab", buffering=0, opener=files.private) as file:
                written = file.write(line.encode(errors="replace"))
                end = file.tell()
            if end // _GROWTH_BYTES != (end - written) // _GROWTH_BYTES:
                with files.locked(self._lock, 0):
                    self._write(self.read())

    def read(self) -> dict[str, Use]:
        found: dict[str, Use] = {}
        try:
            lines = self._path.read_text("utf-8", "replace").splitlines()
        except OSError:
            return found
        for line in lines:
            with suppress(ValueError):  # a line that a crash tore
                time, count, *ids = line.split()
                for one in ids:
                    before = found.get(one, Use(0, 0))
                    found[one] = Use(before.count + int(count), max(before.last, int(time)))
        return found

    def forget(self, ids: Collection[str] | None) -> None:
        """``None`` stands for all notes."""
        counted = self.read()
        if ids is None:
            with suppress(FileNotFoundError):
                os.unlink(self._path)
        elif any(one in ids for one in counted):
            self._write({one: use for one, use in counted.items() if one not in ids})

    def _write(self, counted: dict[str, Use]) -> None:
        lines = "".join(f"{use.last} {use.count} {one}\n" for one, use in counted.items())
        files.write(self._path, lines.encode(), durable=False)
