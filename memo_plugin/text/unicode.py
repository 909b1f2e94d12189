"""From bytes to text, and from any string to one that can be stored and compared."""

import re
import unicodedata
from functools import cache
from typing import Literal

#: No language piles more marks on a letter. Unicode's stream-safe format has the same limit.
MAX_MARKS = 30
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")


def decode(data: bytes, *, legacy: bool = False) -> str:
    """A file as a person saved it. Raises ``UnicodeDecodeError`` unless it is in Unicode.

    A legacy code page can only be guessed at, so allow one only for a file that declares its own.
    """
    import chardet  # slow to import

    detected = chardet.detect(
        data,
        include_encodings=None if legacy else _UNICODE,
        prefer_superset=True,
        no_match_encoding="utf-8",
    )
    # chardet names no encoding for ASCII with control characters, such as a terminal's colours.
    return data.decode(detected["encoding"] or "utf-8")


def from_utf8(data: bytes) -> str:
    """What a program wrote, such as source or git's output. A bad byte costs one character."""
    return data.decode("utf-8", "replace").removeprefix("\ufeff")


def clean(text: str) -> str:
    """Without the lone surrogates that JSON and file names allow, and UTF-8 does not."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def unix_lines(text: str) -> str:
    """With every kind of line end as a line feed, and no mark at the file's start or end."""
    return re.sub("\r{1,2}\n|\r", "\n", text.lstrip("\ufeff").removesuffix("\x1a"))


def normalized(form: Literal["NFC", "NFKC", "NFKD"], text: str) -> str:
    """Python sorts a run of combining marks in quadratic time, so an absurd run is cut first."""
    if len(text) > MAX_MARKS:
        text = _long_run().sub(lambda run: run[0][:MAX_MARKS], text)
    return unicodedata.normalize(form, text)


@cache
def _long_run() -> re.Pattern[str]:
    # ``re`` has no class for marks. This one takes in symbols too, which are part of no term.
    # The two half-width voicing signs count as letters until they are normalised.
    return re.compile(rf"(?:[^\w\s\x00-\x7f]|[\uff9e\uff9f]){{{MAX_MARKS + 1},}}+")
