"""Hashes by which a pasted line, error or commit finds the action that it came from."""

from functools import lru_cache
from hashlib import blake2b
from itertools import chain

from memo_plugin.text.patterns import lazy

#: Short enough for SQLite to store in six bytes, and long enough that none are equal by chance.
BYTES = 6
#: A line with fewer characters than this, apart from white space, could be anybody's.
DISTINCTIVE_CHARS = 16
_HASH_CHARS = 7
_LETTER = lazy(r"\w")
_NAME_CHARS = 80
_WORD = lazy(rf"\w{{4,{_NAME_CHARS}}}")
_SPACED = bytes(byte if byte > 127 or _LETTER.match(chr(byte)) else 32 for byte in range(256))
_NAME = lazy(r"\b[A-Za-z_]\w*(?:[a-z0-9][A-Z]|[A-Za-z0-9]_[A-Za-z])\w*")


def _packed_fingerprint(kind: str, text: str) -> bytes:
    return blake2b(f"{kind} {text}".encode("utf-8", "replace"), digest_size=BYTES).digest()


def _fingerprint(kind: str, text: str) -> int:
    return int.from_bytes(_packed_fingerprint(kind, text), signed=True)


def squeezed(text: str) -> str:
    """Without white space, which formatters change."""
    return "".join(text.split())


def unwrapped(text: str) -> str:
    """Also without commas and comment signs, which come and go as a formatter breaks lines."""
    return squeezed(text).lstrip("#/*").replace(",", "")


def line(text: str) -> int:
    return _fingerprint("line", squeezed(text))


def lines(text: str) -> dict[int, int]:
    """For each line that holds a letter or digit, its fingerprint and its length."""
    return {_fingerprint("line", row): len(row) for row in _bare_lines(text) if _LETTER.search(row)}


def changed_lines(old: str, new: str) -> tuple[bytes, bytes]:
    """Packed fingerprints of the lines that only ``new`` has, and of those only ``old`` has."""
    before, after = _bare_lines(old), _bare_lines(new)
    return _lines_beyond(after, before), _lines_beyond(before, after)


def _bare_lines(text: str) -> dict[str, None]:
    """The distinct lines, squeezed, in order."""
    return dict.fromkeys(map("".join, map(str.split, text.split("\n"))))


def _lines_beyond(rows: dict[str, None], others: dict[str, None]) -> bytes:
    own = [row for row in rows if row not in others and _LETTER.search(row)]
    return b"".join([_packed_fingerprint("line", row) for row in own])


def code_names(text: str) -> list[str]:
    """The words that only code would spell so, such as parseAmount and parse_amount."""
    # Splitting is far quicker than a pattern, and a project's edits repeat their words.
    pieces = dict.fromkeys(text.encode("utf-8", "replace").translate(_SPACED).split())
    found = [_short_names(one) if len(one) <= _NAME_CHARS else _names(one) for one in pieces]
    return list(dict.fromkeys(chain.from_iterable(found)))


def _names(piece: bytes) -> tuple[str, ...]:
    return tuple(filter(_NAME.fullmatch, _WORD.findall(piece.decode())))


_short_names = lru_cache(maxsize=20_000)(_names)


@lru_cache(maxsize=4096)
def name(text: str) -> int:
    return _fingerprint("name", text)


@lru_cache(maxsize=4096)  # a project's failures repeat their words
def error_word(word: str) -> int:
    return _fingerprint("error", word)


def commit(name: str) -> int:
    """The same for a hash and for every abbreviation of it."""
    return _fingerprint("commit", name[:_HASH_CHARS].lower())


def subject(message: str) -> int:
    return _fingerprint("subject", squeezed(message.strip().partition("\n")[0]).casefold())


def packed(values: list[int]) -> bytes:
    return b"".join(fingerprint.to_bytes(BYTES, signed=True) for fingerprint in values)


def unpacked(data: bytes) -> list[int]:
    starts = range(0, len(data), BYTES)
    return [int.from_bytes(data[at : at + BYTES], signed=True) for at in starts]
