"""Reads the host names that SSH's settings stand for. It runs nothing, so no ``Match exec``."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from glob import glob

from memo_plugin import files
from memo_plugin.text.patterns import lazy

_LINE = lazy(r"(?im)^[ \t]*(host|hostname|match|include)(?:[ \t]*=|[ \t])(.*)")
#: SSH's own limit, which also ends a file that includes itself.
_MOST_INCLUDES = 16


def host_name(alias: str, command: str = "") -> str:
    """Where SSH would connect. ``command`` is how git starts it, which may name another file."""
    for keyword, words, applies in _lines(alias, command):
        if keyword == "hostname" and applies:
            return words[0].replace("%h", alias).lower()
    return alias


def aliases(command: str = "") -> list[str]:
    """The names that ``Host`` lines spell out."""
    names = (name for key, words, _ in _lines(None, command) if key == "host" for name in words)
    return [name.lower() for name in names if not re.search(r"[*?!]", name)]


def _lines(alias: str | None, command: str) -> Iterator[tuple[str, list[str], bool]]:
    own = os.path.expanduser("~/.ssh")
    if chosen := re.search(r"""\s-F\s*(?:"([^"]+)"|'([^']+)'|(\S+))""", command):
        yield from _read(os.path.expanduser(max(chosen.groups(""))), own, alias, ())
    else:
        yield from _read(os.path.join(own, "config"), own, alias, ())
        yield from _read("/etc/ssh/ssh_config", "/etc/ssh", alias, ())


def _read(
    path: str, folder: str, alias: str | None, outer: tuple[str, ...]
) -> Iterator[tuple[str, list[str], bool]]:
    """Each line, and whether it applies to the alias. Without one, every line does."""
    if path in outer or len(outer) > _MOST_INCLUDES:
        return
    applies = True
    for keyword, words in _parsed(files.settings_text(path)):
        if alias and keyword == "host":
            applies = _is_listed(alias, words)
        elif alias and keyword == "match":
            applies = _is_matched(alias, [word.lower() for word in words])
        elif keyword == "include" and applies:
            for pattern in words:
                for included in sorted(glob(os.path.join(folder, os.path.expanduser(pattern)))):
                    yield from _read(included, folder, alias, (*outer, path))
        yield keyword, words, applies


@lru_cache(maxsize=32)
def _parsed(text: str) -> list[tuple[str, list[str]]]:
    found = []
    for keyword, rest in _LINE.findall(text):
        words = re.findall(r'"[^"]*"|\S+', re.sub(r"(?:^|\s)#.*", "", rest))
        if words:
            found.append((keyword.lower(), [word.strip('"') for word in words]))
    return found


def _is_listed(alias: str, patterns: list[str]) -> bool:
    met = [one for one in patterns if fnmatchcase(alias, one.removeprefix("!").lower())]
    return bool(met) and not any(one.startswith("!") for one in met)


def _is_matched(alias: str, words: list[str]) -> bool:
    """A criterion about anything but the host's name counts as not met."""
    criteria = zip(words[::2], words[1::2], strict=False)
    return words == ["all"] or (
        len(words) % 2 == 0
        and all(
            name in ("host", "originalhost") and _is_listed(alias, patterns.split(","))
            for name, patterns in criteria
        )
    )
