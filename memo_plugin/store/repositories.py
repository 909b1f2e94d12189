"""Which project paths are one repository: its clones, its worktrees and the folders it has left.

A repository is known by an identity, the hash of its ``origin`` or else of its git folder.
``projects.json`` remembers the identity of each path, for when the folder is gone. It holds only
hashes, so erasing a project need not touch it.
"""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import unquote

import msgspec

from memo_plugin import files
from memo_plugin.store import projects
from memo_plugin.store.home import Home, too_new
from memo_plugin.store.withheld import fingerprint
from memo_plugin.text.unicode import from_utf8

VERSION = 1
_ORIGIN = re.compile(
    r'^\s*\[(?i:remote) +"origin"\][^\[]*?^\s*(?i:url)\s*=\s*"?([^"\r\n]+)', re.MULTILINE
)
# With a scheme, or as scp writes it. One letter before the colon would be a drive.
_URL = re.compile(
    r"[\w+.-]+://(?:[^/]*@)?([^/:]+)(?::\d*)?/(.*)|(?:[^/:]*@)?([^/\\:]{2,}):(?!//)(.*)"
)
#: A clone of a clone on the same machine is followed this far.
_MOST_HOPS = 5


def remote_identity(url: str) -> str | None:
    """The same for every way to write one remote: any scheme, account, port and letter case."""
    found = _URL.fullmatch(url.strip())
    if found is None:
        return None
    host, path = filter(lambda part: part is not None, found.groups())
    path = unquote(path).lower().strip("/").removesuffix(".git").rstrip("/")
    return fingerprint("remote", host.lower(), path)


def folder_identity(path: str) -> str:
    return fingerprint("folder", projects.comparable(path).removesuffix("/.git"))


def live_identity(project: str, hops: int = _MOST_HOPS) -> str | None:
    """What the folder itself says, if a repository is there now."""
    git_folder = projects.git_folder(project) if os.path.isabs(project) else None
    if git_folder is None:
        return None
    url = _origin(git_folder)
    if url is None or not hops:
        return folder_identity(git_folder)
    if identity := remote_identity(url):
        return identity
    source = projects.resolved(os.path.join(project, unquote(url.removeprefix("file://"))))
    return live_identity(source, hops - 1) or folder_identity(source)


def has_origin(project: str) -> bool:
    git_folder = projects.git_folder(project)
    return git_folder is not None and _origin(git_folder) is not None


def _origin(git_folder: str) -> str | None:
    """Read here and not by git, since every search and hook asks."""
    with suppress(OSError), open(os.path.join(git_folder, "config"), "rb") as file:
        found = _ORIGIN.search(from_utf8(file.read(2**20)))
        return found[1].strip() if found else None
    return None


class Registry(msgspec.Struct):
    """The contents of ``projects.json``. A path is always given by its fingerprint."""

    v: int = VERSION
    identities: dict[str, str] = {}
    #: For a folder that is gone, the repositories that have a branch or commit of its sessions.
    matches: dict[str, list[str]] = {}
    #: A hash of all those branches and commits, and the repositories that were searched for them.
    clues: str = ""
    searched: list[str] = []

    def identity(self, path: str) -> str:
        name = fingerprint(path)
        matched = {self.identities.get(other) for other in self.matches.get(name, ())}
        # A branch that two repositories have says nothing.
        if len(matched) == 1 and (only := matched.pop()):
            return only
        return self.identities.get(name) or live_identity(path) or folder_identity(path)

    def see(self, path: str) -> bool:
        """Note which repository is at a path now. ``False`` if none is."""
        identity = live_identity(path)
        if identity:
            self.identities[fingerprint(path)] = identity
            self.matches.pop(fingerprint(path), None)
        return identity is not None


class Project:
    """A project as seen from one of its paths."""

    def __init__(self, path: str, registry: Registry) -> None:
        self.path = path
        self.identity = live_identity(path) or registry.identity(path)
        self._registry = registry
        self._known = {path: True}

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
    return registry


@contextmanager
def changing(home: Home) -> Iterator[Registry]:
    with files.locked(home.locks / "projects.lock"):
        registry = read(home)
        yield registry
        if registry != read(home):
            files.remove_drafts(home.projects)
            files.write(home.projects, msgspec.json.encode(registry) + b"\n", durable=False)
