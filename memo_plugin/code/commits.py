"""What git knows of a line or a commit. Only stored objects are read, never the working tree."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cache, partial
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from memo_plugin import git
from memo_plugin.text.unicode import from_utf8

_SECONDS = 20
#: A larger patch is a vendored library or a generated file, and its start tells enough.
_MOST_PATCH_BYTES = 5_000_000
_PLAIN = ("--no-textconv", "--no-ext-diff", "--no-color", "--src-prefix=a/", "--dst-prefix=b/")
#: A line with fewer letters and digits is never taken to have moved. It is git's own threshold.
_MOVED_LETTERS = 20
_FORMAT = "--format=%H%x00%at%x00%ct%x00%P%x00%s%x00"
#: One block of ``git blame --incremental``: the commit, its first line, how many, and the path.
_BLAMED = re.compile(r"(?m)^([0-9a-f]{40,}) \d+ (\d+) (\d+)\n(?:.*\n)*?filename (.+)")


@dataclass
class Commit:
    """A commit, with the text that it added to each file and all the text that it removed."""

    hash: str
    subject: str
    #: Epoch milliseconds. A rebase or a squash moves the second, and usually keeps the first.
    authored: int
    committed: int
    #: It is the oldest commit of a shallow clone, and so seems to have added everything.
    grafted: bool
    added: dict[str, str] = field(default_factory=dict)
    removed: str = ""


class Blame(NamedTuple):
    """The commit that last changed a line, and the file's path at that time."""

    commit: str
    path: str


def resolve(root: str, revision: str) -> str | None:
    if not revision.isprintable() or revision.startswith(("-", "^")) or len(revision) > 300:
        return None
    asked = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    return git.run(root, *asked, seconds=_SECONDS, ok=(0, 1, 128)).decode().strip() or None


def _from_history(root: str, *arguments: str) -> bytes:
    """What a command prints that needs old versions of files."""
    try:
        return git.run(root, *arguments, seconds=_SECONDS)
    except git.GitFailed:
        if git.is_partial(root):
            raise git.GitIncomplete from None
        raise


def read(root: str, name: str) -> Commit:
    shown = _from_history(root, "show", *_PLAIN, "-U0", "-M", _FORMAT, name, "--")
    *fields, patch = from_utf8(shown[:_MOST_PATCH_BYTES]).split("\0", 5)
    commit = _commit(root, *fields)
    removed = []
    for section in re.split(r"(?m)^diff --git ", patch)[1:]:
        header, _, hunks = section.partition("\n@@")
        rows = hunks.split("\n")
        removed += [row[1:] for row in rows if row.startswith("-")]
        if named := re.search(r"(?m)^\+\+\+ b/(.+?)\t?$", header):
            commit.added[named[1]] = "\n".join(row[1:] for row in rows if row.startswith("+"))
    commit.removed = "\n".join(removed)
    return commit


def headers(root: str, names: Iterable[str]) -> dict[str, Commit]:
    """Many commits at once, by their full hashes, without what they added and removed."""
    asked = "".join(f"{name}\n" for name in names).encode()
    if not asked:
        return {}
    listed = git.run(root, "log", "--no-walk", "--stdin", _FORMAT, stdin=asked, seconds=_SECONDS)
    rows = from_utf8(listed).split("\0\n")[:-1]
    return {one.hash: one for one in (_commit(root, *row.split("\0")) for row in rows)}


def _commit(root: str, *fields: str) -> Commit:
    full, authored, committed, parents, subject = fields
    shallow = (
        not parents and git.run(root, "rev-parse", "--is-shallow-repository").strip() == b"true"
    )
    return Commit(full, subject, int(authored) * 1000, int(committed) * 1000, shallow)


def blame(root: str, path: str, lines: list[str], places: Iterable[int]) -> dict[int, Blame]:
    """Where the committed ones of some lines came from, counted from 0 in the file as it is now."""
    [stored] = blobs(root, [f"HEAD:{path}"])
    if stored is None:
        return {}
    positions = _positions(from_utf8(stored).split("\n"), lines)
    whole, found = cache(partial(_blame_whole, root, path)), {}
    for at in places:
        # Git takes any repeated block for a move, and so would give new boilerplate an old author.
        may_move = sum(map(str.isalnum, lines[at])) >= _MOVED_LETTERS
        if at in positions and (one := whole(moves=may_move).get(positions[at])):
            found[at] = one
    return found


def _blame_whole(root: str, path: str, *, moves: bool) -> dict[int, Blame]:
    """Even for one line, since the moves that git sees depend on the lines that it is asked for."""
    said = _from_history(
        root,
        # Changes of white space alone, as a formatter makes them, are passed over.
        *("blame", "--no-textconv", "--incremental", "-w"),
        *(["-M"] if moves else []),
        # The repository may name a file of revisions to ignore, and blame fails if that is missing.
        *("--no-ignore-revs-file", "HEAD", "--", path),
    )
    blamed: dict[int, Blame] = {}
    for name, first, size, then in _BLAMED.findall(from_utf8(said)):
        start = int(first) - 1
        blamed |= dict.fromkeys(range(start, start + int(size)), Blame(name, then))
    return blamed


def _positions(old: list[str], new: list[str]) -> dict[int, int]:
    """Where the lines of the new text stand in the old one."""
    old, new = [row.strip() for row in old], [row.strip() for row in new]
    same = sum(1 for _ in takewhile(bool, map(eq, old, new)))
    found = {at: at for at in range(same)}
    if same < len(new):
        blocks = SequenceMatcher(None, old[same:], new[same:]).get_matching_blocks()
        for start, new_start, size in blocks:
            found |= {same + new_start + at: same + start + at for at in range(size)}
    return found


def blobs(root: str, names: list[str], seconds: float = _SECONDS) -> list[bytes | None]:
    """The contents of each object, such as ``HEAD:a.py``, or ``None`` where there is none."""
    asked = "".join(name.replace("\n", "?") + "\n" for name in names).encode("utf-8", "replace")
    data, at, found = git.run(root, "cat-file", "--batch", stdin=asked, seconds=seconds), 0, []
    for _ in names:
        end = data.find(b"\n", at)
        header = re.fullmatch(rb"[0-9a-f]+ \w+ (\d+)", data[at:end])
        size = int(header[1]) if header else -1
        found.append(data[end + 1 : end + 1 + size] if header else None)
        at = end + size + 2
    return found


def versions(root: str, paths: list[str], since: int, seconds: float) -> dict[str, list[str]]:
    """For each file, its objects from some time on, oldest first and with the one before that."""
    listed = git.run(
        root,
        *("--literal-pathspecs", "log", "--raw", "-z", "--no-abbrev", "--no-renames", "--format="),
        *("--reverse", f"--since=@{since // 1000}", "HEAD", "--", *paths),
        seconds=seconds,
    )
    found: dict[str, list[str]] = {}
    for old, new, path in re.findall(rb":\d+ \d+ (\w+) (\w+) \w+\0([^\0]+)", listed):
        found.setdefault(from_utf8(path), [old.decode()]).append(new.decode())
    return {path: found.get(path) or [f"HEAD:{path}"] for path in paths}


def words_present(
    root: str, words: list[str], seconds: float, revision: str | None = None
) -> set[str]:
    """Those of some words that a file holds, in a commit or else in the working tree."""
    asked = ["grep", "--no-color", "--no-textconv", "--no-line-number", "--no-column", "-IFwho"]
    asked += [part for word in words for part in ("-e", word)]
    found = git.run(root, *asked, revision or "--untracked", seconds=seconds, ok=(0, 1))
    return set(from_utf8(found).split())


def last_before(root: str, time: int, seconds: float) -> str | None:
    found = git.run(
        root, "rev-list", "-1", f"--before=@{time // 1000}", "HEAD", "--", seconds=seconds
    )
    return found.decode().strip() or None
