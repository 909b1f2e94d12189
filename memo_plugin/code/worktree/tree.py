"""A working tree as it stood at one moment."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memo_plugin.code import scripts
from memo_plugin.code.facts import Facts
from memo_plugin.code.worktree import disk, entries
from memo_plugin.code.worktree.cache import Cache
from memo_plugin.code.worktree.entries import TEXT, Entry
from memo_plugin.code.worktree.listing import Listing
from memo_plugin.model import Language

#: How much of the oversized files is read for one word: of each, and in all.
SCANNED_EACH, SCANNED_IN_ALL = 16 * 2**20, 64 * 2**20
#: While more files than this wait to be indexed, they are all taken to hold every word.
SCANNED_WAITING = 5000
_CACHED_SOURCES = 256


class Tree:
    """A snapshot of a worktree, which any thread may use.

    Paths are relative to ``root`` and use ``/``.
    """

    def __init__(
        self,
        root: str,
        listing: Listing,
        known: Mapping[str, Entry],
        languages: Mapping[str, Language],
        cache: Cache,
        previous: "Tree | None" = None,
    ) -> None:
        """``known`` lacks the files that wait to be indexed. ``languages`` goes by path."""
        self.root = root
        #: Where what is derived from this worktree may be stored.
        self.cache = cache
        #: Other modules cache here what they derive from this snapshot, so that it goes with it.
        self.memo: dict[Any, Any] = {}
        #: The text files that are indexed.
        self.entries = {path: entry for path, entry in known.items() if entry.kind == TEXT}
        self._others = {path: entry for path, entry in known.items() if entry.kind != TEXT}
        self._waiting = [path for path in listing.paths if path not in known]
        self._languages = languages
        self.paths = frozenset([*self.entries, *self._waiting])
        counts = listing.skipped + Counter(entry.kind for entry in self._others.values())
        #: Only the reasons that apply.
        self.skipped = {kind: counts[kind] for kind in entries.SKIPPED if counts[kind]}
        self.indexing = (len(known), len(listing.paths)) if self._waiting else None
        self.warnings = [*listing.warnings, *self._failures()]
        self._read = lru_cache(_CACHED_SOURCES)(partial(_read_code, root, languages))
        self._mentions: dict[str, list[str]] = {}
        self._skipped_mentions: dict[str, list[str]] = {}
        self._facts: dict[str, Facts | None] = {}
        if previous:
            # It is copied first, since other threads may still add to it.
            for path, facts in previous._facts.copy().items():
                if path in known and known[path].reads_as(previous.entries[path]):
                    self._facts[path] = facts

    def _failures(self) -> list[str]:
        failed = [path for path, entry in self.entries.items() if entry.stamp and not entry.facts]
        failed = [path for path in failed if not self.entries[path].foreign]
        if not failed:
            return []
        more = f" and {len(failed) - 1} more" if len(failed) > 1 else ""
        return [
            f"Symbols could not be read from {failed[0]}{more}; only words are matched there. "
            f"Check the plugin for {self._languages[failed[0]].name}, or reinstall Memo."
        ]

    def source(self, path: str) -> bytes:
        """A file's text, or the code in it if it is a component or a notebook.

        Empty for anything but a file of the tree, so no path can lead out of it.
        """
        return self._read(path) if path in self.paths or path in self._others else b""

    def language(self, path: str) -> Language | None:
        entry = self.entries.get(path)
        return None if entry and entry.foreign else self._languages.get(path)

    @cached_property
    def unindexed(self) -> frozenset[str]:
        """The generated and oversized files, which may hold code but are not in ``paths``."""
        kinds = ("generated", "oversized")
        return frozenset(path for path, entry in self._others.items() if entry.kind in kinds)

    def place(self, path: str, line: int) -> dict[str, int]:
        """For a line of ``source``, the ``line`` in the file itself, and a notebook's ``cell``."""
        language = self._languages.get(path)
        return scripts.place(self.source(path) if language and language.script else b"", line)

    def source_line(self, path: str, line: int) -> int:
        """For a line of the file itself, the first line of ``source`` that comes from it."""
        return scripts.code_line(self.source(path), line)

    def facts(self, path: str) -> Facts | None:
        if path not in self._facts and path in self.entries:
            self._facts.setdefault(path, self.entries[path].decoded())
        return self._facts.get(path)

    def defining(self, name: str) -> list[str]:
        line, known = f"\n{name}\n", self.entries
        # A plain name is among the file's words, which are quicker to ask.
        near = self.mentioning(name) if name.isascii() and name.isidentifier() else known
        return [path for path in near if path in known and line in known[path].names]

    def relaying(self, word: str) -> list[str]:
        """The files that may inherit from a type of this name, or give it another name."""
        needles = [entries.hashed(piece) for piece in entries.words(word.encode())]
        return [
            path
            for path in self.mentioning(word)
            if path in self.entries and all(one in self.entries[path].relayed for one in needles)
        ]

    def names(self) -> Iterable[str]:
        lines = "".join(entry.names for entry in self.entries.values())
        return sorted(set(lines.split("\n")) - {""})

    def mentioning(self, word: str) -> list[str]:
        """Every text file that holds a whole word, and seldom one that does not."""
        if word not in self._mentions:
            waiting = self._waiting
            if len(waiting) <= SCANNED_WAITING:
                waiting = [path for path in waiting if _holds(self.source(path), word)]
            self._mentions[word] = sorted([*self._among(self.entries, word), *waiting])
        return list(self._mentions[word])

    def _among(self, known: Mapping[str, Entry], word: str) -> list[str]:
        encoded = word.encode("utf-8", "replace")
        pieces = entries.words(encoded)
        # Only ASCII runs are indexed, so they merely narrow the search for a word like "größe".
        piece = max(pieces, key=len, default=b"")
        needle, sure = entries.hashed(piece) if piece else b"", pieces == [encoded]
        if known is self.entries and sure:
            return self._holding(word, needle)
        return [
            path
            for path, entry in known.items()
            if (entry.words is None or needle in entry.words)
            and ((sure and entry.words is not None) or _holds(self.source(path), word))
        ]

    @cached_property
    def _postings(self) -> tuple[NDArray[np.uint64], list[str], list[str]]:
        """``hash << 32 | file``, sorted; the files; and those without hashes."""
        hashed = {path: entry.words for path, entry in self.entries.items() if entry.words}
        pairs = np.frombuffer(b"".join(hashed.values()), np.uint32).astype(np.uint64) << 32
        sizes = [len(words) // 4 for words in hashed.values()]
        pairs |= np.repeat(np.arange(len(hashed), dtype=np.uint64), sizes)
        pairs.sort()
        return (
            pairs.view(np.uint64),
            list(hashed),
            [path for path, one in self.entries.items() if one.words is None],
        )

    def _holding(self, word: str, needle: bytes) -> list[str]:
        pairs, paths, unhashed = self._postings
        low = np.frombuffer(needle, np.uint32).astype(np.uint64)[0] << np.uint64(32)
        held = pairs[pairs.searchsorted(low) : pairs.searchsorted(low | np.uint64(2**32 - 1))]
        found = [paths[number] for number in (held - low).tolist()]
        return found + [path for path in unhashed if _holds(self.source(path), word)]

    def skipped_mentioning(self, word: str) -> list[str]:
        """The generated and oversized files that hold a word, as far as they are read."""
        if word not in self._skipped_mentions:
            others = self._others.items()
            found = self._among({p: e for p, e in others if e.kind == "generated"}, word)
            left = SCANNED_IN_ALL
            # Source first, then the smallest: a large file of data must not use up the reading.
            large = [(not e.stamp, e.state[0], p) for p, e in others if e.kind == "oversized"]
            for *_, path in sorted(large):
                data = disk.read_inside(self.root, path, min(left, SCANNED_EACH)) if left else b""
                left -= len(data)
                if _holds(data, word):
                    found.append(path)
            self._skipped_mentions[word] = sorted(found)
        return list(self._skipped_mentions[word])


def _read_code(root: str, languages: Mapping[str, Language], path: str) -> bytes:
    language = languages.get(path)
    return scripts.code_of(language, disk.read_inside(root, path, entries.limit(language)))


@lru_cache(64)
def _whole(word: str) -> list[re.Pattern[bytes]]:
    spellings = {word.encode("utf-8", "replace")}
    with suppress(UnicodeError):
        spellings.add(word.encode("latin-1"))
    # With the word first and the look back after it, the search skips ahead by the literal.
    return [re.compile(rb"%b(?<!\w%b)(?!\w)" % (s, s)) for s in map(re.escape, spellings)]


def _holds(data: bytes, word: str) -> bool:
    return bool(word) and any(pattern.search(data) for pattern in _whole(word))
