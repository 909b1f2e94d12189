"""The caller's folder: its session's own, else the client's roots, else where Memo was started."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote, unquote_to_bytes, urlsplit

from memo_plugin.errors import Invalid
from memo_plugin.store import projects


class Folder(NamedTuple):
    """A folder, and whether it is merely where the process happened to start."""

    path: str | None
    lost: bool = False
    #: The person named it when starting the server, so nothing that a client says moves it.
    fixed: bool = False

    def given_session(self, cwd: str | None) -> "Folder":
        """The session's own folder wins, unless it is only a subfolder of a project outside git."""
        if self.fixed or not (cwd and projects.is_absolute(cwd)):
            return self
        inside = self.path and not self.lost and projects.within([self.path], cwd)
        return self if inside and not projects.repository(projects.resolved(cwd)) else Folder(cwd)

    def required(self) -> str:
        if self.path is None:
            raise Invalid(
                "The folder in which Memo was started is gone.",
                hint="Restart the host in a project.",
            )
        return self.path


def offered(roots: Sequence[str], variables: Sequence[str] = ()) -> Folder:
    """Of several roots, the one in which the host started Memo, else the first."""
    named = next(filter(None, map(os.environ.get, variables)), None)
    started = named or _current()
    paths = [path for root in roots if (path := _path(root))]
    holding = [path for path in paths if projects.within([path], started)]
    if chosen := next(iter(holding or paths), None):
        return Folder(chosen)
    # A client whose roots all lie on another machine is not working in this folder.
    return Folder(started, lost=not named and (bool(roots) or not _may_be_project(started)))


def _current() -> str | None:
    with suppress(FileNotFoundError):
        return os.getcwd()
    return None


def _may_be_project(folder: str | None) -> bool:
    if folder is None or os.path.dirname(folder) == folder:
        return False
    return projects.resolved(folder) != projects.resolved("~")


def _path(uri: str) -> str | None:
    if projects.is_absolute(uri):
        return uri  # the protocol asks for a URI, and some clients send the path as it is
    try:
        parts = urlsplit(uri)
    except ValueError:
        return None
    if parts.scheme != "file":
        return None
    path = unquote(parts.path)
    if re.match(r"/[A-Za-z]:", path):
        return path[1:].replace("/", "\\")
    if parts.netloc not in ("", "localhost"):
        return f"//{parts.netloc}{path}".replace("/", "\\")
    return os.fsdecode(unquote_to_bytes(parts.path))
