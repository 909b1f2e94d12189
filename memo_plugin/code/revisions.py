"""Git's revisions and ranges, and the files that a commit stores.

Git is asked only for stored objects. Letting it look at the working tree would run the filters,
text converters and monitors that a repository's configuration names.
"""

import hashlib
import os
from typing import NamedTuple

from memo_plugin import git
from memo_plugin.errors import Argument, Invalid, NotFound, Unavailable
from memo_plugin.text.unicode import from_utf8

_SECONDS = 60
_DIFF, _SYMBOL = Argument("diff"), Argument("symbol")


class Range(NamedTuple):
    """A range is two states of a project to compare, each named by its commit's full hash."""

    #: ``None`` is the empty project that comes before a first commit.
    start: str | None
    #: ``None`` is the working tree.
    end: str | None = None


class Blob(NamedTuple):
    """A blob is the object that stores one version of a file."""

    name: str
    size: int


def _ask_git(root: str, *arguments: str, stdin: bytes = b"") -> bytes | None:
    """What git prints, or ``None`` if it fails."""
    try:
        return git.run(root, *arguments, stdin=stdin, seconds=_SECONDS)
    except git.GitMissing:
        raise Unavailable(
            _DIFF, " needs git on the PATH.", hint=("Install it, or pass ", _SYMBOL, ".")
        ) from None
    except git.GitTimeout:
        raise Unavailable(
            _DIFF, f": git took over {_SECONDS} s.", hint=("Pass ", _SYMBOL, " instead.")
        ) from None
    except git.GitFailed:
        return None


def commit(root: str, revision: str) -> str:
    if not os.path.exists(os.path.join(root, ".git")):
        raise Invalid(
            _DIFF, f" needs a git repository, and {root} is none.", hint=("Pass ", _SYMBOL, ".")
        )
    found = None
    if revision.isprintable() and not revision.startswith(("-", "^")) and len(revision) <= 300:
        found = _ask_git(
            root, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}"
        )
    if not found:
        raise NotFound(
            _DIFF,
            f": git knows no commit {revision[:80]!r} here. "
            "Pass a revision such as HEAD~3 or main, or a range such as main..HEAD.",
        )
    return found.decode().strip()


def parse(root: str, revision: str) -> Range:
    """Read ``A``, ``A..B``, ``A...B`` or ``A^!`` as ``git diff`` does."""
    revision = revision.strip()
    if revision.endswith("^!"):
        end = commit(root, revision.removesuffix("^!") or "HEAD")
        return Range(_first_parent(root, end), end)
    dots = "..." if "..." in revision else ".."
    left, is_range, right = revision.partition(dots)
    if not is_range:
        return Range(commit(root, revision))
    if ".." in right:
        raise Invalid(_DIFF, f": {revision[:80]!r} has more than two ends. Pass A..B or A...B.")
    start, end = (commit(root, side.strip() or "HEAD") for side in (left, right))
    if dots == "..":
        return Range(start, end)
    base = _ask_git(root, "merge-base", start, end)
    if not base:
        raise NotFound(
            _DIFF,
            f": the ends of {revision[:80]!r} have no common ancestor here. "
            "Fetch more history, or compare them directly with two dots.",
        )
    return Range(base.decode().strip(), end)


def _first_parent(root: str, commit_id: str) -> str | None:
    # The object itself is read, since at a shallow clone's edge git pretends there is no parent.
    stored = _ask_git(root, "cat-file", "commit", commit_id)
    if stored is None:
        raise _unreadable("the commit")
    field, _, parent = stored.split(b"\n")[1].decode("ascii", "replace").partition(" ")
    if field != "parent":
        return None
    if _ask_git(root, "cat-file", "-e", parent) is None:
        raise NotFound(
            _DIFF, f": this clone lacks the parent of {commit_id[:12]}. Run `git fetch --deepen=1`."
        )
    return parent


def _unreadable(name: str) -> Unavailable:
    return Unavailable(
        _DIFF, f": git cannot read {name} at that revision. Fetch it, or run `git fsck`."
    )


def listing(root: str, commit_id: str) -> dict[str, Blob]:
    """Each regular file's object and size."""
    listed = _ask_git(root, "ls-tree", "-r", "-l", "-z", commit_id)
    if listed is None:
        raise _unreadable("the files")
    found = {}
    for entry in filter(None, listed.split(b"\0")):
        facts, _, path = entry.partition(b"\t")
        mode, _, name, size = facts.decode().split()
        if mode.startswith("100"):
            found[from_utf8(path)] = Blob(name, int(size) if size.isdigit() else 0)
    return found


def contents(root: str, objects: dict[str, str]) -> dict[str, bytes]:
    asked = "".join(f"{name}\n" for name in objects.values()).encode()
    data, at, found = _ask_git(root, "cat-file", "--batch", stdin=asked) or b"", 0, {}
    for path in objects:
        end = data.find(b"\n", at)
        size = data[at : max(at, end)].rpartition(b" ")[2]
        if not size.isdigit():
            raise _unreadable(path)
        found[path] = data[end + 1 : end + 1 + int(size)]
        at = end + int(size) + 2
    return found


def is_object(source: bytes, name: str) -> bool:
    data = b"blob %d\0" % len(source) + source
    algorithm = "sha1" if len(name) == 40 else "sha256"
    return hashlib.new(algorithm, data, usedforsecurity=False).hexdigest() == name
