"""The symbols that differ between two commits, or between a commit and the working tree.

Git is asked only for stored objects. Letting it look at the working tree would run the filters,
text converters and monitors that a repository's configuration names.
"""

import hashlib
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from memo_plugin import git
from memo_plugin.code import commits, scripts
from memo_plugin.code.anchors import digest, language_of
from memo_plugin.code.extract import extract
from memo_plugin.code.facts import CONTAINERS, FUNCTIONS, Definition, Facts
from memo_plugin.code.resolve.occurrences import is_document
from memo_plugin.code.worktree import disk, entries, listing
from memo_plugin.code.worktree.tree import Tree
from memo_plugin.errors import Argument, Invalid, NotFound, Unavailable
from memo_plugin.model import Language
from memo_plugin.store import projects
from memo_plugin.text.unicode import from_utf8

_SECONDS = 60
_DIFF, _SYMBOL = Argument("diff"), Argument("symbol")


class Range(NamedTuple):
    """Two states of a project to compare, each named by its commit's full hash."""

    #: ``None`` is the empty project that comes before a first commit.
    start: str | None
    #: ``None`` is the working tree.
    end: str | None = None


class Blob(NamedTuple):
    """The object that stores one version of a file."""

    name: str
    size: int


@contextmanager
def _running_git() -> Iterator[None]:
    try:
        yield
    except git.GitMissing:
        raise Unavailable(
            _DIFF, " needs git on the PATH.", hint=("Install it, or pass ", _SYMBOL, ".")
        ) from None
    except git.GitDistrusts as error:
        raise Unavailable(
            _DIFF, f": {error}.", hint="Run `git status` there for the command that does."
        ) from None
    except git.GitTimeout:
        raise Unavailable(
            _DIFF, ": git took too long.", hint=("Give ", _SYMBOL, " instead.")
        ) from None


def _ask_git(root: str, *arguments: str) -> bytes | None:
    """What git prints, or ``None`` if it fails."""
    with _running_git(), suppress(git.GitFailed):
        return git.run(root, *arguments, seconds=_SECONDS)
    return None


def _commit(root: str, revision: str) -> str:
    if not projects.is_repository(root):
        raise Invalid(
            _DIFF, f" needs a git repository, and {root} is none.", hint=("Give ", _SYMBOL, ".")
        )
    with _running_git():
        found = commits.resolve(root, revision)
    if not found:
        raise NotFound(
            _DIFF,
            f": git knows no commit {revision[:80]!r} here. "
            "Give a revision such as HEAD~3 or main, or a range such as main..HEAD.",
        )
    return found


def parse(root: str, revision: str) -> Range:
    """Read ``A``, ``A..B``, ``A...B`` or ``A^!`` as ``git diff`` does."""
    revision = revision.strip()
    if revision.endswith("^!"):
        end = _commit(root, revision.removesuffix("^!") or "HEAD")
        return Range(_first_parent(root, end), end)
    dots = "..." if "..." in revision else ".."
    left, is_range, right = revision.partition(dots)
    if not is_range:
        start = _commit(root, revision)
        if _is_bare(root):
            raise Invalid(
                _DIFF,
                f": {root} holds a bare repository, which has no files to compare.",
                hint="Ask from one of its worktrees, or give a range such as HEAD~1..HEAD.",
            )
        return Range(start)
    if ".." in right:
        raise Invalid(_DIFF, f": {revision[:80]!r} has more than two ends. Give A..B or A...B.")
    start, end = (_commit(root, side.strip() or "HEAD") for side in (left, right))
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


def _is_bare(root: str) -> bool:
    """Its linked worktrees share the setting, but each has a git folder of its own."""
    if _ask_git(root, "config", "--bool", "core.bare") != b"true\n":
        return False
    folders = _ask_git(root, "rev-parse", "--git-dir", "--git-common-dir") or b""
    return len(set(folders.splitlines())) == 1


def _first_parent(root: str, commit_id: str) -> str | None:
    # The object itself is read, since at a shallow clone's edge git pretends there is no parent.
    stored = _ask_git(root, "cat-file", "commit", commit_id)
    if stored is None:
        raise _unreadable(root, "the commit")
    field, _, parent = stored.split(b"\n")[1].decode("ascii", "replace").partition(" ")
    if field != "parent":
        return None
    if _ask_git(root, "cat-file", "-e", parent) is None:
        raise NotFound(
            _DIFF, f": this clone lacks the parent of {commit_id[:12]}. Run `git fetch --deepen=1`."
        )
    return parent


def _unreadable(root: str, name: str) -> Unavailable:
    if git.is_partial(root):
        return Unavailable(_DIFF, f": {git.GitIncomplete()}.")
    return Unavailable(
        _DIFF, f": git cannot read {name} at that revision. Fetch it, or run `git fsck`."
    )


def _listing(root: str, commit_id: str) -> dict[str, Blob]:
    """Each regular file's object and size."""
    listed = _ask_git(root, "ls-tree", "-r", "-l", "-z", commit_id)
    if listed is None:
        raise _unreadable(root, "the files")
    found = {}
    for entry in filter(None, listed.split(b"\0")):
        facts, _, path = entry.partition(b"\t")
        mode, _, name, size = facts.decode().split()
        if mode.startswith("100"):
            found[from_utf8(path)] = Blob(name, int(size) if size.isdigit() else 0)
    return found


def _contents(root: str, objects: dict[str, str]) -> dict[str, bytes]:
    stored: list[bytes | None] = [None] * len(objects)
    with _running_git(), suppress(git.GitFailed):
        stored = commits.blobs(root, list(objects.values()), _SECONDS)
    found = {}
    for path, data in zip(objects, stored, strict=True):
        if data is None:
            raise _unreadable(root, path)
        found[path] = data
    return found


def _is_object(source: bytes, name: str) -> bool:
    data = b"blob %d\0" % len(source) + source
    algorithm = "sha1" if len(name) == 40 else "sha256"
    return hashlib.new(algorithm, data, usedforsecurity=False).hexdigest() == name


_LFS_POINTER = b"version https://git-lfs"


class Change(NamedTuple):
    """One symbol that differs between the ends of a range."""

    path: str
    #: As it is at the end, or as it was if it is removed.
    definition: Definition
    #: "added", "changed" or "removed".
    how: str


@dataclass
class Changes:
    """Holds all that differs between the ends of a range."""

    symbols: list[Change] = field(default_factory=list)
    #: Every file that differs, and how.
    files: dict[str, str] = field(default_factory=dict)
    #: Files that differ in something that is no symbol, such as an import or a setting.
    beyond_symbols: list[str] = field(default_factory=list)
    #: Files whose code could not be looked into: they have no grammar, are generated or
    #: oversized, or have syntax errors that may hide symbols. None is in ``beyond_symbols``.
    unread: list[str] = field(default_factory=list)
    #: The range ends in a commit, so its symbols may since have moved or gone.
    past: bool = False
    #: The code at each end, to which the definitions' offsets refer.
    old_sources: dict[str, bytes] = field(default_factory=dict)
    new_sources: dict[str, bytes] = field(default_factory=dict)
    #: By path, since the tree knows nothing of a file that is gone.
    languages: dict[str, Language] = field(default_factory=dict)


class _Version(NamedTuple):
    """A file at one end of a range. By default, the file is absent there."""

    data: bytes = b""
    code: bytes = b""
    kind: str = entries.TEXT


def _version(path: str, language: Language | None, size: int, data: bytes) -> _Version:
    return _Version(data, *entries.classify(path, size, data, language))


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


def _facts(language: Language, code: bytes) -> Facts | None:
    try:
        return extract(language, code) if code else Facts()
    except Exception:  # A plugin's grammar or query failed, and the tree warns of it.
        return None


def _may_hide_symbols(facts: Facts) -> bool:
    """An error within a function is a change to that function. Elsewhere it may swallow one."""
    functions = [one for one in facts.definitions if one.kind in FUNCTIONS]
    return not all(
        any(one.start <= start and end <= one.end for one in functions)
        for start, end in zip(facts.errors[::2], facts.errors[1::2], strict=True)
    )


def _compare(found: Changes, path: str, language: Language, old: _Version, new: _Version) -> None:
    old_facts, new_facts = _facts(language, old.code), _facts(language, new.code)
    if old_facts is None or new_facts is None:
        found.unread.append(path)
        return
    before, after = outer(old_facts.definitions), outer(new_facts.definitions)
    then, now = _texts(old.code, before), _texts(new.code, after)
    for one in after:
        if then.get(one.qualified) != now[one.qualified]:
            found.symbols.append(Change(path, one, "changed" if one.qualified in then else "added"))
    found.symbols += [Change(path, one, "removed") for one in before if one.qualified not in now]
    if _may_hide_symbols(old_facts) or _may_hide_symbols(new_facts):
        found.unread.append(path)
    # Where all the code is the same, what changed is a component's markup or style.
    elif (then[""] != now[""] or then == now) and found.files[path] != "added":
        found.beyond_symbols.append(path)


def _is_same(old: _Version, new: _Version) -> bool:
    if "oversized" in (old.kind, new.kind):
        return False
    then, now = (digest(scripts.substance(one.data, one.code)) for one in (old, new))
    return then == now


def _record(
    found: Changes, path: str, how: str, language: Language | None, old: _Version, new: _Version
) -> None:
    if "binary" in (old.kind, new.kind) and not language:
        return
    if how == "changed" and _is_same(old, new):
        return
    found.files[path] = how
    if how != "added":
        found.old_sources[path] = old.code
    if how != "removed":
        found.new_sources[path] = new.code
    if language:
        found.languages[path] = language
    readable = all(
        one.kind == entries.TEXT and not scripts.is_foreign(one.code) for one in (old, new)
    )
    if language and readable:
        _compare(found, path, language, old, new)
    elif not is_document(path):
        found.unread.append(path)
    elif how != "added":
        found.beyond_symbols.append(path)


def _is_stored(root: str, path: str, blob: Blob) -> bool:
    """Whether a working file is the very blob. One of another size need not be read."""
    state = disk.state(os.path.join(root, path))
    if state is None or state[0] != blob.size:
        return False
    if blob.size > scripts.MAX_HOLDER_BYTES:
        return True  # It is data, and hashing it on every call would cost too much.
    return _is_object(disk.read_inside(root, path, blob.size), blob.name)


def _since(tree: Tree, old: dict[str, Blob]) -> Iterator[tuple[str, str]]:
    present = tree.paths | tree.unindexed
    for path in present:
        if path not in old:
            yield path, "added"
        elif not _is_stored(tree.root, path, old[path]):
            yield path, "changed"
    absent = {p for p in old.keys() - present if not os.path.lexists(os.path.join(tree.root, p))}
    for path in absent and absent - listing.left_out(tree.root):
        yield path, "removed"


def _between(old: dict[str, Blob], new: dict[str, Blob]) -> Iterator[tuple[str, str]]:
    for path, blob in new.items():
        if old.get(path) != blob:
            yield path, "changed" if path in old else "added"
    for path in old.keys() - new.keys():
        yield path, "removed"


def _stored(
    root: str, blobs: dict[str, Blob], languages: Mapping[str, Language | None]
) -> dict[str, _Version]:
    """The versions that a commit has of the paths in ``languages``."""
    held = {path: blobs[path] for path in languages if path in blobs}
    small = {p: one.name for p, one in held.items() if one.size <= entries.limit(languages[p])}
    data = _contents(root, small)
    return {p: _version(p, languages[p], one.size, data.get(p, b"")) for p, one in held.items()}


def _working(root: str, path: str, language: Language | None) -> _Version:
    size = (disk.state(os.path.join(root, path)) or (0,))[0]
    return _version(path, language, size, entries.read(root, path, size, language))


def changes(
    tree: Tree, range: Range, languages: Mapping[str, Language], under: str | None = None
) -> Changes:
    """``under`` is a file or a folder to keep to. In the working tree, untracked files count."""
    root, found = tree.root, Changes(past=range.end is not None)
    old, new = (_listing(root, end) if end else {} for end in range)
    excluded = tree.cache.exclusion()
    differing = {
        path: how
        for path, how in sorted(_between(old, new) if found.past else _since(tree, old))
        if (under is None or f"{path}/".startswith(f"{under}/"))
        and not excluded.holds(os.path.join(root, path))
    }
    spoken = {path: language_of(path, languages) for path in differing}
    before, after = _stored(root, old, spoken), _stored(root, new, spoken)
    for path, how in differing.items():
        then, now = before.get(path, _Version()), after.get(path, _Version())
        if not found.past and how != "removed":
            now = _working(root, path, spoken[path])
            # Git holds only a pointer to a file in LFS, which never equals the file itself.
            if then.data.startswith(_LFS_POINTER) and _is_pointed_to(root, path, then.data):
                continue
        _record(found, path, how, spoken[path], then, now)
    return found


def _is_pointed_to(root: str, path: str, pointer: bytes) -> bool:
    state = disk.state(os.path.join(root, path))
    if state is None or b"size %d" % state[0] not in pointer.splitlines():
        return False
    if state[0] > scripts.MAX_HOLDER_BYTES:
        return True
    return hashlib.sha256(disk.read_inside(root, path, state[0])).hexdigest().encode() in pointer
