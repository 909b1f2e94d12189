"""Lists a working tree's files, and knows cheaply when the list still holds."""

import os
import stat
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from memo_plugin.code.worktree import disk, gitignore
from memo_plugin.code.worktree.gitignore import GitRules, PatternRules, Rules
from memo_plugin.errors import NotFound, TooLarge
from memo_plugin.store import projects
from memo_plugin.text.unicode import clean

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


def list_files(root: str, home: str, excluded: Iterable[str] = ()) -> Listing:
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
    return _Walk(root, projects.resolved(home), projects.Folders(excluded)).run()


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
        self._root, self._home = root, home
        self._listing = Listing()
        is_repository = os.path.exists(os.path.join(root, ".git"))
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
        if folder and (os.path.normcase(top) == self._home or self._excluded.holds(top)):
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
        if ".git" in entries:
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
        self._watch(*gitignore.settings_files(top))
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
