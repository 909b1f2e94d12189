"""A Markdown or text file as notes: one for each heading, or else for each paragraph."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from memo_plugin.errors import Invalid, NotFound, TooLarge, Unavailable
from memo_plugin.text import markdown
from memo_plugin.text.redact import PRIVATE, sanitize
from memo_plugin.text.unicode import decode, unix_lines

MAX_BYTES = 1_000_000
MAX_PARTS = 1000

_BREAKS = ("\n", ". ", "。", " ")


def parts(path: Path, limit: int, patterns: Sequence[str] = ()) -> list[str]:
    """The file's notes, each of at most ``limit`` characters."""
    # Redacted whole, because half a key block or private span would not be recognised.
    found = split(sanitize(_read(path), patterns), limit)
    if not found:
        raise Invalid(f"{path} holds no text to remember.", culprit=path)
    if len(found) > MAX_PARTS:
        raise TooLarge(
            f"{path} would make {len(found):,} notes, and the most is {MAX_PARTS:,}. "
            "Add headings, or divide the file.",
            culprit=path,
        )
    return found


def split(text: str, limit: int) -> list[str]:
    text = text.lstrip("\n")
    if front := markdown.FRONT_MATTER.match(text):
        text = text[front.end() :]
    found = []
    for title, body in _bodies(_sections(text)):
        lead = f"{title}\n\n" if title else ""
        found += [(lead + piece).strip() for piece in _packed(body, limit - len(lead))]
    return list(dict.fromkeys(part for part in found if part and part != PRIVATE))


def _read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            most = MAX_BYTES // 10**6
            raise TooLarge(f"{path} is over {most} MB. Keep what is worth a note.", culprit=path)
        text = decode(data)
    except OSError as error:
        kind = NotFound if isinstance(error, FileNotFoundError) else Unavailable
        raise kind(
            f"Cannot read {path}: {error.strerror}. Name a text file.", culprit=path
        ) from None
    except UnicodeDecodeError:
        raise Invalid(
            f"{path} is not UTF-8 or UTF-16 text. Save it as UTF-8.", culprit=path
        ) from None
    if "\0" in text:
        raise Invalid(
            f"{path} holds NUL bytes, so it is taken for binary. Name a text file without them.",
            culprit=path,
        )
    return unix_lines(text)


def _sections(text: str) -> list[markdown.Section]:
    found: list[markdown.Section] = []
    for section in markdown.sections(text.split("\n")):
        if len(section.title) > markdown.HEADING_CHARS:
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
        places = ((text.rfind(sign, room // 2, room), len(sign)) for sign in _BREAKS)
        end = next((at + width for at, width in places if at > 0), room)
        yield text[:end].rstrip()
        text = text[end:]
    yield text
