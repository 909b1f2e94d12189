"""The things that a search of the code can find: symbols, and sections of Markdown."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from memo_plugin.code.facts import CONTAINERS, Definition, Facts
from memo_plugin.code.worktree.tree import Tree
from memo_plugin.text import markdown
from memo_plugin.text.redact import sanitize
from memo_plugin.text.unicode import from_utf8

SECTION, FILE = "section", "file"
#: Kinds that are defined anew by each assignment, of which the first stands for all.
VALUES = ("variable", "field")
#: Only the start of a longer body is searched.
MAX_BODY_CHARS, MAX_FILE_CHARS = 20_000, 200_000
_MARKDOWN = (".md", ".markdown", ".mdx")
_PRIVATE_TAG = re.compile(rb"(?i)<(/?)private>")
_BLANKED = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
TITLE_CHARS = 200


class Unit(NamedTuple):
    """One thing that a search can find: a symbol, a section of Markdown or a file."""

    path: str
    line: int
    kind: str
    #: A qualified name or a heading, and the text that is its own. Neither is redacted yet.
    title: str
    body: str

    def shown_title(self, tree: Tree) -> str:
        return self.redacted_title(tree.cache.patterns)

    def shown_body(self, tree: Tree) -> str:
        return self.redacted_body(tree.cache.patterns)

    def redacted_title(self, patterns: Sequence[str]) -> str:
        return sanitize(self.title, patterns)[:TITLE_CHARS]

    def redacted_body(self, patterns: Sequence[str]) -> str:
        # Cut only after redacting, or half of a secret might pass for none.
        most = MAX_FILE_CHARS if self.kind == FILE else MAX_BODY_CHARS
        return sanitize(self.body[: most + MAX_BODY_CHARS], patterns)[:most]


def is_prose(path: str) -> bool:
    return path.lower().endswith(_MARKDOWN)


def units(tree: Tree, path: str) -> list[Unit]:
    if is_prose(path):
        return sections(path, tree.source(path))
    # Not ``tree.facts``, which would keep every file's in memory.
    facts = tree.entries[path].decoded()
    if facts is None:
        return []
    return list(_symbols(path, facts, _public(tree.source(path), unclosed=False)))


def sections(path: str, source: bytes) -> list[Unit]:
    return list(_sections(path, from_utf8(_public(source, unclosed=True)).split("\n")))


def whole(tree: Tree, path: str) -> Unit:
    """A text file of any kind as one unit, which goes by its path."""
    source = _public(tree.source(path), unclosed=not tree.entries[path].facts)
    return Unit(path, 1, FILE, path, from_utf8(source))


def between(tree: Tree, path: str, start: int, end: int) -> str:
    """The source between two offsets, without what is private. It is not redacted yet."""
    return from_utf8(_public(tree.source(path), unclosed=False)[start:end])


def _public(source: bytes, *, unclosed: bool) -> bytes:
    """Blank the ``<private>`` spans, keeping every offset, since one may cover several units."""
    spans, depth, start = [], 0, 0
    for tag in _PRIVATE_TAG.finditer(source):
        if not tag[1]:
            if not depth:
                start = tag.start()
            depth += 1
        elif depth:
            depth -= 1
            spans.append((start, tag.end()))
    if depth and unclosed:
        spans.append((start, len(source)))
    blanked = bytearray(source)
    for start, end in spans:
        blanked[start:end] = source[start:end].translate(_BLANKED)
    return bytes(blanked)


def _is_local(found: Definition, facts: Facts) -> bool:
    if found.kind != "variable" or not found.scope:
        return False
    scope = facts.scopes[found.scope]
    owner = facts.definitions[scope.definition].kind if scope.definition >= 0 else None
    return not scope.members and owner not in CONTAINERS


def _symbols(path: str, facts: Facts, source: bytes) -> Iterator[Unit]:
    kept = [found for found in facts.definitions if not _is_local(found, facts)]
    kept.sort(key=lambda found: (found.start, -found.end))
    assigned: set[str] = set()
    for place, found in enumerate(kept):
        if source[found.at : found.at + 1].isspace():
            continue  # it was private
        if found.kind in VALUES:
            if found.qualified in assigned:
                continue
            assigned.add(found.qualified)
        # A method's words are its own, or its class would match whatever it does.
        pieces, done = [], found.start
        for later in range(place + 1, len(kept)):
            inner = kept[later]
            if inner.start >= found.end or inner.start == found.start:
                break
            if inner.start >= done and inner.kind not in VALUES:
                pieces.append(source[done : inner.start])
                done = inner.end
        body = from_utf8(b"".join([*pieces, source[done : found.end]]))
        yield Unit(path, found.line, found.kind, found.qualified, body)


def _front_matter_end(lines: list[str]) -> int:
    """The index of the first line after the front matter, whose comments are no headings."""
    bare = [line.rstrip() for line in lines]
    if bare[0] == "---" and "---" in bare[1:]:
        return bare.index("---", 1) + 1
    return 0


def _sections(path: str, lines: list[str]) -> Iterator[Unit]:
    # What stands before the first heading, front matter included, goes by the file's name.
    titles = {0: path.rpartition("/")[2]}
    skipped = _front_matter_end(lines)
    for section in markdown.sections(lines[skipped:]):
        if section.level:
            titles[skipped + section.start] = section.title
    for start, end in pairwise([*titles, len(lines)]):
        if body := "\n".join(lines[start:end]).strip():
            yield Unit(path, start + 1, SECTION, titles[start], body)
