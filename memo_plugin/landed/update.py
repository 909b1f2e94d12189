"""Reads from git what the index of a branch lacks."""

import os
import time
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from zlib import crc32

import numpy as np

from memo_plugin import git
from memo_plugin.code import commits, patches
from memo_plugin.landed.tables import MOST_FILE_BYTES, Commit, File, Index, Table
from memo_plugin.text import fingerprints
from memo_plugin.text.redact import PRIVATE_TAG, sanitize
from memo_plugin.text.unicode import from_utf8
from memo_plugin.viewpoint import Viewpoint

#: An older commit is treated as a shallow clone treats it.
_MOST_COMMITS = 5000
#: The index is read whole by each process, so a larger tree has none.
_MOST_TREE_BYTES = 100_000_000
_BATCH = 50


class Update:
    """Brings an index to HEAD, or as near as the time allows."""

    def __init__(self, view: Viewpoint, index: Index, seconds: float) -> None:
        self._view, self._root, self._index = view, view.root, index
        self._deadline = time.monotonic() + seconds

    def run(self, position: str) -> None:
        index, (head, _, shallow) = self._index, position.partition(" ")
        index.position, index.lacking = "", False
        try:
            if not (self._follow_files(head) and self._follow_commits(head, bool(shallow))):
                return
        except (git.GitFailed, git.GitTimeout):
            index.lacking = True  # asking again before HEAD moves would cost each search as much
        index.position = position

    def _batches(self, count: int) -> Iterable[slice]:
        for start in range(0, count, _BATCH):
            yield slice(start, start + _BATCH)
            if time.monotonic() > self._deadline:
                return

    def _follow_files(self, head: str) -> bool:
        index, sizes = self._index, {}
        for row in git.run(self._root, "ls-tree", "-rlz", head).split(b"\0")[:-1]:
            about, _, name = from_utf8(row).partition("\t")
            _, kind, blob, size = about.split()
            index.lacking |= kind == "blob" and not size.isdigit()
            if size.isdigit() and int(size) <= MOST_FILE_BYTES and self._is_allowed(name):
                sizes[File(blob, name)] = int(size)
        index.lacking |= sum(sizes.values()) > _MOST_TREE_BYTES
        wanted = {} if index.lacking else sizes
        kept, known = [one in wanted for one in index.files], set(index.files)
        missing = [one for one in wanted if one not in known and self._is_plain(one.path)]
        new: list[set[int]] = []
        for batch in self._batches(len(missing)):
            blobs = commits.blobs(self._root, [one.blob for one in missing[batch]])
            for file, data in zip(missing[batch], blobs, strict=True):
                if data and b"<private>" in data.lower():
                    index.private.add(_hashed(file.path))
                new.append(self._keys(from_utf8(data)) if data and b"\0" not in data else set())
        index.held = _revised(index.held, kept, new)
        index.files = [one for one in index.files if one in wanted] + missing[: len(new)]
        return len(new) == len(missing)

    def _follow_commits(self, head: str, is_shallow: bool) -> bool:
        index = self._index
        wanted = {} if index.lacking else self._reached(head, is_shallow)
        kept, known = [one in wanted for one in index.commits], set(index.commits)
        missing = [one for one in wanted if one not in known]
        changes: list[tuple[set[int], set[int]]] = []
        for batch in self._batches(len(missing)):
            said = self._patches(missing[batch])
            changes += [self._change(one, said.get(one.hash, "")) for one in missing[batch]]
        index.added = _revised(index.added, kept, [added for added, _ in changes])
        index.removed = _revised(index.removed, kept, [removed for _, removed in changes])
        index.commits = [one for one in index.commits if one in wanted] + missing[: len(changes)]
        return len(changes) == len(missing)

    def _reached(self, head: str, is_shallow: bool) -> dict[Commit, None]:
        """Without those at which a shallow clone ends, which seem to have added everything."""
        asked = "rev-list", "--timestamp", "--parents", f"-{_MOST_COMMITS + 1}", head, "--"
        rows = [row.split() for row in git.run(self._root, *asked).decode().splitlines()]
        self._index.latest, self._index.horizon, found = int(rows[0][0]) * 1000, 0, []
        for at, (seconds, name, *parents) in enumerate(rows):
            if at == _MOST_COMMITS or (is_shallow and not parents):
                self._index.horizon = max(self._index.horizon, int(seconds) * 1000)
            else:
                found.append(Commit(name, int(seconds) * 1000))
        return dict.fromkeys(found)

    def _patches(self, some: list[Commit]) -> dict[str, str]:
        """A merge has none. The lines that only a merge wrote are known from the files."""
        said = git.run(
            self._root,
            *("-c", f"core.bigFileThreshold={MOST_FILE_BYTES}", "log", "--no-walk", "--stdin"),
            *("--no-merges", "--format=%x00%H", "-U0", "-M100%", *commits.PLAIN_PATCH),
            stdin="".join(f"{one.hash}\n" for one in some).encode(),
        )
        parts = (part.partition("\n") for part in from_utf8(b"\n" + said).split("\n\0")[1:])
        return {name: f"{patch}\n" for name, _, patch in parts}

    def _change(self, commit: Commit, patch: str) -> tuple[set[int], set[int]]:
        """What a commit added and removed. What it only moved is neither."""
        private = self._index.private
        private |= {_hashed(was) for was, now in patches.renames(patch) if _hashed(now) in private}
        changed = [
            file
            for file in patches.parse(patch)
            if self._is_allowed(file.path) and self._is_allowed(file.old_path)
        ]
        removed, added, before, after = list[str](), list[str](), set[int](), set[int]()
        for file in changed:
            if self._may_be_private(file):
                names = [f"{commit.hash}^:{file.old_path}", f"{commit.hash}:{file.path}"]
                was, now = (
                    self._keys(from_utf8(one or b"")) for one in commits.blobs(self._root, names)
                )
                before, after = before | was, after | now
            else:
                removed += (row for hunk in file.hunks for row in hunk.removed)
                added += (row for hunk in file.hunks for row in hunk.added)
        old, new = before | self._keys("\n".join(removed)), after | self._keys("\n".join(added))
        return new - old, old - new

    def _may_be_private(self, file: patches.FilePatch) -> bool:
        """A patch does not show that its lines lie in a private span, so such a file is read whole.

        Commits come newest first, so a span is met at HEAD, or in the patch that took it out.
        """
        known, names = self._index.private, {_hashed(file.path), _hashed(file.old_path)}
        rows = (row for hunk in file.hunks for row in (*hunk.removed, *hunk.added))
        if known & names or PRIVATE_TAG.search("\n".join(rows)):
            known |= names
        return bool(known & names)

    def _keys(self, text: str) -> set[int]:
        text = sanitize(text, self._view.settings.redact_patterns)  # as the edits were
        return {*fingerprints.lines(text), *map(fingerprints.name, fingerprints.code_names(text))}

    def _is_allowed(self, path: str) -> bool:
        return not self._view.excludes(os.path.join(self._root, path))

    def _is_plain(self, path: str) -> bool:
        return sanitize(path, self._view.settings.redact_patterns) == path


def _hashed(path: str) -> int:
    return crc32(path.encode(errors="replace"))


def _revised(table: Table, kept: Sequence[bool], new: Sequence[Collection[int]]) -> Table:
    """With the objects that are kept, and then the new ones, numbered in that order."""
    keys, owners = np.frombuffer(table.keys, "q"), np.frombuffer(table.owners, "i")
    mask = np.array(kept, bool)
    stays, numbers = mask[owners], np.cumsum(mask) - 1
    arriving = np.repeat(np.arange(len(new)) + sum(kept), list(map(len, new)))
    keys = np.concatenate([keys[stays], np.fromiter(chain(*new), "q")])
    owners = np.concatenate([numbers[owners[stays]], arriving])
    order = keys.argsort(kind="stable")
    return Table(memoryview(keys[order].tobytes()), memoryview(owners[order].astype("i").tobytes()))
