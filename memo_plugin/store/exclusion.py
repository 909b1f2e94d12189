"""What ``excluded_projects`` covers: its folders, and the same places in every clone."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from memo_plugin.store import projects, repositories
from memo_plugin.store.home import Home
from memo_plugin.store.projects import Folders
from memo_plugin.store.withheld import fingerprint

#: An excluded folder is searched for repositories this deep, and through this many folders.
_DEPTH, _MOST_FOLDERS = 3, 1000
#: A clone that lies here is a passing copy, and says nothing about its repository.
_TEMPORARY = ("/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp")


class Exclusion(Folders):
    """It keeps what it learns from the disk, so make one for each call or transaction."""

    def __init__(self, tops: Iterable[str], home: Home) -> None:
        self._folders, self._home = [projects.resolved(top) for top in tops], home
        super().__init__(self._folders)
        self._around: dict[str, list[tuple[str, str]]] = {}

    def holds_repository(self, identity: str | None) -> bool:
        if not (identity and self._inner):
            return False
        return "/" in self._inner.get(self._registry.current(identity), ())

    def _may_name(self, word: str) -> bool:
        # A clone's folder may have any name.
        is_path = "/" in word or "\\" in word
        return super()._may_name(word) or (is_path and bool(self._inner))

    def _covers(self, path: str) -> bool:
        if super()._covers(path):
            return True
        return any(
            _below(top, path).startswith(self._inner.get(identity, ()))
            for top, identity in (self._trees(path) if self._inner else ())
        )

    @cached_property
    def _registry(self) -> repositories.Registry:
        return repositories.read(self._home)

    @cached_property
    def _inner(self) -> dict[str, tuple[str, ...]]:
        """By a repository's identity, its excluded folders. ``/`` is the whole of it."""
        found: dict[str, tuple[str, ...]] = {}
        for folder in self._folders:
            places = [(identity, _below(top, folder)) for top, identity in self._trees(folder)[-1:]]
            if not projects.is_repository(folder):
                places += [(self._identity(top), "/") for top in _repositories_under(folder)]
            for identity, inner in places:
                found[identity] = (*found.get(identity, ()), inner)
        return found

    def _trees(self, path: str) -> list[tuple[str, str]]:
        """The top and the identity of each working tree around a path, the outermost first."""
        trail = []
        while path not in self._around and os.path.dirname(path) != path:
            trail.append(path)
            path = os.path.dirname(path)
        found = self._around.get(path, [])
        for folder in reversed(trail):
            if projects.is_repository(folder) or self._was_repository(folder):
                found = [*found, (folder, self._identity(folder))]
            self._around[folder] = found
        return found

    def _was_repository(self, folder: str) -> bool:
        name, registry = fingerprint(projects.spelled(folder)), self._registry
        is_known = name in registry.identities or name in registry.matches
        return is_known and not os.path.isdir(folder)

    def _identity(self, top: str) -> str:
        path = projects.project(top) if os.path.isdir(top) else projects.spelled(top)
        return repositories.Project(path, self._registry).identity


def _below(top: str, path: str) -> str:
    return projects.comparable(path).removeprefix(projects.comparable(top)) + "/"


def _repositories_under(folder: str) -> list[str]:
    """Not linked worktrees, whose repository lies elsewhere."""
    found: list[str] = []
    level, left = [] if folder in _TEMPORARY else [folder], _MOST_FOLDERS
    for _ in range(_DEPTH):
        inner = [one for outer in level for one in _subfolders(outer)][:left]
        tops = set(filter(projects.is_repository, inner))
        found += [top for top in tops if os.path.isdir(os.path.join(top, ".git"))]
        level, left = [one for one in inner if one not in tops], left - len(inner)
    return found


def _subfolders(folder: str) -> list[str]:
    with suppress(OSError, ValueError), os.scandir(folder) as entries:
        plain = (one for one in entries if not one.name.startswith("."))
        return sorted(one.path for one in plain if one.is_dir(follow_symlinks=False))
    return []
