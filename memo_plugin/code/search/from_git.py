"""Reads a repository's writings from git, except those that are known already."""

import re
from collections.abc import Iterator

from memo_plugin import git
from memo_plugin.code import commits
from memo_plugin.code.search import units
from memo_plugin.code.search.consent import Consent
from memo_plugin.code.search.writing import Writing
from memo_plugin.code.worktree import entries
from memo_plugin.text.redact import sanitize
from memo_plugin.text.unicode import from_utf8
from memo_plugin.viewpoint import Viewpoint

#: The newest commits are read, and the docs that lie nearest to the top. A search waits for it.
MAX_COMMITS, MAX_DOCS_BYTES = 5000, 4 * 2**20
_SECONDS = 10
_FILE = re.compile(r"100\d+ blob (\w+) +(\d+)\t([^\0]+)")
_VENDORED = re.compile(r"(?:^|/)(?:node_modules|vendor|third_party)/")
#: A trailer such as "Signed-off-by: …". Its key has a hyphen, which that of "Note: …" has not.
_TRAILER = re.compile(r"(?m)^[A-Z][A-Za-z]*(?:-[A-Za-z]+)+: (?:\S+|.*<\S+@\S+>)[ \t]*$\n?")


def read(view: Viewpoint, head: str, consent: Consent, known: list[Writing]) -> list[Writing]:
    kept: dict[tuple[str, str], list[Writing]] = {}
    for one in known:
        kept.setdefault((one.name, one.path), []).append(one)
    listed = _git(view, "rev-list", f"--max-count={MAX_COMMITS}", head, "--").split()
    docs = list(_docs(view, head, consent))
    new_commits = [name for name in listed if (name, "") not in kept]
    new_docs = [doc for doc in docs if doc not in kept]
    for one in (*_messages(view, new_commits, consent), *_sections(view, new_docs)):
        kept.setdefault((one.name, one.path), []).append(one)
    return [one for key in (*docs, *((name, "") for name in listed)) for one in kept.get(key, ())]


def _git(view: Viewpoint, *arguments: str, stdin: str = "") -> str:
    return from_utf8(git.run(view.root, *arguments, stdin=stdin.encode(), seconds=_SECONDS))


def _logged(view: Viewpoint, names: list[str], *options: str) -> str:
    asked = "log", "--no-walk", "--stdin", "--no-textconv", "--no-notes", "-z", *options
    return _git(view, *asked, stdin="\n".join(names) + "\n") if names else ""


def _messages(view: Viewpoint, names: list[str], consent: Consent) -> Iterator[Writing]:
    barred = _touching_excluded(view, names, consent) if view.exclusion else set()
    for record in filter(None, _logged(view, names, "--format=%H %at %P%n%B").split("\0")):
        header, _, message = record.partition("\n")
        name, seconds, *parents = header.split(" ")
        message = sanitize(message[: 2 * units.MAX_BODY_CHARS], view.settings.redact_patterns)
        message = _TRAILER.sub("", message[: units.MAX_BODY_CHARS]).strip()
        subject, _, body = message.partition("\n")
        # Such a merge says only what git or the forge wrote, and a title that its commits repeat.
        is_bare_merge = len(parents) > 1 and "\n" not in body.strip()
        time = int(seconds) * 1000 if seconds.isdecimal() and len(seconds) < 12 else 0
        is_allowed = name not in barred and consent.allows_commit(name, time, message)
        if message and is_allowed and not is_bare_merge:
            yield Writing(name, subject[: units.TITLE_CHARS], message, time)


def _touching_excluded(view: Viewpoint, names: list[str], consent: Consent) -> set[str]:
    said = _logged(view, names, "-m", "--name-only", "--no-renames", "--format=%x00%x00%H")
    found = set()
    for record in filter(None, said.split("\0\0")):
        name, *paths = (part.removeprefix("\n") for part in record.strip("\0").split("\0"))
        if not all(map(consent.allows_path, paths)):
            found.add(name)
    return found


def _docs(view: Viewpoint, head: str, consent: Consent) -> Iterator[tuple[str, str]]:
    """The hash and the path of each Markdown file that is the project's own."""
    listed = _FILE.findall(_git(view, "ls-tree", "-r", "-z", "--long", head))
    prose = [one for one in listed if units.is_prose(one[2])]
    room = MAX_DOCS_BYTES
    for name, size, path in sorted(prose, key=lambda one: one[2].count("/")):
        if int(size) > min(room, entries.MAX_FILE_BYTES) or _VENDORED.search(path):
            continue
        is_secret = entries.holds_secrets(path)
        is_secret |= sanitize(path, view.settings.redact_patterns) != path
        if not is_secret and consent.allows_path(path):
            room -= int(size)
            yield name, path


def _sections(view: Viewpoint, docs: list[tuple[str, str]]) -> Iterator[Writing]:
    patterns = view.settings.redact_patterns
    sources = commits.blobs(view.root, [name for name, _ in docs], _SECONDS) if docs else []
    for (name, path), source in zip(docs, sources, strict=True):
        for unit in units.sections(path, source or b""):
            title, text = unit.redacted_title(patterns), unit.redacted_body(patterns)
            if "\n" in text or not text.startswith("#"):  # a heading alone answers nothing
                yield Writing(name, title, text, path=path, line=unit.line)
