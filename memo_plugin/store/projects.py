"""A project is a git repository, with its worktrees and subfolders, or else a folder."""

import os
import re
from collections.abc import Iterable

_FOREIGN = re.compile(r"[A-Za-z]:[\\/]|\\\\")


def _first_line(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(4096).strip())
    except OSError:
        return ""


def resolved(cwd: str) -> str:
    cwd = cwd.replace("\0", "")
    try:
        os.fsencode(cwd)
    except UnicodeError:  # the locale cannot spell it, but names on disk are UTF-8 all the same
        cwd = os.fsdecode(cwd.encode("utf-8", "replace"))
    if os.name != "nt" and _FOREIGN.match(cwd):
        return cwd.rstrip("\\/")  # recorded on Windows; it names no folder here
    return os.path.normcase(os.path.realpath(os.path.expanduser(cwd)))


def anchored(cwd: str, base: str) -> str:
    """A recorded folder in a form that means the same to every process, wherever it runs."""
    whole = os.path.isabs(cwd) or cwd.startswith("~") or _FOREIGN.match(cwd)
    return cwd if whole else os.path.abspath(os.path.join(base, cwd))


def _repository(folder: str) -> str | None:
    while os.path.isabs(folder):
        marker = os.path.join(folder, ".git")
        if os.path.exists(marker):
            return folder
        folder, name = os.path.split(folder)
        if not name:
            break
    return None


def worktree(cwd: str) -> str:
    """The top of the working tree that holds a folder, else the folder."""
    folder = resolved(cwd)
    return _repository(folder) or folder


def project(cwd: str) -> str:
    """The path that names a folder's project. The folder need not exist any more."""
    top = worktree(cwd)
    link = _first_line(os.path.join(top, ".git"))
    if link.startswith("gitdir:"):
        private = os.path.join(top, link.removeprefix("gitdir:").strip())
        # A linked worktree names its repository's folder; a submodule does not, and stands alone.
        if common := _first_line(os.path.join(private, "commondir")):
            shared = resolved(os.path.join(private, common))
            top = os.path.dirname(shared) if os.path.basename(shared) == ".git" else shared
    return top.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def within(places: Iterable[str], *folders: str | None) -> bool:
    """Whether any of the folders is one of the places, or lies under one."""
    tops = tuple(resolved(place).rstrip(os.sep) + os.sep for place in places)
    return bool(tops) and any(
        (resolved(folder) + os.sep).startswith(tops) for folder in folders if folder
    )
