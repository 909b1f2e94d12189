"""Which project paths are one repository: its clones, its worktrees and the folders it has left.

A repository is known by an identity, the hash of its ``origin`` or else of its git folder.
``projects.json`` remembers the identity of each path, for when the folder is gone. It holds only
hashes, so erasing a project need not touch it.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import unquote

import msgspec

from memo_plugin import files
from memo_plugin.store import projects, remotes
from memo_plugin.store.home import Home, too_new
from memo_plugin.store.remotes import Remotes
from memo_plugin.store.withheld import FOREVER, fingerprint

#: Version 1 took a remote as it was written, without aliases, ``insteadOf`` and forges' spellings.
VERSION = 2
#: A clone of a clone on the same machine is followed this far.
_MOST_HOPS = 5


def remote_identity(url: str) -> str | None:
    """The same for every way to write one remote."""
    address = Remotes().address(url)
    return address and fingerprint("remote", *address)


def folder_identity(path: str) -> str:
    return fingerprint("folder", projects.comparable(path).removesuffix("/.git"))


class _Sighting(NamedTuple):
    """A repository's identity, that of its origin as it is written, and how that was read."""

    identity: str
    written: str
    remotes: Remotes | None = None

    def spellings(self) -> list[str]:
        if not (self.remotes and (address := self.remotes.address(self.remotes.origin))):
            return []
        return [fingerprint("remote", *one) for one in self.remotes.spellings(address)]


def _sighting(project: str, hops: int = _MOST_HOPS) -> _Sighting | None:
    git_folder = projects.git_folder(project) if os.path.isabs(project) else None
    if git_folder is None:
        return None
    settings = Remotes(git_folder)
    if not (settings.origin and hops):
        return _Sighting(folder_identity(git_folder), folder_identity(git_folder))
    if address := settings.address(settings.origin):
        found = _Sighting(fingerprint("remote", *address), "", settings)
    else:
        source = _source(project, settings.rewritten(settings.origin))
        own = folder_identity(source)
        found = _sighting(source, hops - 1) or _Sighting(own, own)
    if written := remotes.written(settings.origin):
        return found._replace(written=fingerprint("remote", *written))
    return found._replace(
        written=found.written or folder_identity(_source(project, settings.origin))
    )


def _source(project: str, url: str) -> str:
    return projects.resolved(os.path.join(project, unquote(url.removeprefix("file://"))))


def live_identity(project: str) -> str | None:
    """What the folder itself says, if a repository is there now."""
    found = _sighting(project)
    return found and found.identity


def has_origin(project: str) -> bool:
    git_folder = projects.git_folder(project)
    return git_folder is not None and bool(Remotes(git_folder).origin)


class Registry(msgspec.Struct):
    """The contents of ``projects.json``. A path is always given by its fingerprint."""

    v: int = VERSION
    identities: dict[str, str] = {}
    #: For a folder that is gone, the repositories that have a branch or commit of its sessions.
    matches: dict[str, list[str]] = {}
    #: A hash of all those branches and commits, and the repositories that were searched for them.
    clues: str = ""
    searched: list[str] = []
    #: From the hash of another spelling of a remote to its identity. By this a process that lacks
    #: the person's environment agrees with one that has it, and version 1's records still apply.
    spellings: dict[str, str] = {}
    #: The ``identities`` of version 1, and until when they held.
    former: dict[str, str] = {}
    upgraded: int = FOREVER

    def current(self, identity: str) -> str:
        """What an identity that was recorded at any time stands for."""
        return self.spellings.get(identity, identity)

    def names(self, identity: str) -> list[str]:
        """All that something may have been recorded under, the identity itself first."""
        return [identity, *(one for one, meant in self.spellings.items() if meant == identity)]

    def identity(self, path: str) -> str:
        name = fingerprint(path)
        matched = {self.identities.get(other) for other in self.matches.get(name, ())}
        repositories = {one and self.current(one) for one in matched}
        # A branch that two repositories have says nothing.
        if len(repositories) == 1 and (only := repositories.pop()):
            return only
        known = self.identities.get(name)
        if known is None or self.v < VERSION:
            live = self.live(path)
            known = known or live
        return self.current(known or folder_identity(path))

    def live(self, path: str) -> str | None:
        """The identity of the repository that is at a path now, whose spellings are noted."""
        found = _sighting(path)
        if found is None:
            return None
        others = [found.written]
        if self.former and (self.v < VERSION or fingerprint(path) not in self.identities):
            others += found.spellings()
        self.spellings |= {one: found.identity for one in others if one != found.identity}
        return self.current(found.identity)

    def see(self, path: str) -> bool:
        """Note which repository is at a path now. ``False`` if none is."""
        identity = self.live(path)
        if identity:
            self.identities[fingerprint(path)] = identity
            self.matches.pop(fingerprint(path), None)
        return identity is not None

    def erased_until(self, erased: Mapping[str, int], path: str, identity: str | None) -> int:
        """Until when a project is erased, by its path or by any name of its repository."""
        name = fingerprint(path)
        if self.former:
            self.live(path)
        names = self.names(self.current(identity)) if identity else []
        if self.former.get(name) in names:
            # What was then another project was not erased with this one.
            own = self.former[name]
            names = [one for one in names if one == own or erased.get(one, 0) > self.upgraded]
        return max(erased.get(one, 0) for one in (name, *names))


class Project:
    """A project as seen from one of its paths."""

    def __init__(self, path: str, registry: Registry) -> None:
        self.path = path
        self.identity = registry.live(path) or registry.identity(path)
        self._registry = registry
        self._known = {path: True}

    @property
    def names(self) -> list[str]:
        """Its identity, and those under which something may have been recorded earlier."""
        return self._registry.names(self.identity)

    def __contains__(self, other: str | None) -> bool:
        """Whether another project path is this same repository."""
        if other is None:
            return False
        if other not in self._known:
            self._known[other] = self._registry.identity(other) == self.identity
        return self._known[other]

    def sees(self, other: str | None) -> bool:
        """What has no project is seen from every one."""
        return other is None or other in self


def read(home: Home) -> Registry:
    try:
        registry = msgspec.json.decode(home.projects.read_bytes(), type=Registry)
    except (FileNotFoundError, msgspec.DecodeError, UnicodeError):
        return Registry()  # the next sync learns it again, as far as folders and logs tell
    if registry.v > VERSION:
        raise too_new(home.projects)
    if registry.v < VERSION:
        registry.former = registry.former or dict(registry.identities)
    return registry


@contextmanager
def changing(home: Home) -> Iterator[Registry]:
    with files.locked(home.locks / "projects.lock"):
        registry = read(home)
        yield registry
        if registry != read(home):
            files.remove_drafts(home.projects)
            files.write(home.projects, msgspec.json.encode(registry) + b"\n", durable=False)
