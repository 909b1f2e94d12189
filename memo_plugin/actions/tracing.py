"""Follows lines of a file back, through moves and rewrapping, to the change that wrote them."""

import os
import re
from functools import cache, partial
from typing import NamedTuple

from pyroaring import BitMap

from memo_plugin import git
from memo_plugin.actions import authors
from memo_plugin.actions.authors import Authors, Change, Link, Share
from memo_plugin.code import commits, patches
from memo_plugin.code.commits import Blame, Commit
from memo_plugin.code.patches import FilePatch, Hunk, Patch, Place
from memo_plugin.code.worktree import disk
from memo_plugin.store import projects
from memo_plugin.store.archive import Reader
from memo_plugin.text.redact import redact
from memo_plugin.viewpoint import Viewpoint

#: How many lines on each side bear witness for a line that anybody might have written.
_NEIGHBOURS = 3
#: How many moves back a line is followed.
_MOST_MOVES = 5
MOST_BYTES = 8_000_000


class Authorship(NamedTuple):
    """Where one line comes from. The likeliest session is the first."""

    commit: Commit | None
    basis: str
    links: list[Link]
    #: The later commit that put the line where it is.
    moved_by: Commit | None = None


def of_commit(view: Viewpoint, reader: Reader, sessions: BitMap, commit: Commit) -> Authors:
    return authors.of_change(reader, sessions, _committed(view, commit), commit)


def _committed(view: Viewpoint, commit: Commit) -> Change:
    patch, times = commit.patch, (0 if commit.grafted else commit.authored, commit.committed)
    return Change(patch, _shown(view, patch), times, partial(commits.texts, view.root, commit.hash))


def _shown(view: Viewpoint, patch: Patch) -> list[FilePatch]:
    """By the same rules that redacted the edits, which may know a secret by its neighbours."""

    def redacted(rows: list[str]) -> list[str]:
        text = redact("\n".join(rows), view.settings.redact_patterns, keep_lines=True)
        return text.split("\n") if rows else []

    def hunks(file: FilePatch) -> list[Hunk]:
        return [
            hunk._replace(removed=redacted(hunk.removed), added=redacted(hunk.added))
            for hunk in file.hunks
        ]

    return [
        file._replace(hunks=hunks(file))
        for file in patch.files
        if not view.excludes(os.path.join(view.root, file.path))
    ]


class Tracer:
    """Traces lines of one file. Git and the archive are asked once about each change."""

    def __init__(
        self, view: Viewpoint, reader: Reader, sessions: BitMap, path: str, lines: list[str]
    ) -> None:
        self._view, self._reader, self._sessions = view, reader, sessions
        self._path, self._lines = path, lines
        self._blame = cache(self._read_blame)
        self._change = cache(self._read_change)
        self._authors = cache(self._find_authors)
        #: Why git could not tell the commits, if it could not.
        self.trouble: git.GitError | None = None
        self._hunks, self._kept, self._old = self._uncommitted()

    def trace(self, places: range) -> list[Authorship]:
        """``places`` count from 0."""
        return [self._trace(at) for at in places]

    def _uncommitted(self) -> tuple[list[Hunk], dict[int, int], list[str]]:
        old: list[str] = []
        try:
            if projects.repository(self._view.root):
                [old] = commits.texts(self._view.root, "HEAD", [self._path])
        except git.GitError as error:
            self.trouble = error
        if old and not self._blame("HEAD", self._path):
            old = []
        return *patches.between(old, self._lines), old

    def _read_blame(self, revision: str, path: str) -> dict[int, Blame]:
        try:
            return commits.blame(self._view.root, revision, path)
        except git.GitError as error:
            self.trouble = error
            return {}

    def _read_change(self, name: str | None) -> tuple[Commit | None, Change]:
        """The change of a commit, or without one the change that is not yet committed."""
        view = self._view
        if name is None:
            patch = Patch([FilePatch(self._path, self._path, self._hunks)], lambda _: [self._old])
            times = view.now if self._old else 0, view.now
            return None, Change(patch, _shown(view, patch), times, self._on_disk)
        commit = commits.read(view.root, name, needed=self._path)
        return commit, _committed(view, commit)

    def _on_disk(self, paths: list[str]) -> list[list[str]]:
        read = partial(disk.read_inside, self._view.root)
        return [commits.lines_of(read(path, MOST_BYTES)) for path in paths]

    def _find_authors(self, name: str | None, path: str) -> Authors:
        commit, change = self._change(name)
        return authors.of_change(self._reader, self._sessions, change._replace(focus=path), commit)

    def _trace(self, at: int) -> Authorship:
        blame = self._blame("HEAD", self._path).get(self._kept[at]) if at in self._kept else None
        name, place = blame or (None, Place(self._path, at))
        try:
            last = self._judge(name, place, self._lines[at])
            first = self._first_written(name, place)
            earlier = last if first == (name, place) else self._judge(*first, self._lines[at])
        except git.GitError as error:
            self.trouble = error
            return Authorship(None, "none", [])
        # Whoever moved a line of nobody known may still tell why it is here.
        if earlier is last or (last.links and not earlier.links):
            return last
        return earlier._replace(moved_by=last.commit)

    def _first_written(self, name: str | None, place: Place) -> tuple[str | None, Place]:
        for _ in range(_MOST_MOVES):
            source = self._change(name)[1].patch.sources(place.path).get(place.at)
            parent = f"{name}^" if name else "HEAD"
            if not (source and (blame := self._blame(parent, source.path).get(source.at))):
                break
            name, place = blame
        return name, place

    def _judge(self, name: str | None, place: Place, text: str) -> Authorship:
        commit, found = self._change(name)[0], self._authors(name, place.path)
        near = range(place.at - _NEIGHBOURS, place.at + _NEIGHBOURS + 1)

        def witnesses(share: Share) -> int:
            return sum(share.lines.get(at, 0) for at in near if at != place.at)

        if re.search(r"\w", text):
            shares = [
                one
                for one in found.shares.get(place, [])
                if place.at in one.particular or one.fit == 1 or witnesses(one)
            ]
        else:  # a brace or an empty line was written with its neighbours
            around = (one for at in near for one in found.shares.get(place._replace(at=at), []))
            shares = [one for one in around if sum(at in one.lines for at in near) > 1]
        shares.sort(key=lambda one: (witnesses(one), one.fit, one.edit.action.time), reverse=True)
        writers: dict[int, Link] = {}
        for action in (share.edit.action for share in shares):
            writers.setdefault(action.session, Link(action.session, edit=action))
        if writers:
            return Authorship(commit, "line", list(writers.values()))
        makers = [Link(one.session, one.commit, one.made_it) for one in found.links if one.commit]
        return Authorship(commit, makers[0].basis if makers else "none", makers)
