"""What git knows of a line or a commit. Only stored objects are read, never the working tree."""

import re
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from memo_plugin import git
from memo_plugin.code import patches
from memo_plugin.code.patches import FilePatch, Patch, Place
from memo_plugin.text.patterns import lazy
from memo_plugin.text.unicode import from_utf8

_SECONDS = 20
#: A larger patch is a vendored library or a generated file, and its start tells enough.
_MOST_PATCH_BYTES = 5_000_000
PLAIN_PATCH = ("--no-textconv", "--no-ext-diff", "--no-color", "--src-prefix=a/", "--dst-prefix=b/")
_FORMAT = "--format=%H%x00%at%x00%ct%x00%P%x00%s%x00"
#: A block of ``git blame --incremental``: its commit, first line then and now, size and path.
_BLAMED = lazy(r"(?m)^([0-9a-f]{40,}) (\d+) (\d+) (\d+)\n(?:.*\n)*?filename (.+)")


@dataclass
class Commit:
    """A commit, with what it changed."""

    hash: str
    subject: str
    #: Epoch milliseconds. A rebase or a squash moves the second, and usually keeps the first.
    authored: int
    committed: int
    #: It is the oldest commit of a shallow clone, and so seems to have added everything.
    grafted: bool
    patch: Patch = field(default_factory=lambda: Patch([], lambda paths: [[] for _ in paths]))


class Blame(NamedTuple):
    """The commit that last changed a line, and the line's place at that time."""

    commit: str
    place: Place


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


def read(root: str, name: str, needed: str | None = None) -> Commit:
    """A huge commit's patch is cut, and a grafted one's left out, but for a ``needed`` file."""
    header = git.run(root, "log", "-1", _FORMAT, name, "--", seconds=_SECONDS)
    commit = _commit(root, *from_utf8(header).split("\0")[:5])

    def shown(*paths: str) -> list[FilePatch]:
        asked = "--literal-pathspecs", "show", *PLAIN_PATCH, "-U0", "-M", "--format=", commit.hash
        patch = _from_history(root, *asked, "--", *paths)
        return patches.parse(from_utf8(patch[:_MOST_PATCH_BYTES]))

    files = [] if commit.grafted else shown()
    if needed and all(file.path != needed for file in files):
        files += shown(needed)
    commit.patch = Patch(files, partial(texts, root, f"{commit.hash}^"))
    return commit


def lines_of(data: bytes) -> list[str]:
    """A file's lines, as git counts them."""
    text = from_utf8(data)
    return text.removesuffix("\n").split("\n") if text else []


def texts(root: str, revision: str, paths: list[str]) -> list[list[str]]:
    """The lines of some files at a revision. One that it lacks has none."""
    return [lines_of(data or b"") for data in blobs(root, [f"{revision}:{one}" for one in paths])]


def _commit(root: str, *fields: str) -> Commit:
    full, authored, committed, parents, subject = fields
    shallow = (
        not parents and git.run(root, "rev-parse", "--is-shallow-repository").strip() == b"true"
    )
    return Commit(full, subject, int(authored) * 1000, int(committed) * 1000, shallow)


def blame(root: str, revision: str, path: str) -> dict[int, Blame]:
    """Where each line of a file came from, counted from 0.

    Git is not asked for moves, since it takes any repeated block for one. ``Patch.sources`` tells.
    """
    said = _from_history(
        root,
        # Changes of white space alone, as a formatter makes them, are passed over.
        *("blame", "--no-textconv", "--incremental", "-w"),
        # The repository may name a file of revisions to ignore, and blame fails if that is missing.
        *("--no-ignore-revs-file", revision, "--", path),
    )
    return {
        int(now) - 1 + at: Blame(name, Place(patches.unquoted(then), int(first) - 1 + at))
        for name, first, now, size, then in _BLAMED.findall(from_utf8(said))
        for at in range(int(size))
    }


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


def words_present(root: str, words: list[str], seconds: float) -> set[str]:
    """Those of some words that a file of the working tree holds."""
    asked = ["grep", "--no-color", "--no-textconv", "--no-line-number", "--no-column", "-IFwho"]
    asked += [part for word in words for part in ("-e", word)]
    found = git.run(root, *asked, "--untracked", seconds=seconds, ok=(0, 1))
    return set(from_utf8(found).split())
