"""Text files: their bytes, and the sections of plain text and of Markdown."""

import re

from memo_plugin.documents.readers.outline import PRIVATE_TAG, Outline, Parsed, Unreadable
from memo_plugin.text import markdown

# A legacy code page can only be guessed at, so none is listed, unless an HTML page declares it.
# Nor is UTF-16 without a byte order mark, which text with one stray NUL would be taken for.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-32")
_DECLARED = re.compile(rb"<meta[^<>]*charset\s*=\s*[\"']?(?!utf)\w", re.I)
# Front matter must open with a key, since a page may also open with a horizontal rule.
_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w-]+:)(.*?)^(?:---|\.\.\.)[ \t]*$", re.S | re.M)
_TITLE = re.compile(r"^title:[ \t]*([^\s>|].*)", re.M)


def decode(data: bytes, *, is_html: bool) -> str:
    import chardet  # slow to import

    encodings = None if is_html and _DECLARED.search(data[:4096]) else _ENCODINGS
    detected = chardet.detect(data, include_encodings=encodings, no_match_encoding="utf-8")
    try:
        # chardet names no encoding for ASCII with control characters, such as a terminal's colours.
        return data.decode(detected["encoding"] or "utf-8")
    except UnicodeDecodeError:
        raise Unreadable(
            "is binary, or text that is not UTF-8 or UTF-16. Save it as UTF-8."
        ) from None


def parse_text(text: str) -> Parsed:
    outline = Outline()
    outline.text("\n".join(line.rstrip() for line in text.split("\n")))
    return outline.parsed()


def parse_markdown(text: str) -> Parsed:
    """The lines under a heading are kept as written, and so is front matter."""
    outline, title = Outline(), None
    text = text.lstrip("\n")
    if front := _FRONT_MATTER.match(text):
        outline.text(front[1])
        if (named := _TITLE.search(front[1])) and not PRIVATE_TAG.search(front[1]):
            title = named[1].strip().strip("\"'")
        text = text[front.end() :]
    lines = [line.rstrip() for line in text.split("\n")]
    done = 0
    for section in markdown.sections(lines)[1:]:
        outline.text("\n".join(lines[done : section.start]))
        outline.heading(section.level, section.title)
        is_underlined = lines[section.start].strip() == section.title
        done = section.start + (2 if is_underlined else 1)
    outline.text("\n".join(lines[done:]))
    return outline.parsed(title)
