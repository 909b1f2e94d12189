"""Lists a working tree's files, and knows cheaply when the list still holds.

Git says which files belong to a project, or else the .gitignore files do.
"""

import os
import stat
import sys
import time
import unicodedata
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Protocol

from memo_plugin import git
from memo_plugin.code.worktree import disk
from memo_plugin.errors import NotFound, TooLarge, Unavailable
from memo_plugin.store import git_config, projects
from memo_plugin.text.plural import count
from memo_plugin.text.unicode import clean, from_utf8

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


def left_out(top: str) -> set[str]:
    """The tracked files that a sparse checkout keeps off the disk."""
    rows = os.fsdecode(_ask_git(top, "ls-files", "-t", "-z") or b"").split("\0")
    skipped = (row[2:] for row in rows if row.startswith("S "))
    return {path for path in skipped if not os.path.lexists(os.path.join(top, path))}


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


def _settings_files(top: str) -> list[str]:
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
        *git_config.personal_files(),
    ]
    return [path for path in found if "\0" not in path]


#: A tree with more files and folders than this, ignored ones aside, is refused.
MAX_IN_REPOSITORY, MAX_IN_FOLDER = 200_000, 50_000
#: git reads settings from more places than are watched, so no list is trusted for longer.
TRUSTED_SECONDS = 60
_NEVER_ENTERED = frozenset({".git", ".hg", ".svn", ".jj", "__pycache__"})
_VENDORED = frozenset({"node_modules", "bower_components"})
_CACHE_MARKERS = frozenset({"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"})


@dataclass
class Listing:
    """A listing holds a worktree's files, and the means to tell whether it is still current."""

    #: Regular files, sorted. No link leads to any of them.
    paths: list[str] = field(default_factory=list)
    #: A folder of installed packages is not entered, and counts as one generated file.
    skipped: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)
    began: int = field(default_factory=time.time_ns, compare=False)
    #: Every folder that was entered, even an empty one, and every file of rules.
    watched: dict[str, disk.State | None] = field(default_factory=dict, compare=False)

    def holds(self) -> bool:
        return 0 <= time.time_ns() - self.began < TRUSTED_SECONDS * 10**9 and all(
            disk.state(path) == known and (known is None or disk.settled(known, self.began))
            for path, known in self.watched.items()
        )


def list_files(root: str, home: str, excluded: projects.Folders = projects.NOWHERE) -> Listing:
    """Memo's ``home`` is left out, should it lie in the tree."""
    if os.path.dirname(root) == root or root == projects.resolved("~"):
        what = "the file system's root" if os.path.dirname(root) == root else "your home folder"
        raise TooLarge(
            f"{root} is {what}, which is too large to be a project. Ask from a project's own "
            "folder, and run `git init` there if it is not a repository.",
            culprit=root,
        )
    if not os.path.isdir(root):
        raise NotFound(f"{root} is not a folder. Ask from a project's folder.", culprit=root)
    return _Walk(root, projects.resolved(home), excluded).run()


def _is_link(entry: os.DirEntry[str]) -> bool:
    if os.name == "nt" and entry.is_dir():  # a junction is a link too
        tag = getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0)
        if tag == getattr(stat, "IO_REPARSE_TAG_MOUNT_POINT", None):
            return True
    return entry.is_symlink()


class _Walk:
    """Paths come from the disk and git only vets them, so none can lead out of the tree."""

    def __init__(self, root: str, home: str, excluded: projects.Folders) -> None:
        self._excluded = excluded
        self._root = root
        # A bare repository may lie in the folder of its worktrees, under any name.
        self._foreign = home, projects.git_folder(root)
        self._listing = Listing()
        is_repository = projects.is_repository(root)
        self._most = MAX_IN_REPOSITORY if is_repository else MAX_IN_FOLDER
        self._folders = 0

    def run(self) -> Listing:
        # Level by level, so that git is asked about many folders at once.
        level: dict[Rules, list[str]] = {PatternRules(self._root): [""]}
        while level:
            deeper: dict[Rules, list[str]] = {}
            for outer, folders in level.items():
                for folder in folders:
                    rules, inner = self._enter(folder, outer)
                    deeper.setdefault(rules, []).extend(inner)
            level = {rules: rules.entered(inner) for rules, inner in deeper.items() if inner}
        self._listing.paths.sort()
        return self._listing

    def _watch(self, *paths: str) -> None:
        self._listing.watched |= {path: disk.state(path) for path in paths}

    def _enter(self, folder: str, rules: Rules) -> tuple[Rules, list[str]]:
        """Take a folder's files. Returns the rules within it, and its subfolders."""
        top, skipped = os.path.normpath(os.path.join(self._root, folder)), self._listing.skipped
        if folder and (os.path.normcase(top) in self._foreign or self._excluded.holds(top)):
            return rules, []
        if folder and os.path.basename(top) in _VENDORED:
            skipped["generated"] += 1
            return rules, []
        self._watch(top)
        try:
            with os.scandir(top) as found:
                entries = {entry.name: entry for entry in found}
        except OSError:
            skipped["unreadable"] += 1
            return rules, []
        if folder and not _CACHE_MARKERS.isdisjoint(entries) and self._is_cache(entries):
            skipped["generated"] += 1
            return rules, []
        if ".git" in entries and projects.is_repository(top):
            if folder and projects.project(top) == projects.project(self._root):
                return rules, []  # another worktree, which answers for itself
            rules = self._repository(top, folder)
        if ".gitignore" in entries:
            self._watch(os.path.join(top, ".gitignore"))
            rules = rules.below(folder)
        return rules, self._take(folder, entries, rules)

    @staticmethod
    def _is_cache(entries: dict[str, os.DirEntry[str]]) -> bool:
        """An environment that was made in a folder of sources must not hide them."""
        return not any(name.endswith(".py") for name in entries)

    def _repository(self, top: str, folder: str) -> Rules:
        settings = _settings_files(top)
        self._watch(*settings)
        patterns = os.path.join(os.path.dirname(settings[0]), "info", "sparse-checkout")
        if os.path.exists(patterns) and (absent := left_out(top)):
            self._listing.warnings.append(
                f"This sparse checkout leaves out {count(len(absent), 'file')}, which Memo cannot "
                "see. `git sparse-checkout add` brings a folder back."
            )
        if rules := GitRules.of(self._root, folder):
            return rules
        self._listing.warnings.append(
            f"git could not list {folder or 'the repository'}, so only .gitignore files decide "
            "what is left out. Run `git status` there to see why."
        )
        return PatternRules(self._root)

    def _take(self, folder: str, entries: dict[str, os.DirEntry[str]], rules: Rules) -> list[str]:
        inner, listing = [], self._listing
        for name, entry in entries.items():
            if name in _NEVER_ENTERED:
                continue
            path = folder + name
            if _is_link(entry):
                if rules.keeps(path):
                    listing.skipped["links"] += 1
            elif entry.is_dir():
                inner.append(path + "/")
            elif not rules.keeps(path):
                continue
            elif entry.is_file() and _is_text(path):
                listing.paths.append(path)
            else:
                listing.skipped["unreadable"] += 1
        self._folders += 1
        if self._folders + len(listing.paths) > self._most:
            raise TooLarge(
                f"{self._root} has more than {self._most:,} files and folders, which is too large "
                "to be a project. Ask from a project's own folder, or add data to .gitignore.",
                culprit=self._root,
            )
        return inner


def _is_text(path: str) -> bool:
    """A name that is not UTF-8 could be neither sent in a reply nor asked for."""
    return clean(path) == path
