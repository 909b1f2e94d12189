"""Takes this machine's folders out of paths and text that are about to leave it."""

import os
import posixpath
import re
from collections.abc import Iterable

from memo_plugin.store import projects
from memo_plugin.store.records import Place
from memo_plugin.team.sessions import parts

#: A folder's name ends here, where ``shop-old`` or ``shop.bak`` would be another folder.
_END = r"(?![\w-]|\.\w)"


def tops_of(places: list[Place]) -> set[str]:
    """The working trees that hold some places, both resolved and as the log spelled them."""
    tops = set()
    folders = {place.folder: place.project for place in places}
    for folder, project in folders.items():
        real = projects.resolved(folder)
        top = projects.repository(real)
        if top is None or projects.project(top) != project:
            # The tree is gone, so the outermost folder that the session was in stands for it.
            around = (one for one in (project, *folders) if projects.within([one], folder))
            top = projects.resolved(min(around, key=len))
        tops |= {projects.spelled(top), folder.rstrip("/\\").removesuffix(real[len(top) :])}
    return tops


class Trees:
    """The working trees of one project."""

    def __init__(self, tops: Iterable[str]) -> None:
        user = os.path.expanduser("~")
        homes = _spellings([user, projects.resolved(user)])
        self._tops = _spellings(tops)
        short = [
            f"~{top[len(home) :]}"
            for top in self._tops
            for home in homes
            if top.startswith(f"{home}/")
        ]
        # Some hosts name a folder of theirs after a path, with dashes for the separators.
        homes += [re.sub(r"\W", "-", home) + "-" for home in homes if home.count("/") > 1]
        self._names = [*self._tops, *short, *homes]
        self._tree = re.compile(
            rf"(?<![\w.~])(?:{_any([*self._tops, *short])})(?:([/\\])(?=[\w.*@\[])|{_END})"
        )
        self._home = re.compile(rf"(?<![\w.~])(?:{_any(homes)})(?:(?<=-)|{_END})")

    def relative(self, path: str) -> str | None:
        """``None`` if the path lies in none of the trees."""
        path = posixpath.normpath(path.replace("\\", "/"))
        for top in self._tops:
            if f"{path}/".startswith(f"{top}/"):
                inner = path[len(top) + 1 :]
                return inner if parts.is_relative(inner) else None
        return None

    def text(self, text: str) -> str:
        if not any(name in text for name in self._names):
            return text
        return self._home.sub("~", self._tree.sub(lambda found: "" if found[1] else ".", text))


def _spellings(folders: Iterable[str]) -> list[str]:
    """The longest first, since a worktree may lie inside its main checkout."""
    names = {folder.rstrip("/\\") for folder in folders} - {""}
    names |= {name.replace("\\", "/") for name in names}
    return sorted(names, key=lambda name: (-len(name), name))


def _any(names: list[str]) -> str:
    return "|".join(map(re.escape, names)) or "(?!)"
