"""``served.log``: how many calls and characters each tool and hook has served, and no text."""

from collections import Counter
from contextlib import suppress

from memo_plugin import files
from memo_plugin.model import Json
from memo_plugin.store import journal
from memo_plugin.store.home import Home


def add(home: Home, name: str, chars: int) -> None:
    def summed() -> str:
        counted = read(home).items()
        return "".join(f"{one['calls']} {one['chars']} {name}\n" for name, one in counted)

    journal.add(home, home.served, f"1 {chars} {name}", summed)


def read(home: Home) -> Json:
    """By name, with the most characters first."""
    calls, chars = Counter[str](), Counter[str]()
    for line in journal.lines(home.served):
        with suppress(ValueError):  # a line that a crash tore
            count, size, name = line.split(" ", 2)
            calls[name], chars[name] = calls[name] + int(count), chars[name] + int(size)
    return {name: {"calls": calls[name], "chars": size} for name, size in chars.most_common()}


def clear(home: Home) -> None:
    files.erase(home.served)
