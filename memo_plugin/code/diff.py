"""The symbols that differ between a git revision and the working tree.

Git is asked only for stored objects. Letting it look at the working tree would run the filters,
text converters and monitors that a repository's configuration names.
"""

import hashlib
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from memo_plugin import git
from memo_plugin.code.anchors import digest, language_of
from memo_plugin.code.parse.extract import extract
from memo_plugin.code.parse.facts import CONTAINERS, FUNCTIONS, Definition
from memo_plugin.code.worktree.tree import Tree
from memo_plugin.errors import MemoError
from memo_plugin.model import Language

_SECONDS = 60
_MOST_BYTES = 2_000_000


class Change(NamedTuple):
    """A change is one symbol that differs from the revision."""

    path: str
    #: As it is now, or as it was if it is removed.
    definition: Definition
    #: "added", "changed" or "removed".
    how: str


@dataclass
class Changes:
    """This holds all that differs between a revision and the working tree."""

    symbols: list[Change] = field(default_factory=list)
    #: Every file that differs, and how.
    files: dict[str, str] = field(default_factory=dict)
    #: Files that differ in something that is no symbol, such as an import or a setting.
    beyond_symbols: list[str] = field(default_factory=list)
    old_sources: dict[str, bytes] = field(default_factory=dict)
    #: By path, since the tree knows nothing of a file that is gone.
    languages: dict[str, Language] = field(default_factory=dict)


def _ask_git(root: str, *arguments: str, stdin: bytes = b"") -> bytes | None:
    """What git prints, or ``None`` if it fails."""
    try:
        return git.run(root, *arguments, stdin=stdin, seconds=_SECONDS)
    except git.GitMissing:
        raise MemoError("`diff` needs git on the PATH. Install it, or pass `symbol`.") from None
    except git.GitTimeout:
        raise MemoError(f"`diff`: git took over {_SECONDS} s. Pass `symbol` instead.") from None
    except git.GitFailed:
        return None


def commit(root: str, revision: str) -> str:
    if not os.path.exists(os.path.join(root, ".git")):
        raise MemoError(f"`diff` needs a git repository, and {root} is none. Pass `symbol`.")
    found = None
    if revision.isprintable() and not revision.startswith(("-", "^")) and len(revision) <= 300:
        found = _ask_git(
            root, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}"
        )
    if not found:
        raise MemoError(
            f"`diff`: git knows no commit {revision[:80]!r} here. "
            "Pass one revision, such as HEAD, HEAD~3 or main."
        )
    return found.decode().strip()


def _unreadable(name: str) -> MemoError:
    return MemoError(
        f"`diff`: git cannot read {name} at that revision. Fetch it, or run `git fsck`."
    )


def _listing(root: str, commit_id: str) -> dict[str, tuple[str, int]]:
    """Each regular file's object and size."""
    listed = _ask_git(root, "ls-tree", "-r", "-l", "-z", commit_id)
    if listed is None:
        raise _unreadable("the files")
    found = {}
    for entry in filter(None, listed.split(b"\0")):
        facts, _, path = entry.partition(b"\t")
        mode, _, name, size = facts.decode().split()
        if mode.startswith("100"):
            found[path.decode("utf-8", "replace")] = name, int(size) if size.isdigit() else 0
    return found


def _blobs(root: str, objects: dict[str, str]) -> dict[str, bytes]:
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


def _is_object(source: bytes, name: str) -> bool:
    data = b"blob %d\0" % len(source) + source
    algorithm = "sha1" if len(name) == 40 else "sha256"
    return hashlib.new(algorithm, data, usedforsecurity=False).hexdigest() == name


def outer(definitions: list[Definition]) -> list[Definition]:
    """The definitions that are not local to a function."""
    functions = {one.qualified for one in definitions if one.kind in FUNCTIONS}

    def is_local(qualified: str) -> bool:
        parent = qualified.rpartition(".")[0]
        return bool(parent) and (parent in functions or is_local(parent))

    return [one for one in definitions if not is_local(one.qualified)]


def _without(source: bytes, start: int, end: int, inner: list[Definition]) -> bytes:
    pieces = []
    for one in sorted(inner, key=lambda one: one.start):
        pieces.append(source[start : one.start])
        start = max(start, one.end)
    return b"".join([*pieces, source[start:end]])


def _texts(source: bytes, definitions: list[Definition]) -> dict[str, str]:
    """A digest by name, and under "" that of the rest. A class does not change with its methods."""
    texts = {"": _without(source, 0, len(source), definitions)}
    for one in definitions:
        inner = []
        if one.kind in CONTAINERS:
            inner = [part for part in definitions if one.start < part.start and part.end <= one.end]
        text = _without(source, one.start, one.end, inner)
        texts[one.qualified] = texts.get(one.qualified, b"") + text
    return {name: digest(text) for name, text in texts.items()}


def _compare(
    changes: Changes, path: str, language: Language | None, old: bytes, new: bytes
) -> None:
    before, after = (
        outer(extract(language, source).definitions) if language and source else []
        for source in (old, new)
    )
    then, now = _texts(old, before), _texts(new, after)
    for one in after:
        if then.get(one.qualified) != now[one.qualified]:
            changes.symbols.append(
                Change(path, one, "changed" if one.qualified in then else "added")
            )
    changes.symbols += [Change(path, one, "removed") for one in before if one.qualified not in now]
    if then[""] != now[""] and changes.files[path] != "added":
        changes.beyond_symbols.append(path)


def _differing(tree: Tree, old: dict[str, tuple[str, int]]) -> Iterator[tuple[str, str]]:
    for path in tree.paths:
        if path not in old:
            yield path, "added"
        elif not _is_object(tree.source(path), old[path][0]):
            yield path, "changed"
    for path in old.keys() - tree.paths:
        if not os.path.lexists(os.path.join(tree.root, path)):
            yield path, "removed"


def since(
    tree: Tree, commit_id: str, languages: Mapping[str, Language], under: str | None = None
) -> Changes:
    """Uncommitted and untracked files count. ``under`` is a file or a folder to keep to."""
    root = tree.root
    old = _listing(root, commit_id)
    differing = {
        path: how
        for path, how in sorted(_differing(tree, old))
        if under is None or f"{path}/".startswith(f"{under}/")
    }
    wanted = {
        path: old[path][0] for path in differing if path in old and old[path][1] < _MOST_BYTES
    }
    changes = Changes(old_sources=_blobs(root, wanted))
    for path, how in differing.items():
        before = changes.old_sources.get(path, b"")
        after = b"" if how == "removed" else tree.source(path)
        if how == "changed" and digest(before) == digest(after):
            continue
        changes.files[path] = how
        if language := language_of(path, languages):
            changes.languages[path] = language
        _compare(changes, path, language, before, after)
    return changes
