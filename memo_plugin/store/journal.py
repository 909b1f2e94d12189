"""A file of counts that any process adds to at next to no cost.

A line is appended without a lock or a flush, and now and then the file is summed up. A line that
is appended at that very moment may be lost, so nothing may depend on a count.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from memo_plugin import files
from memo_plugin.errors import Busy
from memo_plugin.store.home import Home

#: When a file has grown by this much, it is summed up.
GROWTH_BYTES = 2**18


def add(home: Home, path: Path, line: str, summed: Callable[[], str]) -> None:
    """Nothing is counted if the file cannot be written. ``summed`` gives its shortest text."""
    with suppress(OSError, Busy):
        with open(path, "ab", buffering=0, opener=files.private) as file:
            written = file.write(f"{line}\n".encode(errors="replace"))
            end = file.tell()
        if end // GROWTH_BYTES != (end - written) // GROWTH_BYTES:
            with files.locked(home.locks / f"{path.stem}.lock", 0):
                files.write(path, summed().encode(), durable=False)


def lines(path: Path) -> list[str]:
    try:
        return path.read_text("utf-8", "replace").splitlines()
    except OSError:
        return []
