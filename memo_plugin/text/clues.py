"""Hashes by which a pasted line, error or commit finds the action that it came from."""

import re
from hashlib import blake2b

#: Short enough for SQLite to store in six bytes, and long enough that none are equal by chance.
CLUE_BYTES = 6
#: A line with fewer characters than this, apart from white space, could be anybody's.
DISTINCTIVE_CHARS = 16
_HASH_CHARS = 7
_LETTER = re.compile(r"\w")
_NAME = re.compile(r"\b[A-Za-z_]\w*(?:[a-z0-9][A-Z]|[A-Za-z0-9]_[A-Za-z])\w*")


def _clue(kind: str, text: str) -> int:
    data = f"{kind} {text}".encode("utf-8", "replace")
    return int.from_bytes(blake2b(data, digest_size=CLUE_BYTES).digest(), signed=True)


def squeezed(text: str) -> str:
    """Without white space, which formatters change."""
    return "".join(text.split())


def line(text: str) -> int:
    return _clue("line", squeezed(text))


def lines(text: str) -> dict[int, int]:
    """For each line that holds a letter or digit, its clue and how many characters it has."""
    bare = (squeezed(row) for row in text.split("\n") if _LETTER.search(row))
    return {_clue("line", row): len(row) for row in bare}


def code_names(text: str) -> list[str]:
    """The words that only code would spell so, such as parseAmount and parse_amount."""
    return list(
        dict.fromkeys(word for word in re.findall(r"\w{4,80}", text) if _NAME.fullmatch(word))
    )


def name(text: str) -> int:
    return _clue("name", text)


def error_word(word: str) -> int:
    return _clue("error", word)


def commit(name: str) -> int:
    """The same for a hash and for every abbreviation of it."""
    return _clue("commit", name[:_HASH_CHARS].lower())


def subject(message: str) -> int:
    return _clue("subject", squeezed(message.strip().partition("\n")[0]).casefold())


def packed(clues: list[int]) -> bytes:
    return b"".join(clue.to_bytes(CLUE_BYTES, signed=True) for clue in clues)


def unpacked(data: bytes) -> list[int]:
    starts = range(0, len(data), CLUE_BYTES)
    return [int.from_bytes(data[at : at + CLUE_BYTES], signed=True) for at in starts]
