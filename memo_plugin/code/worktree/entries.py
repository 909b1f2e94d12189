"""What is kept of one file. It holds no source text, and words only as hashes."""

import sys
import time
from array import array
from collections.abc import Iterator, Sequence
from hashlib import sha256
from zlib import crc32

import msgspec
import zstandard

from memo_plugin.code import scripts
from memo_plugin.code.facts import Facts
from memo_plugin.code.worktree import disk
from memo_plugin.model import Language
from memo_plugin.text.patterns import lazy
from memo_plugin.text.redact import sanitize

#: Raise it when any file would give another entry.
VERSION = 2
#: A larger file is skipped as oversized.
MAX_FILE_BYTES = 2 * 2**20
TEXT = "text"
SKIPPED = ("binary", "generated", "oversized", "links", "unreadable")

_SNIFFED_BYTES, _HEADER_BYTES, _MINIFIED_LINE = 8192, 1500, 500
_SPACED = bytes(
    b if b < 128 and (chr(b).isalnum() or b == ord("_")) else ord(" ") for b in range(256)
)
_LOCK_FILES = ("package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "go.sum", ".lock")
_GENERATED_NAMES = (*_LOCK_FILES, ".min.js", ".min.mjs", ".min.css", ".js.map", ".css.map")
_HEADER = lazy(rb"(?m)^[ \t]*(?:#|//|/?\*|<!--|--|;|\"\"\").*(?:@generated\b|DO NOT EDIT)")
_PATH = lazy(rb"[\w.:$\x80-\xff]+")
_SECRET_FILE = lazy(
    r"(?i)(?:^|/)(?:\.env[^/]*|[^/]*\.(?:env|pem|key|tfvars)|\.(?:netrc|npmrc|pypirc|pgpass)"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)|\.?(?:git-)?(?:credentials|secrets?)(?:\.(?:json|ya?ml|toml))?)$"
)


class Entry(msgspec.Struct, array_like=True, gc=False, frozen=True):
    """What the code index knows of one file."""

    state: disk.State
    #: When it was read, in nanoseconds.
    seen: int
    #: The language's name and version, if it has one.
    stamp: str
    #: ``TEXT``, or why it is skipped.
    kind: str
    digest: bytes = b""
    #: Four bytes for each distinct word. Without them, the file is scanned when asked about.
    words: bytes | None = None
    #: The defined names, each between line breaks.
    names: str = ""
    #: Compressed. Empty without a grammar, and where extraction failed.
    facts: bytes = b""
    #: Not for the disk: it holds a secret, or tells of a failure that may pass.
    passing: bool = False
    #: Its language's grammar does not apply to it, as with a notebook of another kernel.
    foreign: bool = False
    #: Hashes of the names that it inherits from or gives another name to, for finding subtypes.
    relayed: bytes = b""

    def is_current(self, state: disk.State, stamp: str) -> bool:
        return self.state == state and self.stamp == stamp and disk.settled(state, self.seen)

    def reads_as(self, other: "Entry") -> bool:
        same_text = self.digest == other.digest and self.foreign == other.foreign
        return same_text and self.kind == other.kind and self.stamp == other.stamp

    def decoded(self) -> Facts | None:
        if not self.facts:
            return None
        return msgspec.msgpack.decode(zstandard.decompress(self.facts), type=Facts)


def stamp_of(language: Language | None) -> str:
    return f"{language.name}.{language.version}" if language else ""


def holds_secrets(path: str) -> bool:
    return _SECRET_FILE.search(path) is not None


def digest(data: bytes) -> bytes:
    return sha256(data).digest()[:12]


def words(text: bytes) -> list[bytes]:
    """Runs of ASCII identifier characters. They are the same in any encoding, next to any mark."""
    return text.translate(_SPACED).split()


def hashed(word: bytes) -> bytes:
    return crc32(word).to_bytes(4, sys.byteorder)


def _kind(path: str, size: int, data: bytes, language: Language | None) -> str:
    nuls = data.count(0, 0, _SNIFFED_BYTES)
    if nuls > (2 if language else 0):  # source may have a raw NUL in a string
        return "binary"
    if size > MAX_FILE_BYTES:
        return "oversized"
    minified = path.endswith((".js", ".mjs", ".cjs", ".css")) and (
        len(data) > _MINIFIED_LINE * (data.count(b"\n") + 2)
    )
    # In Markdown, "#" and "*" begin prose, which may well speak of generated files.
    marked = not path.endswith(".md") and _HEADER.search(data, 0, _HEADER_BYTES)
    return "generated" if minified or marked or path.endswith(_GENERATED_NAMES) else TEXT


def limit(language: Language | None) -> int:
    """The size of the largest file that is read whole."""
    return scripts.MAX_HOLDER_BYTES if language and language.script else MAX_FILE_BYTES


def read(root: str, path: str, size: int, language: Language | None) -> bytes:
    """A file, or only enough of an oversized one to tell whether it is binary."""
    most = limit(language)
    return disk.read_inside(root, path, most if size <= most else _SNIFFED_BYTES)


def classify(path: str, size: int, data: bytes, language: Language | None) -> tuple[bytes, str]:
    """A file's code, and ``TEXT`` or why it is skipped."""
    if language and language.script and size <= limit(language):
        code = scripts.code_of(language, data)
        return code, _kind(path, len(code), data, language)
    return data, _kind(path, size, data, language)


def examine(
    root: str,
    path: str,
    state: disk.State,
    language: Language | None,
    old: Entry | None,
    patterns: Sequence[str],
) -> Entry:
    """``state`` must have been taken before this call, so that a later edit differs from it."""
    seen, stamp, size = time.time_ns(), stamp_of(language), state[0]
    data = read(root, path, size, language)
    if size and not data:
        return Entry(state, seen, stamp, "unreadable", passing=True)
    data, kind = classify(path, size, data, language)
    if kind in ("binary", "oversized"):
        return Entry(state, seen, stamp, kind, b"" if kind == "binary" else repr(state).encode())
    entry = Entry(state, seen, stamp, kind, digest(data), foreign=scripts.is_foreign(data))
    if old and old.reads_as(entry):
        return msgspec.structs.replace(old, state=state, seen=seen)
    if holds_secrets(path):  # even a hash would let a weak password be guessed
        entry = msgspec.structs.replace(entry, passing=True)
    else:
        hashes = array("I", map(crc32, set(words(data)))).tobytes()
        entry = msgspec.structs.replace(entry, words=hashes)
    if language and kind == TEXT and not entry.foreign:
        return _with_facts(entry, language, data, patterns)
    return entry


def _with_facts(entry: Entry, language: Language, data: bytes, patterns: Sequence[str]) -> Entry:
    from memo_plugin.code.extract import extract

    try:
        facts = extract(language, data)
        packed = zstandard.compress(msgspec.msgpack.encode(facts), 1)
    except Exception:  # a plugin's grammar or query; the tree warns of it
        return msgspec.structs.replace(entry, passing=True)
    names = "\n".join(["", *dict.fromkeys(found.name for found in facts.definitions), ""])
    # A module's address or a quoted member's name is a string, and may hold a secret.
    spelled = " , ".join({*names.split("\n"), *(taken.module for taken in facts.imports)})
    passing = entry.passing or sanitize(spelled, patterns) != spelled
    relayed = b"".join(map(hashed, set(words(b" ".join(_relayed(facts, data))))))
    return msgspec.structs.replace(
        entry, names=names, facts=packed, passing=passing, relayed=relayed
    )


def _relayed(facts: Facts, data: bytes) -> Iterator[bytes]:
    spans = [span for found in facts.definitions for span in found.bases]
    spans += [conformance.base for conformance in facts.conformances]
    yield from (data[start:end] for start, end in spans)
    values = [found.value for found in facts.definitions if found.kind == "variable"]
    values += [binding.value for bindings in facts.exports.values() for binding in bindings]
    yield from (found[0] for span in values if span and (found := _PATH.fullmatch(data, *span)))
    renaming = (taken for taken in facts.imports if taken.alias and taken.alias != taken.name)
    yield from (taken.name.encode() for taken in renaming if taken.name)
