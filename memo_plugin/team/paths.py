"""Takes this machine's folders out of what is sent: the project's, and the person's home."""

import os
import posixpath
import re
import sys
from collections.abc import Iterable

from memo_plugin.store import projects

#: A folder's name ends here, where ``shop-old`` or ``shop.bak`` would be another folder.
_END = r"(?![\w-]|\.\w)"
#: Windows takes either, and JSON and most code write its own twice.
_SEPARATOR = r"(?:/|\\{1,2})"


class Trees:
    """The working trees of one project."""

    def __init__(self, tops: Iterable[str]) -> None:
        user = os.path.expanduser("~")
        homes, tops = _folders([user, projects.resolved(user)]), _folders(tops)
        short = [
            f"~{top[found.end() :]}"
            for top in tops
            for home in homes
            if (found := re.match(f"{_pattern(home)}(?=/)", top))
        ]
        # Some hosts name a folder of theirs after a path, with dashes for the separators.
        dashed = [re.sub(r"\W", "-", home) + "-" for home in homes if home.count("/") > 1]
        self._names = {one.rpartition("/")[2].lower() for one in (*tops, *homes, *dashed)}
        self._top = re.compile(rf"(?:{_any(tops)})(?:/|$)")
        self._tree = re.compile(
            rf"(?<![\w.~])(?:{_any([*tops, *short])})(?:({_SEPARATOR})(?=[\w.*@\[])|{_END})"
        )
        self._home = re.compile(rf"(?<![\w.~])(?:{_any([*homes, *dashed])})(?:(?<=-)|{_END})")

    def relative(self, path: str) -> str | None:
        """``None`` if the path lies in none of the trees."""
        path = posixpath.normpath(path.replace("\\", "/").removeprefix("//?/"))
        found = self._top.match(path)
        return path[found.end() :] if found else None

    def text(self, text: str) -> str:
        lowered = text.lower()
        if not any(name in lowered for name in self._names):
            return text
        return self._home.sub("~", self._tree.sub(lambda found: "" if found[1] else ".", text))


def _folders(folders: Iterable[str]) -> list[str]:
    """The longest first, since a worktree may lie inside its main checkout."""
    names = {folder.replace("\\", "/").rstrip("/") for folder in folders} - {""}
    return sorted(names, key=lambda name: (-len(name), name))


def _pattern(folder: str) -> str:
    """Every way to write a folder, also those of Git Bash, WSL and Cygwin."""
    platform: str = sys.platform
    first, *names = folder.split("/")
    start, rest = re.escape(first), "".join(_SEPARATOR + re.escape(name) for name in names)
    if re.fullmatch("[A-Za-z]:", first):
        return rf"(?i:(?:(?:\\\\\?\\)?{start}|(?:/mnt|/cygdrive)?/{first[0]}){rest})"
    return f"(?i:{start}{rest})" if platform in ("darwin", "win32") else start + rest


def _any(folders: list[str]) -> str:
    return "|".join(map(_pattern, folders)) or "(?!)"
