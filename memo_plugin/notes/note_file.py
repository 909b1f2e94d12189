"""A Markdown or text file as notes: one for each heading, or else for each paragraph."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from memo_plugin.errors import MemoError
from memo_plugin.text import markdown
from memo_plugin.text.redact import PRIVATE, storable

MAX_BYTES = 1_000_000
MAX_PARTS = 1000

# A legacy code page can only be guessed at, so none is listed, and a file in one is refused.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Front matter must open with a key, since a page may also open with a horizontal rule.
_FRONT_MATTER = re.compile(
    r"(?:---[ \t]*\n(?=[\w-]+:|---)|\+\+\+[ \t]*\n).*?^(?:---|\.\.\.|\+\+\+)[ \t]*$", re.S | re.M
)
_BREAKS = ("\n", ". ", "。", " ")
#: A longer heading is taken for text, since it would fill each note below it.
_TITLE_CHARS = 300


def parts(path: Path, limit: int, patterns: Sequence[str] = ()) -> list[str]:
    """The file's notes, each of at most ``limit`` characters."""
    # Redacted whole, because half a key block or private span would not be recognised.
    found = split(storable(_read(path), patterns), limit)
    if not found:
        raise MemoError(f"{path} holds no text to remember.")
    if len(found) > MAX_PARTS:
        raise MemoError(
            f"{path} would make {len(found):,} notes, and the most is {MAX_PARTS:,}. "
            "Add headings, or divide the file."
        )
    return found


def split(text: str, limit: int) -> list[str]:
    text = text.lstrip("\n")
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
    found = []
    for title, body in _bodies(_sections(text)):
        lead = f"{title}\n\n" if title else ""
        found += [(lead + piece).strip() for piece in _packed(body, limit - len(lead))]
    return list(dict.fromkeys(part for part in found if part and part != PRIVATE))


def _read(path: Path) -> str:
    import chardet  # slow to import

    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise MemoError(f"Cannot read {path}: {error.strerror}. Name a text file.") from None
    if len(data) > MAX_BYTES:
        raise MemoError(f"{path} is over {MAX_BYTES // 10**6} MB. Keep what is worth a note.")
    detected = chardet.detect(data, include_encodings=_ENCODINGS, no_match_encoding="utf-8")
    try:
        # chardet names no encoding for ASCII with control characters, such as a terminal's colours.
        text = data.decode(detected["encoding"] or "utf-8")
    except UnicodeDecodeError:
        raise MemoError(f"{path} is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None
    if "\0" in text:
        raise MemoError(f"{path} is a binary file. Name a Markdown or text file.")
    return re.sub("\r{0,2}\n|\r", "\n", text.lstrip("\ufeff").removesuffix("\x1a"))


def _sections(text: str) -> list[markdown.Section]:
    found: list[markdown.Section] = []
    for section in markdown.sections(text.split("\n")):
        if len(section.title) > _TITLE_CHARS:
            found[-1].paragraphs.extend([section.title, *section.paragraphs])
        else:
            found.append(section)
    return found


def _bodies(sections: list[markdown.Section]) -> Iterator[tuple[str, list[str]]]:
    """Each section's paragraphs, with the headings above them, which give a note its context."""
    untitled, *titled = sections
    for paragraph in untitled.paragraphs:
        yield "", [paragraph]
    above: list[markdown.Section] = []
    for section, following in zip_longest(titled, titled[1:]):
        above = [*(outer for outer in above if outer.level < section.level), section]
        title = " > ".join(outer.title for outer in above)
        if section.paragraphs:
            yield title, section.paragraphs
        elif following is None or following.level <= section.level:
            yield title, [""]  # with no text and no subsection, the heading is the note


def _packed(paragraphs: list[str], room: int) -> list[str]:
    packed: list[str] = []
    for piece in (piece for paragraph in paragraphs for piece in _cut(paragraph, room)):
        if packed and len(packed[-1]) + 2 + len(piece) <= room:
            packed[-1] += f"\n\n{piece}"
        else:
            packed.append(piece)
    return packed


def _cut(text: str, room: int) -> Iterator[str]:
    """Cut at the best break in the second half of the room: a line, a sentence, a word."""
    while len(text) > room:
        places = ((text.rfind(mark, room // 2, room), len(mark)) for mark in _BREAKS)
        end = next((at + width for at, width in places if at > 0), room)
        yield text[:end].rstrip()
        text = text[end:]
    yield text
