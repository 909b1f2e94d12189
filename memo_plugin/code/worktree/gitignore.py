"""Which files belong to a project: git says so, or else the .gitignore files do."""

import os
import sys
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Protocol

from memo_plugin import git
from memo_plugin.code.worktree import disk
from memo_plugin.errors import Unavailable
from memo_plugin.text.unicode import from_utf8

GIT_SECONDS = 20
_IGNORE_BYTES = 2**20


class Rules(Protocol):
    """Rules say which paths belong to a project.

    Paths are relative to the worktree, and those of folders end in ``/``.
    """

    def keeps(self, path: str) -> bool:
        """Whether a file or a link belongs to the project."""

    def entered(self, folders: list[str]) -> list[str]:
        """Those that are not ignored, so that a file in them does or would belong."""

    def below(self, folder: str) -> "Rules":
        """The rules inside a folder that has a .gitignore."""


def _ask_git(folder: str, *arguments: str, stdin: bytes = b"") -> bytes | None:
    """What git prints, or ``None`` if it is missing or fails."""
    try:
        # Status 1 only says that nothing matched.
        return git.run(folder, *arguments, stdin=stdin, seconds=GIT_SECONDS, ok=(0, 1))
    except git.GitTimeout:
        raise Unavailable(
            f"git took more than {GIT_SECONDS} seconds to list {folder}. "
            "Add its data and build folders to .gitignore, or ask from a smaller project.",
            culprit=folder,
        ) from None
    except git.GitError:
        return None


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


# Where names are not case-sensitive, git's index may spell one otherwise than the disk does.
_key: Callable[[str], str] = _folded if sys.platform in ("darwin", "win32") else str


class GitRules:
    """These rules keep the files that git lists as tracked, or as untracked and not ignored."""

    def __init__(self, top: str, prefix: str, listed: bytes) -> None:
        self._top, self._prefix = top, prefix
        names = filter(None, os.fsdecode(listed).split("\0"))
        self._known = {_key(prefix + name) for name in names}
        for folder in {name.rpartition("/")[0] for name in self._known}:
            while folder:
                self._known.add(folder + "/")
                folder = folder.rpartition("/")[0]

    @classmethod
    def of(cls, root: str, prefix: str) -> "GitRules | None":
        """The rules of the repository at ``prefix``, unless git cannot read it."""
        top = os.path.normpath(os.path.join(root, prefix))
        options = ["--cached", "--others", "--exclude-standard", "--exclude=node_modules/"]
        listed = _ask_git(top, "ls-files", "-z", *options)
        return None if listed is None else cls(top, prefix, listed)

    def keeps(self, path: str) -> bool:
        return _key(path) in self._known or _key(path + "/") in self._known

    def entered(self, folders: list[str]) -> list[str]:
        # "./" keeps a name that begins with a colon from being read as a pattern.
        asked = {
            os.fsencode("./" + folder[len(self._prefix) : -1]): folder
            for folder in folders
            if not self.keeps(folder[:-1])
        }
        if not asked:
            return folders
        options = ["--no-index", "-z", "--stdin"]
        answer = _ask_git(self._top, "check-ignore", *options, stdin=b"\0".join(asked) + b"\0")
        ignored = {asked.get(name) for name in (answer or b"").split(b"\0")}
        return [folder for folder in folders if folder not in ignored]

    def below(self, folder: str) -> Rules:
        return self


class PatternRules:
    """These rules follow the .gitignore files down to one folder. The deepest match decides."""

    def __init__(self, root: str, outer: "PatternRules | None" = None, folder: str = "") -> None:
        self._root, self._outer, self._folder = root, outer, folder
        self._verdict = _patterns(os.path.join(root, folder, ".gitignore")) if outer else None

    def keeps(self, path: str) -> bool:
        ignored = self._verdict(path[len(self._folder) :]) if self._verdict else None
        if ignored is None:
            return self._outer is None or self._outer.keeps(path)
        return not ignored

    def entered(self, folders: list[str]) -> list[str]:
        return list(filter(self.keeps, folders))

    def below(self, folder: str) -> Rules:
        return PatternRules(self._root, self, folder)


def _patterns(path: str) -> Callable[[str], bool | None]:
    """Says whether a path is ignored, or ``None`` if no line matches it."""
    from pathspec import GitIgnoreSpec

    try:
        lines = from_utf8(disk.read(path, _IGNORE_BYTES)).splitlines()
    except OSError:
        lines = []
    valid: list[Any] = []
    for line in lines:
        with suppress(Exception):  # git too passes over a line that it cannot read
            valid += GitIgnoreSpec.from_lines([line]).patterns
    spec = GitIgnoreSpec(valid)
    return lambda name: spec.check_file(name).include


def settings_files(top: str) -> list[str]:
    """The files, other than .gitignore, whose change may change what git lists."""
    private = common = marker = os.path.join(top, ".git")
    with suppress(OSError):
        link = os.fsdecode(disk.read(marker, 4096)).removeprefix("gitdir:").strip()
        private = common = os.path.join(top, link)
        shared = os.fsdecode(disk.read(os.path.join(private, "commondir"), 4096)).strip()
        common = os.path.join(private, shared)
    user = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    found = [
        os.path.join(private, "index"),
        os.path.join(common, "config"),
        os.path.join(common, "info", "exclude"),
        os.path.join(user, "git", "ignore"),
        os.path.join(user, "git", "config"),
        os.path.expanduser("~/.gitconfig"),
    ]
    return [path for path in found if "\0" not in path]
