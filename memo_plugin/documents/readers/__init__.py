"""Reads Markdown, text, HTML, PDF and DOCX as a title and sections. Nothing here redacts."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath

from memo_plugin.documents.readers import html, pdf, word
from memo_plugin.documents.readers.outline import (
    FILE_BYTES,
    TEXT_BYTES,
    Outline,
    Parsed,
    check_characters,
)
from memo_plugin.errors import Invalid, MemoError, NotFound, TooLarge, Unavailable
from memo_plugin.text import markdown
from memo_plugin.text.redact import PRIVATE_TAG
from memo_plugin.text.unicode import decode, unix_lines

__all__ = ["Parsed", "of_text", "read"]

_MARKDOWN = (".md", ".markdown", ".mdown", ".mkd", ".mdx")
_HTML = (".html", ".htm", ".xhtml")
_TEXT = (".txt", ".text", ".log", ".out", ".rst", ".adoc", ".org", ".csv", ".tsv", ".json")
_COLOUR = re.compile(r"\x1b\[[0-9;:]*[mK]")
_HTML_START = re.compile(r"\s*<(?:!doctype\s+html|html[\s>])", re.I)


def read(path: Path) -> Parsed:
    """The document in a file. Raises ``MemoError``, with the cause, if it cannot be read."""
    suffix = path.suffix.lower()
    with _blaming(str(path)):
        if suffix == ".pdf":
            return _checked(pdf.parse(_bytes(path, FILE_BYTES)))
        if suffix == ".docx":
            return _checked(word.parse(_bytes(path, FILE_BYTES)))
        if suffix not in ("", *_MARKDOWN, *_HTML, *_TEXT) and not path.is_dir():
            raise Invalid(
                f"is of a kind that Memo does not read ({suffix}). Save it as Markdown, text, "
                "HTML, PDF or DOCX. If it is text, give it on standard input."
            )
        data = _bytes(path, TEXT_BYTES)
        try:
            text = decode(
                data, legacy=suffix in _HTML and bool(_DECLARES_ENCODING.search(data, 0, 4096))
            )
        except UnicodeDecodeError:
            raise Invalid(
                "is binary, or text that is not UTF-8 or UTF-16. Save it as UTF-8."
            ) from None
        return _parse(text, suffix)


def of_text(text: str, name: str = "") -> Parsed:
    """The document in a string. The suffix of ``name`` tells the format, or it is Markdown."""
    with _blaming(name or "The text"):
        return _parse(text, PurePath(name).suffix.lower())


def _parse(text: str, suffix: str) -> Parsed:
    is_html = suffix in _HTML or (suffix not in _MARKDOWN + _TEXT and bool(_HTML_START.match(text)))
    check_characters(len(text), is_html=is_html)
    if "\0" in text:
        raise Invalid(
            "holds NUL bytes, so it is taken for binary. Save it as UTF-8 text without them, "
            "or, if it is a PDF or DOCX, give a file so named."
        )
    # A colour code would be glued to the next word, and hide it from search and redaction.
    text = _COLOUR.sub("", unix_lines(text)).replace("\xa0", " ")
    if suffix in _TEXT:
        return _checked(_plain(text))
    if is_html:
        return _checked(html.parse(text))
    return _checked(_markdown(text))


def _checked(parsed: Parsed) -> Parsed:
    if not parsed.sections:
        raise Invalid("holds no text.")
    check_characters(sum(len(section.text) for section in parsed.sections))
    return parsed


def _bytes(path: Path, most: int) -> bytes:
    try:
        if path.stat().st_size <= most:
            # A pipe has no size, so the reading is bounded too.
            with path.open("rb") as file:
                data = file.read(most + 1)
            if len(data) <= most:
                return data
    except OSError as error:
        kind = NotFound if isinstance(error, FileNotFoundError) else Unavailable
        raise kind(f"cannot be read: {error.strerror}. Name a document's file.") from None
    raise TooLarge(f"is too large: the limit is {most // 10**6} MB. Divide it.")


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    """The readers' errors continue a sentence, which this opens with the document's name."""
    try:
        yield
    except MemoError as error:
        raise type(error)(f"{name} ", *error.problem, culprit=name) from None


_DECLARES_ENCODING = re.compile(rb"<meta[^<>]*charset\s*=\s*[\"']?(?!utf)\w", re.I)
_TITLE = re.compile(r"^title:[ \t]*([^\s>|].*)", re.M)


def _plain(text: str) -> Parsed:
    outline = Outline()
    outline.text("\n".join(line.rstrip() for line in text.split("\n")))
    return outline.parsed()


def _markdown(text: str) -> Parsed:
    """The lines under a heading are kept as written, and so is front matter."""
    outline, title = Outline(), None
    text = text.lstrip("\n")
    if front := markdown.FRONT_MATTER.match(text):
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
