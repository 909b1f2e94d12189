"""What git knows of a line or a commit. Only stored objects are read, never the working tree."""

import re
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import NamedTuple

from memo_plugin import git

_SECONDS = 20
#: A larger patch is a vendored library or a generated file, and its start tells enough.
_MOST_PATCH_BYTES = 5_000_000
_PLAIN = ("--no-textconv", "--no-ext-diff", "--no-color", "--src-prefix=a/", "--dst-prefix=b/")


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


def read(root: str, name: str) -> Commit:
    shown = git.run(
        root,
        *("-c", "core.quotePath=false", "show", *_PLAIN, "-U0", "-M"),
        *("--format=%H%x00%at%x00%ct%x00%P%x00%s%x00", name, "--"),
        seconds=_SECONDS,
    )
    full, authored, committed, parents, subject, patch = (
        shown[:_MOST_PATCH_BYTES].decode("utf-8", "replace").split("\0", 5)
    )
    shallow = (
        not parents and git.run(root, "rev-parse", "--is-shallow-repository").strip() == b"true"
    )
    commit = Commit(full, subject, int(authored) * 1000, int(committed) * 1000, shallow)
    removed = []
    for section in re.split(r"(?m)^diff --git ", patch)[1:]:
        header, _, hunks = section.partition("\n@@")
        rows = hunks.split("\n")
        removed += [row[1:] for row in rows if row.startswith("-")]
        if named := re.search(r"(?m)^\+\+\+ b/(.+?)\t?$", header):
            commit.added[named[1]] = "\n".join(row[1:] for row in rows if row.startswith("+"))
    commit.removed = "\n".join(removed)
    return commit


def blame(root: str, path: str, lines: list[str], number: int) -> Blame | None:
    """``None`` if the line, counted from 1 in the file as it is now, is not committed."""
    [stored] = blobs(root, [f"HEAD:{path}"])
    if stored is None:
        return None
    at = _position(stored.decode("utf-8", "replace").split("\n"), lines, number - 1)
    if at is None:
        return None
    # Changes of white space alone, as a formatter makes them, are passed over.
    asked = ("blame", "--no-textconv", "--porcelain", "-w", "-M", f"-L{at + 1},{at + 1}")
    # The repository may name a file of revisions to ignore, and blame fails if that is missing.
    said = git.run(
        root,
        "-c",
        "core.quotePath=false",
        *asked,
        "--no-ignore-revs-file",
        "HEAD",
        "--",
        path,
        seconds=_SECONDS,
    )
    text = said.decode("utf-8", "replace")
    named = re.search(r"(?m)^filename (.+)", text)
    return Blame(text.partition(" ")[0], named[1] if named else path)


def _position(old: list[str], new: list[str], at: int) -> int | None:
    """Where a line of the new text stands in the old one."""
    old, new = [row.strip() for row in old], [row.strip() for row in new]
    if old[: at + 1] == new[: at + 1]:
        return at
    for start, new_start, size in SequenceMatcher(None, old, new).get_matching_blocks():
        if new_start <= at < new_start + size:
            return start + at - new_start
    return None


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
        found.setdefault(path.decode("utf-8", "replace"), [old.decode()]).append(new.decode())
    return {path: found.get(path) or [f"HEAD:{path}"] for path in paths}


def words_present(
    root: str, words: list[str], seconds: float, revision: str | None = None
) -> set[str]:
    """Those of some words that a file holds, in a commit or else in the working tree."""
    asked = [
        "grep",
        "--no-color",
        "--no-textconv",
        "--no-line-number",
        "--no-column",
        "-I",
        "-F",
        "-w",
        "-h",
        "-o",
    ]
    asked += [part for word in words for part in ("-e", word)]
    found = git.run(root, *asked, revision or "--untracked", seconds=seconds, ok=(0, 1))
    return set(found.decode("utf-8", "replace").split())


def last_before(root: str, time: int, seconds: float) -> str | None:
    found = git.run(
        root, "rev-list", "-1", f"--before=@{time // 1000}", "HEAD", "--", seconds=seconds
    )
    return found.decode().strip() or None
