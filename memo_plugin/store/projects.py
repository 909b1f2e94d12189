"""From a folder to the path that names its project: its repository's main folder, or itself.

Two such paths may be clones of one repository. ``repositories.py`` tells.
"""

import ntpath
import os
import re
import sys
import unicodedata
from collections.abc import Iterable

from memo_plugin.text.patterns import lazy
from memo_plugin.text.unicode import from_utf8

_FOREIGN = lazy(r"[A-Za-z]:[\\/]|\\\\")
#: Windows may put this before a drive or a server, to allow a long path.
_LONG = lazy(r"^\\\\\?\\(UNC\\)?", re.IGNORECASE)
_COMMIT = lazy("[0-9a-f]{40,64}")
_MOST_SYMBOLIC_REFS = 5
_REFLOG_BYTES = 2**18
_REFLOG_ENTRY = lazy(r"(?:> |@\{)(\d+) [+-]\d{4}\}?(?:\tcheckout: moving from (\S+) to )?")
#: A repository that keeps its refs in a reftable has only this stub in its file ``HEAD``.
_REFTABLE_HEAD = "ref: refs/heads/.invalid"


def _first_line(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(4096).strip())
    except OSError:
        return ""


def resolved(cwd: str) -> str:
    cwd = _LONG.sub(lambda prefix: "\\\\" if prefix[1] else "", cwd.replace("\0", ""))
    try:
        os.fsencode(cwd)
    except UnicodeError:  # the locale cannot spell it, but names on disk are UTF-8 all the same
        cwd = os.fsdecode(cwd.encode("utf-8", "replace"))
    if os.name != "nt" and _FOREIGN.match(cwd):
        return cwd.rstrip("\\/")  # recorded on Windows; it names no folder here
    return os.path.normcase(os.path.realpath(os.path.expanduser(cwd)))


def spelled(path: str) -> str:
    """A resolved path as text that is the same in every locale."""
    return path.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def comparable(path: str) -> str:
    """A resolved path in a form that all its spellings share, with ``/`` between names."""
    platform: str = sys.platform
    if _FOREIGN.match(path):
        path = ntpath.normcase(ntpath.normpath(resolved(path))).replace("\\", "/")
    elif platform == "darwin":
        path = unicodedata.normalize("NFC", path).casefold()
    return spelled(path).rstrip("/")


def is_absolute(path: str) -> bool:
    """Also if it was recorded on another system."""
    return os.path.isabs(path) or path.startswith("/") or _FOREIGN.match(path) is not None


def anchored(cwd: str, base: str) -> str:
    """A recorded folder in a form that means the same to every process, wherever it runs."""
    whole = is_absolute(cwd) or cwd.startswith("~")
    return cwd if whole else os.path.abspath(os.path.join(base, cwd))


def is_repository(folder: str) -> bool:
    """Whether a folder is the top of a working tree. Sandboxes leave an empty ``.git`` behind."""
    marker = os.path.join(folder, ".git")
    if os.path.isfile(marker):
        return _first_line(marker).startswith("gitdir:")
    return os.path.lexists(os.path.join(marker, "HEAD"))


def repository(folder: str) -> str | None:
    """The top of the working tree that holds a resolved folder, if one does."""
    while os.path.isabs(folder):
        if is_repository(folder):
            return folder
        folder, name = os.path.split(folder)
        if not name:
            break
    return None


def worktree(cwd: str) -> str:
    """The top of the working tree that holds a folder, else the folder."""
    folder = resolved(cwd)
    return repository(folder) or folder


def _git_folders(top: str) -> tuple[str, str | None]:
    """A working tree's own git folder and, if it is a linked worktree, the one that it shares."""
    own = os.path.join(top, ".git")
    link = _first_line(own)
    if not link.startswith("gitdir:"):
        return own, None
    own = os.path.join(top, link.removeprefix("gitdir:").strip())
    common = _first_line(os.path.join(own, "commondir"))
    return own, resolved(os.path.join(own, common)) if common else None


def git_folder(project: str) -> str | None:
    """The folder with a project's objects, refs and settings, if the project is a repository."""
    project = resolved(project)
    own, shared = _git_folders(project)
    for folder in (shared, own, project):  # a bare repository is its own git folder
        if folder and os.path.isfile(os.path.join(folder, "HEAD")):
            return resolved(folder)
    return None


def linked_worktrees(project: str) -> list[str]:
    """The tops of a repository's further working trees, as git has recorded them."""
    folder = os.path.join(git_folder(project) or project, "worktrees")
    if not (git_folder(project) and os.path.isdir(folder)):
        return []
    records = (os.path.join(folder, name) for name in os.listdir(folder))
    links = ((record, _first_line(os.path.join(record, "gitdir"))) for record in records)
    return [os.path.dirname(resolved(os.path.join(at, link))) for at, link in links if link]


def _head(top: str) -> str:
    return _first_line(os.path.join(_git_folders(top)[0], "HEAD"))


def _from_reftable(top: str, *arguments: str) -> str:
    """Only git reads that format. Other repositories are spared the process."""
    from memo_plugin import git

    try:
        return from_utf8(git.run(top, *arguments, seconds=5)).strip()
    except git.GitError:
        return ""


def branch(top: str) -> str | None:
    """The branch that a working tree has checked out."""
    if (head := _head(top)) == _REFTABLE_HEAD:
        head = f"ref: {_from_reftable(top, 'symbolic-ref', 'HEAD')}"
    return head.removeprefix("ref: refs/heads/") if head.startswith("ref: refs/heads/") else None


def is_trunk(top: str, name: str | None) -> bool:
    """Whether a branch is one that others are merged into."""
    default = ref(top, "refs/remotes/origin/HEAD").removeprefix("ref: refs/remotes/origin/")
    return name in ("main", "master", default)


def head_commit(top: str) -> str | None:
    """The commit that a working tree has checked out, read without starting git."""
    if (head := _head(top)) == _REFTABLE_HEAD:
        head = _from_reftable(top, "rev-parse", "--verify", "--quiet", "HEAD")
    for _ in range(_MOST_SYMBOLIC_REFS):
        if head.startswith("ref: refs/"):
            head = ref(top, head.removeprefix("ref: "))
    return head if _COMMIT.fullmatch(head) else None


def ref(top: str, name: str) -> str:
    """What a ref such as ``refs/stash`` holds, if anything. Its own file overrides a packed one."""
    if not name.isprintable() or ".." in name:
        return ""
    if _head(top) == _REFTABLE_HEAD:
        return _from_reftable(top, "rev-parse", "--verify", "--quiet", name)
    own, shared = _git_folders(top)
    folder = shared or own
    if loose := _first_line(os.path.join(folder, name)):
        return loose
    ending = b" " + os.fsencode(name) + b"\n"
    try:
        with open(os.path.join(folder, "packed-refs"), "rb") as file:
            return os.fsdecode(next((row for row in file if row.endswith(ending)), b"")).split(" ")[
                0
            ]
    except OSError:
        return ""


def _reflog(top: str) -> list[tuple[str, str]]:
    """Oldest first, the second of each entry, and the branch that it left, if any."""
    if _head(top) == _REFTABLE_HEAD:
        said = _from_reftable(top, "reflog", "-2000", "--date=raw", "--format=%gd%x09%gs")
        return _REFLOG_ENTRY.findall(said)[::-1]
    try:
        with open(os.path.join(_git_folders(top)[0], "logs", "HEAD"), "rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _REFLOG_BYTES))
            return _REFLOG_ENTRY.findall(from_utf8(file.read()))
    except (OSError, ValueError):
        return []


def checkouts(top: str) -> list[tuple[int, str | None]]:
    """From which time on a working tree was on which branch, as far back as its reflog goes."""
    found, current = [], branch(top)
    for seconds, earlier in reversed(_reflog(top)):
        found.append((int(seconds) * 1000, current))
        if earlier:
            current = None if _COMMIT.fullmatch(earlier) else earlier
    return found[::-1]


def project(cwd: str) -> str:
    """The path that names a folder's project. The folder need not exist any more."""
    top = worktree(cwd)
    # A linked worktree names its repository's folder; a submodule does not, and stands alone.
    if shared := _git_folders(top)[1]:
        top = os.path.dirname(shared) if os.path.basename(shared) == ".git" else shared
    return spelled(top)


class Folders:
    """Some folders with all that lies under them. For excluded ones, see ``Exclusion``."""

    def __init__(self, tops: Iterable[str]) -> None:
        self._tops = tuple(comparable(resolved(top)) + "/" for top in tops)
        self._known: dict[str, bool] = {}

    def __bool__(self) -> bool:
        return bool(self._tops)

    def holds(self, *paths: str | None) -> bool:
        """Whether any of the paths is one of the folders, or lies under one."""
        return bool(self._tops) and any(self._holds(path) for path in paths if path)

    def holds_repository(self, identity: str | None) -> bool:
        """Whether every clone of a repository counts as one of the folders."""
        return False

    def named_in(self, text: str, cwd: str | None) -> bool:
        """Whether a command or its output names a path under one of the folders."""
        if not self._tops:
            return False
        words = (word for word in re.findall(r"[^\s\"'`=:;,|&<>()]+", text) if len(word) < 1000)
        paths = (word for word in words if cwd or is_absolute(word) or word.startswith("~/"))
        folded = comparable(text.replace("\\", "/")).casefold()
        spelled_out = any(top.casefold() in folded for top in self._tops)  # it may hold a space
        likely = filter(self._may_name, paths)
        return spelled_out or self.holds(*(anchored(path, cwd or "/") for path in likely))

    def _may_name(self, word: str) -> bool:
        """Only a word with a folder's own name in it is worth asking the disk about."""
        return any(top[:-1].rpartition("/")[2].casefold() in word.casefold() for top in self._tops)

    def _holds(self, path: str) -> bool:
        if path not in self._known:
            self._known[path] = self._covers(resolved(path))
        return self._known[path]

    def _covers(self, path: str) -> bool:
        return (comparable(path) + "/").startswith(self._tops)


NOWHERE = Folders(())


def within(tops: Iterable[str], *paths: str | None) -> bool:
    return Folders(tops).holds(*paths)
