"""What git's log says of a commit, or of the commits that changed a file."""

from typing import NamedTuple

from memo_plugin import git
from memo_plugin.text.patterns import lazy
from memo_plugin.text.unicode import from_utf8

_SECONDS = 20
_LOG = "--literal-pathspecs", "log", "--no-textconv", "--no-ext-diff", "--no-show-signature", "-z"
_CHANGES = {"A": "added", "D": "removed", "R": "renamed"}
#: A record of ``--raw``: a rename has the old path first. Then one of ``--numstat``, in that order.
_RAW = lazy(r":\d+ \d+ \w+ \w+ (?:R\d*\0([^\0]+)|([A-Z]))\0([^\0]+)\0")
_SIZES = lazy(r"(\d+|-)\t(\d+|-)\t(?:\0[^\0]+\0)?[^\0]+\0")


class Entry(NamedTuple):
    """A commit as the log tells it. Nothing in it is redacted."""

    hash: str
    author: str
    #: Epoch milliseconds.
    authored: int
    parents: list[str]
    message: str


class Touched(NamedTuple):
    """A file that a commit changed. A binary one has no counts of lines."""

    path: str
    change: str
    old_path: str | None
    added: int | None
    removed: int | None


def entries(root: str, revision: str, most: int = 1, path: str | None = None) -> list[Entry]:
    """The newest first. A ``path`` keeps to that file, and follows it through renames."""
    only = ("--follow", revision, "--", path) if path else (revision, "--")
    asked = f"--max-count={most}", "--format=%H %at %P%n%an%n%B", *only
    said, found = from_utf8(git.run(root, *_LOG, *asked, seconds=_SECONDS)), []
    for record in filter(None, said.split("\0")):
        header, author, message = record.split("\n", 2)
        name, seconds, *parents = header.split(" ")
        time = int(seconds) * 1000 if seconds.isdecimal() and len(seconds) < 12 else 0
        found.append(Entry(name, author, time, list(filter(None, parents)), message))
    return found


def touched(root: str, name: str) -> list[Touched]:
    """A merge is compared with its first parent."""
    asked = "-1", "--root", "-m", "--first-parent", "-M", "--raw", "--numstat", "--format=", name
    said = from_utf8(git.run(root, *_LOG, *asked, "--", seconds=_SECONDS))
    raw = list(_RAW.finditer(said))
    sizes = _SIZES.findall(said[raw[-1].end() :]) if raw else []
    return [
        Touched(
            one[3],
            _CHANGES.get(one[2] or "R", "changed"),
            one[1],
            *(int(size) if size != "-" else None for size in both),
        )
        for one, both in zip(raw, sizes, strict=True)
    ]


def is_in_head(root: str, name: str) -> bool:
    asked = "rev-list", "--max-count=1", name, "--not", "--ignore-missing", "HEAD", "--"
    return not git.run(root, *asked, seconds=_SECONDS)
