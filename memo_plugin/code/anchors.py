"""Fingerprints that tie a note to code, and tell later whether that code is still the same.

An anchor has a line for each place: the file's digest, the symbol's digest, the symbol and the
path, with tabs between. Checking one reads that file alone, and parses it only if it changed.
"""

import os
from collections.abc import Callable, Iterable, Mapping
from hashlib import blake2b

from memo_plugin.code import scripts
from memo_plugin.code.facts import Definition
from memo_plugin.model import Language
from memo_plugin.text.unicode import clean

_MOST_BYTES = 8_000_000
#: A path and a qualified name, which is empty for the whole file.
Place = tuple[str, str]


def digest(source: bytes) -> str:
    """Line ends, trailing space and blank lines are no change."""
    lines = filter(None, map(bytes.rstrip, source.splitlines()))
    return blake2b(b"\n".join(lines), digest_size=6).hexdigest()


def relative(root: str, path: str, cwd: str | None = None) -> str | None:
    """A path as the project spells it, if it stays within. ``cwd`` is the second place to look."""
    if "\0" in path:
        return None
    path = os.fsdecode(clean(path).encode())
    choices = [os.path.realpath(os.path.join(base, path)) for base in (root, cwd) if base]
    inside = [one for one in choices if os.path.normcase(one + os.sep).startswith(root + os.sep)]
    chosen = next(filter(os.path.exists, inside), inside[0] if inside else None)
    return chosen and os.path.relpath(chosen, root).replace(os.sep, "/")


def language_of(path: str, languages: Mapping[str, Language]) -> Language | None:
    """For a file that no tree holds."""
    return scripts.claiming(path, scripts.by_suffix(languages))


class Anchors:
    """Makes and checks anchors. It reads each file once, so it serves only one call."""

    def __init__(self, languages: Callable[[], Mapping[str, Language]]) -> None:
        self._languages = languages
        self._sources: dict[tuple[str, str], bytes | None] = {}
        self._scripts: dict[tuple[str, str], bytes] = {}
        self._parsed: dict[tuple[str, str], list[Definition]] = {}

    def _source(self, root: str, path: str) -> bytes | None:
        if (root, path) not in self._sources:
            self._sources[root, path] = None
            inside = relative(root, path)
            if inside and os.path.isfile(full := os.path.join(root, inside)):
                with open(full, "rb") as file:
                    data = file.read(_MOST_BYTES)
                    if len(data) == _MOST_BYTES and self._holds_script(path):
                        data += file.read(scripts.MAX_HOLDER_BYTES - _MOST_BYTES)
                self._sources[root, path] = data
        return self._sources[root, path]

    def _holds_script(self, path: str) -> bool:
        language = language_of(path, self._languages())
        return bool(language and language.script)

    def _code(self, root: str, path: str) -> bytes:
        if (root, path) not in self._scripts:
            language = language_of(path, self._languages())
            self._scripts[root, path] = scripts.code_of(language, self._source(root, path) or b"")
        return self._scripts[root, path]

    def _whole(self, root: str, path: str) -> str:
        """A file's digest, which running a notebook again does not change."""
        return digest(scripts.substance(self._source(root, path) or b"", self._code(root, path)))

    def _definitions(self, root: str, path: str) -> list[Definition]:
        from memo_plugin.code.extract import extract

        if (root, path) not in self._parsed:
            language, source = language_of(path, self._languages()), self._code(root, path)
            self._parsed[root, path] = []
            if language and not scripts.is_foreign(source):
                self._parsed[root, path] = extract(language, source).definitions
        return self._parsed[root, path]

    def defined(self, root: str, path: str) -> set[str]:
        """The qualified names that a file defines."""
        return {one.qualified for one in self._definitions(root, path)}

    def _symbol(self, root: str, path: str, qualified: str) -> str | None:
        source = self._code(root, path)
        same = [one for one in self._definitions(root, path) if one.qualified == qualified]
        return digest(b"\n".join(source[one.start : one.end] for one in same)) if same else None

    def make(self, root: str, places: Iterable[Place]) -> str:
        lines = []
        for path, qualified in places:
            source = self._source(root, path)
            own = self._symbol(root, path, qualified) if qualified else ""
            if source is not None and own is not None:
                lines.append("\t".join([self._whole(root, path), own, qualified, path]))
        return "\n".join(lines)

    def exists(self, root: str, place: Place) -> bool:
        try:
            return bool(self.make(root, [place]))
        except OSError:
            return False

    def outdated(self, root: str, anchor: str) -> str | None:
        """What has become of the code, unless it is as it was."""
        for whole, own, qualified, path in _lines(anchor):
            try:
                source = self._source(root, path)
            except OSError:
                return f"{path} cannot be read"
            if source is None:
                return f"{path} is gone"
            # The plain digest comes first: it needs no language, and older notes hold only that.
            if digest(source[:_MOST_BYTES]) == whole or self._whole(root, path) == whole:
                continue
            if not qualified:
                return f"{path} has changed"
            now = self._symbol(root, path, qualified)
            if now != own:
                return f"{qualified} {'has changed in' if now else 'is gone from'} {path}"
        return None


def _lines(anchor: str) -> list[list[str]]:
    # A person may have edited the notes, so a line of another shape is passed over.
    return [parts for line in anchor.split("\n") if len(parts := line.split("\t", 3)) == 4]


def split(anchor: str) -> dict[Place, str]:
    """An anchor of its own for each place."""
    return {(line[3], line[2]): "\t".join(line) for line in _lines(anchor)}


def places(anchor: str) -> set[Place]:
    return set(split(anchor))


def fingerprints(anchor: str) -> list[str]:
    """A symbol's own stays the same while the rest of its file changes, and when it moves."""
    return [own or whole for whole, own, *_ in _lines(anchor)]
