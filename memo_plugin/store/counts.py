"""Files of counts that any process adds to at next to no cost, such as ``served.log``.

A line is appended without a lock or a flush, and now and then the file is summed up. A line that
is appended at that very moment may be lost, so nothing may depend on a count.
"""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from memo_plugin import files
from memo_plugin.errors import Busy
from memo_plugin.model import Json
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


def add_served(home: Home, name: str, chars: int) -> None:
    def summed() -> str:
        counted = read_served(home).items()
        return "".join(f"{one['calls']} {one['chars']} {name}\n" for name, one in counted)

    add(home, home.served, f"1 {chars} {name}", summed)


def read_served(home: Home) -> Json:
    """By name, with the most characters first."""
    calls, chars = Counter[str](), Counter[str]()
    for line in lines(home.served):
        with suppress(ValueError):  # a line that a crash tore
            count, size, name = line.split(" ", 2)
            calls[name], chars[name] = calls[name] + int(count), chars[name] + int(size)
    return {name: {"calls": calls[name], "chars": size} for name, size in chars.most_common()}


def clear_served(home: Home) -> None:
    files.erase(home.served)
